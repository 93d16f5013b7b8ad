"""Texts and labels from a CSV or TSV file, with or without a header, or from a folder with one file a class."""

import io
import re
import unicodedata
from collections import Counter
from itertools import takewhile
from typing import NamedTuple

from isogloss.config.counterfactuals import DataSet
from isogloss.config.sections import Input
from isogloss.corpus.inputs import NON_DATA_FILES
from isogloss.corpus.readers.files import InputPath
from isogloss.corpus.readers.header import HEADER_SEARCH_LINES, find_header, folded
from isogloss.corpus.readers.layout import COLUMN_NAMES
from isogloss.corpus.readers.small_tables import MAX_BYTES, Rows, decoded, filled_rows
from isogloss.errors import UserError
from isogloss.progress import log
from isogloss.workspace.storage.addresses import locate, storage_errors

MAX_CLASSES = 100
TEXT_NAMES = [*COLUMN_NAMES["body"], "message", "review", "tweet", "headline", "title"]
LABEL_NAMES = ["label", "labels", "class", "category", "target", "sentiment"]
VAGUE_NAMES = ("headline", "title", "category", "target", "sentiment")
NAME_THE_COLUMNS = "Call them text and label, or set text_column and label_column under counterfactuals.datasets."


class Example(NamedTuple):
    text: str
    label: str


def read_examples(dataset: DataSet, options: Input) -> list[Example]:
    path, encoding = locate(str(dataset.path)), dataset.encoding or options.encoding
    with storage_errors(str(path)):
        if not path.exists():
            raise UserError(f"The data set {path} does not exist. Check the path.")
        files = _class_files(path) if path.is_dir() else {"": path}
        if sum(file.stat().st_size for file in files.values()) > MAX_BYTES:
            raise UserError(f"{path} is larger than {MAX_BYTES // 10**6} MB. Give a sample of it.")
        contents = {label: decoded(file, encoding) for label, file in files.items()}
    if "" not in contents:
        lines = ((line.strip(), label) for label, text in contents.items() for line in io.StringIO(text, newline=None))
        return [Example(line, label) for line, label in lines if line]
    return _table(path, contents[""], dataset.text_column or options.text_column, dataset.label_column)


def _class_files(folder: InputPath) -> dict[str, InputPath]:
    """A class is named by what sets its file's name apart: pos.txt and reviews.pos are both `pos`."""
    found = (file for file in folder.iterdir() if file.is_file())
    files = sorted((file for file in found if file.name[0] != "." and not NON_DATA_FILES.search(file.name)), key=str)
    if not 2 <= len(files) <= MAX_CLASSES or any(file.suffix.lower() in (".csv", ".tsv") for file in files):
        raise UserError(f"{folder} must hold one plain text file for each class. For a table, name the file itself.")
    parts = [file.name.split(".") for file in files]
    first = _shared_start(parts)
    last = _shared_start([own[first:][::-1] for own in parts])
    return {".".join(own[first : len(own) - last]) or file.name: file for own, file in zip(parts, files, strict=True)}


def _shared_start(lists: list[list[str]]) -> int:
    return len(list(takewhile(lambda items: len(set(items)) == 1, zip(*lists, strict=False))))


def _table(path: InputPath, content: str, text_column: str | None, label_column: str | None) -> list[Example]:
    rows = filled_rows(path, content)
    wanted = {
        "text": [text_column] if text_column else TEXT_NAMES,
        "label": [label_column] if label_column else LABEL_NAMES,
    }
    header = find_header((cells for _, cells in rows[:HEADER_SEARCH_LINES]), wanted)
    if len(header.positions) == len(wanted):
        header.check_unique(path)
        names, text_at, label_at = header.cells, header.positions["text"], header.positions["label"]
        width, rows = len(names), [row for row in rows[header.row + 1 :] if row[1] != names]
        labels, texts = _likely_columns(rows, width)
        # A "title" beside a "review_text" is as likely the wrong one as the right one.
        for at, likely, chosen in [(text_at, texts, text_column), (label_at, labels, label_column)]:
            if not chosen and folded(names[at]) in VAGUE_NAMES and (others := set(likely) - {text_at, label_at}):
                raise UserError(f"{path} has both '{names[at]}' and '{names[min(others)]}'. {NAME_THE_COLUMNS}")
    elif text_column or label_column:
        raise UserError(
            f"{path} has no header with '{wanted['text'][0]}' and '{wanted['label'][0]}'. Check the column names."
        )
    else:
        width, text_at, label_at, rows = _guessed_columns(path, rows)
    examples, spellings = [], dict[str, str]()
    usual_width = _usual_width(rows)
    for line, cells in rows:
        if any(cells[width:]) or len(cells) > max(width, usual_width):
            raise UserError(f"Line {line} of {path} has {len(cells)} cells, not {width}. Put its text in quotes.")
        text, label = (cells[at] if at < len(cells) else "" for at in (text_at, label_at))
        if text and label:
            examples.append(Example(text, spellings.setdefault(_label_key(label), label)))
    if len(examples) < len(rows):
        log.info("%s: passing over %s rows with no text or no label", path.name, len(rows) - len(examples))
    return examples


def _label_key(label: str) -> str:
    """The same for Spam and spam, and for 1 and 1.0."""
    return re.sub(r"(?<=\d)[.,]0+$|\.$", "", unicodedata.normalize("NFKC", label).casefold())


def _usual_width(rows: Rows) -> int:
    return Counter(len(cells) for _, cells in rows).most_common(1)[0][0] if rows else 0


def _likely_columns(rows: Rows, width: int) -> tuple[list[int], list[int]]:
    """A label's column has few values, and a text's has many words."""
    columns = [[cells[at] for _, cells in rows if len(cells) >= width and cells[at]] for at in range(width)]
    labels = [at for at, cells in enumerate(columns) if 2 <= len(set(cells)) <= min(MAX_CLASSES, len(cells) / 2)]
    wordy = [at for at, cells in enumerate(columns) if sum(" " in cell for cell in cells) > len(cells) / 2]
    return labels, [at for at in wordy if at not in labels]


def _guessed_columns(path: InputPath, rows: Rows) -> tuple[int, int, int, Rows]:
    width = _usual_width(rows)
    labels, texts = _likely_columns(rows, width)
    if len(labels) != 1 or len(texts) != 1:
        raise UserError(f"Cannot tell which columns of {path} hold the text and the label. {NAME_THE_COLUMNS}")
    keys = [_label_key(cells[labels[0]]) if len(cells) == width else "" for _, cells in rows]
    counts = Counter(filter(None, keys))
    # Titles and a header stand above the first row whose label occurs again.
    first = next(index for index, key in enumerate(keys) if counts[key] > 1)
    return width, texts[0], labels[0], rows[first:]
