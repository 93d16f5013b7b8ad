"""The crawl: what to ask Reddit for next, and storing it so that a killed crawl goes on where it was.

Only the driver asks, since Reddit's rate limit is for the client and more executors would gain nothing.
"""

import re
import time
from collections import Counter
from collections.abc import Callable
from functools import partial
from typing import Any

from pyspark.sql import DataFrame, Window
from pyspark.sql import functions as F

from isogloss.config.sections import SIDES, Settings
from isogloss.corpus.flair.resolver import subreddit_key
from isogloss.corpus.grouping import Grouping
from isogloss.corpus.privacy import mask_profile
from isogloss.corpus.reddit.client import FailedError, UnavailableError
from isogloss.corpus.reddit.crawler import NEAR_CAP, Crawler, Visit
from isogloss.errors import UserError
from isogloss.pipeline import flairs
from isogloss.pipeline.erasure import tombstones
from isogloss.pipeline.merging import is_gone
from isogloss.pipeline.spark.chunks import Row
from isogloss.pipeline.stage import Job
from isogloss.progress import log, progress
from isogloss.workspace.delta import unused_files
from isogloss.workspace.storage import remove

# What the driver holds between commits.
MAX_WAITING_POSTS = 50_000
FAILURES_TO_STOP = 5
# An author can be found again while one of these posts stands. One request takes them all.
POSTS_TO_FIND_AN_AUTHOR = 20
FINISHED = ("done", "capped")
NOTES = {
    "capped": "hit Reddit's cap of 1,000 items, so older posts may be missing",
    "partial": "partly read, to be tried again",
    "unavailable": "private, banned, suspended or deleted",
    "failed": "failed, to be tried again",
}


def subreddits_to_crawl(settings: Settings) -> list[str]:
    groups = settings.groups
    if groups.by == "column":
        raise UserError("Reddit's posts have no column to group by. Choose another groups.by for a crawl.")
    usual = Grouping(groups).trusted if groups.by_flair else [v for side in SIDES for v in groups.side(side).values]
    names = sorted(set(map(subreddit_key, settings.crawl.subreddits or usual)))
    if not names:
        raise UserError("There is no subreddit to crawl. Name some in crawl.subreddits or groups.subreddits.")
    if any(not re.fullmatch(r"[a-z0-9_]+", name) or mask_profile(name) != name for name in names):
        raise UserError("crawl.subreddits takes names of subreddits, as in [AskUK, canada], and no profiles.")
    return names


class Crawl:
    def __init__(self, job: Job, crawler: Crawler) -> None:
        self._job, self._crawler = job, crawler
        ended = job.tables.read_or_empty("crawl_log").where("kind = 'end'").agg(F.max("crawl")).collect()[0][0]
        self._number = (ended or 0) + 1
        self._posts: dict[str, Row] = {}
        self._entries: list[Row] = []
        self._listed: list[Row] = []
        self._committed_at = time.monotonic()
        self._failures, self._cause = 0, ""

    def fetch(self, subreddits: list[str]) -> None:
        try:
            self._listed = [self._threads_of(subreddit) for subreddit in subreddits]
            if all(entry["outcome"] not in FINISHED for entry in self._listed):
                outcomes = "; ".join(f"r/{entry['subreddit']}: {NOTES[entry['outcome']]}" for entry in self._listed[:3])
                raise UserError(f"No subreddit could be read ({outcomes}). Check the names and the network.")
            self._commit()
            if self._job.settings.groups.by_flair:
                self._histories()
        finally:
            self._commit()
        # They hold the text of posts that have been deleted since.
        for file in unused_files(self._job.workspace.table("crawled")):
            remove(file)

    def restore(self, post_ids: list[str]) -> None:
        """Store anew the removed posts that are back. If that fails, the next recheck finds them again."""
        if post_ids:
            self._keep(self._attempt(partial(self._crawler.revisit, post_ids)))
            self._commit()

    def finish(self) -> None:
        """Until this is stored, the same command goes on with this crawl, and lists the subreddits as it did."""
        self._entries += [*self._listed, {"kind": "end", "outcome": "done"}]
        self._commit()
        self._report()

    def _threads_of(self, subreddit: str) -> Row:
        """Fetch the threads that are new or have new comments. Gives the subreddit's entry in the log."""
        entry = {"kind": "subreddit", "subreddit": subreddit}
        listing = self._attempt(partial(self._crawler.listing, subreddit, self._job.settings.crawl.max_threads))
        if isinstance(listing, Visit):
            return entry | {"outcome": listing.outcome}
        earlier = self._job.tables.read_or_empty("crawl_log").where(F.col("subreddit") == subreddit)
        is_relevant = F.col("thread_id").isin(list(listing.threads)) | (F.col("kind") == "subreddit")
        entries = earlier.where(is_relevant).orderBy("crawl").collect()
        last = {row.thread_id: row for row in entries if row.outcome in FINISHED}
        failed = {row.thread_id for row in entries if row.outcome == "failed"}
        changed = [name for name, size in listing.threads.items() if name not in last or last[name].comments != size]
        with progress(f"r/{subreddit}", len(changed), "threads") as show:
            for done, name in enumerate(changed, 1):
                thread = entry | {"kind": "thread", "thread_id": name, "comments": listing.threads[name]}
                self._note(thread, self._attempt(partial(self._crawler.thread, name), name in failed))
                show(done)
        reached = last[None].newest_at if None in last else None
        leaves_gap = len(listing.threads) >= NEAR_CAP and (reached is None or listing.oldest_at > reached)
        return entry | {"outcome": "capped" if leaves_gap else "done", "newest_at": listing.newest_at}

    def _histories(self) -> None:
        authors = self._authors_to_visit()
        with progress("histories", len(authors), "authors") as show:
            for done, (author_id, own_posts, since, has_failed) in enumerate(authors, 1):
                visit = self._attempt(partial(self._crawler.history, author_id, own_posts, since), has_failed)
                self._note({"kind": "author", "author_id": author_id}, visit)
                show(done)

    def _authors_to_visit(self) -> list[Any]:
        """Those of a known group, the longest unvisited first."""
        job = self._job
        groups = flairs.settled(flairs.claims(flairs.resolved(job, flairs.crawled_sightings(job))))
        visits = job.tables.read_or_empty("crawl_log").where("kind = 'author'").groupBy("author_id")
        failed = F.col("outcome") == "failed"
        visited = visits.agg(
            F.max(F.when(~failed, F.col("crawl"))).alias("last"),
            F.max("newest_at").alias("since"),
            F.max(failed).alias("has_failed"),
        )
        room = job.settings.crawl.max_authors - visited.where(F.col("last") == self._number).count()
        standing = job.tables.read_or_empty("crawled").where(~is_gone())
        standing = standing.join(groups.dropna(), "author_id", "left_semi")
        age = F.row_number().over(Window.partitionBy("author_id").orderBy(F.desc("created_at"), "id"))
        newest = standing.withColumn("age", age).where(F.col("age") <= POSTS_TO_FIND_AN_AUTHOR)
        known = newest.groupBy("author_id").agg(F.sort_array(F.collect_list("id")).alias("own_posts"))
        waiting = known.join(visited, "author_id", "left").where(~F.col("last").eqNullSafe(self._number))
        queue = waiting.orderBy("last", "own_posts").select("author_id", "own_posts", "since", "has_failed")
        return queue.take(max(room, 0))

    def _attempt(self, request: Callable[[], Any], has_failed: bool = False) -> Any:
        """The answer, or a Visit that tells why there is none."""
        if self._failures == FAILURES_TO_STOP:
            raise UserError(f"Reddit keeps failing ({self._cause}). Run the crawl again later; it will go on.")
        try:
            answer = request()
        except UnavailableError:
            answer = Visit("unavailable")
        except FailedError as error:
            # What failed before says nothing of the site, and must not bar the way to the rest.
            self._failures += not has_failed
            self._cause = str(error)
            return Visit("failed")
        self._failures = 0
        return answer

    def _keep(self, visit: Visit) -> None:
        for post, parent_author_id, author_tag in visit.posts:
            self._posts[post.id] = post._asdict() | {"parent_author_id": parent_author_id, "author_tag": author_tag}

    def _note(self, entry: Row, visit: Visit) -> None:
        self._keep(visit)
        self._entries.append(entry | {"outcome": visit.outcome, "newest_at": visit.newest_at})
        is_due = time.monotonic() - self._committed_at >= self._job.settings.crawl.commit_seconds
        if is_due or len(self._posts) >= MAX_WAITING_POSTS:
            self._commit()

    def _commit(self) -> None:
        """The posts go first. Storing one twice changes nothing, so a kill between the two commits is harmless."""
        tables = self._job.tables
        if self._posts:
            posts = self._with_known_authors(tables.frame("crawled", list(self._posts.values())))
            tables.upsert("crawled", tombstones.marked(tables, posts).where("not is_forgotten"))
        if self._entries:
            entries = [entry | {"crawl": self._number} for entry in self._entries]
            tables.stage_addition("crawl_log", entries)
            tables.commit()
        self._posts, self._entries, self._committed_at = {}, [], time.monotonic()

    def _with_known_authors(self, posts: DataFrame) -> DataFrame:
        """A post stays its author's after the account is deleted, or forgetting the author would miss it."""
        known = self._job.tables.read_or_empty("crawled")
        known = known.select("id", F.col("author_id").alias("known_id"), F.col("author_tag").alias("known_tag"))
        author_id = F.coalesce(F.when(F.col("author_tag").isNull(), F.col("known_id")), "author_id")
        author = {"author_id": author_id, "author_tag": F.coalesce("author_tag", "known_tag")}
        return posts.join(known, "id", "left").withColumns(author)

    def _report(self) -> None:
        entries = self._job.tables.read("crawl_log").where(F.col("crawl") == self._number)
        for row in entries.where("kind = 'subreddit' and outcome != 'done'").orderBy("subreddit").collect():
            log.info("crawl: r/%s: %s.", row.subreddit, NOTES[row.outcome])
        tally = entries.where(F.col("kind").isin("thread", "author")).groupBy("kind", "outcome").count().collect()
        totals: Counter[str] = Counter()
        for kind, outcome, count in sorted(tally):
            totals[kind] += count
            if outcome != "done":
                log.info("crawl: %s of the %ss: %s.", f"{count:,}", kind, NOTES[outcome])
        log.info("crawl: done, with %s threads and %s authors.", f"{totals['thread']:,}", f"{totals['author']:,}")
