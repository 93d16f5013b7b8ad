"""How a command ends when it cannot finish: with one line, and a trace only if the fault is isogloss's own."""

import errno
import logging
import os
import signal
import sys
import threading
import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, NoReturn

from isogloss.corpus.privacy import mask_paths
from isogloss.errors import UserError
from isogloss.progress import log
from isogloss.workspace.storage import locks

USERS_MISTAKE, INTERRUPTED = 2, 128 + signal.SIGINT
# Java, Rust and the workers pass on only the system's words.
NO_ROOM = tuple(map(os.strerror, (errno.ENOSPC, errno.EDQUOT)))


@contextmanager
def one_line_endings() -> Iterator[None]:
    with _noting_interrupts() as interrupted, locks.on_loss(locks.end_process):
        try:
            yield
        except BaseException as error:
            # py4j and Spark turn an interrupt into errors of their own.
            if interrupted.is_set() or isinstance(error, KeyboardInterrupt):
                _end("Interrupted. Run the same command again to go on.", INTERRUPTED)
            if not isinstance(error, Exception):
                raise
            if cause := next(filter("".join(traceback.format_exception(error)).__contains__, NO_ROOM), None):
                _end(f"{cause}. Make room for the workspace and the temporary folder, and run the command again.")
            if isinstance(error, UserError):
                _end(str(error))
            if isinstance(error, OSError) and error.filename:
                _end(f"{error.filename}: {error.strerror}. Check the path and its permissions.")
            raise


def _end(message: str, status: int = USERS_MISTAKE) -> NoReturn:
    log.debug("The error's trace:", exc_info=True)
    print("isogloss:", *mask_paths(message).split(), file=sys.stderr)
    sys.exit(status)


@contextmanager
def _noting_interrupts() -> Iterator[threading.Event]:
    interrupted = threading.Event()

    def interrupt(*_: Any) -> None:
        interrupted.set()
        # py4j logs a trace for each call that is cut off. A second Ctrl-C ends the process at once.
        logging.disable()
        signal.signal(signal.SIGINT, signal.SIG_DFL)
        raise KeyboardInterrupt

    before = signal.signal(signal.SIGINT, interrupt)
    try:
        yield interrupted
    finally:
        if not interrupted.is_set():
            signal.signal(signal.SIGINT, before)
