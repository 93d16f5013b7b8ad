import math
import time

import numpy as np
import pandas as pd
import pytest
import torch

from isogloss.counterfactual.black_box.queries import BlackBox, BlackBoxFailure, Clock, OutOfBudget, ask
from isogloss.counterfactual.search import carry_out, plan


def started(predict, max_queries=100, seconds=60):
    box = BlackBox(predict, max_queries, Clock(seconds))
    box.start("0.2")
    return box


@pytest.mark.parametrize(
    "form",
    [
        lambda p: p,
        lambda p: np.column_stack([1 - p, p]),
        lambda p: pd.DataFrame({"a": 1 - p, "b": p}),
        lambda p: torch.tensor(np.log(np.column_stack([1 - p, p]))) - 3,
        lambda p: [{"a": 1 - own, "b": own} for own in p],
        lambda p: [[{"label": "b", "score": own}, {"label": "a", "score": 1 - own}] for own in p],
        lambda p: [{"label": "ab"[int(own > 0.5)], "score": max(own, 1 - own)} for own in p],
    ],
)
def test_every_form_of_probabilities_gives_the_same_margins(form):
    box = started(lambda texts: form(np.array(list(map(float, texts)))))
    assert box.flip_margins(["0.2", "0.4", "0.9"]) == pytest.approx(np.log([1 / 4, 2 / 3, 9]))


@pytest.mark.parametrize("labels", [["no", "yes"], np.array([0, 1]), [False, True]])
def test_labels_alone_tell_flips(labels):
    box = started(lambda texts: [labels[int(float(text) > 0.5)] for text in texts])
    assert (box.gives_probabilities, list(box.flip_margins(["0.4", "0.9"]) > 0)) == (False, [False, True])


@pytest.mark.parametrize(
    ("answer", "cause"), [([], "0 answers for 1"), ([[math.nan, 1]], "no number"), ([-0.3], "neither"), (None, "Type")]
)
def test_nonsense_is_the_black_boxs_failure(answer, cause):
    with pytest.raises(BlackBoxFailure, match=cause):
        ask(lambda texts: answer, ["a"])


def test_a_text_is_asked_once_and_the_budget_keeps_the_flips_before_its_end():
    asked = []
    box = started(lambda texts: asked.extend(texts) or list(map(float, texts)), max_queries=5)
    margins = box.flip_margins(["0.2", "0.3", "0.3", "0.4", "0.9", "0.8"])
    assert (asked, box.queries) == (["0.2", "0.3", "0.4", "0.9"], 4)
    assert list(margins > 0) == [False, False, False, False, True, False]
    with pytest.raises(OutOfBudget, match="5 queries"):
        box.flip_margins(["0.7"])


def test_a_slow_black_box_is_not_given_more_than_fits_the_time(monkeypatch):
    now = [0.0]
    monkeypatch.setattr(time, "perf_counter", lambda: now[0])

    def slow(texts):
        now[0] += len(texts)
        return [0.1] * len(texts)

    def endless(box):
        while True:
            box.flip_margins([f"{box.queries} {number}" for number in range(2000)])
        yield

    found = carry_out(plan(lambda *_: endless, "a", 0, 60), slow, 10**6, 60)
    assert found.failure == "the budget of 60 seconds ran out"
    assert 55 <= found.seconds <= 60


def test_a_flip_that_does_not_repeat_is_not_returned():
    answers = iter(["a", "b", "a"])

    def search(box):
        yield from ["other"] * int(box.flip_margins(["other"])[0] > 0)

    found = carry_out(plan(lambda *_: search, "text", 0, 60), lambda texts: [next(answers)], 10, 60)
    assert (found.counterfactual, found.failure) == (None, "the black box gave another answer when asked again")
