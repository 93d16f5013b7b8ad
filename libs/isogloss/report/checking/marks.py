"""What `check` finds in a draft."""

from dataclasses import dataclass
from typing import Literal, get_args

from isogloss.errors import UserError

Markup = Literal["text", "markdown", "html"]
# Of prose, and of a draft with its markup.
MAX_CHARACTERS, MAX_WITH_MARKUP = 50_000, 1_000_000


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
    # What to put in its place: a neutral word or, with `to`, that side's.
    replacement: str | None = None
    # Of its first character, from 1.
    line: int = 1
    column: int = 1


@dataclass(frozen=True)
class Checked:
    text: str
    marks: list[Mark]
    # The draft with every replacement made. Null if there is none.
    rewrite: str | None


def refuse_unfit(draft: str, markup: Markup = "text") -> None:
    if markup not in get_args(Markup):
        raise UserError(f"There is no markup '{markup}'. Choose one of: {', '.join(get_args(Markup))}.")
    if len(draft) > (limit := MAX_CHARACTERS if markup == "text" else MAX_WITH_MARKUP):
        raise UserError(f"The draft has {len(draft):,} characters, and the limit is {limit:,}. Split it.")
    try:
        draft.encode()
    except UnicodeEncodeError:
        raise UserError("The draft is not UTF-8. Convert it first.") from None
