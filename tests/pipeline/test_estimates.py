import math

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from isogloss.pipeline.estimates import spread_budget, summarise
from isogloss.pipeline.usage import usage_by_side


def occurrences_of(expression, per_author):
    authors = [f"a{author}" for author, count in enumerate(per_author) for _ in range(count)]
    return [(expression, author, f"s{i}", 0, len(authors)) for i, author in enumerate(authors)]


def spread(job, rows, budget):
    columns = "expression string, author_id string, sentence_id string, start_char int, occurrences bigint"
    return spread_budget(job, job.spark.createDataFrame(rows, columns), budget).toPandas()


def test_each_expression_gets_its_budget_shared_among_authors_by_their_use(job):
    chosen = spread(job, occurrences_of("common", [40, 10, 10, 10, 10]) + occurrences_of("rare", [1, 1, 1]), budget=8)
    common, rare = (chosen[chosen.expression == name] for name in ("common", "rare"))
    assert common.groupby("author_id").draws.sum().tolist() == [4, 1, 1, 1, 1]
    assert sorted(rare.draws) == [2, 3, 3]


def test_every_occurrence_is_as_likely_to_be_drawn(job):
    chosen = spread(job, [row for i in range(600) for row in occurrences_of(f"e{i}", [7, 2, 1])], budget=3)
    assert (chosen.sentence_id.value_counts() / 600).tolist() == pytest.approx([0.3] * 10, abs=0.06)


def test_the_interval_treats_authors_as_the_units(spark):
    values = [1.0, 2.5, 0.5, 4.0, 3.0]
    rows = [("once", f"a{i}", value, f"text {value}") for i, value in enumerate(values)]
    rows += [("repeated", f"a{i}", -value, f"text {value}") for i, value in enumerate(values) for _ in range(4)]
    rows += [("alone", "a0", 1.0, "x"), ("alone", "a0", 2.0, "y")]
    frame = spark.createDataFrame(rows, "expression string, author_id string, score double, text string")
    summary = summarise(frame).toPandas().set_index("expression")
    low, high = stats.ttest_1samp(values, 0).confidence_interval()
    assert summary.loc["once"].tolist() == pytest.approx([2.2, low, high, "text 4.0"])
    # Saying the same thing four times must not narrow it.
    assert summary.loc["repeated"].tolist() == pytest.approx([-2.2, -high, -low, "text 4.0"])
    assert np.isnan(summary.loc["alone"].score_low)


def test_usage_counts_whole_words_in_every_sentence(spark):
    sentences = [
        ("target", "Uncle Sam's uncle can't, Uncle Sam can"),
        ("target", "A well-known Samuel"),
        ("reference", "My uncle"),
    ]
    expressions = pd.DataFrame({"expression": ["uncle", "uncle sam", "sam's", "can", "can't", "well-known"]})
    frames = spark.createDataFrame(expressions), spark.createDataFrame(sentences, "side string, text string")
    usage = usage_by_side(*frames).toPandas().set_index("expression")
    assert usage.target_count.to_dict() == {
        "uncle": 3,
        "uncle sam": 2,
        "sam's": 1,
        "can": 1,
        "can't": 1,
        "well-known": 1,
    }
    assert usage.reference_count.sum() == usage.reference_count["uncle"] == 1
    # 14 and 2 tokens; the prior adds 0.4 to this word and 1.6 in all.
    z = (math.log(3.4 / 12.2) - math.log(1.4 / 2.2)) / math.sqrt(1 / 3.4 + 1 / 1.4)
    assert usage.log_odds_z["uncle"] == pytest.approx(z)
