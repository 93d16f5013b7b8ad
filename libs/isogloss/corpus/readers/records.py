"""Raw records of any input file, a block at a time, under the field names of `layout`."""

import codecs
import io
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from itertools import islice
from typing import IO

from zstandard import ZstdDecompressor

from isogloss.corpus.readers.delimited import table_records
from isogloss.corpus.readers.encodings import contradicts, own_encoding, wrong_encoding
from isogloss.corpus.readers.files import BLOCK_BYTES, InputPath, kind_of, open_bytes, stream_of
from isogloss.corpus.readers.json.lines import JsonBlock
from isogloss.corpus.readers.json.shapes import read_json
from isogloss.corpus.readers.layout import Layout, PlainRow, Record
from isogloss.corpus.readers.parquet import parquet_records
from isogloss.corpus.readers.text import text_records
from isogloss.corpus.readers.xlsx import xlsx_records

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
    encoding = encoding_of(path, layout)
    if kind_of(path) not in ("parquet", "xlsx"):
        with open_bytes(path, unzst) as (stream, _):
            if contradicts(encoding, iter(partial(stream.read, BLOCK_BYTES), b"")):
                raise wrong_encoding(path, encoding)
    with open_bytes(path, unzst) as (stream, bytes_read):
        try:
            for number, block in enumerate(_blocks(path, stream, layout, encoding)):
                if on_bytes and number % BLOCKS_BETWEEN_REPORTS == 0:
                    on_bytes(bytes_read())
                yield block
        except UnicodeError:
            raise wrong_encoding(path, encoding) from None


def encoding_of(path: InputPath, layout: Layout) -> str:
    """JSON is UTF-8 by its standard, whatever the tables beside it are in."""
    stated = own_encoding(path, layout.encodings) or ("utf-8" if kind_of(path) == "json" else layout.encoding)
    return "utf-8-sig" if stated == "utf-8" else stated


def _blocks(path: InputPath, stream: IO[bytes], layout: Layout, encoding: str) -> Iterator[Block]:
    kind = kind_of(path)
    records: Iterator[Record] | None
    if kind == "json":
        blocks, records = read_json(path, _in_utf8(stream, encoding), layout)
        yield from blocks or ()
    elif kind == "parquet":
        records = parquet_records(path, stream, layout)
    elif kind == "xlsx":
        records = xlsx_records(path, stream, layout)
    elif kind == "text":
        # Held by name, since it closes the file once nothing refers to it.
        text = io.TextIOWrapper(stream, encoding, "surrogateescape")
        records = text_records(path, text)
    else:
        text = io.TextIOWrapper(stream, encoding, newline="")
        records = table_records(path, text, layout)
    while records and (some := list(islice(records, TABLE_BLOCK_RECORDS))):
        yield TableBlock(some)


def _in_utf8(stream: IO[bytes], encoding: str) -> IO[bytes]:
    if encoding.startswith("utf-8"):
        return stream
    return stream_of(map(str.encode, codecs.iterdecode(iter(partial(stream.read, BLOCK_BYTES), b""), encoding)))
