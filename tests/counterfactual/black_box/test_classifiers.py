import joblib
import numpy as np
import pytest
from transformers import AutoModelForSequenceClassification, AutoTokenizer

from isogloss.counterfactual import catalog
from isogloss.counterfactual.black_box import classifiers
from isogloss.counterfactual.black_box.loading import load_classifier
from isogloss.counterfactual.black_box.queries import ask
from reviews import SPLIT


@pytest.mark.parametrize("name", catalog.TRAINED_BLACK_BOXES)
def test_a_trained_black_box_learns_the_reviews(name, tools, tmp_path, monkeypatch):
    monkeypatch.setattr(classifiers, "LEARNING_RATE", 3e-3)
    monkeypatch.setattr(classifiers, "TREES", 50)
    # The tiny transformer starts from nothing, and three epochs of one copy are too few.
    examples = SPLIT.train * (3 if name == "distilbert" else 1)
    classifiers.train(name, *zip(*examples, strict=True), tools, tmp_path)
    predict, texts = load_classifier(tmp_path, tools.hardware), [text for text, _ in SPLIT.test]
    answers = ask(predict, texts)
    probabilities = np.array([list(answer.probabilities.values()) for answer in answers])
    assert np.mean([answer.label == e.label for answer, e in zip(answers, SPLIT.test, strict=True)]) > 0.9
    if name == "forest":
        assert probabilities == pytest.approx(joblib.load(tmp_path / "model.joblib").predict_proba(texts), abs=1e-12)
    if name == "distilbert":
        batch = AutoTokenizer.from_pretrained(tmp_path)(texts, padding=True, return_tensors="pt")
        plain = AutoModelForSequenceClassification.from_pretrained(tmp_path)(**batch).logits.softmax(1)
        assert probabilities == pytest.approx(plain.detach().numpy(), abs=0.01)
