"""One order from two sources: the classifier, which weighs a phrase in its context, and the authors who use it."""

import numpy as np
import pandas as pd

TOPICAL_WEIGHT = 0.5


def log_odds_in_a_logit(table: pd.DataFrame) -> float:
    """Takes scores to the size of leans. A classifier that has seen easy sentences only is overconfident."""
    return float(np.linalg.norm(table.lean) / (np.linalg.norm(table.score) or 1))


def typicality(table: pd.DataFrame, counterpart_lean: pd.Series) -> pd.Series:
    """The mean of the lean and the `weight`, which is the score in log odds.

    With a counterpart, the lean is that of the choice between the two. That compares authors who say the same thing,
    so it tells of wording and not of topic. It at most doubles the lean: "mates" does not make "friends" American.
    """
    contrast = (-counterpart_lean.fillna(0)).clip(-table.lean.abs(), table.lean.abs())
    both = (table.weight + table.lean + contrast) / 2
    return both.where(~table.topical, TOPICAL_WEIGHT * both)


def ranks(typicalities: pd.Series) -> pd.Series:
    """From 1, with no ties."""
    return typicalities.sort_index().rank(ascending=False, method="first").astype(int)
