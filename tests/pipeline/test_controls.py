"""`groups.control`, on a generated corpus in which each side mostly stays in its own town."""

import random

import pytest

from isogloss.demo.phrasebook import FILLERS
from support import (
    BY_COUNTRY_COLUMN,
    everything_stored,
    read_metrics,
    read_table,
    set_options,
    tiny_settings,
    write_ndjson,
)

pytestmark = pytest.mark.usefixtures("spark")
# The US's share of each town's authors, the word that goes with the town, and the year of its posts.
TOWNS = {"Seaside": (0.85, "beach", 2010), "Capital": (0.15, "museum", 2011)}


def stays(towns=TOWNS, **more):
    rng, things = random.Random(0), [thing for thing in FILLERS["thing"] if thing.isalpha()]
    for author in range(800):
        town = list(towns)[author % 2]
        share, sight, year = towns[town]
        country, own = ("US", "mom") if rng.random() < share else ("GB", "mum")
        for _ in range(3):
            words = [*rng.sample(things, 3), rng.choice([own, "dog"]), rng.choice([sight, "room"])]
            place = {"Town": rng.choice([town, f" {town.upper()}"]), "created_utc": f"{year}-05-01"}
            row = {"author": f"user{author}", "country": country, "body": " ".join(words), **place}
            yield row | {name: row[column].strip() for name, column in more.items()}


def run(isogloss, tmp_path, rows, *settings, until="counts"):
    file = write_ndjson(tmp_path / "in.ndjson", rows)
    return isogloss(
        "run", file, "--out", tmp_path / "out", "--until", until, *set_options([*BY_COUNTRY_COLUMN, *settings])
    )


def backed(tmp_path):
    return set(read_table(tmp_path / "out", "expression_counts").query("q_value < 0.05").expression)


def test_a_planted_confound_leaves_the_evidence_and_the_scores(isogloss, tmp_path, tiny_encoder):
    assert run(isogloss, tmp_path, stays()).code == 0
    assert {"beach", "museum", "mom", "mum"} <= backed(tmp_path)

    quick = ["phrases.method=ngrams", "phrases.max_ngram=1", "scoring.sampler=null", "filter.neutral_share=0.3"]
    result = run(
        isogloss, tmp_path, stays(), *tiny_settings(tiny_encoder), *quick, "groups.control=town", until="scores"
    )
    assert "Held fixed: town" in result.err, result.err
    assert {word for word in backed(tmp_path) if " " not in word} == {"mom", "mum"}
    score = read_table(tmp_path / "out", "expression_scores").set_index("expression").score
    # Uncontrolled, the town's word has log odds of 1.7.
    assert score[["beach", "museum"]].abs().max() < 0.5 < min(score["mom"], -score["mum"])
    sentences = read_table(tmp_path / "out", "sentences")
    shares = (sentences.side == "target")[sentences.matched].groupby(sentences.stratum).mean()
    assert shares.tolist() == pytest.approx([(sentences.side == "target").mean()] * 2, abs=0.01)
    assert "seaside" not in everything_stored(tmp_path / "out/tables").lower()


@pytest.mark.parametrize("control", ["thread", "year", "[Town, year]"])
def test_a_thread_or_a_year_can_be_held_fixed(isogloss, tmp_path, control):
    rows = (row | {"link_id": row["link_id"].lower()} for row in stays(link_id="Town"))
    assert run(isogloss, tmp_path, rows, f"groups.control={control}", until="sentences").code == 0
    sentences = read_table(tmp_path / "out", "sentences")
    assert sentences[sentences.text.str.contains("beach")].stratum.nunique() == 1 < sentences.stratum.nunique() == 2


def test_the_subreddit_is_held_fixed_unasked_only_where_the_sides_share_subreddits(isogloss, tmp_path):
    shared = {"Seaside": (0.7, "beach", 2010), "Capital": (0.3, "museum", 2011)}
    cases = [(shared, "Town", "null", True), (shared, "Town", "none", False), (shared, "country", "null", False)]
    for towns, column, control, is_held in cases:
        result = run(isogloss, tmp_path, stays(towns, subreddit=column), f"groups.control={control}", until="sentences")
        assert ("control: subreddit" in read_metrics(tmp_path / "out", "sentences")) == is_held, result.err


@pytest.mark.parametrize(
    ("control", "reason"),
    [
        ("Country", "'country' makes the sides"),
        ("land", "The sides hardly meet in any land"),
        ("hotel", "has no column 'hotel'. Check groups.control"),
        ("town,blank", "holds 'blank' fixed, but"),
        ("thread", "sentences have none. Check input.thread_column"),
    ],
)
def test_a_control_that_leaves_nothing_to_compare_is_refused(isogloss, tmp_path, control, reason):
    result = run(
        isogloss, tmp_path, (row | {"blank": ""} for row in stays(land="country")), f"groups.control={control}"
    )
    assert (result.code, reason in result.err) == (2, True), result.err
