"""A workspace that commit a827e33 wrote, in format 1. make_format_1.py tells what is in it."""

import json
import tarfile
from pathlib import Path

import pandas as pd
import pytest
from deltalake import write_deltalake
from pyspark.sql import functions as F

from isogloss.pipeline.erasure import tombstones
from isogloss.workspace.folder import Workspace
from isogloss.workspace.settings import settings_for
from support import (
    BY_COUNTRY_COLUMN,
    MINILM,
    everything_stored,
    lost,
    plant_strangers,
    read_table,
    scores_of,
    set_options,
    table_versions,
)


@pytest.fixture
def old(tmp_path):
    with tarfile.open(Path(__file__).with_name("format-1.tar.xz")) as archive:
        archive.extractall(tmp_path, filter="data")
    assert not (tmp_path / "study/isogloss-workspace.json").exists()
    return tmp_path / "study"


def test_its_settings_are_recovered(old):
    settings = settings_for(Workspace(old), None, [])
    groups = settings.groups
    assert (groups.by, groups.column, groups.target.name, groups.reference.values) == (
        "column",
        "shore",
        "West",
        ["east"],
    )
    assert (settings.seed, settings.filter.epochs, settings.scoring.sampler, settings.phrases.max_ngram) == (
        5,
        5,
        None,
        1,
    )
    assert (Path(settings.filter.encoder).is_absolute(), Path(settings.filter.encoder).name) == (True, "encoder")


def test_a_run_that_was_taken_up_counts_and_a_last_slip_does_not(old):
    before, runs = settings_for(Workspace(old), None, []), read_table(old, "runs").sort_values("started_at")
    # The run fails in the filter, and another finishes it. A third has a mistyped value.
    is_late = runs.stage.isin(["filter", "classifier", "phrases", "scores"])
    runs["run_id"] = is_late.map({False: "first", True: "second"})
    slip = runs[runs.stage == "ingest"].tail(1).assign(run_id="third", started_at=pd.Timestamp.now("UTC"))
    slip["settings"] = slip.settings.str.replace("east", "eats")
    failures = [runs.head(1).assign(status="failed"), slip.assign(status="failed")]
    write_deltalake(old / "tables/runs", pd.concat([runs, slip, *failures], ignore_index=True), mode="overwrite")
    assert settings_for(Workspace(old), None, []) == before


@pytest.mark.usefixtures("spark")
@pytest.mark.parametrize("until", ["sentences", pytest.param("scores", marks=pytest.mark.slow)])
def test_sql_check_report_forget_and_run_work_on_it(old, isogloss, until):
    def succeeds(*arguments):
        result = isogloss(*arguments)
        assert result.code == 0, result.err
        return result

    strangers, versions = plant_strangers(old), table_versions(old)
    counts = " UNION ALL ".join(f"SELECT '{name}' AS name, count(*) AS n FROM {name}" for name in versions)
    rows = map(json.loads, succeeds("sql", old, counts, "--format", "json").out.splitlines())
    assert {row["name"]: row["n"] for row in rows} == {name: len(read_table(old, name)) for name in versions}
    assert "[mom]" in succeeds("check", old, "my mom has a kettle").out
    succeeds("report", old)
    assert "West" in (old / "report/index.html").read_text()
    assert table_versions(old) == versions

    before = read_table(old, "comments").set_index("id").sort_index()
    assert len(before) == 792
    assert succeeds("forget", old, "--author", "writer1").out.startswith("Erased 8 posts")
    assert before.author_id["p1"] not in everything_stored(old)

    # Its input file is gone, and its encoder has moved. All other settings are its own.
    models = set(old.glob("models/*/*/model.safetensors"))
    result = succeeds("run", "--out", old, "--until", until, "--set", f"filter.encoder={old.parent / 'encoder'}")
    after = read_table(old, "comments").set_index("id").sort_index()
    pd.testing.assert_frame_equal(after[before.columns], before[before.author_id != before.author_id["p1"]])
    assert lost(strangers) == []
    if until != "scores":
        return
    assert "Most typical of West" in result.out
    assert scores_of(old).score["mom"] > 0 > scores_of(old).score["mum"]
    assert (len(models), [model for model in models if model.exists()]) == (2, [])

    succeeds("run", old.parent / "posts.ndjson", "--out", old, "--until", "ingest")
    assert set(read_table(old, "comments").id) == set(after.index)
    assert lost(strangers) == []


def test_what_format_1_forgot_stays_barred_though_it_is_now_read_otherwise(job, isogloss, tmp_path_factory):
    file = tmp_path_factory.mktemp("input") / "posts.csv"
    rows = [",ann_1,US,Fish &amp; chips with @bob_2 and u/cat_3", "7,ann_1,US,Yours truly ann_1 (a@b.example)"]
    file.write_text("\n".join(["id,user_id,country,text", *rows, "8,ann_1,US,stays &amp; stays"]))
    # The first two rows as a827e33 stored them, under a secret of zeros.
    stored = job.tables.frame(
        "comments", [{"id": "7", "author_id": "8f252ce91f667384ed9729dd", "body": "Yours truly ann_1 (a@b.example)"}]
    )
    keys = F.array(tombstones.post_key(F.lit("e6be640a753bbe7e9920")), tombstones.namesake_key())
    job.workspace.secret_file.write_text("00" * 32)
    job.tables.stage_addition("forgotten", stored.select(F.explode(keys).alias("key")))
    job.tables.commit()

    result = isogloss("run", file, "--out", job.workspace.root, "--until", "ingest", *set_options(BY_COUNTRY_COLUMN))
    assert result.code == 0, result.err
    assert read_table(job.workspace.root, "comments").body.tolist() == ["stays & stays"]


def test_a_study_on_the_default_encoder_follows_the_new_defaults_and_another_keeps_its_method(old):
    own = settings_for(Workspace(old), None, [])
    assert (own.filter.layers, own.phrases.candidates, own.scoring.min_count) == (None, "kept", 10)
    runs = read_table(old, "runs")
    runs["settings"] = runs.settings.str.replace(r'"encoder": "[^"]*encoder"', f'"encoder": "{MINILM}"', regex=True)
    write_deltalake(old / "tables/runs", runs, mode="overwrite")
    usual = settings_for(Workspace(old), None, [])
    assert (usual.filter.layers, usual.phrases.candidates, usual.scoring.min_count) == (2, "counts", 5)
    assert (usual.filter.epochs, usual.scoring.budget) == (own.filter.epochs, own.scoring.budget)
