"""The folder, on a disk or in an object store, that holds a study's tables, models and secret."""

import secrets
from dataclasses import dataclass
from pathlib import Path

from isogloss.errors import UserError
from isogloss.workspace import delta
from isogloss.workspace.storage import OWN_PREFIX, Location, entries, located, named, unfinished_in, written
from isogloss.workspace.storage.addresses import locate, storage_errors

# Hadoop reads these as patterns, and the backtick would end a table's name in SQL.
UNSAFE_CHARACTERS = "`*?[]{}\\:"
# The stores whose clients can create a file only if it is absent, as the lock needs, with Hadoop's name for each.
HADOOP_SCHEMES = {"s3": "s3a", "s3a": "s3a", "gs": "gs", "gcs": "gs", "abfs": "abfs", "abfss": "abfss"}
# Marks a folder as a workspace, and holds its format version and its settings.
MARKER_FILE = "isogloss-workspace.json"
SECRET_FILE = "secret.key"
STUDY_FILE = "study.json"


@dataclass(frozen=True)
class Workspace:
    root: Location

    @classmethod
    def at(cls, location: str) -> "Workspace":
        scheme, is_uri, place = location.partition("://")
        if is_uri and scheme not in (*HADOOP_SCHEMES, "file"):
            raise UserError(f"A workspace cannot be locked on {scheme}://. Give a path, or s3://, gs:// or abfss://.")
        if scheme.startswith("abfs") and is_uri and "@" not in place.partition("/")[0]:
            raise UserError(f"Spark needs the account in {location}: abfss://CONTAINER@ACCOUNT.dfs.core.windows.net/.")
        root = locate(location)
        if unsafe := set(root.as_posix() if isinstance(root, Path) else root.path) & set(UNSAFE_CHARACTERS):
            raise UserError(f"Spark cannot use '{min(unsafe)}' in the path {root}. Choose another folder.")
        if isinstance(root, Path):
            return cls(root)
        return cls(located(f"{HADOOP_SCHEMES[scheme]}://{place}"))

    def table(self, name: str) -> Location:
        return self.root / "tables" / name

    def has_table(self, name: str) -> bool:
        return delta.exists(self.table(name))

    def table_names(self) -> list[str]:
        with storage_errors(str(self.root)):
            return [folder.name for folder in entries(self.root / "tables") if self.has_table(folder.name)]

    def require_tables(self) -> list[str]:
        if not (names := self.table_names()):
            raise UserError(f"{self.root} holds no tables. Give the --out folder of a run.")
        return names

    @property
    def marker(self) -> Location:
        return self.root / MARKER_FILE

    @property
    def study_file(self) -> Location:
        return self.root / STUDY_FILE

    @property
    def models(self) -> Location:
        return self.root / "models"

    def model(self, stage: str, key: str) -> Location:
        return self.models / stage / key

    @property
    def pretrained(self) -> Location:
        """Copies of the hub's and the user's models, for a cluster's executors."""
        return self.root / "pretrained"

    def index(self, source_key: str, part: str) -> Location:
        """What a dump's survey leaves for later runs. It holds no text and no author's id."""
        return self.root / "index" / f"{source_key}.{part}"

    def index_files(self) -> list[Location]:
        folder = self.root / "index"
        return [*named(folder, r"[0-9a-f]{16}\.(tags|deletions)"), *unfinished_in(folder)]

    @property
    def report(self) -> Location:
        return self.root / "report"

    @property
    def report_page(self) -> Location:
        return self.report / "index.html"

    @property
    def pending(self) -> Location:
        """The work of runs that have not ended well, a folder for each stage and fingerprint."""
        return self.root / f"{OWN_PREFIX}pending"

    @property
    def failures(self) -> Location:
        """Rows for the table `runs`, which a run that fails may not change."""
        return self.root / f"{OWN_PREFIX}failures"

    @property
    def journal(self) -> Location:
        """Exists while a command's changes are being committed."""
        return self.root / f"{OWN_PREFIX}journal"

    @property
    def erasing(self) -> Location:
        """Exists from the start of an erasure to its end."""
        return self.root / f"{OWN_PREFIX}erasing"

    @property
    def recheck_cursor(self) -> Location:
        """Where the next recheck starts."""
        return self.root / f"{OWN_PREFIX}recheck"

    @property
    def recheck_verdicts(self) -> Location:
        """What a recheck has found and not yet acted on. It holds ids, so it lies where an erasure deletes it."""
        return self.pending / "recheck.json"

    @property
    def counterfactual_parts(self) -> Location:
        """What an unfinished benchmark has found so far."""
        return self.root / f"{OWN_PREFIX}counterfactuals"

    @property
    def carryover(self) -> Location:
        """What spares a stage its work on old posts when new ones come. It holds text, so every erasure deletes it."""
        return self.root / f"{OWN_PREFIX}carryover"

    @property
    def scratch(self) -> Location:
        return self.root / f"{OWN_PREFIX}scratch"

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
