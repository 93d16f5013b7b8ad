"""Each side's most typical expressions on standard output."""

import math
from typing import TYPE_CHECKING, Any

from rich.table import Column

from isogloss.cli.terminal import cell, print_columns, printable
from isogloss.listing import SIGNIFICANCE, top_expressions
from isogloss.study import Study

if TYPE_CHECKING:
    import pandas as pd

UNBACKED = "?"


def print_study(study: Study, count: int) -> None:
    table, sides = study.findings(), "{target} and {reference}".format_map(study.names)
    if not study.found_difference:
        if table.empty:
            print(f"Found no difference between {sides}: the classifier does no better than chance on test authors.")
            return
        print(f"The classifier cannot tell {sides} apart on test authors. These findings rest on the counts alone.")
    print_lists(table, study.names, count)


def print_lists(table: "pd.DataFrame", names: dict[str, str], count: int) -> None:
    """`table` is of scores, or of counts."""
    wordings, proper_names = (top_expressions(table, count, are_names) for are_names in (False, True))
    figures = ["score", "95% interval"] if "score" in table else ["lean"]
    figures += [*(f"in {name}" for name in names.values()), "q"]
    for side, name in names.items():
        print(f"\nMost typical of {name}")
        if wordings[side].empty:
            print("No frequent wording leans this way. Add text, or lower scoring.min_count.")
        else:
            columns = [Column("expression"), *(Column(cell(figure), justify="right") for figure in figures)]
            columns += map(Column, ["kind", "counterpart"] if "score" in table else [])
            print_columns(columns, map(_row, wordings[side].to_dict("records")))
        if len(own := proper_names[side]):
            print("Names:", printable(" · ".join(map(_marked, own.to_dict("records")))))
    if any((rows.q_value >= SIGNIFICANCE).any() for rows in (*wordings.values(), *proper_names.values())):
        print(f"\n{UNBACKED} marks a hint: too few authors back it (q is {SIGNIFICANCE} or more).")


def _marked(row: dict[str, Any]) -> str:
    return row["expression"] + f" {UNBACKED}" * (row["q_value"] >= SIGNIFICANCE)


def _row(row: dict[str, Any]) -> list[Any]:
    evidence = [row["target_count"], row["reference_count"], f"{row['q_value']:.1g}"]
    if "score" not in row:
        return [_marked(row), f"{row['lean']:+.2f}", *evidence]
    interval = "" if math.isnan(row["score_low"]) else "{score_low:+.2f} to {score_high:+.2f}".format_map(row)
    kind = row["kind"] + ", topical" * row["topical"]
    return [_marked(row), f"{row['score']:+.2f}", interval, *evidence, kind, row["counterpart"] or ""]
