"""Draws new contexts for a phrase from the corpus's own counts of words and of pairs of words."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from itertools import islice

import numpy as np

from isogloss.attribution.patterns import Patterns, filled
from isogloss.models.contexts import Context, Occurrence
from isogloss.words import WORD

# Only the commonest words are drawn.
VOCABULARY = 2000
# A word is taken to have at least this share of its uses beside words that were not counted with it.
MIN_UNCOUNTED = 0.01


class BigramSampler:
    """Under a first-order Markov chain, P(word | left, right) is proportional to P(word | left) P(right | word)."""

    def __init__(self, counts: Mapping[str, int], window: int, resample_share: float) -> None:
        """`counts` has the uses of frequent words, and of two such words with a space between them."""
        self._patterns = Patterns(window, resample_share)
        self._counts = {word: count for word, count in counts.items() if " " not in word}
        self._words = sorted(self._counts, key=lambda word: (-counts[word], word))[:VOCABULARY]
        self._chances = np.array([counts[word] for word in self._words]) / sum(self._counts.values())
        numbers = {word: number for number, word in enumerate(self._words)}
        before: dict[str, list[tuple[int, int]]] = defaultdict(list)
        after: dict[str, list[tuple[int, int]]] = defaultdict(list)
        for pair, count in counts.items():
            left, _, right = pair.partition(" ")
            if left in self._counts and right in self._counts:
                after[left] += [(numbers[right], count)] if right in numbers else []
                before[right] += [(numbers[left], count)] if left in numbers else []
        self._after, self._before = (
            {word: self._gains(word, own) for word, own in neighbours.items() if own} for neighbours in (after, before)
        )

    def _gains(self, word: str, neighbours: list[tuple[int, int]]) -> tuple[np.ndarray, np.ndarray]:
        """Its counted neighbours, and how many times likelier each is beside it than an uncounted one would be."""
        numbers, counts = np.array(neighbours).T
        uncounted = max(self._counts[word] - counts.sum(), MIN_UNCOUNTED * self._counts[word])
        return numbers, 1 + counts / (uncounted * self._chances[numbers])

    def sample(self, occurrences: Sequence[Occurrence]) -> list[Context]:
        return [context for own in occurrences for context in islice(self._contexts(own), own.draws)]

    def _contexts(self, occurrence: Occurrence) -> Iterator[Context]:
        text = occurrence.context.text
        words = [word.span() for word in WORD.finditer(text)]

        def neighbour(at: int, other: int, hidden: list[int]) -> str | None:
            if not 0 <= other < len(words) or other in hidden:
                return None
            is_beside = text[words[min(at, other)][1] : words[max(at, other)][0]] == " "
            return text[slice(*words[other])].lower() if is_beside else None

        for hidden, rewritten in self._patterns.draws(occurrence, words):
            new = [
                (words[at], self.word_between(neighbour(at, at - 1, hidden), neighbour(at, at + 1, hidden), uniform))
                for at, uniform in rewritten.items()
            ]
            yield filled(occurrence.context, new)

    def word_between(self, left: str | None, right: str | None, uniform_draw: float) -> str:
        """By inverse transform sampling."""
        weights = self._chances.copy()
        for gains, word in ((self._after, left), (self._before, right)):
            if word in gains:
                numbers, factors = gains[word]
                weights[numbers] *= factors
        cumulative = weights.cumsum()
        return self._words[int(cumulative[:-1].searchsorted(uniform_draw * cumulative[-1]))]
