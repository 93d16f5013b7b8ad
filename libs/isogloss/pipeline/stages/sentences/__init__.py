"""Stage 3: clean sentences, each once, with no author dominating, split by author."""

from collections import Counter

import pyarrow as pa
from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from isogloss.config.sections import SIDES, Settings
from isogloss.corpus.cleaning import LINK_DROPPED, WHOLE_POST, not_in
from isogloss.errors import UserError
from isogloss.pipeline.controls import MATCHED_METRIC, controlled, with_strata
from isogloss.pipeline.spark.draws import cutoffs, is_within
from isogloss.pipeline.stage import Job, Output, Stage, looked_up
from isogloss.pipeline.stages.ingest import with_markdown_known
from isogloss.pipeline.stages.sentences.pieces import pieces_of
from isogloss.results import CONTROL_METRIC

MIN_SENTENCES = 200
MIN_AUTHORS = 20
# With fewer test authors a side, no result could stand out from chance.
MIN_HELD_OUT_AUTHORS = 5
# A reason for dropping or None, a language, the number of such pieces, and how many of them begin a post.
Tally = tuple[str | None, str | None, int, int]
# For each side, its numbers of sentences and of authors.
Sizes = dict[str, tuple[int, int]]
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
    """The text is written once and read once. Each choice reads a few narrow columns, and leaves a small table."""
    posts = with_strata(job, with_markdown_known(comments)).withColumnRenamed("id", "comment_id")
    posts = posts.join(authors.where(F.col("side").isNotNull()).select("author_id", "side"), "author_id", "inner")
    pieces = pieces_of(job, posts).withColumn("sentence_id", F.concat_ws(":", "comment_id", "place"))
    tallies = pieces.groupBy("side", "dropped", "language").agg(F.count("*"), F.count_if(F.col("place") == 0)).collect()
    distinct = _without_repeats(job, pieces.where(F.col("dropped").isNull()))
    people = _people(job, distinct)
    written = _sizes(people)
    sentences, people = _capped(job, distinct, people, written)
    sizes = _sizes(people)
    outcomes: Counter[str] = Counter()
    for side, (rows, _) in sizes.items():
        own = [tally[1:] for tally in tallies if tally.side == side]
        outcomes.update(checked_drops(job.settings, side, own, written[side][0], rows))
    for side, (rows, writers) in sizes.items():
        if rows < MIN_SENTENCES or writers < MIN_AUTHORS:
            raise UserError(
                f"Too little text: the {side} side ({job.settings.groups.side(side).name}) has {rows:,} usable "
                f"sentences by {writers:,} authors, and needs {MIN_SENTENCES} by {MIN_AUTHORS}. Name more files too."
            )
    metrics = {f"{side} sentences": sizes[side][0] for side in SIDES}
    metrics |= {f"dropped: {reason}": count for reason, count in sorted(outcomes.items())}
    summary = ", ".join(f"{sizes[side][0]:,} {job.settings.groups.side(side).name} sentences" for side in SIDES)
    sentences, controls, share = controlled(job, sentences, {side: sizes[side][0] for side in SIDES}, MIN_SENTENCES)
    sentences = sentences.join(_splits(job, people, sizes), "author_id", "inner")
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


def _without_repeats(job: Job, sentences: DataFrame) -> DataFrame:
    draw = job.shuffled("repeat", "sentence_id")
    copies = sentences.groupBy("wording").agg(F.min(draw).alias("chosen"), F.count("*").alias("copies"))
    repeated = job.tables.saved(copies.where("copies > 1").drop("copies"))
    return sentences.join(repeated, "wording", "left").where(F.coalesce(draw == F.col("chosen"), F.lit(True)))


def _people(job: Job, sentences: DataFrame) -> DataFrame:
    # An author's first comment stands in for author_id, which differs with the workspace's secret.
    figures = F.count("*").alias("sentences"), F.min("comment_id").alias("first_comment")
    return job.tables.saved(sentences.groupBy("author_id", "side").agg(*figures))


def _sizes(people: DataFrame) -> Sizes:
    counted = people.groupBy("side").agg(F.sum("sentences"), F.count("*")).collect()
    return dict.fromkeys(SIDES, (0, 0)) | {side: (rows, writers) for side, rows, writers in counted}


def _capped(job: Job, sentences: DataFrame, people: DataFrame, sizes: Sizes) -> tuple[DataFrame, DataFrame]:
    """The sentences that stay, and their authors."""
    limits, draw = job.settings.sentences, job.shuffled("cap", "sentence_id")
    # Among few authors each has a large share, so twice the mean is always allowed.
    allowed = {side: max(rows * limits.max_author_share, 2 * rows / (n or 1)) for side, (rows, n) in sizes.items()}
    cap = looked_up("side", {side: int(min(most, limits.max_per_author)) for side, most in allowed.items()}, "bigint")
    people = people.withColumn("limit", cap)
    over = people.where("sentences > limit").selectExpr("author_id", "limit", "sentences as size")
    if over.isEmpty():
        return sentences, people
    cut = job.tables.saved(cutoffs(sentences, draw, ["author_id"], over).drop("limit"))
    kept = sentences.join(cut, "author_id", "left").where(is_within(draw)).drop("cutoff")
    return kept, people.withColumn("sentences", F.least("sentences", "limit"))


def _splits(job: Job, people: DataFrame, sizes: Sizes) -> DataFrame:
    share, draw = job.settings.sentences.holdout_share, job.shuffled("split", "first_comment")
    held_out = {side: max(int(writers * share + 0.5), MIN_HELD_OUT_AUTHORS) for side, (_, writers) in sizes.items()}
    limits = [
        {"side": side, "limit": times * held_out[side], "size": sizes[side][1]} for side in SIDES for times in (1, 2)
    ]
    found = cutoffs(people, draw, ["side"], job.spark.createDataFrame(pa.Table.from_pylist(limits))).collect()
    cut = {(row.side, row.limit): row.cutoff for row in found}
    test, validation = ({side: cut.get((side, times * held_out[side])) for side in SIDES} for times in (1, 2))
    split = F.when(is_within(draw, looked_up("side", test, "bigint")), "test")
    split = split.when(is_within(draw, looked_up("side", validation, "bigint")), "validation").otherwise("train")
    return people.select("author_id", split.alias("split"))


STAGE = Stage(
    name="sentences",
    reads=("comments", "authors"),
    writes=("sentences",),
    settings=("sentences", "language", "seed", "input.max_drop_share", "groups.control"),
    build=build,
    revision=4,
)
