"""What a stage declares, what it is given and what it hands back."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from itertools import chain
from pathlib import Path
from typing import Any

from pyspark.sql import Column, DataFrame, SparkSession
from pyspark.sql import functions as F

from isogloss.config.sections import SIDES, Settings
from isogloss.pipeline.sources import Source
from isogloss.pipeline.spark.tables import Rows, Tables
from isogloss.workspace.folder import Workspace
from isogloss.workspace.storage import Location


@dataclass(frozen=True)
class Job:
    settings: Settings
    workspace: Workspace
    tables: Tables
    inputs: list[Source] = field(default_factory=list)
    # Of the stage that is being built: where it may keep finished chunks, and whether it is to reuse no model.
    chunks: "Location | None" = None
    is_forced: bool = False

    @classmethod
    def on(cls, workspace: Workspace, settings: Settings, spark: SparkSession | None = None) -> "Job":
        return cls(settings, workspace, Tables(workspace, settings, spark))

    @property
    def spark(self) -> SparkSession:
        return self.tables.spark

    def model_behind(self, stage: "Stage") -> Location:
        """The model that made the stage's current table."""
        return self.workspace.model(stage.name, str(self.tables.origin(stage.main_table).model))

    def identities(self, *tables: str) -> dict[str, Any]:
        """For each table, a value that changes whenever its rows may have."""
        return {name: state.identity for name in tables if (state := self.tables.state(name))}

    def shuffled(self, purpose: str, *keys: str | Column) -> Column:
        """A random-looking number that depends only on the seed, the purpose and the keys."""
        return F.xxhash64(F.lit(self.settings.seed), F.lit(purpose), *keys)


@dataclass(frozen=True)
class Output:
    tables: Mapping[str, Rows]
    metrics: dict[str, float] = field(default_factory=dict)
    model: "Location | None" = None
    # A line for the user about what came out.
    summary: str = ""
    # Stored in the tables' Origin.
    sources: dict[str, Any] = field(default_factory=dict)
    content: str | None = None
    timings: dict[str, float] = field(default_factory=dict)


@dataclass(frozen=True)
class Stage:
    name: str
    reads: tuple[str, ...]
    # Committed in this order, so the last one stands for the stage.
    writes: tuple[str, ...]
    settings: tuple[str, ...]
    # Called with the job, then the tables of `reads`.
    build: Callable[..., Output]
    # Called before Spark starts. Checks or fetches what the stage needs, and returns the files that it reads.
    prepare: Callable[[Settings], list[Path]] = lambda settings: []
    # Whatever else it reads, each with a value that changes when it does.
    watches: Callable[[Job], dict[str, Any]] = lambda job: {}
    # Raise this when new code gives other results, so that workspaces are brought up to date.
    revision: int = 1

    @property
    def main_table(self) -> str:
        return self.writes[-1]


def own_model_files(*names: str | None) -> list[Path]:
    """The files of those models that are the user's folders, and so may change under the same name."""
    folders = [Path(name).resolve() for name in names if name and Path(name).is_dir()]
    return sorted(path for folder in folders for path in folder.iterdir() if path.is_file())


def side_sizes(job: Job) -> dict[str, int]:
    """In sentences."""
    if (state := job.tables.state("sentences")) and state.edited_version is not None:
        return dict.fromkeys(SIDES, 0) | counts_by(job.tables.read("sentences"), "side")
    return {side: int(job.tables.origin("sentences").metrics.get(f"{side} sentences", 0)) for side in SIDES}


def counts_by(rows: DataFrame, column: str) -> dict[Any, int]:
    return {row[0]: row[1] for row in rows.groupBy(column).count().collect()}


def looked_up(column: str, mapping: Mapping[str, str | int | None], kind: str = "string") -> Column:
    pairs = chain.from_iterable((F.lit(key).cast("string"), F.lit(value).cast(kind)) for key, value in mapping.items())
    return F.try_element_at(F.create_map(*pairs), F.col(column))
