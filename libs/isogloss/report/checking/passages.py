"""Cuts a draft into the passages that the models read."""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from sentencex import get_sentence_boundaries

from isogloss.models.contexts import Context

# A longer sentence is cut at a space. The classifier has learned from none so long.
MOST_SENTENCE_CHARACTERS = 600
# Each suspect costs a pass over its passage. A sentence with more of them, or more from the table, is no prose,
# and is read a few suspects at a time.
MOST_SUSPECTS, MOST_LISTED = 50, 20
SUSPECTS_AT_A_TIME = 6


class Suspect(NamedTuple):
    context: Context
    # Its row in the table, if it has one.
    row: Any
    is_replaceable: bool

    def overlaps(self, other: "Suspect") -> bool:
        return self.context.start < other.context.end and other.context.start < self.context.end


def sentences(text: str, language: str) -> Iterator[tuple[int, str]]:
    """Each with its offset in the text."""
    for sentence in get_sentence_boundaries(language, text):
        start, stop = sentence["start_index"], sentence["end_index"]
        while start < stop:
            end = min(stop, start + MOST_SENTENCE_CHARACTERS)
            if end < stop and (space := text.rfind(" ", start + 1, end)) > 0:
                end = space + 1
            yield start, text[start:end]
            start = end


def passages(sentence: str, suspects: Sequence[Suspect]) -> Iterator[tuple[int, tuple[Suspect, ...]]]:
    """Each passage's offset in the sentence, and its suspects with the passage as their context."""
    is_crowded = len(suspects) > MOST_SUSPECTS or sum(bool(suspect.row) for suspect in suspects) > MOST_LISTED
    groups = _groups(suspects) if is_crowded else [list(suspects)] * bool(suspects)
    cuts = [0, *(group[0].context.start for group in groups[1:]), len(sentence)]
    for group, first, stop in zip(groups, cuts, cuts[1:], strict=False):
        contexts = (Context(sentence[first:stop], start - first, end - first) for (_, start, end), _, _ in group)
        yield first, tuple(suspect._replace(context=own) for suspect, own in zip(group, contexts, strict=True))


def _groups(suspects: Sequence[Suspect]) -> list[list[Suspect]]:
    """Suspects that overlap stay together, since only one of them may be marked."""
    groups: list[list[Suspect]] = [[]]
    reached = 0
    for suspect in sorted(suspects, key=lambda suspect: suspect.context.start):
        if len(groups[-1]) >= SUSPECTS_AT_A_TIME and suspect.context.start >= reached:
            groups.append([])
        groups[-1].append(suspect)
        reached = max(reached, suspect.context.end)
    return groups
