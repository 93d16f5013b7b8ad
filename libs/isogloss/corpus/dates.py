"""Times as dumps and spreadsheets write them."""

import re
import time
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from typing import Any

from dateutil import parser

# 1973 to 2100. Larger Unix times are in milliseconds, microseconds or nanoseconds.
MIN_UNIX_SECONDS = 10**8
MAX_UNIX_SECONDS = 4_102_444_800
# No post is from the future, but a clock may be behind.
CLOCK_SLACK_SECONDS = 30 * 86_400
# Other years stand for "unknown", as 0001 and 9999 do.
YEARS = range(1900, 2101)
SPREADSHEET_EPOCH = datetime(1899, 12, 30, tzinfo=UTC)
_SPREADSHEET_DAYS = re.compile(r"[3-6]\d{4}([.,]\d+)?")
_NUMBER = re.compile(r"([+-]?\d+)(?:[.,]\d+)?(E[+-]?\d+)?", re.IGNORECASE)
_PACKED_FORMATS = {8: "%Y%m%d", 10: "%Y%m%d%H", 12: "%Y%m%d%H%M", 14: "%Y%m%d%H%M%S"}
_YEAR_FIRST = re.compile(r"\d{4}")
# dateutil reads GMT+2 as POSIX does, two hours behind. People and browsers mean ahead.
_BEFORE_OFFSET = re.compile(r"(?<![a-z])(?:GMT|UTC?) ?(?=[+-]\d)", re.IGNORECASE)
# The zones of RFC 5322, with Europe's and Australia's that mean one thing only.
_ZONE_HOURS = {"EST": -5, "EDT": -4, "CST": -6, "CDT": -5, "MST": -7, "MDT": -6, "PST": -8, "PDT": -7}
_ZONE_HOURS |= {"BST": 1, "CET": 1, "CEST": 2, "AEST": 10, "AEDT": 11}


class AmbiguousDateError(Exception):
    """Day and month could be read either way round."""


def parse_time(value: Any, day_first: bool | None) -> datetime | None:
    """The time in UTC, to the second. None for what does not name a day, such as "2019" or "3 days ago"."""
    if isinstance(value, (int, float)) and _is_unix_seconds(value):
        return datetime.fromtimestamp(int(value), UTC)
    if value is None:
        return None
    try:
        moment = value if isinstance(value, datetime) else _from_text(str(value).strip(), day_first)
        return _in_utc(moment) if moment and moment.year in YEARS else None
    except (ValueError, ArithmeticError):
        return None


def _from_text(text: str, day_first: bool | None) -> datetime | None:
    if _SPREADSHEET_DAYS.fullmatch(text):
        return SPREADSHEET_EPOCH + timedelta(seconds=round(float(text.replace(",", ".")) * 86_400))
    if number := _NUMBER.fullmatch(text):
        # A spreadsheet's 1.4E+09 is rounded by years.
        is_rounded = number[2] and len(text) < len("1.46314E+09") + 2
        return None if is_rounded else _from_number(int(float(text.replace(",", "."))))
    with suppress(ValueError):
        return datetime.fromisoformat(text)
    orders = [False] if _YEAR_FIRST.match(text) else [False, True] if day_first is None else [day_first]
    readings = {_parsed(text, order, datetime(1972, 1, 1)) for order in orders}
    # What the text leaves out is taken from the default, and so differs with it.
    if _parsed(text, orders[0], datetime(1976, 3, 3)) not in readings:
        return None
    if len(readings) > 1:
        raise AmbiguousDateError(text)
    return readings.pop()


def _from_number(number: int) -> datetime | None:
    if _is_unix_seconds(number):
        return datetime.fromtimestamp(number, UTC)
    digits = str(number)
    # Before 1970, ten or twelve digits more likely begin with a year of two.
    first_year = "1970" if len(digits) in (10, 12) else "1900"
    if first_year <= digits[:4] < "2100" and (moment := _unpacked(digits, _PACKED_FORMATS.get(len(digits), ""))):
        return moment
    # 190314123000 may be in March 2019, or milliseconds in 1976, or have its day first.
    if len(digits) == 12 and digits[:2] <= time.strftime("%y") and _unpacked(digits, "%y%m%d%H%M%S"):
        return None
    seconds = next(filter(_is_unix_seconds, (number // unit for unit in (10**3, 10**6, 10**9))), None)
    return None if seconds is None else datetime.fromtimestamp(seconds, UTC)


def _is_unix_seconds(number: float) -> bool:
    return MIN_UNIX_SECONDS <= number <= time.time() + CLOCK_SLACK_SECONDS


def _unpacked(digits: str, form: str) -> datetime | None:
    with suppress(ValueError):
        return datetime.strptime(digits, form)
    return None


def _parsed(text: str, day_first: bool, default: datetime) -> datetime:
    return parser.parse(_BEFORE_OFFSET.sub(" ", text), dayfirst=day_first, default=default, tzinfos=_zone)


def _zone(name: str | None, offset: int | None) -> int:
    if offset is None and name and name not in _ZONE_HOURS:
        raise ValueError(name)
    return _ZONE_HOURS.get(name or "", 0) * 3600 if offset is None else offset


def _in_utc(moment: datetime) -> datetime:
    moment = moment.replace(microsecond=0)
    return moment.astimezone(UTC) if moment.tzinfo else moment.replace(tzinfo=UTC)
