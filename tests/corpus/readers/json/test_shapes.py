import json

import pytest

from corpus.reading import posts_under, read, read_json, read_rows, refusal
from isogloss.corpus.inputs import find_inputs
from isogloss.corpus.readers.json import documents
from isogloss.errors import UserError
from support import write_ndjson

ROWS = [{"id": i, "author": f"ann{i % 2}", "country": "US", "text": f"café number {i}"} for i in range(3)]


def thing(kind, **data):
    return {"kind": kind, "data": data}


def listing(*children):
    return thing("Listing", children=children)


@pytest.mark.parametrize("indent", [None, 2])
@pytest.mark.parametrize("value", [ROWS, {"count": 3, "reviews": ROWS}, [ROWS[:1], ROWS[1:]], {"a": {"b": ROWS}}])
def test_an_array_reads_as_its_lines_would(tmp_path, value, indent):
    write_ndjson(tmp_path / "lines.ndjson", ROWS)
    expected = posts_under(tmp_path / "lines.ndjson")
    assert [post.body for post in expected] == [row["text"] for row in ROWS]
    assert read_json(tmp_path, value, indent=indent) == expected


def test_an_array_is_streamed_and_an_object_over_the_limit_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(documents, "MAX_VALUE_BYTES", 200_000)
    rows = [{"country": "US", "text": "a" * 10_000}] * 900
    assert len(read_json(tmp_path, rows)) == 900
    with pytest.raises(UserError, match="holds a JSON object of over"):
        read_json(tmp_path, {"posts": rows})


def test_a_cut_array_is_refused_without_quoting_it(tmp_path):
    (tmp_path / "a.json").write_text(json.dumps(ROWS)[:-40])
    message = refusal(tmp_path / "a.json")
    assert "is cut short" in message
    assert "ann0" not in message


@pytest.mark.parametrize("indent", [None, 1])
def test_a_saved_thread_gives_its_posts_at_every_depth(tmp_path, indent):
    deep = thing("t1", id="c", parent_id="t1_b", body="Deep", replies="")
    more = thing("more", id="d", children=["d", "e"])
    top = thing("t1", id="b", parent_id="t3_a", body="Top &amp; tail", replies=listing(deep, more))
    thread = [listing(thing("t3", id="a", title="Ask", selftext="Why?")), listing(top, more)]
    expected = [("t3_a", None, "Ask\n\nWhy?"), ("b", "t3_a", "Top & tail"), ("c", "b", "Deep")]
    for value, own in [(thread, expected), (thread[1], expected[1:]), ([thread], expected)]:
        (tmp_path / "a.json").write_text(json.dumps(value, indent=indent))
        assert [(post.id, post.parent_id, post.body) for post in read(tmp_path / "a.json")] == own


def test_replies_within_a_post_are_posts(tmp_path):
    reply = {"id": "b", "body": "Top", "replies": [{"id": "c", "body": "Deep", "replies": []}]}
    posts = read_rows(tmp_path, {"id": "a", "title": "Ask", "comments": [reply]})
    assert [(post.id, post.parent_id) for post in posts] == [("t3_a", None), ("b", "t3_a"), ("c", "b")]


@pytest.mark.parametrize(("key", "name"), [("user", "screen_name"), ("author", "id"), ("user", "username")])
def test_an_author_within_an_object_is_one_person(tmp_path, key, name):
    rows = [{"full_text": "x", key: {name: who, "followers": i}} for i, who in enumerate(["ann", "ann", "bob"])]
    first, second, third, nobody = read_rows(tmp_path, *rows, {"full_text": "x", key: None})
    assert first.author_id == second.author_id != third.author_id
    assert not nobody.has_author


def test_fields_are_found_beside_a_nested_text(tmp_path):
    rows = [{"doc": {"id": 5, "words": "Hello", "author": "ann", "place": {"country": "GB"}}}]
    (post,) = read_json(tmp_path, rows, "input.text_column=doc.words", "groups.column=doc.place.country")
    assert (post.id, post.body, post.has_author, post.label) == ("5", "Hello", True, "GB")


@pytest.mark.parametrize(
    ("speaker", "reply", "file", "wrap"),
    [("speaker", "reply_to", "speakers.json", lambda meta: {"meta": meta}), ("user", "reply-to", "users.json", dict)],
)
def test_a_convokit_corpus_has_replies_flair_and_its_speakers_fields(tmp_path, speaker, reply, file, wrap):
    meta = {"subreddit": "AskUK", "author_flair_text": "Wales", "stance": "pro"}
    rows = [
        {"id": i, speaker: who, reply: to, "text": "x", "meta": meta} for i, who, to in [(1, "a", None), (2, "b", 1)]
    ]
    write_ndjson(tmp_path / "utterances.jsonl", rows)
    (tmp_path / file).write_text(json.dumps({"a": wrap({"country": "US"}), "b": wrap({"country": "GB"})}))
    for name in ("index.json", "corpus.json", "conversations.json"):
        (tmp_path / name).write_text("{}")
    (path,) = find_inputs([str(tmp_path)])
    found = [(post.parent_id, post.subreddit, post.flair, post.label, post.has_author) for post in posts_under(path)]
    assert found == [(None, "AskUK", "Wales", "US", True), ("1", "AskUK", "Wales", "GB", True)]
    for column, labels in {
        "stance": ["pro"] * 2,
        "meta.stance": ["pro"] * 2,
        "speaker.meta.country": ["US", "GB"],
    }.items():
        assert [post.label for post in posts_under(path, f"groups.column={column}")] == labels


def test_a_list_beside_a_text_of_an_unusual_name_is_not_taken_for_the_posts(tmp_path):
    with pytest.raises(UserError, match="perhaps 'tweet'"):
        read_json(tmp_path, [{"tweet": "Off we go", "country": "US", "tags": [{"text": "travel"}, {"text": "sun"}]}])


def test_half_an_emoji_in_an_array_does_not_cost_the_file(tmp_path):
    posts = read_json(tmp_path, [{"country": "US", "text": text} for text in ("a \ud83d b", "c \ude00", "😀")])
    assert [post.body for post in posts] == ["a \ufffd b", "c \ufffd", "😀"]


@pytest.mark.parametrize("short", [1, 150])
def test_a_long_tweet_is_read_whole_however_late_it_comes(tmp_path, short):
    long = {"text": "It go…", "truncated": True, "extended_tweet": {"full_text": "It goes on"}}
    posts = read_rows(tmp_path, *[{"text": "Short", "truncated": False}] * short, long)
    assert [post.body for post in posts] == ["Short"] * short + ["It goes on"]


def test_a_threads_subreddit_and_label_are_its_comments_too(tmp_path):
    thread = {"title": "Ask", "subreddit": "tea", "country": "GB"}
    comments = [{"body": "Top", "replies": [{"body": "Deep"}]}, {"body": "Next"}]
    posts = read_json(tmp_path, thread | {"comments": comments})
    assert [(post.subreddit, post.label) for post in posts] == [("tea", "GB")] * 4
    comments[0]["country"] = "US"
    assert [post.label for post in read_json(tmp_path, thread | {"comments": comments})] == ["GB", "US", None, None]


@pytest.mark.parametrize(
    "about", [{"description": "What we found last year"}, {"channel": {"topic": "Say it all here"}}]
)
def test_a_list_of_posts_wins_over_words_about_it(tmp_path, about):
    assert [post.body for post in read_json(tmp_path, about | {"messages": ROWS})] == [row["text"] for row in ROWS]
