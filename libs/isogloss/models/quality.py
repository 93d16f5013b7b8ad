"""How well a model tells the sides apart."""

import numpy as np

SHUFFLES = 1999


def ranks(values: np.ndarray) -> np.ndarray:
    """From 1, with ties sharing their mean rank."""
    _, places, counts = np.unique(values, return_inverse=True, return_counts=True)
    return (np.cumsum(counts) - (counts - 1) / 2)[places]


def _auc(target_rank_sum: float, targets: float, total: int) -> float:
    return float((target_rank_sum - targets * (targets + 1) / 2) / (targets * (total - targets)))


def auc(margins: np.ndarray, is_target: np.ndarray) -> float:
    return _auc(ranks(margins)[is_target].sum(), is_target.sum(), len(margins))


def balanced_accuracy(says_target: np.ndarray, is_target: np.ndarray) -> float:
    """The mean of the two sides' accuracies, so that chance is 0.5 whatever their sizes."""
    return float((says_target[is_target].mean() + (~says_target[~is_target]).mean()) / 2)


def chance_p_value(margins: np.ndarray, is_target: np.ndarray, authors: np.ndarray, seed: int) -> float:
    """How often sides shuffled among whole authors reach this AUC. One author's sentences are not independent."""
    _, first, author_of = np.unique(authors, return_index=True, return_inverse=True)
    # In order of appearance, since the ids themselves differ from one workspace to the next.
    order = np.argsort(first)
    rank_sums, sizes = np.bincount(author_of, ranks(margins))[order], np.bincount(author_of)[order]
    sides = is_target[first[order]]
    rng = np.random.default_rng(seed)

    def auc_with(targets: np.ndarray) -> float:
        return _auc(rank_sums[targets].sum(), sizes[targets].sum(), len(margins))

    observed = auc_with(sides)
    as_good = sum(auc_with(rng.permutation(sides)) >= observed for _ in range(SHUFFLES))
    return (as_good + 1) / (SHUFFLES + 1)
