"""One order from two sources: the classifier, which weighs a phrase in its context, and the authors who use it."""

import numpy as np
import pandas as pd

from isogloss.findings.evidence import leans
from isogloss.listing import SIGNIFICANCE

TOPICAL_WEIGHT = 0.5
CREDIBLE_PSEUDO_COUNT = 3
# A ridge regression draws its predictions towards 0.
PRIOR_WEIGHT = 2
LEAST_OF_A_BACKED_LEAN = 0.25


def log_odds_in_a_logit(table: pd.DataFrame) -> float:
    """Takes scores to the size of leans. A classifier that has seen easy sentences only is overconfident."""
    return float(np.linalg.norm(table.lean) / (np.linalg.norm(table.score) or 1))


def typicality(table: pd.DataFrame, counterpart_lean: pd.Series) -> pd.Series:
    """The mean of the credible lean and the `weight`, which is the score in log odds; and the `prior_lean`.

    With a counterpart, the lean is that of the choice between the two. That compares authors who say the same thing,
    so it tells of wording and not of topic. It at most doubles the lean: "mates" does not make "friends" American.
    """
    lean = credible_leans(table)
    contrast = (-counterpart_lean.fillna(0)).clip(-lean.abs(), lean.abs())
    value = (table.weight + lean + contrast) / 2 + PRIOR_WEIGHT * table.prior_lean
    # No model moves an expression off the side that the evidence gives it.
    is_overruled = (table.q_value < SIGNIFICANCE) & (value / lean < LEAST_OF_A_BACKED_LEAN)
    value = value.mask(is_overruled, LEAST_OF_A_BACKED_LEAN * lean)
    return value.mask(table.topical, TOPICAL_WEIGHT * value)


def credible_leans(terms: pd.DataFrame) -> pd.Series:
    """Drawn further towards 0 where authors are few: 5 to 0 tell less than 50 to 8."""
    return leans(terms, CREDIBLE_PSEUDO_COUNT).lean


def ranks(typicalities: pd.Series, q_values: pd.Series) -> pd.Series:
    """From 1, with no ties. At either end, all that the evidence backs stands before all that it does not."""
    tiers = np.sign(typicalities) * (q_values < SIGNIFICANCE)
    order = pd.DataFrame({"tier": -tiers, "value": -typicalities}).sort_index().sort_values(["tier", "value"]).index
    return pd.Series(range(1, len(order) + 1), order)
