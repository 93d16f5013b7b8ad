"""Raw records of any input file, a block at a time, under the field names of `layout`."""

import io
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import IO

from zstandard import ZstdDecompressor

from isogloss.corpus.delimited import table_records
from isogloss.corpus.files import TABLE_SUFFIXES, content_suffix, open_bytes
from isogloss.corpus.layout import Layout, PlainRow, Record
from isogloss.corpus.ndjson import JsonBlock, json_blocks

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
    path: Path, layout: Layout, on_bytes: OnBytes = None, unzst: ZstdDecompressor | None = None
) -> Iterator[Block]:
    with open_bytes(path, unzst) as (stream, bytes_read):
        is_table = content_suffix(path) in TABLE_SUFFIXES
        blocks: Iterator[Block] = _table_blocks(path, stream, layout) if is_table else json_blocks(path, stream, layout)
        for number, block in enumerate(blocks):
            if on_bytes and number % BLOCKS_BETWEEN_REPORTS == 0:
                on_bytes(bytes_read())
            yield block


def _table_blocks(path: Path, stream: IO[bytes], layout: Layout) -> Iterator[TableBlock]:
    # Held by name, since it closes the file once nothing refers to it.
    text = io.TextIOWrapper(stream, layout.encoding, newline="")
    records = table_records(path, text, layout)
    while some := list(islice(records, TABLE_BLOCK_RECORDS)):
        yield TableBlock(some)
