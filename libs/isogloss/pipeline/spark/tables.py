"""Delta tables of a workspace. What a table was made from is stored in the same commit as its rows."""

import json
import uuid
from collections.abc import Sequence
from dataclasses import asdict, dataclass, field
from typing import Any
from urllib.parse import unquote

import pandas as pd
import pyarrow as pa
from delta import DeltaTable
from pyspark.sql import DataFrame, SparkSession
from pyspark.sql import functions as F
from pyspark.sql.pandas.types import to_arrow_schema
from pyspark.sql.types import StructType

from isogloss.study import FORMAT_PROPERTY, FORMAT_VERSION, ORIGIN_PROPERTY, check_format
from isogloss.workspace.folder import Workspace
from isogloss.workspace.schemas import SCHEMAS, columns, ddl
from isogloss.workspace.storage import entries, remove

# Commits that change no row.
UPKEEP = ("VACUUM", "OPTIMIZE", "SET TBLPROPERTIES")
HISTORY_SEARCHED = 200


@dataclass(frozen=True)
class Origin:
    """Stored with a table: a digest of the inputs and settings behind it, and its stage's other results."""

    fingerprint: str = ""
    metrics: dict[str, float] = field(default_factory=dict)
    model: str | None = None
    # New each time that a model is trained, since training on a GPU does not repeat exactly.
    training_run: str | None = None
    # What ingest holds of each input file.
    sources: dict[str, Any] = field(default_factory=dict)
    # A digest of the rows, so that a rerun which gives the same ones leaves the later stages alone.
    content: str | None = None
    # When `forget` last changed the rows, or the text behind them.
    stale_since: str | None = None
    # Seconds that parts of the stage took.
    timings: dict[str, float] = field(default_factory=dict)


@dataclass(frozen=True)
class TableState:
    origin: Origin
    # The table's version, if someone has changed it since its stage wrote it.
    edited_version: int | None = None

    @property
    def identity(self) -> list[Any]:
        origin = self.origin
        return [origin.content or origin.fingerprint, origin.training_run, origin.stale_since, self.edited_version]


def arrow_schema(columns: str) -> pa.Schema:
    """From DDL. Spark parses it, so this is for the driver only."""
    schema = StructType.fromDDL(columns)
    assert isinstance(schema, StructType)
    return to_arrow_schema(schema, timezone="UTC")


class Tables:
    def __init__(self, spark: SparkSession, workspace: Workspace) -> None:
        self._spark = spark
        self._workspace = workspace
        self._states: dict[str, TableState] = {}

    def state(self, name: str) -> TableState | None:
        if name not in self._states and self._workspace.has_table(name):
            table = DeltaTable.forPath(self._spark, str(self._workspace.table(name)))
            properties = table.detail().collect()[0].properties
            check_format(name, properties)
            recent = table.history(HISTORY_SEARCHED).collect()
            last = next((commit for commit in recent if not commit.operation.startswith(UPKEEP)), recent[0])
            origin = Origin(**json.loads(properties.get(ORIGIN_PROPERTY, "{}")))
            self._states[name] = TableState(origin, None if last.operation.endswith("AS SELECT") else last.version)
        return self._states.get(name)

    def origin(self, name: str) -> Origin:
        state = self.state(name)
        return state.origin if state else Origin()

    def read(self, name: str) -> DataFrame:
        return self._spark.read.format("delta").load(str(self._workspace.table(name)))

    def read_or_empty(self, name: str) -> DataFrame:
        return self.read(name) if self.state(name) else self.frame(name)

    def frame(self, name: str, rows: Sequence[dict[str, Any]] = ()) -> DataFrame:
        """A few rows from the driver, in the shape of a table."""
        return self._spark.createDataFrame(pa.Table.from_pylist(rows, arrow_schema(ddl(name))))

    def from_pandas(self, name: str, rows: pd.DataFrame) -> DataFrame:
        """Those of a table's columns that the rows have, with null for NaN."""
        schema = pa.schema(field for field in arrow_schema(ddl(name)) if field.name in rows)
        return self._spark.createDataFrame(pa.Table.from_pandas(rows, schema, preserve_index=False))

    def replace(self, name: str, rows: DataFrame, origin: Origin) -> None:
        """One commit: a reader sees the old table or the new one."""
        self.state(name)
        writer = _conformed(name, rows).writeTo(f"delta.`{self._workspace.table(name)}`").using("delta")
        writer = writer.tableProperty(FORMAT_PROPERTY, str(FORMAT_VERSION))
        # The smallest and largest value of each column would put text in the log, where it cannot be erased.
        writer = writer.tableProperty("delta.dataSkippingNumIndexedCols", "0")
        writer.tableProperty(ORIGIN_PROPERTY, json.dumps(asdict(origin))).createOrReplace()
        self._states[name] = TableState(origin)

    def append(self, name: str, rows: DataFrame) -> None:
        if self._create(name, rows):
            return
        _conformed(name, rows).write.format("delta").mode("append").save(str(self._workspace.table(name)))

    def upsert(self, name: str, rows: DataFrame) -> None:
        """By `id`, which must be unique among the rows."""
        if self._create(name, rows):
            return
        table = DeltaTable.forPath(self._spark, str(self._workspace.table(name))).alias("old")
        merge = table.merge(_conformed(name, rows).alias("new"), "old.id = new.id")
        differs = " or ".join(f"not old.{column} <=> new.{column}" for column in columns(name))
        merge.whenMatchedUpdateAll(differs).whenNotMatchedInsertAll().execute()

    def _create(self, name: str, rows: DataFrame) -> bool:
        """Where the table exists already, its state is about to change."""
        self._states.pop(name, None)
        is_new = not self._workspace.has_table(name)
        if is_new:
            self.replace(name, rows, Origin(uuid.uuid4().hex))
        return is_new

    def drop_old_versions(self, name: str) -> None:
        """Delete every data file that is not in use. VACUUM would spare hidden and brand-new ones."""
        if not self._workspace.has_table(name):
            return
        folder = self._workspace.table(name)
        used = {unquote(uri.rpartition("/")[2]) for uri in self.read(name).inputFiles()}
        used |= {f".{file}.crc" for file in used}
        for path in entries(folder):
            if path.name not in used and path.name != "_delta_log":
                remove(path)


def _conformed(name: str, rows: DataFrame) -> DataFrame:
    cast = (
        F.col(column).cast(kind).alias(column, metadata={"comment": comment}) for column, kind, comment in SCHEMAS[name]
    )
    return rows.select(*cast)
