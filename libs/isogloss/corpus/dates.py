"""Times as dumps and spreadsheets write them."""

import re
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from typing import Any

from dateutil import parser

# 1973 to 2100. Larger Unix times are in milliseconds, microseconds or nanoseconds.
MIN_UNIX_SECONDS = 10**8
MAX_UNIX_SECONDS = 4_102_444_800
# Other years stand for "unknown", as 0001 and 9999 do.
YEARS = range(1900, 2101)
SPREADSHEET_EPOCH = datetime(1899, 12, 30, tzinfo=UTC)
_SPREADSHEET_DAYS = re.compile(r"[3-6]\d{4}([.,]\d+)?")
_NUMBER = re.compile(r"([+-]?\d+)(?:[.,]\d+)?(E[+-]?\d+)?", re.IGNORECASE)
_PACKED_FORMATS = {8: "%Y%m%d", 12: "%Y%m%d%H%M", 14: "%Y%m%d%H%M%S"}
_YEAR_FIRST = re.compile(r"\d{4}")
# The zones of RFC 5322, with Europe's and Australia's that mean one thing only.
_ZONE_HOURS = {"EST": -5, "EDT": -4, "CST": -6, "CDT": -5, "MST": -7, "MDT": -6, "PST": -8, "PDT": -7}
_ZONE_HOURS |= {"BST": 1, "CET": 1, "CEST": 2, "AEST": 10, "AEDT": 11}


class AmbiguousDateError(Exception):
    """Day and month could be read either way round."""


def parse_time(value: Any, day_first: bool | None) -> datetime | None:
    """The time in UTC, to the second. None for what does not name a day, such as "2019" or "3 days ago"."""
    if isinstance(value, (int, float)) and MIN_UNIX_SECONDS <= value <= MAX_UNIX_SECONDS:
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
    digits = str(number)
    if digits.startswith(("19", "20")) and len(digits) in _PACKED_FORMATS:
        with suppress(ValueError):
            return datetime.strptime(digits, _PACKED_FORMATS[len(digits)])
    for unit in (1, 10**3, 10**6, 10**9):
        if MIN_UNIX_SECONDS <= number // unit <= MAX_UNIX_SECONDS:
            return datetime.fromtimestamp(number // unit, UTC)
    return None


def _parsed(text: str, day_first: bool, default: datetime) -> datetime:
    return parser.parse(text, dayfirst=day_first, default=default, tzinfos=_zone)


def _zone(name: str | None, offset: int | None) -> int:
    if offset is None and name and name not in _ZONE_HOURS:
        raise ValueError(name)
    return _ZONE_HOURS.get(name or "", 0) * 3600 if offset is None else offset


def _in_utc(moment: datetime) -> datetime:
    moment = moment.replace(microsecond=0)
    return moment.astimezone(UTC) if moment.tzinfo else moment.replace(tzinfo=UTC)
