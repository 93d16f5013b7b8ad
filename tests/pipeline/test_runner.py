"""Whole runs with a tiny encoder."""

import json
import re
import shutil
import subprocess
import time
from contextlib import suppress

import pandas as pd
import psutil
import pytest
import torch
from deltalake import DeltaTable
from safetensors.torch import load_file

from isogloss.results import CHANCE_METRIC
from isogloss.study import Study
from support import (
    AWKWARD,
    DISTILBERT,
    ISOGLOSS,
    read_table,
    scores_of,
    set_options,
    table_versions,
    tiny_corpus,
    tiny_settings,
)

pytestmark = pytest.mark.usefixtures("spark")


@pytest.fixture
def run(isogloss, tiny_encoder):
    def run(file, out, *overrides, until="scores"):
        options = set_options([*tiny_settings(tiny_encoder), "scoring.sampler=null", *overrides])
        result = isogloss("run", file, "--out", out, "--until", until, *options)
        assert result.code == 0, result.err
        return result

    return run


def test_a_finished_study_holds_what_was_planted(made_tiny_study):
    scores = scores_of(made_tiny_study).score
    assert scores["mom"] > 0 > scores["mum"]
    usage = read_table(made_tiny_study, "expression_usage").set_index("expression")
    assert (usage.country["mom"], usage.country["mum"]) == ("US", "GB")
    kept = read_table(made_tiny_study, "filtered_sentences").merge(read_table(made_tiny_study, "sentences"))
    calibrated, shares = (rows.groupby("side").kept.mean() for rows in (kept.query("split == 'validation'"), kept))
    assert calibrated["target"] == pytest.approx(calibrated["reference"], abs=0.04)
    assert shares.max() < 2 * shares.min()


@pytest.mark.slow
def test_partitions_and_batch_size_change_nothing_and_a_new_min_count_trains_nothing(tiny_study, isogloss):
    before = scores_of(tiny_study)
    least = int(before.occurrences.median())
    changes = [f"scoring.min_count={least}", "runtime.partitions=3", "runtime.batch_tokens=200"]
    assert re.findall(r"(\w+): running", isogloss("run", "--out", tiny_study, *set_options(changes)).err) == [
        "counts",
        "phrases",
        "scores",
    ]
    pd.testing.assert_series_equal(scores_of(tiny_study).score, before.score[before.occurrences >= least], atol=1e-4)


def test_a_run_that_is_killed_in_training_goes_on_to_the_same_tables(tiny_study, isogloss, tmp_path):
    calm = shutil.copytree(tiny_study, tmp_path / "calm")
    options = ["--until", "classifier", "--set", "classifier.learning_rate=0.001"]
    assert isogloss("run", "--out", calm, *options).code == 0

    versions = table_versions(tiny_study)
    process = subprocess.Popen(
        [ISOGLOSS, "run", "--out", tiny_study, *options, "--set", "runtime.checkpoint_seconds=0"]
    )
    while not any(tiny_study.glob("models/classifier/*.training/checkpoint.pt")):
        assert process.poll() is None
        time.sleep(0.005)
    for doomed in [*psutil.Process(process.pid).children(recursive=True)[::-1], process]:
        with suppress(psutil.NoSuchProcess):
            doomed.kill()
    process.wait()
    assert table_versions(tiny_study) == versions

    assert "went on from the checkpoint" in isogloss("run", "--out", tiny_study, *options).err
    margins = [read_table(out, "test_predictions").set_index("sentence_id").sort_index() for out in (tiny_study, calm)]
    pd.testing.assert_frame_equal(*margins, atol=1e-4)


def test_a_corpus_with_no_difference_clears_the_scores(tiny_study, isogloss, tmp_path):
    file = tiny_corpus(tmp_path / "in.ndjson", marked=False)
    everything = ["sentences.max_words=5000", "filter.neutral_share=0", "filter.epochs=1"]
    result = isogloss("run", file, "--only", "--out", tiny_study, *set_options(everything))
    assert result.out == (
        "Found no difference between US and British: the classifier does no better than chance on test authors.\n"
    )
    assert read_table(tiny_study, "expression_scores").empty
    filtered = read_table(tiny_study, "filtered_sentences")
    assert (filtered.p_neutral <= filtered[["p_target", "p_reference"]].max(axis=1)).all()
    assert isogloss("report", tiny_study).code == 0
    assert "There are no expressions" in (tiny_study / "report/index.html").read_text()
    assert "nothing to check against" in isogloss("check", tiny_study, "my mom").err
    assert len(list((tiny_study / "models").glob("*/*"))) == 2


def test_where_the_classifier_is_at_chance_the_counts_findings_stand(tiny_study, isogloss):
    # As a run whose classifier had failed would have left them.
    content = json.loads((tiny_study / "study.json").read_text())
    content["metrics"] = [row | {"value": 0.5} if row["name"] == CHANCE_METRIC else row for row in content["metrics"]]
    (tiny_study / "study.json").write_text(json.dumps(content))
    DeltaTable(tiny_study / "tables/expression_scores").delete()
    tops = Study.at(tiny_study).top_expressions(1)
    assert [tops[side].expression.item() for side in ("target", "reference")] == ["mom", "mum"]
    assert isogloss("report", tiny_study).code == 0
    assert re.search(r"counts alone.*typical of US</h2>\s*<p>mom", (tiny_study / "report/index.html").read_text(), re.S)


@pytest.mark.slow
def test_the_papers_way_scores_only_the_phrases_of_kept_sentences(tiny_study, isogloss):
    options = ["phrases.candidates=kept", "phrases.max_ngram=2", f"scoring.sampler={DISTILBERT}", "scoring.budget=4"]
    assert isogloss("run", "--out", tiny_study, *set_options(options)).code == 0
    phrases, scores = read_table(tiny_study, "phrases"), scores_of(tiny_study)
    assert set(phrases.sentence_id) == set(read_table(tiny_study, "filtered_sentences").query("kept").sentence_id)
    assert scores.occurrences.to_dict() == phrases.expression.value_counts()[scores.index].to_dict()
    assert scores.score["mom"] > 0 > scores.score["mum"]
    assert scores.q_value.notna().all()


@pytest.mark.slow
def test_awkward_sentences_are_parsed_and_scored(run, tmp_path):
    everything = ["sentences.max_words=5000", "filter.neutral_share=0", "phrases.candidates=kept"]
    result = run(tiny_corpus(tmp_path / "in.ndjson", marked=True), tmp_path / "out", *everything)
    assert "Most typical of US" in result.out
    assert read_table(tmp_path / "out", "phrases").end_char.max() == len(AWKWARD[1]) - 1


@pytest.mark.slow
def test_workspaces_agree_whatever_their_secrets_partitions_and_ranks(run, isogloss, tmp_path):
    file = tiny_corpus(tmp_path / "in.ndjson", marked=True)
    one, two = tmp_path / "one", tmp_path / "two"
    run(file, one, until="filter")
    run(file, two, "runtime.training_processes=2", "runtime.partitions=3", until="filter")
    sentences = [read_table(out, "sentences").set_index("sentence_id").sort_index() for out in (one, two)]
    assert not set(sentences[0].pop("author_id")) & set(sentences[1].pop("author_id"))
    pd.testing.assert_frame_equal(*sentences)
    weights = [load_file(next(out.glob("models/filter/*/model.safetensors"))) for out in (one, two)]
    torch.testing.assert_close(*weights, atol=2e-3, rtol=0)

    (model,) = one.glob("models/filter/*")
    trained_at = model.stat().st_mtime_ns
    kept = read_table(one, "filtered_sentences").kept.sum()
    result = run(file, one, "filter.neutral_share=0.9", until="filter")
    assert re.findall(r"(\w+): running", result.err) == ["filter"]
    assert model.stat().st_mtime_ns == trained_at
    assert read_table(one, "filtered_sentences").kept.sum() < kept / 2

    shutil.rmtree(model)
    assert "filter: running" in run(file, one, "filter.neutral_share=0.9", until="filter").err

    isogloss("forget", one, "--author", "user1")
    assert (model / "STALE").exists()
    assert run(file, one, until="filter").err.count(": running") == 5
    assert [path == model for path in one.glob("models/filter/*")] == [False]
    assert "stale" not in set(read_table(one, "metrics").name)


def test_a_newer_format_is_refused(tiny_study, isogloss):
    comments = DeltaTable(tiny_study / "tables/comments")
    comments.alter.set_table_properties({"isogloss.formatVersion": "3"}, raise_if_not_exists=False)
    for command in (["run", "--out", tiny_study], ["sql", tiny_study, "FROM comments"]):
        result = isogloss(*command)
        assert result.code == 2
        assert "format version 3" in result.err
