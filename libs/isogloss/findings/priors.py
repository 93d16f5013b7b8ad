"""How a word would lean, to judge by all the other words. A pretrained model knows which words keep company.

If "colour" and "whilst" lean one way, "amongst" probably does too, though only five authors use it.
"""

import numpy as np
import pandas as pd
from sklearn.linear_model import RidgeCV

from isogloss.findings.kinds import are_words
from isogloss.languages.language import Language
from isogloss.models.embedding import Embed, unit

MIN_WORDS, MAX_WORDS = 100, 20_000
PENALTIES = np.logspace(0, 4, 9)
# What no vector explains of a lean. Without it the commonest words would decide alone.
UNEXPLAINED_VARIANCE = 0.15


def prior_leans(terms: pd.DataFrame, vectors_of: Embed, language: Language) -> pd.Series:
    """A ridge regression of leans on word vectors, with each word left out in turn.

    "the lift" has that of "lift". "car park" has none, since it need not lean as its words do.
    """
    words = terms[are_words(terms) & ~terms.is_name].nsmallest(MAX_WORDS, "lean_error")
    if len(words) < MIN_WORDS:
        return pd.Series(0.0, terms.index)
    vectors = vectors_of(words.index.tolist())
    vectors = unit(vectors - vectors.mean(0))
    # With a scorer, it keeps the leave-one-out predictions.
    model = RidgeCV(PENALTIES, fit_intercept=False, scoring="neg_mean_squared_error", store_cv_results=True)
    model.fit(vectors, words.lean, sample_weight=1 / (words.lean_error**2 + UNEXPLAINED_VARIANCE))
    known = dict(zip(words.index, model.cv_results_[:, PENALTIES.searchsorted(model.alpha_)].tolist(), strict=True))
    return terms.index.to_series().map(language.strip_stopwords).map(known).fillna(0)
