"""The benchmark's two readers. No search asks them."""

from collections import Counter
from collections.abc import Mapping, Sequence

import numpy as np
import torch
from transformers import AutoModelForSeq2SeqLM, AutoModelForSequenceClassification, AutoTokenizer

from isogloss.counterfactual.text import Text
from isogloss.models.batching import default_batch_tokens, length_batches
from isogloss.models.device import Hardware
from isogloss.models.hub import entailment_label, model_folder
from isogloss.models.packed import pack_linear_layers

MAX_TOKENS = 512


class LabelJudge:
    """Zero-shot classification: the label whose hypothesis a model of inference finds most entailed by the text."""

    def __init__(self, name: str, hardware: Hardware) -> None:
        self._tokenizer, self._device = AutoTokenizer.from_pretrained(model_folder(name)), hardware.device
        self._entailment = entailment_label(name)
        model = AutoModelForSequenceClassification.from_pretrained(model_folder(name), dtype=hardware.dtype)
        self._model = model.to(hardware.device).eval()
        # BART's head reads the type of its own weights.
        pack_linear_layers(self._model.base_model, hardware)
        self._logits: dict[tuple[str, str], float] = {}

    @torch.inference_mode()
    def __call__(self, texts: Sequence[str], hypotheses: Mapping[str, str]) -> list[str]:
        """`hypotheses` has a sentence for each label."""
        # Every method's part holds the same originals.
        pairs = sorted({(text, own) for text in texts for own in hypotheses.values()} - set(self._logits))
        # BART counts the marks that end a text, and a pair of the user's may hold one.
        encoded = [
            self._tokenizer(text.replace("</s>", " "), own, truncation="only_first", max_length=MAX_TOKENS)
            for text, own in pairs
        ]
        for batch in length_batches([own["input_ids"] for own in encoded], default_batch_tokens(self._device)):
            inputs = self._tokenizer.pad([encoded[i] for i in batch], return_tensors="pt").to(self._device)
            logits = self._model(**inputs).logits[:, self._entailment].tolist()
            self._logits.update(zip((pairs[i] for i in batch), logits, strict=True))
        return [max(hypotheses, key=lambda label: self._logits[text, hypotheses[label]]) for text in texts]


class GrammarJudge:
    """T5, which was taught CoLA's judgements of acceptability along with its other tasks."""

    def __init__(self, name: str, hardware: Hardware) -> None:
        self._tokenizer, self._device = AutoTokenizer.from_pretrained(model_folder(name)), hardware.device
        model = AutoModelForSeq2SeqLM.from_pretrained(model_folder(name), dtype=hardware.dtype)
        self._model = model.to(hardware.device).eval()
        self._verdicts = [self._tokenizer(word)["input_ids"][0] for word in ("acceptable", "unacceptable")]

    @torch.inference_mode()
    def accepts(self, sentences: Sequence[str]) -> np.ndarray:
        prompts = [f"cola sentence: {sentence}" for sentence in sentences]
        encoded = [self._tokenizer(prompt, truncation=True, max_length=MAX_TOKENS) for prompt in prompts]
        found = np.zeros(len(sentences), bool)
        for batch in length_batches([own["input_ids"] for own in encoded], default_batch_tokens(self._device)):
            inputs = self._tokenizer.pad([encoded[i] for i in batch], return_tensors="pt").to(self._device)
            start = torch.full((len(batch), 1), self._model.config.decoder_start_token_id, device=self._device)
            logits = self._model(**inputs, decoder_input_ids=start).logits[:, 0, self._verdicts]
            found[batch] = (logits[:, 0] > logits[:, 1]).cpu().numpy()
        return found

    def __call__(self, pairs: Sequence[tuple[str, str]]) -> list[bool | None]:
        """Whether each edit leaves no more sentences rejected than it found. None if all that it changed were."""
        sides = [[_sentences(text) for text in pair] for pair in pairs]
        changed = [(list((old - new).elements()), list((new - old).elements())) for old, new in sides]
        sentences = sorted({sentence for both in changed for side in both for sentence in side})
        rejected = dict(zip(sentences, (~self.accepts(sentences)).tolist(), strict=True))
        counts = [(len(old), *(sum(rejected[own] for own in side) for side in (old, new))) for old, new in changed]
        return [None if size and before == size else after <= before for size, before, after in counts]


def _sentences(text: str) -> Counter[str]:
    return Counter(text[start:end] for start, end in Text(text).sentences())
