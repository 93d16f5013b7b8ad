"""Random samples of bounded size, by a hash of each row, so that partitions do not change them."""

import math

from pyspark.sql import Column, DataFrame
from pyspark.sql import functions as F

# In standard deviations of the number of rows that pass a threshold.
SPARE = 8


def uniform(hashed: Column) -> Column:
    """From 0 to 1, in the order of a 64-bit hash."""
    return hashed / 2.0**64 + F.lit(0.5)


def first_at_random(rows: DataFrame, hashed: Column, most: int) -> DataFrame:
    """In the order of the hash. A bare limit would send that many rows of every partition to one task."""
    share = (most + SPARE * (math.sqrt(most) + SPARE)) / max(rows.count(), 1)
    return rows.where(uniform(hashed) < share).orderBy(hashed).limit(most)
