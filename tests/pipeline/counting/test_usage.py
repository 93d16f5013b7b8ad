import math
import random
from datetime import date, timedelta

import pandas as pd
import pytest
from pyspark.sql import functions as F
from scipy.stats import norm

from isogloss.findings.evidence import is_topical, leans, p_values
from isogloss.pipeline.counting import usage
from isogloss.pipeline.counting.evidence import by_group, by_side
from support import with_token_count

COLUMNS = "author_id string, side string, text string, country string, subreddit string, day date, stratum int"


def counted(spark, expressions, rows):
    sentences = with_token_count(spark.createDataFrame([(*row, None, None, None, None)[:7] for row in rows], COLUMNS))
    return spark.createDataFrame(pd.DataFrame({"expression": expressions})), sentences


def placed(expressions, sentences):
    return usage.by_author_and_place(expressions, sentences), sentences


def indexed(rows, *keys):
    return rows.toPandas().set_index(list(keys or ["expression"]))


def test_usage_counts_whole_words_in_every_sentence(spark):
    rows = [
        ("ann", "target", "Uncle SAM'S uncle can't, Uncle Sam can", "US"),
        ("bob", "target", "A well-known Samuel", "US"),
        ("cat", "reference", "My uncle", "GB"),
    ]
    used = counted(spark, ["uncle", "uncle sam", "sam's", "can", "can't", "well-known"], rows)
    sides = indexed(by_side(*used))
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
    assert sides.titled_share["uncle"] == pytest.approx(1 / 3)
    assert math.isnan(sides.upper_share["sam's"])
    # 14 and 2 tokens; the prior adds 0.4 to this word and 1.6 in all.
    z = (math.log(3.4 / 12.2) - math.log(1.4 / 2.2)) / math.sqrt(1 / 3.4 + 1 / 1.4)
    assert sides.log_odds_z["uncle"] == pytest.approx(z)
    rates = indexed(usage.by_country(*placed(*used)), "expression", "country").per_million["uncle"]
    assert rates.to_dict() == pytest.approx({"US": 3e6 / 14, "GB": 1e6 / 2})


def test_neither_one_loud_author_nor_a_talkative_side_is_evidence(spark):
    rng, rows = random.Random(0), [("target0", "target", "zounds " * 300)]
    for side, talkative in [("target", 160), ("reference", 40)]:
        for number in range(200):
            # A word is as likely "weather" on either side.
            words = rng.choices(["weather", "filler"], [1, 49], k=100 if number < talkative else 4)
            own = "mom" if side == "target" and number % 5 == 0 else "dad"
            rows.append((f"{side}{number}", side, " ".join([*words, own])))
    sides = indexed(by_side(*counted(spark, ["zounds", "weather", "mom"], rows)))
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
    terms = indexed(by_side(*used)).join(indexed(usage.busiest_places(*placed(*used))))
    assert terms.place[is_topical(terms)].to_dict() == {"ferry": "r/seattle", "storm": "week of 2020-01-02"}


def test_the_busiest_place_has_the_votes_that_counting_them_all_gives(spark):
    rng, words = random.Random(0), [f"word{number}" for number in range(60)]
    rows = [
        (f"a{rng.randrange(40)}", "target", f"word{int(60 ** rng.random()) - 1}", "US", f"s{rng.randrange(5)}", None)
        for _ in range(300)
    ]
    table = pd.DataFrame(rows, columns=["author", "side", "word", "country", "subreddit", "day"])
    table["vote"] = 1 / table.groupby(["word", "author"]).word.transform("size")
    most, users = (
        table.groupby(["word", "subreddit"]).vote.sum().groupby("word").max(),
        table.groupby("word").author.nunique(),
    )
    used = placed(*counted(spark, words, rows))
    assert 5 < len(expected := most[most > users / 2 + 1e-6]) < len(most) - 5
    assert indexed(usage.busiest_places(*used)).place_authors.to_dict() == pytest.approx(expected.to_dict())
    assert indexed(usage.by_country(*used)).authors.to_dict() == users.to_dict()


def test_within_strata_the_lean_is_mantel_and_haenszels(spark):
    # For each stratum: the target's authors and its users, then the reference's.
    tables = [(900, 90, 100, 5), (200, 40, 800, 70), (500, 10, 500, 8), (300, 200, 0, 0)]
    rows = [
        (f"{side}{stratum} {number}", side, "word" if number < users else "other", None, None, None, stratum)
        for stratum, table in enumerate(tables)
        for side, authors, users in [("target", *table[:2]), ("reference", *table[2:])]
        for number in range(authors)
    ]
    terms = indexed(by_side(*counted(spark, ["word"], rows)))
    ratio = sum(a * m / (n + m) for n, a, m, _ in tables) / sum(b * n / (n + m) for n, _, m, b in tables)
    excess = sum(a - (a + b) * n / (n + m) for n, a, m, b in tables)
    variance = sum((a + b) * n * m / (n + m) ** 2 for n, a, m, b in tables)
    assert leans(terms, 1e-9).lean["word"] == pytest.approx(math.log(ratio))
    assert norm.isf(p_values(terms)[0] / 2) == pytest.approx(excess / math.sqrt(variance), rel=0.15)
    assert terms.target_authors["word"] == 340


def test_an_author_who_uses_a_word_in_many_strata_counts_once(spark):
    people = [(f"{side}{number}", side) for side in ("target", "reference") for number in range(10)]
    rows = [(*one, "word" if one[0] < "target3" and one[1] == "target" else "other") for one in people]
    terms = indexed(
        by_side(*counted(spark, ["word"], [(*row, None, None, None, at) for row in rows for at in range(6)]))
    )
    assert terms.target_effective["word"] == pytest.approx(3)


def test_groups_in_one_pass_are_each_as_the_target_against_all_the_rest(spark):
    rng, words, countries = random.Random(0), ["mum", "Mom", "the", "arvo"], ["GB", "CA", "AU", None]
    texts = ((rng.randrange(60), " ".join(rng.choices(words, k=rng.randint(1, 6)))) for _ in range(300))
    rows = [(f"{who}", None, text, countries[who % 4], None, None, rng.randrange(2)) for who, text in texts]
    expressions, sentences = counted(spark, ["mum", "mom", "the arvo"], rows)
    together = indexed(by_group(expressions, sentences, "country", ["GB", "CA"]), "group", "expression").sort_index()
    side = F.when(F.col("country") == "CA", "target").otherwise("reference")
    alone = indexed(by_side(expressions, sentences.withColumn("side", side))).sort_index()
    pd.testing.assert_frame_equal(together.loc["CA"], alone)
    assert together.target_count["GB", "mum"] == sum(row[2].split().count("mum") for row in rows if row[3] == "GB")
