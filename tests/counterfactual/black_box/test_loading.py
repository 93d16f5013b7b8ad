"""A flip is one by the model's own verdict, whatever its numbers look like."""

import threading

import numpy as np
import pytest
import torch
from sklearn.ensemble import RandomForestClassifier
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import FixedThresholdClassifier
from sklearn.multiclass import OneVsRestClassifier
from sklearn.multioutput import MultiOutputClassifier
from sklearn.pipeline import make_pipeline
from transformers import AutoTokenizer, BertForSequenceClassification, pipeline

from isogloss.config.loading import load_settings
from isogloss.counterfactual import Explainer, explain
from isogloss.counterfactual.black_box import queries
from isogloss.counterfactual.black_box.loading import load_classifier
from isogloss.counterfactual.black_box.queries import ask
from reviews import SPLIT, TEXTS
from support import CPU_FP32
from tiny_models import tiny_bert


@pytest.mark.parametrize(
    "learner",
    [
        OneVsRestClassifier(LogisticRegression()),
        MultiOutputClassifier(LogisticRegression()),
        RandomForestClassifier(10, random_state=0),
    ],
)
def test_a_multi_label_pipeline_flips_when_its_set_of_labels_does(learner):
    tags = [["soup" in text, "great" in text, "was" in text] for text in TEXTS]
    model = make_pipeline(CountVectorizer(), learner).fit(TEXTS, np.array(tags, int))
    found = explain("The soup was great.", model, "sedc")
    before, after = model.predict([found.text, found.counterfactual])
    assert [found.label, found.new_label] == [", ".join(map(str, own.nonzero()[0])) for own in (before, after)]
    assert (before.sum() > 1, (before != after).any()) == (True, True)


def test_a_threshold_of_the_models_own_decides():
    learner = FixedThresholdClassifier(LogisticRegression(), threshold=0.1)
    model = make_pipeline(CountVectorizer(), learner).fit(*zip(*SPLIT.train, strict=True))
    text = "The soup was great, not awful, not dull, but lovely."
    found = explain(text, model, "sedc")
    assert model.predict([text, found.counterfactual]).tolist() == ["good", "bad"]
    assert model.predict_proba([found.counterfactual])[0, 1] < 0.1


def test_numbers_that_tell_no_label_are_refused_and_sets_are_taken():
    found = explain("red blue", lambda texts: [[0.9 if "red" in text else 0.6, 0.7] for text in texts], "sedc")
    assert (found.flipped, found.is_fault, "set of its labels" in found.failure) == (False, True, True)
    for form in (lambda text: set(text.split()), lambda text: [int("blue" in text), int("red" in text)]):
        assert explain("red blue", lambda texts, form=form: list(map(form, texts)), "sedc").word_edits == 1


def test_pairs_and_sets_of_labels_are_those_of_plain_transformers(tmp_path):
    folder = tiny_bert(tmp_path, TEXTS)
    model = BertForSequenceClassification.from_pretrained(
        folder, num_labels=4, problem_type="multi_label_classification", initializer_range=1.0
    ).eval()
    model.save_pretrained(folder)
    pair = AutoTokenizer.from_pretrained(folder)("The soup was good.", "The view is dull.", return_tensors="pt")
    wanted = torch.sigmoid(model(**pair).logits[0]).tolist()
    (answer,) = ask(load_classifier(folder, CPU_FP32), ["The soup was good. [SEP] The view is dull."])
    assert list(answer.probabilities.values()) == pytest.approx(wanted, abs=1e-5)
    assert answer.chosen == {f"LABEL_{number}" for number, value in enumerate(wanted) if value > 0.5}
    models = (folder, pipeline("text-classification", folder))
    assert len({ask(load_classifier(own, CPU_FP32), TEXTS[:1])[0].chosen for own in models}) == 1


def test_a_classifier_that_hangs_costs_one_text(monkeypatch):
    monkeypatch.setattr(queries, "GRACE_SECONDS", 0)
    released = threading.Event()

    def predict(texts):
        if texts[0].startswith("stuck"):
            released.wait(30)
        return ["good" in text for text in texts]

    explainer = Explainer(predict, "sedc", settings=load_settings(overrides=["counterfactuals.max_seconds=1"]))
    assert "no answer within the budget" in explainer("stuck and good").failure
    assert explainer("free and good").flipped
    released.set()


class Network:
    def predict_proba(self, texts):
        chances = np.array([(0.9 if "good" in text else 0.2) - len(text) / 1000 for text in texts])
        return np.c_[1 - chances, chances]

    predict = predict_proba


class Namer(Network):
    def predict(self, texts):
        return ["praise" if "good" in text else "blame" for text in texts]


@pytest.mark.parametrize(("model", "labels"), [(Network(), ("1", "0")), (Namer(), ("praise", "blame"))])
def test_a_model_with_no_classes_flips_only_with_its_verdict(model, labels):
    found = explain("a very good film", model, "sedc")
    assert (found.counterfactual, found.label, found.new_label) == ("a very film", *labels)
    assert found.probability == pytest.approx(0.884)
