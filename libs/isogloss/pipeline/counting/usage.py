"""Where and when an expression is written."""

from collections import defaultdict
from collections.abc import Iterator
from functools import partial

import numpy as np
import pyarrow as pa
from pyspark.sql import Column, DataFrame, Window
from pyspark.sql import functions as F

from isogloss.pipeline.counting.batches import Batches, map_people
from isogloss.pipeline.counting.cells import Uses, uses_in_cells
from isogloss.pipeline.counting.evidence import PARTS
from isogloss.pipeline.counting.runs import listed, occurrences
from isogloss.pipeline.counting.tokens import Lexicon, Tokens
from isogloss.pipeline.spark.caches import cached
from isogloss.pipeline.spark.tables import arrow_schema

# A subreddit or week with more of a side's words than this is where the side writes, and no topic.
LARGEST_TOPIC = 1 / 3
# Weeks start on two different weekdays, so that no event is cut in halves by both.
WEEK_STARTS = (0, 3)
KINDS_OF_PLACE = 1 + len(WEEK_STARTS)
# The places of each kind are hashed into so many bins. No place has more votes than its bin.
BINS = 16
USED = "expression string, country string, side string, occurrences bigint, authors bigint, most_votes double"


def by_author_and_place(expressions: DataFrame, sentences: DataFrame) -> DataFrame:
    """What `by_country` and `busiest_places` need, from one pass through the text. Rows are to be summed.

    Those with no side are of all countries, and have `most_votes`, which no one place exceeds.
    """
    large = [row.place for row in _shares(sentences).where(F.col("place_share") > LARGEST_TOPIC).collect()]
    bins = (F.when(place.isNotNull() & ~place.isin(large), F.pmod(F.hash(place), F.lit(BINS))) for place in _places())
    columns = (F.coalesce(own, F.lit(BINS)).alias(f"bin_{kind}") for kind, own in enumerate(bins))
    rows = sentences.select(F.xxhash64("author_id").alias("person"), "country", "side", "text", *columns)
    return map_people(rows, USED, partial(_tallied, listed(expressions))).transform(cached)


def _tallied(expressions: pa.Array, tables: Iterator[pa.Table]) -> Batches:
    lexicon, size = Lexicon.of_expressions(expressions), len(expressions)
    # For each country and side, each expression's uses and authors.
    totals = defaultdict[tuple[str | None, str | None], np.ndarray](lambda: np.zeros((2, size), int))
    # The last bin takes what is in no place.
    votes = np.zeros((KINDS_OF_PLACE, size, BINS + 1))
    for table in tables:
        cut = Tokens(table["text"])
        rows = table.drop_columns("text").to_pandas(use_threads=False).fillna("")
        uses = uses_in_cells(rows, cut, lexicon.find(cut))
        vote = uses.times / np.repeat(uses.by_person(uses.times), np.diff(np.r_[uses.firsts, len(uses.times)]))
        for kind, own in enumerate(votes):
            np.add.at(own.ravel(), uses.entry * (BINS + 1) + uses.of(f"bin_{kind}"), vote)
        np.add.at(totals[None, None][1], uses.entry[uses.firsts], 1)
        for group, cells in uses.cells.groupby(["country", "side"]).indices.items():
            _add_uses(totals[group], uses, np.isin(np.arange(len(uses.cells)), cells))
    for (country, side), (times, authors) in totals.items():
        used = np.flatnonzero(authors)
        names = (pa.repeat(pa.scalar(name or None, pa.string()), len(used)) for name in (country, side))
        most = pa.nulls(len(used), pa.float64()) if side else votes[:, used, :BINS].max(axis=(0, 2))
        yield pa.record_batch([expressions.take(used), *names, times[used], authors[used], most], arrow_schema(USED))


def _add_uses(totals: np.ndarray, uses: Uses, is_wanted_cell: np.ndarray) -> None:
    times = uses.by_person(uses.times * is_wanted_cell[uses.cell])
    for total, values in zip(totals, (times, np.sign(times)), strict=True):
        np.add.at(total, uses.entry[uses.firsts], values)


def by_country(used: DataFrame, sentences: DataFrame) -> DataFrame:
    sizes = sentences.groupBy("country").agg(F.sum("token_count").alias("size"))
    counts = used.groupBy("expression", "country", "side").agg(*(F.sum(n).alias(n) for n in ("occurrences", "authors")))
    counts = counts.join(F.broadcast(sizes), "country", "inner")
    return counts.withColumn("per_million", 1e6 * F.col("occurrences") / F.col("size"))


def busiest_places(used: DataFrame, sentences: DataFrame) -> DataFrame:
    """The subreddit or week with most of an expression's authors, if any, and its largest share of a side's words."""
    in_all = used.where(F.col("side").isNull()).groupBy("expression")
    bounds = in_all.agg(F.sum("most_votes").alias("most_votes"), (F.sum("authors") / 2).alias("half"))
    # That leaves out nearly all common expressions, and so nearly all occurrences.
    likely = bounds.where("most_votes > half - 0.001").select("expression", "half")
    keys = ("author_id", "expression", "subreddit", "day")
    found = occurrences(likely, sentences).groupBy(*keys).agg(F.count("*").alias("times"))
    # An author has one vote, split over their uses. Whoever writes much has used a common word everywhere.
    vote = F.col("times") / F.sum("times").over(Window.partitionBy("expression", "author_id"))
    votes = _at_places(found.withColumn("vote", F.round(PARTS * vote).cast("bigint")))
    counts = votes.groupBy("expression", "place").agg((F.sum("vote") / PARTS).alias("place_authors"))
    counts = counts.join(likely, "expression", "inner").where("place_authors > half").drop("half")
    counts = counts.join(_shares(sentences).where(F.col("place_share") <= LARGEST_TOPIC), "place", "inner")
    order = Window.partitionBy("expression").orderBy(F.desc("place_authors"), "place_share", "place")
    return counts.withColumn("order", F.row_number().over(order)).where("order = 1").drop("order")


def _shares(sentences: DataFrame) -> DataFrame:
    sides = sentences.groupBy("side", "subreddit", "day").agg(F.sum("token_count").alias("size"))
    totals = sides.groupBy("side").agg(F.sum("size").alias("total"))
    shares = _at_places(sides).groupBy("place", "side").agg(F.sum("size").alias("size")).join(totals, "side", "inner")
    return shares.groupBy("place").agg(F.max(F.col("size") / F.col("total")).alias("place_share"))


def _places() -> list[Column]:
    weeks = (F.date_sub("day", F.pmod(F.weekday("day") - start, F.lit(7))) for start in WEEK_STARTS)
    return [F.concat(F.lit("r/"), F.lower("subreddit")), *(F.concat(F.lit("week of "), week) for week in weeks)]


def _at_places(rows: DataFrame) -> DataFrame:
    return rows.withColumn("place", F.explode(F.array_compact(F.array(*_places()))))
