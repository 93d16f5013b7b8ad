"""How well a causal language model, such as GPT-2, predicts a text."""

from collections.abc import Sequence

import numpy as np
import torch
from torch.nn import functional as F
from transformers import AutoModelForCausalLM, AutoTokenizer

from isogloss.models.batching import default_batch_tokens, length_batches, pad
from isogloss.models.device import Hardware
from isogloss.models.hub import model_folder
from isogloss.models.packed import pack_linear_layers

MAX_TOKENS = 512


class LanguageModel:
    def __init__(self, name: str, hardware: Hardware) -> None:
        self.tokenizer = AutoTokenizer.from_pretrained(model_folder(name), split_special_tokens=True)
        self.model = AutoModelForCausalLM.from_pretrained(model_folder(name), dtype=hardware.dtype)
        self.model.to(hardware.device).eval()
        self.device = hardware.device
        pack_linear_layers(self.model, hardware)

    def losses(self, texts: Sequence[str]) -> np.ndarray:
        """The mean loss of each text's tokens, in nats."""
        totals, lengths = self.total_losses(texts)
        return totals / np.maximum(lengths, 1)

    @torch.inference_mode()
    def total_losses(self, texts: Sequence[str]) -> tuple[np.ndarray, np.ndarray]:
        """With the numbers of tokens. The first token is predicted from the end-of-text mark."""
        start = self.tokenizer.eos_token_id
        encoded = self.tokenizer(list(texts), add_special_tokens=False, truncation=True, max_length=MAX_TOKENS)
        sequences = [[start, *ids] for ids in encoded["input_ids"]]
        totals = np.zeros(len(texts))
        for batch in length_batches(sequences, default_batch_tokens(self.device) // 4):
            ids, mask = pad([sequences[i] for i in batch], start, self.device)
            logits = self.model(input_ids=ids, use_cache=False).logits
            for row, index in enumerate(batch):
                length = int(mask[row].sum())
                totals[index] = F.cross_entropy(logits[row, : length - 1].float(), ids[row, 1:length], reduction="sum")
        return totals, np.array([len(sequence) - 1 for sequence in sequences])
