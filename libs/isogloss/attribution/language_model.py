"""Fills the gaps of masked sentences with whole words from a masked language model."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import accumulate
from typing import Any, NamedTuple

import numpy as np
import torch
from torch import nn
from transformers.modeling_outputs import BaseModelOutputWithPoolingAndCrossAttentions

from isogloss.models.device import Hardware
from isogloss.models.encoder import FrozenEncoder
from isogloss.models.packed import ROW_STEP, PackedEncoder, PackedLinear

TOP_WORDS = 50


class Gap(NamedTuple):
    ids: tuple[int, ...]
    position: int
    # Picks the word, by inverse transform sampling.
    uniform_draw: float


class _GivenStates(nn.Module):
    """Takes an encoder's place, which leaves the model's head to be called on chosen states."""

    def forward(self, *_: Any, inputs_embeds: torch.Tensor, **__: Any) -> Any:
        return BaseModelOutputWithPoolingAndCrossAttentions(last_hidden_state=inputs_embeds)


class GapFiller:
    def __init__(self, model: Any, tokenizer: Any, hardware: Hardware) -> None:
        """Takes the masked language model apart."""
        self._encoder = FrozenEncoder(model.base_model, hardware, tokenizer.pad_token_id)
        word_ids, self.words = zip(*sorted(whole_words(tokenizer).items()), strict=True)
        # Projecting onto the vocabulary is a third of the model's work, and only whole words at gaps need it.
        whole = model.get_output_embeddings()
        weight, bias = (values[list(word_ids)].to(hardware.dtype) for values in (whole.weight, whole.bias))
        projection: nn.Module = nn.Linear(weight.shape[1], len(word_ids), device="meta")
        projection.load_state_dict({"weight": weight, "bias": bias}, assign=True)
        if isinstance(self._encoder.states, PackedEncoder):
            projection = PackedLinear(weight, bias)
        model.set_submodule(next(name for name, module in model.named_modules() if module is whole), projection)
        model.set_submodule(model.base_model_prefix, _GivenStates())
        self._head = model.to(hardware.device, hardware.dtype).eval()

    def fill(self, gaps: Sequence[Gap]) -> list[str]:
        """A word for each gap, from the likeliest ones. Gaps in the same tokens share one pass."""
        if not gaps:
            return []
        positions: dict[tuple[int, ...], dict[int, None]] = defaultdict(dict)
        for gap in gaps:
            positions[gap.ids][gap.position] = None
        sequences = list(positions)

        def likeliest(batch: list[int]) -> torch.Tensor:
            chosen = [sequences[i] for i in batch]
            starts = accumulate(map(len, chosen), initial=0)
            wanted = [
                start + position for ids, start in zip(chosen, starts, strict=False) for position in positions[ids]
            ]
            logits, words = self._logits(chosen, wanted).topk(TOP_WORDS)
            # In the vocabulary's order, so that two near-equal words trading places changes nothing.
            words, order = words.sort()
            return torch.stack([words.float(), logits.gather(1, order).softmax(1).cumsum(1)], 1)

        order, results = self._encoder.in_batches(sequences, likeliest)
        places = ((sequences[i], position) for i in order for position in positions[sequences[i]])
        rows = {place: row for row, place in enumerate(places)}
        words, cumulative = results[[rows[gap.ids, gap.position] for gap in gaps]].numpy().transpose(1, 0, 2)
        picked = (cumulative[:, :-1] < np.array([[gap.uniform_draw] for gap in gaps])).sum(1)
        return [self.words[int(word)] for word in words[np.arange(len(gaps)), picked]]

    def log_probabilities(self, sequences: Sequence[Sequence[int]], positions: Sequence[int]) -> np.ndarray:
        """Of each of `words`, at one position in each sequence."""

        def work(batch: list[int]) -> torch.Tensor:
            starts = accumulate((len(sequences[i]) for i in batch), initial=0)
            wanted = [start + positions[i] for i, start in zip(batch, starts, strict=False)]
            return self._logits([sequences[i] for i in batch], wanted).log_softmax(1)

        order, results = self._encoder.in_batches(sequences, work)
        return results.numpy()[np.argsort(order)]

    def _logits(self, sequences: Sequence[Sequence[int]], wanted: list[int]) -> torch.Tensor:
        states = self._encoder.states(sequences, wanted + [0] * (-len(wanted) % ROW_STEP))
        return self._head(inputs_embeds=states[None]).logits[0, : len(wanted)].float()


def whole_words(tokenizer: Any) -> dict[int, str]:
    """The tokens that spell a word on their own."""
    spelled = {i: tokenizer.convert_tokens_to_string([t]).strip() for t, i in tokenizer.get_vocab().items()}
    words = {i: word for i, word in spelled.items() if word.isalnum()}
    encoded = tokenizer([f" {word}" for word in words.values()], add_special_tokens=False)["input_ids"]
    return {i: word for (i, word), ids in zip(words.items(), encoded, strict=True) if ids == [i]}
