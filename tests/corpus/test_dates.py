from datetime import UTC, datetime

import pytest

from corpus.reading import read_rows
from isogloss.corpus.dates import parse_time


@pytest.mark.parametrize(
    "time", [1463140800, "1463140800", 1463140800.5, 1463140800000, "42503.5", "2016-05-13T14:00:00+02:00"]
)
def test_times_of_every_type_agree(tmp_path, time):
    (post,) = read_rows(tmp_path, {"body": "x", "created_utc": time})
    assert post.created_at == datetime(2016, 5, 13, 12, tzinfo=UTC)


@pytest.mark.parametrize(
    "time",
    [
        1463140800 * 10**6,
        str(1463140800 * 10**9),
        20160513120000,
        "201605131200",
        "Fri May 13 05:00:00 PDT 2016",
        "Fri May 13 12:00:00 +0000 2016",
        "20160513T120000Z",
        "1.4631408e+18",
        2016051312,
        "2016051312",
        "2016-05-13 14:00 GMT+2",
        "13 May 2016 06:30 UTC-5:30",
        "Fri May 13 2016 14:00:00 GMT+0200 (CEST)",
    ],
)
def test_other_units_and_spellings_give_the_same_time(time):
    assert parse_time(time, None) == datetime(2016, 5, 13, 12, tzinfo=UTC)


@pytest.mark.parametrize("day", [20160513, "20160513", 20160513.0, "13 May 2016", "13.05.2016"])
def test_a_day_is_its_midnight(day):
    assert parse_time(day, None) == datetime(2016, 5, 13, tzinfo=UTC)


@pytest.mark.parametrize(
    "time",
    [
        "2019",
        2019,
        201903,
        "2019-03",
        "March 2019",
        "12:30",
        "NA",
        "3 days ago",
        "1.4E+09",
        0,
        -1,
        1e300,
        True,
        [1],
        "0001-01-01",
        160513120000,
        191203141230,
        4_000_000_000,
    ],
)
def test_what_names_no_day_is_no_time_and_costs_no_post(tmp_path, time):
    (post,) = read_rows(tmp_path, {"body": "x", "created_utc": time})
    assert (post.body, post.created_at) == ("x", None)


@pytest.mark.parametrize("seconds", [946_684_800, 991_231_235, 1_203_141_230, 1_701_011_200])
def test_unix_times_that_look_like_packed_dates_stay_unix_times(tmp_path, seconds):
    times = [seconds, str(seconds), seconds * 1000, 991_231_235_000]
    posts = read_rows(tmp_path, *({"body": "x", "created_utc": time} for time in times))
    assert [post.created_at.timestamp() for post in posts] == [seconds] * 3 + [991_231_235]


def test_like_posts_whose_times_cannot_be_read_stay_two(tmp_path):
    posts = read_rows(tmp_path, *({"body": "Thanks!", "created_utc": time} for time in ("yesterday", "last week")))
    assert posts[0].id != posts[1].id
