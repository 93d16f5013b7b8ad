"""Which words fit a place in a text, by a masked language model."""

from collections.abc import Sequence

import numpy as np
import torch
from transformers import AutoModelForMaskedLM

from isogloss.attribution.language_model import GapFiller
from isogloss.models.classifier import load_tokenizer
from isogloss.models.device import Hardware
from isogloss.models.hub import sampler_folder

CONTEXT_CHARACTERS = 200


class MaskedWords:
    def __init__(self, name: str, hardware: Hardware) -> None:
        self._tokenizer = load_tokenizer(name)
        model = AutoModelForMaskedLM.from_pretrained(sampler_folder(name), dtype=torch.float32)
        self._filler = GapFiller(model, self._tokenizer, hardware)
        # In the tokenizer's order, which is roughly that of frequency.
        self.words = self._filler.words

    def fits(self, places: Sequence[tuple[str, str]], gaps: int = 1) -> np.ndarray:
        """For the text before and after each place, the log-probability of each of `words`.

        With more `gaps`, the place is the first of so many unknown words.
        """
        tokenizer, sequences, positions = self._tokenizer, [], []
        for before, after in places:
            sides = [before[-CONTEXT_CHARACTERS:].rstrip(), after[:CONTEXT_CHARACTERS]]
            left, right = tokenizer(sides, add_special_tokens=False)["input_ids"]
            masks = [tokenizer.mask_token_id] * gaps
            sequences.append([tokenizer.cls_token_id, *left, *masks, *right, tokenizer.sep_token_id])
            positions.append(len(left) + 1)
        return self._filler.log_probabilities(sequences, positions)
