"""A counterfactual on standard output, as a word diff."""

import math
import sys

from rich.console import Console
from rich.text import Text

from isogloss.cli.terminal import printable
from isogloss.counterfactual.search import Alternative, Explanation
from isogloss.counterfactual.text import word_diff

STYLES = {"same": "", "removed": "red strike", "added": "bold green"}
# As git marks words, for where there is no colour.
MARKS = {"same": "{}", "removed": "[-{}-]", "added": "{{+{}+}}"}


def print_explanation(method: str, found: Explanation) -> None:
    console, cost = Console(soft_wrap=True), f" ({method}, {found.queries:,} queries, {found.seconds:.1f} s)"
    flips: list[Explanation | Alternative] = [found, *found.alternatives]
    for own in flips:
        edits = f"{own.word_edits} word edit{'s' * (own.word_edits != 1)}"
        turn = f"{found.label}{_sure(found.probability)} -> {own.new_label}{_sure(own.new_probability)}, {edits}"
        outcome = turn if found.flipped else f"no counterfactual: {found.failure}"
        console.print(_diff(found.text, own.counterfactual or found.text, console))
        console.print(Text(printable(f"  {outcome}{cost * (own is flips[-1])}"), "dim"))


def _sure(probability: float | None) -> str:
    # Rounded down, since 100% would claim too much.
    return "" if probability is None else f" {math.floor(1000 * probability) / 10:g}%"


def _diff(text: str, other: str, console: Console) -> Text:
    line, coloured = Text(), sys.stdout.isatty() and console.color_system and not console.no_color
    for kind, run in word_diff(text, other):
        words = printable(run).lstrip()
        line.append(" " * (len(run) - len(words)))
        line.append(words if coloured else MARKS[kind].format(words), STYLES[kind])
    return line
