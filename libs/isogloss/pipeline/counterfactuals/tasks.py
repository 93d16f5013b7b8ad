"""The benchmark's Spark tasks. Each leaves its result in the workspace, where a later run finds it."""

import json
import time
from dataclasses import asdict, dataclass
from typing import Any

from isogloss.config.counterfactuals import DataSet
from isogloss.config.sections import Settings
from isogloss.counterfactual.search import Explanation
from isogloss.pipeline.counterfactuals import calls
from isogloss.pipeline.counterfactuals.grid import Cell, Training
from isogloss.pipeline.counterfactuals.guard import Failure, guarded
from isogloss.pipeline.training.distributor import assigned_gpus
from isogloss.workspace.folder import Workspace
from isogloss.workspace.storage import Location, written

TEXTS_PER_PART = 10
LOADING_SECONDS = 600
# How far past its budget a search may run before it counts as hung.
GRACE_SECONDS = 10


@dataclass(frozen=True)
class Part:
    """Some texts of a data set under one method. Its black boxes share the work that needs none of them."""

    cells: list[Cell]
    first: int
    dataset: DataSet
    texts: list[str]
    # People's, where the data set has them.
    edits: list[str | None]


def models_folder(workspace: Workspace) -> Location:
    return workspace.models / "counterfactuals"


def part_file(workspace: Workspace, cell: Cell, first: int) -> Location:
    return workspace.counterfactual_parts / f"{cell.key}-{first}.json"


def _place(workspace: Workspace, settings: Settings) -> calls.Place:
    return calls.Place(settings.model_dump_json(), str(models_folder(workspace)), next(iter(assigned_gpus()), 0))


def train(workspace: Workspace, settings: Settings, training: Training) -> str | None:
    """Gives the reason if it failed."""
    try:
        guarded(settings.counterfactuals.max_training_seconds, calls.train, _place(workspace, settings), training)
    except Failure as failure:
        return f"{training.name} could not be trained: {failure}"
    return None


def explain(workspace: Workspace, settings: Settings, part: Part) -> None:
    place, limit = _place(workspace, settings), settings.counterfactuals.max_seconds + GRACE_SECONDS
    rows: dict[Cell, list[dict[str, Any]]] = {cell: [] for cell in part.cells}
    unloadable: dict[Cell, str] = {}
    for text_id, (text, edit) in enumerate(zip(part.texts, part.edits, strict=True), part.first):
        for cell in part.cells:
            try:
                if cell not in unloadable:
                    guarded(LOADING_SECONDS, calls.load, place, cell)
            except Failure as failure:
                unloadable[cell] = f"the method or the black box could not be loaded: {failure}"
            started = time.perf_counter()
            try:
                if cell in unloadable:
                    raise Failure(unloadable[cell])
                rows[cell].append(row(cell, text_id, guarded(limit, calls.explain, place, cell, text, edit)))
            except Failure as failure:
                broken = Explanation(text, seconds=time.perf_counter() - started, failure=str(failure), is_fault=True)
                rows[cell].append(row(cell, text_id, broken))

    if flips := [own for cell in part.cells for own in rows[cell] if own["flipped"]]:
        try:
            measured = guarded(LOADING_SECONDS, calls.measure, place, part.dataset, flips)
        except Failure as failure:
            measured = [{"failure": f"it could not be measured: {failure}", "is_fault": True}] * len(flips)
        for own, measures in zip(flips, measured, strict=True):
            own.update(measures)
    for cell in part.cells:
        with written(part_file(workspace, cell, part.first)) as file:
            file.write_text(json.dumps(rows[cell]), encoding="utf-8")


def row(cell: Cell, text_id: int, found: Explanation) -> dict[str, Any]:
    place = {"dataset": cell.dataset, "black_box": cell.box.name, "method": cell.method, "text_id": text_id}
    return place | asdict(found) | {"flipped": found.flipped}
