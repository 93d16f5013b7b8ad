"""The interface of a method, and running one on a text."""

import re
import zlib
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import NamedTuple

from isogloss.counterfactual.black_box.queries import (
    BlackBox,
    BlackBoxFailure,
    Clock,
    NoCounterfactual,
    OutOfBudget,
    Predict,
)
from isogloss.counterfactual.text import Text, word_edits

MAX_CHARACTERS = 100_000
_SURROGATE = re.compile("[\ud800-\udfff]")
# Yields flips, each better than the last, so that a budget which runs out leaves the best so far.
Search = Callable[[BlackBox], Iterator[str]]
# Given a text and a seed, does the work that needs no black box.
Method = Callable[[Text, int, Clock], Search]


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

    @property
    def flipped(self) -> bool:
        return self.counterfactual is not None


class Plan(NamedTuple):
    text: str
    # Or the reason why there can be none.
    search: Search | str
    seconds: float


def plan(method: Method, text: str, seed: int, max_seconds: float) -> Plan:
    clock, search = Clock(max_seconds), "the text is empty"
    if len(text) > MAX_CHARACTERS:
        search = f"the text is longer than {MAX_CHARACTERS:,} characters"
    elif _SURROGATE.search(text):
        search = "the text is not valid Unicode"
    elif text.strip():
        try:
            own_seed = zlib.crc32(text.encode(), seed)
            return Plan(text, method(Text(text), own_seed, clock), clock.spent)
        except NoCounterfactual as reason:
            search = str(reason)
    return Plan(text, search, clock.spent)


def carry_out(planned: Plan, predict: Predict, max_queries: int, max_seconds: float) -> Explanation:
    """A plan serves any number of black boxes, and its time counts for each."""
    text, search, clock = planned.text, planned.search, Clock(max_seconds, planned.seconds)
    if isinstance(search, str):
        return Explanation(text, seconds=clock.spent, failure=search)
    box = BlackBox(predict, max_queries, clock)
    try:
        box.start(text)
        found = _best(search, box)
        if (new_label := box.label_of(found)) == box.label:
            raise NoCounterfactual("the black box gave another answer when asked again")
    except NoCounterfactual as reason:
        ended = Explanation(text, label=box.label or None, queries=box.queries, seconds=clock.spent)
        return replace(ended, failure=str(reason), is_fault=isinstance(reason, BlackBoxFailure))
    return Explanation(text, found, box.label, new_label, word_edits(text, found), box.queries, clock.spent)


def _best(search: Search, box: BlackBox) -> str:
    flips: list[str] = []
    with suppress(OutOfBudget):
        flips.extend(search(box))
    if not flips:
        box.check()
        raise NoCounterfactual("nothing that the method tried changes the label")
    return flips[-1]
