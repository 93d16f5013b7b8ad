"""Draws new contexts for a phrase, by letting a masked language model rewrite words near it."""

import random
from collections.abc import Sequence
from typing import Any, NamedTuple

import torch
from transformers import AutoModelForMaskedLM

from isogloss.attribution.contexts import Context, Encoded, encode_around
from isogloss.models.batching import default_batch_tokens, length_batches, pad
from isogloss.models.classifier import load_tokenizer
from isogloss.models.device import Hardware
from isogloss.models.hub import sampler_folder
from isogloss.words import WORD

TOP_WORDS = 50
MAX_TOKENS = 64


class _Gap(NamedTuple):
    """A word to rewrite, and the uniform number that picks the new word."""

    start: int
    end: int
    position: int
    dice: float


class ContextSampler:
    def __init__(self, name: str, hardware: Hardware, window: int, resample_share: float) -> None:
        self._tokenizer = load_tokenizer(name)
        model = AutoModelForMaskedLM.from_pretrained(sampler_folder(name), dtype=hardware.dtype)
        self._model = model.to(hardware.device).eval()
        self._device = hardware.device
        self._window = window
        self._resample_share = resample_share
        self._words = _whole_words(self._tokenizer)
        self._word_ids = torch.tensor(sorted(self._words), device=self._device)

    def sample(self, contexts: Sequence[Context], seeds: Sequence[str]) -> list[Context]:
        """One new context for each given one. Its seed alone decides which words go, and the dice."""
        encoded = encode_around(self._tokenizer, contexts, MAX_TOKENS)
        masked = [self._mask(*item) for item in zip(contexts, encoded, seeds, strict=True)]
        sequences = [ids for ids, _ in masked]
        drawn = list(contexts)
        # The batch size is not a setting: in bf16 it shifts logits enough to tip a draw to another word.
        for batch in length_batches(sequences, default_batch_tokens(self._device)):
            words = iter(self._draw_words([sequences[i] for i in batch], [masked[i][1] for i in batch]))
            for index in batch:
                drawn[index] = _filled(contexts[index], [(gap, next(words)) for gap in masked[index][1]])
        return drawn

    def _mask(self, context: Context, encoded: Encoded, seed: str) -> tuple[list[int], list[_Gap]]:
        words = [word.span() for word in WORD.finditer(context.text)]
        before = [span for span in words if span[1] <= context.start][-self._window :]
        after = [span for span in words if span[0] >= context.end][: self._window]
        nearby = [(span, tokens) for span in before + after if (tokens := encoded.covering(*span))]
        rng = random.Random(seed)
        chosen = sorted(rng.sample(nearby, max(1, round(self._resample_share * len(nearby))))) if nearby else []
        ids: list[int] = []
        gaps, copied = [], 0
        for span, tokens in chosen:
            ids += encoded.ids[copied : tokens[0]]
            gaps.append(_Gap(*span, len(ids), rng.random()))
            ids.append(self._tokenizer.mask_token_id)
            copied = tokens[-1] + 1
        return ids + encoded.ids[copied:], gaps

    @torch.inference_mode()
    def _draw_words(self, sequences: list[list[int]], gaps: list[list[_Gap]]) -> list[str]:
        places = [(row, gap) for row, row_gaps in enumerate(gaps) for gap in row_gaps]
        if not places:
            return []
        rows, columns = [row for row, _ in places], [gap.position for _, gap in places]
        ids, mask = pad(sequences, self._tokenizer.pad_token_id, self._device)
        # Projecting onto the vocabulary is a third of the model's work, and only the gaps need it.
        with self._model.get_output_embeddings().register_forward_pre_hook(lambda _, x: x[0][rows, columns]):
            logits = self._model(input_ids=ids, attention_mask=mask).logits
        best, candidates = logits.index_select(1, self._word_ids).float().topk(TOP_WORDS)
        # In the vocabulary's order, so that two near-equal words trading places changes nothing.
        candidates, order = candidates.sort()
        cumulative = best.gather(1, order).softmax(1).cumsum(1)
        dice = torch.tensor([[gap.dice] for _, gap in places], device=self._device)
        picked = (cumulative < dice).sum(1, keepdim=True).clamp(max=TOP_WORDS - 1)
        return [self._words[i] for i in self._word_ids[candidates.gather(1, picked)[:, 0]].tolist()]


def _whole_words(tokenizer: Any) -> dict[int, str]:
    """The tokens that spell a word on their own."""
    spelled = {i: tokenizer.convert_tokens_to_string([t]).strip() for t, i in tokenizer.get_vocab().items()}
    words = {i: word for i, word in spelled.items() if word.isalnum()}
    encoded = tokenizer([f" {word}" for word in words.values()], add_special_tokens=False)["input_ids"]
    return {i: word for (i, word), ids in zip(words.items(), encoded, strict=True) if ids == [i]}


def _filled(context: Context, replacements: list[tuple[_Gap, str]]) -> Context:
    text, shift = context.text, 0
    for gap, word in reversed(replacements):
        text = text[: gap.start] + word + text[gap.end :]
        if gap.end <= context.start:
            shift += len(word) - (gap.end - gap.start)
    return Context(text, context.start + shift, context.end + shift)
