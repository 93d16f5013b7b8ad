"""Leaves alone those files of `comments` whose rows all stay as they are."""

from collections.abc import Mapping

from pyspark.sql import Column, DataFrame
from pyspark.sql import functions as F

from isogloss.pipeline.spark.columns import row_hash
from isogloss.pipeline.spark.tables import Beside, Rows
from isogloss.pipeline.stage import Job, counts_by
from isogloss.workspace.delta import schema_of
from isogloss.workspace.schemas import columns, ddl

# Where a row came from changes nothing for the later stages.
PROVENANCE = ("source", "line", "author_tag")
MARKS = {"stored_in": "string", "stored_content": "bigint"}


def content(table: str) -> Column:
    return row_hash(*(name for name in columns(table) if name not in PROVENANCE))


def marked_comments(job: Job) -> DataFrame:
    """The stored rows, with the `MARKS`. No file is named where its rows are not just as isogloss would write them."""
    state = job.tables.state("comments")
    if not (state and state.is_plain and state.edited_version is None and state.schema == schema_of("comments")):
        rows = job.tables.read_or_empty("comments")
        return rows.withColumns({name: F.lit(None).cast(kind) for name, kind in MARKS.items()})
    rows = job.tables.scan(state.files, ddl("comments"))
    return rows.withColumns({"stored_in": F.col("_metadata.file_name"), "stored_content": content("comments")})


def unchanged_in() -> Column:
    """The file that holds a row as it is now, if one does."""
    return F.when(content("comments") == F.col("stored_content"), F.col("stored_in"))


def beside_whole_files(job: Job, kept: DataFrame, unchanged: Mapping[str | None, int]) -> Rows:
    """`unchanged` has each file's number of such rows among the `kept`."""
    sizes = counts_by(marked_comments(job), "stored_in") if any(unchanged) else {}
    whole = sorted(file for file, rows in sizes.items() if unchanged.get(file) == rows)
    if not whole:
        return kept
    return Beside(kept.where(F.col("stored_in").isNull() | ~F.col("stored_in").isin(whole)).hint("rebalance"), whole)
