import numpy as np
import pytest
from sklearn.metrics import balanced_accuracy_score, roc_auc_score

from isogloss.models.quality import auc, balanced_accuracy, chance_p_value


def test_figures_equal_scikit_learns_with_ties_and_unequal_sides():
    rng = np.random.default_rng(0)
    is_target = rng.random(300) < 0.2
    margins = (rng.normal(size=300) + is_target).round()
    assert auc(margins, is_target) == pytest.approx(roc_auc_score(is_target, margins))
    assert balanced_accuracy(margins > 0, is_target) == pytest.approx(balanced_accuracy_score(is_target, margins > 0))


def test_authors_habits_are_not_taken_for_a_difference_between_sides():
    rng = np.random.default_rng(0)
    authors = np.repeat(np.arange(20), 50)
    is_target = authors < 10

    def p_value(side_effect):
        margins = rng.normal(size=20)[authors] + rng.normal(size=1000) + side_effect * is_target
        return chance_p_value(margins, is_target, authors, seed=0)

    assert sum(p_value(0) < 0.01 for _ in range(40)) <= 2
    assert p_value(3) < 0.01
