import numpy as np
import pandas as pd
import pytest
from scipy.stats import fisher_exact

import reviewers
from isogloss.findings.evidence import leans
from isogloss.findings.pairs.candidates import can_stand_for
from isogloss.findings.pairs.choice import choice
from isogloss.findings.pairs.grammar import minimal_pairs
from isogloss.findings.pairs.matching import PAIR, find_pairs
from isogloss.findings.pairs.spellings import spelling_variants
from isogloss.models.embedding import Embedder
from support import CPU_FP32, ENGLISH, MINILM, counted_terms


def with_leans(authors, **columns):
    terms = counted_terms(authors, **columns)
    return terms.join(leans(terms))


def kinds(pairs):
    return pairs.dropna(subset="rank").set_index(PAIR).kind.to_dict()


def test_synonyms_are_paired_by_kind_and_two_things_of_one_kind_are_not(planted_pairs):
    assert kinds(planted_pairs) == {
        ("elevator", "lift"): "vocabulary",
        ("vacation", "holiday"): "vocabulary",
        ("color", "colour"): "spelling",
        ("staff was", "staff were"): "grammar",
    }
    listed = planted_pairs.dropna(subset="rank")
    assert sorted(listed["rank"]) == [1, 2, 3, 4]
    assert listed.log_odds.tolist() == pytest.approx([np.log(61 / 7 * 51 / 5)] * 4)
    assert (listed.q_value < 1e-6).all()


def test_only_entailment_tells_a_son_from_a_daughter(span_encoder):
    unjudged = find_pairs(reviewers.terms(), reviewers.uses(span_encoder), Embedder(MINILM, CPU_FP32), None, ENGLISH)
    assert ("son", "daughter") in kinds(unjudged)


def test_the_choice_is_tested_as_fisher_tests_it():
    target, reference = (with_leans({"a": own}).reset_index() for own in [(20, 7), (3, 12)])
    (found,) = choice(target, reference).itertuples()
    assert found.p_value == pytest.approx(2 * fisher_exact([[20, 7], [3, 12]], alternative="greater").pvalue)
    assert (found.target_choice, found.reference_choice) == pytest.approx((20 / 23, 12 / 19))


def test_two_words_of_unlike_strata_that_follow_chance_are_no_choice():
    both = [with_leans({"a": own}, expected_share=own[0] / 100).reset_index() for own in [(90, 10), (20, 80)]]
    assert choice(*both).p_value[0] > 0.9


def test_a_spelling_that_chance_gives_among_many_words_that_sound_alike_is_no_pair():
    def found(authors):
        return spelling_variants(with_leans(authors), lambda words: np.ones((len(words), 1)), ENGLISH).target.tolist()

    weak, strong = {"whooo": (9, 2), "whoo": (2, 9)}, {"color": (40, 2), "colour": (2, 40)}
    even = {f"b{first}{second}t": (20, 20) for first in "aeiou" for second in "aeiou"}
    assert sorted(found(weak | strong)) == ["color", "whooo"]
    assert found(weak | strong | even) == ["color"]


def test_minimal_pairs_differ_in_agreement_or_in_a_small_word():
    target = ["staff was", "on the weekend", "in the hospital", "hotel is", "we stayed", "was friendly"]
    reference = ["staff were", "at the weekend", "in hospital", "hotel was", "i stayed", "were friendly"]
    terms = with_leans(dict.fromkeys(target, (40, 4)) | dict.fromkeys(reference, (4, 40)))
    assert set(minimal_pairs(terms, ENGLISH)) == set(zip(target[:3], reference[:3], strict=True))


@pytest.mark.parametrize(
    ("pair", "fits"),
    [
        (("closets", "wardrobes"), True),
        (("front desk", "reception"), True),
        (("closets", "wardrobe"), False),
        (("gave", "given"), False),
        (("roof deck", "roof"), False),
        (("swim", "swimming"), False),
    ],
)
def test_a_counterpart_is_inflected_alike(pair, fits):
    assert can_stand_for(*pair, ENGLISH) == fits


def test_a_corpus_with_nothing_to_pair_has_no_pairs(span_encoder):
    terms, uses = reviewers.terms().loc[list(reviewers.NEUTRAL)], reviewers.uses(span_encoder)
    for own in (uses[uses.expression.isin(terms.index)], uses[uses.expression == "cheap"], pd.DataFrame()):
        assert "rank" not in find_pairs(terms, own, Embedder(MINILM, CPU_FP32), None, ENGLISH)
