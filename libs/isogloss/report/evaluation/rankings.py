"""How well each ranking sorts a gold list's two sides, with bootstrap intervals."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd
from scipy.stats import rankdata

from isogloss.errors import UserError

RESAMPLES = 1000
RARE_BELOW = 10
# Resamples of fewer expressions a side would only repeat them, and look precise.
FEWEST_FOR_AN_INTERVAL = 5
# Ours comes first, and the others are compared with it.
RANKINGS = {
    "rank": "rank (the default)",
    "score": "score alone",
    "counts": "rank by counts alone",
    "log_odds": "log-odds with a prior",
    "occlusion": "plain occlusion",
    "no_filter": "score with no filter",
}
MEASURES = ("auc", "target_precision", "reference_precision")


def matched(gold: pd.Series, frequent: pd.DataFrame, scores: pd.DataFrame, counts: pd.DataFrame | None) -> pd.DataFrame:
    """The gold expressions that are frequent, with the tables' rankings: the higher, the more the target's."""
    rows = frequent.join(gold, how="inner").sort_index()
    if rows.is_target.nunique() < 2:
        raise UserError(
            f"Of the list's {len(gold):,} expressions, {rows.is_target.sum()} of the target and "
            f"{(~rows.is_target).sum()} of the reference are frequent in the corpus. It takes one of each: extend the "
            "list, or lower --min-count."
        )
    scores = scores.drop_duplicates("expression").set_index("expression")
    ours = {"rank": -scores["rank"], "score": scores.score}
    if counts is not None:
        ours["counts"] = -counts.drop_duplicates("expression").set_index("expression")["rank"]
    return rows.assign(**ours)


def coverage(rows: pd.DataFrame) -> dict[str, float]:
    """The share of each side's frequent gold expressions that the table of scores has."""
    is_found = rows["rank"].notna()
    return {"target": float(is_found[rows.is_target].mean()), "reference": float(is_found[~rows.is_target].mean())}


def evaluate(rows: pd.DataFrame, k: int, seed: int) -> list[dict[str, Any]]:
    """A result for each ranking: on all expressions, and on rare and frequent ones apart if there are both."""
    is_rare = rows.occurrences < RARE_BELOW
    bands = {"all": rows}
    if is_rare.nunique() == 2:
        bands |= {f"under {RARE_BELOW}": rows[is_rare], f"{RARE_BELOW} or more": rows[~is_rare]}
    return [
        {"occurrences": band} | result
        for band, own in bands.items()
        if own.is_target.nunique() == 2
        for result in _results(own, k, np.random.default_rng(seed))
    ]


def _results(rows: pd.DataFrame, k: int, rng: np.random.Generator) -> Iterator[dict[str, Any]]:
    is_target = rows.is_target.to_numpy()
    sides = [np.flatnonzero(is_target), np.flatnonzero(~is_target)]
    # With a larger k, a perfect ranking would fall short of 1.
    k = min(k, *map(len, sides))
    # Each side keeps its size, and all rankings meet the same resamples. Sorting keeps ties from favouring a side.
    resamples = [np.sort(np.concatenate([rng.choice(side, len(side)) for side in sides])) for _ in range(RESAMPLES)]
    picks = np.stack([np.arange(len(rows)), *resamples])
    # What a ranking lacks counts as its worst mistake.
    worst = pd.Series(np.where(is_target, -np.inf, np.inf), rows.index)
    values = {name: _dense_ranks(rows[name].astype(float).fillna(worst)) for name in RANKINGS if name in rows}
    figures = {name: _measures(own[picks], is_target[picks], k) for name, own in values.items()}
    for name, own in figures.items():
        columns = dict(zip(MEASURES, own.T, strict=True)) | {"auc_behind_rank": figures["rank"][:, 0] - own[:, 0]}
        result = {"ranking": name, "target": len(sides[0]), "reference": len(sides[1]), "k": k}
        result["unscored"] = int(rows[name].isna().sum())
        for measure, column in columns.items():
            enough = min(map(len, sides)) >= FEWEST_FOR_AN_INTERVAL
            low, high = np.percentile(column[1:], [2.5, 97.5]).tolist() if enough else (None, None)
            result |= {measure: float(column[0]), f"{measure}_low": low, f"{measure}_high": high}
        yield result


def _dense_ranks(values: pd.Series) -> np.ndarray:
    """Only the order matters, and NumPy sorts small integers in linear time."""
    return rankdata(values.to_numpy(float), "dense").astype(np.min_scalar_type(-len(values) - 1))


def _measures(values: np.ndarray, is_target: np.ndarray, k: int) -> np.ndarray:
    """MEASURES for each row, which is a resample. The AUC is Mann and Whitney's U over the number of pairs."""
    order = np.argsort(-values, kind="stable")
    in_order, targets = np.take_along_axis(is_target, order, 1), is_target[0].sum()
    # Ranking is several times quicker on rows that are sorted already.
    ranks = rankdata(np.take_along_axis(values, order, 1), axis=1)
    wins = (ranks * in_order).sum(1) - targets * (targets + 1) / 2
    auc = wins / (targets * (values.shape[1] - targets))
    return np.column_stack([auc, in_order[:, :k].mean(1), 1 - in_order[:, -k:].mean(1)])
