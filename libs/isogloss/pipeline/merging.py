"""Makes one row of each post, from all the copies that files and the crawl hold."""

from pyspark.sql import Column, DataFrame, Window
from pyspark.sql import functions as F

from isogloss.corpus.posts import GONE
from isogloss.pipeline.sources import CRAWL

# What becomes of a record. They are the columns of `inputs`.
KEPT, REJECTED, NO_GROUP, DUPLICATE, FORGOTTEN = OUTCOMES = (
    "kept",
    "rejected",
    "in_neither_group",
    "duplicate",
    "forgotten",
)
# Its author has deleted a post for good. What a moderator or a filter has removed often comes back.
DELETED, *REMOVED = GONE


def given_id(column: str = "id") -> Column:
    """The id as its file has it."""
    return F.regexp_replace(column, r"~\d+$", "")


def is_gone() -> Column:
    """Whether a mark of deletion or removal stands for the row's text."""
    return F.col("body").isin(*GONE)


def is_removed() -> Column:
    return F.col("body").isin(*REMOVED)


def is_threaded() -> Column:
    """Whether a row has a time, and a parent or a title."""
    return F.col("created_at").isNotNull() & (F.col("parent_id").isNotNull() | F.col("id").startswith("t3_"))


def from_reddit() -> Column:
    """Whether a row has what Reddit gives every post. Reviews have titles and dates too, and forums have parents."""
    is_reply = F.col("parent_id").isNotNull() & ~is_numbered()
    return is_threaded() & (F.col("subreddit").isNotNull() | is_reply)


def is_numbered() -> Column:
    return given_id().rlike(r"^(t3_)?\d+$")


def sameness(is_reddits: Column | None = None) -> Column:
    """Tells apart the posts that share an id, as those of separate exports may."""
    # The same post may be edited or deleted in a later file, but its time and its parent stay.
    lasting = F.when(from_reddit() if is_reddits is None else is_reddits, F.xxhash64("created_at", "parent_id"))
    return lasting.otherwise(F.xxhash64("author_id", "body"))


def _sameness_among_copies() -> Column:
    """An export that lacks the parent or the time still holds a copy, if its text or its time agrees."""
    whole = F.when(from_reddit(), sameness())
    by_text, by_time = (F.max(whole).over(Window.partitionBy("id", column)) for column in ("body", "created_at"))
    return F.coalesce(whole, by_text, by_time, sameness())


def without_deleted_text(posts: DataFrame, deletions: DataFrame) -> DataFrame:
    """A post that any source shows as deleted loses its text. Adds `may_return`, for the crawl's notes of a removal."""
    posts = posts.withColumn("may_return", (F.col("source") == CRAWL) & is_removed())
    notices = deletions.groupBy("id", "created_at").agg(F.min("body").alias("notice"))
    return posts.join(notices, ["id", "created_at"], "left").withColumn("body", F.coalesce("notice", "body"))


def tangled_ids(posts: DataFrame, deletions: DataFrame) -> DataFrame:
    """Hashes of the few ids that have a copy or a notice, each with whether it `is_repeated`."""
    marks = posts.select(F.xxhash64("id").alias("id_hash"), F.lit(1).alias("copies"), F.lit(0).alias("notices"))
    marks = marks.union(deletions.select(F.xxhash64("id"), F.lit(0), F.lit(1)))
    sums = marks.groupBy("id_hash").agg(F.sum("copies").alias("copies"), F.max("notices").alias("notices"))
    return sums.where("copies + notices > 1").select("id_hash", (F.col("copies") > 1).alias("is_repeated"))


def among(rows: DataFrame, ids: DataFrame, how: str = "semi") -> DataFrame:
    """`ids` are some of `tangled_ids`. A post that only shares a hash with one comes to no harm."""
    return rows.join(ids, F.xxhash64("id") == F.col("id_hash"), how)


def with_outcomes(posts: DataFrame, repeated: DataFrame | None) -> DataFrame:
    """From posts with `is_wanted` and `is_forgotten`. Only those with a `repeated` id need to be sorted."""
    alone = posts.withColumn("outcome", F.coalesce(_barred(F.col("is_forgotten")), F.lit(KEPT)))
    if repeated is None:
        return alone
    copies = _among_copies(among(posts, repeated)).select(*alone.columns)
    return among(alone, repeated, "anti").unionByName(copies)


def _barred(is_forgotten: Column) -> Column:
    return F.when(is_forgotten, FORGOTTEN).when(~F.col("is_wanted"), NO_GROUP)


def _among_copies(posts: DataFrame) -> DataFrame:
    """Which copy is kept does not depend on when each was read."""
    # The fullest copy is kept. A file's comes before the crawl's, which is still at hand if the file is left out.
    # But a removal is kept as the crawl's, so that the text is back once the crawl sees it again.
    order = (~F.col("may_return"), ~from_reddit(), F.col("source") == CRAWL, "source", "line")
    matched = posts.repartition("id").withColumn("sameness", _sameness_among_copies())
    is_forgotten = F.max("is_forgotten").over(Window.partitionBy("id", "sameness"))
    marked = matched.withColumn("barred", _barred(is_forgotten))
    copies = Window.partitionBy("id", "sameness", "barred")
    is_first = F.row_number().over(copies.orderBy(*order)) == 1
    judged = marked.withColumns(
        {
            "outcome": F.coalesce("barred", F.when(is_first, KEPT).otherwise(DUPLICATE)),
            "parent_author_id": F.max("parent_author_id").over(copies),
        }
    )
    namesake = F.row_number().over(Window.partitionBy("id", "outcome").orderBy(*order))
    return judged.withColumn("id", F.when(namesake == 1, F.col("id")).otherwise(F.concat_ws("~", "id", namesake)))
