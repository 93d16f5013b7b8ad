"""The sentence classifier behind both the three-way filter and the binary model."""

import json
import random
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import torch
from torch import nn
from transformers import AutoConfig, AutoModel, AutoTokenizer, logging

from isogloss.errors import UserError
from isogloss.models.batching import encoder_states
from isogloss.models.hub import model_folder
from isogloss.models.ngrams import NgramWeights

# The binary model has the first two logits, and the filter all three.
TARGET, REFERENCE, NEUTRAL = range(3)
HEAD_FILE = "head.pt"
SHAPE_FILE = "head.json"
NGRAMS_FILE = "ngrams.pt"


class SentenceClassifier(nn.Module):
    """A linear head on the mean of an encoder's states, joined by the author's internationality if asked."""

    def __init__(
        self, encoder_name: str, classes: int, use_internationality: bool, max_tokens: int, layers: int | None = None
    ) -> None:
        super().__init__()
        self.encoder = first_layers(model_folder(encoder_name), layers)
        self.ngrams: NgramWeights | None = None
        if getattr(self.encoder, "pooler", None) is not None:
            # It is never used, and DDP waits for a gradient from every parameter.
            self.encoder.pooler = None
        self.tokenizer = load_tokenizer(encoder_name)
        self.use_internationality = use_internationality
        self.max_tokens = max_tokens
        self.head = nn.Linear(self.encoder.config.hidden_size + 2 * use_internationality, classes)

    def forward(self, ids: torch.Tensor, mask: torch.Tensor, features: torch.Tensor | None = None) -> torch.Tensor:
        states = encoder_states(self.encoder, ids, mask)
        # Scores are differences of logits, so the last steps stay in fp32.
        with torch.autocast(ids.device.type, enabled=False):
            pooled = (states.float() * mask[..., None]).sum(1) / mask.sum(1, keepdim=True)
            rows = zip(ids.tolist(), mask.sum(1).tolist(), strict=True) if self.ngrams else ()
            return self.classify(pooled, features, [row[:length] for row, length in rows])

    def classify(
        self, pooled: torch.Tensor, features: torch.Tensor | None, sequences: Sequence[Sequence[int]]
    ) -> torch.Tensor:
        if self.use_internationality:
            assert features is not None
            pooled = torch.cat([pooled, features], 1)
        logits = self.head(pooled)
        if self.ngrams:
            logits[:, TARGET] += self.ngrams(sequences)
        return logits

    @torch.no_grad()
    def blend(self, weight: float, ngrams: NgramWeights, bias: float) -> None:
        """From now on the margin is `weight` times what it was, plus the n-grams' and the bias."""
        self.head.weight.mul_(weight)
        self.head.bias.mul_(weight)
        self.head.bias[TARGET] += bias
        self.ngrams = ngrams

    def encode(self, texts: Sequence[str]) -> list[list[int]]:
        return self.tokenizer(list(texts), truncation=True, max_length=self.max_tokens)["input_ids"]

    def encode_hiding(self, texts: Sequence[str], seeds: Sequence[str], most_hidden: float) -> list[list[int]]:
        """In each text a random share of the words, up to `most_hidden`, is occluded as scoring occludes a phrase."""
        batch = self.tokenizer(list(texts), truncation=True, max_length=self.max_tokens)
        sequences, pad_id = [], self.tokenizer.pad_token_id
        for row, (ids, rng) in enumerate(zip(batch["input_ids"], map(random.Random, seeds), strict=True)):
            words, share = batch.word_ids(row), rng.uniform(0, most_hidden)
            hidden = {word for word in dict.fromkeys(words) if word is not None and rng.random() < share}
            sequences.append([pad_id if word in hidden else token for token, word in zip(ids, words, strict=True)])
        return sequences

    def start_head_from(self, folder: Path) -> None:
        """Take over what another model's head knows about the text, for the classes that both have."""
        weights = torch.load(folder / HEAD_FILE, map_location="cpu", weights_only=True)
        classes, width = self.head.weight.shape
        self.head.load_state_dict({"weight": weights["weight"][:classes, :width], "bias": weights["bias"][:classes]})

    def save(self, folder: Path) -> None:
        self.encoder.save_pretrained(folder)
        self.tokenizer.save_pretrained(folder)
        for name, part in ((HEAD_FILE, self.head), (NGRAMS_FILE, self.ngrams)):
            if part:
                with (folder / name).open("wb") as file:
                    torch.save(part.state_dict(), file)
        config = {
            "classes": self.head.out_features,
            "use_internationality": self.use_internationality,
            "max_tokens": self.max_tokens,
        }
        (folder / SHAPE_FILE).write_text(json.dumps(config), encoding="utf-8")

    @classmethod
    def load(cls, folder: Path) -> "SentenceClassifier":
        model = cls(str(folder), **json.loads((folder / SHAPE_FILE).read_text(encoding="utf-8")))
        model.start_head_from(folder)
        if (folder / NGRAMS_FILE).is_file():
            model.ngrams = NgramWeights(**torch.load(folder / NGRAMS_FILE, map_location="cpu", weights_only=True))
        return model.eval()


def first_layers(folder: str, layers: int | None) -> Any:
    config = AutoConfig.from_pretrained(folder)
    config.num_hidden_layers = min(layers or config.num_hidden_layers, config.num_hidden_layers)
    if getattr(config, "layer_types", None):
        config.layer_types = config.layer_types[: config.num_hidden_layers]
    # transformers would warn of the layers and the pooler that are left out on purpose.
    verbosity = logging.get_verbosity()
    logging.set_verbosity_error()
    try:
        return AutoModel.from_pretrained(folder, config=config, dtype=torch.float32)
    finally:
        logging.set_verbosity(verbosity)


def load_tokenizer(name: str) -> Any:
    # A "[PAD]" or "[MASK]" that an author typed stays text.
    tokenizer = AutoTokenizer.from_pretrained(model_folder(name), split_special_tokens=True)
    if tokenizer.pad_token_id is None:
        raise UserError(f"The model '{name}' has no pad token. Choose a BERT-style encoder.")
    return tokenizer


def internationality_features(values: Sequence[float | None]) -> torch.Tensor:
    """The value, centred, and a flag for authors who have none."""
    return torch.tensor([[0.0, 1.0] if value is None else [2 * value - 1, 0.0] for value in values])
