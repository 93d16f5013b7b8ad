"""Random samples of exact sizes, without sorting a whole group in one task or moving any text."""

from pyspark.sql import Column, DataFrame, Window
from pyspark.sql import functions as F

# Only the rows in one of 2 ** 6 ranges of a group's draws are sorted.
BUCKET_BITS = 6


def cutoffs(rows: DataFrame, draw: Column, among: list[str], limits: DataFrame) -> DataFrame:
    """The rows of `limits`, each with the `cutoff` that exactly `limit` of its group's draws are under.

    `draw` is a 64-bit hash. A limit that takes a whole group has no row.
    """
    rows = rows.select(*among, draw.alias("cutoff"), F.shiftright(draw, 64 - BUCKET_BITS).alias("bucket"))
    before = F.sum("count").over(Window.partitionBy(*among).orderBy("bucket")) - F.col("count")
    buckets = rows.groupBy(*among, "bucket").count().withColumn("before", before)
    edges = buckets.join(limits, among, "inner").withColumn("wanted", F.col("limit") - F.col("before") + 1)
    edges = edges.where(F.col("wanted").between(1, F.col("count")))
    place = F.row_number().over(Window.partitionBy(*among, "bucket", "limit").orderBy("cutoff"))
    placed = rows.join(edges, [*among, "bucket"], "inner").withColumn("place", place)
    return placed.where("place = wanted").select(*limits.columns, "cutoff")


def is_within(draw: Column, cutoff: Column | None = None) -> Column:
    """For rows that have been left-joined with their cutoffs."""
    return F.coalesce(draw < (F.col("cutoff") if cutoff is None else cutoff), F.lit(True))
