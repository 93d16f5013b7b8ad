"""A pretrained encoder for inference, on the quickest path that its architecture and the hardware allow."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import torch

from isogloss.models.batching import default_batch_tokens, encoder_states, length_batches, pad
from isogloss.models.device import Hardware
from isogloss.models.packed import PackedEncoder, can_pack

Sequences = Sequence[Sequence[int]]


class PaddedEncoder:
    """transformers' own forward pass, which takes any architecture and has fused attention on CUDA."""

    def __init__(self, model: Any, hardware: Hardware, pad_id: int) -> None:
        self._model = model.to(hardware.device, hardware.dtype)
        self._device = hardware.device
        self._pad_id = pad_id

    def __call__(self, sequences: Sequences, wanted: Sequence[int]) -> torch.Tensor:
        ids, mask = pad(sequences, self._pad_id, self._device)
        places = np.concatenate([row * ids.shape[1] + np.arange(len(tokens)) for row, tokens in enumerate(sequences)])
        states = encoder_states(self._model, ids, mask)
        return states.flatten(0, 1)[torch.from_numpy(places[np.asarray(wanted)]).to(self._device, non_blocking=True)]


class FrozenEncoder:
    def __init__(self, model: Any, hardware: Hardware, pad_id: int, batch_tokens: int | None = None) -> None:
        model.eval()
        # Takes a batch and the numbers of some tokens, counted through all its sequences, and gives their states.
        self.states = (
            PackedEncoder(model, hardware.dtype)
            if can_pack(model.config, hardware)
            else PaddedEncoder(model, hardware, pad_id)
        )
        self._batch_tokens = batch_tokens or default_batch_tokens(hardware.device)

    def means(self, sequences: Sequences, batch: list[int]) -> torch.Tensor:
        lengths = [len(sequences[i]) for i in batch]
        states = self.states([sequences[i] for i in batch], range(sum(lengths)))
        segments = torch.tensor(lengths).to(states.device, non_blocking=True)
        return torch.segment_reduce(states.float(), "mean", lengths=segments, unsafe=True)

    @torch.inference_mode()
    def in_batches(
        self, sequences: Sequences, work: Callable[[list[int]], torch.Tensor]
    ) -> tuple[list[int], torch.Tensor]:
        """Call `work` on batches of indices. Gives the indices in the order worked on, and the joined results.

        The results stay on the device until the end, so that a GPU works while the next batch is made up.
        """
        while True:
            batches = list(length_batches(sequences, self._batch_tokens))
            try:
                return [index for batch in batches for index in batch], torch.cat(list(map(work, batches))).cpu()
            except torch.OutOfMemoryError:
                if len(batches) == len(sequences):
                    raise
                self._batch_tokens //= 2
