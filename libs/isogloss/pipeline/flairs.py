"""From flairs as they were seen to each author's group."""

from collections.abc import Iterable, Iterator

import pyarrow as pa
from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from isogloss.corpus.flair.resolver import SEVERAL_GROUPS, UNTRUSTED
from isogloss.corpus.grouping import Grouping
from isogloss.pipeline.sources import CRAWL
from isogloss.pipeline.spark.tables import arrow_schema
from isogloss.pipeline.stage import Job
from isogloss.workspace.schemas import ddl

SIGHTING = ("author_id", "subreddit", "flair", "css_class", "source", "author_tag")
UNRESOLVED_SHOWN = 10
SHOWN_CHARACTERS = 40


def crawled_sightings(job: Job) -> DataFrame:
    has_flair = F.coalesce("flair", "css_class").isNotNull() & F.col("author_tag").isNotNull()
    return job.tables.read_or_empty("crawled").where(has_flair).withColumn("source", F.lit(CRAWL)).select(*SIGHTING)


def resolved(job: Job, sightings: DataFrame) -> DataFrame:
    """Rows of `flairs`. Stored ones are resolved anew each time, so that a new rule needs no new survey."""
    groups, schema = job.settings.groups, arrow_schema(ddl("flairs"))

    def resolve(batches: Iterable[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
        grouping = Grouping(groups)
        for batch in batches:
            rows = batch.to_pylist()
            for row in rows:
                answer = grouping.resolve_flair(row["flair"], row["subreddit"], row["css_class"])
                row["resolved_to"], row["reason"] = answer
            yield pa.RecordBatch.from_pylist([row for row in rows if row["reason"] != UNTRUSTED], schema)

    return sightings.select(*SIGHTING).distinct().mapInArrow(resolve, ddl("flairs"))


def claims(flairs: DataFrame) -> DataFrame:
    """A flair that names two groups counts as a claim that agrees with no other."""
    group = F.when(F.col("reason") == SEVERAL_GROUPS, SEVERAL_GROUPS).otherwise(F.col("resolved_to"))
    return flairs.select("author_id", group.alias("group"))


def settled(claims: DataFrame) -> DataFrame:
    """Each author's group, or null where their claims disagree."""
    agreed = F.when(F.min("group") == F.max("group"), F.min("group"))
    return claims.groupBy("author_id").agg(F.nullif(agreed, F.lit(SEVERAL_GROUPS)).alias("group"))


def commonest_unresolved(flairs: DataFrame) -> list[str]:
    """A line for each flair that a new rule could gain most authors by."""
    decided = claims(flairs).where(F.col("group").isNotNull())
    unknown = flairs.join(decided, "author_id", "left_anti")
    counted = unknown.groupBy("flair", "css_class", "subreddit", "reason").agg(F.count_distinct("author_id").alias("n"))
    lines = []
    for flair, css_class, subreddit, reason, authors in counted.orderBy(F.desc("n"), *counted.columns).take(
        UNRESOLVED_SHOWN
    ):
        # repr keeps an author's control characters off the terminal.
        words = [repr((flair or "")[:SHOWN_CHARACTERS])]
        words += [f"with the class {css_class[:SHOWN_CHARACTERS]!r}"] if css_class else []
        words += [f"in {subreddit[:SHOWN_CHARACTERS]!r}"] if subreddit else []
        lines.append(f"{authors:>7,}  {' '.join(words)}: {reason}")
    return lines
