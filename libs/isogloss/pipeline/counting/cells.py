"""A batch's occurrences, counted for each cell: an author's sentences that agree in some columns."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from isogloss.pipeline.counting.tokens import Found, Tokens, changes


@dataclass(frozen=True)
class Uses:
    """The arrays have an element for each expression and cell that holds it, in that order."""

    cells: pd.DataFrame
    # For each of the batch's rows.
    cell_of_row: np.ndarray
    entry: np.ndarray
    cell: np.ndarray
    times: np.ndarray
    # Where each expression's elements begin, for each person.
    firsts: np.ndarray

    def of(self, column: str) -> np.ndarray:
        return self.cells[column].to_numpy()[self.cell]

    def by_person(self, values: np.ndarray) -> np.ndarray:
        return np.add.reduceat(values, self.firsts, dtype=int)


def uses_in_cells(rows: pd.DataFrame, cut: Tokens, found: Found) -> Uses:
    """`rows` has a row for each sentence, with `person` first, and no null."""
    cell_of_row = rows.groupby(list(rows)).ngroup().to_numpy()
    cells = rows.iloc[np.unique(cell_of_row, return_index=True)[1]].reset_index(drop=True)
    keys, times = np.unique(found.entry << 32 | cell_of_row[cut.sentence[found.start]], return_counts=True)
    entry, cell = keys >> 32, keys & (2**32 - 1)
    return Uses(cells, cell_of_row, entry, cell, times, changes(entry << 32 | pd.factorize(cells.person)[0][cell]))
