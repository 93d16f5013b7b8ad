"""The cuts that turn the three-way filter's logits into decisions."""

from typing import NamedTuple

import numpy as np

BISECTIONS = 40


class Cuts(NamedTuple):
    """What each side's logit must exceed the neutral one by. The larger excess decides."""

    target: float
    reference: float

    def excesses(self, logits: np.ndarray) -> np.ndarray:
        """From rows of the target, reference and neutral logit: a column for each side."""
        return logits[:, :2] - logits[:, 2:] - np.array(self)

    def is_right(self, logits: np.ndarray, is_target: np.ndarray) -> np.ndarray:
        target, reference = self.excesses(logits).T
        return (target >= reference) == is_target

    def confidence(self, logits: np.ndarray) -> np.ndarray:
        """Negative where the decision is neutral."""
        return self.excesses(logits).max(axis=1)


def calibrate(logits: np.ndarray, is_target: np.ndarray, neutral_share: float) -> Cuts:
    """Cuts under which that share of the sentences is neutral, and both sides keep the same share of their own.

    A trained filter leans to one side, often by far. Under one cut for both, it would keep little of the other.
    """

    def with_gap(gap: float) -> Cuts:
        level = float(np.quantile(Cuts(gap, 0).confidence(logits), neutral_share))
        return Cuts(level + gap, level)

    def imbalance(cuts: Cuts) -> float:
        kept = cuts.is_right(logits, is_target) & (cuts.confidence(logits) >= 0)
        return kept[is_target].mean() - kept[~is_target].mean()

    leans = logits[:, 0] - logits[:, 1]
    low, high = float(leans.min()), float(leans.max())
    for _ in range(BISECTIONS):
        middle = (low + high) / 2
        low, high = (middle, high) if imbalance(with_gap(middle)) > 0 else (low, middle)
    return min(with_gap(low), with_gap(high), key=lambda cuts: abs(imbalance(cuts)))
