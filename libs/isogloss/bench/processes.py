"""Work in a process of its own, and what that process and all its descendants use."""

import logging
import multiprocessing
import threading
import time
from array import array
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from contextlib import suppress
from typing import Any, Self

import numpy as np
import psutil

from isogloss.progress import log

POLL_SECONDS = 0.2


def apart(function: Callable[..., Any], *arguments: Any) -> Any:
    """In a new process, so that each side pays for its own start, and memory is its own."""
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn"), _start_log, (log.level,)) as pool:
        return pool.submit(function, *arguments).result()


def _start_log(level: int) -> None:
    log.addHandler(logging.StreamHandler())
    log.setLevel(level)


class Usage:
    """Of this process and its descendants. It polls, since nobody waits for Spark's workers and learns their times."""

    def __init__(self) -> None:
        # For each process, the clock and its CPU time at each poll, in turn.
        self._history: dict[psutil.Process, array[float]] = {}
        self._polling_seconds = 0.0
        self.kinds: dict[psutil.Process, str] = {}
        # For the driver, the JVM and any other process: the largest resident size.
        self.peak_mb = dict.fromkeys(["driver", "jvm", "worker"], 0.0)
        self._ended = threading.Event()
        self._thread = threading.Thread(target=self._watch, daemon=True)

    @property
    def cpu_seconds(self) -> float:
        return sum(history[-1] for history in self._history.values())

    def between(self, start: float, end: float) -> dict[psutil.Process, float]:
        """Each process's CPU time between two readings of the clock."""
        return {
            process: float(np.ptp(np.interp([start, end], history[::2], history[1::2], left=0)))
            for process, history in self._history.items()
        }

    def __enter__(self) -> Self:
        self._thread.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._ended.set()
        self._thread.join()
        self._poll()

    def _watch(self) -> None:
        while not self._ended.wait(POLL_SECONDS):
            self._poll()
            self._polling_seconds = time.thread_time()

    def _poll(self) -> None:
        driver = psutil.Process()
        for process in [driver, *driver.children(recursive=True)]:
            # It may end at any moment.
            with suppress(psutil.NoSuchProcess), process.oneshot():
                # Polling goes by the clock, so on a busy machine it would add to what it measures.
                seconds = sum(process.cpu_times()[:2]) - self._polling_seconds * (process == driver)
                kind = "driver" if process == driver else "jvm" if process.name().startswith("java") else "worker"
                self.kinds[process] = kind
                self._history.setdefault(process, array("d")).extend([time.time(), seconds])
                self.peak_mb[kind] = max(self.peak_mb[kind], process.memory_info().rss / 1e6)
