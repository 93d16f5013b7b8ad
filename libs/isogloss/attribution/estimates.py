"""What the scores of its occurrences say about an expression."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

import numpy as np

from isogloss.attribution.budget import Allocation

CHUNK_DRAWS = 2000
Scorer = Callable[[Sequence[Allocation]], np.ndarray]


class Estimate(NamedTuple):
    expression: str
    score: float
    # Its standard error and degrees of freedom. Null with one author.
    error: float | None
    degrees: int | None
    example: str


def estimate(allocations: Sequence[Allocation], scores: Sequence[float]) -> Estimate:
    """The weighted mean, with a jackknife standard error: from leaving out one author at a time."""
    values, weights = np.array(scores), np.array([allocation.weight for allocation in allocations])
    mean = float(np.average(values, weights=weights))
    example = allocations[int(values.argmax() if mean >= 0 else values.argmin())].span
    numbers: dict[str, int] = {}
    authors = [numbers.setdefault(allocation.span.author_id, len(numbers)) for allocation in allocations]
    if len(numbers) < 2:
        return Estimate(example.expression, mean, None, None, example.text)
    sizes = np.bincount(authors, weights)
    shifts = np.bincount(authors, weights * (values - mean)) / (sizes.sum() - sizes)
    error = np.sqrt((shifts**2).sum() * (len(sizes) - 1) / len(sizes))
    # Kish's effective sample size, since authors differ in weight.
    effective_authors = sizes.sum() ** 2 / (sizes**2).sum()
    return Estimate(example.expression, mean, float(error), max(1, round(effective_authors) - 1), example.text)


def by_sentence(allocations: Iterable[Allocation]) -> list[list[Allocation]]:
    sentences = defaultdict(list)
    for allocation in allocations:
        sentences[allocation.span.sentence_id].append(allocation)
    return [sentences[name] for name in sorted(sentences)]


def _score_in_chunks(allocations: Iterable[Allocation], score: Scorer) -> list[tuple[Allocation, float]]:
    """A sentence's phrases stay in one chunk, where they can share passes."""
    chunks: list[list[Allocation]] = []
    draws = CHUNK_DRAWS
    for same in by_sentence(allocations):
        if draws >= CHUNK_DRAWS:
            chunks.append([])
            draws = 0
        chunks[-1] += same
        draws += sum(allocation.draws for allocation in same)
    return [pair for chunk in chunks for pair in zip(chunk, score(chunk).tolist(), strict=True)]


def estimate_all(allocations: Iterable[Allocation], score: Scorer) -> list[Estimate]:
    """In one process. The pipeline spreads the same steps over Spark."""
    scored = defaultdict(list)
    for allocation, value in _score_in_chunks(allocations, score):
        scored[allocation.span.expression].append((allocation, value))
    return [estimate(*zip(*pairs, strict=True)) for pairs in scored.values()]
