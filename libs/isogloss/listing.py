"""Each side's list, from the table of scores or of counts."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import pandas as pd

# The evidence backs an expression whose q-value is under this.
SIGNIFICANCE = 0.05


def top_expressions(table: "pd.DataFrame", count: int, names: bool = False) -> dict[str, "pd.DataFrame"]:
    """The most typical wording of each side, or its names, without the phrases that are folded under them."""
    rows = table[(table.core == table.expression) & ((table.kind == "name") == names)]
    rows = rows.sort_values(["rank", "expression"])
    direction = rows.get("typicality", rows.lean)
    return {"target": rows[direction > 0].head(count), "reference": rows[direction < 0][::-1].head(count)}
