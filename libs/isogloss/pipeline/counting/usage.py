"""Where and when an expression is written."""

from pyspark.sql import DataFrame, Window
from pyspark.sql import functions as F

from isogloss.pipeline.counting.evidence import PARTS
from isogloss.pipeline.counting.runs import occurrences

# A subreddit or week with more of a side's words than this is where the side writes, and no topic.
LARGEST_TOPIC = 1 / 3
# Weeks start on two different weekdays, so that no event is cut in halves by both.
WEEK_STARTS = (0, 3)


def by_author_and_place(expressions: DataFrame, sentences: DataFrame) -> DataFrame:
    """Counts for each expression, author, country, subreddit and day."""
    keys = ("author_id", "expression", "side", "country", "subreddit", "day")
    return occurrences(expressions, sentences).groupBy(*keys).agg(F.count("*").alias("times"))


def by_country(used: DataFrame, sentences: DataFrame) -> DataFrame:
    sizes = sentences.groupBy("country").agg(F.sum(F.size("words")).alias("size"))
    counts = used.groupBy("expression", "country", "side").agg(
        F.sum("times").alias("occurrences"), F.count_distinct("author_id").alias("authors")
    )
    counts = counts.join(F.broadcast(sizes), "country", "inner")
    return counts.withColumn("per_million", 1e6 * F.col("occurrences") / F.col("size"))


def busiest_places(used: DataFrame, sentences: DataFrame) -> DataFrame:
    """The subreddit or week with the most of each expression's authors, and its largest share of a side's words."""
    sides = sentences.select("side", "subreddit", "day", F.size("words").alias("size"))
    totals = sides.groupBy("side").agg(F.sum("size").alias("total"))
    shares = _at_places(sides).groupBy("place", "side").agg(F.sum("size").alias("size")).join(totals, "side", "inner")
    shares = shares.groupBy("place").agg(F.max(F.col("size") / F.col("total")).alias("place_share"))
    # An author has one vote, split over their uses. Whoever writes much has used a common word everywhere.
    vote = F.col("times") / F.sum("times").over(Window.partitionBy("expression", "author_id"))
    votes = _at_places(used.withColumn("vote", F.round(PARTS * vote).cast("bigint")))
    counts = votes.groupBy("expression", "place").agg((F.sum("vote") / PARTS).alias("place_authors"))
    counts = counts.join(shares.where(F.col("place_share") <= LARGEST_TOPIC), "place", "inner")
    order = Window.partitionBy("expression").orderBy(F.desc("place_authors"), "place_share", "place")
    return counts.withColumn("order", F.row_number().over(order)).where("order = 1").drop("order")


def _at_places(rows: DataFrame) -> DataFrame:
    weeks = (F.date_sub("day", F.pmod(F.weekday("day") - start, F.lit(7))) for start in WEEK_STARTS)
    places = [F.concat(F.lit("r/"), F.lower("subreddit")), *(F.concat(F.lit("week of "), week) for week in weeks)]
    return rows.withColumn("place", F.explode(F.array_compact(F.array(*places))))
