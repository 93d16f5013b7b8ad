"""Any kind of classifier as a function from texts to probabilities."""

import pkgutil
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import joblib
import numpy as np
import torch
from scipy.special import expit, softmax
from transformers import AutoModelForSequenceClassification, AutoTokenizer

from isogloss.config.sections import SIDES
from isogloss.counterfactual.black_box.answers import Answer, Predict, of_labels
from isogloss.counterfactual.black_box.model_names import OWN_HEAD_FILE, SKLEARN_FILE, classifier_folder, module_file
from isogloss.counterfactual.black_box.scikit import Estimator
from isogloss.counterfactual.text import SEPARATOR
from isogloss.errors import UserError
from isogloss.models.batching import default_batch_tokens, length_batches, pad
from isogloss.models.classifier import SentenceClassifier
from isogloss.models.device import Hardware
from isogloss.models.encoder import FrozenEncoder
from isogloss.models.inference import Predictor
from isogloss.models.packed import can_pack

MAX_TOKENS = 512
# In bf16, logits shift with the batch by up to 0.15 or so. A lead below this is computed again in fp32.
CLOSE_CALL = 0.4


@dataclass(frozen=True)
class Classifier:
    predict: Predict
    classes: list[str]

    def __call__(self, texts: list[str]) -> Any:
        return self.predict(texts)


def load_classifier(model: Any, hardware: Hardware) -> Predict:
    """From a hub id, a folder, a workspace, `module:callable`, a function, or a fitted scikit-learn pipeline."""
    if isinstance(model, str | Path):
        model = (
            _imported(str(model)) if module_file(str(model)) else _in_folder(classifier_folder(str(model)), hardware)
        )
    if hasattr(model, "predict_proba") and hasattr(model, "predict"):
        return Estimator(model)
    if _is_multi_label(getattr(getattr(model, "model", None), "config", None)) and hasattr(model, "postprocess"):
        return partial(_sets_of_a_pipeline, model)
    if hasattr(model, "predict_proba"):
        return Classifier(model.predict_proba, list(getattr(model, "classes_", [])))
    if not callable(predict := model if callable(model) else getattr(model, "predict", None)):
        raise UserError(f"A classifier must be a function of a list of texts, and this is a {type(model).__name__}.")
    return predict


def _is_multi_label(config: Any) -> bool:
    return getattr(config, "problem_type", None) == "multi_label_classification"


def _set_of(probabilities: dict[str, float]) -> Answer:
    return of_labels((name for name, value in probabilities.items() if value > 0.5), probabilities)


def _sets_of_a_pipeline(pipeline: Any, texts: list[str]) -> list[Answer]:
    return [_set_of({entry["label"]: entry["score"] for entry in row}) for row in pipeline(texts, top_k=None)]


def _imported(name: str) -> Any:
    try:
        return pkgutil.resolve_name(name)
    except Exception as error:
        raise UserError(f"Cannot import {name}: {type(error).__name__}: {error}") from error


def _in_folder(folder: Path, hardware: Hardware) -> Any:
    if (folder / SKLEARN_FILE).is_file():
        return joblib.load(folder / SKLEARN_FILE)
    if (folder / OWN_HEAD_FILE).is_file():
        predictor = Predictor(SentenceClassifier.load(folder), Hardware(hardware.device, torch.float32))
        return Classifier(lambda texts: softmax(predictor.logits(predictor.model.encode(texts))[:, :2], 1), list(SIDES))
    return Transformer(folder, hardware)


class Transformer:
    def __init__(self, folder: Path, hardware: Hardware) -> None:
        self._tokenizer = AutoTokenizer.from_pretrained(folder)
        self._model = AutoModelForSequenceClassification.from_pretrained(folder, dtype=torch.float32)
        self._model.to(hardware.device).eval()
        self._device, config = hardware.device, self._model.config
        if config.num_labels < 2:
            raise UserError(f"The model in {folder} gives a score and no classes. Wrap it in a function.")
        self.classes = [config.id2label[index] for index in range(config.num_labels)]
        self._max_tokens = min(MAX_TOKENS, self._tokenizer.model_max_length)
        self._packed = FrozenEncoder(self._model.base_model, hardware, 0) if can_pack(config, hardware) else None

    @torch.inference_mode()
    def __call__(self, texts: list[str]) -> np.ndarray | list[Answer]:
        # A pair is encoded as one, which gives the model its own separator and segment ids.
        parts = [SEPARATOR.split(text, maxsplit=1) for text in texts]
        encoded = [self._tokenizer(*own, truncation=True, max_length=self._max_tokens) for own in parts]
        sequences, logits = [own["input_ids"] for own in encoded], np.zeros((len(texts), len(self.classes)))
        takes_segments = getattr(self._model.config, "type_vocab_size", 0) > 1
        has_segments = takes_segments and any(any(own.get("token_type_ids", ())) for own in encoded)
        if self._packed and not has_segments:
            order, found = self._packed.in_batches(sequences, self._quick_logits(self._packed, sequences))
            logits[order] = found.numpy()
        is_multi_label = _is_multi_label(self._model.config)
        leads = np.abs(logits).min(1) if is_multi_label else np.diff(np.sort(logits)[:, -2:])[:, 0]
        close = (leads < CLOSE_CALL).nonzero()[0]
        # A model with no pad token finds a text's end only when the text is alone.
        pad_id = self._model.config.pad_token_id
        batch_tokens = 1 if pad_id is None else default_batch_tokens(self._device)
        for batch in length_batches([sequences[i] for i in close], batch_tokens):
            ids, mask = pad([sequences[i] for i in close[batch]], pad_id or 0, self._device)
            inputs = {"input_ids": ids, "attention_mask": mask}
            if has_segments:
                inputs["token_type_ids"] = pad([encoded[i]["token_type_ids"] for i in close[batch]], 0, self._device)[0]
            used = slice(int(mask.sum(1).max()))
            logits[close[batch]] = (
                self._model(**{key: own[:, used] for key, own in inputs.items()}).logits.cpu().numpy()
            )
        if is_multi_label:
            return [_set_of(dict(zip(self.classes, row, strict=True))) for row in expit(logits).tolist()]
        return softmax(logits, 1)

    def _quick_logits(self, encoder: FrozenEncoder, sequences: list[list[int]]) -> Callable[[list[int]], torch.Tensor]:
        model = self._model

        def logits(batch: list[int]) -> torch.Tensor:
            chosen = [sequences[i] for i in batch]
            first = encoder.states(chosen, np.cumsum([0, *map(len, chosen[:-1])]).tolist()).float()
            is_bert = model.config.model_type == "bert"
            return model.classifier(
                model.bert.pooler(first[:, None]) if is_bert else model.pre_classifier(first).relu()
            )

        return logits
