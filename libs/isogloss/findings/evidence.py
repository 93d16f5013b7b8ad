"""What the authors say about an expression, with no model involved. Each author counts once."""

import numpy as np
import pandas as pd
from scipy.special import logit
from scipy.stats import binom, false_discovery_control

from isogloss.words import tokens_of

SIGNIFICANCE = 0.05
# The candidates are counted up to this many words and marks. Of longer ones, only the table's are known.
LONGEST_COUNTED = 5
# An expression lives in a subreddit or week that holds this share of its authors, unless chance would put them there.
TOPICAL_SHARE = 2 / 3
TOPICAL_CHANCE = 0.01


def _users(terms: pd.DataFrame) -> pd.Series:
    return terms.target_authors + terms.reference_authors


def leans(terms: pd.DataFrame) -> pd.DataFrame:
    """`lean`, the log odds that a user is the target's against chance, and `excess`, the users that it takes.

    `z_score` is the excess in standard errors.
    """
    # A band of authors may hold one side alone.
    expected = terms.expected_share.clip(1e-6, 1 - 1e-6)
    # Pseudo-counts in the expected proportion, with 1 on the smaller side. They keep 3 to 0 from outweighing
    # 300 to 10, and 10 to 0 from meaning much where chance gives 9 to 1.
    pseudo_count = 1 / np.minimum(expected, 1 - expected)
    target = terms.target_authors + pseudo_count * expected
    reference = terms.reference_authors + pseudo_count * (1 - expected)
    lean = np.log(target / reference) - logit(expected)
    excess = terms.target_authors - _users(terms) * expected
    z_score = excess / np.sqrt(_users(terms) * expected * (1 - expected))
    error = np.sqrt(1 / target + 1 / reference)
    return pd.DataFrame({"lean": lean, "lean_error": error, "excess": excess, "z_score": z_score})


def p_values(terms: pd.DataFrame) -> np.ndarray:
    """Two-sided. The binomial's tails are heavier than those of sides shuffled among like authors, so it errs high."""
    chance = binom(_users(terms), terms.expected_share)
    return np.minimum(1, 2 * np.minimum(chance.cdf(terms.target_authors), chance.sf(terms.target_authors - 1)))


def q_values(terms: pd.DataFrame, sequences: int) -> np.ndarray:
    """Benjamini and Hochberg's, over all the frequent word `sequences` that these were chosen from.

    The filter has seen the authors' sides, so it lets through what is lopsided by luck. The candidates that it
    left out count as tests that found nothing, and then no way of choosing can raise the false discovery rate.
    """
    longer = sum(len(tokens_of(expression)) > LONGEST_COUNTED for expression in terms.index)
    tests = max(sequences + longer, len(terms))
    return np.minimum(1, false_discovery_control(p_values(terms)) * tests / len(terms))


def is_topical(terms: pd.DataFrame) -> pd.Series:
    users, there = _users(terms), terms.place_authors.fillna(0)
    # The first author fixes the place, and only the others can join by chance.
    chance = binom.sf(there - 2, users - 1, terms.place_share.fillna(1))
    return (there >= TOPICAL_SHARE * users) & (chance < TOPICAL_CHANCE)
