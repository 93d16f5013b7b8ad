"""Real local Spark and real workers, on pretend GPUs."""

import itertools
import logging
import os
import time
from dataclasses import replace

import psutil
import pyarrow as pa
import pytest
from pyspark import cloudpickle

import pretend_gpus
from isogloss.config.loading import load_settings
from isogloss.errors import UserError
from isogloss.pipeline.spark.gpus import placement, seats
from isogloss.pipeline.spark.gpus.placement import Placement
from pretend_gpus import A10, T4, V100, pretended
from support import set_options, tiny_corpus, tiny_settings

cloudpickle.register_pickle_by_value(pretend_gpus)


@pytest.mark.parametrize(
    ("free", "workers", "gpus"),
    [([15], 16, [0] * 5), ([7, 2, 10], 16, [0, 2, 0, 2, 2]), ([80, 80], 3, [0, 1, 0]), ([1, 2], 8, [1])],
)
def test_seats_follow_the_free_memory_and_spread_over_the_gpus(free, workers, gpus):
    assert seats.allot([gibibytes * 2**30 for gibibytes in free], workers) == gpus


def pretend(monkeypatch, *gpus):
    def look(*arguments):
        from isogloss.pipeline.spark.gpus import placement

        with pretended(*gpus):
            return placement.look(*arguments)

    monkeypatch.setattr(placement, "look", look)


def visits(job, gpus, tasks, meeting=None):
    """Each task's worker, device and time with a model. With a folder to meet in, all wait for each other there."""
    runtime = job.settings.runtime

    def visit(batches):
        from isogloss.pipeline.spark.worker_models import task_hardware

        for _ in batches:
            with pretended(*gpus):
                device, start = str(task_hardware(runtime).device), time.time()
            time.sleep(0.3)
            while meeting and len(list(meeting.iterdir())) < tasks:
                (meeting / str(os.getpid())).touch()
            yield pa.record_batch({"pid": [os.getpid()], "device": [device], "start": [start], "end": [time.time()]})

    rows = job.spark.range(tasks, numPartitions=tasks)
    return rows.mapInArrow(visit, "pid bigint, device string, start double, end double").collect()


@pytest.mark.slow
def test_workers_take_turns_on_a_small_gpu_and_are_gone_afterwards(job, monkeypatch):
    pretend(monkeypatch, T4)
    with Placement().placed(job, "filter") as placed:
        seen = sorted(visits(placed, [T4], 4), key=lambda visit: visit.start)
    assert (placed.settings.runtime.partitions, len({visit.pid for visit in seen})) == (1, 2)
    assert all(earlier.end <= later.start for earlier, later in itertools.pairwise(seen))
    assert not any(psutil.pid_exists(visit.pid) for visit in seen)
    assert job.spark.range(4, numPartitions=4).mapInArrow(lambda batches: batches, "id bigint").count() == 4


@pytest.mark.slow
def test_every_usable_gpu_gets_a_worker_and_the_log_says_so(job, monkeypatch, caplog, tmp_path_factory):
    gpus = [V100, A10, T4]
    pretend(monkeypatch, *gpus)
    caplog.set_level(logging.INFO, "isogloss")
    monkeypatch.setattr(logging.getLogger("isogloss"), "handlers", [caplog.handler])
    with Placement().placed(job, "scores") as placed:
        seen = visits(placed, gpus, 2, tmp_path_factory.mktemp("meeting"))
    assert (sorted(visit.device for visit in seen), placed.settings) == (["cuda:1", "cuda:2"], job.settings)
    assert "scores: workers with models: 1 on A10 in bf16; 1 on T4 in fp32" in caplog.text
    assert "no kernels for the V100" in caplog.text
    with pytest.raises(UserError, match="each of its 3 ranks, and there are 2"):
        Placement().check_training(replace(job, settings=load_settings(overrides=["runtime.training_processes=3"])))


def test_a_missing_gpu_is_refused_before_ingest(spark, isogloss, tiny_encoder, tmp_path, monkeypatch):
    pretend(monkeypatch)
    options = set_options([*tiny_settings(tiny_encoder), "runtime.device=cuda"])
    result = isogloss(
        "run", tiny_corpus(tmp_path / "in.ndjson", True), "--out", tmp_path / "out", *options, "--until", "filter"
    )
    assert (result.code, result.err.count("\n")) == (2, 1)
    assert "runtime.device is cuda" in result.err or "This torch" in result.err
