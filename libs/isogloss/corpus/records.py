"""Raw records of NDJSON and CSV files, under the field names that Reddit uses."""

import codecs
import csv
import io
import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import partial
from itertools import chain, islice
from pathlib import Path
from typing import IO, Any

import msgspec

from isogloss.corpus.files import TABLE_SUFFIXES, content_suffix, open_bytes
from isogloss.errors import UserError

MAX_LINE_BYTES = 8 * 2**20
HEADER_SEARCH_LINES = 30
RECORDS_BETWEEN_REPORTS = 20_000
SEPARATORS = ",;\t|"
# For each field, the column names that mean it, best first.
COLUMN_NAMES = {
    "id": ["id", "comment_id"],
    "author": ["author", "username", "user"],
    "body": ["body", "text", "comment", "sentence", "content"],
    "title": ["title"],
    "selftext": ["selftext"],
    "subreddit": ["subreddit"],
    "created": ["created_utc", "created_at", "created", "timestamp", "date"],
    "parent_id": ["parent_id"],
    "link_id": ["link_id"],
    "flair": ["author_flair_text", "author_flair", "flair"],
}

# A record's line number, and its fields or the reason why it cannot be read.
Record = tuple[int, dict[str, Any] | str]


@dataclass(frozen=True)
class Layout:
    """What the settings say about a file's columns."""

    text_column: str | None = None
    label_column: str | None = None
    encoding: str = "utf-8-sig"
    # Fields without which the grouping cannot work.
    required: tuple[str, ...] = ()

    def wanted(self) -> dict[str, list[str]]:
        chosen = {"body": self.text_column, "label": self.label_column}
        return COLUMN_NAMES | {field: [name] for field, name in chosen.items() if name}

    def match(self, names: Iterable[str]) -> dict[str, str]:
        """The file's own name for each field that it has."""
        present = {_folded(name): name for name in names}
        candidates = {field: list(map(_folded, wanted)) for field, wanted in self.wanted().items()}
        found = {field: [present[n] for n in wanted if n in present] for field, wanted in candidates.items()}
        return {field: names[0] for field, names in found.items() if names}

    def missing(self, columns: dict[str, str]) -> list[str]:
        is_submissions = "title" in columns and not self.text_column
        needed = self.required if is_submissions else ("body", *self.required)
        return [field for field in needed if field not in columns]

    def complaint(self, path: Path, field: str) -> UserError:
        mend = {"body": "Name the text's column with input.text_column", "label": "Check groups.column"}
        advice = mend.get(field, "Add it, or choose another groups.by")
        return UserError(f"{path} has no column '{self.wanted()[field][0]}'. {advice}.")


def _folded(name: str) -> str:
    return re.sub(r"[\s_-]+", "_", name.strip("\ufeff \t\xa0").casefold())


def read_records(path: Path, layout: Layout, on_bytes: Callable[[int], None] | None = None) -> Iterator[Record]:
    with open_bytes(path) as (stream, bytes_read):
        reader = _table_records if content_suffix(path) in TABLE_SUFFIXES else _json_records
        for number, record in enumerate(reader(path, stream, layout)):
            if on_bytes and number % RECORDS_BETWEEN_REPORTS == 0:
                on_bytes(bytes_read())
            yield record


def _bounded_lines(path: Path, stream: IO[Any]) -> Iterator[Any]:
    read_line = partial(stream.readline, MAX_LINE_BYTES + 1)
    number = 0
    while line := read_line():
        number += 1
        if len(line) > MAX_LINE_BYTES:
            raise UserError(f"Line {number} of {path} is over 8 MB. The file needs one record a line.")
        yield line


def _json_records(path: Path, stream: IO[bytes], layout: Layout) -> Iterator[Record]:
    lines = (line.removeprefix(codecs.BOM_UTF8).strip(b"\0 \t\r\n") for line in _bounded_lines(path, stream))
    head = list(islice(lines, HEADER_SEARCH_LINES))
    keys = [key for line in head for key in _keys(line)]
    if any(head) and not keys:
        raise UserError(f"{path} is not NDJSON. Save it as UTF-8, with one JSON object a line.")
    columns = layout.match(keys)
    # Dumps may lack a field for many lines, but the user's own columns must be there.
    for field in layout.missing(columns):
        if keys and field in ("body", "label"):
            raise layout.complaint(path, field)
    columns = {field: names[0] for field, names in layout.wanted().items()} | columns | {"meta": "_meta"}
    # A narrow struct skips the other fields of a dump row without building them.
    attributes = {key: f"field_{index}" for index, key in enumerate(set(columns.values()))}
    fields = [(attribute, Any, None) for attribute in attributes.values()]
    row_type = msgspec.defstruct("Row", fields, rename={v: k for k, v in attributes.items()})
    decoder = msgspec.json.Decoder(row_type)
    for number, line in enumerate(chain(head, lines), 1):
        if line:
            try:
                row = decoder.decode(line)
            except (msgspec.DecodeError, UnicodeDecodeError, RecursionError):
                yield number, "not a JSON object in UTF-8"
            else:
                yield number, {field: getattr(row, attributes[key]) for field, key in columns.items()}


def _keys(line: bytes) -> list[str]:
    try:
        return list(msgspec.json.decode(line, type=dict[str, msgspec.Raw]))
    except (msgspec.DecodeError, UnicodeDecodeError, RecursionError):
        return []


def _table_records(path: Path, stream: IO[bytes], layout: Layout) -> Iterator[Record]:
    csv.field_size_limit(MAX_LINE_BYTES)
    lines = _bounded_lines(path, io.TextIOWrapper(stream, layout.encoding, newline=""))
    number = 1
    try:
        head = list(islice(lines, HEADER_SEARCH_LINES))
        header_line, separator, header = _find_header(path, head, layout)
        positions = {field: header.index(name) for field, name in layout.match(header).items()}
        for position in positions.values():
            if list(map(_folded, header)).count(_folded(header[position])) > 1:
                raise UserError(f"{path} has two columns named '{header[position]}'. Rename one.")
        # Strict, so that a stray quote is an error and does not swallow the rows after it.
        rows = csv.reader(chain(head[header_line:], lines), delimiter=separator, strict=True)
        number = header_line + 1
        for cells in rows:
            if any(cell.strip() for cell in cells) and cells != header:
                yield number, _table_fields(cells, len(header), positions)
            number = header_line + rows.line_num + 1
    except UnicodeError:
        raise UserError(
            f"{path} is not {layout.encoding.removesuffix('-sig')} text. "
            "Save it as UTF-8, or set input.encoding (cp1252, utf-16, ...)."
        ) from None
    except csv.Error as error:
        raise UserError(
            f"The row at line {number} of {path} has broken quotes ({error}). "
            "Put a cell that holds quotes in quotes, and double the ones inside."
        ) from None


def _table_fields(cells: list[str], width: int, positions: dict[str, int]) -> dict[str, Any] | str:
    if any(cell.strip() for cell in cells[width:]) or len(cells) <= max(positions.values()):
        return f"{len(cells)} cells under a header of {width}"
    fields = {field: cells[position] or None for field, position in positions.items()}
    return fields if fields.get("body") or fields.get("title") else fields | {"body": ""}


def _find_header(path: Path, head: list[str], layout: Layout) -> tuple[int, str, list[str]]:
    """The line and the separator that name the most known columns. Titles may stand above it."""
    candidates = [
        (number, separator, next(csv.reader([line], delimiter=separator), []))
        for number, line in enumerate(head, 1)
        for separator in SEPARATORS
    ]
    if not candidates:
        raise UserError(f"{path} is empty. It needs a header and rows.")
    best = max(candidates, key=lambda candidate: len(layout.match(candidate[2])))
    for field in layout.missing(layout.match(best[2])):
        raise layout.complaint(path, field)
    return best
