"""What the inference and scoring benchmarks work on, and a generated stand-in for a workspace."""

import random
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import torch
from transformers import BertConfig, BertModel, BertTokenizer

from isogloss.attribution.budget import Options, Span
from isogloss.demo.wording import sentence
from isogloss.errors import UserError
from isogloss.models.classifier import SentenceClassifier
from isogloss.models.hub import model_folder
from isogloss.words import BIGRAMS, WORD

ENCODER = "sentence-transformers/all-MiniLM-L6-v2"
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
    # For a sampler that draws by counts.
    bigrams: Mapping[str, int] = field(default_factory=dict)
    # The expressions that get few draws, and those that the evidence backs, if there is any evidence.
    middle: frozenset[str] = frozenset()
    backed: frozenset[str] | None = None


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
        encoder, name = model_folder(ENCODER), "MiniLM under a random head"
    except UserError:
        encoder, name = _random_bert(folder / "bert", texts), "a randomly initialised BERT-base, as there is no hub"
    SentenceClassifier(encoder, 2, False, MAX_TOKENS).save(folder / "classifier")
    description, bigrams = (
        {"text": "generated", "classifier": name, "sampler": BIGRAMS},
        Counter(s.expression for s in spans),
    )
    return Material(description, spans, folder / "classifier", Options(sampler=BIGRAMS), bigrams=bigrams)


def _random_bert(folder: Path, texts: list[str]) -> str:
    config = BertConfig()
    tokens = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *".,?"]
    tokens += sorted({word for text in texts for word in WORD.findall(text.lower())})
    BertTokenizer(vocab={token: number for number, token in enumerate(tokens)}).save_pretrained(folder)
    BertModel(config).save_pretrained(folder)
    return str(folder)
