"""Which words around a phrase are hidden and rewritten in each draw, whatever then rewrites them."""

import random
from collections.abc import Iterator, Sequence
from typing import NamedTuple, Protocol

from isogloss.models.contexts import Context, Occurrence

# Patterns that hide a word of the phrase are rejected, unless fewer than this share would be accepted.
MIN_ACCEPTANCE = 0.5
# A word's characters.
Word = tuple[int, int]


class Sampler(Protocol):
    def sample(self, occurrences: Sequence[Occurrence]) -> list[Context]:
        """The `draws` contexts of the first occurrence, then those of the second, and so on."""


class Draw(NamedTuple):
    # The words' numbers.
    hidden: list[int]
    # Those of them that are near the phrase, each with the uniform number that picks its replacement.
    rewritten: dict[int, float]


class Patterns(NamedTuple):
    """Each word outside the phrase is hidden by chance, and the hidden ones near it are rewritten.

    Which words are hidden follows from the occurrence's seed and not from its phrase. So phrases of one sentence
    that are given the same seed mostly get the same patterns, and share the passes over them.
    """

    window: int
    share: float

    def draws(self, occurrence: Occurrence, words: Sequence[Word]) -> Iterator[Draw]:
        """Endless."""
        _, start, end = occurrence.context
        before = [i for i, (_, stop) in enumerate(words) if stop <= start]
        after = [i for i, (first, _) in enumerate(words) if first >= end]
        inside = range(len(before), len(words) - len(after))
        nearby = {*before[-self.window :], *after[: self.window]}
        # Words are hidden independently, so rejecting a pattern and lifting it off the phrase draw alike.
        rejects = (1 - self.share) ** len(inside) >= MIN_ACCEPTANCE
        for uniform_draws in self._stratified(occurrence.seed, len(words)):
            if not (rejects and any(i in uniform_draws for i in inside)):
                hidden = [i for i in uniform_draws if i not in inside]
                yield Draw(hidden, {i: uniform_draws[i] for i in hidden if i in nearby})

    def _stratified(self, seed: str, words: int) -> Iterator[dict[int, float]]:
        """A round of patterns hides no word twice, which varies less than independent draws do."""
        rng = random.Random(seed)
        while True:
            turns = [divmod(rng.random() / self.share, 1) for _ in range(words)]
            for turn in range(int(1 / self.share)):
                yield {i: uniform_draw for i, (own, uniform_draw) in enumerate(turns) if own == turn}


def filled(context: Context, replacements: Sequence[tuple[Word, str]]) -> Context:
    text, shift = context.text, 0
    for (start, end), new in reversed(replacements):
        text = text[:start] + new + text[end:]
        if end <= context.start:
            shift += len(new) - (end - start)
    return Context(text, context.start + shift, context.end + shift)
