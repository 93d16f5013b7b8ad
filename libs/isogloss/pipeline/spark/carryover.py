"""Rows that a stage keeps for its next run. They change no result, and hold whether or not a run ends well."""

import json
import uuid
from collections.abc import Mapping, Sequence
from typing import Any

from pyspark.sql import DataFrame

from isogloss.pipeline.stage import Job
from isogloss.workspace.delta import data_files
from isogloss.workspace.storage import Location, entries, remove, text_of, write_text

CONTENTS_FILE = "contents.json"


class Carryover:
    """It is empty if it was kept under another `key`, if a file is missing, or if the stage is to be redone."""

    def __init__(self, job: Job, name: str, key: str) -> None:
        self._folder, self._key = job.workspace.carryover / name, key
        contents = json.loads(text_of(self._folder / CONTENTS_FILE) or "{}")
        parts = {part: [self._folder / file for file in own] for part, own in contents.get("parts", {}).items()}
        is_usable = contents.get("key") == key and all(file.exists() for files in parts.values() for file in files)
        # The Parquet files of each kind of rows.
        self.parts: dict[str, list[Location]] = parts if is_usable and not job.is_forced else {}
        self.notes: dict[str, Any] = contents["notes"] if self.parts else {}

    def write(self, rows: DataFrame) -> list[Location]:
        """The files count only once they are given to `keep`."""
        folder = self._folder / uuid.uuid4().hex
        rows.write.parquet(str(folder))
        return data_files(folder)

    def clear(self) -> None:
        remove(self._folder)

    def keep(self, parts: Mapping[str, Sequence[Location]], **notes: Any) -> None:
        """All other files go."""
        names = {part: list(map(_name, files)) for part, files in parts.items()}
        write_text(self._folder / CONTENTS_FILE, json.dumps({"key": self._key, "parts": names, "notes": notes}))
        kept = {name for own in names.values() for name in own}
        for folder in (entry for entry in entries(self._folder) if entry.name != CONTENTS_FILE):
            files = data_files(folder)
            spent = [file for file in files if _name(file) not in kept]
            for path in spent if len(spent) < len(files) else [folder]:
                remove(path)


def _name(file: Location) -> str:
    return f"{file.parent.name}/{file.name}"
