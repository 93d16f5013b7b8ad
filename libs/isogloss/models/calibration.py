"""The cuts that turn the three-way filter's logits into decisions."""

from typing import Any, NamedTuple

import numpy as np

BISECTIONS = 40


class Cuts(NamedTuple):
    """What each side's logit must exceed its rival's by. The larger excess decides, and with none it is neutral."""

    target: float
    reference: float
    # Whether the rival is the neutral logit, or the other side's.
    against_neutral: bool

    def margins(self, target: Any, reference: Any, neutral: Any) -> tuple[Any, Any]:
        """Of each side over its cut, from arrays or Spark's columns."""
        rivals = (neutral, neutral) if self.against_neutral else (reference, target)
        return target - rivals[0] - self.target, reference - rivals[1] - self.reference

    def raised(self, step: float) -> "Cuts":
        return self._replace(target=self.target + step, reference=self.reference + step)

    def is_right(self, logits: np.ndarray, is_target: np.ndarray) -> np.ndarray:
        target, reference = self.margins(*logits.T)
        return (target >= reference) == is_target

    def confidence(self, logits: np.ndarray) -> np.ndarray:
        """Negative where the decision is neutral."""
        return np.maximum(*self.margins(*logits.T))

    def is_kept(self, logits: np.ndarray, is_target: np.ndarray) -> np.ndarray:
        return self.is_right(logits, is_target) & (self.confidence(logits) >= 0)


def calibrate(logits: np.ndarray, is_target: np.ndarray, neutral_share: float) -> Cuts:
    """Cuts under which that share of the sentences is neutral, and both sides keep the same share of their own.

    A trained filter leans to one side, often by far. Under one cut for both, it would keep little of the other.
    Its neutral class may also have become a second name for one side, so the more accurate kind of cut is taken.
    `logits` has rows of the target, reference and neutral one.
    """
    candidates = [_balanced(logits, is_target, neutral_share, against_neutral) for against_neutral in (True, False)]
    return max(candidates, key=lambda cuts: cuts.is_kept(logits, is_target).sum())


def _balanced(logits: np.ndarray, is_target: np.ndarray, neutral_share: float, against_neutral: bool) -> Cuts:
    def with_gap(gap: float) -> Cuts:
        cuts = Cuts(gap, 0, against_neutral)
        return cuts.raised(float(np.quantile(cuts.confidence(logits), neutral_share)))

    def imbalance(cuts: Cuts) -> float:
        kept = cuts.is_kept(logits, is_target)
        return kept[is_target].mean() - kept[~is_target].mean()

    gaps = np.subtract(*Cuts(0, 0, against_neutral).margins(*logits.T))
    low, high = float(gaps.min()), float(gaps.max())
    for _ in range(BISECTIONS):
        middle = (low + high) / 2
        low, high = (middle, high) if imbalance(with_gap(middle)) > 0 else (low, middle)
    return min(with_gap(low), with_gap(high), key=lambda cuts: abs(imbalance(cuts)))
