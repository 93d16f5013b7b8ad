"""Draws new contexts for a phrase, by letting a masked language model rewrite words near it."""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import islice
from typing import Any

import torch
from transformers import AutoModelForMaskedLM

from isogloss.attribution.language_model import Gap, GapFiller
from isogloss.attribution.patterns import Patterns, Word, filled
from isogloss.models.classifier import load_tokenizer
from isogloss.models.contexts import Context, Encoded, Occurrence, encode_around
from isogloss.models.device import Hardware
from isogloss.models.hub import sampler_folder
from isogloss.words import WORD

MAX_TOKENS = 64


class ContextSampler:
    def __init__(self, model: Any, tokenizer: Any, hardware: Hardware, window: int, resample_share: float) -> None:
        self._tokenizer = tokenizer
        self._filler = GapFiller(model, tokenizer, hardware)
        self._mask_id = tokenizer.mask_token_id
        self._patterns = Patterns(window, resample_share)

    @classmethod
    def load(cls, name: str, hardware: Hardware, window: int, resample_share: float) -> "ContextSampler":
        model = AutoModelForMaskedLM.from_pretrained(sampler_folder(name), dtype=torch.float32)
        return cls(model, load_tokenizer(name), hardware, window, resample_share)

    def sample(self, occurrences: Sequence[Occurrence]) -> list[Context]:
        encoded = encode_around(self._tokenizer, [occurrence.context for occurrence in occurrences], MAX_TOKENS)
        draws = [
            (occurrence.context, rewrites)
            for occurrence, tokens in zip(occurrences, encoded, strict=True)
            for rewrites in islice(self._rewrites(occurrence, tokens), occurrence.draws)
        ]
        words = iter(self._filler.fill([gap for _, rewrites in draws for _, gap in rewrites]))
        return [filled(context, [(word, next(words)) for word, _ in rewrites]) for context, rewrites in draws]

    def _rewrites(self, occurrence: Occurrence, encoded: Encoded) -> Iterator[list[tuple[Word, Gap]]]:
        """Endless draws."""
        tokens = _tokens_of_words(occurrence.context.text, tuple(encoded.offsets))
        words = list(tokens)
        for hidden, rewritten in self._patterns.draws(occurrence, words):
            ids, positions = self._masked(encoded.ids, [tokens[words[i]] for i in hidden])
            places = zip(hidden, positions, strict=True)
            yield [(words[i], Gap(ids, at, rewritten[i])) for i, at in places if i in rewritten]

    def _masked(self, ids: list[int], hidden: list[list[int]]) -> tuple[tuple[int, ...], list[int]]:
        """One mask in place of each hidden word's tokens, and where the masks stand."""
        masked: list[int] = []
        positions, copied = [], 0
        for tokens in hidden:
            masked += ids[copied : tokens[0]]
            positions.append(len(masked))
            masked.append(self._mask_id)
            copied = tokens[-1] + 1
        return tuple(masked + ids[copied:]), positions


@lru_cache(maxsize=1)
def _tokens_of_words(text: str, offsets: tuple[tuple[int, int], ...]) -> dict[Word, list[int]]:
    """Of those words that the model sees. The phrases of a sentence come one after another."""
    encoded = Encoded([], list(offsets))
    return {word.span(): own for word in WORD.finditer(text) if (own := encoded.covering(*word.span()))}
