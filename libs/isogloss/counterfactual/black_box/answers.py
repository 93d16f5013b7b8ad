"""What a classifier's output says, in whatever form it comes."""

import math
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, Literal, NamedTuple

import numpy as np
from scipy.special import softmax

Predict = Callable[[list[str]], Any]
NO_LABEL = "(none)"
SMALLEST_PROBABILITY = 1e-9
ROUNDING = 0.02


class Answer(NamedTuple):
    label: str
    # Empty when the classifier gives labels alone.
    probabilities: dict[str, float]
    # For a multi-label classifier, the classes that make up the label. Each has a probability of its own.
    chosen: frozenset[str] | None = None
    # "unclear" are numbers from 0 to 1 that do not add up to 1.
    form: Literal["plain", "logits", "unclear"] = "plain"

    @property
    def probability(self) -> float | None:
        """Of the label."""
        if self.chosen is None or not self.probabilities:
            return self.probabilities.get(self.label)
        return math.prod(p if name in self.chosen else 1 - p for name, p in self.probabilities.items())

    def margin_over(self, old: "Answer") -> float:
        """The log odds of the likeliest other label against the old one. Above 0 only if the label differs."""
        given = self.probabilities or {self.label: 1.0}
        if old.chosen is not None and self.probabilities:
            other = max(1 - p if name in old.chosen else p for name, p in given.items())
            own = 1 - other
        else:
            rest = 1 - sum(given.values())
            other = max((value for label, value in given.items() if label != old.label), default=rest)
            own = given.get(old.label, rest)
        log_odds = math.log(max(other, SMALLEST_PROBABILITY) / max(own, SMALLEST_PROBABILITY))
        # At a tie, or under a threshold of its own, the classifier's label decides.
        return min(log_odds, 0) if self.label == old.label else max(log_odds, 1e-9)


def of_labels(chosen: Iterable[Any], probabilities: dict[str, float] | None = None) -> Answer:
    names = frozenset(map(str, chosen))
    return Answer(", ".join(sorted(names)) or NO_LABEL, probabilities or {}, names)


def read_answer(row: Any, classes: Sequence[str]) -> Answer:
    if isinstance(row, Answer):
        return row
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
        return _of_scores({row["label"]: row["score"]} if set(row) == {"label", "score"} else dict(row))
    if isinstance(row, set | frozenset) or all(isinstance(entry, str) for entry in row):
        return of_labels(row)
    if isinstance(row[0], Mapping):
        return _of_scores({entry["label"]: entry["score"] for entry in row})
    names = classes or range(len(row))
    if all(isinstance(entry, int) and entry in (0, 1) for entry in row):
        return of_labels(name for name, is_chosen in zip(names, row, strict=True) if is_chosen)
    return _of_scores(dict(zip(names, row, strict=True)), is_complete=True)


def _of_scores(scores: dict[Any, Any], is_complete: bool = False) -> Answer:
    values = np.array(list(scores.values()), dtype=float)
    if not np.isfinite(values).all():
        raise ValueError("it gave a probability that is no number")
    form: Literal["plain", "logits", "unclear"] = "plain"
    if values.min() < 0 or values.max() > 1 + ROUNDING:
        form = "logits"
    elif values.sum() > 1 + ROUNDING or (is_complete and values.sum() < 1 - ROUNDING):
        form = "unclear"
    given = values if form == "plain" or len(values) == 1 else softmax(values)
    probabilities = dict(zip(map(str, scores), given.tolist(), strict=True))
    return Answer(max(probabilities, key=probabilities.__getitem__), probabilities, form=form)
