"""Erasing authors and posts from a workspace for good."""

import re
from collections.abc import Sequence
from dataclasses import replace
from datetime import UTC, datetime
from typing import NamedTuple

from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from isogloss.corpus.posts import author_name
from isogloss.corpus.privacy import pseudonym
from isogloss.errors import UserError
from isogloss.pipeline.erasure import tombstones
from isogloss.pipeline.merging import from_reddit, given_id
from isogloss.pipeline.spark.tables import Tables
from isogloss.pipeline.stage import Job
from isogloss.pipeline.usage import occurrences, tokenized
from isogloss.workspace.folder import ABLATION, STALE_FILE
from isogloss.workspace.storage import entries, remove, stamp_of

POST_TABLES = ("crawled", "comments")
# Each is listed before the tables that it is made from, so an erasure that is cut short can be taken up again.
DERIVED_TABLES = (
    *("expression_usage", "expression_examples", "expression_scores"),
    *("phrases", "test_predictions", "filtered_sentences", "sentences", "authors"),
)
ERASED_TABLES = (*DERIVED_TABLES, "flairs", "crawl_log", *POST_TABLES)
# A count of fewer authors may be a forgotten one's own.
MIN_AUTHORS_OF_A_COUNT = 3
STALE_NOTE = "This model learned from text that has been forgotten since. The next `isogloss run` replaces it.\n"
_PROFILE = re.compile(r"(?:^|/)u(?:ser)?/([\w-]+)", re.IGNORECASE)
_LINK = re.compile(r"://|reddit\.com|redd\.it", re.IGNORECASE)
_PERMALINK = re.compile(r"/comments/(\w+)(?:/[^/?]*/(\w+))?")


class Erasure(NamedTuple):
    posts: int
    # The authors and ids asked for that no stored post has.
    unmatched: int
    made_stale: bool

    def in_words(self) -> str:
        words = f"Erased {self.posts:,} post{'s' * (self.posts != 1)}, and barred them from later runs and crawls."
        if self.unmatched:
            words += (
                f" No stored post has {self.unmatched:,} of the names and ids, barred as typed: check the spelling."
            )
        return words + " Models and scores are stale until the next run." * self.made_stale


def user_name(typed: str) -> str:
    """From a name, a mention or a link to a profile."""
    if profile := _PROFILE.search(typed.strip()):
        return profile[1]
    if _LINK.search(typed) or not (name := author_name(typed)):
        raise UserError("--author needs a user's name or profile. For a post with no author, use --comment.")
    return name


def post_id(typed: str) -> str:
    """From an id or a permalink."""
    if link := _PERMALINK.search(typed):
        return link[2] or f"t3_{link[1]}"
    if _LINK.search(typed) or not (given := typed.strip().removeprefix("t1_")):
        raise UserError("--comment needs an id, as the table comments has it, or a link with /comments/ in it.")
    return given


def forget_named(job: Job, names: Sequence[str], post_ids: Sequence[str]) -> Erasure:
    secret = job.workspace.secret()
    return forget(job, [pseudonym(secret, name) for name in names], post_ids)


def forget(job: Job, author_ids: Sequence[str], post_ids: Sequence[str]) -> Erasure:
    tables = job.tables
    authors = job.spark.createDataFrame([(value,) for value in author_ids], "author_id string")
    named = job.spark.createDataFrame([(value,) for value in post_ids], "id string")
    fields = ("id", "author_id", "parent_id", "created_at", "body")
    comments, crawled = (tables.read_or_empty(name).select(*fields) for name in ("comments", "crawled"))
    posts = comments.union(crawled)
    # An author's posts are barred one by one too, since a later dump may have them under "[deleted]".
    hit = posts.join(authors, "author_id", "left_semi").unionByName(posts.join(named, "id", "left_semi"))
    shared_ids = comments.where(F.col("id") != given_id()).select(given_id().alias("shared")).distinct()
    # Another export may number its own rows alike.
    is_ambiguous = F.col("shared").isNotNull() | (given_id().rlike(r"^\d+$") & ~from_reddit())
    key = F.when(is_ambiguous, tombstones.namesake_key()).otherwise(tombstones.post_key("id"))
    keys = hit.join(shared_ids, given_id() == F.col("shared"), "left").select(key.alias("key"))
    unknown_ids = named.join(posts, "id", "left_anti")
    keys = keys.union(unknown_ids.select(tombstones.post_key("id")))
    keys = keys.union(authors.select(tombstones.author_key("author_id")))
    erased = hit.select("id").distinct().count()
    unmatched = unknown_ids.union(authors.join(posts, "author_id", "left_anti")).count()

    job.workspace.erasing.touch()
    tables.append("forgotten", keys.subtract(tables.read_or_empty("forgotten")))
    return Erasure(erased, unmatched, erase(job))


def erase(job: Job) -> bool:
    """Take all that `forgotten` bars out of every file. Tells whether that made the models and scores stale."""
    tables, workspace = job.tables, job.workspace
    posts = {name: tombstones.marked(tables, tables.read_or_empty(name)).persist() for name in POST_TABLES}
    remaining = {name: rows.where("not is_forgotten") for name, rows in posts.items()}
    changed = {name for name, rows in posts.items() if not rows.where("is_forgotten or is_scrubbed").isEmpty()}
    for name in ("authors", "flairs", "crawl_log"):
        remaining[name] = tombstones.without_authors(tables, tables.read_or_empty(name))
    remaining |= _derived(tables, remaining["comments"])
    # The usage loses its small counts whoever is forgotten, so it changes only with the others.
    telling = set(ERASED_TABLES) - {*posts, "expression_usage"}
    changed |= {name for name in telling if _shrinks(tables, name, remaining)}

    for folder in (workspace.report, workspace.scratch, workspace.chunks, workspace.models / ABLATION):
        remove(folder)
    is_stale = bool(changed & {"comments", *DERIVED_TABLES})
    if is_stale:
        changed |= set(DERIVED_TABLES)
        _mark_models(job)
    now = datetime.now(UTC).isoformat()
    for name in ERASED_TABLES:
        if name in changed and tables.state(name):
            tables.replace(name, remaining[name], replace(tables.origin(name), stale_since=now))
    job.spark.catalog.clearCache()
    for name in ERASED_TABLES:
        tables.drop_old_versions(name)
    workspace.erasing.unlink(missing_ok=True)
    return is_stale and any(map(tables.state, DERIVED_TABLES))


def _derived(tables: Tables, comments: DataFrame) -> dict[str, DataFrame]:
    """Only what can be traced to a remaining post stays, since these tables may be older than `comments`."""
    owners = comments.select(F.col("id").alias("comment_id"), "author_id")
    sentences = tables.read_or_empty("sentences").join(owners, ["comment_id", "author_id"], "left_semi").persist()
    kept = {
        name: tables.read_or_empty(name).join(sentences, "sentence_id", "left_semi")
        for name in ("filtered_sentences", "test_predictions", "phrases", "expression_examples")
    }
    scores = tables.read_or_empty("expression_scores").join(kept["phrases"], "expression", "left_semi")
    texts = sentences.select("text").distinct()
    scores = scores.join(texts, F.col("example") == F.col("text"), "left").withColumn("example", F.col("text"))
    # A core or a counterpart may be a word that only the forgotten posts held.
    cores = scores.select(F.col("expression").alias("core"), F.col("expression").alias("remaining_core"))
    scores = scores.join(cores, "core", "left").withColumn("core", F.coalesce("remaining_core", "expression"))
    written = occurrences(scores.select(F.col("counterpart").alias("expression")).dropna(), tokenized(sentences))
    written = written.select(F.col("expression").alias("written")).distinct()
    scores = scores.join(written, F.col("counterpart") == F.col("written"), "left")
    scores = scores.withColumns({"counterpart": F.col("written"), "topic": F.lit(None)})
    usage = tables.read_or_empty("expression_usage").join(kept["phrases"], "expression", "left_semi")
    usage = usage.where(F.col("authors") >= MIN_AUTHORS_OF_A_COUNT)
    return kept | {"sentences": sentences, "expression_scores": scores, "expression_usage": usage}


def _shrinks(tables: Tables, name: str, remaining: dict[str, DataFrame]) -> bool:
    return tables.state(name) is not None and remaining[name].count() < tables.read(name).count()


def _mark_models(job: Job) -> None:
    for stage in ("filter", "classifier"):
        for folder in entries(job.workspace.models / stage):
            if stamp_of(folder):
                (folder / STALE_FILE).write_text(STALE_NOTE, encoding="utf-8")
            else:
                remove(folder)
