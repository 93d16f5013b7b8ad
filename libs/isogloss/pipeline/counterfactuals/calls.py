"""What the guarded process does. It alone loads models, and keeps the latest ones."""

import json
import sys
import time
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache, partial
from typing import TYPE_CHECKING, Any

from isogloss.config.counterfactuals import DataSet
from isogloss.config.sections import Settings
from isogloss.counterfactual import catalog
from isogloss.counterfactual.black_box.answers import Predict
from isogloss.counterfactual.black_box.queries import BlackBox, ask
from isogloss.counterfactual.data.datasets import hypotheses
from isogloss.counterfactual.search import Explanation, Method, Plan, carry_out, plan
from isogloss.languages import ENGLISH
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
    hardware = choose_hardware(settings.runtime.precision, place.gpu, settings.runtime.device)
    return Tools(settings.counterfactuals, hardware, settings.seed, settings.language)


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
    return catalog.load_method(name, _tools(place), folder)


@lru_cache(maxsize=1)
def _plan(place: Place, name: str, trained: str | None, text: str) -> Plan:
    tools = _tools(place)
    return plan(_method(place, name, trained), text, tools.seed, tools.settings.max_seconds, tools.language)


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
    if cell.method != catalog.PEOPLE:
        _method(place, cell.method, cell.trained)
    _classifier(place, cell.box)


def explain(place: Place, cell: Cell, text: str, edit: str | None) -> Explanation:
    if cell.method == catalog.PEOPLE:
        planned = Plan(text, partial(_if_it_flips, edit) if edit else "the data set has no edit of it", 0)
    else:
        planned = _plan(place, cell.method, cell.trained, text)
    return carry_out(planned, _classifier(place, cell.box), cell.max_queries, _tools(place).settings.max_seconds)


def _if_it_flips(edit: str, box: BlackBox) -> Iterator[str]:
    if box.flip_margins([edit])[0] > 0:
        yield edit


def _judge_agrees(tools: "Tools", dataset: DataSet, flip: dict[str, Any]) -> bool | None:
    """The judge chooses between the two labels. It has a say only where it gives the text its old one."""
    asked, judge = hypotheses(dataset, [flip["label"], flip["new_label"]]), tools.settings.label_judge
    if not (judge and asked) or tools.label_judge(judge)([flip["text"]], asked) != [flip["label"]]:
        return None
    return tools.label_judge(judge)([flip["counterfactual"]], asked) == [flip["new_label"]]


def measure(place: Place, dataset: DataSet, flips: list[dict[str, Any]]) -> list[dict[str, Any]]:
    pairs = [(own["text"], own["counterfactual"]) for own in flips]
    tools, texts = _tools(place), sorted({text for pair in pairs for text in pair})
    losses = dict(zip(texts, tools.language_model(tools.settings.judging_model).losses(texts).tolist(), strict=True))
    vectors = dict(zip(texts, tools.embedder(tools.settings.judging_encoder)(texts), strict=True))
    judge = tools.settings.grammar_judge if tools.language == ENGLISH else None
    verdicts = tools.grammar_judge(judge)(pairs) if judge else [None] * len(pairs)
    return [
        {
            "judge_agrees": _judge_agrees(tools, dataset, flip),
            "grammatical": is_grammatical,
            "embedding_distance": max(0.0, 1 - float(vectors[text] @ vectors[other])),
            "lm_loss": losses[other],
            "text_lm_loss": losses[text],
        }
        for flip, (text, other), is_grammatical in zip(flips, pairs, verdicts, strict=True)
    ]
