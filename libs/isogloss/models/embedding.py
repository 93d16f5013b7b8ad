"""Vectors for texts, for words, and for phrases in their sentences."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from itertools import accumulate

import numpy as np
import torch
from transformers import AutoConfig, AutoModel

from isogloss.models.classifier import first_layers, load_tokenizer
from isogloss.models.contexts import Context, encode_around
from isogloss.models.device import Hardware
from isogloss.models.encoder import FrozenEncoder
from isogloss.models.hub import model_folder

MAX_TOKENS = 256
# Words and marks on each side of a phrase, for vectors that are to be compared.
SPAN_WINDOW = 7
Embed = Callable[[Sequence[str]], np.ndarray]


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


class SpanEncoder:
    """The mean of an encoder's states over a phrase, at unit length. Phrases of one text share a pass."""

    def __init__(self, name: str, hardware: Hardware, share_of_layers: float = 1) -> None:
        folder = model_folder(name)
        layers = round(share_of_layers * AutoConfig.from_pretrained(folder).num_hidden_layers)
        self._tokenizer = load_tokenizer(name)
        self._encoder = FrozenEncoder(first_layers(folder, layers), hardware, self._tokenizer.pad_token_id)

    def __call__(self, contexts: Sequence[Context]) -> np.ndarray:
        phrases: dict[tuple[int, ...], dict[int, list[int]]] = defaultdict(dict)
        for number, encoded in enumerate(encode_around(self._tokenizer, contexts, MAX_TOKENS)):
            phrases[tuple(encoded.ids)][number] = encoded.covering(*contexts[number][1:]) or [0]
        sequences = list(phrases)

        def means(batch: list[int]) -> torch.Tensor:
            chosen = [sequences[i] for i in batch]
            starts = accumulate(map(len, chosen), initial=0)
            spans = [(start, own) for ids, start in zip(chosen, starts, strict=False) for own in phrases[ids].values()]
            states = self._encoder.states(chosen, [start + at for start, own in spans for at in own])
            lengths = torch.tensor([len(own) for _, own in spans], device=states.device)
            return torch.segment_reduce(states.float(), "mean", lengths=lengths, unsafe=True)

        order, vectors = self._encoder.in_batches(sequences, means)
        numbers = [number for i in order for number in phrases[sequences[i]]]
        return torch.nn.functional.normalize(vectors).numpy()[np.argsort(numbers)]


def unit(vectors: np.ndarray) -> np.ndarray:
    return vectors / np.linalg.norm(vectors, axis=-1, keepdims=True).clip(1e-9)


def centred(vectors: np.ndarray, mean: np.ndarray) -> np.ndarray:
    """Without the direction that all of an encoder's states share, which would make any two look alike."""
    return unit(vectors - unit(mean) * (vectors @ unit(mean))[..., None])


def to_bytes(vector: np.ndarray) -> bytes:
    """Its direction, at a byte a number."""
    return np.rint(vector * (127 / np.abs(vector).max())).astype(np.int8).tobytes()


def from_bytes(stored: Sequence[bytes]) -> np.ndarray:
    return unit(np.stack([np.frombuffer(own, np.int8) for own in stored]).astype(np.float32))


def word_vectors(name: str, words: Sequence[str]) -> np.ndarray:
    """The mean of the input embeddings of each word's pieces."""
    table = first_layers(model_folder(name), 1).get_input_embeddings().weight.detach().numpy()
    tokenizer = load_tokenizer(name)
    pieces = tokenizer([f" {word}" for word in words], add_special_tokens=False)["input_ids"]
    return np.stack([table[own or [tokenizer.pad_token_id]].mean(0) for own in pieces])
