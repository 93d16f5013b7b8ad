"""The generated dumps, and how a list is judged against them."""

import csv
import json
import random
from collections import Counter

import pandas as pd
import pytest
import zstandard

from isogloss.bench import scale
from isogloss.bench.scale.discoveries import COLUMNS, judged
from isogloss.bench.scale.dumps import dumps_in, write_dumps
from isogloss.bench.scale.people import COUNTRIES
from isogloss.config.loading import load_settings
from isogloss.corpus.grouping import Grouping
from isogloss.demo.phrasebook import FILLERS
from isogloss.errors import UserError

JANUARY, MONTH = 1_421_000_000, 30 * 86_400
SIDES = {flair: country.side for country in COUNTRIES for flair in country.flairs}


@pytest.fixture
def comments(tmp_path):
    rng, things = random.Random(0), [thing for thing in FILLERS["thing"] if thing.isalpha()]
    (folder := tmp_path / "comments").mkdir()
    for month in range(3):
        with (folder / f"{month}.csv").open("w", newline="") as file:
            for second in range(4000):
                body = "We saw the {} and the {},\nbut not my {} or your {}.".format(*rng.sample(things, 4))
                csv.writer(file).writerow(["pics", "t5_1", body, JANUARY + month * MONTH + second])
    return folder


def test_the_dumps_hold_the_plants_as_the_truth_says(comments, tmp_path):
    truth = write_dumps(comments, 11_000, tmp_path / "dumps", seed=0)
    rows = []
    for dump in dumps_in(tmp_path / "dumps"):
        with zstandard.open(dump, "rt") as lines:
            rows += map(json.loads, lines)
    assert (len(dumps_in(tmp_path / "dumps")), len(rows), truth["comments"]) == (3, 11_000, 11_000)
    sides = {row["author"]: SIDES[row["author_flair_text"]] for row in rows if row["author_flair_text"]}
    outputs = Counter(row["author"] for row in rows)
    assert len(sides) == len(outputs) == truth["authors"]
    assert max(outputs.values()) > 20 * pd.Series(outputs).median()
    assert 0.6 < sum(row["parent_id"].startswith("t1_") for row in rows) / len(rows) < 0.8

    uses, sizes = Counter(), Counter(sides[row["author"]] for row in rows)
    for plant in truth["plants"]:
        users = [sides[row["author"]] for row in rows if plant["expression"] in row["body"]]
        assert len(users) == plant["uses"]
        for side in users * (plant["odds"] == 4):
            uses[side == plant["side"]] += 1 / sizes[side]
    assert uses[True] / uses[False] == pytest.approx(4, rel=0.15)


def test_every_flair_puts_its_author_on_the_side_that_the_truth_has():
    grouping = Grouping(load_settings().groups)
    countries = {flair: grouping.resolve_flair(flair, "europe", None).group for flair in SIDES}
    assert {flair: {"US": 1, "GB": -1, "CA": -1, "AU": -1}.get(code, 0) for flair, code in countries.items()} == SIDES


def test_a_decoy_a_wrong_side_and_a_real_word_are_false_discoveries():
    plants = [("ba be", 4, 1, 30), ("da", 4, -1, 500), ("fa", 4, 1, 70), ("ga", 4, 1, 40), ("ka", 4, 1, 29)]
    plants += [("la", 2, 1, 900), ("ma", 1, 0, 900)]
    truth = [dict(zip(["expression", "odds", "side", "uses"], plant, strict=True)) for plant in plants]
    listed = [("ba be", 1, 0.01, "ba be"), ("the ba", 1, 0.01, "ba be"), ("da", 1, 0.01, "da"), ("fa", 1, 0.2, "fa")]
    listed += [("ma", 1, 0.01, "ma"), ("bad", 1, 0.01, "bad"), ("tea", 1, 0.9, "tea")]
    figures = judged(pd.DataFrame(listed, columns=COLUMNS), truth)
    assert (figures["planted"], figures["recall"], figures["recall_at_any_q"]) == (4, 1 / 4, 2 / 4)
    assert [figures[f"recall_from_{uses}_uses"] for uses in (30, 60, 120, 240)] == [1 / 2, 0, None, 0]
    assert (figures["false_discovery_rate"], figures["unfolded_false_discovery_rate"]) == (3 / 5, 3 / 4)


def test_mistakes_are_told_before_anything_runs(comments, tmp_path):
    with pytest.raises(UserError, match="is in use"):
        scale.run(str(comments), [], keep=comments)
    with pytest.raises(UserError, match="must be one of: counts"):
        scale.run(str(comments), [], until="ingest")
    with pytest.raises(UserError, match="holds no comments"):
        write_dumps(tmp_path, None, tmp_path / "dumps", 0)
    with pytest.raises(UserError, match="holds only 12,000 comments"):
        write_dumps(comments, 12_001, tmp_path / "dumps", 0)
    (comments / "3.csv").write_text("subreddit,id,body,time\n")
    with pytest.raises(UserError, match=r"3\.csv cannot be read near line 1"):
        write_dumps(comments, None, tmp_path / "dumps", 0)


@pytest.mark.slow
def test_the_benchmark_as_far_as_counts(comments, tmp_path):
    figures = scale.run(str(comments), [], until="counts", keep=tmp_path / "kept", month=True, small_size=4000)
    assert figures["growth"] == pytest.approx(figures["cpu_seconds"] / figures["small_cpu_seconds"])
    stages = [figures[f"{stage}_cpu_seconds"] for stage in ("ingest", "authors", "sentences", "counts")]
    assert 0 < min(stages) <= sum(stages) < figures["cpu_seconds"]
    assert 0 < figures["largest_task_share"] < max(stages) / figures["cpu_seconds"]
    assert 0 < figures["month_ingest_cpu_seconds"] < figures["month_cpu_seconds"]
    assert figures["recall_at_any_q"] == 1
    assert figures["false_discovery_rate"] <= 0.05 < figures["recall"]
    assert (tmp_path / "kept" / "study" / "tables" / "expression_counts").is_dir()
