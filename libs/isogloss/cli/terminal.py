"""Results on standard output. Authors' text is never read as markup, an escape sequence or a formula."""

import csv
import sys
from collections.abc import Iterable, Sequence
from itertools import islice
from typing import Any

from rich import box
from rich.console import Console
from rich.table import Column, Table
from rich.text import Text

MAX_TABLE_ROWS = 1000
FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")


def printable(text: str) -> str:
    return "".join(c if c.isprintable() else " " for c in text)


def cell(value: Any) -> Text:
    return Text(printable("NULL" if value is None else f"{value:.6g}" if isinstance(value, float) else str(value)))


def print_columns(columns: Sequence[Column], rows: Iterable[Sequence[Any]]) -> None:
    table = Table(*columns, box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
    for row in rows:
        table.add_row(*map(cell, row))
    # In a pipe or a file nothing needs wrapping.
    Console(width=None if sys.stdout.isatty() else 10_000).print(table)


def print_table(names: Sequence[str], rows: Iterable[Sequence[Any]]) -> None:
    shown = list(islice(rows, MAX_TABLE_ROWS + 1))
    print_columns([Column(cell(name), overflow="fold") for name in names], shown[:MAX_TABLE_ROWS])
    if len(shown) > MAX_TABLE_ROWS:
        print(f"These are the first {MAX_TABLE_ROWS:,} rows. --format json gives all.", file=sys.stderr)


def print_csv(names: Sequence[str], rows: Iterable[Sequence[Any]]) -> None:
    writer = csv.writer(sys.stdout)
    writer.writerow(names)
    for row in rows:
        writer.writerow(f"'{v}" if isinstance(v, str) and v.startswith(FORMULA_STARTS) else v for v in row)
