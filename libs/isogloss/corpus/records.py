"""Raw records of any input file, under the field names of `layout`."""

from collections.abc import Callable, Iterator
from pathlib import Path

from isogloss.corpus.delimited import table_records
from isogloss.corpus.files import TABLE_SUFFIXES, content_suffix, open_bytes
from isogloss.corpus.layout import Layout, Record
from isogloss.corpus.ndjson import json_records

RECORDS_BETWEEN_REPORTS = 20_000


def read_records(path: Path, layout: Layout, on_bytes: Callable[[int], None] | None = None) -> Iterator[Record]:
    with open_bytes(path) as (stream, bytes_read):
        reader = table_records if content_suffix(path) in TABLE_SUFFIXES else json_records
        for number, record in enumerate(reader(path, stream, layout)):
            if on_bytes and number % RECORDS_BETWEEN_REPORTS == 0:
                on_bytes(bytes_read())
            yield record
