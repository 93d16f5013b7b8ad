"""A Delta table's log, read and written through delta-rs. Spark takes seconds over each such step."""

import json
import tempfile
import time
from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple
from urllib.parse import unquote

from isogloss.workspace.formats import FORMAT_PROPERTY, FORMAT_VERSION, check_format
from isogloss.workspace.schemas import SCHEMAS
from isogloss.workspace.storage import Location, check_held, entries, machine_scratch, make_folder, named, s3
from isogloss.workspace.storage.addresses import storage_errors

if TYPE_CHECKING:
    import pyarrow as pa
    from deltalake import DeltaTable

LOG = "_delta_log"
ORIGIN_PROPERTY = "isogloss.origin"
# Tells isogloss's commits from a user's.
SIGNATURE = {"userMetadata": "isogloss"}
# Commits that change no row.
UPKEEP = ("VACUUM", "OPTIMIZE", "SET TBLPROPERTIES")
HISTORY_SEARCHED = 200
# As Spark and delta-rs name them.
DATA_FILE = r"(part|cdc)-\d+-[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}[-.]c\d+(\.\w+)?\.parquet"
DELTA_TYPES = {"bigint": "long", "int": "integer"}


@dataclass(frozen=True)
class Origin:
    """Stored with a table: a digest of the inputs and settings behind it, and its stage's other results."""

    fingerprint: str = ""
    metrics: dict[str, float] = field(default_factory=dict)
    model: str | None = None
    # New each time that a model is trained, since training on a GPU does not repeat exactly.
    training_run: str | None = None
    # What ingest holds of each input file.
    sources: dict[str, Any] = field(default_factory=dict)
    # A digest of the rows, so that a rerun which gives the same ones leaves the later stages alone.
    content: str | None = None
    # When `forget` last changed the rows, or the text behind them.
    stale_since: str | None = None
    # Seconds that parts of the stage took.
    timings: dict[str, float] = field(default_factory=dict)


@dataclass(frozen=True)
class TableState:
    origin: Origin
    files: list[Location]
    # In Delta's JSON, which is Spark's.
    schema: dict[str, Any]
    # The table's version, if someone has changed it since its stage wrote it.
    edited_version: int | None = None
    # Whether its rows are just those of its files. A user may have turned on deletion vectors, or partitioned it.
    is_plain: bool = True

    @property
    def identity(self) -> list[Any]:
        origin = self.origin
        return [origin.content or origin.fingerprint, origin.training_run, origin.stale_since, self.edited_version]

    @property
    def was_emptied(self) -> bool:
        return self.edited_version is not None and not self.files


class DataFile(NamedTuple):
    name: str
    size: int
    rows: int


def exists(folder: Location) -> bool:
    return bool(named(folder / LOG, r"\d{20}\.json"))


def schema_of(table: str) -> dict[str, Any]:
    fields = [
        {"name": name, "type": DELTA_TYPES.get(kind, kind), "nullable": True, "metadata": {"comment": comment}}
        for name, kind, comment in SCHEMAS[table]
    ]
    return {"type": "struct", "fields": fields}


def properties(folder: Location) -> dict[str, str]:
    return _opened(folder).metadata().configuration


def state_of(folder: Location) -> TableState | None:
    if not exists(folder):
        return None
    table = _opened(folder)
    metadata = table.metadata()
    origin = Origin(**json.loads(metadata.configuration.get(ORIGIN_PROPERTY, "{}")))
    changes = (commit for commit in table.history(HISTORY_SEARCHED) if not commit["operation"].startswith(UPKEEP))
    last = next(changes, None)
    # In format 1, Spark made isogloss's commits.
    is_ours = last is None or SIGNATURE.items() <= last.items() or last["operation"].endswith("AS SELECT")
    return TableState(
        origin,
        [folder / path for path in _paths(table)],
        json.loads(table.schema().to_json()),
        last["version"] if last and not is_ours else None,
        table.protocol().min_reader_version == 1 and not metadata.partition_columns,
    )


def read(folder: Location, columns: list[str] | None = None) -> "pa.Table":
    """The whole table in memory, so not for those that grow with the corpus."""
    import pyarrow as pa

    with storage_errors(str(folder)):
        return pa.table(_opened(folder).scan(columns))


def batches(folder: Location, columns: list[str] | None = None) -> "Iterator[pa.RecordBatch]":
    """A table that grows with the corpus, a part at a time."""
    import pyarrow as pa

    with storage_errors(str(folder)):
        yield from map(pa.record_batch, _opened(folder).scan(columns))


def commit(
    folder: Location, files: Sequence[DataFile], origin: Origin, append: bool, dropped: Sequence[str] = ()
) -> None:
    """Make these files, which lie in the folder, the table's rows; or add them, in the place of those `dropped`.

    Doing so twice changes nothing.
    """
    from deltalake import CommitProperties, Schema
    from deltalake.transaction import AddAction, RemoveAction, create_table_with_add_actions

    check_held(folder)
    schema, signed = Schema.from_json(json.dumps(schema_of(folder.name))), CommitProperties(dict(SIGNATURE))
    now = time.time_ns() // 10**6
    added = [AddAction(name, size, {}, now, True, json.dumps({"numRecords": rows})) for name, size, rows in files]
    if not exists(folder):
        make_folder(folder / LOG)
        uri, options = _address(folder)
        create_table_with_add_actions(uri, schema, added, storage_options=options, commit_properties=signed)
    table = _opened(folder)
    present = set(_paths(table))
    if not (files and {file.name for file in files} <= present):
        actions: list[Any] = [*added, *(RemoveAction(name, True, now) for name in dropped if name in present)]
        table.create_write_transaction(actions, "append" if append else "overwrite", schema, commit_properties=signed)
        table.update_incremental()
    own = {FORMAT_PROPERTY: str(FORMAT_VERSION), ORIGIN_PROPERTY: json.dumps(asdict(origin))}
    # The smallest and largest value of each column would put text in the log, where it cannot be erased.
    own["delta.dataSkippingNumIndexedCols"] = "0"
    table.alter.set_table_properties(own, raise_if_not_exists=False)


def data_files(folder: Location) -> list[Location]:
    """Of all versions, and of writes that never were committed. Files that people put there have other names."""
    return [file for place in (folder, folder / "_change_data") for file in named(place, DATA_FILE)]


def unused_files(folder: Location) -> list[Location]:
    """What only old versions need. VACUUM would spare brand-new files, and take a stranger's."""
    used = set(_paths(_opened(folder))) if exists(folder) else set()
    checksums = [file for file in named(folder, rf"\.{DATA_FILE}\.crc") if file.name[1:-4] not in used]
    return [*(file for file in data_files(folder) if file.name not in used), *checksums]


def _paths(table: "DeltaTable") -> list[str]:
    return list(map(unquote, table.get_add_actions()["path"].to_pylist()))


def _opened(folder: Location) -> "DeltaTable":
    from deltalake import DeltaTable

    uri, options = _address(folder)
    with storage_errors(str(folder)):
        table = DeltaTable(uri, storage_options=options)
    check_format(f"The table {folder.name}", int(table.metadata().configuration.get(FORMAT_PROPERTY, 0)))
    return table


def _address(folder: Location) -> tuple[str, dict[str, str] | None]:
    if not isinstance(folder, Path):
        return str(folder), s3.delta_options() if str(folder).startswith(s3.SCHEMES) else None
    if unquote(real := str(folder.resolve())) == real:
        return folder.absolute().as_uri(), None
    # delta-rs decodes a path twice, and so cannot find one that holds %20. It also resolves a link to the folder.
    stand_in = Path(tempfile.mkdtemp(dir=machine_scratch()))
    for entry in entries(folder):
        (stand_in / entry.name).symlink_to(Path(real, entry.name))
    return stand_in.as_uri(), None
