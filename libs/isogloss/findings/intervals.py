"""The interval around an expression's score."""

from scipy.special import stdtrit

CONFIDENCE = 0.95


def t_interval(score: float, error: float | None, degrees: int | None) -> tuple[float | None, float | None]:
    """Student's. Null where there is no standard error."""
    if error is None:
        return None, None
    margin = error * float(stdtrit(degrees, (1 + CONFIDENCE) / 2))
    return score - margin, score + margin
