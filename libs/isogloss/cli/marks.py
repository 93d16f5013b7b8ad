"""A checked draft on standard output."""

import re
import sys

from rich.console import Console
from rich.text import Text

from isogloss.cli.terminal import print_table
from isogloss.report.checking.marks import Checked

# All that can steer a terminal. Tabs, joiners and no-break spaces stay, since people copy the rewrite.
_CONTROLS = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")
COLOURS = {"target": "bold blue", "reference": "bold dark_orange3"}


def _shown(text: str) -> str:
    return _CONTROLS.sub(" ", text.replace("\r\n", "\n"))


def print_marks(found: Checked, names: dict[str, str]) -> None:
    if not found.marks:
        print("Nothing in this text gives a side away.")
        return
    console, line, cursor = Console(soft_wrap=True), Text(), 0
    coloured = sys.stdout.isatty() and console.color_system and not console.no_color
    for mark in found.marks:
        line.append(_shown(found.text[cursor : mark.start]))
        line.append(_shown(mark.phrase if coloured else f"[{mark.phrase}]"), COLOURS[mark.side])
        cursor = mark.end
    console.print(line.append(_shown(found.text[cursor:]).rstrip()), end="\n\n")
    rows = [
        [mark.phrase, names[mark.side], f"{mark.score:+.2f}", mark.counterpart or "", mark.replacement or ""]
        for mark in found.marks
    ]
    print_table(["phrase", "typical of", "score", "the other side writes", "neutral"], rows)
    if found.rewrite:
        print(f"\nRewrite: {_shown(found.rewrite).rstrip()}")
