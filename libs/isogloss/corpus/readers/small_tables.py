"""CSV and TSV files that fit in memory, such as a data set or a word list."""

import csv
import io
from collections import Counter
from contextlib import suppress

from isogloss.corpus.readers.delimited import SEPARATORS
from isogloss.corpus.readers.encodings import contradicts
from isogloss.corpus.readers.files import InputPath
from isogloss.errors import UserError

MAX_BYTES = 100 * 10**6
# Each with the line on which it ends.
Rows = list[tuple[int, list[str]]]


def decoded(file: InputPath, encoding: str) -> str:
    try:
        content = file.read_bytes()
        text = content.decode(encoding)
        if "\0" not in text and not contradicts(encoding, iter([content])):
            return text
    except UnicodeError:
        pass
    raise UserError(
        f"{file} is not {encoding.removesuffix('-sig')} text. Save it so, or set input.encoding (utf-8, cp1252, ...)."
    )


def filled_rows(path: InputPath, content: str) -> Rows:
    """By the separator under which most of the first rows have the same number of cells."""
    csv.field_size_limit(MAX_BYTES)
    head = content[:100_000]

    def evenness(separator: str) -> tuple[int, bool]:
        widths = Counter(map(len, csv.reader(io.StringIO(head, newline=None), delimiter=separator)))
        return max((rows for width, rows in widths.items() if width > 1), default=0), separator == "\t"

    separator = max(SEPARATORS, key=evenness)
    # TSV is often written with no quoting, and then a text may simply begin with a quotation.
    for quoting in (csv.QUOTE_MINIMAL, csv.QUOTE_NONE) if separator == "\t" else (csv.QUOTE_MINIMAL,):
        lines = io.StringIO(content, newline=None)
        reader = csv.reader(lines, delimiter=separator, quoting=quoting, skipinitialspace=True, strict=True)
        with suppress(csv.Error):
            rows = [(reader.line_num, [cell.strip() for cell in cells]) for cells in reader]
            if not (separator == "\t" and any("\t" in cell and "\n" in cell for _, cells in rows for cell in cells)):
                return [row for row in rows if any(row[1])]
    raise UserError(f"{path} has broken quotes near line {reader.line_num}. Double the quotes within a quoted cell.")
