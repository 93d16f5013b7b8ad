import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import binomtest, hypergeom

from isogloss.findings.evidence import is_topical, leans, p_values, q_values, q_values_beside
from support import counted_terms


def test_p_values_are_those_of_scipys_exact_test():
    authors = {"a": (12, 0), "b": (3, 9), "c": (50, 50), "d": (700, 600)}
    expected = [binomtest(target, target + reference).pvalue for target, reference in authors.values()]
    assert p_values(counted_terms(authors)) == pytest.approx(expected)


@given(st.integers(0, 40), st.integers(0, 40), st.integers(50, 500), st.integers(50, 500))
def test_a_small_p_value_is_never_below_that_of_shuffling_the_sides(target, reference, targets, references):
    (ours,) = p_values(counted_terms({"a": (target, reference)}, expected_share=targets / (targets + references)))
    shuffled = hypergeom(targets + references, targets, target + reference)
    assert ours > 0.05 or ours >= 2 * min(shuffled.cdf(target), shuffled.sf(target - 1)) * (1 - 1e-9)


def test_many_fair_words_make_no_discovery():
    target = np.random.default_rng(0).binomial(20, 0.5, 20_000)
    words = counted_terms({f"word{i}": (count, 20 - count) for i, count in enumerate(target)})
    assert (p_values(words) < 0.05).sum() > 500
    assert (q_values(words) < 0.05).sum() == 0


def test_an_uncounted_phrase_takes_the_q_value_of_the_next_weaker_run():
    counted = counted_terms({"a": (20, 0), "b": (0, 16), "c": (6, 5), "d": (9, 5)})
    counted["q_value"] = q_values(counted)
    assert counted.q_value[:2].tolist() == pytest.approx([4 * 2**-19, 2 * 2**-15])
    others = counted_terms({"as a": (20, 0), "between": (18, 0), "fair": (5, 5)})
    assert q_values_beside(p_values(others), counted) == pytest.approx([4 * 2**-19, 2 * 2**-15, 1])


def test_a_lean_is_against_what_chance_gives_and_needs_authors():
    found = leans(counted_terms({"usual": (80, 20), "few": (3, 0), "many": (300, 10)}, expected_share=[0.8, 0.5, 0.5]))
    assert found.lean.tolist() == pytest.approx([0, np.log(4), np.log(301 / 11)])
    # Chance gives this three times in five.
    assert leans(counted_terms({"a": (10, 0)}, expected_share=0.95)).lean["a"] < 0.5


def test_an_expression_is_topical_when_most_of_its_authors_are_in_one_small_place():
    authors = {"local": (20, 0), "spread": (20, 0), "by chance": (3, 0), "undated": (20, 0)}
    terms = counted_terms(authors, place_authors=[15, 8, 3, None], place_share=[0.02, 0.02, 0.3, None])
    assert terms.index[is_topical(terms)].tolist() == ["local"]
