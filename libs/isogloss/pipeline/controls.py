"""Holds a column fixed: each sentence's stratum, and a sample in which the stratum says nothing of the side."""

from typing import NamedTuple

from pyspark.sql import Column, DataFrame
from pyspark.sql import functions as F

from isogloss.config.sections import SIDES, SUBREDDIT, THREAD, YEAR
from isogloss.errors import UserError
from isogloss.pipeline.spark.draws import cutoffs, is_within
from isogloss.pipeline.stage import Job

# Unasked, the subreddit is held fixed if this share of each side's sentences has a match there.
SHARED_ENOUGH = 1 / 3
MOST_UNKNOWN = 0.5
MATCHED_METRIC = "matched share"
MENDS = {SUBREDDIT: "input.subreddit_column", THREAD: "input.thread_column", YEAR: "input.time_column"}


class Controlled(NamedTuple):
    # With `stratum` and `matched`.
    sentences: DataFrame
    controls: list[str]
    matched_share: float = 1


def matched(sentences: DataFrame) -> DataFrame:
    """What models learn from and are tested on. Sentences of format 1 have no mark."""
    return sentences.where("matched is not false")


def with_strata(job: Job, posts: DataFrame) -> DataFrame:
    """Adds `stratum`, and `known`, which has a bit set for each control that the post has a value of."""
    values = [_value(name, job.settings.groups.control_columns).cast("string") for name in _controls(job)]
    known = sum((value.isNotNull().cast("bigint") * 2**at for at, value in enumerate(values)), F.lit(0).cast("bigint"))
    stratum = F.xxhash64(F.to_json(F.array(*values))) if values else F.lit(None).cast("bigint")
    return posts.withColumns({"stratum": stratum, "known": known})


def controlled(job: Job, sentences: DataFrame, sizes: dict[str, int], least: int) -> Controlled:
    """`sizes` are the sides' numbers of sentences. A control must leave each side `least` of them to compare."""
    plain = Controlled(sentences.withColumns({"stratum": F.lit(None), "matched": F.lit(True)}), [])
    is_asked, controls = job.settings.groups.control is not None, _controls(job)
    if not controls:
        return plain
    strata = sentences.groupBy("stratum", "known").agg(*(F.count_if(F.col("side") == s).alias(s) for s in SIDES))
    strata = job.tables.saved(strata)
    # In each stratum, the side that has more than its share of the corpus is thinned at random.
    odds = sizes["target"] / sizes["reference"]
    allowed = {"target": F.round(F.col("reference") * odds), "reference": F.round(F.col("target") / odds)}
    limits = {side: F.least(F.col(side), allowed[side].cast("bigint")) for side in SIDES}
    known = [
        F.sum((F.col("target") + F.col("reference")) * F.getbit("known", F.lit(at))) for at in range(len(controls))
    ]
    figures = strata.agg(F.count("*") > 1, *known, *(F.sum(limits[side]).alias(side) for side in SIDES)).collect()[0]
    varies, *counts = figures[: -len(SIDES)]
    total = sum(sizes.values())
    for name, count in zip(controls, counts, strict=True):
        if is_asked and total - count > MOST_UNKNOWN * total:
            raise UserError(
                f"groups.control holds '{name}' fixed, but {total - count:,} of the {total:,} sentences have none. "
                f"Check {MENDS.get(name, 'that column in the input')}."
            )
    if not varies:
        return plain

    left = {side: figures[side] for side in SIDES}
    if not is_asked and any(left[side] < max(least, SHARED_ENOUGH * sizes[side]) for side in SIDES):
        return plain
    if (fewest := min(left.values())) < least:
        raise UserError(
            f"The sides hardly meet in any {' and '.join(controls)}: with that held fixed, one has {fewest:,} "
            f"sentences to compare, and needs {least}. Choose a groups.control that both share, or set it to none."
        )
    return Controlled(_with_matches(job, sentences, strata, limits), controls, sum(left.values()) / total)


def _controls(job: Job) -> list[str]:
    groups = job.settings.groups
    return [SUBREDDIT] * (groups.by != "subreddit") if groups.control is None else groups.control


def _value(control: str, columns: list[str]) -> Column:
    if control not in columns:
        return F.lower("subreddit") if control == SUBREDDIT else F.col("thread_id")
    own = F.nullif(F.get(F.split("control", ","), columns.index(control)), F.lit(""))
    return F.coalesce(own, F.year("created_at").cast("string")) if control == YEAR else own


def _with_matches(job: Job, rows: DataFrame, strata: DataFrame, limits: dict[str, Column]) -> DataFrame:
    draw, among = job.shuffled("matching", "sentence_id"), ["stratum", "side"]
    target, reference = (
        strata.select("stratum", F.lit(side).alias("side"), limits[side].alias("limit"), F.col(side).alias("size"))
        for side in SIDES
    )
    cut = job.tables.saved(cutoffs(rows, draw, among, target.union(reference)).drop("limit"))
    return rows.join(cut, among, "left").withColumn("matched", is_within(draw))
