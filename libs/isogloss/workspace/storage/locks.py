"""One writer to a workspace at a time. Neither a disk nor a store keeps two Delta writers apart."""

import math
import os
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from itertools import count
from pathlib import Path

from filelock import FileLock, Timeout
from upath import UPath

from isogloss.errors import UserError
from isogloss.progress import log
from isogloss.workspace.storage import Location, LostError, lost_roots, named
from isogloss.workspace.storage.addresses import storage_errors

LOCK, LEASES = ".isogloss-lock", ".isogloss-leases"
BEAT_SECONDS = 2.0
LEASE_SECONDS = 45.0
# A holder that cannot renew its lease stops before another may take it.
GIVE_UP_SECONDS = 35.0
RELEASED = b"released"
_stop: ContextVar[Callable[[], None]] = ContextVar("stop", default=lambda: None)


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
def on_loss(stop: Callable[[], None]) -> Iterator[None]:
    """Once a lease taken within the block is lost, another thread calls `stop` until its holder has left."""
    before = _stop.set(stop)
    try:
        yield
    finally:
        _stop.reset(before)


def end_process() -> None:
    """For `on_loss` in a process of isogloss's own. Every stage survives a sudden end, but not a second writer."""
    log.error("isogloss: %s", LostError())
    os._exit(2)


@contextmanager
def leased(root: UPath) -> Iterator[None]:
    """Each holder creates the next numbered file, and keeps rewriting it. One that stands still is a dead run's.

    The store lets only one of two create a file, and no two machines' clocks are compared.
    A holder that loses its lease is refused every further write, and the block raises LostError.
    """
    with storage_errors(str(root)):
        own = _take(root)
    lease = _Lease(root, own)
    try:
        yield
    except Exception as error:
        # Work that was stopped fails in ways of its own.
        if lease.is_lost:
            raise LostError from error
        raise
    finally:
        lease.release()
    if lease.is_lost:
        raise LostError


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


class _Lease:
    """One thread renews it. Another keeps the time, since a request can stall for longer than the lease lasts."""

    def __init__(self, root: UPath, file: UPath) -> None:
        self.is_lost = False
        self._root, self._file, self._stop = str(root), file, _stop.get()
        self._good_until, self._ended = time.monotonic() + GIVE_UP_SECONDS, threading.Event()
        self._threads = [threading.Thread(target=work, daemon=True) for work in (self._renew, self._watch)]
        for thread in self._threads:
            thread.start()

    def release(self) -> None:
        self._ended.set()
        for thread in self._threads:
            thread.join()
        lost_roots.discard(self._root)
        # If the store is out of reach, the lease runs out instead.
        with suppress(Exception):
            self._file.write_bytes(RELEASED)

    def _renew(self) -> None:
        for beat in count():
            if self._ended.wait(BEAT_SECONDS) or self.is_lost:
                return
            with suppress(Exception):
                if _is_overtaken(self._file):
                    self._good_until = -math.inf
                    return
                self._file.write_bytes(str(beat).encode())
                self._good_until = time.monotonic() + GIVE_UP_SECONDS

    def _watch(self) -> None:
        while not self._ended.wait(BEAT_SECONDS / 10):
            if self.is_lost or time.monotonic() > self._good_until:
                self.is_lost = True
                lost_roots.add(self._root)
                with suppress(Exception):
                    self._stop()
