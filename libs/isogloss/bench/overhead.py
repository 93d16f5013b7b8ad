"""`bench pipeline`: what Spark adds to the model stages, and how a run grows with its input."""

import json
import time
from collections.abc import Sequence
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from isogloss.bench import plain
from isogloss.bench.processes import Usage, apart
from isogloss.config.loading import load_settings
from isogloss.config.sections import Settings
from isogloss.demo.generator import write_dump
from isogloss.errors import UserError
from isogloss.pipeline import samples
from isogloss.pipeline.finished import open_finished
from isogloss.pipeline.runner import run_pipeline
from isogloss.pipeline.stages.classifier import found_difference
from isogloss.progress import log

GROWTH = 10
# With fewer, what it costs to start a stage outweighs the work of the shortest one.
DEFAULT_POSTS = 70_000
# A generated thread has about this many posts.
THREAD_POSTS = 11
BY_SIDE = ["groups.by=column", "groups.column=side", "groups.target.values=[target]"]
BY_SIDE += ["groups.reference.values=[reference]"]
# Extra epochs on the small input would flatter the growth.
NO_EXTRA_STEPS = ["filter.min_steps=0", "classifier.min_steps=0"]


def run(location: str | None, overrides: Sequence[str], posts: int | None = None) -> dict[str, Any]:
    with TemporaryDirectory() as name:
        folder = Path(name)
        settings, small, large = apart(_write_inputs, location, overrides, posts or DEFAULT_POSTS, folder)
        tenth = apart(_spark_run, small, folder / "small", settings)
        whole = apart(_spark_run, large, folder / "large", settings)
        if not whole["scored"]:
            raise UserError("The classifier is at chance on so few posts, so nothing was scored. Raise --size.")
        log.info("The model stages in a plain process: running")
        alone = apart(plain.run, folder / "large", folder / "plain", settings, whole["cores"], whole["scoring"])
    figures = {"text": "the workspace's" if location else "generated", "cores": whole["cores"]}
    figures |= {"small_posts": tenth["posts"], "posts": whole["posts"], "small_run_scored": tenth["scored"]}
    for stage in plain.STAGES:
        figures[f"{stage}_spark_seconds"], figures[f"{stage}_plain_seconds"] = whole[stage], alone[stage]
        figures[f"{stage}_ratio"] = whole[stage] / alone[stage]
    figures["findings_spark_seconds"] = whole["findings"]
    for name in ("seconds", "driver_mb", "jvm_mb"):
        figures |= {f"small_{name}": tenth[name], name: whole[name]}
    figures["time_growth"] = whole["seconds"] / tenth["seconds"]
    figures["speedup"] = min(alone[stage] / whole[stage] for stage in plain.STAGES)
    return figures


def _write_inputs(
    location: str | None, overrides: Sequence[str], posts: int, folder: Path
) -> tuple[Settings, Path, Path]:
    if location is None:
        settings = load_settings("demo", overrides)
        small, large = folder / "small.zst", folder / "large.zst"
        threads = max(1, posts // THREAD_POSTS // GROWTH)
        write_dump(small, settings.seed, threads)
        write_dump(large, settings.seed, threads * GROWTH)
        return settings, small, large
    job, changes = open_finished(location, overrides)
    lines = [f"{json.dumps(post.asDict())}\n" for post in samples.sampled_posts(job, posts).collect()]
    small, large = folder / "small.ndjson", folder / "large.ndjson"
    small.write_text("".join(lines[: len(lines) // GROWTH]), encoding="ascii")
    large.write_text("".join(lines), encoding="ascii")
    return load_settings(overrides=[*changes, *BY_SIDE, *NO_EXTRA_STEPS]), small, large


def _spark_run(corpus: Path, out: Path, settings: Settings) -> dict[str, Any]:
    with Usage() as usage:
        started = time.perf_counter()
        job = run_pipeline([str(corpus)], str(out), settings)
        figures: dict[str, Any] = {"seconds": time.perf_counter() - started}
    figures |= {f"{kind}_mb": peak for kind, peak in usage.peak_mb.items()}
    figures |= {"cores": job.spark.sparkContext.defaultParallelism, "scoring": plain.Scoring.of(job, out.parent)}
    figures["scored"] = found_difference(job)
    figures["posts"] = int(job.tables.origin("comments").metrics["rows read"])
    figures |= {row.stage: row.seconds for row in job.tables.read("runs").collect()}
    # The plain process only scores.
    figures["findings"] = job.tables.origin("expression_scores").timings.get("findings", 0)
    return figures | {"scores": figures["scores"] - figures["findings"]}
