"""Runs Python over rows on the executors, in chunks that the data alone decides.

In bf16 a model's output shifts slightly with the shape of its batch, which can tip a sentence over
the filter's cut or change a parse. Fixed chunks give the same batches however many partitions there are.
"""

import ctypes
import platform
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from itertools import groupby
from operator import itemgetter
from typing import Any

import pyarrow as pa
from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from isogloss.pipeline.meter import metered
from isogloss.pipeline.stage import Job
from isogloss.pipeline.tables import arrow_schema

Row = dict[str, Any]
CHUNK_WORK = 2000
MIN_CHUNKS = 4
MAX_DEFAULT_PARTITIONS = 2000


@dataclass(frozen=True)
class Work:
    title: str
    unit: str
    # Columns that identify a row.
    key: tuple[str, ...]
    # DDL of the rows that come out.
    schema: str
    # A column that tells how many units a row is, if not one.
    weight: str | None = None


def map_chunks(job: Job, rows: DataFrame, work: Work, function: Callable[[list[Row]], Iterable[Row]]) -> DataFrame:
    """Apply `function` to every chunk now, showing progress, and return the cached result."""
    weight = work.weight
    total = rows.agg(F.sum(F.col(weight) if weight else F.lit(1))).collect()[0][0] or 0
    chunks = max(MIN_CHUNKS, -(-total // CHUNK_WORK))
    chunked = rows.withColumn("_chunk", F.pmod(F.xxhash64(*work.key), F.lit(chunks)).cast("int"))
    partitions = job.settings.runtime.partitions or min(chunks, MAX_DEFAULT_PARTITIONS)
    ordered = chunked.repartitionById(partitions, "_chunk").sortWithinPartitions("_chunk", *work.key)
    schema = arrow_schema(work.schema)

    with metered(job.workspace, work.title, total, work.unit) as meter:

        def run(batches: Iterable[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
            done = 0
            stream = (row for batch in batches for row in batch.to_pylist())
            for number, grouped in groupby(stream, itemgetter("_chunk")):
                chunk = list(grouped)
                yield pa.RecordBatch.from_pylist(list(function(chunk)), schema)
                done += sum(row[weight] for row in chunk) if weight else len(chunk)
                meter.report(number % partitions, done)
                _return_free_memory()

        result = ordered.mapInArrow(run, work.schema).persist()
        result.count()
    return result


def _return_free_memory() -> None:
    """Tensors of many sizes fragment glibc's heap, and a long-lived worker would grow by gigabytes."""
    if platform.libc_ver()[0] == "glibc":
        ctypes.CDLL(None).malloc_trim(0)
