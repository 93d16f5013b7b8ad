"""One writer to a workspace at a time. Neither a disk nor a store keeps two Delta writers apart."""

import os
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from itertools import count
from pathlib import Path

from filelock import FileLock, Timeout
from upath import UPath

from isogloss.errors import UserError
from isogloss.progress import log
from isogloss.workspace.storage import Location, named
from isogloss.workspace.storage.addresses import storage_errors

LOCK, LEASES = ".isogloss-lock", ".isogloss-leases"
BEAT_SECONDS = 2.0
LEASE_SECONDS = 45.0
# A holder that cannot renew its lease ends before another may take it.
GIVE_UP_SECONDS = 35.0
RELEASED = b"released"


class BusyError(UserError):
    def __init__(self, root: Location) -> None:
        super().__init__(f"Another run is writing to {root}. Wait for it to end.")


@contextmanager
def locked(root: Path) -> Iterator[None]:
    """The system frees this lock when its holder dies."""
    lock = FileLock(root / LOCK, blocking=False)
    try:
        root.mkdir(parents=True, exist_ok=True)
        lock.acquire()
    except Timeout:
        raise BusyError(root) from None
    except OSError as error:
        raise UserError(f"Cannot write to {root}: {error.strerror}. Choose another --out.") from None
    try:
        yield
    finally:
        lock.release()


@contextmanager
def leased(root: UPath) -> Iterator[None]:
    """Each holder creates the next numbered file, and keeps rewriting it. One that stands still is a dead run's.

    The store lets only one of two create a file, and no two machines' clocks are compared.
    """
    with storage_errors(str(root)):
        own = _take(root)
    ended = threading.Event()
    beating = threading.Thread(target=_beat, args=(own, ended), daemon=True)
    beating.start()
    try:
        yield
    finally:
        ended.set()
        beating.join()
        # If the store is out of reach, the lease runs out instead.
        with suppress(Exception):
            own.write_bytes(RELEASED)


def _leases(folder: UPath) -> list[Location]:
    return named(folder, r"\d{12}")


def _take(root: UPath) -> UPath:
    earlier = _leases(root / LEASES)
    if earlier and _is_alive(root / LEASES / earlier[-1].name):
        raise BusyError(root)
    own = root / LEASES / f"{int(earlier[-1].name) + 1 if earlier else 0:012}"
    try:
        with own.open("xb") as file:
            file.write(b"taken")
    except FileExistsError:
        raise BusyError(root) from None
    if _is_overtaken(own):
        raise BusyError(root)
    for lease in earlier:
        lease.unlink(missing_ok=True)
    return own


def _is_alive(lease: UPath) -> bool:
    deadline = time.monotonic() + LEASE_SECONDS
    try:
        first = latest = _content(lease)
        if first != RELEASED:
            log.info("The workspace is held. Waiting up to %.0f s for a sign of life.", LEASE_SECONDS)
        while latest == first != RELEASED and time.monotonic() < deadline:
            time.sleep(BEAT_SECONDS / 2)
            latest = _content(lease)
    except FileNotFoundError:
        # Only a later holder deletes it.
        return True
    return latest not in (first, RELEASED)


def _content(lease: UPath) -> bytes:
    # In one request: an open file fails when the holder rewrites it meanwhile.
    return lease.fs.cat_file(lease.path)


def _is_overtaken(own: UPath) -> bool:
    return any(lease.name > own.name for lease in _leases(own.parent))


def _beat(own: UPath, ended: threading.Event) -> None:
    # Another thread keeps the time, since a request can stall for longer than the lease lasts.
    watchdog = _watchdog()
    for beat in count():
        if ended.wait(BEAT_SECONDS):
            break
        with suppress(Exception):
            if _is_overtaken(own):
                _give_up()
            own.write_bytes(str(beat).encode())
            watchdog.cancel()
            watchdog = _watchdog()
    watchdog.cancel()


def _watchdog() -> threading.Timer:
    timer = threading.Timer(GIVE_UP_SECONDS, _give_up)
    timer.start()
    return timer


def _give_up() -> None:
    log.error("isogloss: This run lost touch with its workspace for so long that another may hold it. Run it again.")
    # Every stage survives a sudden end, but not a second writer.
    os._exit(2)
