"""Progress of work in other processes. Spark's accumulators arrive only when a task ends, so files carry it."""

import threading
import time
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from isogloss.progress import progress
from isogloss.workspace.folder import Workspace
from isogloss.workspace.storage import Location, entries, make_folder

DISK_SECONDS = 1
# A store charges for each request.
STORE_SECONDS = 5


class Meter:
    """The figures are the files' names, so one listing reads them all."""

    def __init__(self, folder: Location) -> None:
        self.folder = folder
        self.seconds = DISK_SECONDS if isinstance(folder, Path) else STORE_SECONDS
        self._latest: dict[int, tuple[float, int]] = {}

    def report(self, part: int, done: int) -> None:
        reported_at, before = self._latest.get(part, (0, None))
        if done != before and time.time() - reported_at >= self.seconds:
            (self.folder / f"{part}-{done}").write_bytes(b"")
            self._latest[part] = (time.time(), done)
            if before is not None:
                (self.folder / f"{part}-{before}").unlink(missing_ok=True)

    def total(self) -> int:
        """Only a part's highest figure counts, so a retried task does not count twice."""
        names = (path.name.partition("-") for path in entries(self.folder))
        return sum(dict(sorted((part, int(done)) for part, _, done in names)).values())


@contextmanager
def metered(workspace: Workspace, title: str, total: int, unit: str, scale: int = 1) -> Iterator[Meter]:
    """Show what other processes report to the meter, in units of `scale`, until the block ends."""
    meter = Meter(workspace.scratch / f"progress-{uuid.uuid4().hex}")
    make_folder(meter.folder)
    finished = threading.Event()
    with progress(title, total // scale, unit) as show:

        def poll() -> None:
            done = 0
            while not finished.wait(meter.seconds):
                with suppress(OSError):
                    done = max(done, meter.total())
                show(done // scale)

        thread = threading.Thread(target=poll, daemon=True)
        thread.start()
        try:
            yield meter
        finally:
            finished.set()
            thread.join()
