"""Files and folders that appear whole or not at all, on a disk or in an object store."""

import os
import shutil
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, TypeAlias

from filelock import FileLock

from isogloss.errors import UserError

if TYPE_CHECKING:
    from upath import UPath

Location: TypeAlias = "Path | UPath"
# A store cannot rename a folder, so this file, written last and deleted first, tells that one is whole.
STAMP_FILE = "isogloss-stamp"


def located(name: str) -> Location:
    if "://" not in name:
        return Path(name)
    from upath import UPath

    # Other processes write here too.
    return UPath(name, use_listings_cache=False)


def make_folder(folder: Location) -> None:
    # A store has no folders, and its client would make the bucket instead.
    if isinstance(folder, Path):
        folder.mkdir(parents=True, exist_ok=True)


def entries(folder: Location) -> list[Location]:
    with suppress(FileNotFoundError, NotADirectoryError):
        return sorted(folder.iterdir(), key=str)
    return []


@contextmanager
def written(target: Location) -> Iterator[Path]:
    """A local file to fill, which becomes the target when the block ends. Two may do so at once."""
    if isinstance(target, Path):
        make_folder(target.parent)
        unfinished = target.with_suffix(f".{uuid.uuid4().hex}")
        try:
            yield unfinished
            unfinished.replace(target)
        finally:
            unfinished.unlink(missing_ok=True)
    else:
        with TemporaryDirectory(dir=_machine_scratch()) as scratch:
            yield Path(scratch, target.name)
            target.fs.put_file(str(Path(scratch, target.name)), target.path)


@contextmanager
def written_folder(target: Location, stamp: str | None = None) -> Iterator[Path]:
    """A local folder to fill with files, which replaces the target when the block ends."""
    make_folder(target.parent)
    beside = target.parent if isinstance(target, Path) else _machine_scratch()
    with TemporaryDirectory(prefix=f"{target.name}.", dir=beside) as scratch:
        yield Path(scratch)
        remove(target)
        make_folder(target)
        for file in Path(scratch).iterdir():
            if isinstance(target, Path):
                file.replace(target / file.name)
            else:
                target.fs.put_file(str(file), (target / file.name).path)
    with written(target / STAMP_FILE) as file:
        file.write_text(stamp or uuid.uuid4().hex, encoding="ascii")


def stamp_of(folder: Location) -> str | None:
    """None unless `written_folder` has finished there."""
    with suppress(FileNotFoundError):
        return (folder / STAMP_FILE).read_text(encoding="ascii")
    return None


def local_folder(folder: Location) -> Path:
    """A whole folder itself, or this machine's copy of it."""
    if isinstance(folder, Path):
        return folder
    copy = _machine_scratch() / f"isogloss-{stamp_of(folder)}"
    with FileLock(copy.with_suffix(".lock")):
        if not stamp_of(copy):
            with written_folder(copy) as unfinished:
                for file in folder.iterdir():
                    if file.name != STAMP_FILE:
                        folder.fs.get_file(file.path, str(unfinished / file.name))
    return copy


def remove(path: Location) -> None:
    """A file, or a folder and all in it."""
    if not path.is_dir():
        path.unlink(missing_ok=True)
    elif isinstance(path, Path):
        (path / STAMP_FILE).unlink(missing_ok=True)
        shutil.rmtree(path, ignore_errors=True)
    else:
        (path / STAMP_FILE).unlink(missing_ok=True)
        with suppress(FileNotFoundError):
            path.fs.rm(path.path, recursive=True)
    # A store's client keeps quiet about the files that it was refused.
    if not isinstance(path, Path) and any(not name.endswith("/") for name in path.fs.find(path.path)):
        raise UserError(f"{path} could not be deleted. Allow deleting there, and run the command again.")


@cache
def _own_scratch() -> TemporaryDirectory[str]:
    return TemporaryDirectory(prefix="isogloss-")


def _machine_scratch() -> Path:
    # Spark's Python workers end without tidying up, but Spark clears this folder.
    if "PYTHON_WORKER_FACTORY_SECRET" in os.environ:
        return Path(os.environ["SPARK_LOCAL_DIRS"].split(",")[0])
    return Path(_own_scratch().name)
