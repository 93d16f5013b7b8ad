"""Commits changes to several tables and files as one: once the journal is written, the next command completes them."""

import json
from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict, dataclass
from typing import Any

from isogloss.workspace import delta
from isogloss.workspace.delta import DataFile, Origin
from isogloss.workspace.folder import Workspace
from isogloss.workspace.storage import Location, move, remove, text_of, write_text

# A store answers each request slowly, and many at once.
FILES_AT_ONCE = 16


@dataclass(frozen=True)
class Change:
    table: str
    # A folder within the workspace, with the new rows as Parquet files.
    folder: Location
    origin: Origin
    append: bool = False
    # With `append`: the names of the table's files that go.
    dropped: Sequence[str] = ()


def commit(
    workspace: Workspace, changes: Sequence[Change], texts: Mapping[str, str], spent: Sequence[Location]
) -> None:
    """`texts` has the new content of files in the workspace's root. What is `spent` is deleted at the end."""

    def relative(path: Location) -> str:
        return "/".join(path.parts[len(workspace.root.parts) :])

    with ThreadPoolExecutor(FILES_AT_ONCE) as pool:
        tables = [
            {"table": change.table, "folder": relative(change.folder), "append": change.append}
            | {"origin": asdict(change.origin), "dropped": change.dropped}
            | {"files": list(pool.map(_measured, delta.data_files(change.folder)))}
            for change in changes
        ]
    entry = {"tables": tables, "texts": texts, "spent": list(map(relative, spent))}
    write_text(workspace.journal, json.dumps(entry))
    complete(workspace)


def complete(workspace: Workspace) -> None:
    """Every step can be repeated."""
    if (text := text_of(workspace.journal)) is None:
        return
    entry = json.loads(text)
    # All files first, so that the commits follow each other closely.
    for change in entry["tables"]:
        _move_in(workspace, change)
    for change in entry["tables"]:
        files, origin = list(map(DataFile._make, change["files"])), Origin(**change["origin"])
        delta.commit(workspace.table(change["table"]), files, origin, change["append"], change.get("dropped", ()))
    for name, content in entry["texts"].items():
        write_text(workspace.root / name, content)
    for path in entry["spent"]:
        remove(workspace.root / path)
    remove(workspace.journal)


def _measured(path: Location) -> DataFile:
    import pyarrow.parquet as pq

    with path.open("rb") as file:
        return DataFile(path.name, path.stat().st_size, pq.read_metadata(file).num_rows)


def _move_in(workspace: Workspace, change: dict[str, Any]) -> None:
    source, target = workspace.root / change["folder"], workspace.table(change["table"])
    absent = {name for name, _, _ in change["files"]} - {file.name for file in delta.data_files(target)}
    with ThreadPoolExecutor(FILES_AT_ONCE) as pool:
        list(pool.map(lambda name: move(source / name, target / name), absent))
