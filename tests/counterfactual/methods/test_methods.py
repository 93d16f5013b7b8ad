"""Every method briefly trained on the generated reviews."""

import numpy as np
import pytest

from isogloss.counterfactual import catalog
from isogloss.counterfactual.text import tokens
from reviews import SPLIT, linear, sentiment

METHODS = [name for name in catalog.METHODS if name not in ("polyjuice", "pwws", catalog.PEOPLE)]


def three_classes(texts):
    return [np.eye(3)[np.digitize(p, [0.2, 0.6])] * 0.7 + 0.1 for p in sentiment(texts)]


def labels_alone(texts):
    return ["good" if p > 0.5 else "bad" for p in sentiment(texts)]


def throwing(texts):
    if texts != ["The film was good."]:
        raise ConnectionError("no line")
    return [0.9]


@pytest.mark.parametrize("name", METHODS)
def test_a_method_flips_most_good_reviews_and_repeats_itself(search, name):
    texts = [text for text, label in SPLIT.test if label == "good"][:4]
    found = [search(name, text, sentiment) for text in texts]
    flips = [own.counterfactual for own in found if own.flipped]
    assert len(flips) >= 3, found
    assert (sentiment(flips) < 0.5).all()
    assert search(name, texts[0], sentiment, turn=1).counterfactual == found[0].counterfactual


@pytest.mark.parametrize("name", METHODS)
def test_awkward_texts_and_black_boxes_end_within_the_budget_with_a_result_or_a_reason(search, name):
    usual, long = "The film was good.", " ".join(["We saw a film on the day it came out."] * 40 + ["It was good."])
    cases = {
        **{text: (text, sentiment) for text in ("", "good", "?!", "😀 [MASK] good", "\ud83d")},
        "long": (long + " and so on for a few words", sentiment),
        "constant": (usual, lambda texts: [[0.3, 0.7]] * len(texts)),
        "three": (usual, three_classes),
        "labels": (usual, labels_alone),
        "throwing": (usual, throwing),
    }
    found = {key: search(name, text, predict, queries=300) for key, (text, predict) in cases.items()}
    for own in found.values():
        assert own.flipped != bool(own.failure)
        assert own.queries <= 300
        assert not own.flipped or own.counterfactual.strip()
        assert not own.flipped or own.label != own.new_label
    assert found[""].failure == "the text is empty"
    assert not found["constant"].flipped
    assert found["throwing"].failure == "the black box failed: ConnectionError: no line"
    if name in ("sedc", "guided", "guided-smallest"):
        assert [found[key].word_edits for key in ("three", "labels")] == [1, 1]
    if name.startswith("guided"):
        assert [found[key].word_edits for key in ("good", "long")] == [1, 1]


def test_sedc_removes_the_smallest_set_and_every_copy_of_a_word(search):
    found = search("sedc", "Red, red fish and a blue  green frog", linear({"red": 1, "blue": 3, "green": 0.5}, -1))
    assert found.counterfactual == ", fish and a  green frog"


def test_guided_finds_words_that_no_context_suggests_and_keeps_only_needed_edits(search):
    is_spam = linear({"prize": 2, "cash": 2, "mobile": 1.5}, -5)
    found = search("guided", "See you at  home tonight, ok?", is_spam)
    assert (found.word_edits, {"prize", "cash", "mobile"} <= set(tokens(found.counterfactual))) == (3, True)
