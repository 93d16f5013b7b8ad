"""Each side's best expressions as a figure for a paper."""

import os
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import pandas as pd

from isogloss.errors import UserError
from isogloss.listing import SIGNIFICANCE
from isogloss.report.html.pages import rendered

LONGEST_LABEL = 26


class Bar(NamedTuple):
    expression: str
    counterpart: str | None
    lean: float
    # Of the longest bar.
    share: float
    target_count: int
    reference_count: int
    is_backed: bool


@dataclass(frozen=True, repr=False)
class Figure:
    svg: str

    def save(self, path: "str | os.PathLike[str]") -> Path:
        if (file := Path(path)).suffix.lower() != ".svg":
            raise UserError(f"The figure is SVG, so name the file {file.with_suffix('.svg').name}.")
        file.write_text(self.svg, encoding="utf-8")
        return file

    def _repr_svg_(self) -> str:
        return self.svg


def bars_of(tops: dict[str, pd.DataFrame]) -> dict[str, list[Bar]]:
    """A bar is the lean towards its own side. A hint may have none."""
    leans = {side: (rows.lean * (1 if side == "target" else -1)).clip(lower=0) for side, rows in tops.items()}
    longest = max((own.max() for own in leans.values() if len(own)), default=0) or 1
    return {
        side: [
            Bar(
                row["expression"],
                row.get("counterpart"),
                lean,
                lean / longest,
                row["target_count"],
                row["reference_count"],
                row["q_value"] < SIGNIFICANCE,
            )
            for row, lean in zip(rows.to_dict("records"), leans[side], strict=True)
        ]
        for side, rows in tops.items()
    }


def figure_of(tops: dict[str, pd.DataFrame], names: dict[str, str]) -> Figure:
    bars = bars_of(tops)
    return Figure(rendered("figure.svg", bars=bars, names=names, label=_label, significance=SIGNIFICANCE))


def _label(text: str) -> str:
    """XML cannot hold control characters."""
    text = "".join(character if character.isprintable() else " " for character in text)
    return text if len(text) <= LONGEST_LABEL else f"{text[: LONGEST_LABEL - 1]}…"
