"""SQL over a workspace."""

import re
from collections.abc import Iterator
from contextlib import nullcontext
from typing import Any

from pyspark.errors import PySparkException
from pyspark.sql import DataFrame, SparkSession
from pyspark.sql import functions as F

from isogloss.config.sections import Settings
from isogloss.errors import UserError
from isogloss.pipeline.erasure.erasing import DERIVED_TABLES
from isogloss.pipeline.spark.session import find_workspace
from isogloss.pipeline.spark.tables import Tables
from isogloss.progress import log
from isogloss.workspace import access

# Anything else is a statement, or holds some.
QUERY_NODES = re.compile(r"org\.apache\.spark\.sql\.catalyst\.(plans\.logical|analysis)\.\w+\$?")
STATEMENT_NODES = re.compile(r"Insert|Compound|ExecuteImmediate|^Call$|Statement")
READING_COMMANDS = re.compile(r"Describe|Show|Explain|ListJars|ListFiles")
COMMAND = "org.apache.spark.sql.catalyst.plans.logical.Command"


def run_query(
    location: str,
    query: str,
    parameters: dict[str, Any],
    settings: Settings,
    as_json: bool,
    may_write: bool = False,
    limit: int | None = None,
) -> tuple[list[str], Iterator[Any]]:
    """Column names, and the rows one by one: each a line of JSON, or else a tuple of Python values.

    With a `limit`, no more is computed than those first rows need.
    """
    workspace = find_workspace(location, settings)
    access.reading(workspace)
    names = workspace.require_tables()
    with access.writing(workspace) if may_write else nullcontext():
        tables = Tables(workspace, settings)
        mentioned = [name for name in names if re.search(rf"\b({re.escape(name)}|show)\b", query, re.IGNORECASE)]
        for name in mentioned:
            if tables.origin(name).stale_since and name in DERIVED_TABLES:
                log.info("%s is stale: it rests on text that has been forgotten since. `isogloss run` renews it.", name)
        spark = tables.spark
        # Delta's parser passes over Spark's own substitution of parameters, so they are bound after parsing.
        spark.conf.set("spark.sql.legacy.parameterSubstitution.constantsOnly", "true")
        try:
            if not may_write and not _only_reads(spark, query):
                raise UserError("This statement would write, and sql only reads. If you mean it, add --write.")
            for name in mentioned:
                (tables.delta(name) if may_write else tables.read(name)).createOrReplaceTempView(f"`{name}`")
            result = spark.sql(query, parameters or None)
            shaped = _as_json(result) if as_json else _as_plain(result)
            # Computed before the first row goes out, so that a failure prints no half result.
            rows = shaped.localCheckpoint().toLocalIterator() if limit is None else shaped.take(limit)
        except PySparkException as error:
            cause = str(error).strip().splitlines()[0].partition(" SQLSTATE")[0]
            raise UserError(f"The query failed: {cause} The tables are: {', '.join(names)}.") from error
    return result.columns, (row[0] if as_json else tuple(row) for row in rows)


def _only_reads(spark: SparkSession, query: str) -> bool:
    """By Spark's own parse, since a statement may hide behind WITH, FROM or a comment."""
    session: Any = spark
    command = session._jvm.java.lang.Class.forName(COMMAND)
    waiting = [session._jsparkSession.sessionState().sqlParser().parsePlan(query)]
    if READING_COMMANDS.match(waiting[0].nodeName()):
        return True
    while waiting:
        node = waiting.pop()
        if command.isInstance(node) or STATEMENT_NODES.search(node.nodeName()):
            return False
        if not QUERY_NODES.fullmatch(node.getClass().getName()):
            return False
        children = node.children()
        waiting += map(children.apply, range(children.size()))
    return True


def _as_json(result: DataFrame) -> DataFrame:
    return result.select(F.to_json(F.struct("*"), {"ignoreNullFields": "false"}))


def _as_plain(result: DataFrame) -> DataFrame:
    """Numbers stay numbers. Spark spells the rest, which keeps times in UTC."""
    numbered = result.toDF(*(f"column_{index}" for index in range(len(result.columns))))
    numeric = re.compile(r"\w*int|float|double|decimal.*")
    return numbered.select(
        [F.col(name).cast(kind if numeric.fullmatch(kind) else "string") for name, kind in numbered.dtypes]
    )
