import numpy as np
import pandas as pd
import pytest
from scipy.stats import kstest

from isogloss.findings.senses import screening_p_value, senses_of, split
from reviewers import read, varied
from support import ENGLISH

DWELLING = ["we rent a small flat in town.", "my flat has two bedrooms.", "he moved into my flat last year."]
LEVEL = ["the land is very flat there.", "the road is flat and straight.", "my tyre was flat again."]
RIVER = ["we sat on the bank of the river.", "the river bank was muddy."]
MONEY = ["the bank raised its fees.", "my bank gave me a loan."]
# Each word's sentences, with how many each side writes of them.
USES = {
    "flat": [(DWELLING, 2, 38), (LEVEL, 35, 25)],
    "bank": [(RIVER, 25, 25), (MONEY, 25, 25)],
    "table": [(["we sat at the table.", "it lay on the table."], 70, 10)],
}


@pytest.fixture(scope="module")
def uses(span_encoder):
    rows = [
        (word, side, text)
        for word, senses in USES.items()
        for frames, *counts in senses
        for side, count in zip(("target", "reference"), counts, strict=True)
        for text in varied(frames, count, side)
    ]
    rows = pd.DataFrame(rows, columns=["expression", "side", "text"])
    return read(rows.assign(sentence_id=rows.index), span_encoder)


def test_a_word_is_split_only_where_it_has_senses_and_they_lean_apart(uses):
    found = split(uses, 100, 0.5, ENGLISH)
    assert set(found.expression) == {"flat"}
    is_dwelling = found.text.str.contains("rent|bedrooms|moved")
    assert set(found.sense[is_dwelling]).isdisjoint(found.sense[~is_dwelling])
    assert found.lean[is_dwelling].max() < -1 < found.lean[~is_dwelling].min()
    senses = found[found.place == 0]
    assert (senses.target_authors.sum(), senses.reference_authors.sum()) == (37, 63)
    assert all("flat" in sense.sense and sense.sense in sense.example for sense in senses.itertuples())
    assert split(uses, 1000, 0.5, ENGLISH).q_value[0] == pytest.approx(10 * found.q_value[0])


def test_a_corpus_with_no_such_word_has_no_senses(uses):
    for words in (["bank", "table"], ["table"]):
        assert split(uses[uses.expression.isin(words)], 100, 0.5, ENGLISH).empty


def test_with_sides_shuffled_few_words_with_clear_senses_are_split():
    rng = np.random.default_rng(0)
    vectors = np.repeat(rng.normal(size=(3, 16)), 30, axis=0) + 0.2 * rng.normal(size=(90, 16))
    shuffles = [rng.permutation(90) < 40 for _ in range(100)]
    assert np.mean([senses_of(vectors, sides)[0] < 0.05 for sides in shuffles]) <= 0.05
    assert senses_of(vectors, np.arange(90) < 40)[0] < 1e-6
    assert kstest([screening_p_value(vectors, sides) for sides in shuffles], "uniform").pvalue > 0.01
    assert screening_p_value(vectors, np.arange(90) < 40) < 1e-9
