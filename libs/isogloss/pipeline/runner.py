"""Runs the stages in order, and commits their tables together once the last has ended well."""

import uuid
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from datetime import datetime
from pathlib import Path
from typing import Any

from pyspark.sql import DataFrame, SparkSession

from isogloss.config.sections import Settings
from isogloss.corpus.inputs import find_inputs
from isogloss.corpus.readers.files import InputPath
from isogloss.errors import UserError
from isogloss.pipeline import flairs, sources
from isogloss.pipeline.erasure.erasing import erase
from isogloss.pipeline.spark.gpus.placement import Placement
from isogloss.pipeline.spark.jars import find_java
from isogloss.pipeline.spark.session import find_workspace
from isogloss.pipeline.stage import Job, Output, Stage
from isogloss.pipeline.stages import authors, classifier, counts, filter, ingest, phrases, scores, sentences
from isogloss.pipeline.training.distributor import Distributor
from isogloss.pipeline.updating import failed_runs, update
from isogloss.progress import log
from isogloss.results import study_text
from isogloss.workspace import access
from isogloss.workspace.delta import Origin
from isogloss.workspace.folder import MARKER_FILE, STUDY_FILE, Workspace
from isogloss.workspace.marker import marker_text
from isogloss.workspace.model_folders import remove_models
from isogloss.workspace.pending import Pending
from isogloss.workspace.schemas import SCHEMAS
from isogloss.workspace.settings import to_remember
from isogloss.workspace.stamps import digest
from isogloss.workspace.storage import Location, remove

STAGES = [module.STAGE for module in (ingest, authors, sentences, counts, filter, classifier, phrases, scores)]
STAGE_NAMES = [stage.name for stage in STAGES]
MODEL_STAGES = (filter.STAGE, classifier.STAGE, scores.STAGE)


def run_pipeline(
    inputs: Sequence[str],
    out: str,
    settings: Settings,
    until: str = "scores",
    redo: str | None = None,
    only: bool = False,
    spark: SparkSession | None = None,
) -> Job:
    """Bring the workspace up to date as far as `until`. Stages from `redo` on run even if unchanged.

    The inputs join those of earlier runs or, with `only`, replace them.
    """
    stages = STAGES[: _position(until) + 1]
    forced = STAGE_NAMES[_position(redo) :] if redo else []
    workspace = find_workspace(out, settings)
    access.check_usable(workspace)
    paths, stored = find_inputs(inputs), workspace.table_names()
    if not (paths or "crawled" in stored or ("comments" in stored and not only)):
        raise UserError("There is no input. Name one or more files, or crawl first.")
    if spark is None:
        find_java()
    for path in paths:
        sources.check_readable(settings, path)
    if not {"comments", "crawled"} & set(stored):
        sources.check_sides(settings, paths, needs_both=authors.STAGE in stages)
    files = {stage: stage.prepare(settings) for stage in stages}
    placement = Placement()
    with opened(workspace, settings, spark) as job:
        job = with_inputs(job, paths, only, afresh="ingest" in forced)
        if "comments" in stored and "crawled" not in stored and any(source.counts is None for source in job.inputs):
            needs_both = authors.STAGE in stages or "authors" in stored
            sources.check_sides(settings, [source.path for source in job.inputs], needs_both)
        if filter.STAGE in stages and not job.tables.state(classifier.STAGE.main_table):
            # Better now than after hours of ingest.
            Distributor(job.spark, settings.runtime.training_processes)
            placement.check_training(job)
        return run_stages(job, files, forced, placement)


@contextmanager
def opened(workspace: Workspace, settings: Settings, spark: SparkSession | None = None) -> Iterator[Job]:
    """Hold the workspace for writing."""
    with access.writing(workspace):
        job = Job.on(workspace, settings, spark)
        # Reading every state first refuses a newer format before anything is written.
        for name in SCHEMAS.keys() & workspace.table_names():
            job.tables.state(name)
        if workspace.erasing.exists():
            log.info("forget: finishing an erasure that was cut short")
            erase(job)
        yield job


def with_inputs(job: Job, named: Sequence[InputPath] = (), only: bool = False, afresh: bool = False) -> Job:
    afresh |= any((state := job.tables.state(name)) and state.was_emptied for name in sources.HOLDERS)
    inputs = sources.gather(job.workspace, job.tables, job.settings, named, only, afresh)
    job.tables.input_bytes = sources.bytes_of(inputs)
    return replace(job, inputs=inputs)


def run_stages(
    job: Job, stages: dict[Stage, list[Path]], forced: Sequence[str] = (), placement: Placement | None = None
) -> Job:
    """`stages` holds what each one's `prepare` gave."""
    run_id, built, placement = uuid.uuid4().hex[:12], [], placement or Placement()
    for stage, files in stages.items():
        with _placed(stage, job.settings, placement) as placed:
            pending = update(job, placed, files, run_id, stage.name in forced)
        if pending:
            built.append(pending)
            if stage is ingest.STAGE:
                _show_unresolved(job)
        remove(job.workspace.scratch)
    if built and authors.STAGE not in stages:
        _check_ingest(job, built[0])
    _commit(job, [stage.name for stage in stages], built)
    return job


@contextmanager
def _placed(stage: Stage, settings: Settings, placement: Placement) -> Iterator[Stage]:
    """A stage's models are placed only if it is built, and stay so until its tables are written."""
    parses = stage is phrases.STAGE and settings.phrases.method == "parser"
    with ExitStack() as stack:

        def build(job: Job, *tables: DataFrame) -> Output:
            return stage.build(stack.enter_context(placement.placed(job, stage.name)), *tables)

        yield replace(stage, build=build) if parses or stage in MODEL_STAGES else stage


def _check_ingest(job: Job, pending: Pending) -> None:
    """A workspace may be filled a side at a time. But a side that it has is not lost, and some post must be kept."""
    tables = job.tables
    figures, before = tables.origin("comments").metrics, tables.committed("comments")
    if not (figures["rows kept"] or figures["dropped: forgotten"] or tables.state("crawled")):
        raise UserError((result := pending.result()) and result.summary)
    shrinks = before and figures["rows kept"] < before.origin.metrics["rows kept"] and not before.origin.stale_since
    if shrinks or tables.state("authors"):
        authors.require_both_sides(job, tables.read("comments"), tables.read("flairs"))


def _show_unresolved(job: Job) -> None:
    if job.settings.groups.by_flair and (lines := flairs.commonest_unresolved(job.tables.read("flairs"))):
        log.info("flair: the commonest unresolved ones, with their numbers of authors:\n%s", "\n".join(lines))


def _position(name: str) -> int:
    if name not in STAGE_NAMES:
        raise UserError(f"There is no stage '{name}'. The stages are: {', '.join(STAGE_NAMES)}.")
    return STAGE_NAMES.index(name)


def _commit(job: Job, covered: list[str], built: list[Pending]) -> None:
    workspace, tables = job.workspace, job.tables
    spent = _spent(workspace, covered, built)
    if built:
        runs = [*failed_runs(workspace), *(result.run for pending in built if (result := pending.result()))]
        tables.stage_addition("runs", [run | {"started_at": datetime.fromisoformat(run["started_at"])} for run in runs])
        spent.append(workspace.failures)
    origins = {stage.name: tables.origin(stage.main_table) for stage in STAGES}
    metrics = _metric_rows(origins)
    if tables.origin("metrics").fingerprint != digest(metrics):
        tables.stage_replacement("metrics", metrics, Origin(digest(metrics)))
    texts = {MARKER_FILE: marker_text(to_remember(job.settings))}
    if scores.STAGE.name in covered:
        texts[STUDY_FILE] = study_text(job.settings, {s.main_table: origins[s.name] for s in STAGES}, metrics)
    tables.commit(texts, spent)
    under_way = {pending.stage for pending in Pending.all_in(workspace)}
    for stage in set(origins) - under_way:
        remove_models(workspace.models / stage, keep=[origins[stage].model])


def _spent(workspace: Workspace, covered: list[str], built: list[Pending]) -> list[Location]:
    """Unfinished work on later stages stays, unless it may rest on rows that never reach a table.

    An erasure finds an author in what remains only through such rows. The carryover may hold their text too.
    """
    others = [pending for pending in Pending.all_in(workspace) if pending not in built]
    if others and not any(pending.stage in covered for pending in others):
        return [pending.folder for pending in built]
    return [workspace.pending, *[workspace.carryover] * bool(others)]


def _metric_rows(origins: dict[str, Origin]) -> list[dict[str, Any]]:
    """`metrics` mirrors the figures that each stage stored with its own table."""
    return [
        {"stage": stage, "name": name, "value": float(value)}
        for stage, origin in origins.items()
        for name, value in (origin.metrics | ({"stale": 1} if origin.stale_since else {})).items()
    ]
