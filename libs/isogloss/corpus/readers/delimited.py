"""Records of CSV and TSV files, as programs and spreadsheets save them."""

import csv
from collections.abc import Iterator
from contextlib import suppress
from itertools import chain, islice, product
from typing import IO, Any

from isogloss.corpus.readers.files import MAX_LINE_BYTES, InputPath, bounded_lines
from isogloss.corpus.readers.header import HEADER_SEARCH_LINES, Header, find_header
from isogloss.corpus.readers.layout import SAMPLE_ROWS, Layout, Record, sample_of, with_text
from isogloss.errors import UserError

SEPARATORS = ",;\t|"


def table_records(path: InputPath, text: IO[str], layout: Layout) -> Iterator[Record]:
    csv.field_size_limit(MAX_LINE_BYTES)
    lines = (line.lstrip("\0") for line in bounded_lines(path, text))
    head = list(islice(lines, HEADER_SEARCH_LINES))
    if not head:
        raise UserError(f"{path} is empty. It needs a header and rows.")
    header_line, separator, header = _find_header(head, layout)
    header.check_unique(path)
    rows = _filled_rows(path, chain(head[header_line:], lines), separator, header_line)
    rows = (row for row in rows if row[1] != header.cells)
    first = list(islice(rows, SAMPLE_ROWS))
    positions = header.positions_of(layout.columns(path, sample_of(header.cells, [cells for _, cells in first])))
    for number, cells in chain(first, rows):
        yield number, _table_fields(cells, len(header.cells), positions)


def _filled_rows(path: InputPath, lines: Iterator[str], separator: str, above: int) -> Iterator[tuple[int, list[str]]]:
    """Each with the line on which it starts."""
    number = above + 1
    try:
        for lines_read, cells in _rows(lines, separator):
            if any(cell.strip() for cell in cells):
                yield number, cells
            number = above + lines_read + 1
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
    return with_text({field: cells[position] or None for field, position in positions.items()})


def _find_header(head: list[str], layout: Layout) -> tuple[int, str, Header]:
    """The header, after its last line and its separator."""
    candidates = []
    for start, separator in product(range(len(head)), SEPARATORS):
        reader = csv.reader(head[start:], delimiter=separator, skipinitialspace=True)
        with suppress(csv.Error):
            cells = next(reader)
            candidates.append((start + reader.line_num, separator, cells))
    # With no known name in any, the likeliest header is the first line at its widest.
    candidates.sort(key=lambda candidate: (candidate[0], -len(candidate[2])))
    header = find_header((cells for _, _, cells in candidates), layout.wanted)
    return (*candidates[header.row][:2], header) if candidates else (0, SEPARATORS[0], header)
