"""A text as words to edit. Whatever an edit does not touch stays as it was, spacing and case included."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from rapidfuzz.distance import Levenshtein

from isogloss.words import WORD

# Edits are counted in whole words, so a clitic is no token of its own here.
_WORD_OR_MARK = re.compile(rf"{WORD.pattern}|\S")


class Edit(NamedTuple):
    """Puts `word` in the place of the word at `position`, or before it. An empty word deletes."""

    position: int
    word: str
    inserts: bool = False


class Text:
    def __init__(self, original: str) -> None:
        self.original = original
        matches = list(WORD.finditer(original))
        self.words = [match[0] for match in matches]
        self.spans = [match.span() for match in matches]
        self._is_headline = sum(word.istitle() for word in self.words) > 0.6 * len(self.words) > 2

    def edited(self, edits: Iterable[Edit]) -> str:
        done, cursor = "", 0
        for position, word, inserts in sorted(edits, key=lambda edit: (edit.position, not edit.inserts)):
            if position == len(self.words):
                end = self.spans[-1][1] if self.spans else len(self.original)
                done += self.original[cursor:end]
                done += f"{' ' * bool(done[-1:].strip())}{self._cased(word, position, inserts)}"
                cursor = max(cursor, end)
                continue
            start, end = self.spans[position]
            done += self.original[cursor:start]
            if inserts:
                done, cursor = f"{done}{self._cased(word, position, inserts)} ", start
            elif word:
                done, cursor = done + self._cased(word, position, inserts), end
            elif self.original[end : end + 1] == " " and (not done[-1:].strip() or done[-1] in "([“"):
                cursor = end + 1
            else:
                # In "a well-made film", the hyphen must not join what is left.
                done, cursor = done if self.original[end + 1 : end + 2].isalnum() else done.removesuffix(" "), end
        return done + self.original[cursor:]

    def has_gap_before(self, position: int) -> bool:
        """Whether a word fits there, as it does not in the middle of "co-writer"."""
        return position in (0, len(self.words)) or self.original[self.spans[position][0] - 1].isspace()

    def _cased(self, word: str, position: int, inserts: bool) -> str:
        model = "" if inserts and position else self.words[position] if self.words else ""
        if len(model) > 1 and model.isupper() and not inserts:
            return word.upper()
        is_capital = (model[:1].isupper() and (model != "I" or not position)) or (inserts and self._is_headline)
        return word[:1].upper() + word[1:] if is_capital else word


def tokens(text: str) -> list[str]:
    """Words and single marks, in lower case."""
    return _WORD_OR_MARK.findall(text.lower())


def word_edits(text: str, other: str) -> int:
    """Case and spacing are no edits, since the generative methods cannot keep them."""
    return Levenshtein.distance(tokens(text), tokens(other))


def word_diff(text: str, other: str) -> list[tuple[str, str]]:
    """Runs of text, each marked as same, removed or added."""
    old, new = (re.findall(rf"\s*(?:{_WORD_OR_MARK.pattern})", side) for side in (text, other))
    runs = []
    folded = ([token.strip().lower() for token in side] for side in (old, new))
    for step in Levenshtein.opcodes(*folded):
        removed, added = "".join(old[step.src_start : step.src_end]), "".join(new[step.dest_start : step.dest_end])
        runs += [("same", added)] if step.tag == "equal" else [("removed", removed), ("added", added)]
    return [(kind, run) for kind, run in runs if run]
