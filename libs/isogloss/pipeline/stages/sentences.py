"""Stage 3: clean sentences, each once, with no author dominating, split by author."""

from collections.abc import Iterator
from functools import partial

from pyspark.sql import Column, DataFrame, Window
from pyspark.sql import functions as F

from isogloss.config.sections import SIDES, Sentences
from isogloss.corpus.cleaning import Piece, split_post
from isogloss.errors import UserError
from isogloss.pipeline.spark.chunks import Row, Work, map_chunks
from isogloss.pipeline.stage import Job, Output, Stage, counts_by

MIN_SENTENCES = 200
MIN_AUTHORS = 20
# With fewer test authors a side, no result could stand out from chance.
MIN_HELD_OUT_AUTHORS = 5
CLEANING = Work(
    "cleaning",
    "posts",
    key=("id",),
    schema="sentence_id string, comment_id string, author_id string, side string, text string, dropped string",
)


def build(job: Job, comments: DataFrame, authors: DataFrame) -> Output:
    sides = authors.where(F.col("side").isNotNull()).select("author_id", "side")
    posts = comments.select("id", "author_id", "body", "is_bot").join(sides, "author_id", "inner")
    pieces = map_chunks(job, posts, CLEANING, partial(_clean, job.settings.sentences))
    outcomes = counts_by(pieces, "dropped")
    distinct = _without_repeats(job, pieces.where(F.col("dropped").isNull())).persist()
    sentences = _split_by_author(job, _capped(job, distinct)).persist()

    counted = sentences.groupBy("side").agg(F.count("*"), F.count_distinct("author_id")).collect()
    sizes = dict.fromkeys(SIDES, (0, 0)) | {side: (rows, people) for side, rows, people in counted}
    for side, (rows, people) in sizes.items():
        if rows < MIN_SENTENCES or people < MIN_AUTHORS:
            raise UserError(
                f"Too little text: the {side} side ({job.settings.groups.side(side).name}) has {rows:,} usable "
                f"sentences by {people:,} authors, and needs {MIN_SENTENCES} by {MIN_AUTHORS}. Add more input."
            )
    unrepeated = distinct.count()
    outcomes["repeat"] = outcomes.pop(None) - unrepeated
    outcomes["over the author's cap"] = unrepeated - sum(rows for rows, _ in sizes.values())
    metrics = {f"{side} sentences": sizes[side][0] for side in SIDES}
    metrics |= {f"dropped: {reason}": count for reason, count in sorted(outcomes.items())}
    summary = ", ".join(f"{sizes[side][0]:,} {job.settings.groups.side(side).name} sentences" for side in SIDES)
    return Output({"sentences": sentences}, dict(metrics), summary=f"{summary}.")


def _clean(limits: Sentences, posts: list[Row]) -> Iterator[Row]:
    for post in posts:
        pieces = [Piece(None, "bot post")]
        if not post["is_bot"]:
            pieces = split_post(post["body"], limits.min_words, limits.max_words)
        for place, piece in enumerate(pieces):
            yield post | piece._asdict() | {"sentence_id": f"{post['id']}:{place}", "comment_id": post["id"]}


def _place_among(job: Job, partition: str | Column, purpose: str, key: str) -> Column:
    """From 1, in a random order."""
    return F.row_number().over(Window.partitionBy(partition).orderBy(job.shuffled(purpose, key), key))


def _without_repeats(job: Job, sentences: DataFrame) -> DataFrame:
    wording = F.regexp_replace(F.lower("text"), r"[^\p{L}\p{N}]+", "")
    return sentences.withColumn("copy", _place_among(job, wording, "repeat", "sentence_id")).where("copy = 1")


def _capped(job: Job, sentences: DataFrame) -> DataFrame:
    limits = job.settings.sentences
    # Among few authors each has a large share, so twice the mean is always allowed.
    allowed = F.greatest(F.count("*") * limits.max_author_share, 2 * F.count("*") / F.count_distinct("author_id"))
    caps = sentences.groupBy("side").agg(F.least(allowed, F.lit(limits.max_per_author)).alias("cap"))
    placed = sentences.withColumn("place", _place_among(job, "author_id", "cap", "sentence_id"))
    return placed.join(F.broadcast(caps), "side", "inner").where(F.col("place") <= F.col("cap"))


def _split_by_author(job: Job, sentences: DataFrame) -> DataFrame:
    # An author's first comment stands in for author_id, which differs with the workspace's secret.
    people = sentences.groupBy("author_id", "side").agg(F.min("comment_id").alias("first_comment"))
    share = F.count("*").over(Window.partitionBy("side")) * job.settings.sentences.holdout_share
    held_out = F.greatest(F.round(share), F.lit(MIN_HELD_OUT_AUTHORS))
    place = _place_among(job, "side", "split", "first_comment")
    split = F.when(place <= held_out, "test").when(place <= 2 * held_out, "validation").otherwise("train")
    return sentences.join(people.select("author_id", split.alias("split")), "author_id", "inner")


STAGE = Stage(
    name="sentences",
    reads=("comments", "authors"),
    writes=("sentences",),
    settings=("sentences", "seed"),
    build=build,
)
