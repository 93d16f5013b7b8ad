"""Vectors for texts and for words."""

from collections.abc import Sequence

import numpy as np
import torch
from transformers import AutoModel

from isogloss.models.classifier import first_layers, load_tokenizer
from isogloss.models.device import Hardware
from isogloss.models.encoder import FrozenEncoder
from isogloss.models.hub import model_folder

MAX_TOKENS = 256


class Embedder:
    """Sentence-BERT's: the mean of an encoder's states, at unit length."""

    def __init__(self, name: str, hardware: Hardware) -> None:
        self.tokenizer = load_tokenizer(name)
        model = AutoModel.from_pretrained(model_folder(name), dtype=torch.float32)
        self._encoder = FrozenEncoder(model, hardware, self.tokenizer.pad_token_id)

    def __call__(self, texts: Sequence[str]) -> np.ndarray:
        sequences = self.tokenizer(list(texts), truncation=True, max_length=MAX_TOKENS)["input_ids"]
        order, means = self._encoder.in_batches(sequences, lambda batch: self._encoder.means(sequences, batch))
        return torch.nn.functional.normalize(means).numpy()[np.argsort(order)]


def word_vectors(name: str, words: Sequence[str]) -> np.ndarray:
    """The mean of the input embeddings of each word's pieces."""
    table = first_layers(model_folder(name), 1).get_input_embeddings().weight.detach().numpy()
    tokenizer = load_tokenizer(name)
    pieces = tokenizer([f" {word}" for word in words], add_special_tokens=False)["input_ids"]
    return np.stack([table[own or [tokenizer.pad_token_id]].mean(0) for own in pieces])
