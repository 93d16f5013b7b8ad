"""Records of CSV and TSV files, as programs and spreadsheets save them."""

import csv
from collections.abc import Iterator
from itertools import chain, islice
from pathlib import Path
from typing import IO, Any

from isogloss.corpus.files import MAX_LINE_BYTES, bounded_lines
from isogloss.corpus.layout import HEADER_SEARCH_LINES, Layout, Record, folded
from isogloss.errors import UserError

SEPARATORS = ",;\t|"


def table_records(path: Path, text: IO[str], layout: Layout) -> Iterator[Record]:
    csv.field_size_limit(MAX_LINE_BYTES)
    lines = bounded_lines(path, text)
    number = 1
    try:
        head = list(islice(lines, HEADER_SEARCH_LINES))
        header_line, separator, header = _find_header(path, head, layout)
        positions = {field: header.index(name) for field, name in layout.match(header).items()}
        for position in positions.values():
            if list(map(folded, header)).count(folded(header[position])) > 1:
                raise UserError(f"{path} has two columns named '{header[position]}'. Rename one.")
        number = header_line + 1
        for lines_read, cells in _rows(chain(head[header_line:], lines), separator):
            if any(cell.strip() for cell in cells) and cells != header:
                yield number, _table_fields(cells, len(header), positions)
            number = header_line + lines_read + 1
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


def _rows(lines: Iterator[str], separator: str) -> Iterator[tuple[int, list[str]]]:
    """Each row's cells, after the number of lines read so far."""
    latest = ""
    # Strict, so that a stray quote is an error and does not swallow the rows after it.
    reader = csv.reader(((latest := line) for line in lines), delimiter=separator, skipinitialspace=True, strict=True)
    while True:
        first_line = reader.line_num + 1
        try:
            cells = next(reader)
        except StopIteration:
            return
        except csv.Error:
            if separator != "\t" or reader.line_num > first_line:
                raise
            # TSV is often written with no quoting, and then a cell may simply begin with a quotation.
            cells = latest.rstrip("\r\n").split("\t")
        if separator == "\t" and any("\t" in cell and "\n" in cell for cell in cells):
            raise csv.Error("a quoted cell spans what look like rows")
        yield reader.line_num, cells


def _table_fields(cells: list[str], width: int, positions: dict[str, int]) -> dict[str, Any] | str:
    if any(cell.strip() for cell in cells[width:]) or len(cells) <= max(positions.values()):
        return f"{len(cells)} cells under a header of {width}"
    fields = {field: cells[position] or None for field, position in positions.items()}
    return fields if fields.get("body") or fields.get("title") else fields | {"body": ""}


def _find_header(path: Path, head: list[str], layout: Layout) -> tuple[int, str, list[str]]:
    """The line and the separator that name the most known columns. Titles may stand above it."""
    candidates = [
        (number, separator, next(csv.reader([line], delimiter=separator, skipinitialspace=True), []))
        for number, line in enumerate(head, 1)
        for separator in SEPARATORS
    ]
    if not candidates:
        raise UserError(f"{path} is empty. It needs a header and rows.")
    best = max(candidates, key=lambda candidate: len(layout.match(candidate[2])))
    for field in layout.missing(layout.match(best[2])):
        raise layout.complaint(path, field)
    return best
