import math
import random
import unicodedata
from collections import Counter
from datetime import date, timedelta

import pandas as pd
import pytest

from isogloss.findings.evidence import is_topical, p_values
from isogloss.pipeline import usage
from isogloss.words import tokens_of

COLUMNS = "author_id string, side string, text string, country string, subreddit string, day date"


def counted(spark, expressions, rows):
    sentences = usage.tokenized(spark.createDataFrame([(*row, None, None, None)[:6] for row in rows], COLUMNS))
    return usage.uses(spark.createDataFrame(pd.DataFrame({"expression": expressions})), sentences), sentences


def indexed(rows, *keys):
    return rows.toPandas().set_index(list(keys or ["expression"]))


def test_spark_and_python_cut_the_same_tokens(spark):
    # The two know different versions of Unicode, so only characters that both have for sure.
    known = [chr(code) for code in range(0x20000) if unicodedata.ucd_3_2_0.category(chr(code)) not in ("Cn", "Cs")]
    texts = [
        " ".join(f"a{c}b {c} a'{c} {c}'s a's{c}" for c in known[at : at + 500]) for at in range(0, len(known), 500)
    ]
    rng, pieces = random.Random(0), [*"aSé'’_ 1²-😀\xad\xa0\u0301\n", "'s", "'LL", "n't"]
    texts += ["x" * 20_000, *("".join(rng.choices(pieces, k=12)) for _ in range(2000))]
    found = usage.tokenized(spark.createDataFrame(pd.DataFrame({"text": texts}))).collect()
    assert [tuple(row.words) for row in found] == list(map(tokens_of, texts))
    assert tokens_of("Jose\u0301's co\xadop can't\xa0go") == ("Jose\u0301", "'s", "co\xadop", "can't", "go")


def test_usage_counts_whole_words_in_every_sentence(spark):
    rows = [
        ("ann", "target", "Uncle SAM'S uncle can't, Uncle Sam can", "US"),
        ("bob", "target", "A well-known Samuel", "US"),
        ("cat", "reference", "My uncle", "GB"),
    ]
    used = counted(spark, ["uncle", "uncle sam", "sam's", "can", "can't", "well-known"], rows)
    sides = indexed(usage.by_side(*used))
    assert sides.target_count.to_dict() == {
        "uncle": 3,
        "uncle sam": 2,
        "sam's": 1,
        "can": 1,
        "can't": 1,
        "well-known": 1,
    }
    assert sides.reference_count.sum() == sides.reference_count["uncle"] == 1
    assert sides.loc["uncle", ["target_authors", "reference_authors"]].tolist() == [1, 1]
    # Of the three that do not start a sentence, one has a capital.
    assert (sides.titled_share["uncle"], sides.upper_share["sam's"]) == (pytest.approx(1 / 3), 1)
    # 14 and 2 tokens; the prior adds 0.4 to this word and 1.6 in all.
    z = (math.log(3.4 / 12.2) - math.log(1.4 / 2.2)) / math.sqrt(1 / 3.4 + 1 / 1.4)
    assert sides.log_odds_z["uncle"] == pytest.approx(z)
    rates = indexed(usage.by_country(*used), "expression", "country").per_million["uncle"]
    assert rates.to_dict() == pytest.approx({"US": 3e6 / 14, "GB": 1e6 / 2})


def test_neither_one_loud_author_nor_a_talkative_side_is_evidence(spark):
    rng, rows = random.Random(0), [("target0", "target", "zounds " * 300)]
    for side, talkative in [("target", 160), ("reference", 40)]:
        for number in range(200):
            # A word is as likely "weather" on either side.
            words = rng.choices(["weather", "filler"], [1, 49], k=100 if number < talkative else 4)
            own = "mom" if side == "target" and number % 5 == 0 else "dad"
            rows.append((f"{side}{number}", side, " ".join([*words, own])))
    sides = indexed(usage.by_side(*counted(spark, ["zounds", "weather", "mom"], rows)))
    p = pd.Series(p_values(sides), sides.index)
    assert sides.log_odds_z["zounds"] > 3
    assert sides.target_authors["weather"] > 3 * sides.reference_authors["weather"]
    assert min(p["zounds"], p["weather"]) > 0.2
    assert p["mom"] < 1e-5


def test_a_topic_is_a_small_subreddit_or_any_seven_days(spark):
    rows, start = [], date(2020, 1, 1)
    for number in range(200):
        subreddit = "Seattle" if number % 10 == 0 else "USA"
        words = ["usual", "ferry" * (subreddit == "Seattle"), "storm" * (2 <= number < 9)]
        rows.append((f"a{number}", "target", " ".join(words), "US", subreddit, start + timedelta(number)))
        # As in a crawl, everyone has been in the one place where they were found, and much more elsewhere.
        rows.append((f"a{number}", "target", "usual", "US", "seed", None))
        rows.append((f"a{number}", "target", "usual " * 20, "US", "USA", None))
    used = counted(spark, ["usual", "ferry", "storm"], [*rows, ("b", "reference", "usual", "GB")])
    terms = indexed(usage.by_side(*used)).join(indexed(usage.busiest_places(*used)))
    assert terms.place[is_topical(terms)].to_dict() == {"ferry": "r/seattle", "storm": "week of 2020-01-02"}


def test_frequent_sequences_and_spans_are_what_python_finds(spark):
    rng = random.Random(0)
    texts = [" ".join(rng.choices(["😀", "Sam's", "sam", "a.b", "É", "(é"], k=rng.randint(1, 9))) for _ in range(80)]
    runs = Counter(
        words[start : start + length]
        for words in (tokens_of(text.lower()) for text in texts)
        for length in (1, 2, 3)
        for start in range(len(words) - length + 1)
    )
    sentences = spark.createDataFrame(pd.DataFrame({"text": sorted(set(texts))}))
    everything = usage.tokenized(spark.createDataFrame(pd.DataFrame({"text": texts})))
    assert usage.frequent_sequences(everything, 5, longest=3) == sum(count >= 5 for count in runs.values())
    spans = usage.first_spans(spark.createDataFrame(pd.DataFrame({"expression": ["a.b", "(é"]})), sentences).collect()
    expected = {(text, e, text.find(e), text.find(e) + len(e)) for text in texts for e in ("a.b", "(é") if e in text}
    assert {(row.text, row.expression, row.start_char, row.end_char) for row in spans} == expected
