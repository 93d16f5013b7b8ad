"""A study's list against what was planted."""

from collections.abc import Sequence
from itertools import pairwise
from typing import Any

import numpy as np
import pandas as pd

from isogloss.listing import SIGNIFICANCE
from isogloss.words import tokens_of

COLUMNS = ["expression", "lean", "q_value", "core"]
# Recall is of the plants with at least these uses and odds.
MIN_USES, MIN_ODDS = 30, 4
BANDS_OF_USES = (MIN_USES, 60, 120, 240)


def judged(listed: pd.DataFrame, truth: Sequence[dict[str, Any]]) -> dict[str, float | None]:
    """A discovery has q under 0.05. It is true only if it holds a word of a plant of the side that it leans to."""
    plants = pd.DataFrame(truth)
    side_of_word = {word: plant["side"] for plant in truth for word in plant["expression"].split()}
    found = listed[listed.q_value < SIGNIFICANCE]
    holds = zip(found.expression.map(tokens_of), np.sign(found.lean), strict=True)
    is_false = pd.Series([side not in map(side_of_word.get, words) for words, side in holds], found.index, bool)
    # Runs that overlap a plant are many, and would hide a few false ones. Users see them folded.
    is_unfolded = found.core == found.expression

    sought = plants[(plants.uses >= MIN_USES) & (plants.odds >= MIN_ODDS)].merge(listed, "left", "expression")
    is_listed = np.sign(sought.lean) == sought.side
    is_found = is_listed & (sought.q_value < SIGNIFICANCE)
    figures = {"planted": len(sought), "recall": _share(is_found), "recall_at_any_q": _share(is_listed)}
    for least, limit in pairwise([*BANDS_OF_USES, np.inf]):
        figures[f"recall_from_{least}_uses"] = _share(is_found[sought.uses.between(least, limit, "left")])
    return figures | {
        "discoveries": len(found),
        "false_discovery_rate": _share(is_false) or 0.0,
        "unfolded_discoveries": int(is_unfolded.sum()),
        "unfolded_false_discovery_rate": _share(is_false[is_unfolded]) or 0.0,
    }


def _share(marks: pd.Series) -> float | None:
    return float(marks.mean()) if len(marks) else None
