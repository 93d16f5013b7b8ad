"""Results on standard output. Authors' text is never read as markup, an escape sequence or a formula."""

import csv
import math
import sys
from collections.abc import Iterable, Sequence
from itertools import islice
from typing import Any

from rich import box
from rich.console import Console
from rich.table import Column, Table
from rich.text import Text

from isogloss.study import Study

MAX_TABLE_ROWS = 1000
FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")


def printable(text: str) -> str:
    return "".join(c if c.isprintable() else " " for c in text)


def _cell(value: Any) -> Text:
    return Text(printable("NULL" if value is None else f"{value:.6g}" if isinstance(value, float) else str(value)))


def _print(columns: Sequence[Column], rows: Iterable[Sequence[Any]]) -> None:
    table = Table(*columns, box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
    for row in rows:
        table.add_row(*map(_cell, row))
    # In a pipe or a file nothing needs wrapping.
    Console(width=None if sys.stdout.isatty() else 10_000).print(table)


def print_table(names: Sequence[str], rows: Iterable[Sequence[Any]]) -> None:
    shown = list(islice(rows, MAX_TABLE_ROWS + 1))
    _print([Column(_cell(name), overflow="fold") for name in names], shown[:MAX_TABLE_ROWS])
    if len(shown) > MAX_TABLE_ROWS:
        print(f"These are the first {MAX_TABLE_ROWS:,} rows. --format json gives all.", file=sys.stderr)


def print_csv(names: Sequence[str], rows: Iterable[Sequence[Any]]) -> None:
    writer = csv.writer(sys.stdout)
    writer.writerow(names)
    for row in rows:
        writer.writerow(f"'{v}" if isinstance(v, str) and v.startswith(FORMULA_STARTS) else v for v in row)


def print_top_expressions(study: Study, count: int) -> None:
    names = study.names
    if not study.found_difference:
        print(
            f"Found no difference between {names['target']} and {names['reference']}: "
            "the classifier does no better than chance on test authors."
        )
        return
    for side, rows in study.top_expressions(count).items():
        print(f"\nMost typical of {names[side]}")
        if rows.empty:
            print("No frequent expression leans this way. Add text, or lower scoring.min_count.")
            continue
        numbers = ["score", "95% interval", *(f"in {name}" for name in names.values())]
        columns = [
            Column("expression"),
            *(Column(_cell(name), justify="right") for name in numbers),
            *map(Column, ["kind", "counterpart"]),
        ]
        _print(columns, map(_top_row, rows.to_dict("records")))


def _top_row(row: dict[str, Any]) -> list[Any]:
    interval = "" if math.isnan(row["score_low"]) else "{score_low:+.2f} to {score_high:+.2f}".format_map(row)
    counts = [row["target_count"], row["reference_count"]]
    kind = row["kind"] + ", topical" * row["topical"]
    return [row["expression"], f"{row['score']:+.2f}", interval, *counts, kind, row["counterpart"] or ""]
