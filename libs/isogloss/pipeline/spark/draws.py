"""Random samples of exact sizes, without sorting a whole group in one task or moving any text."""

from pyspark.sql import Column, DataFrame, Window
from pyspark.sql import functions as F

# A group's draws are searched within so many standard deviations, and so many rows more, of where the cutoff is
# expected. By Bernstein's inequality it lies outside less than once in ten billion groups.
DEVIATIONS, ROWS_MORE = 7, 25


def uniform(draw: Column) -> Column:
    """From 0 to 1, in the order of a 64-bit hash."""
    return draw / 2.0**64 + F.lit(0.5)


def cutoffs(rows: DataFrame, draw: Column, among: list[str], limits: DataFrame) -> DataFrame:
    """For each row of `limits`, the `cutoff` that exactly `limit` of its group's `size` draws are under.

    `draw` is a 64-bit hash. A limit that takes a whole group has no row.
    """
    keys, share = [*among, "limit"], F.col("limit") / F.col("size")
    reach = _reach(share, F.col("size"))
    ranges = limits.where("limit < size").select(*keys, (share - reach).alias("low"), (share + reach).alias("high"))
    near = rows.select(*among, draw.alias("draw")).join(ranges, among, "inner")
    # All the draws under the range become one row, with no cutoff.
    cutoff = F.when(uniform(F.col("draw")) >= F.col("low"), F.col("draw")).alias("cutoff")
    counted = near.where(uniform(F.col("draw")) <= F.col("high")).groupBy(*keys, cutoff).count()
    so_far = F.sum("count").over(Window.partitionBy(*keys).orderBy("cutoff"))
    found = counted.withColumn("so_far", so_far).where("so_far > limit and so_far - count <= limit")
    return found.select(*keys, "cutoff")


def first_at_random(rows: DataFrame, draw: Column, most: int) -> DataFrame:
    """In the order of the draw. A bare limit would send that many rows of every partition to one task."""
    size = F.lit(max(rows.count(), most, 1))
    return rows.where(uniform(draw) <= most / size + _reach(most / size, size)).orderBy(draw).limit(most)


def _reach(share: Column, size: Column) -> Column:
    return (DEVIATIONS * F.sqrt(size * share * (1 - share)) + ROWS_MORE) / size


def is_within(draw: Column, cutoff: Column | None = None) -> Column:
    """For rows that have been left-joined with their cutoffs."""
    return F.coalesce(draw < (F.col("cutoff") if cutoff is None else cutoff), F.lit(True))
