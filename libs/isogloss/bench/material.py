"""What the inference and scoring benchmarks work on, and a generated stand-in for a workspace."""

import random
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import torch
from transformers import BertConfig, BertForMaskedLM, BertTokenizer

from isogloss.attribution.budget import Options, Span
from isogloss.demo.wording import sentence
from isogloss.errors import UserError
from isogloss.models.classifier import SentenceClassifier
from isogloss.models.hub import model_folder, sampler_folder
from isogloss.words import WORD

ENCODER = "sentence-transformers/all-MiniLM-L6-v2"
SAMPLER = "distilbert/distilbert-base-uncased"
GENERATED_SENTENCES = 2000
AUTHORS = 400
MAX_TOKENS = 128


@dataclass(frozen=True)
class Material:
    # What the text and the models are, for the output.
    description: dict[str, Any]
    spans: list[Span]
    classifier: Path
    options: Options
    precision: str = "auto"
    batch_tokens: int | None = None


def generated(folder: Path, sentences: int = GENERATED_SENTENCES) -> Material:
    """The demo's sentences, with their words and pairs of words as phrases. The models are saved in `folder`."""
    rng = random.Random(0)
    texts = [sentence(rng.choice(["target", "reference"]), rng) for _ in range(sentences)]
    spans = [
        Span(text[first.start() : last.end()].lower(), str(i % AUTHORS), str(i), text, first.start(), last.end())
        for i, text in enumerate(texts)
        for words in [list(WORD.finditer(text))]
        for place, first in enumerate(words)
        for last in words[place : place + 2]
    ]
    torch.manual_seed(0)
    try:
        encoder, sampler = model_folder(ENCODER), sampler_folder(SAMPLER)
        models = {"classifier": "MiniLM under a random head", "sampler": "DistilBERT"}
    except UserError:
        encoder = sampler = _random_bert(folder / "bert", texts)
        models = dict.fromkeys(["classifier", "sampler"], "a randomly initialised BERT-base, as there is no hub")
    SentenceClassifier(encoder, 2, False, MAX_TOKENS).save(folder / "classifier")
    return Material({"text": "generated", **models}, spans, folder / "classifier", Options(sampler=sampler))


def _random_bert(folder: Path, texts: list[str]) -> str:
    config = BertConfig()
    tokens = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *".,?"]
    tokens += sorted({word for text in texts for word in WORD.findall(text.lower())})
    # A vocabulary of the usual size, so that projecting onto it costs what it does in use.
    tokens += [f"word{number}" for number in range(config.vocab_size - len(tokens))]
    BertTokenizer(vocab={token: number for number, token in enumerate(tokens)}).save_pretrained(folder)
    BertForMaskedLM(config).save_pretrained(folder)
    return str(folder)
