"""Whether one sentence follows from another, by a model of natural language inference."""

from collections.abc import Sequence

import numpy as np
import torch
from transformers import AutoModelForSequenceClassification

from isogloss.models.batching import default_batch_tokens, length_batches
from isogloss.models.classifier import load_tokenizer
from isogloss.models.device import Hardware
from isogloss.models.embedding import MAX_TOKENS
from isogloss.models.hub import entailment_label, model_folder
from isogloss.models.packed import pack_linear_layers


class Entailment:
    def __init__(self, name: str, hardware: Hardware) -> None:
        self._label, self._tokenizer, self._device = entailment_label(name), load_tokenizer(name), hardware.device
        model = AutoModelForSequenceClassification.from_pretrained(model_folder(name), dtype=hardware.dtype)
        self._model = model.to(hardware.device).eval()
        pack_linear_layers(self._model, hardware)

    @torch.inference_mode()
    def __call__(self, premises: Sequence[str], hypotheses: Sequence[str]) -> np.ndarray:
        encoded = self._tokenizer(list(premises), list(hypotheses), truncation=True, max_length=MAX_TOKENS)
        found = np.zeros(len(premises))
        for batch in length_batches(encoded["input_ids"], default_batch_tokens(self._device)):
            inputs = {key: [own[i] for i in batch] for key, own in encoded.items()}
            logits = self._model(**self._tokenizer.pad(inputs, return_tensors="pt").to(self._device)).logits
            found[batch] = logits.float().softmax(1)[:, self._label].cpu().numpy()
        return found
