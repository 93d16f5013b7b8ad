"""How well a model tells the sides apart. The libraries are imported on use, since they take a second."""

import numpy as np

SHUFFLES = 1999


def auc(margins: np.ndarray, is_target: np.ndarray) -> float:
    from sklearn.metrics import roc_auc_score

    return float(roc_auc_score(is_target, margins))


def balanced_accuracy(says_target: np.ndarray, is_target: np.ndarray) -> float:
    from sklearn.metrics import balanced_accuracy_score

    return float(balanced_accuracy_score(is_target, says_target))


def chance_p_value(margins: np.ndarray, is_target: np.ndarray, authors: np.ndarray, seed: int) -> float:
    """How often sides shuffled among whole authors reach this AUC. One author's sentences are not independent."""
    from scipy.stats import rankdata

    _, first, author_of = np.unique(authors, return_index=True, return_inverse=True)
    # In order of appearance, since the ids themselves differ from one workspace to the next.
    order = np.argsort(first)
    rank_sums, sizes = np.bincount(author_of, rankdata(margins))[order], np.bincount(author_of)[order]
    sides = is_target[first[order]]
    rng = np.random.default_rng(seed)

    def auc_with(targets: np.ndarray) -> float:
        # Mann and Whitney's U from the authors' rank sums, so that a shuffle sorts no sentences.
        size = sizes[targets].sum()
        return float((rank_sums[targets].sum() - size * (size + 1) / 2) / (size * (len(margins) - size)))

    observed = auc_with(sides)
    as_good = sum(auc_with(rng.permutation(sides)) >= observed for _ in range(SHUFFLES))
    return (as_good + 1) / (SHUFFLES + 1)
