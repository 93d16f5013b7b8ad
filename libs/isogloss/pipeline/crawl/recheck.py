"""Keeping the stored posts in step with what has been deleted or removed on Reddit."""

from collections.abc import Collection, Iterable

from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from isogloss.corpus.reddit.crawler import Crawler
from isogloss.pipeline.crawl.turns import PLACES, Turn, reach, stretches
from isogloss.pipeline.crawl.verdicts import Stored, judge
from isogloss.pipeline.erasure.forgetting import PostKey, forget, withhold
from isogloss.pipeline.merging import DELETED, from_reddit, given_id, is_gone, is_removed
from isogloss.pipeline.spark.caches import cached
from isogloss.pipeline.stage import Job, counts_by
from isogloss.progress import log, progress

ROWS_FETCHED_TOGETHER = 100_000
REDDIT_ID = r"^(t3_)?[a-z0-9]{1,13}$"


def recheck(job: Job, crawler: Crawler, most: int | None = None) -> list[str]:
    """Ask after the next `most` posts, and erase what is gone. Gives the ids of the removed posts that are back."""
    turn = Turn.of(job.workspace)
    place = F.pmod(F.pmod(F.xxhash64("author_id"), F.lit(PLACES)) - turn.start, F.lit(PLACES))
    posts = _askable(job).select(place.alias("place"), "*")
    sizes = counts_by(posts, "place")
    end = reach(sizes, most)
    if turn.places_done:
        log.info("crawl: the recheck goes on after %s posts.", f"{turn.asked:,}")
    due = sum(size for own, size in sizes.items() if turn.places_done <= own < end)
    if due:
        chosen = posts.where(F.col("place").between(turn.places_done, end - 1)).transform(cached)
        parts = chosen.repartitionByRange(1 + due // ROWS_FETCHED_TOGETHER, "place")
        _ask(job, crawler, turn, stretches(parts.sortWithinPartitions("place").toLocalIterator(), end), due)
        chosen.unpersist()
    counts = (f"{count:,}" for count in (turn.asked, sum(sizes.values()), turn.shown))
    rest = " The next recheck goes on from there." * (turn.asked < sum(sizes.values()))
    log.info("crawl: rechecked %s of %s posts; Reddit showed %s.%s", *counts, rest)
    _erase(job, set(turn.closed_accounts), set(turn.deleted), set(turn.removed))
    turn.close(job.workspace)
    return turn.returned


def _ask(job: Job, crawler: Crawler, turn: Turn, waiting: Iterable[tuple[list[Stored], int]], due: int) -> None:
    before = turn.asked
    witnesses: dict[str, str] = {}
    with progress("rechecking", due, "posts") as show:
        for posts, places_done in waiting:
            verdicts = judge(posts, crawler.current, lambda done: show(turn.asked - before + done), witnesses)
            turn.add(verdicts)
            if verdicts.is_cut_short:
                return
            turn.places_done, witnesses = places_done, verdicts.witnesses
            turn.save(job.workspace)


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
