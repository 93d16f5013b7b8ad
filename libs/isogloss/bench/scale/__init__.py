"""`bench scale`: the default job on 70,000 real comments and on many more, where the truth is known."""

from collections.abc import Sequence
from contextlib import nullcontext
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import psutil

from isogloss.bench.costs import measured_run
from isogloss.bench.processes import apart
from isogloss.bench.scale import discoveries
from isogloss.bench.scale.comments import FORM
from isogloss.bench.scale.dumps import dumps_in, write_dumps
from isogloss.config.loading import load_settings
from isogloss.config.sections import SIDES, Settings
from isogloss.errors import UserError
from isogloss.pipeline.runner import STAGE_NAMES
from isogloss.progress import log
from isogloss.workspace import delta
from isogloss.workspace.folder import Workspace

SMALL = 70_000
COUNTS = "counts"
GENERATED = "authors, flair, ids, replies, planted expressions, and the subreddit of comments that show flair"


def run(
    location: str | None,
    overrides: Sequence[str],
    size: int | None = None,
    until: str = "scores",
    keep: Path | None = None,
    month: bool = False,
    workers: bool = False,
    small_size: int = SMALL,
) -> dict[str, Any]:
    """`month` also measures adding the last dump, and `workers` a second core, both as far as `counts`."""
    _check(location, until, keep, workers)
    source, settings = Path(str(location)), load_settings(overrides=overrides)
    with nullcontext(keep) if keep else TemporaryDirectory() as name:
        folder = Path(name).resolve()
        log.info("Writing the dumps")
        truth = apart(write_dumps, source, size, folder / "dumps", settings.seed)
        small_size = min(small_size, truth["comments"])
        apart(write_dumps, source, small_size, folder / "small-dumps", settings.seed)
        dumps = dumps_in(folder / "dumps")
        if month and len(dumps) < 2:
            raise UserError("To add a month, the comments must be of two months or more. Raise --size.")
        small = apart(measured_run, dumps_in(folder / "small-dumps"), folder / "small-study", settings, until)
        whole = apart(measured_run, dumps, folder / "study", settings, until)
        table = "expression_scores" if "scores" in whole["stages"] else "expression_counts"
        listed = delta.read(Workspace(folder / "study").table(table), discoveries.COLUMNS).to_pandas()
        figures = {"generated": GENERATED, "until": until, "comments": truth["comments"], "small_comments": small_size}
        figures |= {"authors": truth["authors"], "dumps": len(dumps), **_costs(small, whole)}
        figures |= {"judged_on": table, **discoveries.judged(listed, truth["plants"])}
        if month:
            figures |= _adding_a_month(dumps, folder / "month-study", settings, whole)
        if workers:
            figures |= _second_worker(dumps, folder, settings)
    return figures


def _check(location: str | None, until: str, keep: Path | None, workers: bool) -> None:
    if not (location and Path(location).is_dir()):
        raise UserError(f"This benchmark needs real comments. Give a folder of {FORM}.")
    if until not in (stages := STAGE_NAMES[STAGE_NAMES.index(COUNTS) :]):
        raise UserError(f"This benchmark judges a list, so --until must be one of: {', '.join(stages)}.")
    if keep and keep.exists() and (not keep.is_dir() or any(keep.iterdir())):
        raise UserError(f"{keep} is in use. Give --keep a new or empty folder.")
    if workers and len(getattr(psutil.Process(), "cpu_affinity", list)()) < 2:
        raise UserError("--workers needs two cores, and a system that can hold a process to one of them.")


def _costs(small: dict[str, Any], whole: dict[str, Any]) -> dict[str, Any]:
    figures = {"growth": whole["cpu_seconds"] / small["cpu_seconds"]}
    for prefix, own in {"": whole, "small_": small}.items():
        costs = {"sentences": int(sum(own["metrics"][f"{side} sentences"] for side in SIDES))}
        costs |= {name: own[name] for name in ("cpu_seconds", "seconds")}
        costs |= {f"{stage}_cpu_seconds": seconds for stage, seconds in own["stages"].items()}
        costs |= {f"{kind}_mb": peak for kind, peak in own["peak_mb"].items()}
        figures |= {prefix + name: value for name, value in costs.items()}
    return figures | {"largest_task_share": whole["largest_task_cpu_seconds"] / whole["cpu_seconds"]}


def _adding_a_month(dumps: list[str], out: Path, settings: Settings, whole: dict[str, Any]) -> dict[str, Any]:
    apart(measured_run, dumps[:-1], out, settings, COUNTS)
    added = apart(measured_run, dumps, out, settings, COUNTS)
    later = STAGE_NAMES[STAGE_NAMES.index(COUNTS) + 1 :]
    fresh = whole["cpu_seconds"] - sum(whole["stages"].get(stage, 0) for stage in later)
    return {
        "month_cpu_seconds": added["cpu_seconds"],
        **{f"month_{stage}_cpu_seconds": seconds for stage, seconds in added["stages"].items()},
        "month_share": added["cpu_seconds"] / fresh,
        "month_old_dumps_read": int(added["files_read"]) - 1,
    }


def _second_worker(dumps: list[str], folder: Path, settings: Settings) -> dict[str, Any]:
    one, two = (apart(measured_run, dumps, folder / f"study-on-{n}", settings, COUNTS, n)["seconds"] for n in (1, 2))
    return {"one_worker_seconds": one, "two_workers_seconds": two, "two_workers_speedup": one / two}
