"""Files and folders that appear whole or not at all, on a disk or in an object store."""

import os
import re
import shutil
import uuid
from collections.abc import Iterable, Iterator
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
# Whatever is named so is isogloss's own, with all that is in it.
OWN_PREFIX = ".isogloss-"
# A store cannot rename a folder, so this file, written last and deleted first, tells that one is whole.
STAMP_FILE = "isogloss-stamp"
# Lists the files that isogloss put in a folder, so that no other is ever deleted.
MANIFEST_FILE = "isogloss-manifest"
# The addresses of workspaces in a store whose lease this process has lost, while it is still at work on them.
lost_roots: set[str] = set()


class LostError(UserError):
    def __init__(self) -> None:
        super().__init__("This run lost touch with its workspace for so long that another may hold it. Run it again.")


def check_held(location: Location) -> None:
    """Before each change in a store."""
    if any(f"{location}/".startswith(f"{root.rstrip('/')}/") for root in tuple(lost_roots)):
        raise LostError


def located(name: str) -> Location:
    if "://" not in name:
        return Path(name)
    if re.match(r"abfss?://[^/]+@", name):
        from isogloss.workspace.storage.azure import addressed

        return addressed(name)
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


def named(folder: Location, pattern: str) -> list[Location]:
    return [entry for entry in entries(folder) if re.fullmatch(pattern, entry.name)]


def unfinished_in(folder: Location) -> list[Location]:
    """What `written` and `written_folder` leave behind when they are killed."""
    return named(folder, rf"{re.escape(OWN_PREFIX)}unfinished-\w+")


@contextmanager
def written(target: Location) -> Iterator[Path]:
    """A local file to fill, which becomes the target when the block ends. Two may do so at once."""
    if isinstance(target, Path):
        make_folder(target.parent)
        unfinished = target.with_name(f"{OWN_PREFIX}unfinished-{uuid.uuid4().hex}")
        try:
            yield unfinished
            unfinished.replace(target)
        finally:
            unfinished.unlink(missing_ok=True)
    else:
        with TemporaryDirectory(dir=machine_scratch()) as scratch:
            yield Path(scratch, target.name)
            check_held(target)
            target.fs.put_file(str(Path(scratch, target.name)), target.path)


def write_text(target: Location, text: str) -> None:
    with written(target) as file:
        file.write_text(text, encoding="utf-8")


def text_of(file: Location) -> str | None:
    with suppress(FileNotFoundError, NotADirectoryError):
        return file.read_text(encoding="utf-8")
    return None


def move(source: Location, target: Location) -> None:
    """Out of a folder that is about to be deleted: where there is no renaming, the source stays."""
    make_folder(target.parent)
    if not (isinstance(source, Path) or isinstance(target, Path)):
        check_held(target)
        source.fs.cp_file(source.path, target.path)
    elif isinstance(source, Path) and isinstance(target, Path) and source.stat().st_dev == target.parent.stat().st_dev:
        source.replace(target)
    else:
        with written(target) as file:
            shutil.copyfile(str(source), file)


@contextmanager
def written_folder(target: Location, stamp: str | None = None) -> Iterator[Path]:
    """A local folder to fill with files, which replace those of the last such block when this one ends."""
    make_folder(target.parent)
    beside = target.parent if isinstance(target, Path) else machine_scratch()
    with TemporaryDirectory(prefix=f"{OWN_PREFIX}unfinished-", dir=beside) as scratch:
        yield Path(scratch)
        remove_written(target)
        files = list(Path(scratch).iterdir())
        write_manifest(target, (file.name for file in files))
        for file in files:
            move(file, target / file.name)
    write_text(target / STAMP_FILE, stamp or uuid.uuid4().hex)


def write_manifest(folder: Location, names: Iterable[str]) -> None:
    write_text(folder / MANIFEST_FILE, "\n".join(sorted(names)))


def stamp_of(folder: Location) -> str | None:
    """None unless `written_folder` has finished there."""
    return text_of(folder / STAMP_FILE)


def local_folder(folder: Location) -> Path:
    """A whole folder itself, or this machine's copy of it."""
    if isinstance(folder, Path):
        return folder
    copy = machine_scratch() / f"isogloss-{stamp_of(folder)}"
    with FileLock(copy.with_suffix(".lock")):
        if not stamp_of(copy):
            with written_folder(copy) as unfinished:
                for file in folder.iterdir():
                    if file.name not in (STAMP_FILE, MANIFEST_FILE) and file.is_file():
                        folder.fs.get_file(file.path, str(unfinished / file.name))
    return copy


def remove_written(folder: Location, *more: str) -> None:
    """What `written_folder` put there, and the files named `more`. The folder goes too, unless it holds others."""
    listed = {*(text_of(folder / MANIFEST_FILE) or "").splitlines(), *more}
    for own in ({STAMP_FILE}, listed, {MANIFEST_FILE}):
        for file in entries(folder):
            if file.name in own:
                remove(file)
    for file in unfinished_in(folder):
        remove(file)
    if isinstance(folder, Path):
        with suppress(OSError):
            folder.rmdir()


def remove(path: Location) -> None:
    """A file of isogloss's own, or a folder that holds nothing else. It is gone afterwards, or this fails."""
    if isinstance(path, Path):
        _remove_from_disk(path)
        return
    check_held(path)
    with suppress(FileNotFoundError):
        path.fs.rm(path.path, recursive=True)
    # A store's client keeps quiet about the files that it was refused.
    if any(not name.endswith("/") for name in path.fs.find(path.path)):
        raise _not_deleted(path, "the store refused")


def _remove_from_disk(path: Path) -> None:
    # Deleting the link would delete nothing, and what it leads to may be anyone's.
    if path.is_symlink() and path.exists():
        raise _not_deleted(path, f"it is a link to {path.resolve()}")
    try:
        if path.is_dir():
            shutil.rmtree(path)
        elif os.path.lexists(path):
            path.unlink()
    except OSError as error:
        raise _not_deleted(path, error.strerror) from None


def _not_deleted(path: Location, cause: str | None) -> UserError:
    return UserError(f"{path} could not be deleted: {cause}. Delete it or allow that, and run the command again.")


@cache
def _own_scratch() -> TemporaryDirectory[str]:
    return TemporaryDirectory(prefix="isogloss-")


def machine_scratch() -> Path:
    # Spark's Python workers end without tidying up, but Spark clears this folder.
    if "PYTHON_WORKER_FACTORY_SECRET" in os.environ:
        return Path(os.environ["SPARK_LOCAL_DIRS"].split(",")[0])
    return Path(_own_scratch().name)
