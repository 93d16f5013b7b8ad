"""The benchmark's work: the models to train and the cells to fill, each named after all that shapes it."""

import json
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cache
from importlib.metadata import version
from pathlib import Path
from typing import Any, NamedTuple

from isogloss.config.sections import Settings
from isogloss.counterfactual import catalog
from isogloss.counterfactual.black_box.model_names import classifier_folder, module_file
from isogloss.counterfactual.data.datasets import Split, chosen_datasets, load_split, people_edits, without
from isogloss.counterfactual.data.labelled_files import Example
from isogloss.errors import UserError
from isogloss.models.hub import entailment_label
from isogloss.pipeline.stage import own_model_files
from isogloss.progress import log
from isogloss.workspace.stamps import digest, file_stamps

JUDGES = ("judging_model", "judging_encoder", "label_judge", "grammar_judge")
# Raise this when new code trains the black boxes, searches or measures differently.
REVISION = 1
# The same, where the trained models can stay.
SEARCH_REVISION = 2


@dataclass(frozen=True)
class Box:
    name: str
    key: str
    # The driver's working folder, in which a user's module may lie.
    import_path: str | None = None

    @property
    def is_trained(self) -> bool:
        return self.name in catalog.TRAINED_BLACK_BOXES


@dataclass(frozen=True)
class Training:
    # A black box's name, or a method's.
    name: str
    key: str
    examples: Sequence[Example] = field(compare=False, repr=False)
    # A black box's accuracy is measured on these.
    test: Sequence[Example] = field(default=(), compare=False, repr=False)
    # The black box that the method imitates.
    box: Box | None = None


@dataclass(frozen=True)
class Cell:
    dataset: str
    box: Box
    method: str
    key: str
    max_queries: int
    # The key of the method's training.
    trained: str | None

    @property
    def name(self) -> str:
        return "\t".join([self.dataset, self.box.name, self.method])


class TrainingTexts(NamedTuple):
    """What a generative method learns from."""

    examples: list[Example]
    key: str


def _training_texts(texts: list[str], explained: list[str]) -> TrainingTexts:
    kept = without(texts, explained)
    return TrainingTexts([Example(text, "") for text in kept], digest(kept))


def _model_type(folder: Path) -> str | None:
    return json.loads((folder / "config.json").read_bytes()).get("model_type")


class Grid:
    def __init__(self, names: Sequence[str], settings: Settings) -> None:
        """Reads the data sets and fetches the models, so that a mistake shows before Spark starts."""
        self._settings, self._options = settings, settings.counterfactuals
        methods = list(dict.fromkeys(map(catalog.method_name, self._options.methods)))
        self.datasets = datasets = chosen_datasets(list(names), settings)
        if methods == [catalog.PEOPLE] and not any(own.edited_column for own in datasets.values()):
            raise UserError(f"The method {catalog.PEOPLE} needs a data set with `edited_column` in the settings.")
        splits = {name: load_split(name, dataset, settings) for name, dataset in datasets.items()}
        self.texts = {
            name: [example.text for example in split.test[: datasets[name].texts or self._options.texts]]
            for name, split in splits.items()
        }
        edits = {name: people_edits(dataset, settings) for name, dataset in datasets.items()}
        self.edits = {name: [edits[name].get(text) for text in texts] for name, texts in self.texts.items()}
        # What the executors need of the driver's files, by name.
        self.folders = catalog.fetch(JUDGES, self._options)
        self._check_judges()
        self.modules: list[Path] = []
        # For each method that cannot run, why.
        self.unavailable: dict[str, str] = {}
        self.trainings: dict[str, Training] = {}
        self.cells: list[Cell] = []
        self._budgets = dict(map(self._budget, self._options.queries_for.items()))
        self._user_box, self._shape = cache(self._find_user_box), {name: self._fetched(name) for name in methods}
        everything = [example.text for split in splits.values() for example in split.train]
        pool = _training_texts(everything, [text for texts in self.texts.values() for text in texts])
        for name, split in splits.items():
            own = _training_texts([example.text for example in split.train], self.texts[name])
            usable = [method for method in methods if method != catalog.PEOPLE or datasets[name].edited_column]
            box_names = datasets[name].black_boxes or self._options.black_boxes
            for box in dict.fromkeys(self._box(box_name, split) for box_name in box_names):
                self.cells += [self._cell(name, box, method, own, pool) for method in usable]

    def _check_judges(self) -> None:
        if judge := self._options.label_judge:
            try:
                entailment_label(judge)
            except UserError:
                raise UserError(
                    f"'{judge}' is no NLI model. Set counterfactuals.label_judge to one, or to null."
                ) from None
        if (judge := self._options.grammar_judge) and _model_type(self.folders[judge]) != "t5":
            raise UserError(f"'{judge}' is no T5 model. Set counterfactuals.grammar_judge to one, or to null.")

    def _budget(self, entry: tuple[str, int]) -> tuple[tuple[str, str | None], int]:
        """A hub id has a slash too."""
        named = [self._options.black_boxes, *(own.black_boxes or [] for own in self._options.datasets.values())]
        boxes = {box.lower() for own in (*named, catalog.TRAINED_BLACK_BOXES) for box in own}
        key = entry[0].lower()
        box, _, method = (key, "", "") if key in boxes else key.rpartition("/")
        if box not in boxes:
            raise UserError(f"counterfactuals.queries_for has '{entry[0]}'. Give a black box, or BLACK_BOX/METHOD.")
        return (box, catalog.method_name(method) if method else None), entry[1]

    def _fetched(self, method: str) -> list[Any]:
        """Gives what shapes the method's results."""
        kind, folders = catalog.METHODS[method], {}
        try:
            folders = catalog.fetch_for(method, self._options)
        except UserError as error:
            log.info("%s cannot run: %s", method, error)
            self.unavailable[method] = str(error)
        self.folders |= folders
        keys = [key for key in kind.settings if key != "wordnet"]
        # WordNet's content counts, wherever it lies.
        wordnet = file_stamps([folder / "data.noun" for folder in folders.values() if (folder / "data.noun").exists()])
        return [method, kind.revision, sorted(folders), self._values(keys), *wordnet]

    def _values(self, keys: Sequence[str]) -> list[Any]:
        values = [getattr(self._options, key) for key in keys]
        stamps = file_stamps(own_model_files(*(value for value in values if isinstance(value, str))))
        return [values, stamps, self._settings.seed, self._settings.runtime.precision, REVISION]

    def _box(self, name: str, split: Split) -> Box:
        if (known := name.lower()) not in catalog.TRAINED_BLACK_BOXES:
            return self._user_box(name)
        keys = ("transformer", "transformer_steps") if known == "distilbert" else ("features",)
        self.folders |= catalog.fetch(keys, self._options)
        # scikit-learn reads only what the same version saved.
        key = digest(known, split, self._values(keys), known == "distilbert" or version("scikit-learn"))
        self.trainings[key] = Training(known, key, split.train, split.test)
        return Box(known, key)

    def _find_user_box(self, name: str) -> Box:
        if source := module_file(name):
            # A package must be installed on the executors, or sent with --py-files.
            self.modules += [source] * (source.stem == name.partition(":")[0])
            return Box(name, digest(name, file_stamps([source])), str(Path.cwd()))
        self.folders[name] = classifier_folder(name)
        return Box(name, digest(name, file_stamps(own_model_files(str(self.folders[name])))))

    def _cell(self, dataset: str, box: Box, method: str, own: TrainingTexts, pool: TrainingTexts) -> Cell:
        scope, trained = catalog.METHODS[method].trained_for, None
        if scope and method not in self.unavailable:
            texts = pool if scope == "job" else own
            imitated = box if scope == "black box" else None
            trained = digest(self._shape[method], texts.key, imitated and imitated.key)
            self.trainings[trained] = Training(method, trained, texts.examples, box=imitated)
        usual = self._budgets.get((box.name.lower(), None), self._options.max_queries)
        queries = self._budgets.get((box.name.lower(), method), usual)
        shape = [self._shape[method], self._values([*JUDGES, "max_seconds"]), queries, SEARCH_REVISION]
        asked = self.datasets[dataset]
        shape += [
            self._settings.language,
            asked.hypothesis,
            asked.label_words,
            method == catalog.PEOPLE and self.edits[dataset],
        ]
        key = digest(dataset, self.texts[dataset], box.key, trained, shape)
        return Cell(dataset, box, method, key, queries, trained)
