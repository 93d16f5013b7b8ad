from itertools import product

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from isogloss.findings.counted import annotate_counts
from isogloss.findings.evidence import q_values
from support import ENGLISH, counted_terms


def cores_of(authors):
    return annotate_counts(counted_terms(authors), ENGLISH).core.to_dict()


def test_a_phrase_takes_in_its_article_and_the_words_that_lean_only_through_it():
    authors = {"front desk": (280, 130), "the front desk": (230, 95), "front": (350, 200), "desk": (380, 210)}
    assert set(cores_of(authors | {"the front": (260, 120), "the": (1500, 1490)}).values()) == {"front desk", "the"}


@pytest.mark.parametrize(
    "authors",
    [
        {"value for money": (2, 60), "value": (200, 240), "money": (170, 150)},
        {"staff were": (90, 290), "staff": (1000, 1010), "were": (1100, 1180)},
        {"car park": (0, 30), "car": (200, 190), "park": (150, 160)},
    ],
)
def test_a_phrase_that_means_more_than_its_parts_stays_whole(authors):
    phrase = next(iter(authors))
    assert cores_of(authors)[phrase] == phrase


RUNS = ["a", "b", "the", "a b", "the a", "b the", "the a b", "a b the", "the a b the"]
COUNTS = st.tuples(st.integers(0, 60), st.integers(1, 60))


@given(st.fixed_dictionaries({run.replace("a", "xx"): COUNTS for run in RUNS}))
def test_what_is_backed_is_never_hidden_or_outranked_by_what_is_not(authors):
    table = annotate_counts(counted_terms(authors), ENGLISH).sort_values("rank")
    assert table.core[table.core].tolist() == table.core.tolist()
    sides = pd.Series(0, table.index).mask(table.q_value < 0.05, table.lean.gt(0).map({True: 1, False: -1}))
    assert sides.is_monotonic_decreasing
    assert (table.core.map(sides) == sides)[sides != 0].all()


def test_other_phrases_of_a_word_do_not_follow_it_under_its_compound():
    found = cores_of({"car park": (1, 80), "park": (60, 140), "the park": (58, 60), "at the park": (9, 7)})
    assert found == {"car park": "car park", "park": "car park", "the park": "the park", "at the park": "the park"}


def test_the_many_runs_that_hold_one_strong_word_let_no_chance_words_in():
    rng = np.random.default_rng(0)
    names = ["".join(letters) for letters in product("bcdfgklmnprstvz", repeat=3)]
    by_chance = {name: (own, 200 - own) for name, own in zip(names, rng.binomial(200, 0.5, len(names)), strict=True)}
    holding = {f"zounds {name}": (80, 20) for name in names[:1500]}
    terms = counted_terms(by_chance | holding | {"zounds": (120_000, 30_000)})
    assert (q_values(terms)[: len(names)] < 0.05).sum() > 20
    table = annotate_counts(terms, ENGLISH)
    assert table.index[(table.q_value < 0.05) & (table.core == table.index)].tolist() == ["zounds"]
