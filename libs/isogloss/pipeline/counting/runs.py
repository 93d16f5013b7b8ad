"""Runs of words and marks: which are frequent, and where they occur."""

from collections.abc import Callable, Iterator
from functools import partial, reduce
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pyspark.sql import Column, DataFrame
from pyspark.sql import functions as F
from pyspark.sql.types import ArrayType, IntegerType, StringType, StructField, StructType

from isogloss.pipeline.counting.batches import Batches, Sums, gathered, summed
from isogloss.pipeline.counting.tokens import Found, Lexicon, Tokens, starts_of
from isogloss.pipeline.spark.caches import cached
from isogloss.progress import log
from isogloss.words import JAVA

Saver = Callable[[DataFrame], DataFrame]
# In words and marks.
LONGEST_COUNTED = 5
# An expression begins and ends with a word.
_EXPRESSION = rf"^{JAVA.letter}(\P{{Cc}}*{JAVA.letter_or_mark})?$"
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


def tokens(text: Column) -> Column:
    """Each with the space before it, so that a run of them spells its text: "check-in" is not "check - in"."""
    return F.regexp_extract_all(text, F.lit(f"[{JAVA.spaces}]*+{JAVA.token}"), 0)


def tokenized(sentences: DataFrame) -> DataFrame:
    """With `token_count`, `words` as they are written, and `lowered`. Spark computes only those that are used.

    The two lists are slow to make, so they are for samples, and nothing here reads them.
    """
    return _with_words(_with_token_count(sentences))


def by_author(sentences: DataFrame) -> DataFrame:
    """Tokenized, with each author's in one partition. The text is cached, and the tokens are not."""
    return _with_words(_with_token_count(sentences.repartition("author_id")).transform(cached))


def _with_words(sentences: DataFrame) -> DataFrame:
    return sentences.withColumns({"words": tokens(F.col("text")), "lowered": tokens(F.lower("text"))})


def _with_token_count(sentences: DataFrame) -> DataFrame:
    def count(texts: Iterator[pa.Array]) -> Iterator[pa.Array]:
        for table in gathered(pa.record_batch({"text": some}) for some in texts):
            yield pa.array(Tokens(table["text"]).sizes, pa.int32())

    return sentences.withColumn("token_count", _arrow_udf(count, IntegerType())("text"))


def run_of(words: str | Column, start: Column | int, length: Column | int) -> Column:
    return F.ltrim(F.concat_ws("", F.slice(words, start + 1, length)))


def listed(expressions: DataFrame) -> pa.Array:
    """For the executors, by way of the driver. `scoring.max_runs` bounds them, whatever the corpus."""
    return expressions.select("expression").dropna().distinct().toArrow()["expression"].combine_chunks()


def frequent_runs(
    sentences: DataFrame, min_count: int, most: int, saved: Saver, longest: int = LONGEST_COUNTED
) -> DataFrame:
    """The expressions of up to `longest` tokens that occur so often, whatever their authors' sides.

    A run can be frequent only if its two shorter parts are (Agrawal and Srikant 1994), so few others are counted.
    Of each length only the `most` commonest are kept, which bounds what is broadcast and what one task holds.
    """
    texts, levels = sentences.select("text"), list[DataFrame]()
    words = texts.mapInArrow(_count_words, "word string, count bigint").groupBy("word").sum("count")
    counted = words.select(F.array("word").alias("tokens"), F.col("sum(count)").alias("count"))
    for length in range(1, longest + 1):
        frequent = counted.where(F.col("count") >= min_count).withColumn("expression", F.concat_ws("", "tokens"))
        levels.append(saved(frequent.orderBy(F.desc("count"), "expression").limit(most)))
        kept = levels[-1].select("tokens", "count").toArrow()
        if len(kept) == most:
            least = f"{pc.min(kept['count']).as_py():,}"
            log.info("  Runs of length %s need %s uses here, since scoring.max_runs is reached.", length, least)
        if not len(kept):
            break
        shorter = kept["tokens"].combine_chunks()
        spell = partial(_spell_commonest, shorter, min_count, most)
        counted = summed(texts, partial(_count_longer, shorter), "tokens array<string>, count bigint", spell)
    return reduce(DataFrame.union, levels).select("expression").where(F.col("expression").rlike(_EXPRESSION))


def _count_words(batches: Batches) -> Iterator[pa.RecordBatch]:
    for table in gathered(batches):
        cut = Tokens(table["text"])
        counts = np.bincount(cut.spelling, minlength=len(cut.lowered))
        yield pa.record_batch({"word": pa.array(cut.lowered, pa.string()), "count": counts})


def _count_longer(shorter: pa.ListArray, batches: Batches) -> Iterator[Sums]:
    """A run's key holds the places in `shorter` of its two parts, and whether a space precedes its last token."""
    lexicon = Lexicon.of_runs(shorter)
    for table in gathered(batches):
        entry, start, length = lexicon.find(cut := Tokens(table["text"]))
        at = np.flatnonzero((np.diff(start) == 1) & ~cut.is_first[start[1:]])
        keys = (entry[at] * len(shorter) + entry[at + 1]) * 2 + cut.is_spaced[start[at] + length[at]]
        yield np.unique(keys, return_counts=True)


def _spell_commonest(shorter: pa.ListArray, min_count: int, most: int, totals: Iterator[Sums]) -> Batches:
    keys = counts = np.zeros(0, np.int64)
    for more, times in totals:
        keys, counts = np.r_[keys, more[times >= min_count]], np.r_[counts, times[times >= min_count]]
        if len(counts) > most:
            # Ties stay, since the spelling decides among them.
            min_count = np.partition(counts, -most)[-most]
            keys, counts = keys[counts >= min_count], counts[counts >= min_count]
    length, (heads, tails) = len(shorter[0]), divmod(keys // 2, len(shorter))
    words = shorter.flatten()
    lasts = pc.utf8_ltrim(words.take(tails * length + length - 1), " ")
    lasts = pc.binary_join_element_wise(pa.array(["", " "]).take(keys % 2), lasts, "")
    places = np.c_[heads[:, None] * length + np.arange(length), len(words) + np.arange(len(keys))]
    spelled = pa.concat_arrays([words, lasts]).take(places.ravel())
    runs = pa.ListArray.from_arrays(np.arange(len(keys) + 1, dtype=np.int32) * (length + 1), spelled)
    yield pa.record_batch({"tokens": runs, "count": counts})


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
    return _with_words(rows) if "words" in sentences.columns else rows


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
