"""Batches of token sequences that waste little on padding."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
import torch

# CPU kernels are compiled and cached for each shape, so fewer shapes save time and memory.
LENGTH_STEP = 4


def padded_length(length: int) -> int:
    return -(-length // LENGTH_STEP) * LENGTH_STEP


def default_batch_tokens(device: torch.device) -> int:
    return 32_768 if device.type == "cuda" else 1024


def length_batches(sequences: Sequence[Sequence[int]], batch_tokens: int) -> Iterator[list[int]]:
    """Indices of sequences of like length, with at most `batch_tokens` once padded, or one sequence."""
    batch: list[int] = []
    for index in sorted(range(len(sequences)), key=lambda i: len(sequences[i])):
        if batch and (len(batch) + 1) * padded_length(len(sequences[index])) > batch_tokens:
            yield batch
            batch = []
        batch.append(index)
    if batch:
        yield batch


def encoder_states(model: Any, ids: torch.Tensor, mask: torch.Tensor) -> torch.Tensor:
    """RoBERTa and its kin count only the tokens that are no pads, so occluding a word would move all later ones."""
    inputs = {"input_ids": ids, "attention_mask": mask}
    if (padding := getattr(getattr(model, "embeddings", None), "padding_idx", None)) is not None:
        inputs["position_ids"] = mask.cumsum(1) * mask + padding
    return model(**inputs).last_hidden_state


def pad(sequences: Sequence[Sequence[int]], pad_id: int, device: torch.device) -> tuple[torch.Tensor, torch.Tensor]:
    """Ids and attention mask. The mask follows the lengths, so it stays on over pads within a sequence."""
    lengths = np.array([len(sequence) for sequence in sequences])
    mask = np.arange(padded_length(lengths.max())) < lengths[:, None]
    ids = np.full(mask.shape, pad_id, dtype=np.int64)
    ids[mask] = np.concatenate(sequences)
    both = torch.from_numpy(np.stack([ids, mask])).to(device, non_blocking=True)
    return both[0], both[1]
