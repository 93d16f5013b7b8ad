"""Finding stored posts that have been deleted on Reddit."""

from collections import defaultdict
from dataclasses import dataclass, field
from itertools import islice
from typing import Any

from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from isogloss.corpus.posts import GONE, Post
from isogloss.corpus.reddit.client import FailedError, UnavailableError
from isogloss.corpus.reddit.crawler import Crawler
from isogloss.pipeline.crawl.crawling import FAILURES_TO_STOP
from isogloss.pipeline.merging import from_reddit
from isogloss.pipeline.stage import Job
from isogloss.progress import log, progress

IDS_IN_A_REQUEST = 100
ROWS_FETCHED_TOGETHER = 100_000
REDDIT_ID = r"^(t3_)?[a-z0-9]{1,13}$"


@dataclass
class Findings:
    """Forgetting cannot be undone, so a sign that has another reading counts only once that is ruled out."""

    gone: set[str] = field(default_factory=set)
    # For each subreddit, the posts that Reddit left out, and for each author, those that have lost their name.
    omitted: defaultdict[str, list[str]] = field(default_factory=lambda: defaultdict(list))
    nameless: defaultdict[str, list[str]] = field(default_factory=lambda: defaultdict(list))
    open_subreddits: set[str] = field(default_factory=set)
    named_authors: set[str] = field(default_factory=set)
    answered: int = 0

    def add(self, stored: Any, current: Post | None) -> None:
        if current is None:
            if stored.from_reddit:
                self.omitted[stored.subreddit].append(stored.id)
        # A file may number its rows itself, and then Reddit's post of that id is another one.
        elif current.created_at and current.created_at.timestamp() == stored.created_at:
            self.answered += 1
            self.open_subreddits.add(stored.subreddit)
            if current.body in GONE:
                self.gone.add(stored.id)
            elif current.has_author:
                self.named_authors.add(stored.author_id)
            elif stored.had_name:
                self.nameless[stored.author_id].append(stored.id)

    def author_ids(self) -> list[str]:
        return sorted(set(self.nameless) - self.named_authors)

    def post_ids(self) -> list[str]:
        # A subreddit of which nothing is shown may be private for a day.
        omitted = [self.omitted[subreddit] for subreddit in self.open_subreddits]
        return sorted(self.gone.union(*omitted, *self.nameless.values()))


def seen_deleted(job: Job) -> list[str]:
    """Posts in `comments` that the crawl has since come across as deleted."""
    gone = job.tables.read_or_empty("crawled").where(F.col("body").isin(*GONE))
    stored = job.tables.read_or_empty("comments").where(~F.col("body").isin(*GONE))
    return [row.id for row in stored.join(gone, ["id", "created_at"], "left_semi").select("id").collect()]


def recheck(job: Job, crawler: Crawler) -> Findings:
    """Ask after every stored post, or as many as Reddit answers for."""
    posts, findings = _askable(job).persist(), Findings()
    total, done, failures = posts.count(), 0, 0
    rows = posts.repartition(1 + total // ROWS_FETCHED_TOGETHER).toLocalIterator()
    with progress("rechecking", total, "posts") as show:
        while failures < FAILURES_TO_STOP and (batch := list(islice(rows, IDS_IN_A_REQUEST))):
            try:
                current, failures = crawler.current(row.id for row in batch), 0
            except (FailedError, UnavailableError):
                failures += 1
                continue
            for row in batch:
                findings.add(row, current.get(row.id))
            show(done := done + len(batch))
    log.info(
        "crawl: rechecked %s of %s posts; Reddit showed %s.", *(f"{n:,}" for n in (done, total, findings.answered))
    )
    return findings


def _askable(job: Job) -> DataFrame:
    tables, fields = job.tables, ("id", "author_id", "parent_id", "subreddit", "created_at", "body")
    crawled = tables.read_or_empty("crawled").select(*fields, "author_tag")
    filed = tables.read_or_empty("comments").select(*fields).join(crawled, ["id", "created_at"], "left_anti")
    # Only an author with a flair is sure to have had a name.
    tags = tables.read_or_empty("flairs").select("author_id", "author_tag").distinct()
    posts = crawled.unionByName(filed.join(tags, "author_id", "left"))
    posts = posts.where(~F.col("body").isin(*GONE) & F.col("id").rlike(REDDIT_ID) & F.col("created_at").isNotNull())
    return posts.select(
        "id",
        "author_id",
        "subreddit",
        F.unix_seconds("created_at").alias("created_at"),
        from_reddit().alias("from_reddit"),
        F.col("author_tag").isNotNull().alias("had_name"),
    )
