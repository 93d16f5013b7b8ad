import numpy as np
import pytest

from isogloss.pipeline.training.quality import auc, balanced_accuracy, chance_p_value


def test_ties_count_half_and_the_sides_count_alike():
    margins, is_target = np.array([2, 0, 0, -1, -1, 3]), np.arange(6) < 2
    assert auc(margins, is_target) == pytest.approx(5.5 / 8)
    assert balanced_accuracy(margins > 0, is_target) == pytest.approx((1 / 2 + 3 / 4) / 2)


def test_authors_habits_are_not_taken_for_a_difference_between_sides():
    rng = np.random.default_rng(0)
    authors = np.repeat(np.arange(20), 50)
    is_target = authors < 10

    def p_value(side_effect):
        margins = rng.normal(size=20)[authors] + rng.normal(size=1000) + side_effect * is_target
        return chance_p_value(margins, is_target, authors, seed=0)

    assert sum(p_value(0) < 0.01 for _ in range(40)) <= 2
    assert p_value(3) < 0.01
