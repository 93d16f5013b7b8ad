"""Each side's most typical expressions on standard output."""

import math
from typing import TYPE_CHECKING, Any

from rich.table import Column

from isogloss.cli.terminal import cell, print_columns, printable
from isogloss.listing import SIGNIFICANCE, top_expressions
from isogloss.results import Results

if TYPE_CHECKING:
    import pandas as pd

UNBACKED = "?"


def print_study(study: Results, count: int) -> None:
    table, sides = study.leading(count), "{target} and {reference}".format_map(study.names)
    if not study.found_difference:
        if table.empty:
            print(f"Found no difference between {sides}: the classifier does no better than chance on test authors.")
            return
        print(f"The classifier cannot tell {sides} apart on test authors. These findings rest on the counts alone.")
    pairs, senses = study.pairs.head(count), study.senses
    senses = senses[senses.expression.isin(senses.expression.unique()[: -(-count // 2)])]
    shown = [*_print_sides(table, study.names, count), pairs, senses]
    _print_pairs(pairs, study.names)
    _print_senses(senses, study.names)
    _explain_hints(shown)


def print_counts(counted: Results, count: int) -> None:
    _explain_hints(_print_sides(counted.leading(count), counted.names, count))


def _print_sides(table: "pd.DataFrame", names: dict[str, str], count: int) -> list["pd.DataFrame"]:
    """`table` is of scores, or of counts. Gives the rows that were shown."""
    wordings, proper_names = (top_expressions(table, count, are_names) for are_names in (False, True))
    figures = ["score", "95% interval"] if "score" in table else ["lean"]
    figures += [*(f"in {name}" for name in names.values()), "q"]
    for side, name in names.items():
        print(f"\nMost typical of {name}")
        if wordings[side].empty:
            print("No frequent wording leans this way. Add text, or lower scoring.min_count.")
        else:
            columns = [Column("expression"), *_figures(*figures)]
            columns += map(Column, ["kind", "counterpart"] if "score" in table else [])
            print_columns(columns, map(_row, wordings[side].to_dict("records")))
        if len(own := proper_names[side]):
            print("Names:", printable(" · ".join(map(_marked, own.to_dict("records")))))
    return [*wordings.values(), *proper_names.values()]


def _print_pairs(pairs: "pd.DataFrame", names: dict[str, str]) -> None:
    if pairs.empty:
        return
    print("\nTwo ways to say one thing")
    columns = [*(Column(cell(name)) for name in names.values()), Column("kind"), *_figures("log odds", "q")]
    rows = pairs.assign(expression=pairs.reference_expression).to_dict("records")
    lines = [
        [row["target_expression"], _marked(row), row["kind"], f"{row['log_odds']:.2f}", f"{row['q_value']:.1g}"]
        for row in rows
    ]
    print_columns(columns, lines)


def _print_senses(senses: "pd.DataFrame", names: dict[str, str]) -> None:
    if senses.empty:
        return
    print("\nWords whose senses lean apart")
    columns = [Column("word"), Column("sense"), *_figures("lean", *(f"{name} authors" for name in names.values()), "q")]
    lines = []
    for row, is_later in zip(senses.to_dict("records"), senses.expression.duplicated(), strict=True):
        word, q_value = ("", "") if is_later else (_marked(row), f"{row['q_value']:.1g}")
        authors = row["target_authors"], row["reference_authors"]
        lines.append([word, row["sense"], f"{row['lean']:+.2f}", *authors, q_value])
    print_columns(columns, lines)


def _figures(*titles: str) -> list[Column]:
    return [Column(cell(title), justify="right") for title in titles]


def _explain_hints(shown: list["pd.DataFrame"]) -> None:
    if any((rows.q_value >= SIGNIFICANCE).any() for rows in shown):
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
