"""What one run costs: in all, by stage, and in its largest Spark task."""

import json
import time
from collections.abc import Iterator, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import psutil

from isogloss.bench.processes import Usage
from isogloss.config.sections import Settings
from isogloss.pipeline.runner import run_pipeline
from isogloss.pipeline.spark.session import start_spark
from isogloss.workspace import delta


def measured_run(
    dumps: Sequence[str], out: Path, settings: Settings, until: str, cores: int | None = None
) -> dict[str, Any]:
    """Call it in a process of its own. With `cores`, that process and all that it starts are held to so many."""
    if cores:
        psutil.Process().cpu_affinity(psutil.Process().cpu_affinity()[:cores])
        settings = settings.model_copy(update={"runtime": settings.runtime.model_copy(update={"cores": cores})})
    with TemporaryDirectory() as events:
        logged = {"enabled": "true", "dir": Path(events).as_uri(), "compress": "false", "rolling.enabled": "false"}
        properties = settings.spark | {f"spark.eventLog.{key}": value for key, value in logged.items()}
        started = time.time()
        with Usage() as usage:
            # The log's folder is gone after this run, so the workspace must not remember it.
            size = sum(Path(dump).stat().st_size for dump in dumps)
            spark = start_spark(settings.model_copy(update={"spark": properties}), input_bytes=size)
            job = run_pipeline(dumps, str(out), settings, until, spark=spark)
        seconds = time.time() - started
        spark.stop()
        largest_task = max(_task_seconds(next(Path(events).iterdir()), usage))
    runs = delta.read(job.workspace.table("runs")).to_pylist()
    spans = sorted((run["started_at"].timestamp(), run["seconds"], run["stage"]) for run in runs)
    # The table also has the workspace's earlier runs.
    stages = {stage: usage.between(start, start + length) for start, length, stage in spans if start >= started}
    return {
        "cpu_seconds": usage.cpu_seconds,
        "seconds": seconds,
        "stages": {stage: sum(used.values()) for stage, used in stages.items()},
        "peak_mb": usage.peak_mb,
        "largest_task_cpu_seconds": largest_task,
        "files_read": job.tables.origin("comments").timings["files read"],
        "metrics": job.tables.origin("sentences").metrics,
    }


def _task_seconds(log: Path, usage: Usage) -> Iterator[float]:
    """Spark counts only a task's thread in the JVM. The busiest Python worker of that time is added, which errs high.

    Training is no Spark task in local mode.
    """
    with log.open(encoding="utf-8") as lines:
        for line in lines:
            if line.startswith('{"Event":"SparkListenerTaskEnd"') and "Task Metrics" in (task := json.loads(line)):
                used = usage.between(*(task["Task Info"][name] / 1000 for name in ("Launch Time", "Finish Time")))
                workers = (seconds for process, seconds in used.items() if usage.kinds[process] == "worker")
                yield task["Task Metrics"]["Executor CPU Time"] / 1e9 + max(workers, default=0)
