"""Holds a column fixed: each sentence's stratum, and a sample in which the stratum says nothing of the side."""

from typing import NamedTuple

from pyspark.sql import Column, DataFrame, Window
from pyspark.sql import functions as F

from isogloss.config.sections import SIDES, SUBREDDIT, THREAD, YEAR
from isogloss.errors import UserError
from isogloss.pipeline.spark.caches import cached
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


def controlled(job: Job, sentences: DataFrame, comments: DataFrame, sizes: dict[str, int], least: int) -> Controlled:
    """`sizes` are the sides' numbers of sentences. A control must leave each side `least` of them to compare."""
    groups = job.settings.groups
    plain = Controlled(sentences.withColumns({"stratum": F.lit(None), "matched": F.lit(True)}), [])
    is_asked = groups.control is not None
    controls = [SUBREDDIT] * (groups.by != "subreddit") if groups.control is None else groups.control
    if not controls:
        return plain
    values = {name: _value(name, groups.control_columns).cast("string") for name in controls}
    posts = comments.select(F.col("id").alias("comment_id"), F.array(*values.values()).alias("values"))
    rows = sentences.join(posts, "comment_id", "left").withColumn("stratum", F.xxhash64(F.to_json("values")))
    known = [F.count(F.get("values", at)) for at in range(len(controls))]
    varies, *counts = rows.agg(F.min("stratum") < F.max("stratum"), *known).collect()[0]
    total = sum(sizes.values())
    for name, count in zip(controls, counts, strict=True):
        if is_asked and total - count > MOST_UNKNOWN * total:
            raise UserError(
                f"groups.control holds '{name}' fixed, but {total - count:,} of the {total:,} sentences have none. "
                f"Check {MENDS.get(name, 'that column in the input')}."
            )
    if not varies:
        return plain

    rows = _with_matches(job, rows, sizes["target"] / sizes["reference"]).transform(cached)
    left = dict(map(tuple, rows.groupBy("side").agg(F.count_if("matched")).collect()))
    if not is_asked and any(left[side] < max(least, SHARED_ENOUGH * sizes[side]) for side in SIDES):
        return plain
    if (fewest := min(left.values())) < least:
        raise UserError(
            f"The sides hardly meet in any {' and '.join(controls)}: with that held fixed, one has {fewest:,} "
            f"sentences to compare, and needs {least}. Choose a groups.control that both share, or set it to none."
        )
    return Controlled(rows, controls, sum(left.values()) / total)


def _value(control: str, columns: list[str]) -> Column:
    if control not in columns:
        return F.lower("subreddit") if control == SUBREDDIT else F.col("thread_id")
    own = F.nullif(F.get(F.split("control", ","), columns.index(control)), F.lit(""))
    return F.coalesce(own, F.year("created_at").cast("string")) if control == YEAR else own


def _with_matches(job: Job, rows: DataFrame, odds: float) -> DataFrame:
    """In each stratum, the side that has more than its share of the corpus is thinned at random."""
    is_target = F.col("side") == "target"
    strata = rows.groupBy("stratum").agg(F.count_if(is_target).alias("targets"), F.count_if(~is_target).alias("others"))
    allowed = F.when(is_target, F.col("others") * odds).otherwise(F.col("targets") / odds)
    order = Window.partitionBy("stratum", "side").orderBy(job.shuffled("matching", "sentence_id"), "sentence_id")
    return rows.join(strata, "stratum", "inner").withColumn("matched", F.row_number().over(order) <= F.round(allowed))
