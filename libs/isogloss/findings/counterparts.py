"""What the other side writes instead: an expression that means the same and leans the other way."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any

import numpy as np
import pandas as pd

from isogloss.findings.kinds import ending, share_lemma
from isogloss.words import strip_stopwords, tokens_of

Embed = Callable[[Sequence[str]], np.ndarray]
# Cosines of the two expressions' embeddings.
WORDING_SIMILARITY, NEARLY_THE_SAME = 0.6, 0.88
# How far apart two leans must be, in log odds.
WORDING_GAP = 2.0
# The classifier must agree. It sees little in words that merely go with a side's topics.
WEIGHT_GAP = 3.0
# Both z-scores must reach the first, and one of them the second.
MIN_Z, STRONG_Z = 2.0, 3.0
# Of two that are about as similar, the one with more evidence is the likelier.
Z_WEIGHT, MAX_Z = 0.03, 5
# What one side says more, the other must say less: "municipality" is too rare to make up for "city".
MOST_IMBALANCE = 6
# Each must be the other's best match, or this close to it.
RUNNER_UP = 0.05
MOST_COMPARED = 20_000
BLOCK = 1000


def other_wordings(terms: pd.DataFrame, embed: Embed) -> dict[str, str]:
    """For an expression that one side prefers, the closest one that the other prefers. `terms` holds no names."""
    terms = terms.assign(content=terms.index.map(strip_stopwords), weight=terms.weight.fillna(terms.lean))
    # An encoder cannot tell what an abbreviation stands for.
    terms = terms[(terms.content != "") & ~(terms.upper_share > 0.5)]
    target = terms[terms.z_score >= MIN_Z].nlargest(MOST_COMPARED, "z_score")
    reference = terms[terms.z_score <= -MIN_Z].nsmallest(MOST_COMPARED, "z_score")
    if target.empty or reference.empty:
        return {}
    pairs = pd.DataFrame(_possible_pairs(target, reference, embed), columns=["one", "other", "similarity"])
    pairs = pd.concat([pairs, pairs.rename(columns={"one": "other", "other": "one"})], ignore_index=True)
    evidence = pairs.other.map(terms.z_score).abs().clip(upper=MAX_Z)
    pairs["merit"] = pairs.similarity + Z_WEIGHT * evidence
    pairs["others_best"] = pairs.groupby("other").similarity.transform("max")
    best = pairs.sort_values("merit").drop_duplicates("one", keep="last")
    best = best[best.similarity >= best.others_best - RUNNER_UP]
    return dict(zip(best.one, best.other, strict=True))


def _possible_pairs(target: pd.DataFrame, reference: pd.DataFrame, embed: Embed) -> Iterator[tuple[str, str, float]]:
    theirs, others = embed(reference.content.tolist()), list(reference.itertuples())
    for start in range(0, len(target), BLOCK):
        block = list(target[start : start + BLOCK].itertuples())
        similarities = embed([term.content for term in block]) @ theirs.T
        for row, column in np.argwhere(similarities >= WORDING_SIMILARITY):
            one, other, similarity = block[row], others[column], float(similarities[row, column])
            if _are_opposed(one, other) and _fits(one.content, other.content, similarity):
                yield one.Index, other.Index, similarity


def _are_opposed(target: Any, reference: Any) -> bool:
    return bool(
        1 / MOST_IMBALANCE <= target.excess / -reference.excess <= MOST_IMBALANCE
        and target.lean - reference.lean >= WORDING_GAP
        and target.weight - reference.weight >= WEIGHT_GAP
        and max(target.z_score, -reference.z_score) >= STRONG_Z
    )


def _fits(wording: str, other: str, similarity: float) -> bool:
    words, other_words = tokens_of(wording), tokens_of(other)
    if set(words) <= set(other_words) or set(other_words) <= set(words):
        return False
    # An encoder finds words alike that only begin alike, such as "park" and "parka".
    if len(words) == len(other_words) == 1 and wording[:2] == other[:2]:
        return similarity >= NEARLY_THE_SAME and not (share_lemma(wording, other) and ending(wording) != ending(other))
    return ending(words[-1]) == ending(other_words[-1]) and not share_lemma(wording, other)
