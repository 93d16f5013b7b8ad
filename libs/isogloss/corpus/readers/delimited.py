"""Records of CSV and TSV files, as programs and spreadsheets save them."""

import csv
from collections.abc import Iterator
from itertools import chain, islice, product
from typing import IO, Any

from isogloss.corpus.readers.files import MAX_LINE_BYTES, InputPath, bounded_lines
from isogloss.corpus.readers.layout import HEADER_SEARCH_LINES, Layout, Record, folded, with_text
from isogloss.errors import UserError

SEPARATORS = ",;\t|"


def table_records(path: InputPath, text: IO[str], layout: Layout) -> Iterator[Record]:
    csv.field_size_limit(MAX_LINE_BYTES)
    lines = (line.lstrip("\0") for line in bounded_lines(path, text))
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
    return with_text({field: cells[position] or None for field, position in positions.items()})


def _find_header(path: InputPath, head: list[str], layout: Layout) -> tuple[int, str, list[str]]:
    """The header's last line, separator and cells: those that name the most known columns. Titles may stand above."""
    candidates = []
    for start, separator in product(range(len(head)), SEPARATORS):
        reader = csv.reader(head[start:], delimiter=separator, skipinitialspace=True)
        cells = next(reader)
        candidates.append((start + reader.line_num, separator, cells))
    if not candidates:
        raise UserError(f"{path} is empty. It needs a header and rows.")
    best = max(candidates, key=lambda candidate: (len(layout.match(candidate[2])), -candidate[0]))
    for field in layout.missing(layout.match(best[2])):
        raise layout.complaint(path, field)
    return best
