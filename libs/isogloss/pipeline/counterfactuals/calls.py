"""What the guarded process does. It alone loads models, and keeps the latest ones."""

import json
import sys
import time
from dataclasses import dataclass
from functools import lru_cache
from typing import TYPE_CHECKING, Any

from isogloss.config.sections import Settings
from isogloss.counterfactual import catalog
from isogloss.counterfactual.black_box.queries import Predict, ask
from isogloss.counterfactual.search import Explanation, Method, Plan, carry_out, plan
from isogloss.pipeline.counterfactuals.grid import Box, Cell, Training
from isogloss.workspace.storage import local_folder, located, written_folder

if TYPE_CHECKING:
    from isogloss.counterfactual.resources.tools import Tools

FACTS_FILE = "facts.json"
MAX_TESTED = 1000


@dataclass(frozen=True)
class Place:
    """Where a call runs. The settings are JSON, so that this can be a cache's key."""

    settings: str
    models: str
    gpu: int


@lru_cache(maxsize=1)
def _tools(place: Place) -> "Tools":
    from isogloss.counterfactual.resources.tools import Tools
    from isogloss.models.device import choose_hardware

    settings = Settings.model_validate_json(place.settings)
    return Tools(settings.counterfactuals, choose_hardware(settings.runtime.precision, place.gpu), settings.seed)


@lru_cache(maxsize=4)
def _classifier(place: Place, box: Box) -> Predict:
    from isogloss.counterfactual.black_box.loading import load_classifier

    if box.import_path:
        sys.path.append(box.import_path)
    model = local_folder(located(place.models) / box.key) if box.is_trained else box.name
    return load_classifier(model, _tools(place).hardware)


@lru_cache(maxsize=4)
def _method(place: Place, name: str, trained: str | None) -> Method:
    folder = local_folder(located(place.models) / trained) if trained else None
    return catalog.module_of(name).load(_tools(place), folder)


@lru_cache(maxsize=1)
def _plan(place: Place, name: str, trained: str | None, text: str) -> Plan:
    tools = _tools(place)
    return plan(_method(place, name, trained), text, tools.seed, tools.settings.max_seconds)


def train(place: Place, training: Training) -> None:
    from isogloss.counterfactual.black_box import classifiers
    from isogloss.counterfactual.black_box.loading import load_classifier

    tools, texts = _tools(place), [example.text for example in training.examples]
    imitated = _classifier(place, training.box) if training.box else None
    with written_folder(located(place.models) / training.key) as folder:
        started = time.perf_counter()
        if training.test:
            classifiers.train(training.name, texts, [example.label for example in training.examples], tools, folder)
        else:
            catalog.module_of(training.name).train(texts, imitated, tools, folder)
        facts = {"seconds": time.perf_counter() - started}
        if test := training.test[:MAX_TESTED]:
            answers = ask(load_classifier(folder, tools.hardware), [example.text for example in test])
            facts["accuracy"] = sum(a.label == e.label for a, e in zip(answers, test, strict=True)) / len(test)
        (folder / FACTS_FILE).write_text(json.dumps(facts), encoding="utf-8")


def load(place: Place, cell: Cell) -> None:
    """Apart from `explain`, so that loading counts against no text's time."""
    _method(place, cell.method, cell.trained)
    _classifier(place, cell.box)


def explain(place: Place, cell: Cell, text: str) -> Explanation:
    planned = _plan(place, cell.method, cell.trained, text)
    return carry_out(planned, _classifier(place, cell.box), cell.max_queries, _tools(place).settings.max_seconds)


def measure(place: Place, pairs: list[tuple[str, str]]) -> list[dict[str, Any]]:
    tools, texts = _tools(place), sorted({text for pair in pairs for text in pair})
    losses = dict(zip(texts, tools.language_model(tools.settings.judging_model).losses(texts).tolist(), strict=True))
    vectors = dict(zip(texts, tools.embedder(tools.settings.judging_encoder)(texts), strict=True))
    return [
        {
            "embedding_distance": max(0.0, 1 - float(vectors[text] @ vectors[other])),
            "lm_loss": losses[other],
            "text_lm_loss": losses[text],
        }
        for text, other in pairs
    ]
