"""`isogloss counterfactuals`: training, then the searches, then the tables and the report."""

import json
from collections import defaultdict
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, NamedTuple

import pandas as pd

from isogloss.config.sections import Settings
from isogloss.counterfactual.search import Explanation
from isogloss.counterfactual.summary import CELL, compare, summarise
from isogloss.pipeline.counterfactuals import tasks
from isogloss.pipeline.counterfactuals.calls import FACTS_FILE
from isogloss.pipeline.counterfactuals.grid import Cell, Grid
from isogloss.pipeline.runner import opened
from isogloss.pipeline.spark.jars import find_java
from isogloss.pipeline.spark.meter import metered
from isogloss.pipeline.spark.session import affordable_cores, find_workspace, is_local
from isogloss.pipeline.spark.shipping import ship
from isogloss.pipeline.stage import Job
from isogloss.progress import log
from isogloss.workspace.delta import Origin
from isogloss.workspace.model_folders import remove_model, remove_models
from isogloss.workspace.schemas import columns
from isogloss.workspace.stamps import digest
from isogloss.workspace.storage import Location, entries, named, stamp_of

TABLE = "counterfactuals"
# A worker comes to hold the models of every method, and the judges.
BYTES_PER_WORKER = 6 * 2**30
Rows = list[dict[str, Any]]


class Results(NamedTuple):
    report_folder: Location
    rows: pd.DataFrame
    summary: pd.DataFrame
    comparisons: pd.DataFrame


def run_benchmark(datasets: Sequence[str], out: str, settings: Settings, redo: bool = False) -> Results:
    """Fill the cells that are missing or out of date. Other cells stay."""
    find_java()
    cores = settings.runtime.cores or affordable_cores(BYTES_PER_WORKER)
    settings = settings.model_copy(update={"runtime": settings.runtime.model_copy(update={"cores": cores})})
    workspace, grid = find_workspace(out, settings), Grid(datasets, settings)
    with opened(workspace, settings) as job:
        records = job.tables.origin(TABLE).sources
        filled = {name: record["key"] for name, record in records.items() if record["key"]}
        pending = [cell for cell in grid.cells if redo or filled.get(cell.name) != cell.key]
        if redo:
            _drop_parts(job, pending)
            for key in grid.trainings:
                remove_model(tasks.models_folder(workspace) / key)
        log.info("counterfactuals: %s of %s cells to fill", len(pending), len(grid.cells))
        if pending:
            for name, folder in grid.folders.items():
                ship(job, name, folder)
            for module in [] if is_local(job.spark.sparkContext.master) else grid.modules:
                job.spark.sparkContext.addPyFile(str(module))
            obstacles = _train(job, grid, pending)
            _explain(job, grid, [cell for cell in pending if cell not in obstacles])
            if kept := [cell for cell in obstacles if cell.name in filled]:
                log.info("counterfactuals: %s cells cannot be filled anew, and keep their earlier rows", len(kept))
            _commit(job, {cell: _rows(job, grid, cell, obstacles.get(cell)) for cell in pending if cell not in kept})
        _tidy(job)
        return _summarised(job)


def _spread(job: Job, title: str, unit: str, items: Sequence[Any], task: Callable[..., Any]) -> list[Any]:
    """A Spark task for each item."""
    if not items:
        return []
    work = partial(task, job.workspace, job.settings)
    with metered(job.workspace, title, len(items), unit) as meter:

        def run(numbered: tuple[int, Any]) -> Any:
            result = work(numbered[1])
            meter.report(numbered[0], 1)
            return result

        return job.spark.sparkContext.parallelize(list(enumerate(items)), len(items)).map(run).collect()


def _train(job: Job, grid: Grid, cells: list[Cell]) -> dict[Cell, str]:
    """Gives the cells that cannot be filled, each with the reason."""
    needed = {key for cell in cells if cell.method not in grid.unavailable for key in (cell.box.key, cell.trained)}
    models = tasks.models_folder(job.workspace)
    missing = [own for key, own in grid.trainings.items() if key in needed and not stamp_of(models / key)]
    failures: dict[str | None, str] = {}
    # What imitates a black box waits for it.
    for imitates in (False, True):
        ready = [own for own in missing if bool(own.box) == imitates and not (own.box and own.box.key in failures)]
        for training, failure in zip(ready, _spread(job, "training", "models", ready, tasks.train), strict=True):
            if failure:
                log.info("  %s", failure)
                failures[training.key] = failure
    reasons = {
        cell: grid.unavailable.get(cell.method) or failures.get(cell.box.key) or failures.get(cell.trained)
        for cell in cells
    }
    return {cell: reason for cell, reason in reasons.items() if reason}


def _starts(grid: Grid, cell: Cell) -> range:
    return range(0, len(grid.texts[cell.dataset]), tasks.TEXTS_PER_PART)


def _explain(job: Job, grid: Grid, cells: list[Cell]) -> None:
    done, groups = {file.name for file in entries(job.workspace.counterfactual_parts)}, defaultdict(list)
    for cell in cells:
        for first in _starts(grid, cell):
            if tasks.part_file(job.workspace, cell, first).name not in done:
                groups[cell.dataset, cell.method, first].append(cell)
    parts = [
        tasks.Part(own, first, grid.datasets[dataset], grid.texts[dataset][taken], grid.edits[dataset][taken])
        for (dataset, _, first), own in groups.items()
        for taken in [slice(first, first + tasks.TEXTS_PER_PART)]
    ]
    _spread(job, "explaining", "parts", parts, tasks.explain)


def _rows(job: Job, grid: Grid, cell: Cell, obstacle: str | None) -> Rows:
    if obstacle:
        texts = enumerate(grid.texts[cell.dataset])
        return [tasks.row(cell, number, Explanation(text, failure=obstacle, is_fault=True)) for number, text in texts]
    files = (tasks.part_file(job.workspace, cell, first) for first in _starts(grid, cell))
    return [row for file in files for row in json.loads(file.read_bytes())]


def _commit(job: Job, filled: dict[Cell, Rows]) -> None:
    records = job.tables.origin(TABLE).sources | {cell.name: _record(job, cell, rows) for cell, rows in filled.items()}
    fresh = job.tables.frame(TABLE, [row for rows in filled.values() for row in rows])
    others = job.tables.read_or_empty(TABLE).join(fresh, CELL, "left_anti")
    job.tables.stage_replacement(TABLE, others.unionByName(fresh).coalesce(1), Origin(digest(records), sources=records))
    job.tables.commit()
    _drop_parts(job, list(filled))


def _drop_parts(job: Job, cells: list[Cell]) -> None:
    keys = tuple(cell.key for cell in cells)
    for file in entries(job.workspace.counterfactual_parts):
        if file.name.startswith(keys):
            file.unlink()


def _record(job: Job, cell: Cell, rows: Rows) -> dict[str, Any]:
    def fact(key: str | None, name: str) -> float | None:
        file = tasks.models_folder(job.workspace) / str(key) / FACTS_FILE
        return json.loads(file.read_bytes()).get(name) if file.exists() else None

    return {
        # A cell in which something broke is tried again by the next run.
        "key": None if any(row["is_fault"] for row in rows) else cell.key,
        "models": [cell.box.key, cell.trained],
        "max_queries": cell.max_queries,
        "training_seconds": fact(cell.trained, "seconds"),
        "black_box_accuracy": fact(cell.box.key, "accuracy"),
    }


def _tidy(job: Job) -> None:
    # The parts that remain are another grid's, which was cut short and still needs its models.
    if not named(job.workspace.counterfactual_parts, r".*\.json"):
        used = {key for record in job.tables.origin(TABLE).sources.values() for key in record["models"]}
        remove_models(tasks.models_folder(job.workspace), keep=used)


def _summarised(job: Job) -> Results:
    origin = job.tables.origin(TABLE)
    rows = job.tables.read(TABLE).toArrow().to_pandas()
    records = pd.DataFrame(dict(zip(CELL, name.split("\t"), strict=True)) | own for name, own in origin.sources.items())
    derived = {"counterfactual_summary": records.merge(summarise(rows)), "counterfactual_comparisons": compare(rows)}
    made_from = digest(job.identities(TABLE))
    for name, table in derived.items():
        derived[name] = table = table[columns(name)]
        if job.tables.origin(name).fingerprint != made_from:
            job.tables.stage_replacement(name, job.tables.from_pandas(name, table), Origin(made_from))
    job.tables.commit()
    return Results(job.workspace.report, rows, *derived.values())
