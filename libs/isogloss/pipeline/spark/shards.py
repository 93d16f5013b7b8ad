"""Rows that Spark has written to a folder, read back where there is no Spark."""

from collections.abc import Iterator
from typing import Any

import pyarrow.parquet as pq

from isogloss.workspace.storage import Location, entries


def shard_rows(folder: Location) -> Iterator[dict[str, Any]]:
    for shard in entries(folder):
        if shard.suffix == ".parquet":
            with shard.open("rb") as file:
                for batch in pq.ParquetFile(file).iter_batches(10_000, use_threads=False):
                    yield from batch.to_pylist()
