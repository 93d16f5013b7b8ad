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
    authors = people.select("*", _hashed("author_id", "person"))
    authors = authors.join(_reply_counts(comments, people), "person", "left").select(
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
    """By `person`. The posts are joined on hashes, which are far quicker to compare than strings."""
    known = people.where(F.col("group").isNotNull()).select(_hashed("author_id", "person"), "group")
    parents = comments.select(_hashed("id", "parent"), _hashed("author_id", "stored_author"))
    posts = comments.where(F.coalesce("parent_id", "parent_author_id").isNotNull()).select(
        _hashed("author_id", "person"), _hashed("parent_id", "parent"), _hashed("parent_author_id", "seen_author")
    )
    posts = posts.join(parents.hint("shuffle_hash"), "parent", "left")
    posts = posts.select("person", F.coalesce("seen_author", "stored_author").alias("parent_author"))
    replies = posts.where("person != parent_author").join(known, "person", "inner")
    replies = replies.join(known.toDF("parent_author", "parent_group"), "parent_author", "inner")
    return replies.groupBy("person").agg(
        F.count("*").alias("known_replies"),
        F.count_if(F.col("group") != F.col("parent_group")).alias("foreign_replies"),
    )


def _hashed(column: str, name: str) -> Column:
    return F.when(F.col(column).isNotNull(), F.xxhash64(column)).alias(name)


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
