"""The folder that holds a study's tables, models and secret."""

import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from filelock import FileLock, Timeout

from isogloss.errors import UserError

# Hadoop reads these as patterns, and the backtick would end a table's name in SQL.
UNSAFE_CHARACTERS = "`*?[]{}\\:"


@dataclass(frozen=True)
class Workspace:
    root: Path

    @classmethod
    def at(cls, location: str) -> "Workspace":
        if "://" in location:
            raise UserError(f"{location} is a URI, and a workspace must be a folder. Give a path.")
        root = Path(location).resolve()
        if unsafe := set(str(root)) & set(UNSAFE_CHARACTERS):
            raise UserError(f"Spark cannot use '{min(unsafe)}' in the path {root}. Choose another folder.")
        return cls(root)

    def table(self, name: str) -> Path:
        return self.root / "tables" / name

    def table_names(self) -> list[str]:
        return sorted(log.parent.name for log in self.root.glob("tables/*/_delta_log") if any(log.glob("*.json")))

    def model(self, stage: str, key: str) -> Path:
        return self.root / "models" / stage / key

    @property
    def scratch(self) -> Path:
        return self.root / ".isogloss-scratch"

    def secret(self) -> bytes:
        """The key of the author hashes, made on first use and readable by its owner alone."""
        path = self.root / "secret.key"
        if not path.exists():
            unfinished = path.with_suffix(".partial")
            unfinished.touch(mode=0o600)
            unfinished.write_text(secrets.token_hex(32), encoding="ascii")
            unfinished.replace(path)
        return bytes.fromhex(path.read_text(encoding="ascii"))

    @contextmanager
    def writing(self) -> Iterator[None]:
        """Hold the workspace. A local file system does not keep two Delta writers apart."""
        lock = FileLock(self.root / ".isogloss-lock", blocking=False)
        try:
            self.root.mkdir(parents=True, exist_ok=True)
            lock.acquire()
        except Timeout:
            raise UserError(f"Another run is writing to {self.root}. Wait for it to end.") from None
        except OSError as error:
            raise UserError(f"Cannot write to {self.root}: {error.strerror}. Choose another --out.") from None
        try:
            yield
        finally:
            lock.release()
