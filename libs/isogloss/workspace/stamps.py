"""What tells whether settings or files have changed."""

import hashlib
import json
from pathlib import Path
from typing import Any

from isogloss.workspace.storage import Location

MAX_HASHED_BYTES = 32 * 2**20


def digest(*parts: Any) -> str:
    return hashlib.blake2b(json.dumps(parts, sort_keys=True).encode(), digest_size=8).hexdigest()


def file_stamp(path: Location) -> str:
    """From a small local file's content, or any other's name, size and time."""
    status = path.stat()
    if isinstance(path, Path) and status.st_size <= MAX_HASHED_BYTES:
        return hashlib.blake2b(path.read_bytes(), digest_size=8).hexdigest()
    return digest(path.name, status.st_size, status.st_mtime)


def file_stamps(paths: list[Path]) -> list[str]:
    return list(map(file_stamp, paths))
