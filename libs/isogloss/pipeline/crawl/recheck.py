"""Keeping the stored posts in step with what has been deleted or removed on Reddit."""

from collections.abc import Collection

from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from isogloss.corpus.reddit.crawler import Crawler
from isogloss.pipeline.crawl.verdicts import Stored, judge
from isogloss.pipeline.erasure.forgetting import PostKey, forget, withhold
from isogloss.pipeline.merging import DELETED, from_reddit, given_id, is_gone, is_removed
from isogloss.pipeline.spark.caches import cached
from isogloss.pipeline.stage import Job
from isogloss.progress import log, progress

ROWS_FETCHED_TOGETHER = 100_000
REDDIT_ID = r"^(t3_)?[a-z0-9]{1,13}$"


def recheck(job: Job, crawler: Crawler) -> list[str]:
    """Ask after every stored post, and erase what is gone. Gives the ids of the removed posts that are back."""
    posts = _askable(job).transform(cached)
    total = posts.count()
    rows = posts.repartition(1 + total // ROWS_FETCHED_TOGETHER).toLocalIterator()
    with progress("rechecking", total, "posts") as show:
        verdicts = judge(map(Stored._make, rows), crawler.current, show)
    posts.unpersist()
    counts = (f"{count:,}" for count in (verdicts.asked, total, verdicts.shown))
    log.info("crawl: rechecked %s of %s posts; Reddit showed %s.", *counts)
    _erase(job, verdicts.closed_accounts, verdicts.deleted, verdicts.removed)
    return verdicts.returned


def erase_seen_gone(job: Job) -> None:
    """The posts in `comments` that the crawl has since come across as deleted or removed."""
    gone = job.tables.read_or_empty("crawled").where(is_gone())
    stored = _filed(job).where(~is_gone())
    seen = gone.join(stored, ["id", "created_at"], "left_semi").select("id", F.unix_seconds("created_at"), "body")
    notices = {PostKey(post_id, seconds): body for post_id, seconds, body in seen.collect()}
    deleted = {key for key, body in notices.items() if body == DELETED}
    _erase(job, [], deleted, notices.keys() - deleted)


def _erase(job: Job, author_ids: Collection[str], deleted: Collection[PostKey], removed: Collection[PostKey]) -> None:
    if author_ids or deleted:
        log.info("crawl: deleted on Reddit: %s", forget(job, author_ids, deleted).in_words())
    if removed:
        withhold(job, removed)
        log.info("crawl: removed on Reddit: %s. Their text is dropped until they return.", f"{len(removed):,}")


def _filed(job: Job) -> DataFrame:
    return job.tables.read_or_empty("comments").withColumn("id", given_id())


def _askable(job: Job) -> DataFrame:
    tables, fields = job.tables, ("id", "author_id", "parent_id", "subreddit", "created_at", "body")
    crawled = tables.read_or_empty("crawled").select(*fields, "author_tag")
    filed = _filed(job).select(*fields).join(crawled, ["id", "created_at"], "left_anti")
    # Only an author with a flair is sure to have had a name.
    tags = tables.read_or_empty("flairs").select("author_id", "author_tag").distinct()
    filed = filed.where(~is_gone()).join(tags, "author_id", "left")
    posts = crawled.where(F.col("body") != DELETED).unionByName(filed)
    return posts.where(F.col("id").rlike(REDDIT_ID) & F.col("created_at").isNotNull()).select(
        "id",
        F.unix_seconds("created_at"),
        "author_id",
        F.lower("subreddit"),
        from_reddit(),
        F.col("author_tag").isNotNull(),
        is_removed(),
    )
