"""Batched inference with a trained classifier."""

from collections.abc import Sequence

import numpy as np
import torch

from isogloss.models.batching import default_batch_tokens, length_batches, pad
from isogloss.models.classifier import REFERENCE, TARGET, SentenceClassifier, internationality_features
from isogloss.models.device import Hardware


class Predictor:
    def __init__(self, model: SentenceClassifier, hardware: Hardware, batch_tokens: int | None = None) -> None:
        self.model = model.to(hardware.device).eval()
        self.model.encoder.to(hardware.dtype)
        self._device = hardware.device
        self._batch_tokens = batch_tokens or default_batch_tokens(hardware.device)

    @torch.inference_mode()
    def logits(
        self, sequences: Sequence[Sequence[int]], internationality: Sequence[float | None] | None = None
    ) -> np.ndarray:
        features = internationality_features(internationality or [None] * len(sequences)).to(self._device)
        logits = torch.empty(len(sequences), self.model.head.out_features, device=self._device)
        for batch in length_batches(sequences, self._batch_tokens):
            ids, mask = pad([sequences[i] for i in batch], self.model.tokenizer.pad_token_id, self._device)
            logits[batch] = self.model(ids, mask, features[batch])
        return logits.cpu().numpy().astype(np.float64)

    def margins(self, sequences: Sequence[Sequence[int]]) -> np.ndarray:
        """The target logit less the reference logit. Identical sequences are computed once."""
        distinct: dict[tuple[int, ...], int] = {}
        rows = [distinct.setdefault(tuple(sequence), len(distinct)) for sequence in sequences]
        logits = self.logits(list(distinct))
        return (logits[:, TARGET] - logits[:, REFERENCE])[rows]
