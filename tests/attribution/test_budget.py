from collections import Counter

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from isogloss.attribution.budget import Options, Span, allocate, plan
from isogloss.config.loading import load_settings
from isogloss.pipeline.stages.scores import scoring


def spans_of(authors, lengths=None, expression="e"):
    texts = ["x" * length for length in lengths or [11] * len(authors)]
    return [Span(expression, a, f"s{i}", text, 0, 1) for i, (a, text) in enumerate(zip(authors, texts, strict=True))]


def sampled(**options):
    return Options(sampler="any", **options)


def test_the_defaults_are_those_of_the_laptop_profile():
    settings = load_settings()
    assert scoring.options(settings) == Options(sampler=settings.scoring.sampler)


def test_the_budget_is_shared_among_authors_by_their_use():
    allocations = allocate(spans_of("a" * 40 + "bcde" * 10), sampled(budget=8))
    assert Counter(allocation.span.author_id for allocation in allocations) == {"a": 4, "b": 1, "c": 1, "d": 1, "e": 1}
    assert sorted(allocation.draws for allocation in allocate(spans_of("abc"), sampled(budget=8))) == [2, 3, 3]


def test_short_sentences_get_more_draws_up_to_the_textbooks_number():
    def draws(**options):
        return {len(s.span.text): s.draws for s in allocate(spans_of("abc", [11, 31, 71]), sampled(**options))}

    assert draws(budget=14) == {11: 8, 31: 4, 71: 2}
    assert draws(budget=16, contexts=7) == {11: 7, 31: 6, 71: 3}


def test_weights_make_every_occurrence_count_alike():
    spans, rounds = spans_of("aaaaaaabbc", [5, 10, 20, 40, 80, 5, 10, 20, 40, 80]), 3000
    weights = Counter()
    for seed in range(rounds):
        weights.update(
            {allocation.span: allocation.weight for allocation in allocate(spans, sampled(budget=5, seed=seed))}
        )
    assert np.array([weights[span] for span in spans]) / rounds == pytest.approx(1, abs=0.12)


@given(st.lists(st.tuples(st.sampled_from("abcd"), st.integers(1, 600)), min_size=1), st.integers(2, 60), st.randoms())
def test_the_whole_budget_is_spent_whatever_the_order_and_the_authors_ids(pairs, budget, rng):
    spans = spans_of(*zip(*pairs, strict=True))
    allocations = allocate(spans, sampled(budget=budget, contexts=3))
    assert sum(allocation.draws for allocation in allocations) == min(budget, 3 * len(spans))
    assert max(allocation.draws for allocation in allocations) <= 3
    renamed = [span._replace(author_id=str(-ord(span.author_id))) for span in rng.sample(spans, len(spans))]
    again = allocate(renamed, sampled(budget=budget, contexts=3))
    assert [(s.span.sentence_id, s.draws) for s in again] == [(s.span.sentence_id, s.draws) for s in allocations]


def test_only_the_textbook_scores_what_will_not_be_reported():
    spans = spans_of("abcd") + spans_of("aaaab", expression="few authors") + spans_of("abc", expression="rare")
    assert {allocation.span.expression for allocation in plan(spans, sampled(min_count=4))} == {"e"}
    assert [allocation.draws for allocation in plan(spans, sampled(mode="textbook"))] == [20] * 12
