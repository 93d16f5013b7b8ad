"""Which occurrences to score, and what their scores say about each expression."""

from pyspark.sql import Column, DataFrame, Window
from pyspark.sql import functions as F
from scipy.special import stdtrit

from isogloss.pipeline.stage import Job

# Past this many degrees of freedom, Student's quantile is within 1% of its limit.
MAX_DEGREES = 200


def spread_budget(job: Job, occurrences: DataFrame, budget: int) -> DataFrame:
    """Give `draws` to occurrences, `budget` in all for each expression, and drop those that get none.

    The draws fall at even steps, from a random start, along the occurrences lined up by author. So each
    occurrence has the same chance, and the draws reach as many authors as that allows.
    """
    # The author's first sentence stands in for author_id, which differs with the workspace's secret.
    author = F.min("sentence_id").over(Window.partitionBy("expression", "author_id"))
    lined_up = Window.partitionBy("expression").orderBy(
        job.shuffled("author order", "expression", "author"),
        job.shuffled("order", "sentence_id", "start_char"),
    )
    placed = occurrences.repartition("expression").withColumn("author", author)
    placed = placed.withColumn("place", F.row_number().over(lined_up).cast("bigint"))
    start = F.pmod(job.shuffled("start", "expression"), F.col("occurrences"))

    def draws_up_to(place: Column) -> Column:
        return F.floor((place * budget + start) / F.col("occurrences"))

    draws = draws_up_to(F.col("place")) - draws_up_to(F.col("place") - 1)
    return placed.withColumn("draws", draws).where("draws > 0")


def summarise(scored: DataFrame) -> DataFrame:
    """Each expression's mean score, its 95% interval with authors as clusters, and an example."""
    example = F.struct("score", "text")
    by_author = scored.groupBy("expression", "author_id").agg(
        F.sum("score").alias("total"),
        F.count("*").alias("size"),
        F.max(example).alias("highest"),
        F.min(example).alias("lowest"),
    )
    expression = Window.partitionBy("expression")
    centred = by_author.withColumn("mean", F.sum("total").over(expression) / F.sum("size").over(expression))
    sums = centred.groupBy("expression").agg(
        F.first("mean").alias("score"),
        F.count("*").alias("clusters"),
        F.sum("size").alias("size"),
        F.sum((F.col("total") - F.col("size") * F.col("mean")) ** 2).alias("squares"),
        F.when(F.first("mean") >= 0, F.max("highest")).otherwise(F.min("lowest"))["text"].alias("example"),
    )
    degrees = F.nullif(F.col("clusters") - 1, F.lit(0))
    quantiles = F.lit([float(stdtrit(degree, 0.975)) for degree in range(1, MAX_DEGREES + 1)])
    error = F.sqrt(F.col("squares") * F.col("clusters") / degrees) / F.col("size")
    margin = F.get(quantiles, (F.least(degrees, F.lit(MAX_DEGREES)) - 1).cast("int")) * error
    score = F.col("score")
    return sums.select(
        "expression",
        score,
        (score - margin).alias("score_low"),
        (score + margin).alias("score_high"),
        "example",
    )
