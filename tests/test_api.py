"""`isogloss.mine` and `Study`, as a notebook uses them."""

import json
import re
import subprocess
import sys

import pandas as pd
import polars as pl
import pyarrow.parquet as pq
import pytest

import isogloss as package
from isogloss.pipeline.hosting import as_files
from isogloss.pipeline.stages.scores import groups
from isogloss.workspace.folder import Workspace
from support import ROOT, everything_stored, read_table, tiny_corpus, with_token_count

SIDES = {"text": "Review", "group": "country", "target": "US", "reference": ["GB"], "author": "who", "until": "counts"}


@pytest.fixture
def reviews(tmp_path):
    rows = pd.read_json(tiny_corpus(tmp_path / "in.ndjson", marked=True), lines=True)
    rows = rows.rename(columns={"body": "Review", "author": "who"})
    return rows.assign(who=rows.who.str.replace("user", "secretname"), odd=[[1], "a", None] * 401)


def test_each_kind_of_frame_gives_one_study_and_the_hosts_session_is_left_alone(spark, reviews, tmp_path):
    own = spark.range(5).cache()
    spark.conf.set("spark.sql.session.timeZone", "Asia/Tokyo")
    before, out, plain = spark.conf.getAll, tmp_path / "study", reviews.drop(columns="odd")
    try:
        study = package.mine(reviews, out=out, **SIDES)
        made = read_table(out, "runs").stage.tolist()
        for frame in (pl.from_pandas(plain).lazy(), spark.createDataFrame(plain)):
            assert package.mine(frame, out=out, **SIDES).expressions.equals(study.expressions)
        assert spark.getActiveSession().conf.get("spark.sql.session.timeZone") == "Asia/Tokyo"
        assert (spark.conf.getAll, own.storageLevel.useMemory) == (before, True)
    finally:
        spark.conf.set("spark.sql.session.timeZone", "UTC")
        own.unpersist()
    assert sorted(read_table(out, "runs").stage) == sorted([*made, "ingest", "ingest"])
    assert {side: rows.expression.item() for side, rows in study.top_expressions(1).items()} == {
        "target": "mom",
        "reference": "mum",
    }
    assert "secretname" not in everything_stored(out)
    assert (">mum<" in study._repr_html_(), study.pairs.empty, "AUC" in study.methods()) == (True, True, False)
    with pytest.raises(package.UserError, match="only counts"):
        study.report()
    package.mine(reviews, out=out, **SIDES | {"target": "GB", "reference": "US"})
    with pytest.raises(package.UserError, match="has replaced this study"):
        study.plot()


@pytest.mark.usefixtures("spark")
def test_a_mistake_is_an_exception_and_leaves_no_name_behind(reviews, tiny_study, tmp_path):
    mistakes = [
        (reviews, SIDES | {"text": "nope"}, "^The DataFrame has no column 'nope'"),
        (reviews, SIDES | {"reference": None}, "Give target= and reference="),
        (reviews, SIDES | {"settings": {"scoring.min_cuont": 3}}, "Did you mean 'min_count'"),
        (reviews.head(0), SIDES, "has no rows"),
        ({"a": 1}, SIDES, "The data is a dict"),
        (reviews, SIDES | {"out": tiny_study}, "has posts from files"),
    ]
    for data, arguments, message in mistakes:
        with pytest.raises(package.UserError, match=message):
            package.mine(data, **{"out": tmp_path / "out"} | arguments)
    assert "secretname" not in everything_stored(tmp_path / "out")


def test_a_frames_nested_values_long_ids_and_index_reach_the_reader_as_they_are(tmp_path):
    rows = {"user": [{"screen_name": "a"}, None], "id": [2**62 + 1, None]}
    odd = pd.DataFrame(rows | {"id": pd.array(rows["id"], "Int64"), "text": ["cut \ud83d", None]})
    for frame in (pl.DataFrame(rows), odd.set_index("id"), odd.set_index("id", drop=False)):
        with as_files(frame, Workspace(tmp_path)) as folder:
            assert pq.read_table(folder, columns=list(rows)).to_pydict() == rows


def test_an_author_with_two_values_is_of_the_commoner(job):
    people = [(f"{place}{number}", place) for place in ("GB", "CA") for number in range(25)]
    rows = [(author, place, "my mum" if place == "GB" else "my mom", None) for author, place in people]
    rows = [*rows, rows[0], ("GB0", "CA", "my mum", None)]
    sentences = with_token_count(
        job.spark.createDataFrame(rows, "author_id string, country string, text string, stratum int")
    )
    terms = job.spark.createDataFrame([("mum", 1.0), ("mom", 1.0)], "expression string, score double")
    found = groups.ranked(job, terms, sentences).select("group", "expression", "authors", "other_authors").collect()
    assert sorted(map(tuple, found)) == [("CA", "mom", 25, 0), ("GB", "mum", 25, 0)]


def test_the_import_loads_nothing_heavy_and_the_version_is_cited(isogloss):
    program = "import sys, isogloss; print(*(name for name in sys.modules if name.startswith(('isogloss', 'pandas'))))"
    assert subprocess.check_output([sys.executable, "-c", program], text=True).split() == ["isogloss"]
    assert isogloss("--version").out == f"isogloss {package.__version__}\n"
    assert f"\nversion: {package.__version__}\n" in (ROOT / "CITATION.cff").read_text()


@pytest.mark.parametrize("expression", ["mum", "Parking  LOT", "does anyone know if my old", "zebra"])
def test_a_concordance_has_every_line_that_a_regular_expression_finds(demo, expression):
    study, sentences = package.Study.at(demo), read_table(demo, "sentences")
    pattern = re.compile(rf"\b{' '.join(expression.split())}\b", re.IGNORECASE)
    expected = [(row.sentence_id, row.text) for row in sentences.itertuples() for _ in pattern.finditer(row.text)]
    lines = study.concordance(expression)
    assert sorted(zip(lines.sentence_id, lines.left + lines.keyword + lines.right, strict=True)) == sorted(expected)
    assert bool(expected) == (expression != "zebra")
    assert (
        study.usage(expression).occurrences.sum()
        == study.usage(expression, by_year=True).occurrences.sum()
        == len(expected)
    )
    after = pd.Series([line.split()[0].lower() for line in lines.right if re.match(r" \w+ ", line)], dtype=object)
    assert set(after.value_counts().index[:1]) <= set(study.neighbours(expression).word)


def test_usage_is_the_tables_and_the_command_aligns_the_lines(demo, isogloss):
    ours = package.Study.at(demo).usage("mum").set_index("group")
    table = read_table(demo, "expression_usage").query("expression == 'mum'").set_index("country")
    for column in ("occurrences", "authors", "per_million"):
        assert ours[column][table.index].tolist() == pytest.approx(table[column].tolist())
    lines = isogloss("lookup", demo, "mum").out.split("\n\n")[-1].splitlines()
    assert len(lines) == ours.occurrences.sum()
    assert {line[51:54].lower() for line in lines} == {"mum"}
    rows = list(map(json.loads, isogloss("lookup", demo, "mum", "--format", "json").out.splitlines()))
    assert (len(rows), rows[0]["keyword"].lower()) == (len(lines), "mum")


def test_each_group_is_ranked_against_the_others(demo):
    groups, usage = package.Study.at(demo).groups, read_table(demo, "expression_usage")
    assert set(groups.group) == {"US", "GB", "CA", "AU"}
    assert (groups.groupby("group")["rank"].max() == groups.groupby("group").size()).all()
    mom = groups.query("group == 'US' and expression == 'mom'").iloc[0]
    authors = usage.query("expression == 'mom'").set_index("country").authors
    assert (mom.authors, mom.other_authors, mom["rank"] < 20) == (authors["US"], authors.drop("US").sum(), True)
