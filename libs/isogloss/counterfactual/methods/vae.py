"""The LSTM variational autoencoder behind xSPELLS."""

import json
import re
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import torch
from safetensors.torch import load_file, save_file
from torch import nn
from torch.nn import functional as F

from isogloss.counterfactual.learning import Learner, batches
from isogloss.counterfactual.resources.tools import Tools
from isogloss.counterfactual.text import tokens
from isogloss.models.batching import pad

UNITS, LATENT_SIZE, VOCABULARY_SIZE, WORD_SIZE = 256, 500, 6000, 128
MAX_WORDS = 40
END, UNKNOWN = 0, 1
WORD_DROPOUT = 0.4
# The KL term's weight rises to this over the first half. At 1, a short training would ignore the code altogether.
KL_WEIGHT = 0.05


class Autoencoder(nn.Module):
    def __init__(self, words: list[str]) -> None:
        super().__init__()
        self.words, self._ids = words, {word: index for index, word in enumerate(words)}
        self.embedding = nn.Embedding(len(words), WORD_SIZE)
        self.reader = nn.LSTM(WORD_SIZE, UNITS, batch_first=True)
        self.to_code = nn.Linear(UNITS + WORD_SIZE, 2 * LATENT_SIZE)
        self.from_code = nn.Linear(LATENT_SIZE, WORD_SIZE)
        self.writer = nn.LSTM(2 * WORD_SIZE, UNITS, batch_first=True)
        self.narrow = nn.Linear(UNITS + WORD_SIZE, WORD_SIZE)
        self.word_bias = nn.Parameter(torch.zeros(len(words)))

    def ids(self, text: str) -> list[int]:
        return [*(self._ids.get(word, UNKNOWN) for word in tokens(text)[:MAX_WORDS]), END]

    def encode(self, ids: torch.Tensor, mask: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
        """The code's mean and log-variance."""
        embedded = self.embedding(ids)
        both = torch.cat([self.reader(embedded)[0], embedded], 2) * mask[..., None]
        mean, log_variance = self.to_code(both.sum(1) / mask.sum(1, keepdim=True).sqrt()).float().chunk(2, 1)
        return mean, log_variance

    def step(self, previous: torch.Tensor, codes: torch.Tensor, memory: Any = None) -> tuple[torch.Tensor, Any]:
        """The states from which `logits` predicts each next word. Every step sees the code."""
        given = self.from_code(codes)[:, None].expand(-1, previous.shape[1], -1)
        states, memory = self.writer(torch.cat([self.embedding(previous), given], 2), memory)
        return self.narrow(torch.cat([states, given], 2)), memory

    def logits(self, states: torch.Tensor) -> torch.Tensor:
        return F.linear(states * WORD_SIZE**-0.5, self.embedding.weight, self.word_bias)

    @torch.inference_mode()
    def decode(self, codes: torch.Tensor) -> list[str]:
        """Greedy, with no unknown word and no word twice in a row."""
        written: list[list[str]] = [[] for _ in codes]
        rows = torch.arange(len(codes), device=codes.device)
        previous, memory = torch.full_like(rows, END), None
        for _ in range(MAX_WORDS):
            states, (hidden, cell) = self.step(previous[:, None], codes[rows], memory)
            logits = self.logits(states[:, 0]).scatter(1, previous[:, None], -torch.inf)
            logits[:, UNKNOWN] = -torch.inf
            chosen = logits.argmax(1)
            going = chosen != END
            rows, previous, memory = rows[going], chosen[going], (hidden[:, going], cell[:, going])
            if not len(rows):
                break
            for row, word in zip(rows.tolist(), previous.tolist(), strict=True):
                written[row].append(self.words[word])
        return [re.sub(r" (?=[.,!?;:])", "", " ".join(words)) for words in written]

    @classmethod
    def load(cls, folder: Path) -> "Autoencoder":
        model = cls(json.loads((folder / "words.json").read_text(encoding="utf-8")))
        model.load_state_dict(load_file(folder / "vae.safetensors"))
        return model.eval()


def train_autoencoder(texts: Sequence[str], tools: Tools, folder: Path) -> None:
    torch.manual_seed(tools.seed)
    counts, device = Counter(word for text in texts for word in tokens(text)), tools.hardware.device
    model = Autoencoder(["<end>", "<unknown>", *(word for word, _ in counts.most_common(VOCABULARY_SIZE))]).to(device)
    sequences = list(map(model.ids, texts))
    steps = batches(list(map(len, sequences)), 64, tools.settings.vae_steps, 30, tools.seed)
    learner = Learner(len(steps), (model.parameters(), 8e-3))
    for step, batch in enumerate(steps):
        ids, mask = pad([sequences[i] for i in batch], END, device)
        previous = F.pad(
            ids[:, :-1].masked_fill(torch.rand(len(ids), ids.shape[1] - 1).to(device) < WORD_DROPOUT, UNKNOWN), (1, 0)
        )
        with tools.hardware.autocast():
            mean, log_variance = model.encode(ids, mask)
            states, _ = model.step(previous, mean + torch.randn_like(mean) * (log_variance / 2).exp())
            reconstruction = F.cross_entropy(
                model.logits(states[mask.bool()]).float(), ids[mask.bool()], reduction="sum"
            )
        divergence = (mean**2 + log_variance.exp() - log_variance - 1).sum() / 2
        learner.step((reconstruction + KL_WEIGHT * min(1, 2 * step / len(steps)) * divergence) / mask.sum())
    (folder / "words.json").write_text(json.dumps(model.words), encoding="utf-8")
    save_file(model.state_dict(), folder / "vae.safetensors")
