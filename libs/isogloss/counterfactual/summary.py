"""From a row for each text to the benchmark's figures."""

from itertools import combinations

import pandas as pd
from scipy.stats import ttest_rel

CELL = ["dataset", "black_box", "method"]
MEASURES = ("word_edits", "embedding_distance", "lm_loss")
MIN_PAIRS = 3


def summarise(rows: pd.DataFrame) -> pd.DataFrame:
    """Verdicts, distances and losses are of the flips alone. Queries and seconds are of all texts."""
    verdicts = {name: rows[name].astype(float) for name in ("judge_agrees", "grammatical")}
    cells = rows.assign(added_lm_loss=rows.lm_loss - rows.text_lm_loss, **verdicts).groupby(CELL, sort=False)
    medians = {f"median_{name}": (name, "median") for name in (*MEASURES, "added_lm_loss", "queries")}
    return cells.agg(
        texts=("flipped", "size"),
        flip_rate=("flipped", "mean"),
        judged_texts=("judge_agrees", "count"),
        judge_agreement=("judge_agrees", "mean"),
        grammatical_rate=("grammatical", "mean"),
        mean_seconds=("seconds", "mean"),
        **medians,
    ).reset_index()


def compare(rows: pd.DataFrame) -> pd.DataFrame:
    """Paired t-tests on the texts that both methods flip. Bonferroni's factor is the number of pairs tested."""
    tests = []
    for (dataset, black_box), flips in rows[rows.flipped].groupby(CELL[:2]):
        for measure in MEASURES:
            values = flips.pivot(index="text_id", columns="method", values=measure).astype(float)
            pairs = {pair: values[list(pair)].dropna().to_numpy() for pair in combinations(values.columns, 2)}
            pairs = {pair: both for pair, both in pairs.items() if len(both) >= MIN_PAIRS}
            for pair, both in pairs.items():
                differences = both[:, 0] - both[:, 1]
                # With no spread there is no t: equal values are no evidence, and a fixed gap is certain.
                p_value = ttest_rel(*both.T).pvalue if differences.std() > 1e-9 else float(abs(differences[0]) < 1e-9)
                tests.append(
                    (dataset, black_box, measure, *pair, len(both), differences.mean(), min(1, p_value * len(pairs)))
                )
    columns = ["dataset", "black_box", "measure", "method", "other_method", "texts", "mean_difference", "p_value"]
    return pd.DataFrame(tests, columns=columns)
