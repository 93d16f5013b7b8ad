"""The table `forgotten`, and what it bars. It holds digests, so not even an erased author's id stays."""

from pyspark.sql import Column, DataFrame
from pyspark.sql import functions as F

from isogloss.pipeline.merging import given_id, is_gone, is_removed, is_threaded, sameness
from isogloss.pipeline.spark.tables import Tables

_QUOTED_LINE = r"(?m)^ {0,3}>.*$"
ERASED_QUOTE = "> [deleted]"


def author_key(author_id: str | Column) -> Column:
    return _key("author", author_id)


def post_key(post_id: str | Column) -> Column:
    return _key("post", post_id)


def namesake_key(is_reddits: Column | None = None) -> Column:
    """For one of several posts with the same id."""
    return _key("namesake", F.concat_ws(" ", given_id(), sameness(is_reddits)))


def line_key() -> Column:
    """For a post whose id or author is made from its columns, and so changes with the settings."""
    return _key("line", F.when(~is_gone(), F.concat(F.col("line").cast("string"), F.lit(" "), "body")))


def _key(kind: str, value: str | Column) -> Column:
    return F.sha2(F.concat(F.lit(f"{kind} "), value), 256)


def without_authors(tables: Tables, rows: DataFrame) -> DataFrame:
    return _flagged(tables, rows, barred=author_key("author_id")).where("not barred").drop("barred")


def marked(tables: Tables, posts: DataFrame) -> DataFrame:
    """Adds `is_forgotten`. A reply to a forgotten post loses its quotations, and is marked with `is_scrubbed`."""
    flagged = _flagged(
        tables,
        posts,
        by_author=author_key("author_id"),
        by_id=post_key(given_id()),
        as_namesake=namesake_key(),
        by_line=line_key() if "line" in posts.columns else None,
        parent=post_key("parent_id"),
        parent_author=author_key("parent_author_id"),
    )
    answers_forgotten = F.col("parent") | F.col("parent_author")
    body = F.when(answers_forgotten, F.regexp_replace("body", _QUOTED_LINE, ERASED_QUOTE)).otherwise(F.col("body"))
    changes = {
        "is_forgotten": F.col("by_author") | F.col("by_id") | F.col("as_namesake") | F.col("by_line"),
        "is_scrubbed": (body != F.col("body")) | (answers_forgotten & F.col("parent_author_id").isNotNull()),
        "body": body,
        "parent_author_id": F.when(~answers_forgotten, F.col("parent_author_id")),
    }
    return flagged.withColumns(changes).select(*posts.columns, "is_forgotten", "is_scrubbed")


def formerly_barred(tables: Tables, formers: DataFrame) -> DataFrame:
    """Those readings of format 1 that its keys bar. It took every threaded row for Reddit's."""
    flagged = _flagged(tables, formers, by_id=post_key("id"), as_namesake=namesake_key(is_threaded()))
    return flagged.where("by_id or as_namesake")


def judged(tables: Tables, posts: DataFrame) -> DataFrame:
    """As `marked`, and `is_withheld` where the text stands though the crawl has last seen the post as removed."""
    posts = marked(tables, posts)
    removals = tables.read_or_empty("crawled").where(is_removed())
    removals = removals.select(F.col("id").alias("removed_id"), F.col("created_at").alias("removed_at"))
    is_same = (given_id() == F.col("removed_id")) & (F.col("created_at") == F.col("removed_at"))
    is_withheld = F.col("removed_id").isNotNull() & ~is_gone()
    return posts.join(removals, is_same, "left").select(*posts.columns, is_withheld.alias("is_withheld"))


def marked_sentences(tables: Tables, sentences: DataFrame) -> DataFrame:
    """Adds `is_forgotten`, as far as `author_id` and `comment_id` tell."""
    flagged = _flagged(tables, sentences, by_author=author_key("author_id"), by_id=post_key(given_id("comment_id")))
    return flagged.select(*sentences.columns, (F.col("by_author") | F.col("by_id")).alias("is_forgotten"))


def _flagged(tables: Tables, rows: DataFrame, **keys: Column | None) -> DataFrame:
    """A column for each key, that tells whether it is among the forgotten."""
    if tables.state("forgotten") is None:
        return rows.withColumns(dict.fromkeys(keys, F.lit(False)))
    forgotten = tables.read("forgotten").distinct()
    rows = rows.withColumns({name: F.lit(False) for name, key in keys.items() if key is None})
    for name, key in ((name, key) for name, key in keys.items() if key is not None):
        # Null keys would all go to one task, and no author's id is a key.
        matches = F.coalesce(key, "author_id") == F.col(name)
        rows = rows.join(forgotten.toDF(name), matches, "left").withColumn(name, F.col(name).isNotNull())
    return rows
