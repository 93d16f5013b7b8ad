"""Stage 2: each author's country, side and internationality."""

from pyspark.sql import Column, DataFrame
from pyspark.sql import functions as F

from isogloss.config.sections import SIDES, Groups
from isogloss.corpus.census import empty_side
from isogloss.corpus.grouping import Grouping
from isogloss.errors import UserError
from isogloss.pipeline.flairs import claims, settled
from isogloss.pipeline.spark.caches import cached
from isogloss.pipeline.stage import Job, Output, Stage, counts_by, looked_up

# A share of fewer authors says little.
MIN_CONFLICTED = 10


def build(job: Job, comments: DataFrame, flairs: DataFrame) -> Output:
    groups = job.settings.groups
    claimed = _claims(groups, comments, flairs)
    people = comments.select("author_id").distinct().join(settled(claimed), "author_id", "left").transform(cached)

    by_country, side_of = groups.by == "flair_country", _side_of_group(groups)
    authors = people.join(_reply_counts(comments, people), "author_id", "left").select(
        "author_id",
        F.when(F.lit(by_country), F.col("group")).alias("country"),
        side_of.alias("side"),
        F.coalesce("known_replies", F.lit(0)).alias("known_replies"),
        F.coalesce("foreign_replies", F.lit(0)).alias("foreign_replies"),
        (F.col("foreign_replies") / F.col("known_replies")).alias("internationality"),
    )
    sizes = counts_by(authors.transform(cached), "side")
    conflicted = people.where(F.col("group").isNull()).count()
    _refuse_empty_sides(groups, sizes, conflicted)
    if conflicted >= MIN_CONFLICTED:
        left_out = claimed.join(people.where(F.col("group").isNull()), "author_id", "left_semi")
        _check_conflicts(job, counts_by(left_out.select("author_id", side_of.alias("side")).distinct(), "side"), sizes)
    metrics = {f"{side} authors": sizes[side] for side in SIDES} | {"authors in several groups": conflicted}
    summary = ", ".join(f"{sizes[side]:,} {groups.side(side).name} authors" for side in SIDES)
    return Output({"authors": authors}, dict(metrics), summary=f"{summary}; {conflicted:,} in several groups.")


def require_both_sides(job: Job, comments: DataFrame, flairs: DataFrame) -> None:
    """For a run that stops before this stage."""
    groups = job.settings.groups
    people = (
        comments.select("author_id").distinct().join(settled(_claims(groups, comments, flairs)), "author_id", "inner")
    )
    _refuse_empty_sides(groups, counts_by(people.select(_side_of_group(groups).alias("side")), "side"))


def _refuse_empty_sides(groups: Groups, sizes: dict[str, int], conflicted: int = 0) -> None:
    for side in SIDES:
        if side not in sizes:
            detail = f", leaving out {conflicted:,} authors who are in several groups" if conflicted else ""
            raise UserError(empty_side(groups, side, detail))


def _side_of_group(groups: Groups) -> Column:
    if groups.by != "flair_country":
        return F.col("group")
    return looked_up("group", {code.upper(): side for side in SIDES for code in groups.side(side).values})


def _claims(groups: Groups, comments: DataFrame, flairs: DataFrame) -> DataFrame:
    if groups.by_flair:
        # A text file's posts are labelled with its country.
        return claims(flairs).union(comments.select("author_id", F.upper("label")).dropna())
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


def _check_conflicts(job: Job, left_out: dict[str, int], kept: dict[str, int]) -> None:
    for side in SIDES:
        lost = left_out.get(side, 0)
        if lost >= MIN_CONFLICTED and lost > job.settings.input.max_drop_share * (lost + kept[side]):
            raise UserError(
                f"Most of the {side} side ({job.settings.groups.side(side).name}) is dropped: {lost:,} of its "
                f"{lost + kept[side]:,} authors are in several groups. Check the groups and input.author_column, "
                "or set input.max_drop_share to 1 to go on with the rest."
            )


STAGE = Stage(
    name="authors",
    reads=("comments", "flairs"),
    writes=("authors",),
    settings=("groups.by", "groups.target.values", "groups.reference.values", "input.max_drop_share"),
    build=build,
    revision=2,
)
