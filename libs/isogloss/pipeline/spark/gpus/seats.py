"""A seat is room on a GPU for one worker's models. It is a file's lock, so a worker that dies frees its own."""

import json
import os
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from itertools import chain, zip_longest
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

import psutil
from filelock import FileLock, Timeout
from pyspark import SparkContext, TaskContext

# It goes with the tasks that the driver's thread starts, and with no others in the same session.
PROPERTY = "isogloss.seats"
# An estimate: CUDA's own half gigabyte, two BERT-base models and a batch. Batches shrink if memory runs out.
BYTES_PER_SEAT = 3 * 2**30
POLL_SECONDS = 0.1
# Spark hands a worker its next task sooner, if there is one.
IDLE_POLLS = 10


class _Seat(NamedTuple):
    folder: str
    gpu: int
    lock: FileLock


_own: list[_Seat] = []
_guard = threading.Lock()


def allot(free_bytes: Sequence[int], workers: int) -> list[int]:
    """The GPU of each seat. They take turns, so that few workers still use them all."""
    rooms = [[gpu] * (free // BYTES_PER_SEAT) for gpu, free in enumerate(free_bytes)]
    seats = [gpu for gpu in chain.from_iterable(zip_longest(*rooms)) if gpu is not None]
    return seats[:workers] or [free_bytes.index(max(free_bytes))]


@contextmanager
def offered(context: SparkContext, gpus: list[int]) -> Iterator[None]:
    """On the driver. Afterwards the workers that took one are ended: nothing else frees all of CUDA's memory."""
    with TemporaryDirectory(prefix="isogloss-seats-") as folder:
        context.setLocalProperty(PROPERTY, json.dumps([folder, gpus]))
        try:
            yield
        finally:
            context.setLocalProperty(PROPERTY, None)  # type: ignore[arg-type]
            end_workers(context, [file.name for file in Path(folder).glob("worker-*")])


def worker_name(process: psutil.Process) -> str:
    """A process's number alone may have gone to another."""
    return f"worker-{process.pid}-{process.create_time():.0f}"


def end_workers(context: SparkContext, names: Sequence[str]) -> None:
    """Spark starts new ones. But while any job runs, such as a user's own, it may be running on these."""
    for _ in range(IDLE_POLLS * bool(names)):
        if not context.statusTracker().getActiveJobsIds():
            for name in names:
                with suppress(psutil.Error):
                    if worker_name(process := psutil.Process(int(name.split("-")[1]))) == name:
                        process.kill()
                        process.wait(10)
            return
        time.sleep(POLL_SECONDS)


def take(unload: Callable[[], None]) -> int | None:
    """In a task: the GPU of this worker's seat, once it has one. `unload` is called before the seat is left."""
    task = TaskContext.get()
    if not (offer := task and task.getLocalProperty(PROPERTY)):
        return None
    folder, gpus = json.loads(offer)
    with _guard:
        if _own and _own[0].folder != folder:
            _leave(unload)
        if not _own:
            _own.append(_wait_for_seat(folder, gpus))
            threading.Thread(target=_leave_when_idle, args=(_own[0], unload), daemon=True).start()
        return _own[0].gpu


def _wait_for_seat(folder: str, gpus: list[int]) -> _Seat:
    while True:
        for number, gpu in enumerate(gpus):
            lock = FileLock(os.path.join(folder, f"seat-{number}"), blocking=False, thread_local=False)
            with suppress(Timeout):
                lock.acquire()
                Path(folder, worker_name(psutil.Process())).touch()
                return _Seat(folder, gpu, lock)
        time.sleep(POLL_SECONDS)


def _leave_when_idle(seat: _Seat, unload: Callable[[], None]) -> None:
    """Spark keeps an idle worker for a minute, and may give the next task to another."""
    idle = 0
    while seat in _own:
        time.sleep(POLL_SECONDS)
        with _guard:
            idle = 0 if TaskContext.get() else idle + 1
            if idle == IDLE_POLLS and seat in _own:
                _leave(unload)


def _leave(unload: Callable[[], None]) -> None:
    try:
        unload()
    finally:
        _own.pop().lock.release()
