"""Calls to a classifier that may hang."""

import threading
from concurrent.futures import Future
from queue import SimpleQueue
from typing import Any

from isogloss.counterfactual.black_box.answers import Predict

Call = tuple[Future[Any], Predict, list[str]]


class Caller:
    """Makes them in one thread, which is given up if it hangs. A pool's threads would keep Python from exiting."""

    def __init__(self) -> None:
        self._calls: SimpleQueue[Call | None] | None = None

    def __call__(self, predict: Predict, texts: list[str], seconds: float) -> Any:
        if self._calls is None:
            self._calls = SimpleQueue()
            threading.Thread(target=_serve, args=[self._calls], daemon=True).start()
        answer: Future[Any] = Future()
        self._calls.put((answer, predict, texts))
        try:
            answer.exception(min(seconds, threading.TIMEOUT_MAX))
        except TimeoutError:
            self.close()
            raise TimeoutError("it gave no answer within the budget of time") from None
        return answer.result()

    def close(self) -> None:
        if self._calls:
            self._calls.put(None)
        self._calls = None

    __del__ = close


def _serve(calls: "SimpleQueue[Call | None]") -> None:
    for answer, predict, texts in iter(calls.get, None):
        try:
            rows = predict(texts)
            # A generator does its work only when it is read.
            answer.set_result(list(rows) if hasattr(rows, "__next__") else rows)
        except BaseException as error:
            answer.set_exception(error)
