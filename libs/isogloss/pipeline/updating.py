"""Brings one stage up to date: skips it, takes up an earlier run's work, or builds it. It changes no table."""

import json
import re
import time
from dataclasses import replace
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from pyspark.errors import PythonException

from isogloss.errors import UserError
from isogloss.pipeline.spark.caches import release
from isogloss.pipeline.spark.session import share_keys
from isogloss.pipeline.stage import Job, Stage
from isogloss.progress import log
from isogloss.workspace.delta import Origin
from isogloss.workspace.folder import Workspace
from isogloss.workspace.journal import Change
from isogloss.workspace.pending import Pending, Result
from isogloss.workspace.stamps import digest, file_stamps
from isogloss.workspace.storage import stamp_of, text_of, write_text


def update(job: Job, stage: Stage, files: list[Path], run_id: str, forced: bool) -> Pending | None:
    """Stages the stage's new tables, if it needs any. `files` is what its `prepare` gave."""
    tables, watched = job.identities(*stage.reads), stage.watches(job)
    settings = {key: job.settings.get(key) for key in stage.settings}
    # With another secret the author ids differ, and the tables would not join.
    secret = job.workspace.secret().hex()
    fingerprint = digest(stage.name, stage.revision, file_stamps(files), tables, watched, settings, secret)
    if not forced and _is_current(job, stage, fingerprint):
        _report_skipped(job, stage)
        return None
    pending = Pending(job.workspace, stage.name, fingerprint)
    result = None if forced else pending.result()
    is_whole = result and all(job.tables.has_kept_files(name, pending.table(name)) for name in stage.writes)
    if result and is_whole and _has_model(job, stage, result.origin):
        log.info("%s: done by an earlier run. %s", stage.name, result.summary)
    else:
        log.info("%s: running", stage.name)
        inputs = {"files": [*watched, *map(str, files)], "tables": tables}
        run = {"run_id": run_id, "stage": stage.name, "inputs": json.dumps(inputs), "settings": json.dumps(settings)}
        result = _timed_build(replace(job, chunks=pending.chunks, is_forced=forced), stage, pending, run)
        log.info("%s: done in %.0f s. %s", stage.name, result.run["seconds"], result.summary)
    for name in stage.writes:
        job.tables.stage(Change(name, pending.table(name), result.origin))
    return pending


def failed_runs(workspace: Workspace) -> list[dict[str, Any]]:
    return json.loads(text_of(workspace.failures) or "[]")


def _is_current(job: Job, stage: Stage, fingerprint: str) -> bool:
    """A user's edit stands, but nobody means to keep a table with every row deleted."""
    for name in stage.writes:
        state = job.tables.state(name)
        if state and state.was_emptied:
            log.info("%s: the table %s was emptied outside the pipeline, and is made again.", stage.name, name)
        if not state or state.was_emptied or state.origin.fingerprint != fingerprint or state.origin.stale_since:
            return False
    return _has_model(job, stage, job.tables.origin(stage.main_table))


def _has_model(job: Job, stage: Stage, origin: Origin) -> bool:
    return origin.model is None or bool(stamp_of(job.workspace.model(stage.name, origin.model)))


def _report_skipped(job: Job, stage: Stage) -> None:
    edited = [name for name in stage.writes if (state := job.tables.state(name)) and state.edited_version is not None]
    if not edited:
        log.info("%s: up to date", stage.name)
    for name in edited:
        log.warning(
            "%s: the table %s was changed outside the pipeline. Later stages take it as it is; "
            "--redo %s makes it again.",
            *(stage.name, name, stage.name),
        )


def _timed_build(job: Job, stage: Stage, pending: Pending, run: dict[str, Any]) -> Result:
    started_at, started = datetime.now(UTC), time.monotonic()

    def row(status: str) -> dict[str, Any]:
        return run | {"status": status, "started_at": started_at.isoformat(), "seconds": time.monotonic() - started}

    pending.begin(afresh=job.is_forced)
    try:
        result = Result(*_build(job, stage, pending, run["run_id"]), row("done"))
    except Exception:
        write_text(job.workspace.failures, json.dumps([*failed_runs(job.workspace), row("failed")]))
        raise
    pending.finish(result)
    return result


def _build(job: Job, stage: Stage, pending: Pending, run_id: str) -> tuple[Origin, str]:
    share_keys(job.spark, [source.name for source in job.inputs])
    try:
        output = stage.build(job, *map(job.tables.read, stage.reads))
        for name in stage.writes:
            job.tables.write(name, output.tables[name], pending.table(name))
    except (PythonException, RuntimeError) as error:
        # An executor's or a training rank's exception arrives as the text of its traceback.
        if mistake := re.search(rf"{UserError.__module__}\.{UserError.__name__}: (.*)", str(error)):
            raise UserError(mistake[1]) from error
        raise
    finally:
        release()
    model, training_run = (output.model.name, run_id) if output.model else (None, None)
    origin = Origin(
        pending.fingerprint, output.metrics, model, training_run, output.sources, output.content, timings=output.timings
    )
    return origin, output.summary
