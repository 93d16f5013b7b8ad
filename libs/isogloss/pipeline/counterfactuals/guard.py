"""Runs a task's calls in a process of their own, so that a hang or a crash costs one call."""

from collections.abc import Callable
from concurrent.futures import BrokenExecutor
from typing import Any, TypeVar

from joblib.externals.loky import get_reusable_executor, process_executor

Result = TypeVar("Result")
# The process keeps its models from task to task, and ends by itself if its Spark worker is killed.
IDLE_SECONDS = 30


class Failure(Exception):
    """The message is fit for a row of the table."""


def _allow_growth() -> None:
    # loky takes each model that is loaded for a leak, and would start a new process.
    process_executor._MAX_MEMORY_LEAK_SIZE = 2**62


def guarded(seconds: float, function: Callable[..., Result], *arguments: Any) -> Result:
    executor = get_reusable_executor(max_workers=1, timeout=IDLE_SECONDS, initializer=_allow_growth)
    future = executor.submit(function, *arguments)
    try:
        error = future.exception(seconds)
    except TimeoutError:
        executor.shutdown(kill_workers=True)
        raise Failure(f"it hung, and was stopped after {seconds:g} seconds") from None
    if isinstance(error, BrokenExecutor):
        raise Failure("its process crashed")
    if error:
        raise Failure(f"it failed: {type(error).__name__}: {' '.join(str(error).split())}") from error
    return future.result()
