"""Expressions that several stages compute."""

from pyspark.sql import Column
from pyspark.sql import functions as F

from isogloss.words import JAVA


def tokens(text: Column) -> Column:
    """Each with the space before it, so that a run of them spells its text: "check-in" is not "check - in"."""
    return F.regexp_extract_all(text, F.lit(f"[{JAVA.spaces}]*+{JAVA.token}"), 0)


def row_hash(*names: str) -> Column:
    # The hash alone would pass over nulls.
    return F.xxhash64(*names, *(F.col(name).isNull() for name in names))
