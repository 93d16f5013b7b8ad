"""Rows in batches that are large enough for counting with arrays, and sums of such counts over all tasks."""

from collections.abc import Callable, Iterator
from itertools import groupby
from operator import itemgetter

import numpy as np
import pyarrow as pa
from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from isogloss.pipeline.counting.tokens import changes

Batches = Iterator[pa.RecordBatch]
# Keys in order, and a sum for each.
Sums = tuple[np.ndarray, np.ndarray]
BATCH_ROWS = 40_000
# A task hands its sums on once it holds so many. That bounds its memory, at 16 bytes each.
MOST_SUMS_HELD = 4_000_000
# A prime, and a byte.
BUCKETS = 251


def gathered(batches: Batches) -> Iterator[pa.Table]:
    held: list[pa.RecordBatch] = []
    for batch in batches:
        held.append(batch)
        if sum(map(len, held)) >= BATCH_ROWS:
            yield pa.Table.from_batches(held)
            held = []
    if held:
        yield pa.Table.from_batches(held)


def map_people(rows: DataFrame, columns: str, function: Callable[[Iterator[pa.Table]], Batches]) -> DataFrame:
    """Apply `function` to batches that each hold all the rows of their values of `person`, a number, in order."""

    def whole(batches: Batches) -> Iterator[pa.Table]:
        rest: list[pa.Table] = []
        for table in gathered(batches):
            table = pa.concat_tables([*rest, table])
            last = changes(table["person"].to_numpy())[-1]
            rest = [table[last:]]
            if last:
                yield table[:last]
        yield from rest

    ordered = rows.repartition("person").sortWithinPartitions("person")
    return ordered.mapInArrow(lambda batches: function(whole(batches)), columns)


def summed(
    rows: DataFrame, count: Callable[[Batches], Iterator[Sums]], columns: str, use: Callable[[Iterator[Sums]], Batches]
) -> DataFrame:
    """Adds up what `count` gives in all tasks, and gives `use` the totals of some keys at a time.

    The sums travel as whole arrays. As rows, they would cost Spark several times as much as the counting.
    """

    def send(batches: Batches) -> Iterator[pa.RecordBatch]:
        held: list[Sums] = []
        for sums in count(batches):
            held.append(sums)
            if sum(len(keys) for keys, _ in held) >= MOST_SUMS_HELD:
                yield _in_buckets(*_merged(held))
                held = []
        if held:
            yield _in_buckets(*_merged(held))

    def receive(batches: Batches) -> Iterator[Sums]:
        parcels = (parcel for batch in batches for parcel in batch.to_pylist())
        for _, own in groupby(parcels, itemgetter("bucket")):
            yield _merged([(np.frombuffer(one["keys"], "<i8"), np.frombuffer(one["sums"], "<i8")) for one in own])

    parcels = rows.mapInArrow(send, "bucket int, keys binary, sums binary")
    ordered = parcels.repartition(F.col("bucket")).sortWithinPartitions("bucket")
    return ordered.mapInArrow(lambda batches: use(receive(batches)), columns)


def _merged(parts: list[Sums]) -> Sums:
    keys, sums = map(np.concatenate, zip(*parts, strict=True))
    # Timsort, which has only to merge the parts.
    order = keys.argsort(kind="stable")
    firsts = changes(keys := keys[order])
    return keys[firsts], np.add.reduceat(sums[order], firsts)


def _in_buckets(keys: np.ndarray, sums: np.ndarray) -> pa.RecordBatch:
    buckets = (keys % BUCKETS).astype(np.uint8)
    order = buckets.argsort(kind="stable")
    firsts = changes(buckets := buckets[order])
    bounds = pa.py_buffer((np.r_[firsts, len(keys)] * 8).astype(np.int32))
    arrays = (pa.py_buffer(values[order].astype("<i8", copy=False)) for values in (keys, sums))
    parcels = (pa.Array.from_buffers(pa.binary(), len(firsts), [None, bounds, array]) for array in arrays)
    return pa.record_batch([buckets[firsts].astype(np.int32), *parcels], ["bucket", "keys", "sums"])
