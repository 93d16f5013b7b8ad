"""Batched inference with a trained classifier."""

from collections.abc import Sequence

import numpy as np
import torch

from isogloss.models.classifier import REFERENCE, TARGET, SentenceClassifier, internationality_features
from isogloss.models.device import Hardware
from isogloss.models.encoder import FrozenEncoder, Sequences


class Predictor:
    def __init__(self, model: SentenceClassifier, hardware: Hardware, batch_tokens: int | None = None) -> None:
        self.model = model.to(hardware.device)
        self._encoder = FrozenEncoder(model.encoder, hardware, model.tokenizer.pad_token_id, batch_tokens)
        self._device = hardware.device

    @torch.inference_mode()
    def logits(self, sequences: Sequences, internationality: Sequence[float | None] | None = None) -> np.ndarray:
        features = internationality_features(internationality or [None] * len(sequences))

        def classify(batch: list[int]) -> torch.Tensor:
            pooled = self._encoder.means(sequences, batch)
            own_features = features[batch].to(self._device, non_blocking=True)
            return self.model.classify(pooled, own_features, [sequences[i] for i in batch])

        logits = np.empty((len(sequences), self.model.head.out_features))
        if sequences:
            order, results = self._encoder.in_batches(sequences, classify)
            logits[order] = results.numpy()
        return logits

    def margins(self, sequences: Sequences) -> np.ndarray:
        """The target logit less the reference logit. Identical sequences are computed once."""
        distinct: dict[tuple[int, ...], int] = {}
        rows = [distinct.setdefault(tuple(sequence), len(distinct)) for sequence in sequences]
        logits = self.logits(list(distinct))
        return (logits[:, TARGET] - logits[:, REFERENCE])[rows]
