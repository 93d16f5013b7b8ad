"""Runs of words and marks, and where they occur."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
from pyspark.sql import Column, DataFrame
from pyspark.sql import functions as F
from pyspark.sql.types import ArrayType, IntegerType, StringType, StructField, StructType

from isogloss.pipeline.counting.batches import Batches, gathered
from isogloss.pipeline.counting.tokens import Found, Lexicon, Tokens, starts_of
from isogloss.pipeline.spark.columns import tokens

# In words and marks.
LONGEST_COUNTED = 5
_PLACE = ("position", "length", "start_char", "end_char")
_OCCURRENCE = StructType([StructField("expression", StringType()), *(StructField(n, IntegerType()) for n in _PLACE)])
# Of the sentences that go back to Spark together, with all their occurrences.
_RETURNED_ROWS = 5000
# Its own annotations lack the form for iterators.
_arrow_udf: Any = F.arrow_udf


class Thinning(NamedTuple):
    """Keeps the occurrences whose sentence's `draw` is under their expression's `chance`."""

    chance: Column
    draw: Column


def tokenized(sentences: DataFrame) -> DataFrame:
    """With `words` as they are written, and `lowered`. They are slow to make, so they are for samples."""
    return sentences.withColumns({"words": tokens(F.col("text")), "lowered": tokens(F.lower("text"))})


def run_of(words: str | Column, start: Column | int, length: Column | int) -> Column:
    return F.ltrim(F.concat_ws("", F.slice(words, start + 1, length)))


def listed(expressions: DataFrame) -> pa.Array:
    """For the executors, by way of the driver. `scoring.max_runs` bounds them, whatever the corpus."""
    return expressions.select("expression").dropna().distinct().toArrow()["expression"].combine_chunks()


def occurrences(expressions: DataFrame, sentences: DataFrame, thinning: Thinning | None = None) -> DataFrame:
    """A tokenized sentence once for each time that it holds an `expression`.

    `position` and `length` are in tokens, `start_char` and `end_char` in code points. Finding them costs little, and
    each row that reaches Spark much. So in a whole corpus thin them here, or count them as `by_side` does.
    """
    chance, draw = thinning or (F.lit(1), F.lit(0))
    wanted = expressions.groupBy("expression").agg(F.max(chance.cast("double")).alias("chance")).dropna().toArrow()
    entries, chances = wanted["expression"].combine_chunks(), wanted["chance"].to_numpy()

    def find(batches: Iterator[tuple[pa.Array, pa.Array]]) -> Iterator[pa.Array]:
        lexicon = Lexicon.of_expressions(entries)
        for table in gathered(pa.record_batch(list(columns), ["text", "draw"]) for columns in batches):
            found = lexicon.find(cut := Tokens(table["text"]))
            is_kept = table["draw"].to_numpy()[cut.sentence[found.start]] < chances[found.entry]
            lists = _by_sentence(Found(*(column[is_kept] for column in found)), entries, cut)
            yield from (lists[at : at + _RETURNED_ROWS] for at in range(0, len(lists), _RETURNED_ROWS))

    rows = sentences.select("*", F.inline(_arrow_udf(find, ArrayType(_OCCURRENCE))("text", draw.cast("double"))))
    # Made after the rows are found, they cost nothing for the sentences that are left out.
    return tokenized(rows) if "words" in sentences.columns else rows


def written_in(expressions: DataFrame, sentences: DataFrame) -> DataFrame:
    """Those that occur at all. No occurrence reaches Spark."""
    entries = listed(expressions)

    def find(batches: Batches) -> Batches:
        lexicon, is_found = Lexicon.of_expressions(entries), np.zeros(len(entries), bool)
        for table in gathered(batches):
            is_found[lexicon.find(Tokens(table["text"])).entry] = True
        yield pa.record_batch({"expression": entries.filter(is_found)})

    return sentences.select("text").mapInArrow(find, "expression string").distinct()


def _by_sentence(found: Found, entries: pa.Array, cut: Tokens) -> pa.ListArray:
    order = found.start.argsort(kind="stable")
    (entry, start, length), (start_chars, end_chars) = (column[order] for column in found), cut.offsets()
    sentence = cut.sentence[start]
    places = (start - starts_of(cut.sizes)[sentence], length, start_chars[start], end_chars[start + length - 1])
    columns = [entries.take(entry), *(place.astype(np.int32) for place in places)]
    bounds = sentence.searchsorted(np.arange(len(cut.sizes) + 1)).astype(np.int32)
    return pa.ListArray.from_arrays(bounds, pa.StructArray.from_arrays(columns, _OCCURRENCE.names))


def surface() -> Column:
    """An occurrence as it is written."""
    return F.substring("text", F.col("start_char") + 1, F.col("end_char") - F.col("start_char"))
