"""Which occurrences of an expression to score, and with how many contexts."""

import random
from collections import defaultdict
from collections.abc import Container, Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

# What a sentence costs beyond its own characters: the two special tokens.
EXTRA_CHARACTERS = 9


class Span(NamedTuple):
    expression: str
    author_id: str
    sentence_id: str
    text: str
    start_char: int
    end_char: int


class Allocation(NamedTuple):
    span: Span
    draws: int
    # The inverse of its inclusion probability: how many occurrences it stands for.
    weight: float = 1.0


@dataclass(frozen=True)
class Options:
    """The `scoring` settings and the seed, for code that must run without pydantic."""

    seed: int = 0
    mode: str = "budget"
    min_count: int = 5
    min_authors: int = 3
    budget: int = 24
    middle_budget: int | None = 3
    contexts: int = 20
    sampler: str | None = None
    window: int = 10
    resample_share: float = 0.2

    @property
    def most_draws(self) -> int:
        # With no sampler every draw of an occurrence would be the same sentence.
        return self.contexts if self.sampler else 1

    @property
    def authors_needed(self) -> int:
        return min(self.min_authors, self.min_count)

    def draws_for(self, is_at_an_end: bool) -> int:
        return self.budget if is_at_an_end else min(self.budget, self.middle_budget or self.budget)


def reported(spans: Iterable[Span], options: Options) -> dict[str, list[Span]]:
    """The occurrences of each expression that is frequent enough."""
    found = defaultdict(list)
    for span in spans:
        found[span.expression].append(span)
    return {
        expression: own
        for expression, own in found.items()
        if len(own) >= options.min_count and len({span.author_id for span in own}) >= options.authors_needed
    }


def plan(spans: Sequence[Span], options: Options, middle: Container[str] = ()) -> list[Allocation]:
    """Everything to score, in one process. `middle` has the expressions that are at neither end of the list."""
    if options.mode == "textbook":
        return [Allocation(span, options.most_draws) for span in spans]
    frequent = reported(spans, options).items()
    return [allocation for name, own in frequent for allocation in allocate(own, options, name not in middle)]


def allocate(spans: Sequence[Span], options: Options, is_at_an_end: bool = True) -> list[Allocation]:
    """Divide one expression's budget of draws among its occurrences, leaving out those that get none.

    This is systematic sampling, with probability inverse to the sentence's length: a phrase's score varies more in a
    short sentence, and costs less to measure there. Sorted by author, the sample reaches as many authors as it can.
    """
    rng = random.Random(f"{options.seed} {spans[0].expression}")
    # The order must not follow from author_id, which differs with the workspace's secret.
    shuffled = sorted(spans, key=lambda span: (span.sentence_id, span.start_char))
    rng.shuffle(shuffled)
    places = {span.author_id: place for place, span in enumerate(shuffled)}
    by_author = sorted(shuffled, key=lambda span: places[span.author_id])
    priorities = 1 / np.array([len(span.text) + EXTRA_CHARACTERS for span in by_author])
    expected = _capped(priorities, options.draws_for(is_at_an_end), options.most_draws)
    draws = np.diff(np.floor(np.cumsum(expected) + rng.random()), prepend=0).astype(int)
    inclusion = np.minimum(expected, 1)
    allocations = map(Allocation, by_author, draws.tolist(), (1 / inclusion).tolist())
    return [allocation for allocation in allocations if allocation.draws]


def _capped(priorities: np.ndarray, budget: int, most: int) -> np.ndarray:
    """The budget in proportion to the priorities, where what one cannot take goes to the others."""
    full = np.zeros(len(priorities), bool)
    while not full.all():
        expected = np.where(full, most, priorities * (budget - most * full.sum()) / priorities[~full].sum())
        if (expected <= most).all():
            return expected
        full |= expected > most
    return np.full(len(priorities), float(most))
