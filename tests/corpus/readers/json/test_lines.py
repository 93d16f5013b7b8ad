import pytest

from corpus.reading import read, read_rows
from isogloss.corpus.posts import Post, PostReader
from isogloss.corpus.readers.files import MAX_LINE_BYTES
from isogloss.corpus.readers.layout import Layout
from isogloss.errors import UserError


def test_half_an_emoji_does_not_cost_the_post(tmp_path):
    assert read_rows(tmp_path, {"body": "😀 \\ud83d cut \ud83d"})[0].body == "😀 \\ud83d cut \ufffd"


def test_bad_lines_are_reported_by_number_and_the_rest_is_read(tmp_path):
    path = tmp_path / "rows.ndjson"
    path.write_bytes(b'\xef\xbb\xbf{"body":"a"}\n\n{"body":\n[1]\n{"id":"x"}\n{"body":"\xff"}\n\0\0{"body":"b"}')
    records = list(PostReader(Layout(), b"k").read(path))
    assert [line for line, post in records if isinstance(post, Post)] == [1, 7]
    assert [line for line, post in records if isinstance(post, str)] == [3, 4, 5, 6]


@pytest.mark.parametrize("lines_before", [0, 100])
def test_a_line_may_be_as_long_as_the_limit_and_no_longer(tmp_path, lines_before):
    path, short = tmp_path / "rows.ndjson", b'{"body":"a"}\n'
    path.write_bytes(short * lines_before + short.rjust(MAX_LINE_BYTES) + short)
    assert len(read(path)) == lines_before + 2
    path.write_bytes(short * lines_before + short.rjust(MAX_LINE_BYTES + 1) + short)
    with pytest.raises(UserError, match=rf"Line {lines_before + 1} .* over 8 MB"):
        read(path)


def test_pythons_nan_is_a_missing_value(tmp_path):
    (post,) = read_rows(tmp_path, {"body": 'a "NaN": NaN, b', "created_utc": float("nan")})
    assert (post.body, post.created_at) == ('a "NaN": NaN, b', None)
