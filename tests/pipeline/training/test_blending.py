import random

import numpy as np
import pytest
import torch
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score

from isogloss.models.batching import pad
from isogloss.models.classifier import SentenceClassifier
from isogloss.models.inference import Predictor
from isogloss.models.ngrams import PAIR_BASE, NgramWeights
from isogloss.pipeline.training.blending import blend, blend_weights
from support import CPU_FP32


def test_ngrams_add_up_within_a_sequence_and_never_across_two():
    weights = NgramWeights(torch.tensor([5, 7, 6 * PAIR_BASE + 7]), torch.tensor([1.0, 10, 100]))
    assert weights([[5, 7, 7], [7, 5], [7], [5, 0, 7], [9]]).tolist() == [121, 11, 10, 11, 0]


def test_blend_weights_are_a_balanced_logistic_regressions_but_never_negative():
    rng, is_target = np.random.default_rng(0), np.arange(20_000) % 5 == 0
    margins = rng.normal(is_target[:, None] * [1, 4, -1], [1, 3, 1])
    expected = LogisticRegression(C=1e6, class_weight="balanced").fit(margins[:, :2], is_target)
    assert blend_weights(margins, is_target) == pytest.approx([*expected.coef_[0], 0, *expected.intercept_], abs=0.03)


def test_an_encoder_that_knows_nothing_does_not_hold_the_linear_model_back(tiny_encoder, tmp_path):
    rng, rows = random.Random(0), []
    # Only pairs of words tell the sides apart.
    for at in range(900):
        is_target, split = at % 3 == 0, "validation" if at >= 700 else "train"
        text = ("staff was it were " if is_target else "staff were it was ") + " ".join(rng.choices("bcdefg", k=4))
        rows.append({"split": split, "author_id": str(at), "is_target": is_target, "text": text})
    model = SentenceClassifier(tiny_encoder, 2, False, 32)
    blend(model, CPU_FP32, rows[100:])
    model.save(tmp_path)

    loaded = SentenceClassifier.load(tmp_path)
    sequences, truth = loaded.encode([row["text"] for row in rows[:100]] + ["it"]), [r["is_target"] for r in rows[:100]]
    margins = Predictor(loaded, CPU_FP32).margins(sequences)
    assert roc_auc_score(truth, margins[:100]) == 1
    assert ((margins[:100] > 0) == truth).all()
    logits = loaded(*pad(sequences, 0, CPU_FP32.device)).detach().numpy()
    assert logits[:, 0] - logits[:, 1] == pytest.approx(margins, abs=1e-4)
