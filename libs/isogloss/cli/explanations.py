"""A counterfactual on standard output, as a word diff."""

import sys

from rich.console import Console
from rich.text import Text

from isogloss.cli.terminal import printable
from isogloss.counterfactual.search import Explanation
from isogloss.counterfactual.text import word_diff

STYLES = {"same": "", "removed": "red strike", "added": "bold green"}
# As git marks words, for where there is no colour.
MARKS = {"same": "{}", "removed": "[-{}-]", "added": "{{+{}+}}"}


def print_explanation(method: str, found: Explanation) -> None:
    console, line = Console(soft_wrap=True), Text()
    coloured = sys.stdout.isatty() and console.color_system and not console.no_color
    for kind, run in word_diff(found.text, found.counterfactual or found.text):
        words = printable(run).lstrip()
        line.append(" " * (len(run) - len(words)))
        line.append(words if coloured else MARKS[kind].format(words), STYLES[kind])
    edits = f"{found.word_edits} word edit{'s' * (found.word_edits != 1)}"
    outcome = f"{found.label} -> {found.new_label}, {edits}" if found.flipped else f"no counterfactual: {found.failure}"
    console.print(line)
    console.print(Text(printable(f"  {outcome} ({method}, {found.queries:,} queries, {found.seconds:.1f} s)"), "dim"))
