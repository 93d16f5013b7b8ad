"""One PRAW client that waits out Reddit's refusals. Its errors and logs name users, so none of their text is shown."""

import configparser
import logging
import time
from collections.abc import Iterator
from contextlib import contextmanager
from importlib.metadata import version
from typing import Any

import praw
import prawcore
from praw.exceptions import MissingRequiredAttributeException, PRAWException

from isogloss.errors import UserError
from isogloss.progress import log

TRIES = 5
FIRST_WAIT_SECONDS = 1.0
# Reddit counts requests over ten minutes, so no honest wait is longer.
MAX_WAIT_SECONDS = 600
GET_CREDENTIALS = "Set praw_client_id and praw_client_secret in the environment, or put them in praw.ini."
# Private, banned, quarantined, suspended, deleted, or withheld by law.
_CLOSED = (prawcore.Forbidden, prawcore.NotFound, prawcore.Redirect, prawcore.UnavailableForLegalReasons)


class UnavailableError(Exception):
    """Reddit will not show this, and asking again will not help."""


class FailedError(Exception):
    """A request failed, and may work another time."""


class _PatientRequestor(prawcore.Requestor):
    """PRAW never repeats a request after a 429, and gives up on server errors within seconds."""

    def request(self, *arguments: Any, **options: Any) -> Any:
        for attempt in range(TRIES - 1):
            response = super().request(*arguments, **options)
            if response.status_code != 429 and response.status_code < 500:
                return response
            reset = response.headers.get("x-ratelimit-reset", "") if response.status_code == 429 else ""
            asked = response.headers.get("retry-after", reset)
            is_number = asked.replace(".", "", 1).isdecimal()
            seconds = min(float(asked) if is_number else FIRST_WAIT_SECONDS * 2**attempt, MAX_WAIT_SECONDS)
            log.info("  Reddit answered %d. Waiting %.0f s.", response.status_code, seconds)
            time.sleep(seconds)
        return super().request(*arguments, **options)


def connect() -> praw.Reddit:
    """Reads the credentials and asks nothing yet. PRAW paces its requests by Reddit's rate-limit headers."""
    for name in ("praw", "prawcore"):
        logging.getLogger(name).disabled = True
    try:
        try:
            return _client()
        except MissingRequiredAttributeException:
            return _client(user_agent=f"script:isogloss:{version('isogloss')}")
    except MissingRequiredAttributeException:
        raise UserError(f"There are no Reddit credentials. {GET_CREDENTIALS}") from None
    except (configparser.Error, ValueError, prawcore.InvalidInvocation):
        raise UserError("praw.ini cannot be read, or lacks the site that praw_site names. Check it.") from None


def _client(**options: Any) -> praw.Reddit:
    return praw.Reddit(requestor_class=_PatientRequestor, check_for_updates=False, **options)


@contextmanager
def asking() -> Iterator[None]:
    """Sorts what can go wrong by what is to be done about it."""
    try:
        yield
    except _CLOSED:
        raise UnavailableError from None
    # PRAW asserts what it expects of an answer, and reaches into it unchecked.
    except (prawcore.PrawcoreException, PRAWException, AssertionError, LookupError, ValueError) as error:
        status = getattr(getattr(error, "response", None), "status_code", None)
        if status == 401 or isinstance(error, prawcore.OAuthException):
            raise UserError(f"Reddit refused the credentials. {GET_CREDENTIALS}") from None
        raise FailedError(f"status {status}" if status else type(error).__name__) from None
