"""Stage 3: clean sentences, each once, with no author dominating, split by author."""

from collections import Counter
from collections.abc import Iterator
from functools import partial

from pyspark.sql import Column, DataFrame, Window
from pyspark.sql import functions as F

from isogloss.config.sections import SIDES, Sentences, Settings
from isogloss.corpus.cleaning import BOT, LINK_DROPPED, WHOLE_POST, Piece, not_in, split_post
from isogloss.errors import UserError
from isogloss.pipeline.controls import MATCHED_METRIC, controlled
from isogloss.pipeline.spark.caches import cached
from isogloss.pipeline.spark.chunks import Row, Work, map_chunks
from isogloss.pipeline.stage import Job, Output, Stage, counts_by
from isogloss.pipeline.stages.ingest import with_markdown_known
from isogloss.results import CONTROL_METRIC

MIN_SENTENCES = 200
MIN_AUTHORS = 20
# With fewer test authors a side, no result could stand out from chance.
MIN_HELD_OUT_AUTHORS = 5
CLEANING = Work(
    "cleaning",
    "posts",
    key=("id",),
    schema="sentence_id string, comment_id string, author_id string, side string, text string, dropped string, "
    "language string, is_first boolean",
)
# A reason for dropping or None, a language, the number of such pieces, and how many of them begin a post.
Tally = tuple[str | None, str | None, int, int]
REPEAT, OVER_CAP = "repeat", "over the author's cap"
FOREIGN_MEND = "If that is the one to study, set language to its ISO code"
MENDS = {
    "too short": "Check input.text_column and sentences.min_words",
    "too long": "Check sentences.max_words",
    "code": "If the text is not Markdown, set input.markdown to false",
    "quotation": "If the text is not Markdown, set input.markdown to false",
    OVER_CAP: "Check input.author_column, sentences.max_per_author and sentences.max_author_share",
}


def build(job: Job, comments: DataFrame, authors: DataFrame) -> Output:
    sides = authors.where(F.col("side").isNotNull()).select("author_id", "side")
    posts = with_markdown_known(comments).select("id", "author_id", "body", "is_bot", "is_markdown")
    posts = posts.join(sides, "author_id", "inner")
    pieces = map_chunks(job, posts, CLEANING, partial(_clean, job.settings.sentences, job.settings.language))
    tallies = pieces.groupBy("side", "dropped", "language").agg(F.count("*"), F.count_if("is_first")).collect()
    distinct = _without_repeats(job, pieces.where(F.col("dropped").isNull())).transform(cached)
    sentences = _split_by_author(job, _capped(job, distinct)).transform(cached)

    counted = sentences.groupBy("side").agg(F.count("*"), F.count_distinct("author_id")).collect()
    sizes = dict.fromkeys(SIDES, (0, 0)) | {side: (rows, people) for side, rows, people in counted}
    unrepeated = counts_by(distinct, "side")
    outcomes: Counter[str] = Counter()
    for side, (rows, _) in sizes.items():
        own = [tally[1:] for tally in tallies if tally.side == side]
        outcomes.update(checked_drops(job.settings, side, own, unrepeated.get(side, 0), rows))
    for side, (rows, people) in sizes.items():
        if rows < MIN_SENTENCES or people < MIN_AUTHORS:
            raise UserError(
                f"Too little text: the {side} side ({job.settings.groups.side(side).name}) has {rows:,} usable "
                f"sentences by {people:,} authors, and needs {MIN_SENTENCES} by {MIN_AUTHORS}. Name more files too."
            )
    metrics = {f"{side} sentences": sizes[side][0] for side in SIDES}
    metrics |= {f"dropped: {reason}": count for reason, count in sorted(outcomes.items())}
    summary = ", ".join(f"{sizes[side][0]:,} {job.settings.groups.side(side).name} sentences" for side in SIDES)
    sentences, controls, share = controlled(job, sentences, comments, {s: sizes[s][0] for s in SIDES}, MIN_SENTENCES)
    if controls:
        summary += f". Held fixed: {', '.join(controls)}; the models learn from the {share:.0%} that are matched"
    held = {CONTROL_METRIC + name: 1.0 for name in controls} | {MATCHED_METRIC: share}
    return Output({"sentences": sentences}, {**metrics, **held}, summary=f"{summary}.")


def checked_drops(settings: Settings, side: str, tallies: list[Tally], unrepeated: int, kept: int) -> dict[str, int]:
    """How much of a side was dropped for each reason, unless one reason took most of it."""
    dropped: Counter[str] = Counter()
    languages: Counter[str] = Counter()
    for reason, language, pieces, _ in tallies:
        dropped[reason or REPEAT] += pieces
        languages.update({language: pieces} if language else {})
    dropped[REPEAT] -= unrepeated
    dropped[OVER_CAP] = unrepeated - kept
    posts = sum(tally[-1] for tally in tallies)
    sentences = kept + sum(count for reason, count in dropped.items() if reason not in (*WHOLE_POST, LINK_DROPPED))
    for reason, count in dropped.most_common():
        total, unit = (posts, "posts") if reason in WHOLE_POST else (sentences, "sentences")
        if reason != LINK_DROPPED and count > settings.input.max_drop_share * total:
            is_foreign = reason == not_in(settings.language)
            mend = FOREIGN_MEND if is_foreign else MENDS.get(reason, "Check the input and input.text_column")
            seen = f" (mostly {languages.most_common(1)[0][0]})" if is_foreign else ""
            raise UserError(
                f"Most of the {side} side ({settings.groups.side(side).name}) is dropped: {count:,} of its {total:,} "
                f"{unit}, as '{reason}'{seen}. {mend}, "
                "or set input.max_drop_share to 1 to go on with the rest."
            )
    return dict(dropped)


def _clean(limits: Sentences, language: str, posts: list[Row]) -> Iterator[Row]:
    for post in posts:
        pieces = [Piece(None, BOT)]
        if not post["is_bot"]:
            pieces = split_post(post["body"], limits.min_words, limits.max_words, post["is_markdown"], language)
        for place, piece in enumerate(pieces):
            ids = {"sentence_id": f"{post['id']}:{place}", "comment_id": post["id"]}
            yield post | piece._asdict() | ids | {"is_first": place == 0}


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
    settings=("sentences", "language", "seed", "input.max_drop_share", "groups.control"),
    build=build,
    revision=3,
)
