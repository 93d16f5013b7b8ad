import numpy as np
import pandas as pd
import pytest

from isogloss.counterfactual.summary import compare, summarise

EDITS = {"a": [1, 2, 3, 4, None], "b": [3, 3, 6, 6, 9], "c": [3, 3, 6, 6, 9]}
ROWS = pd.DataFrame(
    {
        "dataset": "d",
        "black_box": "x",
        "method": method,
        "text_id": n,
        "flipped": bool(edits),
        "queries": n,
        "seconds": n,
    }
    | dict.fromkeys(["word_edits", "embedding_distance", "lm_loss"], edits or np.nan)
    | {"text_lm_loss": 1, "judge_agrees": [True, False, None, True, None][n], "grammatical": n < 1 if edits else None}
    for method, own in EDITS.items()
    for n, edits in enumerate(own)
)


def test_failures_count_for_rates_and_costs_but_not_for_distances():
    first = summarise(ROWS).iloc[0]
    assert first[["flip_rate", "median_word_edits", "median_added_lm_loss", "median_queries"]].tolist() == [
        0.8,
        2.5,
        1.5,
        2,
    ]


def test_verdicts_are_averaged_over_the_flips_that_have_one():
    first = summarise(ROWS).iloc[0]
    assert first[["judged_texts", "judge_agreement", "grammatical_rate"]].tolist() == [3, 2 / 3, 0.25]


def test_pairs_are_tested_on_the_texts_that_both_flip_and_corrected():
    tests = compare(ROWS).query("measure == 'word_edits'").set_index(["method", "other_method"])
    # Differences of 2, 1, 3 and 2 give t = 4.899 on 3 degrees of freedom, and p = 0.01628.
    assert tests.loc["a", "b"][["texts", "mean_difference", "p_value"]].tolist() == pytest.approx(
        [4, -2, 3 * 0.01628], 1e-3
    )
    assert tests.p_value["b", "c"] == 1
