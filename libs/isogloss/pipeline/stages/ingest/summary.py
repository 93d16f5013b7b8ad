"""What ingest tells the user beyond its counts."""

from collections.abc import Mapping

from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from isogloss.corpus.census import Census
from isogloss.pipeline.merging import FORGOTTEN, NO_GROUP, REJECTED
from isogloss.pipeline.stage import Job


def why_nothing_is_kept(job: Job, outcomes: Mapping[str, int]) -> str:
    """A sentence, from the number of records that met each outcome."""
    if outcomes.get(FORGOTTEN):
        return "Every post of the two sides was erased, and is barred."
    if not outcomes.get(NO_GROUP):
        return "No record is readable." if outcomes.get(REJECTED) else "The input holds no records."
    census = Census(job.settings, [source.path for source in job.inputs if source.size is not None])
    where = "" if census.is_whole else f"in the first {census.rows:,} rows, "
    seen = f": {where}{census.seen()}" if census.rows else ""
    return f"No post is in a group by {job.settings.groups.by}{seen}. Check groups.by and the sides' values."


def unused_labels(dropped: DataFrame) -> str:
    unused = dropped.where(F.col("label").isNotNull()).groupBy("label").agg(F.sum("rows").alias("rows"))
    commonest = unused.orderBy(F.desc("rows"), "label").limit(5).collect()
    return f"In neither group: {', '.join(repr(row.label[:40]) for row in commonest)}." if commonest else ""


def missing_authors(job: Job) -> str:
    # Where flair chooses the posts, one with no author is not kept.
    names = [source.name for source in job.inputs if not (source.has_authors or source.by_flair)]
    if not names:
        return ""
    others = f" and {len(names) - 1:,} more" * (len(names) > 1)
    return f"There is no author column in {names[0]}{others}, so each post counts as an author of its own."
