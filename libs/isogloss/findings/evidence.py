"""What the authors say about an expression, with no model involved. Each author counts once."""

import numpy as np
import pandas as pd
from scipy.special import betainc, logit
from scipy.stats import binom, false_discovery_control

# An expression lives in a subreddit or week that holds this share of its authors, unless chance would put them there.
TOPICAL_SHARE = 2 / 3
TOPICAL_CHANCE = 0.01
LEEWAY_OF_CORES = 2
TINY = 1e-12


def effective_users(terms: pd.DataFrame) -> pd.Series:
    return terms.target_effective + terms.reference_effective


def leans(terms: pd.DataFrame, on_the_smaller_side: float = 1) -> pd.DataFrame:
    """`lean`, the log odds that a user is the target's against chance, and `excess`, the users that it takes.

    `z_score` is the excess in standard errors.
    """
    expected, users = terms.expected_share, effective_users(terms)
    # Pseudo-counts in the expected proportion. They keep 3 to 0 from outweighing
    # 300 to 10, and 10 to 0 from meaning much where chance gives 9 to 1.
    pseudo_count = on_the_smaller_side / np.minimum(expected, 1 - expected)
    target = terms.target_effective + pseudo_count * expected
    reference = terms.reference_effective + pseudo_count * (1 - expected)
    lean = np.log(target / reference) - logit(expected)
    excess = terms.target_effective - users * expected
    z_score = (excess / np.sqrt(users * expected * (1 - expected))).fillna(0)
    error = np.sqrt(1 / target + 1 / reference)
    return pd.DataFrame({"lean": lean, "lean_error": error, "excess": excess, "z_score": z_score})


def p_values(terms: pd.DataFrame) -> np.ndarray:
    """Two-sided. The binomial's tails are heavier than those of sides shuffled among like authors, so it errs high."""
    target, reference, share = terms[["target_effective", "reference_effective", "expected_share"]].to_numpy(float).T
    # The binomial's tails, for numbers that need not be whole.
    tails = betainc(target + TINY, reference + 1, share), betainc(reference + TINY, target + 1, 1 - share)
    return np.minimum(1, 2 * np.minimum(*tails))


def q_values(terms: pd.DataFrame) -> np.ndarray:
    """Benjamini and Hochberg's. `terms` must be all the frequent runs, chosen with no regard to sides."""
    return false_discovery_control(p_values(terms))


def q_values_if_folded(terms: pd.DataFrame) -> np.ndarray:
    """One strong word brings hundreds of runs that hold it. As discoveries, they would let in as many by chance.

    Lists show only the cores, so those alone must bear out a false discovery rate of twice the q-value.
    """
    own = p_values(terms)
    order = own.argsort(kind="stable")
    cores = (terms.core == terms.index).to_numpy()[order].cumsum().clip(1)
    of_cores = np.minimum.accumulate((own[order] * len(own) / cores)[::-1])[::-1]
    return np.maximum(terms.q_value, (of_cores / LEEWAY_OF_CORES).clip(max=1)[order.argsort()])


def q_values_beside(own: np.ndarray, counted: pd.DataFrame) -> np.ndarray:
    """For p-values of other tests than the `counted` runs': that of the next weaker run, as if they had been tested."""
    tested = np.sort(p_values(counted))
    weaker = np.r_[np.sort(counted.q_value), 1][np.searchsorted(tested, own)]
    return np.maximum(weaker, own)


def is_topical(terms: pd.DataFrame) -> pd.Series:
    users, there = terms.target_authors + terms.reference_authors, terms.place_authors.fillna(0)
    # The first author fixes the place, and only the others can join by chance.
    chance = binom.sf(there - 2, users - 1, terms.place_share.fillna(1))
    return (there >= TOPICAL_SHARE * users) & (chance < TOPICAL_CHANCE)
