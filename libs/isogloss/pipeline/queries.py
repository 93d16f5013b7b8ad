"""Reading results back: SQL over a workspace, and each side's top expressions."""

import re
from collections.abc import Iterator
from typing import Any

from pyspark.errors import PySparkException
from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from isogloss.config.sections import Settings
from isogloss.errors import UserError
from isogloss.pipeline.erasure.forgetting import DERIVED_TABLES
from isogloss.pipeline.spark.session import find_workspace, start_spark
from isogloss.pipeline.spark.tables import Tables
from isogloss.pipeline.stage import Job
from isogloss.pipeline.stages import classifier
from isogloss.progress import log


def run_query(
    location: str, query: str, parameters: dict[str, Any], settings: Settings, as_json: bool
) -> tuple[list[str], Iterator[Any]]:
    """Column names, and the rows one by one: each a line of JSON, or else a tuple of Python values."""
    workspace = find_workspace(location, settings)
    names = workspace.table_names()
    if not names:
        raise UserError(f"{workspace.root} holds no tables. Give the --out folder of a run.")
    spark = start_spark(settings, workspace)
    tables = Tables(spark, workspace)
    # Opening a table takes a second or two, so only those that the query may mean are opened.
    mentioned = [name for name in names if re.search(rf"\b({name}|show)\b", query, re.IGNORECASE)]
    for name in mentioned:
        if tables.origin(name).stale_since and name in DERIVED_TABLES:
            log.info("%s is stale: it rests on text that has been forgotten since. `isogloss run` renews it.", name)
        tables.read(name).createOrReplaceTempView(name)
    # Delta's parser passes over Spark's own substitution of parameters, so they are bound after parsing.
    spark.conf.set("spark.sql.legacy.parameterSubstitution.constantsOnly", "true")
    try:
        result = spark.sql(query, parameters or None)
        # Computed before the first row goes out, so that a failure prints no half result.
        rows = (_as_json(result) if as_json else _as_plain(result)).localCheckpoint()
    except PySparkException as error:
        cause = str(error).strip().splitlines()[0].partition(" SQLSTATE")[0]
        raise UserError(f"The query failed: {cause} The tables are: {', '.join(names)}.") from error
    return result.columns, (row[0] if as_json else tuple(row) for row in rows.toLocalIterator())


def _as_json(result: DataFrame) -> DataFrame:
    return result.select(F.to_json(F.struct("*"), {"ignoreNullFields": "false"}))


def _as_plain(result: DataFrame) -> DataFrame:
    """Numbers stay numbers. Spark spells the rest, which keeps times in UTC."""
    numbered = result.toDF(*(f"column_{index}" for index in range(len(result.columns))))
    numeric = re.compile(r"\w*int|float|double|decimal.*")
    return numbered.select(
        [F.col(name).cast(kind if numeric.fullmatch(kind) else "string") for name, kind in numbered.dtypes]
    )


def top_expressions(job: Job, count: int) -> dict[str, list[dict[str, Any]]] | None:
    """The most typical of each side, without the phrases folded under them. None if the classifier is at chance."""
    if not classifier.found_difference(job):
        return None
    scores = job.tables.read("expression_scores").where(F.col("core") == F.col("expression"))
    strength = {"target": F.col("typicality"), "reference": -F.col("typicality")}
    return {
        side: [row.asDict() for row in scores.where(value > 0).orderBy(value.desc(), "expression").take(count)]
        for side, value in strength.items()
    }
