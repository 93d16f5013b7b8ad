"""Progress of work in other processes. Spark's accumulators arrive only when a task ends, so files carry it."""

import threading
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from isogloss.pipeline.workspace import Workspace
from isogloss.progress import progress

POLL_SECONDS = 1


@dataclass(frozen=True)
class Meter:
    folder: Path

    def report(self, part: int, done: int) -> None:
        """A retried task writes over its own figure, so nothing counts twice."""
        (self.folder / str(part)).write_text(str(done))

    def total(self) -> int:
        return sum(int(path.read_text() or 0) for path in self.folder.iterdir())


@contextmanager
def metered(workspace: Workspace, title: str, total: int, unit: str, scale: int = 1) -> Iterator[Meter]:
    """Show what other processes report to the meter, in units of `scale`, until the block ends."""
    meter = Meter(workspace.scratch / f"progress-{uuid.uuid4().hex}")
    meter.folder.mkdir(parents=True)
    finished = threading.Event()
    with progress(title, total // scale, unit) as show:

        def poll() -> None:
            done = 0
            while not finished.wait(POLL_SECONDS):
                done = max(done, meter.total())
                show(done // scale)

        thread = threading.Thread(target=poll, daemon=True)
        thread.start()
        try:
            yield meter
        finally:
            finished.set()
            thread.join()
