"""What the scores of its occurrences say about an expression."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

import numpy as np

from isogloss.attribution.budget import Share

CHUNK_DRAWS = 2000
Scorer = Callable[[Sequence[Share]], np.ndarray]


class Estimate(NamedTuple):
    expression: str
    score: float
    # Its standard error and degrees of freedom. Null with one author.
    error: float | None
    degrees: int | None
    example: str


def estimate(shares: Sequence[Share], scores: Sequence[float]) -> Estimate:
    """The weighted mean, with a jackknife standard error: from leaving out one author at a time."""
    values, weights = np.array(scores), np.array([share.weight for share in shares])
    mean = float(np.average(values, weights=weights))
    example = shares[int(values.argmax() if mean >= 0 else values.argmin())].span
    numbers: dict[str, int] = {}
    authors = [numbers.setdefault(share.span.author_id, len(numbers)) for share in shares]
    if len(numbers) < 2:
        return Estimate(example.expression, mean, None, None, example.text)
    sizes = np.bincount(authors, weights)
    shifts = np.bincount(authors, weights * (values - mean)) / (sizes.sum() - sizes)
    error = np.sqrt((shifts**2).sum() * (len(sizes) - 1) / len(sizes))
    # Kish's effective sample size, since authors differ in weight.
    effective_authors = sizes.sum() ** 2 / (sizes**2).sum()
    return Estimate(example.expression, mean, float(error), max(1, round(effective_authors) - 1), example.text)


def by_sentence(shares: Iterable[Share]) -> list[list[Share]]:
    sentences = defaultdict(list)
    for share in shares:
        sentences[share.span.sentence_id].append(share)
    return [sentences[name] for name in sorted(sentences)]


def _score_in_chunks(shares: Iterable[Share], score: Scorer) -> list[tuple[Share, float]]:
    """A sentence's phrases stay in one chunk, where they can share passes."""
    chunks: list[list[Share]] = []
    draws = CHUNK_DRAWS
    for same in by_sentence(shares):
        if draws >= CHUNK_DRAWS:
            chunks.append([])
            draws = 0
        chunks[-1] += same
        draws += sum(share.draws for share in same)
    return [pair for chunk in chunks for pair in zip(chunk, score(chunk).tolist(), strict=True)]


def estimate_all(shares: Iterable[Share], score: Scorer) -> list[Estimate]:
    """In one process. The pipeline spreads the same steps over Spark."""
    scored = defaultdict(list)
    for share, value in _score_in_chunks(shares, score):
        scored[share.span.expression].append((share, value))
    return [estimate(*zip(*pairs, strict=True)) for pairs in scored.values()]
