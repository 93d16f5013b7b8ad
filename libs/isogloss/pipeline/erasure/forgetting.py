"""Barring authors and posts from a workspace for good, and dropping the text of removed posts until they return."""

from collections.abc import Collection
from typing import NamedTuple

from pyspark.sql import DataFrame, Window
from pyspark.sql import functions as F

from isogloss.pipeline.erasure import tombstones, traces
from isogloss.pipeline.erasure.erasing import erase
from isogloss.pipeline.merging import REMOVED, from_reddit, given_id, is_numbered
from isogloss.pipeline.spark.caches import cached
from isogloss.pipeline.stage import Job
from isogloss.workspace.storage import remove, write_text


class PostKey(NamedTuple):
    """An id as the tables have it; or, with the Unix time that tells it from a file's own numbering, as Reddit has."""

    id: str
    seconds: int | None = None


class Erasure(NamedTuple):
    posts: int
    # The authors and ids asked for that no stored post has.
    unmatched: int
    # Whether any file held a trace of them.
    was_needed: bool
    made_stale: bool

    def in_words(self) -> str:
        words = f"Erased {self.posts:,} post{'s' * (self.posts != 1)}, and barred them from later runs and crawls."
        if not self.posts:
            words = "Erased 0 posts. " + ("Other traces are gone." if self.was_needed else "Nothing was deleted.")
        if self.unmatched:
            words += (
                f" No stored post has {self.unmatched:,} of the names and ids, barred as typed: check the spelling."
            )
        return words + " Models and scores are stale until the next run." * self.made_stale


def forget(job: Job, author_ids: Collection[str], post_keys: Collection[PostKey]) -> Erasure:
    tables = job.tables
    authors = job.spark.createDataFrame([(value,) for value in author_ids], "author_id string")
    fields = ("id", "author_id", "parent_id", "subreddit", "created_at", "body")
    comments = tables.read_or_empty("comments").select(*fields, "line")
    posts = comments.union(tables.read_or_empty("crawled").select(*fields, F.lit(None)))
    named = _frame(job, post_keys)
    # An author's posts are barred one by one too, since a later dump may have them under "[deleted]".
    hit = posts.join(authors, "author_id", "left_semi").unionByName(_among(posts, named)).transform(cached)
    shared_ids = comments.where(F.col("id") != given_id()).select(given_id().alias("shared")).distinct()
    # Another export may number its own rows alike.
    is_ambiguous = F.col("shared").isNotNull() | (is_numbered() & ~from_reddit())
    key = F.when(is_ambiguous, tombstones.namesake_key()).otherwise(tombstones.post_key("id"))
    keys = hit.join(shared_ids, given_id() == F.col("shared"), "left").select(key.alias("key"))
    unknown_ids = named.where("seconds is null").select(F.col("named").alias("id")).join(hit, "id", "left_anti")
    keys = keys.union(hit.where(~from_reddit()).select(tombstones.line_key()).dropna())
    # Once 5 is erased, barring it as typed would take 5~2 as well.
    unshared = unknown_ids.join(shared_ids, F.col("id") == F.col("shared"), "left_anti")
    keys = keys.union(unshared.select(tombstones.post_key("id")))
    keys = keys.union(authors.select(tombstones.author_key("author_id")))
    erased = hit.select("id").distinct().count()
    unmatched = unknown_ids.union(authors.join(hit, "author_id", "left_anti")).count()

    tables.stage_addition("forgotten", keys.subtract(tables.read_or_empty("forgotten")))
    hit.unpersist()
    if is_needed := bool(erased) or traces.any_stored(job):
        write_text(job.workspace.erasing, "")
    tables.commit()
    if not is_needed:
        # It may hold words of a run that never reached a table.
        remove(job.workspace.carryover)
    return Erasure(erased, unmatched, is_needed, is_needed and erase(job))


def withhold(job: Job, post_keys: Collection[PostKey]) -> None:
    """A row in `crawled` notes each removal, and stands in for the post until a crawl finds its text again."""
    tables = job.tables
    crawled = tables.read_or_empty("crawled")
    # The crawl may have met the post only without its author's name.
    copies = crawled.withColumn("choice", F.when(F.col("author_tag").isNotNull(), 1).otherwise(3))
    filed = tables.read_or_empty("comments").withColumns({"id": given_id(), "choice": F.lit(2)})
    copies = _among(copies.unionByName(filed, allowMissingColumns=True), _frame(job, post_keys))
    best = copies.withColumn("place", F.row_number().over(Window.partitionBy("id").orderBy("choice"))).where(
        "place = 1"
    )
    write_text(job.workspace.erasing, "")
    tables.upsert("crawled", best.withColumn("body", F.lit(REMOVED[0])))
    erase(job)


def _frame(job: Job, post_keys: Collection[PostKey]) -> DataFrame:
    return job.spark.createDataFrame(list(post_keys), "named string, seconds bigint")


def _among(posts: DataFrame, named: DataFrame) -> DataFrame:
    is_meant = F.when(F.col("seconds").isNull(), F.col("id") == F.col("named"))
    is_meant = is_meant.otherwise(F.unix_seconds("created_at") == F.col("seconds"))
    return posts.join(named, (given_id() == given_id("named")) & is_meant, "left_semi")
