"""Sentence-BERT embeddings: the mean of an encoder's states, at unit length."""

from collections.abc import Sequence

import numpy as np
import torch
from transformers import AutoModel

from isogloss.models.classifier import load_tokenizer
from isogloss.models.device import Hardware
from isogloss.models.encoder import FrozenEncoder
from isogloss.models.hub import model_folder

MAX_TOKENS = 256


class Embedder:
    def __init__(self, name: str, hardware: Hardware) -> None:
        self.tokenizer = load_tokenizer(name)
        model = AutoModel.from_pretrained(model_folder(name), dtype=torch.float32)
        self._encoder = FrozenEncoder(model, hardware, self.tokenizer.pad_token_id)

    def __call__(self, texts: Sequence[str]) -> np.ndarray:
        sequences = self.tokenizer(list(texts), truncation=True, max_length=MAX_TOKENS)["input_ids"]
        order, means = self._encoder.in_batches(sequences, lambda batch: self._encoder.means(sequences, batch))
        return torch.nn.functional.normalize(means).numpy()[np.argsort(order)]
