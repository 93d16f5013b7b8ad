"""Records of Excel workbooks, from every visible sheet that has a text column."""

import warnings
from collections.abc import Iterator
from datetime import datetime
from itertools import chain, islice
from typing import IO, Any
from zipfile import BadZipFile

from isogloss.corpus.readers.files import InputPath
from isogloss.corpus.readers.header import HEADER_SEARCH_LINES, find_header
from isogloss.corpus.readers.layout import SAMPLE_ROWS, Layout, Record, sample_of, with_text
from isogloss.errors import UserError


def xlsx_records(path: InputPath, file: IO[bytes], layout: Layout) -> Iterator[Record]:
    # Slow to load, and no other kind of file needs it.
    import openpyxl

    try:
        # It warns of styles and extensions that it would lose on saving.
        with warnings.catch_warnings(action="ignore"):
            book = openpyxl.load_workbook(file, read_only=True, data_only=True)
        sheets = [sheet for sheet in book.worksheets if sheet.sheet_state == "visible"]
        with_posts = [sheet for sheet in sheets if _has_text(sheet, layout)]
        for sheet in with_posts or sheets[:1]:
            yield from _sheet_records(path, sheet, layout)
    # XML parsers raise kinds of SyntaxError.
    except (BadZipFile, KeyError, SyntaxError, ValueError):
        raise UserError(f"{path} is damaged, locked or no workbook. Save it again as .xlsx or .csv.") from None


def _has_text(sheet: Any, layout: Layout) -> bool:
    header = find_header(map(_names, islice(_rows(sheet), HEADER_SEARCH_LINES)), layout.wanted)
    return not {"body", "title"}.isdisjoint(header.positions)


def _sheet_records(path: InputPath, sheet: Any, layout: Layout) -> Iterator[Record]:
    rows = _rows(sheet)
    head = list(islice(rows, HEADER_SEARCH_LINES + SAMPLE_ROWS))
    header = find_header(map(_names, head[:HEADER_SEARCH_LINES]), layout.wanted)
    header.check_unique(path)
    below = head[header.row + 1 :]
    positions = header.positions_of(layout.columns(path, sample_of(header.cells, list(filter(any, below)))))
    for number, cells in enumerate(chain(below, rows), header.row + 2):
        if any(name.strip() for name in _names(cells)) and cells != head[header.row]:
            yield number, with_text({f: cells[at] if at < len(cells) else None for f, at in positions.items()})


def _rows(sheet: Any) -> Iterator[list[Any]]:
    """Cells as CSV would hold them, but for times, whose order of day and month is known."""
    from openpyxl.utils.escape import unescape

    # Some programs write a wrong size, which would cut the sheet short.
    sheet.reset_dimensions()
    for row in sheet.iter_rows(values_only=True):
        yield [cell if cell is None or isinstance(cell, datetime) else unescape(str(cell)) for cell in row]


def _names(cells: list[Any]) -> list[str]:
    return [str(cell or "") for cell in cells]
