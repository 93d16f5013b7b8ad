"""A linear model over tokens and pairs of tokens, whose margin is added to the encoder's."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import nn

# Above any vocabulary's size, so that no pair has the key of a token.
PAIR_BASE = 2**24


def ngram_keys(sequences: Sequence[Sequence[int]]) -> tuple[np.ndarray, np.ndarray]:
    """The key of every token and of every two neighbours, and the number of the sequence that each is in."""
    ids = np.concatenate(sequences).astype(np.int64)
    rows = np.repeat(np.arange(len(sequences)), list(map(len, sequences)))
    is_pair = rows[1:] == rows[:-1]
    pairs = (ids[:-1] + 1) * PAIR_BASE + ids[1:]
    return np.concatenate([ids, pairs[is_pair]]), np.concatenate([rows, rows[1:][is_pair]])


class NgramWeights(nn.Module):
    """It has never seen a pad, so occluding a phrase takes away just the n-grams that touch it."""

    keys: torch.Tensor
    weights: torch.Tensor

    def __init__(self, keys: torch.Tensor, weights: torch.Tensor) -> None:
        """`keys` are sorted."""
        super().__init__()
        self.register_buffer("keys", keys)
        self.register_buffer("weights", weights.float())

    def forward(self, sequences: Sequence[Sequence[int]]) -> torch.Tensor:
        keys, rows = (torch.from_numpy(values).to(self.keys.device) for values in ngram_keys(sequences))
        places = torch.searchsorted(self.keys, keys).clamp(max=len(self.keys) - 1)
        known = self.weights[places] * (self.keys[places] == keys)
        return known.new_zeros(len(sequences)).index_add_(0, rows, known)
