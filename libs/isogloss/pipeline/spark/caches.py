"""What isogloss has cached, so that it can free that and nothing of a user's in the same session."""

from pyspark.sql import DataFrame

_held: list[DataFrame] = []


def cached(rows: DataFrame) -> DataFrame:
    _held.append(rows)
    return rows.persist()


def release() -> None:
    # The latest first, since Spark plans anew whatever rests on a cache that goes.
    held, _held[:] = _held[::-1], []
    for rows in held:
        rows.unpersist()
