"""Counts the runs that occur often enough, without listing all the others."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial, reduce
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pyspark.sql import Column, DataFrame
from pyspark.sql import functions as F

from isogloss.pipeline.counting.batches import Batches, Sums, gathered, summed
from isogloss.pipeline.counting.tokens import Lexicon, Tokens
from isogloss.pipeline.spark.shards import shard_batches
from isogloss.pipeline.spark.tables import Tables
from isogloss.words import JAVA
from isogloss.workspace.storage import Location

Runs = Callable[[], pa.ListArray]
_LEVEL = "tokens array<string>, count bigint"
COUNTED = "expression string, length int, count bigint"
# An expression begins and ends with a word.
_EXPRESSION = rf"^{JAVA.letter}(\P{{Cc}}*{JAVA.letter_or_mark})?$"


class Counted(NamedTuple):
    # The columns of COUNTED.
    rows: DataFrame
    # For each length from 1, the uses from which every expression has a row.
    floors: list[int]


def of_length(values: Sequence[int]) -> Column:
    return F.element_at(F.lit(list(values)), F.col("length"))


def counted_runs(sentences: DataFrame, least: Sequence[int], most: int, tables: Tables) -> Counted:
    """The expressions with the `least` uses of their length, whatever their authors' sides.

    A run can be frequent only if its two shorter parts are (Agrawal and Srikant 1994), so few others are counted.
    The floor rises where a length has over `most` runs, which bounds what one task holds.
    """
    texts, levels, floors = sentences.select("text"), list[DataFrame](), list(least)
    words = texts.mapInArrow(_count_words, "word string, count bigint").groupBy("word").sum("count")
    counted = words.select(F.array("word").alias("tokens"), F.col("sum(count)").alias("count"))
    for at in range(len(floors)):
        folder = tables.spilled(counted.where(F.col("count") >= floors[at]).orderBy(F.desc("count")).limit(most + 1))
        levels.append(tables.scan([folder], _LEVEL))
        size, fewest, commonest = levels[-1].agg(F.count("*"), F.min("count"), F.max("count")).collect()[0]
        if size > most:
            floors[at:] = [max(floor, fewest + 1) for floor in floors[at:]]
        if not size or commonest < floors[at] or at + 1 == len(floors):
            break
        shorter = partial(_read_runs, folder, floors[at])
        spell = partial(_spell_commonest, shorter, floors[at + 1], most + 1)
        counted = summed(texts, partial(_count_longer, shorter), _LEVEL, spell)
    named = F.concat_ws("", "tokens").alias("expression"), F.size("tokens").alias("length"), "count"
    rows = reduce(DataFrame.union, levels).select(*named)
    return Counted(rows.where((F.col("count") >= of_length(floors)) & F.col("expression").rlike(_EXPRESSION)), floors)


def _read_runs(folder: Location, floor: int) -> pa.ListArray:
    return pa.concat_arrays(
        [rows["tokens"].filter(pc.greater_equal(rows["count"], floor)) for rows in shard_batches(folder)]
    )


def _count_words(batches: Batches) -> Iterator[pa.RecordBatch]:
    for table in gathered(batches):
        cut = Tokens(table["text"])
        counts = np.bincount(cut.spelling, minlength=len(cut.lowered))
        yield pa.record_batch({"word": pa.array(cut.lowered, pa.string()), "count": counts})


def _count_longer(read_shorter: Runs, batches: Batches) -> Iterator[Sums]:
    """A run's key holds the places in `shorter` of its two parts, and whether a space precedes its last token."""
    lexicon = Lexicon.of_runs(shorter := read_shorter())
    for table in gathered(batches):
        entry, start, length = lexicon.find(cut := Tokens(table["text"]))
        at = np.flatnonzero((np.diff(start) == 1) & ~cut.is_first[start[1:]])
        keys = (entry[at] * len(shorter) + entry[at + 1]) * 2 + cut.is_spaced[start[at] + length[at]]
        yield np.unique(keys, return_counts=True)


def _spell_commonest(read_shorter: Runs, min_count: int, most: int, totals: Iterator[Sums]) -> Batches:
    keys = counts = np.zeros(0, np.int64)
    for more, times in totals:
        keys, counts = np.r_[keys, more[times >= min_count]], np.r_[counts, times[times >= min_count]]
        if len(counts) > most:
            min_count = np.partition(counts, -most)[-most]
            keys, counts = keys[counts >= min_count], counts[counts >= min_count]
    shorter = read_shorter()
    length, (heads, tails) = len(shorter[0]), divmod(keys // 2, len(shorter))
    words = shorter.flatten()
    lasts = pc.utf8_ltrim(words.take(tails * length + length - 1), " ")
    lasts = pc.binary_join_element_wise(pa.array(["", " "]).take(keys % 2), lasts, "")
    places = np.c_[heads[:, None] * length + np.arange(length), len(words) + np.arange(len(keys))]
    spelled = pa.concat_arrays([words, lasts]).take(places.ravel())
    runs = pa.ListArray.from_arrays(np.arange(len(keys) + 1, dtype=np.int32) * (length + 1), spelled)
    yield pa.record_batch({"tokens": runs, "count": counts})
