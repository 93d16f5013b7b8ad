"""What isogloss has cached, so that it can free that and nothing of a user's in the same session."""

import ctypes
import platform

import pyarrow as pa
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
    return_free_memory()


def return_free_memory() -> None:
    """Arrays of many sizes fragment the heaps, and a long-lived worker would grow by gigabytes."""
    pa.default_memory_pool().release_unused()
    if platform.libc_ver()[0] == "glibc":
        ctypes.CDLL(None).malloc_trim(0)
