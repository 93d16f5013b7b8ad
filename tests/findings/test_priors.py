import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import Ridge

from isogloss.findings import priors
from support import ENGLISH

WORDS = [a + b + "x" for a in "bcdfghjklmnpqrs" for b in "aeioubcdfg"]


def terms_and_vectors(signal):
    rng = np.random.default_rng(0)
    vectors = pd.DataFrame(rng.normal(size=(len(WORDS), 8)), WORDS)
    leans = signal * vectors[0] + rng.normal(0, 0.5, len(WORDS))
    terms = pd.DataFrame({"lean": leans, "lean_error": rng.uniform(0.2, 1, len(WORDS)), "is_name": False})
    return terms, vectors


def test_a_words_prior_is_what_a_model_fitted_without_it_predicts(monkeypatch):
    monkeypatch.setattr(priors, "PENALTIES", np.array([3.0]))
    terms, vectors = terms_and_vectors(1)
    phrases = pd.DataFrame({"lean": 9, "lean_error": 0.1, "is_name": False}, ["the bax", "bax bex"])
    found = priors.prior_leans(pd.concat([terms, phrases]), lambda words: vectors.loc[words].to_numpy(), ENGLISH)
    unit = vectors - vectors.mean()
    unit, others = unit.div(np.linalg.norm(unit, axis=1), axis=0), terms.drop("bax")
    model = Ridge(3, fit_intercept=False).fit(unit.drop("bax"), others.lean, 1 / (others.lean_error**2 + 0.15))
    expected = model.predict(unit.loc[["bax"]])[0]
    assert found[["bax", "the bax", "bax bex"]].tolist() == pytest.approx([expected, expected, 0])


def test_vectors_that_tell_nothing_give_priors_near_zero():
    def spread(signal):
        terms, vectors = terms_and_vectors(signal)
        return priors.prior_leans(terms, lambda words: vectors.loc[words].to_numpy(), ENGLISH).std()

    assert spread(0) < 0.1 < 0.8 < spread(1)
