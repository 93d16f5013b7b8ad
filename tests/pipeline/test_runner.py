"""Whole runs with a tiny encoder."""

import re
import shutil

import pandas as pd
import pytest
import torch
from deltalake import DeltaTable
from safetensors.torch import load_file

from support import AWKWARD, read_table, set_options, tiny_corpus, tiny_settings

pytestmark = pytest.mark.usefixtures("spark")


@pytest.fixture
def run(isogloss, tiny_encoder):
    def run(file, out, *overrides, until="scores"):
        options = set_options([*tiny_settings(tiny_encoder), "scoring.sampler=null", *overrides])
        result = isogloss("run", file, "--out", out, "--until", until, *options)
        assert result.code == 0, result.err
        return result

    return run


def test_awkward_sentences_pass_and_a_corpus_with_no_difference_clears_the_scores(run, isogloss, tmp_path):
    everything = ["sentences.max_words=5000", "filter.neutral_share=0", "filter.binary_share=0.9"]
    result = run(tiny_corpus(tmp_path / "in.ndjson", marked=True), tmp_path / "out", *everything)
    scores = read_table(tmp_path / "out", "expression_scores").set_index("expression").score
    assert scores["mom"] > 0 > scores["mum"]
    assert "Most typical of US" in result.out
    usage = read_table(tmp_path / "out", "expression_usage").set_index("expression")
    assert (usage.country["mom"], usage.country["mum"]) == ("US", "GB")
    assert read_table(tmp_path / "out", "phrases").end_char.max() == len(AWKWARD[1]) - 1

    result = run(tiny_corpus(tmp_path / "in.ndjson", marked=False), tmp_path / "out", "phrases.method=ngrams")
    assert result.out == (
        "Found no difference between US and GB/CA/AU: the classifier does no better than chance on test authors.\n"
    )
    assert read_table(tmp_path / "out", "expression_scores").empty
    assert isogloss("report", tmp_path / "out").code == 0
    assert "There are no expressions" in (tmp_path / "out/report/index.html").read_text()
    assert "nothing to check against" in isogloss("check", tmp_path / "out", "my mom").err
    assert "3-gram" in set(read_table(tmp_path / "out", "phrases").label)
    assert len(list((tmp_path / "out/models").glob("*/*"))) == 2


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
    assert run(file, one, until="filter").err.count(": running") == 4
    assert [path == model for path in one.glob("models/filter/*")] == [False]
    assert "stale" not in set(read_table(one, "metrics").name)


def test_a_newer_format_is_refused(run, isogloss, tmp_path):
    file = tiny_corpus(tmp_path / "in.ndjson", marked=True)
    run(file, tmp_path / "out", until="ingest")
    comments = DeltaTable(tmp_path / "out/tables/comments")
    comments.alter.set_table_properties({"isogloss.formatVersion": "3"}, raise_if_not_exists=False)
    for command in (["run", file, "--out", tmp_path / "out"], ["sql", tmp_path / "out", "FROM comments"]):
        result = isogloss(*command)
        assert result.code == 2
        assert "format version 3" in result.err
