"""Runs Python over rows on the executors, in chunks that the data alone decides.

In bf16 a model's output shifts slightly with the shape of its batch, which can tip a sentence over
the filter's cut or change a parse. Fixed chunks give the same batches however many partitions there are.
"""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from itertools import groupby, islice
from operator import itemgetter
from typing import Any

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
from pyspark import TaskContext
from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from isogloss.pipeline.spark.caches import cached, return_free_memory
from isogloss.pipeline.spark.meter import metered
from isogloss.pipeline.spark.tables import arrow_schema
from isogloss.pipeline.stage import Job
from isogloss.workspace.storage import Location, written

Row = dict[str, Any]
RowFunction = Callable[[list[Row]], Iterable[Row]]
CHUNK_WORK = 2000
MIN_CHUNKS = 4
MAX_DEFAULT_PARTITIONS = 2000


@dataclass(frozen=True)
class Work:
    title: str
    unit: str
    # Columns that identify a row. Rows that agree in the first go to one chunk.
    key: tuple[str, ...]
    # DDL of the rows that come out.
    schema: str
    # A column that tells how many units a row is, if not one.
    weight: str | None = None
    # Whether finished chunks outlast a killed run. Only for work that the stage's fingerprint settles.
    resumes: bool = False


def map_chunks(job: Job, rows: DataFrame, work: Work, function: RowFunction) -> DataFrame:
    """Apply `function` to every chunk now, showing progress, and return the cached result."""
    weight = work.weight
    total = rows.agg(F.sum(F.col(weight) if weight else F.lit(1))).collect()[0][0] or 0
    chunks = max(MIN_CHUNKS, -(-total // CHUNK_WORK))
    chunked = rows.withColumn("_chunk", F.pmod(F.xxhash64(work.key[0]), F.lit(chunks)).cast("int"))
    partitions = job.settings.runtime.partitions or min(chunks, MAX_DEFAULT_PARTITIONS)
    ordered = chunked.repartitionById(partitions, "_chunk").sortWithinPartitions("_chunk", *work.key)
    schema = arrow_schema(work.schema)
    folder = job.chunks if work.resumes else None

    def compute(chunk: list[Row]) -> pa.Table:
        return pa.Table.from_pylist(list(function(chunk)), schema)

    with metered(job.workspace, work.title, total, work.unit) as meter:

        def run(batches: Iterable[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
            done = 0
            for number, chunk in _groups(batches, "_chunk"):
                rows = _once(folder / f"{number}.parquet", partial(compute, chunk)) if folder else compute(chunk)
                yield from rows.to_batches()
                done += sum(row[weight] for row in chunk) if weight else len(chunk)
                meter.report(number % partitions, done)
                return_free_memory()

        result = ordered.mapInArrow(run, work.schema).transform(cached)
        result.count()
    return result


@contextmanager
def mapped_batches(
    job: Job, rows: DataFrame, work: Work, function: Callable[[pa.RecordBatch], pa.RecordBatch]
) -> Iterator[DataFrame]:
    """For work whose results do not depend on the batch. The rows stay where they are, and the block computes them."""
    partitions = job.settings.runtime.partitions
    with metered(job.workspace, work.title, rows.count(), work.unit) as meter:

        def run(batches: Iterable[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
            done, task = 0, TaskContext.get()
            for batch in batches:
                yield function(batch)
                meter.report(task.partitionId() if task else 0, done := done + len(batch))

        yield (rows.repartition(partitions) if partitions else rows).mapInArrow(run, work.schema)


def map_groups(rows: DataFrame, key: tuple[str, ...], columns: str, function: RowFunction) -> DataFrame:
    """Apply `function` to the rows of each value of the key's first column, in the order of the others."""
    schema = arrow_schema(columns)

    def run(batches: Iterable[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
        results = (row for _, group in _groups(batches, key[0]) for row in function(group))
        while batch := list(islice(results, CHUNK_WORK)):
            yield pa.RecordBatch.from_pylist(batch, schema)

    return rows.repartition(key[0]).sortWithinPartitions(*key).mapInArrow(run, columns)


def map_whole(rows: DataFrame, columns: str, function: Callable[[pd.DataFrame], pd.DataFrame]) -> DataFrame:
    """Apply `function` to all the rows in one task. It is for expressions, which are far fewer than sentences."""
    schema = arrow_schema(columns)

    def run(batches: Iterable[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
        if given := list(batches):
            found = function(pa.Table.from_batches(given).to_pandas())
            if len(found):
                found = found.reindex(columns=schema.names)
                yield from pa.Table.from_pandas(found, schema, preserve_index=False, nthreads=1).to_batches()

    return rows.repartition(1).mapInArrow(run, columns)


def _once(file: Location, compute: Callable[[], pa.Table]) -> pa.Table:
    if file.exists():
        return pq.read_table(pa.BufferReader(file.read_bytes()), use_threads=False)
    rows = compute()
    with written(file) as unfinished:
        pq.write_table(rows, unfinished)
    return rows


def _groups(batches: Iterable[pa.RecordBatch], column: str) -> Iterator[tuple[Any, list[Row]]]:
    rows = (row for batch in batches for row in batch.to_pylist())
    return ((value, list(group)) for value, group in groupby(rows, itemgetter(column)))
