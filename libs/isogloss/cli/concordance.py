"""`isogloss lookup`: who writes an expression, beside which words, and every line that holds it."""

import json
from typing import TYPE_CHECKING, Annotated

import typer

from isogloss.cli import terminal
from isogloss.cli.options import Format, Overrides, Verbose, Workspace
from isogloss.cli.results import open_study

if TYPE_CHECKING:
    import pandas as pd

    from isogloss.report.concordance import Concordance

NEIGHBOURS = 8


def lookup(
    workspace: Workspace,
    expression: Annotated[str, typer.Argument(help="Any run of words, in any letter case.")],
    width: Annotated[int, typer.Option(min=1, help="Characters to print on each side of it.")] = 45,
    output: Annotated[Format, typer.Option("--format", help="Not as a table, only the lines.")] = Format.table,
    overrides: Overrides = None,
    verbose: Verbose = False,
) -> None:
    """Show an expression's usage by group and year, its commonest neighbours, and every line that holds it."""
    from isogloss.nulls import nan_to_none
    from isogloss.report.concordance import Concordance

    found = Concordance(open_study(workspace, overrides), expression)
    lines = nan_to_none(found.lines)
    if output == Format.csv:
        terminal.print_csv(lines.columns, lines.itertuples(index=False))
    elif output == Format.json:
        print(*map(json.dumps, lines.to_dict("records")), sep="\n", end="\n" * bool(len(lines)))
    elif lines.empty:
        print(terminal.printable(f"No sentence holds '{expression}'."))
    else:
        _print_usage(found)
        _print_lines(lines, width)


def _print_usage(found: "Concordance") -> None:
    usage, names = found.usage().round(1), found.names
    usage = usage.assign(side=usage.side.map(names))
    terminal.print_table(["side", "group", "uses", "authors", "in a million"], usage.itertuples(index=False))
    yearly = found.usage(by_year=True)
    if yearly.year.nunique() > 1:
        cells = yearly.assign(cell=[f"{row.per_million:,.0f} ({row.occurrences})" for row in yearly.itertuples()])
        years = cells.pivot(index="year", columns="group", values="cell").reindex(columns=usage.group.unique())
        print("\nIn a million, and in all, by year")
        terminal.print_table(["year", *years.columns], years.fillna("").itertuples())
    print()
    for place, own in found.neighbours(NEIGHBOURS).groupby("place", sort=False):
        words = " · ".join(f"{row.word} {row.target_count}:{row.reference_count}" for row in own.itertuples())
        print(terminal.printable(f"Just {place} it, {names['target']} to {names['reference']}: {words}"))


def _print_lines(lines: "pd.DataFrame", width: int) -> None:
    print()
    group_width = lines.group.str.len().max()
    for line in lines.itertuples():
        text = f"{line.left.rstrip()[-width:]:>{width}}  {line.keyword}  {line.right.lstrip()[:width]}"
        print(terminal.printable(f"{line.group:<{group_width}}  {text}").rstrip())
