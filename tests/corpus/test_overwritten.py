import pytest

from corpus.reading import read_rows
from isogloss.config.loading import load_settings
from isogloss.corpus.selection import Selector

WIPED = [
    "spoon cloud tidy\n\n *This post was mass deleted and anonymized with [Redact](https://example.invalid/home)*",
    "spoon cloud tidy ` this message was mass deleted/edited with redact.dev `",
    "spoon cloud tidy -- mass edited with https://redact.dev/",
    "This comment has been overwritten by an open source script for privacy.\n\nTo do the same, add it.",
    "[This comment was deleted using Power Delete Suite]",
    "^(Comment removed by Shreddit)\n",
    "Deleted with r/PowerDeleteSuite",
    "This comment has been edited in protest of the new rules.",
]
STANDING = [
    "I deleted my old posts with Redact last year.",
    "This post was mass deleted and anonymized with Redact is all that I see in old threads.",
    "&gt; This post was mass deleted and anonymized with Redact\n\nWhy do people do this?",
    'Every answer says "This post was mass deleted and anonymized with Redact"',
    "This comment was removed by a moderator, I think.",
    "Edited with more detail.",
]


@pytest.mark.parametrize("shape", [lambda text: {"body": text}, lambda text: {"title": "Hello", "selftext": text}])
def test_a_wiped_post_is_deleted_on_every_path_and_talk_of_a_tool_is_not(tmp_path, shape):
    rows = [{"id": str(i), "created_utc": 1500000000} | shape(text) for i, text in enumerate(WIPED + STANDING)]
    posts = read_rows(tmp_path, *rows)
    assert [post.body == "[deleted]" for post in posts] == [True] * len(WIPED) + [False] * len(STANDING)
    surveyed = Selector(load_settings(), b"secret").survey(tmp_path / "rows.ndjson", tmp_path / "tags")
    assert list(surveyed) == [post.deletion() for post in posts[: len(WIPED)]]
