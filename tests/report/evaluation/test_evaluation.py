import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import roc_auc_score

from isogloss.errors import UserError
from isogloss.report.evaluation.gold import read_gold
from isogloss.report.evaluation.rankings import coverage, evaluate, matched

NAMES = {"target": "US", "reference": "other"}


def gold_from(tmp_path, content):
    (tmp_path / "gold.csv").write_bytes(content.encode())
    return read_gold(str(tmp_path / "gold.csv"), NAMES, "utf-8-sig").to_dict()


@pytest.mark.parametrize(
    "content",
    [
        "expression\tside\ny'all come\ttarget\nnull\treference\n",
        "\ufeffMy list;;\r\n\r\nSide;Note;Expression\r\nU.S.;x; Y’all  come\r\n;;\r\nOTHER;;NULL\r\nother;;null\r\n",
        "expression,side\ny'all come,target\nboth,target\nnull,reference\nboth,reference",
    ],
)
def test_a_gold_list_is_read_as_people_save_it(tmp_path, content):
    assert gold_from(tmp_path, content) == {"y'all come": True, "null": False}


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("mom,target\nmum,reference", "needs a header"),
        ("", "needs a header"),
        ("expression,side\nmom,target\nmum,British", "Line 3 .* 'british'.* us, other, target, reference"),
        ("expression,side,side\nmom,target,reference", "two columns"),
    ],
)
def test_a_faulty_gold_list_is_refused_with_its_cause(tmp_path, content, message):
    with pytest.raises(UserError, match=message):
        gold_from(tmp_path, content)


def test_a_list_with_one_side_in_the_corpus_is_refused():
    frequent = pd.DataFrame({"occurrences": 9, "log_odds": 1.0}, ["mom"])
    with pytest.raises(UserError, match="1 of the target and 0 of the reference"):
        matched(pd.Series({"mom": True, "mum": False}, name="is_target"), frequent, pd.DataFrame(), None)


def test_what_the_table_lacks_counts_against_it_and_not_against_counting():
    gold = pd.Series({"mom": True, "gotten": True, "rare": True, "mum": False, "lift": False}, name="is_target")
    frequent = pd.DataFrame({"occurrences": 20, "log_odds": [3, 2, -3, -2]}, ["mom", "gotten", "mum", "lift"])
    scores = pd.DataFrame({"expression": ["mom", "lift", "mum"], "rank": [1, 2, 3], "score": [1, -1, -2]})
    rows = matched(gold, frequent, scores, None)
    assert coverage(rows) == {"target": 0.5, "reference": 1}
    assert {row["ranking"]: row["auc"] for row in evaluate(rows, 2, 0)} == {"rank": 0.5, "score": 0.5, "log_odds": 1}


def test_measures_and_intervals_agree_with_independent_ones():
    rng, is_target = np.random.default_rng(0), np.arange(300) % 2 == 0
    ours, rival = rng.normal(1.5 * is_target), rng.normal(0.3 * is_target)
    rows = pd.DataFrame({"is_target": is_target, "rank": ours, "log_odds": rival, "occurrences": np.arange(300) // 10})
    results = pd.DataFrame(evaluate(rows, k=50, seed=0)).set_index(["occurrences", "ranking"])
    rank, other = results.loc["all", "rank"], results.loc["all", "log_odds"]
    assert rank.auc == pytest.approx(roc_auc_score(is_target, ours))
    assert results.auc["under 10", "rank"] == pytest.approx(roc_auc_score(is_target[:100], ours[:100]))
    assert rank.target_precision == rows.nlargest(50, "rank").is_target.mean()
    assert rank.reference_precision == pytest.approx((~rows.nsmallest(50, "rank").is_target).mean())
    # DeLong's standard error.
    wins = ours[is_target, None] > ours[~is_target]
    error = np.sqrt((wins.mean(0).var() + wins.mean(1).var()) / 150)
    assert rank.auc_high - rank.auc_low == pytest.approx(2 * 1.96 * error, rel=0.12)
    assert 0 < other.auc_behind_rank_low < rank.auc - other.auc < other.auc_behind_rank_high
