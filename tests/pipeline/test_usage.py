import math

import pandas as pd
import pytest

from isogloss.pipeline.usage import usage_by_side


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
