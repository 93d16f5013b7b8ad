"""Real spark-submit on a real standalone cluster."""

import json
import re
import shutil
from pathlib import Path

import pandas as pd
import pytest
import torch
from safetensors.torch import load_file

from support import JOBS, scores_of, set_options

pytestmark = pytest.mark.cluster


def filter_weights(workspace):
    return load_file(next(workspace.glob("models/filter/*/model.safetensors")))


def test_two_ranks_on_executors_with_no_models_of_their_own_agree_with_local_mode(
    start_cluster, study, isogloss, spark, tmp_path
):
    remote, same_models, local = (tmp_path / name for name in ("remote", "same_models", "local"))
    study += set_options(["phrases.method=parser", "scoring.min_count=40"])
    cluster = start_cluster()
    process = cluster.submit(JOBS / "pipeline.py", *study, "--out", remote, "--set", "runtime.training_processes=2")
    assert process.returncode == 0, process.stdout[-5000:]
    assert len(list(cluster.folder.glob("worker*/app-*/*/stderr"))) == 2
    scores = scores_of(remote)
    assert scores.score["mom"] > 0 > scores.score["mum"]

    shutil.copytree(remote, same_models, ignore=shutil.ignore_patterns("pretrained"))
    result = isogloss("run", *study, "--out", same_models, "--redo", "phrases")
    assert re.findall(r"(\w+): running", result.err) == ["phrases", "scores"]
    pd.testing.assert_frame_equal(scores_of(same_models), scores, atol=1e-4)

    assert isogloss("run", *study, "--out", local, "--until", "filter").code == 0
    torch.testing.assert_close(filter_weights(remote), filter_weights(local), atol=2e-3, rtol=0)


def test_ranks_and_tasks_take_their_own_gpus_and_too_many_ranks_are_refused(start_cluster):
    process = start_cluster(gpus=["3", "5"]).submit(Path(__file__).with_name("gpu_probe.py"))
    assert process.returncode == 0, process.stdout[-5000:]
    seen = json.loads(re.search(r"^seen: (.*)", process.stdout, re.MULTILINE)[1])
    assert sorted(seen["ranks"]) == [["3", "cuda:0"], ["5", "cuda:0"]]
    # After training, in the same workers, all GPUs are visible again.
    assert {tuple(task) for task in seen["tasks"]} == {("3", None, "cuda:3"), ("5", None, "cuda:5")}
    assert "needs 3 tasks to run at once, and the executors have room for 2" in seen["refusal"]
