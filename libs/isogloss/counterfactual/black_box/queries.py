"""All that a method sees of a classifier. It batches, caches and counts the queries, and keeps the budgets."""

import time
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import numpy as np

from isogloss.counterfactual.black_box.answers import Answer, Predict, read_answer
from isogloss.counterfactual.black_box.patience import Caller
from isogloss.words import WORD

MAX_BATCH = 2048
# How far past the budget a call may run before it counts as hung.
GRACE_SECONDS = 1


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


def ask(predict: Predict, texts: list[str], call: Callable[[Predict, list[str]], Any] | None = None) -> list[Answer]:
    try:
        rows = call(predict, texts) if call else predict(texts)
        rows = rows.toarray() if hasattr(rows, "toarray") else rows.to_numpy() if hasattr(rows, "to_numpy") else rows
        rows = rows.tolist() if hasattr(rows, "tolist") else list(rows)
        if len(rows) != len(texts):
            raise ValueError(f"it gave {len(rows)} answers for {len(texts)} texts")
        classes = list(map(str, getattr(predict, "classes", [])))
        return [read_answer(row, classes) for row in rows]
    except Exception as error:
        raise BlackBoxFailure(f"the black box failed: {type(error).__name__}: {error}") from error


class BlackBox:
    """A classifier, as seen from one text."""

    def __init__(
        self, predict: Predict, max_queries: int, clock: Clock, wanted: int = 1, caller: Caller | None = None
    ) -> None:
        """`wanted` is the number of counterfactuals. With a `caller`, a call that hangs ends with the budget."""
        self.clock, self.queries, self.wanted = clock, 0, max(1, min(wanted, max_queries // 2))
        self.original = Answer("", {})
        self._predict, self._max_queries, self._caller = predict, max_queries, caller
        self._seconds_per_text = 0.0
        self._forms: set[str] = set()
        # By hash, since thousands of copies of a long text would fill the memory.
        self._margins: dict[int, float] = {}

    @property
    def gives_probabilities(self) -> bool:
        return bool(self.original.probabilities)

    @property
    def queries_left(self) -> int:
        """Less those that check the results."""
        return self._max_queries - self.queries - self.wanted

    @property
    def is_spent(self) -> bool:
        return not self._room()

    def start(self, text: str) -> None:
        (self.original,) = self._ask([text])
        self._margins[hash(text)] = self.original.margin_over(self.original)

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

    def answer_to(self, text: str) -> Answer:
        """Asked afresh and alone, as a user would."""
        (answer,) = self._ask([text])
        self.check_numbers()
        return answer

    def check_numbers(self) -> None:
        # Logits can all lie between 0 and 1, but not for every text.
        if "unclear" in self._forms and "logits" not in self._forms:
            raise BlackBoxFailure(
                "the black box's numbers do not add up to 1, so they do not tell its label. "
                "Have it return its label, or the set of its labels"
            )

    def _room(self) -> int:
        """The size of a batch that fits both budgets."""
        in_time = self.clock.left / 2 / max(self._seconds_per_text, 1e-9)
        return max(0, int(min(MAX_BATCH, self.queries_left, in_time)))

    def _fill_cache(self, batch: dict[int, str]) -> None:
        if batch:
            margins = (answer.margin_over(self.original) for answer in self._ask(list(batch.values())))
            self._margins.update(zip(batch, margins, strict=True))
            batch.clear()

    def _ask(self, texts: list[str]) -> list[Answer]:
        started = time.perf_counter()
        self.queries += len(texts)
        seconds = max(0, self.clock.left) + GRACE_SECONDS
        answers = ask(self._predict, texts, partial(self._caller, seconds=seconds) if self._caller else None)
        self._forms.update(answer.form for answer in answers)
        self._seconds_per_text = (time.perf_counter() - started) / len(texts)
        return answers
