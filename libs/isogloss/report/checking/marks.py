"""What `check` finds in a draft."""

from dataclasses import dataclass

from isogloss.errors import UserError

MAX_CHARACTERS = 50_000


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
