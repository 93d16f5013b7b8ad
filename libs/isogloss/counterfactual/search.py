"""The interface of a method, and running one on a text."""

import re
import zlib
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import asdict, dataclass, replace
from typing import NamedTuple

from isogloss.counterfactual.black_box.answers import Predict
from isogloss.counterfactual.black_box.patience import Caller
from isogloss.counterfactual.black_box.queries import (
    BlackBox,
    BlackBoxFailure,
    Clock,
    NoCounterfactual,
    OutOfBudget,
)
from isogloss.counterfactual.text import Text, word_diff, word_edits
from isogloss.languages import ENGLISH

MAX_CHARACTERS = 100_000
_SURROGATE = re.compile("[\ud800-\udfff]")
# Yields flips, each better than the last, so that a budget which runs out leaves the best so far.
Search = Callable[[BlackBox], Iterator[str]]
# Given a text and a seed, does the work that needs no black box.
Method = Callable[[Text, int, Clock], Search]


@dataclass(frozen=True)
class Alternative:
    counterfactual: str
    new_label: str
    new_probability: float | None
    word_edits: int


@dataclass(frozen=True)
class Explanation:
    text: str
    # None unless the black box, asked once more, labels it differently.
    counterfactual: str | None = None
    label: str | None = None
    new_label: str | None = None
    word_edits: int | None = None
    queries: int = 0
    seconds: float = 0
    failure: str | None = None
    # Whether something broke, as against a search that came to nothing.
    is_fault: bool = False
    # How sure the black box is of each label. None if it gives labels alone.
    probability: float | None = None
    new_probability: float | None = None
    # Further counterfactuals, where `count` asks for them.
    alternatives: tuple[Alternative, ...] = ()

    @property
    def flipped(self) -> bool:
        return self.counterfactual is not None


class Plan(NamedTuple):
    text: str
    # Or the reason why there can be none.
    search: Search | str
    seconds: float


def plan(method: Method, text: str, seed: int, max_seconds: float, language: str = ENGLISH) -> Plan:
    clock, search = Clock(max_seconds), "the text is empty"
    if len(text) > MAX_CHARACTERS:
        search = f"the text is longer than {MAX_CHARACTERS:,} characters"
    elif _SURROGATE.search(text):
        search = "the text is not valid Unicode"
    elif text.strip():
        try:
            own_seed = zlib.crc32(text.encode(), seed)
            return Plan(text, method(Text(text, language), own_seed, clock), clock.spent)
        except NoCounterfactual as reason:
            search = str(reason)
    return Plan(text, search, clock.spent)


def carry_out(
    planned: Plan, predict: Predict, max_queries: int, max_seconds: float, count: int = 1, caller: Caller | None = None
) -> Explanation:
    """A plan serves any number of black boxes, and its time counts for each."""
    text, search, clock = planned.text, planned.search, Clock(max_seconds, planned.seconds)
    if isinstance(search, str):
        return Explanation(text, seconds=clock.spent, failure=search)
    box, found, failure = BlackBox(predict, max_queries, clock, count, caller), [], None
    try:
        box.start(text)
        for flip in _different(text, _flips(search, box), box.wanted):
            if (answer := box.answer_to(flip)).label != box.original.label:
                found.append(Alternative(flip, answer.label, answer.probability, word_edits(text, flip)))
        if not found:
            raise NoCounterfactual("the black box gave another answer when asked again")
    except NoCounterfactual as reason:
        failure = reason
    ended = Explanation(text, label=box.original.label or None, queries=box.queries, seconds=clock.spent)
    ended = replace(ended, probability=box.original.probability)
    if found:
        return replace(ended, **asdict(found[0]), alternatives=tuple(found[1:]))
    return replace(ended, failure=str(failure), is_fault=isinstance(failure, BlackBoxFailure))


def _flips(search: Search, box: BlackBox) -> list[str]:
    """The best first."""
    flips: list[str] = []
    with suppress(OutOfBudget):
        flips.extend(search(box))
    if not flips:
        box.check_numbers()
        box.check()
        raise NoCounterfactual("nothing that the method tried changes the label")
    return flips[::-1]


def _different(text: str, flips: list[str], count: int) -> list[str]:
    """The best, and then each time the one that shares the least of its edits with those chosen."""
    chosen, rest = flips[:1], [flip for flip in dict.fromkeys(flips) if flip != flips[0]]
    edits = {flip: {run for run in word_diff(text, flip) if run[0] != "same"} for flip in flips if count > 1}
    while rest and len(chosen) < count:
        used = {run for flip in chosen for run in edits[flip]}
        # In halves, so that among those that are different enough the better one wins.
        chosen.append(min(rest, key=lambda flip: int(2 * len(edits[flip] & used) / max(1, len(edits[flip])))))
        rest.remove(chosen[-1])
    return chosen
