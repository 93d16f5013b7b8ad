"""Real kills of drivers and executors."""

import re
import shutil
import subprocess
import time
from collections import defaultdict
from contextlib import suppress

import pandas as pd
import pytest

from isogloss.workspace.folder import Workspace
from isogloss.workspace.schemas import SCHEMAS
from support import ISOGLOSS, JOBS, read_table, scores_of, set_options

pytestmark = pytest.mark.cluster
CHUNKS = ".isogloss-pending/*/chunks/*.parquet"
# For each stage, a file that shows it to be under way.
UNDER_WAY = {
    "ingest": ".isogloss-pending/ingest-*/tables/rejects",
    "authors": ".isogloss-pending/authors-*/tables",
    "sentences": ".isogloss-pending/sentences-*/tables",
    "counts": ".isogloss-pending/counts-*/tables",
    "filter": "models/filter/*.training/checkpoint.pt",
    "classifier": "models/classifier/*.training/checkpoint.pt",
    "phrases": CHUNKS,
    "scores": CHUNKS,
}


def wait_until(condition, process):
    while not condition():
        assert process.poll() is None
        time.sleep(0.02)


def assert_same_tables(workspace, calm):
    for name in set(Workspace(workspace).table_names()) - {"runs", "metrics"}:
        keys = [column for column, kind, _ in SCHEMAS[name] if kind != "double"]
        found, wanted = (read_table(folder, name).sort_values(keys, ignore_index=True) for folder in (workspace, calm))
        pd.testing.assert_frame_equal(found, wanted, atol=1e-4)


def test_a_driver_killed_in_every_stage_ends_with_the_tables_of_a_calm_run(study, isogloss, spark, tmp_path):
    out, calm, retrained, log = (tmp_path / name for name in ("out", "calm", "retrained", "log"))
    study += set_options(["phrases.method=parser", "scoring.min_count=40", "scoring.budget=20"])
    for folder in (out, calm):
        folder.mkdir()
        (folder / "secret.key").write_text("00" * 32)
    assert isogloss("run", *study, "--out", calm).code == 0

    command = [ISOGLOSS, "run", *study, "--out", out, *set_options(["runtime.checkpoint_seconds=0", "runtime.cores=1"])]
    writings = defaultdict(set)

    def is_under_way(stage):
        with suppress(FileNotFoundError):
            for chunk in out.glob(CHUNKS):
                writings[chunk].add(chunk.stat().st_mtime_ns)
        return f"{stage}: running" in log.read_text() and any(out.glob(UNDER_WAY[stage]))

    with log.open("a") as file:
        for stage in UNDER_WAY:
            process = subprocess.Popen(command, stderr=file)
            wait_until(lambda stage=stage: is_under_way(stage), process)
            process.kill()
            process.wait()
            assert f"{stage}: done" not in log.read_text()
            assert Workspace(out).table_names() == []
        shutil.copytree(out, retrained, ignore=shutil.ignore_patterns(".isogloss-scratch"))
        process = subprocess.Popen(command, stderr=file)
        while process.poll() is None:
            is_under_way("scores")
            time.sleep(0.02)
    assert process.returncode == 0, log.read_text()
    assert Workspace(out).table_names() == Workspace(calm).table_names()
    assert_same_tables(out, calm)
    assert len(re.findall("went on from the checkpoint", log.read_text())) == 2
    assert max(map(len, writings.values())) == 1

    # The chunks that the old classifier left must not count.
    study += set_options(["classifier.learning_rate=0.002"])
    for folder in (retrained, calm):
        assert isogloss("run", *study, "--out", folder).code == 0
    pd.testing.assert_frame_equal(scores_of(retrained), scores_of(calm), atol=1e-4)
    assert (scores_of(retrained).score - scores_of(out).score).abs().max() > 0.01


def test_scoring_survives_a_killed_executor_and_goes_on_after_a_killed_driver(
    start_cluster, study, isogloss, spark, tmp_path
):
    out, calm = tmp_path / "out", tmp_path / "calm"
    study += ["--set", "scoring.budget=40"]
    assert isogloss("run", *study, "--out", out, "--until", "phrases").code == 0
    shutil.copytree(out, calm)
    assert isogloss("run", *study, "--out", calm).code == 0

    cluster = start_cluster()
    command = cluster.command(JOBS / "scores.py", *study, "--out", out)
    process = subprocess.Popen(command, env=cluster.environment, start_new_session=True)
    wait_until(lambda: any(out.glob(CHUNKS)), process)
    assert "Another run is writing" in isogloss("run", *study, "--out", out).err
    subprocess.run(["kill", "-9", "--", f"-{process.pid}"], check=True)
    process.wait()
    assert not (out / "tables/expression_scores").exists()
    while cluster.executors():
        time.sleep(0.2)
    finished = {path: path.stat().st_mtime_ns for path in out.glob(CHUNKS)}

    process = subprocess.Popen(command, env=cluster.environment)
    wait_until(lambda: len(list(out.glob(CHUNKS))) > len(finished), process)
    cluster.executors()[0].kill()
    assert {path: path.stat().st_mtime_ns for path in finished} == finished
    assert process.wait() == 0
    pd.testing.assert_frame_equal(scores_of(out), scores_of(calm), atol=1e-4)
    assert not any(out.glob(CHUNKS))
