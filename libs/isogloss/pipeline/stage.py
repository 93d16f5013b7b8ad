"""What a stage declares, what it is given and what it hands back."""

import hashlib
import json
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from pyspark.sql import Column, DataFrame, SparkSession
from pyspark.sql import functions as F

from isogloss.config import Settings
from isogloss.pipeline.tables import Tables
from isogloss.pipeline.workspace import Workspace

MAX_HASHED_BYTES = 32 * 2**20


@dataclass(frozen=True)
class Job:
    spark: SparkSession
    settings: Settings
    workspace: Workspace
    tables: Tables
    inputs: list[Path]

    def model_behind(self, stage: "Stage") -> Path:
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
    tables: dict[str, DataFrame]
    metrics: dict[str, float] = field(default_factory=dict)
    model: Path | None = None
    # A line for the user about what came out.
    summary: str = ""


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
    prepare: Callable[[Settings, list[Path]], list[Path]] = lambda settings, inputs: []
    # Raise this when new code gives other results, so that workspaces are brought up to date.
    revision: int = 1

    @property
    def main_table(self) -> str:
        return self.writes[-1]


def digest(*parts: Any) -> str:
    return hashlib.blake2b(json.dumps(parts, sort_keys=True).encode(), digest_size=8).hexdigest()


def file_stamps(paths: list[Path]) -> list[Any]:
    """What tells whether the files changed: a small file's content, or a large one's size and time."""
    return [
        hashlib.blake2b(path.read_bytes(), digest_size=8).hexdigest()
        if (status := path.stat()).st_size <= MAX_HASHED_BYTES
        else [status.st_size, status.st_mtime_ns]
        for path in paths
    ]


def own_model_files(*names: str | None) -> list[Path]:
    """The files of those models that are the user's folders, and so may change under the same name."""
    folders = [Path(name).resolve() for name in names if name and Path(name).is_dir()]
    return sorted(path for folder in folders for path in folder.iterdir() if path.is_file())


def counts_by(rows: DataFrame, column: str) -> dict[Any, int]:
    return {row[0]: row[1] for row in rows.groupBy(column).count().collect()}
