"""What `check` finds in a draft, and how the terminal shows it."""

import re
import sys
from dataclasses import dataclass

from rich.console import Console
from rich.text import Text

from isogloss.errors import UserError
from isogloss.report.terminal import print_table

MAX_CHARACTERS = 50_000
# All that can steer a terminal. Tabs, joiners and no-break spaces stay, since people copy the rewrite.
_CONTROLS = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")
COLOURS = {"target": "bold blue", "reference": "bold dark_orange3"}


@dataclass(frozen=True)
class Mark:
    phrase: str
    # Its characters in the draft.
    start: int
    end: int
    # Whose wording it is: target or reference.
    side: str
    # What it adds to the classifier's margin in this sentence; positive means target.
    score: float
    # Null for a phrase that is not in the table.
    kind: str | None
    # What the other side probably writes. It is no more neutral than the phrase.
    counterpart: str | None
    # A neutral word to put in its place.
    replacement: str | None = None


@dataclass(frozen=True)
class Checked:
    text: str
    marks: list[Mark]
    # The draft with every replacement made. Null if there is none.
    rewrite: str | None


def refuse_unfit(draft: str) -> None:
    if len(draft) > MAX_CHARACTERS:
        raise UserError(f"The draft has {len(draft):,} characters, and the limit is {MAX_CHARACTERS:,}. Split it.")
    try:
        draft.encode()
    except UnicodeEncodeError:
        raise UserError("The draft is not UTF-8. Convert it first.") from None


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
