"""Rows that Spark has written to a folder, read back where there is no Spark."""

from collections.abc import Iterator
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

from isogloss.workspace.storage import Location, entries


def shard_batches(folder: Location) -> Iterator[pa.RecordBatch]:
    """In the same order for every reader."""
    for shard in entries(folder):
        if shard.suffix == ".parquet":
            with shard.open("rb") as file:
                yield from pq.ParquetFile(file).iter_batches(10_000, use_threads=False)


def shard_rows(folder: Location) -> Iterator[dict[str, Any]]:
    return (row for batch in shard_batches(folder) for row in batch.to_pylist())
