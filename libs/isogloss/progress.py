"""Progress on standard error: a live bar on a terminal, an occasional line in a log."""

import logging
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import timedelta

from rich.console import Console
from rich.progress import BarColumn, Progress, TextColumn

log = logging.getLogger("isogloss")
SECONDS_BETWEEN_LOG_LINES = 20


def describe(done: int, total: int, unit: str, rate: float) -> str:
    left = timedelta(seconds=round(max(total - done, 0) / rate)) if rate else "unknown time"
    speed = f"{60 * rate:.1f}/min" if 0 < rate < 1 else f"{rate:,.0f}/s"
    return f"{done:,}/{total:,} {unit}, {speed}, {left} left"


@contextmanager
def progress(title: str, total: int, unit: str) -> Iterator[Callable[[int], None]]:
    """Yield a function to call with the amount done so far."""
    console = Console(stderr=True)
    started = logged = time.monotonic()
    bar = Progress(
        TextColumn("  {task.description}"),
        BarColumn(),
        TextColumn("{task.fields[status]}"),
        console=console,
        transient=True,
        redirect_stdout=False,
        disable=not console.is_terminal,
    )
    task = bar.add_task(title, total=total, status="starting")

    def report(done: int) -> None:
        nonlocal logged
        now = time.monotonic()
        status = describe(done, total, unit, done / max(now - started, 1e-9))
        bar.update(task, completed=done, status=status)
        if bar.disable and now - logged >= SECONDS_BETWEEN_LOG_LINES:
            log.info("  %s: %s", title, status)
            logged = now

    with bar:
        yield report
