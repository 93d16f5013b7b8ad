import numpy as np
import pytest
from scipy import stats

from isogloss.attribution.budget import Allocation, Span
from isogloss.attribution.estimates import estimate
from isogloss.findings.intervals import t_interval

VALUES = [1.0, 2.5, 0.5, 4.0, 3.0]


def estimate_of(authors, scores, weights=None):
    rows = zip(authors, scores, weights or [1] * len(scores), strict=True)
    found = estimate([Allocation(Span("e", a, "", f"text {score}", 0, 1), 1, w) for a, score, w in rows], scores)
    return found.score, *t_interval(found.score, found.error, found.degrees), found.example


def test_the_interval_treats_authors_as_the_units():
    low, high = stats.ttest_1samp(VALUES, 0).confidence_interval()
    assert estimate_of("abcde", VALUES) == pytest.approx((2.2, low, high, "text 4.0"))
    # Saying the same thing four times must not narrow it.
    assert estimate_of("abcde" * 4, [-v for v in VALUES] * 4) == pytest.approx((-2.2, -high, -low, "text -4.0"))
    assert estimate_of("aa", [1.0, 2.0]) == (1.5, None, None, "text 2.0")


def test_with_weights_the_error_is_that_of_leaving_out_each_author():
    authors, weights = np.array(list("abcdd")), np.array([1, 2, 3, 1, 1])
    without = [np.average(VALUES, weights=weights * (authors != left_out)) for left_out in "abcd"]
    score, low, high, _ = estimate_of(authors, VALUES, weights.tolist())
    assert score == pytest.approx(14.5 / 8)
    error = np.sqrt(3 / 4 * ((np.array(without) - score) ** 2).sum())
    assert (high - low) / 2 == pytest.approx(error * stats.t.ppf(0.975, 3))
