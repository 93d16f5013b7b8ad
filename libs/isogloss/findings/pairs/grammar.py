"""Minimal pairs of grammar: one frame of words, in which the sides differ by agreement or by a small word."""

from collections import defaultdict

import pandas as pd

from isogloss.languages.language import Language
from isogloss.words import PLAIN_WORD

MIN_Z = 2.0
# In log odds. Small words shift a little with every topic.
GAP = 2.0


def minimal_pairs(terms: pd.DataFrame, language: Language) -> list[tuple[str, str]]:
    """The target's run and the reference's. `terms` holds no names."""
    runs = terms[(terms.z_score.abs() >= MIN_Z) & terms.index.str.fullmatch(f"{PLAIN_WORD}(?: {PLAIN_WORD}){{1,2}}")]
    leans = {run: lean for run, lean in runs.lean.items() if language.strip_stopwords(run)}
    by_frame = defaultdict(list)
    for run in leans:
        for frame in (tuple(run.split()), *language.frames(run.split())):
            by_frame[frame].append(run)
    pairs = {(one, other) for own in by_frame.values() for one in own for other in own}
    return sorted((a, b) for a, b in pairs if leans[a] > 0 > leans[b] and leans[a] - leans[b] >= GAP)
