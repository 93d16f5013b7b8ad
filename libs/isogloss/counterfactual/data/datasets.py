"""Labelled texts for the benchmark: reading, cleaning and splitting them."""

import random
import re
from collections import Counter, defaultdict
from collections.abc import Iterable
from itertools import product
from pathlib import Path
from typing import NamedTuple

from isogloss.config.counterfactuals import DataSet
from isogloss.config.sections import Settings
from isogloss.counterfactual.data.labelled_files import Example, read_examples
from isogloss.counterfactual.text import tokens
from isogloss.errors import UserError
from isogloss.progress import log

GENERATED = "generated"
GENERATED_TEXTS = 10
MIN_CLASS_SIZE = 5
USUAL_LABELS = {"pos": "positive", "neg": "negative", "ham": "not spam"}
_MEANINGLESS = re.compile(r"(label|class)?[\W\d]*|true|false|yes|no|target|reference")


class Split(NamedTuple):
    train: list[Example]
    # In random order. The first ones are explained.
    test: list[Example]


def chosen_datasets(names: list[str], settings: Settings) -> dict[str, DataSet]:
    """Each name is one from the settings, or a path. With none: all in the settings, or else the generated one."""
    known = settings.counterfactuals.datasets
    chosen: dict[str, DataSet] = {}
    for given in names or known:
        name = given if given in known else Path(given.rstrip("/")).absolute().name.partition(".")[0]
        wanted = known.get(given) or DataSet(path=given)
        if chosen.setdefault(name, wanted) != wanted:
            raise UserError(f"Two data sets would be called '{name}'. Name them under counterfactuals.datasets.")
    return chosen or {GENERATED: DataSet(path=None, texts=min(GENERATED_TEXTS, settings.counterfactuals.texts))}


def load_split(name: str, dataset: DataSet, settings: Settings) -> Split:
    examples = load_examples(name, dataset, settings)
    rng, by_label = random.Random(settings.seed), defaultdict(list)
    for example in rng.sample(examples, len(examples)):
        by_label[example.label].append(example)
    smallest = min(by_label, key=lambda label: len(by_label[label]), default="")
    if len(by_label) < 2 or len(by_label[smallest]) < MIN_CLASS_SIZE:
        found = ", ".join(f"{len(own):,} of {label[:30]!r}" for label, own in sorted(by_label.items())[:6])
        raise UserError(f"{name} needs two or more classes of {MIN_CLASS_SIZE} distinct texts, and has: {found or 0}.")
    train, test = [], []
    for _, own in sorted(by_label.items()):
        kept = own[: len(by_label[smallest])] if dataset.balance else own
        held_out = max(1, round(settings.counterfactuals.test_share * len(kept)))
        test += kept[:held_out]
        train += kept[held_out:]
    return Split(rng.sample(train, len(train)), rng.sample(test, len(test)))


def load_examples(name: str, dataset: DataSet, settings: Settings) -> list[Example]:
    read = read_examples(dataset, settings.input) if dataset.path else _generated()
    examples = [example for example in read if not (dataset.drop and re.search(dataset.drop, example.text))]
    dropped = Counter({"matched `drop`": len(read) - len(examples)})
    if not dataset.keep_duplicates:
        copies = defaultdict(list)
        for example in examples:
            copies[wording(example.text)].append(example)
        distinct = [own[0] for own in copies.values() if len({example.label for example in own}) == 1]
        dropped["were copies, or had two labels"], examples = len(examples) - len(distinct), distinct
    log.info("%s: %s texts%s", name, f"{len(examples):,}", "".join(f"; {n:,} {why}" for why, n in (+dropped).items()))
    return examples


def people_edits(dataset: DataSet, settings: Settings) -> dict[str, str]:
    """For each text, the counterfactual that comes with it."""
    if not (dataset.path and dataset.edited_column):
        return {}
    return dict(read_examples(dataset.model_copy(update={"label_column": dataset.edited_column}), settings.input))


def hypotheses(dataset: DataSet, labels: Iterable[str]) -> dict[str, str] | None:
    """What a judge is asked about each label. None if one is a mere number, which no judge could read."""
    given = {label.casefold(): words for label, words in (USUAL_LABELS | dataset.label_words).items()}
    words = {label: given.get(label.casefold(), label.lower().replace("_", " ")) for label in labels}
    if any(_MEANINGLESS.fullmatch(own) for own in words.values()):
        return None
    return {label: dataset.hypothesis.replace("{}", own) for label, own in words.items()}


def wording(text: str) -> str:
    """The same for texts that differ only in case, spacing and punctuation."""
    return " ".join(token for token in tokens(text) if token[0].isalnum()) or text


def without(training_texts: Iterable[str], explained: Iterable[str]) -> list[str]:
    """A generative method must not have learned the texts that it explains."""
    barred = set(map(wording, explained))
    return [text for text in training_texts if wording(text) not in barred]


def _generated() -> list[Example]:
    things = ["soup", "service", "room", "film", "ending", "music", "coffee", "staff", "view", "story"]
    verdicts = {
        "good": ["great", "lovely", "excellent", "wonderful", "good", "perfect"],
        "bad": ["awful", "dull", "terrible", "poor", "bad", "boring"],
    }
    frames = ["The {} was {}.", "We thought that the {} was {}.", "Honestly, the {} is {} here.", "What a day: {}, {}!"]
    return [
        Example(frame.format(thing, word), label)
        for label, words in verdicts.items()
        for frame, thing, word in product(frames, things, words)
    ]
