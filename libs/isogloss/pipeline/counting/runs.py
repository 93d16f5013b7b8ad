"""Runs of words and marks: which are frequent, and where they occur."""

from collections.abc import Callable
from functools import reduce

from pyspark.sql import Column, DataFrame
from pyspark.sql import functions as F

from isogloss.pipeline.spark.caches import cached
from isogloss.progress import log
from isogloss.words import JAVA

Saver = Callable[[DataFrame], DataFrame]
# In words and marks.
LONGEST_COUNTED = 5
# An expression begins and ends with a word.
_EXPRESSION = rf"^{JAVA.letter}(\P{{Cc}}*{JAVA.letter_or_mark})?$"


def tokens(text: Column) -> Column:
    """Each with the space before it, so that a run of them spells its text: "check-in" is not "check - in"."""
    return F.regexp_extract_all(text, F.lit(f"[{JAVA.spaces}]*+{JAVA.token}"), 0)


def tokenized(sentences: DataFrame) -> DataFrame:
    """With `words` as they are written, and `lowered`."""
    return sentences.withColumns({"words": tokens(F.col("text")), "lowered": tokens(F.lower("text"))})


def by_author(sentences: DataFrame) -> DataFrame:
    """Tokenized, and cached with each author's in one partition."""
    return tokenized(sentences.repartition("author_id")).transform(cached)


def run_of(words: str | Column, start: Column | int, length: Column | int) -> Column:
    return F.ltrim(F.concat_ws("", F.slice(words, start + 1, length)))


def _starts(sentences: DataFrame) -> DataFrame:
    return sentences.select("*", F.posexplode("lowered").alias("position", "word"))


def frequent_runs(
    sentences: DataFrame, min_count: int, most: int, saved: Saver, longest: int = LONGEST_COUNTED
) -> DataFrame:
    """The expressions of up to `longest` tokens that occur so often, whatever their authors' sides.

    A run can be frequent only if its two shorter parts are (Agrawal and Srikant 1994), so few others are counted.
    Of each length only the `most` commonest are kept, which bounds what is broadcast and what one task holds.
    """
    at, levels = F.col("position"), list[DataFrame]()
    for length in range(1, longest + 1):
        starts = _starts(sentences.select("lowered")).where(at + length <= F.size("lowered"))
        for offset in (0, 1) if levels else ():
            shorter = levels[-1].select(F.col("expression").alias("part"))
            starts = starts.join(
                F.broadcast(shorter), run_of("lowered", at + offset, length - 1) == F.col("part"), "semi"
            )
        counted = starts.groupBy(run_of("lowered", at, length).alias("expression")).count()
        commonest = counted.where(F.col("count") >= min_count).orderBy(F.desc("count"), "expression").limit(most)
        levels.append(saved(commonest))
        kept, least = levels[-1].agg(F.count("*"), F.min("count")).collect()[0]
        if kept == most:
            log.info("  Runs of length %s need %s uses here, since scoring.max_runs is reached.", length, f"{least:,}")
    return reduce(DataFrame.union, levels).select("expression").where(F.col("expression").rlike(_EXPRESSION))


def occurrences(expressions: DataFrame, sentences: DataFrame) -> DataFrame:
    """A tokenized sentence once for each time that it holds an `expression`, with its `position` and `length`."""
    at, own = F.col("position"), tokens(F.col("expression"))
    # Only runs that begin as a wanted expression of that length does are ever built.
    beginnings = expressions.select(run_of(own, 0, 2).alias("pair"), F.size(own).alias("length")).where("length > 1")
    beginnings = beginnings.groupBy("pair").agg(F.array_prepend(F.collect_set("length"), 1).alias("lengths"))
    starts = _starts(sentences).join(F.broadcast(beginnings), run_of("lowered", at, 2) == F.col("pair"), "left")
    runs = starts.withColumn("length", F.explode(F.coalesce("lengths", F.array(F.lit(1)))))
    runs = runs.where(at + F.col("length") <= F.size("lowered"))
    runs = runs.withColumn("expression", run_of("lowered", at, F.col("length"))).drop("word", "pair", "lengths")
    return runs.join(F.broadcast(expressions.select("expression")), "expression", "semi")


def surface() -> Column:
    """An occurrence as it is written."""
    return run_of("words", F.col("position"), F.col("length"))


def with_offsets(found: DataFrame) -> DataFrame:
    """Occurrences with their `start_char` and `end_char`."""
    end = F.length(F.concat_ws("", F.slice("words", 1, F.col("position") + F.col("length"))))
    return found.withColumns({"start_char": end - F.length(surface()), "end_char": end})
