"""The folder, on a disk or in an object store, that holds a study's tables, models and secret."""

import secrets
from contextlib import AbstractContextManager
from dataclasses import dataclass
from pathlib import Path

from isogloss.errors import UserError
from isogloss.workspace import locks
from isogloss.workspace.addresses import locate, storage_errors
from isogloss.workspace.storage import Location, entries, located, written

# Hadoop reads these as patterns, and the backtick would end a table's name in SQL.
UNSAFE_CHARACTERS = "`*?[]{}\\:"
# The stores whose clients can create a file only if it is absent, as the lock needs, with Hadoop's name for each.
HADOOP_SCHEMES = {"s3": "s3a", "s3a": "s3a", "gs": "gs", "gcs": "gs", "abfs": "abfs", "abfss": "abfss"}
# In a model's folder, once text that it learned from has been forgotten.
STALE_FILE = "STALE"
# Under models/: the classifier that `evaluate` trains without the filter.
ABLATION = "no_filter"
SECRET_FILE = "secret.key"
# Exists from the start of an erasure to its end.
ERASING_FILE = ".isogloss-erasing"


@dataclass(frozen=True)
class Workspace:
    root: Location

    @classmethod
    def at(cls, location: str) -> "Workspace":
        scheme, is_uri, place = location.partition("://")
        if is_uri and scheme not in (*HADOOP_SCHEMES, "file"):
            raise UserError(f"A workspace cannot be locked on {scheme}://. Give a path, or s3://, gs:// or abfss://.")
        root = locate(location)
        if unsafe := set(root.as_posix() if isinstance(root, Path) else root.path) & set(UNSAFE_CHARACTERS):
            raise UserError(f"Spark cannot use '{min(unsafe)}' in the path {root}. Choose another folder.")
        if isinstance(root, Path):
            return cls(root)
        return cls(located(f"{HADOOP_SCHEMES[scheme]}://{place}"))

    def table(self, name: str) -> Location:
        return self.root / "tables" / name

    def has_table(self, name: str) -> bool:
        return any(file.suffix == ".json" for file in entries(self.table(name) / "_delta_log"))

    def table_names(self) -> list[str]:
        with storage_errors(str(self.root)):
            return [folder.name for folder in entries(self.root / "tables") if self.has_table(folder.name)]

    @property
    def models(self) -> Location:
        return self.root / "models"

    def model(self, stage: str, key: str) -> Location:
        return self.models / stage / key

    @property
    def pretrained(self) -> Location:
        """Copies of the hub's and the user's models, for a cluster's executors."""
        return self.root / "pretrained"

    @property
    def chunks(self) -> Location:
        """What an unfinished stage has computed so far."""
        return self.root / ".isogloss-chunks"

    @property
    def counterfactual_parts(self) -> Location:
        """What an unfinished benchmark has found so far."""
        return self.root / ".isogloss-counterfactuals"

    def index(self, source_key: str, part: str) -> Location:
        """What a dump's survey leaves for later runs. It holds no text and no author's id."""
        return self.root / "index" / f"{source_key}.{part}"

    def index_files(self) -> list[Location]:
        return entries(self.root / "index")

    @property
    def report(self) -> Location:
        return self.root / "report"

    @property
    def erasing(self) -> Location:
        return self.root / ERASING_FILE

    @property
    def scratch(self) -> Location:
        return self.root / ".isogloss-scratch"

    @property
    def secret_file(self) -> Location:
        return self.root / SECRET_FILE

    def secret(self) -> bytes:
        """The key of the author hashes, made on first use and, on a disk, readable by its owner alone."""
        path = self.secret_file
        if not path.exists():
            if {"crawled", "forgotten"} & set(self.table_names()):
                raise UserError(f"{path} is missing, and crawled or forgotten authors need it. Put it back.")
            with written(path) as file:
                file.touch(mode=0o600)
                file.write_text(secrets.token_hex(32), encoding="ascii")
        return bytes.fromhex(path.read_text(encoding="ascii"))

    def writing(self) -> AbstractContextManager[None]:
        return locks.locked(self.root) if isinstance(self.root, Path) else locks.leased(self.root)
