"""Matching columns by name, and finding a table's header below its titles."""

import re
from collections.abc import Iterable, Mapping, Sequence
from functools import lru_cache
from typing import NamedTuple

from isogloss.corpus.readers.files import InputPath
from isogloss.errors import UserError

HEADER_SEARCH_LINES = 30
# For each field, the column names that mean it, best first.
Wanted = Mapping[str, Sequence[str]]


class Header(NamedTuple):
    # Its place among the rows that were searched.
    row: int
    cells: list[str]
    positions: dict[str, int]

    def positions_of(self, columns: Mapping[str, str]) -> dict[str, int]:
        return {field: self.cells.index(name) for field, name in columns.items()}

    def check_unique(self, path: InputPath) -> None:
        names = list(map(folded, self.cells))
        for position in self.positions.values():
            if names.count(names[position]) > 1:
                raise UserError(f"{path} has two columns named '{self.cells[position].strip()}'. Rename one.")


@lru_cache(maxsize=10_000)
def folded(name: str) -> str:
    """The same for `Created At`, `created_at` and `createdAt`. `_id` is not `id`."""
    return re.sub(r"(?<=[^\s_-])[\s_-]+", "", name.strip("\ufeff \t\xa0").casefold())


def match_columns(names: Iterable[str], wanted: Wanted) -> dict[str, str]:
    """The file's own name for each field that it has."""
    present = {folded(name): name for name in names}
    found = {field: next((key for key in map(folded, own) if key in present), None) for field, own in wanted.items()}
    return {field: present[key] for field, key in found.items() if key is not None}


def find_header(rows: Iterable[list[str]], wanted: Wanted) -> Header:
    """The first of the rows that name the most fields."""
    known = {folded(name) for names in wanted.values() for name in names}
    best = Header(0, [], {})
    for index, cells in enumerate(rows):
        found = match_columns(cells, wanted) if known.intersection(map(folded, cells)) else {}
        if len(found) > len(best.positions) or not index:
            best = Header(index, cells, {field: cells.index(name) for field, name in found.items()})
    return best
