"""Raw records of any input file, a block at a time, under the field names of `layout`."""

import io
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import islice
from typing import IO

from zstandard import ZstdDecompressor

from isogloss.corpus.readers.delimited import table_records
from isogloss.corpus.readers.files import InputPath, kind_of, open_bytes
from isogloss.corpus.readers.layout import Layout, PlainRow, Record
from isogloss.corpus.readers.ndjson import JsonBlock, json_blocks
from isogloss.corpus.readers.parquet import parquet_records
from isogloss.corpus.readers.text import text_records

TABLE_BLOCK_RECORDS = 200
BLOCKS_BETWEEN_REPORTS = 100
# Told how many bytes on disk are read so far.
OnBytes = Callable[[int], None] | None


@dataclass(frozen=True)
class TableBlock:
    records: list[Record]

    def __len__(self) -> int:
        return len(self.records)

    def record(self, index: int, row: PlainRow | None = None) -> Record:
        return self.records[index]

    def plain_rows(self) -> list[PlainRow | None]:
        """Cells have no types that could vouch for a row."""
        return [None] * len(self.records)


Block = JsonBlock | TableBlock


def read_blocks(
    path: InputPath, layout: Layout, on_bytes: OnBytes = None, unzst: ZstdDecompressor | None = None
) -> Iterator[Block]:
    with open_bytes(path, unzst) as (stream, bytes_read):
        for number, block in enumerate(_blocks(path, stream, layout)):
            if on_bytes and number % BLOCKS_BETWEEN_REPORTS == 0:
                on_bytes(bytes_read())
            yield block


def _blocks(path: InputPath, stream: IO[bytes], layout: Layout) -> Iterator[Block]:
    kind = kind_of(path)
    if kind == "json":
        yield from json_blocks(path, stream, layout)
        return
    if kind == "parquet":
        records = parquet_records(path, stream, layout)
    elif kind == "text":
        # Held by name, since it closes the file once nothing refers to it.
        text = io.TextIOWrapper(stream, layout.encoding, "surrogateescape")
        records = text_records(path, text)
    else:
        text = io.TextIOWrapper(stream, layout.encoding, newline="")
        records = table_records(path, text, layout)
    while some := list(islice(records, TABLE_BLOCK_RECORDS)):
        yield TableBlock(some)
