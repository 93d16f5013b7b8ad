"""All that a method sees of a classifier. It batches, caches and counts the queries, and keeps the budgets."""

import math
import time
from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
from scipy.special import softmax

from isogloss.words import WORD

Predict = Callable[[list[str]], Any]
MAX_BATCH = 2048
SMALLEST_PROBABILITY = 1e-9


class NoCounterfactual(Exception):
    """The search ends, and the message says why."""


class OutOfBudget(NoCounterfactual):
    pass


class BlackBoxFailure(NoCounterfactual):
    pass


class Clock:
    def __init__(self, seconds: float, spent: float = 0) -> None:
        self._seconds = seconds
        self._started = time.perf_counter() - spent

    @property
    def spent(self) -> float:
        return time.perf_counter() - self._started

    @property
    def left(self) -> float:
        return self._seconds - self.spent

    def check(self, needed: float = 0) -> None:
        if self.left <= needed:
            raise OutOfBudget(f"the budget of {self._seconds:g} seconds ran out")


class Answer(NamedTuple):
    label: str
    # Empty when the classifier gives labels alone.
    probabilities: dict[str, float]


def ask(predict: Predict, texts: list[str]) -> list[Answer]:
    try:
        rows = predict(texts)
        rows = rows.to_numpy() if hasattr(rows, "to_numpy") else rows
        rows = rows.tolist() if hasattr(rows, "tolist") else list(rows)
        if len(rows) != len(texts):
            raise ValueError(f"it gave {len(rows)} answers for {len(texts)} texts")
        classes = list(map(str, getattr(predict, "classes", [])))
        return [_answer(row, classes) for row in rows]
    except Exception as error:
        raise BlackBoxFailure(f"the black box failed: {type(error).__name__}: {error}") from error


def _answer(row: Any, classes: Sequence[str]) -> Answer:
    row = row.tolist() if hasattr(row, "tolist") else row
    if isinstance(row, list | tuple) and len(row) == 1:
        row = row[0]
    if isinstance(row, float):
        if not (0 <= row <= 1 or row.is_integer()):
            raise ValueError(f"it gave {row:g}, which is neither a probability nor a label")
        row = [1 - row, row] if 0 <= row <= 1 else int(row)
    if isinstance(row, str | int):
        return Answer(str(row), {})
    if isinstance(row, Mapping):
        # A transformers pipeline gives its best label, or a list of them all.
        scores = {row["label"]: row["score"]} if set(row) == {"label", "score"} else dict(row)
    elif isinstance(row[0], Mapping):
        scores = {entry["label"]: entry["score"] for entry in row}
    else:
        are_logits = min(row) < 0 or abs(sum(row) - 1) > 0.02
        scores = dict(zip(classes or range(len(row)), softmax(row) if are_logits else row, strict=True))
    if not all(map(math.isfinite, scores.values())):
        raise ValueError("it gave a probability that is no number")
    probabilities = {str(label): float(value) for label, value in scores.items()}
    return Answer(max(probabilities, key=probabilities.__getitem__), probabilities)


class BlackBox:
    """A classifier, as seen from one text."""

    def __init__(self, predict: Predict, max_queries: int, clock: Clock) -> None:
        self.clock, self.queries, self.label = clock, 0, ""
        self.gives_probabilities = False
        self._predict, self._max_queries = predict, max_queries
        self._seconds_per_text = 0.0
        # By hash, since thousands of copies of a long text would fill the memory.
        self._margins: dict[int, float] = {}

    @property
    def queries_left(self) -> int:
        """Less the one that checks the result."""
        return self._max_queries - self.queries - 1

    @property
    def is_spent(self) -> bool:
        return not self._room()

    def start(self, text: str) -> None:
        (answer,) = self._ask([text])
        self.label, self.gives_probabilities = answer.label, bool(answer.probabilities)
        self._margins[hash(text)] = self._margin(answer)

    def flip_margins(self, items: Sequence[Any], spell: Callable[[Any], str] = str) -> np.ndarray:
        """The log-odds of the likeliest other class against the original's. Above 0, and only then, a text flips.

        `spell` makes each item a text once it is its turn. Those past the budget get minus infinity, so that the flips
        before them are not lost, and the next call ends the search. So does a text with no word left.
        """
        self.check()
        keys, batch = [], dict[int, str]()
        for text in map(spell, items):
            keys.append(key := hash(text))
            if key not in self._margins and WORD.search(text):
                batch[key] = text
            if len(batch) >= self._room():
                self._fill_cache(batch)
                if self.is_spent:
                    break
        self._fill_cache(batch)
        return np.array([self._margins.get(key, -np.inf) for key in keys] + [-np.inf] * (len(items) - len(keys)))

    def check(self) -> None:
        self.clock.check(2 * self._seconds_per_text)
        if self.queries_left <= 0:
            raise OutOfBudget(f"the budget of {self._max_queries:,} queries ran out")

    def label_of(self, text: str) -> str:
        """Asked afresh and alone, as a user would."""
        return self._ask([text])[0].label

    def _room(self) -> int:
        """The size of a batch that fits both budgets."""
        in_time = self.clock.left / 2 / max(self._seconds_per_text, 1e-9)
        return max(0, int(min(MAX_BATCH, self.queries_left, in_time)))

    def _fill_cache(self, batch: dict[int, str]) -> None:
        if batch:
            self._margins.update(zip(batch, map(self._margin, self._ask(list(batch.values()))), strict=True))
            batch.clear()

    def _ask(self, texts: list[str]) -> list[Answer]:
        started = time.perf_counter()
        self.queries += len(texts)
        answers = ask(self._predict, texts)
        self._seconds_per_text = (time.perf_counter() - started) / len(texts)
        return answers

    def _margin(self, answer: Answer) -> float:
        given = answer.probabilities or {answer.label: 1.0}
        rest = 1 - sum(given.values())
        other = max((value for label, value in given.items() if label != self.label), default=rest)
        odds = max(other, SMALLEST_PROBABILITY) / max(given.get(self.label, rest), SMALLEST_PROBABILITY)
        # At a tie, the classifier's own label decides.
        return min(math.log(odds), 0) if answer.label == self.label else max(math.log(odds), 1e-9)
