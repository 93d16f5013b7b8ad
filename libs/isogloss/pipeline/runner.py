"""Runs the stages in order. All reading, writing, skipping and timing happens here."""

import json
import re
import time
import uuid
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import asdict, replace
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from pyspark.errors import PythonException

from isogloss.config.sections import Settings
from isogloss.corpus.inputs import find_inputs
from isogloss.corpus.readers.files import InputPath
from isogloss.errors import UserError
from isogloss.pipeline import flairs, sources
from isogloss.pipeline.erasure import forgetting
from isogloss.pipeline.spark.jars import find_java
from isogloss.pipeline.spark.session import find_workspace, share_keys, start_spark
from isogloss.pipeline.spark.tables import Origin, Tables
from isogloss.pipeline.stage import Job, Output, Stage
from isogloss.pipeline.stages import authors, classifier, filter, ingest, phrases, scores, sentences
from isogloss.pipeline.training.distributor import Distributor
from isogloss.pipeline.training.driver import remove_models
from isogloss.progress import log
from isogloss.study import record_study
from isogloss.workspace.folder import Workspace
from isogloss.workspace.stamps import digest, file_stamps
from isogloss.workspace.storage import remove, stamp_of

STAGES = [module.STAGE for module in (ingest, authors, sentences, filter, classifier, phrases, scores)]
STAGE_NAMES = [stage.name for stage in STAGES]


def run_pipeline(
    inputs: Sequence[str],
    out: str,
    settings: Settings,
    until: str = "scores",
    redo: str | None = None,
    only: bool = False,
) -> Job:
    """Bring the workspace up to date as far as `until`. Stages from `redo` on run even if unchanged.

    The inputs join those of earlier runs or, with `only`, replace them.
    """
    stages = STAGES[: _position(until) + 1]
    forced = STAGE_NAMES[_position(redo) :] if redo else []
    workspace, paths = find_workspace(out, settings), find_inputs(inputs)
    stored = workspace.table_names()
    if not (paths or "crawled" in stored or ("comments" in stored and not only)):
        raise UserError("There is no input. Name one or more files, or crawl first.")
    find_java()
    for path in paths:
        sources.check_readable(settings, path)
    files = {stage: stage.prepare(settings) for stage in stages}
    with opened(workspace, settings) as job:
        if filter.STAGE in stages and not job.tables.state(classifier.STAGE.main_table):
            # Better now than after hours of ingest.
            Distributor(job.spark, settings.runtime.training_processes)
        return run_stages(with_inputs(job, paths, only, afresh="ingest" in forced), files, forced)


@contextmanager
def opened(workspace: Workspace, settings: Settings) -> Iterator[Job]:
    """Hold the workspace for writing. `metrics` is brought up to date at the end, after a user's mistake too."""
    with workspace.writing():
        spark = start_spark(settings, workspace)
        job = Job(spark, settings, workspace, Tables(spark, workspace), [])
        # Reading every state first refuses a newer format before anything is written.
        for name in workspace.table_names():
            job.tables.state(name)
        if workspace.erasing.exists():
            log.info("forget: finishing an erasure that was cut short")
            forgetting.erase(job)
        try:
            yield job
        except UserError:
            _update_metrics(job)
            raise
        _update_metrics(job)


def with_inputs(job: Job, named: Sequence[InputPath] = (), only: bool = False, afresh: bool = False) -> Job:
    inputs = sources.gather(job.workspace, job.tables, job.settings, named, only, afresh)
    share_keys(job.spark, [source.name for source in inputs])
    return replace(job, inputs=inputs)


def run_stages(job: Job, stages: dict[Stage, list[Path]], forced: Sequence[str] = ()) -> Job:
    """`stages` holds what each one's `prepare` gave."""
    run_id = uuid.uuid4().hex[:12]
    for stage, files in stages.items():
        try:
            _update(job, stage, files, run_id, stage.name in forced)
        except UserError:
            if stage is not ingest.STAGE:
                _show_unresolved(job)
            raise
    if scores.STAGE in stages:
        origins = {stage.main_table: asdict(job.tables.origin(stage.main_table)) for stage in STAGES}
        record_study(job.workspace.root, job.settings, origins, _metric_rows(job))
    _show_unresolved(job)
    return job


def _show_unresolved(job: Job) -> None:
    if job.settings.groups.by_flair and (lines := flairs.commonest_unresolved(job.tables.read("flairs"))):
        log.info("flair: the commonest unresolved ones, with their numbers of authors:\n%s", "\n".join(lines))


def _position(name: str) -> int:
    if name not in STAGE_NAMES:
        raise UserError(f"There is no stage '{name}'. The stages are: {', '.join(STAGE_NAMES)}.")
    return STAGE_NAMES.index(name)


def _update(job: Job, stage: Stage, files: list[Path], run_id: str, forced: bool) -> None:
    tables, watched = job.identities(*stage.reads), stage.watches(job)
    inputs = {"files": [*watched, *map(str, files)], "tables": tables}
    settings = {key: job.settings.get(key) for key in stage.settings}
    # With another secret the author ids differ, and the tables would not join.
    secret = job.workspace.secret().hex()
    fingerprint = digest(stage.name, stage.revision, file_stamps(files), tables, watched, settings, secret)
    if not forced and _is_current(job, stage, fingerprint):
        log.info("%s: up to date", stage.name)
        return
    log.info("%s: running", stage.name)
    if forced:
        remove_models(job, stage, keep=None)
        remove(job.workspace.chunks)
    started_at, started = datetime.now(UTC), time.monotonic()

    def record(status: str) -> None:
        seconds = time.monotonic() - started
        row = {
            "run_id": run_id,
            "stage": stage.name,
            "status": status,
            "started_at": started_at,
            "seconds": seconds,
        }
        row |= {"inputs": json.dumps(inputs), "settings": json.dumps(settings)}
        job.tables.append("runs", job.tables.frame("runs", [row]))

    try:
        output = _build_and_commit(job, stage, fingerprint, run_id)
    except Exception:
        record("failed")
        raise
    log.info("%s: done in %.0f s. %s", stage.name, time.monotonic() - started, output.summary)
    record("done")


def _is_current(job: Job, stage: Stage, fingerprint: str) -> bool:
    if job.tables.origin(stage.main_table).model and not stamp_of(job.model_behind(stage)):
        return False
    origins = map(job.tables.origin, stage.writes)
    return all(origin.fingerprint == fingerprint and not origin.stale_since for origin in origins)


def _build_and_commit(job: Job, stage: Stage, fingerprint: str, run_id: str) -> Output:
    try:
        output = stage.build(replace(job, fingerprint=fingerprint), *map(job.tables.read, stage.reads))
        model, training_run = (output.model.name, run_id) if output.model else (None, None)
        origin = Origin(
            fingerprint, output.metrics, model, training_run, output.sources, output.content, timings=output.timings
        )
        for name in stage.writes:
            job.tables.replace(name, output.tables[name], origin)
    except (PythonException, RuntimeError) as error:
        # An executor's or a training rank's exception arrives as the text of its traceback.
        if mistake := re.search(rf"{UserError.__module__}\.{UserError.__name__}: (.*)", str(error)):
            raise UserError(mistake[1]) from error
        raise
    finally:
        job.spark.catalog.clearCache()
        remove(job.workspace.scratch)
    remove_models(job, stage, keep=output.model)
    remove(job.workspace.chunks)
    return output


def _metric_rows(job: Job) -> list[dict[str, Any]]:
    return [
        {"stage": stage.name, "name": name, "value": float(value)}
        for stage in STAGES
        for origin in [job.tables.origin(stage.main_table)]
        for name, value in (origin.metrics | ({"stale": 1} if origin.stale_since else {})).items()
    ]


def _update_metrics(job: Job) -> None:
    """`metrics` mirrors the figures that each stage stored with its own table."""
    rows = _metric_rows(job)
    if rows and job.tables.origin("metrics").fingerprint != digest(rows):
        job.tables.replace("metrics", job.tables.frame("metrics", rows), Origin(digest(rows)))
