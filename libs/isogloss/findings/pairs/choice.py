"""The evidence that the sides choose differently between two expressions."""

import numpy as np
import pandas as pd
from scipy.stats import hypergeom


def choice(target: pd.DataFrame, reference: pd.DataFrame) -> pd.DataFrame:
    """Row by row, for the target's expression against the reference's. The p-value is Fisher's, doubled."""
    share = (target.expected_share + reference.expected_share) / 2

    def authors(term: pd.DataFrame) -> tuple[pd.Series, pd.Series]:
        # The two may be written in unlike strata, and are taken to one share.
        own = term.expected_share
        return term.target_effective * (1 - own) / (1 - share), term.reference_effective * own / share

    (own, crossing), (other_crossing, other_own) = authors(target), authors(reference)
    cells = np.rint([own, crossing, other_crossing, other_own])
    tail = hypergeom.sf(cells[0] - 1, cells.sum(0), cells[0] + cells[2], cells[0] + cells[1])
    # A sense has only a sample of its authors.
    scale = reference.get("scale", 1) / target.get("scale", 1)
    return pd.DataFrame(
        {
            "log_odds": target.lean - reference.lean,
            "p_value": np.fmin(1, 2 * tail),
            "target_choice": own / (own + scale * other_crossing),
            "reference_choice": other_own / (other_own + crossing / scale),
        }
    )
