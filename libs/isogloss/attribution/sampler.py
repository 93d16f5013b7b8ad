"""Draws new contexts for a phrase, by letting a masked language model rewrite words near it."""

import random
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import islice
from typing import Any, NamedTuple

import torch
from transformers import AutoModelForMaskedLM

from isogloss.attribution.contexts import Context, Encoded, Occurrence, encode_around
from isogloss.attribution.language_model import Gap, GapFiller
from isogloss.models.classifier import load_tokenizer
from isogloss.models.device import Hardware
from isogloss.models.hub import sampler_folder
from isogloss.words import WORD

MAX_TOKENS = 64
# Patterns that hide a word of the phrase are rejected, unless fewer than this share would be accepted.
MIN_ACCEPTANCE = 0.5


class _Word(NamedTuple):
    start: int
    end: int
    tokens: list[int]


_Rewrite = tuple[_Word, Gap]


class ContextSampler:
    """Each word outside the phrase is hidden from the model by chance, and the hidden ones near it are rewritten.

    Which words are hidden follows from the occurrence's seed and not from its phrase. So phrases of one sentence
    that are given the same seed mostly get the same masked sentences, and share the passes over them.
    """

    def __init__(self, model: Any, tokenizer: Any, hardware: Hardware, window: int, resample_share: float) -> None:
        self._tokenizer = tokenizer
        self._filler = GapFiller(model, tokenizer, hardware)
        self._mask_id = tokenizer.mask_token_id
        self._window = window
        self._share = resample_share

    @classmethod
    def load(cls, name: str, hardware: Hardware, window: int, resample_share: float) -> "ContextSampler":
        model = AutoModelForMaskedLM.from_pretrained(sampler_folder(name), dtype=torch.float32)
        return cls(model, load_tokenizer(name), hardware, window, resample_share)

    def sample(self, occurrences: Sequence[Occurrence]) -> list[Context]:
        """The `draws` contexts of the first occurrence, then those of the second, and so on."""
        encoded = encode_around(self._tokenizer, [occurrence.context for occurrence in occurrences], MAX_TOKENS)
        draws = [
            (occurrence.context, rewrites)
            for occurrence, tokens in zip(occurrences, encoded, strict=True)
            for rewrites in islice(self._rewrites(occurrence, tokens), occurrence.draws)
        ]
        words = iter(self._filler.fill([gap for _, rewrites in draws for _, gap in rewrites]))
        return [_filled(context, [(word, next(words)) for word, _ in rewrites]) for context, rewrites in draws]

    def _rewrites(self, occurrence: Occurrence, encoded: Encoded) -> Iterator[list[_Rewrite]]:
        """Endless draws."""
        text, start, end = occurrence.context
        words = _words(text, tuple(encoded.offsets))
        before = [i for i, word in enumerate(words) if word.end <= start and word.tokens]
        after = [i for i, word in enumerate(words) if word.start >= end and word.tokens]
        inside = [i for i, word in enumerate(words) if word.end > start and word.start < end]
        nearby = {*before[-self._window :], *after[: self._window]}
        # Words are hidden independently, so rejecting a pattern and lifting it off the phrase draw alike.
        rejects = (1 - self._share) ** len(inside) >= MIN_ACCEPTANCE
        for uniform_draws in self._patterns(occurrence.seed, len(words)):
            if not (rejects and any(i in uniform_draws for i in inside)):
                hidden = [i for i in before + after if i in uniform_draws]
                ids, positions = self._masked(encoded.ids, [words[i] for i in hidden])
                yield [
                    (words[i], Gap(ids, at, uniform_draws[i]))
                    for i, at in zip(hidden, positions, strict=True)
                    if i in nearby
                ]

    def _patterns(self, seed: str, words: int) -> Iterator[dict[int, float]]:
        """For each pattern, its hidden words with the uniform number that picks each one's replacement.

        Patterns are stratified: a round of them hides no word twice, which varies less than independent draws do.
        """
        rng = random.Random(seed)
        while True:
            turns = [divmod(rng.random() / self._share, 1) for _ in range(words)]
            for turn in range(int(1 / self._share)):
                yield {i: uniform_draw for i, (own, uniform_draw) in enumerate(turns) if own == turn}

    def _masked(self, ids: list[int], hidden: list[_Word]) -> tuple[tuple[int, ...], list[int]]:
        """One mask in place of each hidden word's tokens, and where the masks stand."""
        masked: list[int] = []
        positions, copied = [], 0
        for word in hidden:
            masked += ids[copied : word.tokens[0]]
            positions.append(len(masked))
            masked.append(self._mask_id)
            copied = word.tokens[-1] + 1
        return tuple(masked + ids[copied:]), positions


@lru_cache(maxsize=1)
def _words(text: str, offsets: tuple[tuple[int, int], ...]) -> list[_Word]:
    """The phrases of a sentence come one after another."""
    encoded = Encoded([], list(offsets))
    return [_Word(*word.span(), encoded.covering(*word.span())) for word in WORD.finditer(text)]


def _filled(context: Context, replacements: list[tuple[_Word, str]]) -> Context:
    text, shift = context.text, 0
    for old, new in reversed(replacements):
        text = text[: old.start] + new + text[old.end :]
        if old.end <= context.start:
            shift += len(new) - (old.end - old.start)
    return Context(text, context.start + shift, context.end + shift)
