import json

import pytest

from corpus.reading import CLEAN_CSV, read, read_csv, read_json, read_rows
from isogloss.corpus.posts import GONE, Post


@pytest.mark.parametrize("in_json", [False, True])
def test_rich_text_stands_in_for_a_missing_flair(tmp_path, in_json):
    parts = [{"e": "emoji", "a": ":flag-gb:", "u": "link"}, {"e": "text", "t": " Leeds &amp; York"}]
    row = {"body": "x", "author_flair_richtext": json.dumps(parts) if in_json else parts}
    posts = read_rows(tmp_path, row | {"author_flair_text": ""}, row | {"author_flair_text": "Leeds"})
    assert [post.flair for post in posts] == [":flag-gb: Leeds & York", "Leeds"]


def test_nul_bytes_cost_no_post(tmp_path):
    (tmp_path / "rows.ndjson").write_bytes(b'\0\0{"body": "a\0b"}\n{"body": "a\\u0000b"}\0')
    assert [post.body for post in read(tmp_path / "rows.ndjson")] == ["a\0b", "a\0b"]
    assert read_csv(tmp_path, CLEAN_CSV.replace("\n", "\n\0\0")) == read_csv(tmp_path, CLEAN_CSV)


@pytest.mark.parametrize(("parent", "expected"), [("t1_abc", "abc"), ("t3_z", "t3_z"), (None, "t3_z"), (46, "1a")])
def test_a_parent_id_is_the_id_of_the_parent_row(tmp_path, parent, expected):
    (post,) = read_rows(tmp_path, {"id": "t1_me", "body": "x", "parent_id": parent, "link_id": "t3_z"})
    assert (post.id, post.parent_id) == ("me", expected)


def test_a_submission_is_its_title_and_text(tmp_path):
    posts = read_rows(
        tmp_path,
        {"id": "z", "title": "Fish &amp; chips", "selftext": "&gt; yes"},
        {"id": "y", "title": "Link", "selftext": ""},
        {"id": "x", "title": "Regrets", "selftext": "[removed]"},
    )
    assert {post.id: post.body for post in posts} == {"t3_z": "Fish & chips\n\n> yes", "t3_y": "Link", "t3_x": GONE[1]}


def test_text_that_was_deleted_later_is_not_kept(tmp_path):
    (post,) = read_rows(tmp_path, {"body": "regrets", "_meta": {"was_deleted_later": True}})
    assert post.body == "[deleted]"


def test_names_ignore_case_and_deleted_authors_are_not_one_person(tmp_path):
    names = ["Ann", "ann", "[deleted]", "[deleted]"]
    posts = read_rows(tmp_path, *({"id": i, "author": name, "body": "x"} for i, name in enumerate(names)))
    assert posts[0].author_id == posts[1].author_id
    assert len({post.author_id for post in posts}) == 3


def test_a_title_joins_the_text_unless_the_row_is_a_reply(tmp_path):
    posts = read_csv(tmp_path, "id,country,title,body,parent_id\na,US,Title,Text,\nb,US,Title,Reply,t3_a")
    assert [(post.id, post.body) for post in posts] == [("t3_a", "Title\n\nText"), ("b", "Reply")]


@pytest.mark.parametrize(
    ("author", "body", "is_bot"),
    [
        ("AutoModerator", "Hello", True),
        ("RemindMeBot", "Hello", True),
        ("wiki_bot", "Hello", True),
        ("helper", "^I ^am ^a ^bot", True),
        ("helper", "This ACTION WAS PERFORMED automatically", True),
        ("talbot", "I am not a bot, I am a botanist", False),
    ],
)
def test_bots_are_known_by_name_or_notice(tmp_path, author, body, is_bot):
    assert read_rows(tmp_path, {"author": author, "body": body})[0].is_bot == is_bot


@pytest.mark.realdata
@pytest.mark.parametrize(
    ("name", "rows"),
    [
        ("RC_2005-12.zst", 1075),
        ("RC_2006-01.zst", 3666),
        ("mixed_years_comments.ndjson", 27),
        ("mixed_years_submissions.ndjson", 31),
    ],
)
def test_real_dumps_are_read_whole(real_data, name, rows):
    posts = read(real_data / "reddit/dumps" / name)
    assert len(posts) == rows
    assert all(isinstance(post, Post) and post.created_at for post in posts)


@pytest.mark.parametrize(
    ("fields", "overrides", "is_markdown"),
    [
        ({"id": "r1", "parent_id": "r0"}, [], False),
        ({"subreddit": "tea"}, [], True),
        ({"parent_id": "t1_a"}, [], True),
        ({}, ["input.markdown=true"], True),
        ({"subreddit": "tea"}, ["input.markdown=false"], False),
    ],
)
def test_only_reddits_text_is_markdown(tmp_path, fields, overrides, is_markdown):
    (post,) = read_json(tmp_path, fields | {"country": "US", "body": "<b>a</b> &gt; b"}, *overrides)
    assert (post.is_markdown, post.body) == (is_markdown, "<b>a</b> > b" if is_markdown else "a > b")


@pytest.mark.parametrize(
    ("text", "body"),
    [
        ("I don&#39;t <b>mind</b> fish &amp; chips", "I don't mind fish & chips"),
        ('<p>Try <a href="http://a.example" rel=me>this one</a></p><p>Or not</p>', "Try this one\n\n\n\nOr not"),
        ('Hi <a href="https://a.example/@Ann">@<span>Ann</span></a>, &#64;Bob', "Hi u/[user], u/[user]"),
        ('Ask <a href="/u/Ann">Ann</a>', "Ask u/[user]"),
        *((text, text) for text in ["a < b <3 AT&T", "x <b and y> z <sigh>", "R&D; cut&copy it &notes;"]),
    ],
)
def test_html_outside_reddit_gives_its_words(tmp_path, text, body):
    assert read_rows(tmp_path, {"text": text})[0].body == body
