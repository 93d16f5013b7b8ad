"""Pretrained models by hub name or folder, downloaded once and then used offline."""

import hashlib
import json
import os
from functools import cache
from pathlib import Path
from typing import Any
from urllib.request import getproxies

from isogloss.errors import UserError
from isogloss.workspace.storage import local_folder, located, stamp_of

WEIGHT_FILES = ("model.safetensors", "pytorch_model.bin", "model.safetensors.index.json")
TOKENIZER_FILES = ("tokenizer.json", "vocab.txt", "vocab.json", "spiece.model", "sentencepiece.bpe.model")
# Those whose head needs nothing from the encoder but its states.
SAMPLER_TYPES = ("bert", "distilbert", "roberta", "xlm-roberta")
# An environment variable of a cluster's executors: the folder to which the driver copies models.
SHIPPED_MODELS = "ISOGLOSS_SHIPPED_MODELS"
NLTK_MAY_USE_PROXY = "NLTK_ALLOW_PROXIED_URLOPEN"


def shipped_name(name: str) -> str:
    return f"{Path(name).name}-{hashlib.blake2b(name.encode(), digest_size=4).hexdigest()}"


def shipped_folder(name: str) -> Path | None:
    shelf = os.environ.get(SHIPPED_MODELS)
    return local_folder(folder) if shelf and stamp_of(folder := located(shelf) / shipped_name(name)) else None


def _cached(name: str, candidates: tuple[str, ...]) -> str | None:
    from huggingface_hub import try_to_load_from_cache

    found = (try_to_load_from_cache(name, candidate) for candidate in candidates)
    return next((path for path in found if isinstance(path, str)), None)


@cache
def model_folder(name: str) -> str:
    """A local folder with the model and its tokenizer. The hub is asked only when the cache lacks them."""
    if shipped := shipped_folder(name):
        return str(shipped)
    if any((Path(name) / weights).is_file() for weights in WEIGHT_FILES):
        return name
    try:
        if not (_cached(name, WEIGHT_FILES) and _cached(name, TOKENIZER_FILES)):
            # Imported here: it takes seconds, and the driver otherwise needs no model library.
            from transformers import AutoModel, AutoTokenizer

            AutoModel.from_pretrained(name)
            AutoTokenizer.from_pretrained(name)
    except (OSError, ValueError) as error:
        raise UserError(
            f"The model '{name}' is neither a model folder nor one that could be downloaded from the "
            "Hugging Face hub. Check the name and the network."
        ) from error
    return str(Path(str(_cached(name, WEIGHT_FILES))).parent)


def proxy_advice() -> str:
    """For the error of a download through NLTK, which refuses a proxy until the user vouches for it."""
    is_refused = {"http", "https"} & getproxies().keys() and not os.environ.get(NLTK_MAY_USE_PROXY)
    return f" Or, if you trust your proxy, set {NLTK_MAY_USE_PROXY}=1." if is_refused else ""


def _config(name: str) -> dict[str, Any]:
    return json.loads(Path(model_folder(name), "config.json").read_text(encoding="utf-8"))


def entailment_label(name: str) -> int:
    """Its number among the model's outputs."""
    for number, label in _config(name).get("id2label", {}).items():
        if label.casefold().startswith("entail"):
            return int(number)
    raise UserError(f"'{name}' has no label for entailment. Set findings.entailment_model to an NLI model, or to null.")


def sampler_folder(name: str, setting: str = "scoring.sampler") -> str:
    """As `model_folder`. A bare encoder would load as a sampler too, under a random head that draws nonsense."""
    folder = model_folder(name)
    config = _config(name)
    if not any(kind.endswith(("MaskedLM", "PreTraining")) for kind in config.get("architectures", [])):
        raise UserError(f"'{name}' is not a masked language model. Set {setting} to one, such as BERT.")
    if config.get("model_type") not in SAMPLER_TYPES:
        raise UserError(f"'{name}' cannot sample. Set {setting} to a model of type {', '.join(SAMPLER_TYPES)}.")
    return folder
