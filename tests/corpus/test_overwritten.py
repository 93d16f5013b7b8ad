import pytest

from corpus.reading import read_rows
from isogloss.config.loading import load_settings
from isogloss.corpus.selection import Selector

WIPED = [
    "spoon cloud tidy\n\n *This post was mass deleted and anonymized with [Redact](https://example.invalid/home)*",
    "spoon cloud tidy ` this message was mass deleted/edited with redact.dev `",
    "spoon cloud tidy -- mass edited with https://redact.dev/",
    "This comment has been overwritten by an open source script for privacy.",
    "This comment has been overwritten by an [open source script](https://example.invalid) to protect this user's "
    "privacy.\n\nIf you would like to do the same, add the browser extension GreaseMonkey to Firefox.",
    "[This comment was deleted using Power Delete Suite]",
    "^(Comment removed by Shreddit)\n",
    "Deleted with r/PowerDeleteSuite",
]
STANDING = [
    "I deleted my old posts with Redact last year.",
    "This post was mass deleted and anonymized with Redact is all that I see in old threads.",
    "&gt; This post was mass deleted and anonymized with Redact\n\nWhy do people do this?",
    'Every answer says "This post was mass deleted and anonymized with Redact"',
    "This comment was removed by a moderator, I think.",
    "Edited with more detail.",
    "My garden in June.\n\nEdited with a free phone tool.",
    "That banner had to go.\n\nRemoved with a browser extension.",
    "Text removed with a paint tool. It took a minute.",
    "This post has been edited to protect my privacy, but it all happened.",
    "This post was deleted by a script. Can a moderator put it back?",
    "This comment was overwritten by a script, so here it is again: use salt.",
    "My payslip is below.\n\nEdited with Redact",
    "Half of the thread now says:\n\nThis post was mass deleted and anonymized with Redact",
]


@pytest.mark.parametrize("shape", [lambda text: {"body": text}, lambda text: {"title": "Hello", "selftext": text}])
def test_a_wiped_post_is_deleted_on_every_path_and_talk_of_a_tool_is_not(tmp_path, shape):
    rows = [{"id": str(i), "created_utc": 1500000000} | shape(text) for i, text in enumerate(WIPED + STANDING)]
    rows = [row | {"subreddit": "tea"} for row in rows]
    posts = read_rows(tmp_path, *rows)
    assert [post.body == "[deleted]" for post in posts] == [True] * len(WIPED) + [False] * len(STANDING)
    surveyed = Selector(load_settings(), b"secret").survey(tmp_path / "rows.ndjson", tmp_path / "tags")
    assert list(surveyed) == [post.deletion() for post in posts[: len(WIPED)]]


@pytest.mark.parametrize("fields", [{"body": WIPED[0]}, {"title": WIPED[-1], "selftext": "", "subreddit": "tea"}])
def test_neither_a_title_nor_another_sites_text_is_overwritten(tmp_path, fields):
    (post,) = read_rows(tmp_path, {"id": "a"} | fields)
    assert post.body != "[deleted]"
    assert not list(Selector(load_settings(), b"secret").survey(tmp_path / "rows.ndjson", tmp_path / "tags"))
