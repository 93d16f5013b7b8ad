"""Records of Parquet files. A row's number stands in for its line."""

from collections.abc import Iterable, Iterator
from itertools import islice
from typing import IO, Any

from isogloss.corpus.readers.files import InputPath, damaged
from isogloss.corpus.readers.layout import SAMPLE_ROWS, Layout, Meta, Record, with_text

BATCH_ROWS = 1000
READ_BYTES = 2**20
# A column's name, then those of the structs' fields within it.
Keys = tuple[str, ...]


def parquet_records(path: InputPath, file: IO[bytes], layout: Layout) -> Iterator[Record]:
    # Slow to load, and no other kind of file needs it.
    import pyarrow as pa
    import pyarrow.parquet as pq

    try:
        table = pq.ParquetFile(file, buffer_size=READ_BYTES, pre_buffer=False, page_checksum_verification=True)
        kinds = dict(_leaves(table.schema_arrow, ()))
        places = {".".join(keys): keys for keys in kinds}

        def rows(wanted: Iterable[Keys], size: int) -> Iterator[dict[str, Any]]:
            batches = table.iter_batches(size, columns=sorted({keys[0] for keys in wanted}), use_threads=False)
            return (row for batch in batches for row in batch.to_pylist())

        # Images, vectors and times are neither text nor names, and may be slow or impossible to convert.
        unread = (pa.types.is_binary, pa.types.is_nested, pa.types.is_temporal)
        plain = [keys for keys, kind in kinds.items() if not any(is_of(kind) for is_of in unread)]
        first = list(islice(rows(plain, SAMPLE_ROWS), SAMPLE_ROWS))
        found = layout.columns(path, {name: [_at(row, keys) for row in first] for name, keys in places.items()})
        columns = {field: places[name] for field, name in found.items()}
        if "_meta.was_deleted_later" in places:
            columns["meta"] = places["_meta.was_deleted_later"]
        for number, row in enumerate(rows(columns.values(), BATCH_ROWS), 1):
            yield number, _fields(row, columns)
    except (pa.ArrowException, UnicodeDecodeError) as error:
        raise damaged(path, error) from None


def _leaves(fields: Any, above: Keys) -> Iterator[tuple[Keys, Any]]:
    """Each column and each field of a struct, with its type."""
    import pyarrow as pa

    for field in fields:
        keys = (*above, field.name)
        yield from _leaves(field.type, keys) if pa.types.is_struct(field.type) else [(keys, field.type)]


def _at(value: Any, keys: Keys) -> Any:
    for key in keys:
        value = None if value is None else value.get(key)
    return value


def _fields(row: dict[str, Any], columns: dict[str, Keys]) -> dict[str, Any] | str:
    try:
        fields = {field: _value(_at(row, keys)) for field, keys in columns.items()}
    except UnicodeDecodeError:
        return "not text in UTF-8"
    return with_text(fields | {"meta": Meta(fields.get("meta"))})


def _value(value: Any) -> Any:
    if isinstance(value, float):
        # pandas turns a column of whole numbers into floats once one is missing.
        return None if value != value else int(value) if value.is_integer() else value
    return value.decode() if isinstance(value, bytes) else value
