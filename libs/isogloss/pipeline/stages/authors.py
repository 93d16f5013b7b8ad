"""Stage 2: each author's country, side and internationality."""

from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from isogloss.config.sections import SIDES, Groups
from isogloss.corpus.grouping import Grouping
from isogloss.errors import UserError
from isogloss.pipeline.flairs import claims, settled
from isogloss.pipeline.stage import Job, Output, Stage, counts_by, looked_up


def build(job: Job, comments: DataFrame, flairs: DataFrame) -> Output:
    groups = job.settings.groups
    claimed = _claims(groups, comments, flairs)
    people = comments.select("author_id").distinct().join(settled(claimed), "author_id", "left").persist()

    by_country = groups.by == "flair_country"
    sides_of_countries = {code.upper(): side for side in SIDES for code in groups.side(side).values}
    authors = people.join(_reply_counts(comments, people), "author_id", "left").select(
        "author_id",
        F.when(F.lit(by_country), F.col("group")).alias("country"),
        (looked_up("group", sides_of_countries) if by_country else F.col("group")).alias("side"),
        F.coalesce("known_replies", F.lit(0)).alias("known_replies"),
        F.coalesce("foreign_replies", F.lit(0)).alias("foreign_replies"),
        (F.col("foreign_replies") / F.col("known_replies")).alias("internationality"),
    )
    sizes = counts_by(authors.persist(), "side")
    conflicted = people.where(F.col("group").isNull()).count()
    for side in SIDES:
        if side not in sizes:
            raise UserError(_empty_side(groups, side, conflicted))
    metrics = {f"{side} authors": sizes[side] for side in SIDES} | {"authors in several groups": conflicted}
    summary = ", ".join(f"{sizes[side]:,} {groups.side(side).name} authors" for side in SIDES)
    return Output({"authors": authors}, dict(metrics), summary=f"{summary}; {conflicted:,} in several groups.")


def _claims(groups: Groups, comments: DataFrame, flairs: DataFrame) -> DataFrame:
    if groups.by_flair:
        # A text file's posts are labelled with its country.
        return claims(flairs).union(comments.select("author_id", "label").dropna())
    # Ingest kept only spellings of the sides' values, so there are few.
    grouping = Grouping(groups)
    sides = {label: grouping.side_of_label(label) for label in counts_by(comments, "label")}
    return comments.select("author_id", looked_up("label", sides).alias("group"))


def _reply_counts(comments: DataFrame, people: DataFrame) -> DataFrame:
    known = people.where(F.col("group").isNotNull())
    parents = comments.select(F.col("id").alias("parent_id"), F.col("author_id").alias("stored_author"))
    posts = comments.join(known, "author_id", "inner").join(parents, "parent_id", "left")
    posts = posts.select("author_id", "group", F.coalesce("parent_author_id", "stored_author").alias("parent_author"))
    answered = known.select(F.col("author_id").alias("parent_author"), F.col("group").alias("parent_group"))
    replies = posts.join(answered, "parent_author", "inner").where(F.col("author_id") != F.col("parent_author"))
    return replies.groupBy("author_id").agg(
        F.count("*").alias("known_replies"),
        F.count_if(F.col("group") != F.col("parent_group")).alias("foreign_replies"),
    )


def _empty_side(groups: Groups, side: str, conflicted: int) -> str:
    values = ", ".join(groups.side(side).values)
    cause = {
        "flair_country": f"no flair in a trusted subreddit names {values}",
        "flair_pattern": f"no flair matches {values}",
        "subreddit": f"no post is from the subreddits {values}",
        "column": f"no row has {values} in the column '{groups.column}'",
    }[groups.by]
    if conflicted:
        cause += f", leaving out {conflicted:,} authors who are in several groups"
    return f"The {side} side ({groups.side(side).name}) is empty: {cause}. Check groups.by and groups.{side}."


STAGE = Stage(
    name="authors",
    reads=("comments", "flairs"),
    writes=("authors",),
    settings=("groups.by", "groups.target.values", "groups.reference.values"),
    build=build,
)
