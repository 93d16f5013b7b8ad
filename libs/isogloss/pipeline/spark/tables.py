"""A workspace's tables as DataFrames. New rows are first staged, and a command commits them all together."""

import uuid
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from typing import Any, NamedTuple

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
from delta import DeltaTable
from pyspark.sql import DataFrame, SparkSession
from pyspark.sql import functions as F
from pyspark.sql.types import StructType

from isogloss.config.sections import Settings
from isogloss.errors import UserError
from isogloss.pipeline.spark.columns import tokens
from isogloss.pipeline.spark.session import DELTA_EXTENSION, start_spark
from isogloss.workspace import delta, journal
from isogloss.workspace.delta import Origin, TableState
from isogloss.workspace.folder import Workspace
from isogloss.workspace.journal import Change
from isogloss.workspace.schemas import SCHEMAS, columns, ddl
from isogloss.workspace.storage import Location, remove, text_of, write_text, written

ARROW_TYPES = {"bigint": pa.int64(), "int": pa.int32(), "boolean": pa.bool_(), "timestamp": pa.timestamp("us", "UTC")}
# Among staged files, it lists the committed ones that stay.
KEPT_FILE = "_kept"


class Beside(NamedTuple):
    """The rows that a table is to have beyond those of the files that it keeps."""

    rows: DataFrame
    kept_files: Sequence[str]


# A few rows on the driver are written without Spark.
Rows = DataFrame | Beside | Sequence[dict[str, Any]]


def arrow_schema(columns: str) -> pa.Schema:
    """From DDL."""
    fields = (column.split() for column in columns.split(","))
    return pa.schema((name, ARROW_TYPES.get(kind, kind)) for name, kind in fields)


class Tables:
    """What is staged hides what is committed, so each stage of a run reads the work of those before it."""

    def __init__(self, workspace: Workspace, settings: Settings, spark: SparkSession | None = None) -> None:
        self._workspace, self._settings, self._given = workspace, settings, spark
        self._committed: dict[str, TableState | None] = {}
        self._staged: dict[str, tuple[Change, TableState]] = {}
        # Of the files that the command works on, for starting Spark.
        self.input_bytes = 0

    @cached_property
    def spark(self) -> SparkSession:
        """Started on first use: a run with nothing to do needs none."""
        return self._given or start_spark(self._settings, self._workspace, self.input_bytes)

    def committed(self, name: str) -> TableState | None:
        if name not in self._committed:
            self._committed[name] = delta.state_of(self._workspace.table(name))
        return self._committed[name]

    def state(self, name: str) -> TableState | None:
        return self._staged[name][1] if name in self._staged else self.committed(name)

    def origin(self, name: str) -> Origin:
        state = self.state(name)
        return state.origin if state else Origin()

    def read(self, name: str) -> DataFrame:
        state = self.state(name)
        assert state, name
        rows = self.scan(state.files, StructType.fromJson(state.schema)) if state.is_plain else self.delta(name)
        lacking = [(column, kind) for column, kind, _ in SCHEMAS.get(name, []) if column not in rows.columns]
        rows = rows.withColumns({column: F.lit(None).cast(kind) for column, kind in lacking})
        # Format 1 has no count, and one that is stored does not follow a user's edit of the text.
        if name == "sentences" and (lacking or state.edited_version is not None):
            return rows.withColumn("token_count", F.size(tokens(F.col("text"))))
        return rows

    def read_or_empty(self, name: str) -> DataFrame:
        return self.read(name) if self.state(name) else self.frame(name)

    def delta(self, name: str) -> DataFrame:
        """Through Spark's own Delta reader, which takes seconds to open a table."""
        if DELTA_EXTENSION not in str(self.spark.conf.get("spark.sql.extensions", "")):
            raise UserError(f"The table {name} needs Delta Lake, and this Spark session lacks {DELTA_EXTENSION}.")
        return self.spark.read.format("delta").load(str(self._workspace.table(name)))

    def scan(self, files: Sequence[Location], schema: StructType | str) -> DataFrame:
        return self.spark.read.schema(schema).parquet(*map(str, files))

    def saved(self, rows: DataFrame) -> DataFrame:
        """Computed now, and kept until the stage ends. Unlike a cache, it keeps later plans short."""
        return self.scan([self.spilled(rows)], rows.schema)

    def spilled(self, rows: DataFrame) -> Location:
        """A folder of them, from which executors can read what the driver may not hold."""
        folder = self._workspace.scratch / f"saved-{uuid.uuid4().hex}"
        rows.write.parquet(str(folder))
        return folder

    def frame(self, name: str, rows: Sequence[dict[str, Any]] = ()) -> DataFrame:
        """A few rows from the driver, in the shape of a table."""
        return self.spark.createDataFrame(pa.Table.from_pylist(rows, arrow_schema(ddl(name))))

    def from_pandas(self, name: str, rows: pd.DataFrame) -> DataFrame:
        """Those of a table's columns that the rows have, with null for NaN."""
        schema = pa.schema(field for field in arrow_schema(ddl(name)) if field.name in rows)
        return self.spark.createDataFrame(pa.Table.from_pandas(rows, schema, preserve_index=False))

    def write(self, name: str, rows: Rows, folder: "Location | None" = None) -> Location:
        """As Parquet files in the table's shape. By default they last until the command ends."""
        folder = folder or self._workspace.scratch / f"{name}-{uuid.uuid4().hex}"
        remove(folder)
        if isinstance(rows, Beside):
            _conformed(name, rows.rows).write.parquet(str(folder))
            write_text(folder / KEPT_FILE, "\n".join(rows.kept_files))
        elif isinstance(rows, DataFrame):
            _conformed(name, rows).write.parquet(str(folder))
        else:
            with written(folder / f"part-00000-{uuid.uuid4()}-c000.snappy.parquet") as file, file.open("wb") as stream:
                pq.write_table(pa.Table.from_pylist(rows, arrow_schema(ddl(name))), stream)
        return folder

    def has_kept_files(self, name: str, folder: Location) -> bool:
        """Whether rows that were written `Beside` some of a table's files can still join them."""
        state, kept = self.committed(name), _kept_files(folder)
        return not kept or bool(state and state.edited_version is None and kept <= {file.name for file in state.files})

    def stage(self, change: Change) -> None:
        if (kept := _kept_files(change.folder)) and (state := self.committed(change.table)):
            change = replace(change, append=True, dropped=sorted({file.name for file in state.files} - kept))
        earlier = state.files if change.append and (state := self.committed(change.table)) else []
        dropped = set(change.dropped)
        files = [*(file for file in earlier if file.name not in dropped), *delta.data_files(change.folder)]
        self._staged[change.table] = change, TableState(change.origin, files, delta.schema_of(change.table))

    def stage_replacement(self, name: str, rows: Rows, origin: Origin) -> None:
        self.stage(Change(name, self.write(name, rows), origin))

    def stage_addition(self, name: str, rows: Rows) -> None:
        self.stage(Change(name, self.write(name, rows), Origin(uuid.uuid4().hex), append=True))

    def commit(self, texts: Mapping[str, str] | None = None, spent: Sequence[Location] = ()) -> None:
        """All that is staged, together with new `texts` for files of the workspace."""
        changes = [change for change, _ in self._staged.values()]
        for name in self._staged:
            self._committed.pop(name, None)
        self._staged = {}
        journal.commit(self._workspace, changes, texts or {}, spent)

    def upsert(self, name: str, rows: DataFrame) -> None:
        """By `id`, which must be unique among the rows. It is committed at once."""
        if not (state := self.state(name)):
            self.stage_addition(name, rows)
            self.commit()
            return
        if len(state.schema["fields"]) < len(columns(name)):
            self.stage_replacement(name, self.read(name), state.origin)
            self.commit()
        table = DeltaTable.forPath(self.spark, str(self._workspace.table(name))).alias("old")
        merge = table.merge(_conformed(name, rows).alias("new"), "old.id = new.id")
        differs = " or ".join(f"not old.{column} <=> new.{column}" for column in columns(name))
        self._committed.pop(name, None)
        merge.whenMatchedUpdateAll(differs).whenNotMatchedInsertAll().execute()


def _kept_files(folder: Location) -> set[str]:
    return set((text_of(folder / KEPT_FILE) or "").split())


def _conformed(name: str, rows: DataFrame) -> DataFrame:
    return rows.selectExpr(*(f"cast(`{column}` as {kind}) as `{column}`" for column, kind, _ in SCHEMAS[name]))
