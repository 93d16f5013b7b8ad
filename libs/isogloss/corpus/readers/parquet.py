"""Records of Parquet files. A row's number stands in for its line."""

from collections.abc import Iterator
from typing import IO, Any

from isogloss.corpus.readers.files import InputPath, damaged
from isogloss.corpus.readers.layout import Layout, Meta, Record, with_text

BATCH_ROWS = 1000
READ_BYTES = 2**20


def parquet_records(path: InputPath, file: IO[bytes], layout: Layout) -> Iterator[Record]:
    # Slow to load, and no other kind of file needs it.
    import pyarrow as pa
    import pyarrow.parquet as pq

    try:
        table = pq.ParquetFile(file, buffer_size=READ_BYTES, pre_buffer=False, page_checksum_verification=True)
        names = table.schema_arrow.names
        columns = layout.match(names)
        for field in layout.missing(columns):
            raise layout.complaint(path, field)
        if "_meta" in names:
            columns["meta"] = "_meta"
        batches = table.iter_batches(BATCH_ROWS, columns=sorted(set(columns.values())), use_threads=False)
        for number, row in enumerate((row for batch in batches for row in batch.to_pylist()), 1):
            yield number, _fields(row, columns)
    except (pa.ArrowException, UnicodeDecodeError) as error:
        raise damaged(path, error) from None


def _fields(row: dict[str, Any], columns: dict[str, str]) -> dict[str, Any] | str:
    try:
        fields = {field: _value(row[name]) for field, name in columns.items()}
    except UnicodeDecodeError:
        return "not text in UTF-8"
    if isinstance(meta := fields.get("meta"), dict):
        fields["meta"] = Meta(meta.get("was_deleted_later"))
    return with_text(fields)


def _value(value: Any) -> Any:
    if isinstance(value, float):
        # pandas turns a column of whole numbers into floats once one is missing.
        return None if value != value else int(value) if value.is_integer() else value
    return value.decode() if isinstance(value, bytes) else value
