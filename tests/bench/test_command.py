"""The benchmarks, on a finished workspace."""

import json
import os
from unittest.mock import patch

import pandas as pd
import pytest

from isogloss.bench import plain
from isogloss.pipeline.stage import Job
from isogloss.workspace.folder import Workspace
from isogloss.workspace.settings import settings_for
from support import read_table, scores_of, table_versions


def test_the_benchmarks_take_a_workspaces_text_models_and_settings(made_tiny_study, isogloss):
    def figures(*arguments):
        result = isogloss("bench", *arguments, "--format", "json")
        assert result.code == 0, result.err
        return json.loads(result.out)

    inference = figures("inference", made_tiny_study, "--size", "24")
    assert inference["baseline"].startswith("Captum")
    assert inference["correlation"] > 0.99
    assert inference["speedup"] == inference["fp32_speedup"] == pytest.approx(inference["speedup_over_fp32"])

    options = ["--expressions", "12", "--reference-draws", "60", "--set", "scoring.min_count=20"]
    scoring = figures("scoring", made_tiny_study, *options)
    assert scoring["timed_on"] == "everything"
    assert scoring["expressions"] == (scores_of(made_tiny_study).occurrences >= 20).sum()
    assert scoring["contexts"] == 24 * scoring["expressions"]
    assert scoring["textbook_contexts"] == scores_of(made_tiny_study).occurrences.sum()
    assert scoring["pearson"] > 0.9


def test_the_plain_process_does_the_work_of_the_spark_stages(made_tiny_study, tmp_path):
    # Training is cut short, so only the later stages can agree with the study's.
    study, short = made_tiny_study, ["filter.epochs=0.1", "filter.min_steps=0", "classifier.min_steps=0"]
    settings = settings_for(Workspace(study), None, short)
    scoring = plain.Scoring.of(Job.on(Workspace(study), settings), tmp_path)
    with patch.dict(os.environ):
        plain.run(study, tmp_path / "plain", settings, cores=2, scoring=scoring)
    ours = {name: pd.read_parquet(tmp_path / "plain" / f"{name}.parquet") for name in plain.STAGES}
    assert set(ours["filter"].sentence_id) == set(read_table(study, "filtered_sentences").sentence_id)
    assert set(ours["classifier"].sentence_id) == set(read_table(study, "test_predictions").sentence_id)
    assert len(ours["phrases"]) == len(read_table(study, "phrases"))
    scores, expected = ours["scores"].set_index("expression").score.sort_index(), scores_of(study).score
    assert scores.index.equals(expected.index)
    pd.testing.assert_series_equal(scores, expected, atol=1e-4, rtol=0)


@pytest.mark.slow
def test_the_job_benchmark_runs_the_workspaces_files_again_and_leaves_it_as_it_was(made_tiny_study, isogloss):
    before = table_versions(made_tiny_study)
    result = isogloss("bench", "job", made_tiny_study, "--size", "100", "--format", "json")
    assert result.code == 0, result.err
    figures = json.loads(result.out)
    assert figures["sentences"] == len(read_table(made_tiny_study, "sentences"))
    assert figures["expressions"] == len(scores_of(made_tiny_study))
    assert figures["passes"] == pytest.approx(figures["cpu_seconds"] / figures["pass_cpu_seconds"])
    assert table_versions(made_tiny_study) == before
