"""Real PRAW against a loopback server."""

from itertools import repeat

import pytest

from fake_reddit import CLIENT_SECRET, listing
from isogloss.corpus.privacy import pseudonym
from isogloss.corpus.reddit.client import FailedError, UnavailableError, connect
from isogloss.corpus.reddit.crawler import Crawler
from isogloss.errors import UserError
from support import stored_id

SECRET = b"secret"
ANN = pseudonym(SECRET, "ann_1")


@pytest.fixture
def crawler(reddit):
    return Crawler(connect(), SECRET)


@pytest.fixture
def thread(reddit):
    """Wide and deep enough for both kinds of "more"."""
    top = parent = reddit.submit("europe", "ann_1", "A title")
    for depth in range(8):
        parent = reddit.reply(parent, f"deep_{depth}", f"level {depth}")
    for place in range(4):
        reddit.reply(reddit.reply(top, f"wide_{place}", f"sibling {place}"), "ann_1", f"answer {place}")
    return top


def bodies(visit):
    return sorted(crawled.post.body for crawled in visit.posts)


def test_a_thread_is_read_whole_with_each_replys_parent_author(reddit, crawler, thread):
    visit = crawler.thread(thread)
    authors = {name: pseudonym(SECRET, post["author"]) for name, post in reddit.posts.items()}
    expected = {stored_id(name): (authors[name], authors.get(p.get("parent_id"))) for name, p in reddit.posts.items()}
    assert {post.id: (post.author_id, parent) for post, parent, _ in visit.posts} == expected
    assert visit.outcome == "done"
    assert (len(reddit.paths("morechildren")), len(reddit.paths("/_/"))) == (1, 3)


def test_text_is_not_unescaped_and_flair_comes_in_three_forms(reddit, crawler):
    top = reddit.submit("europe", "ann_1", "Type &amp; or u/bob_2", "Ohio", author_flair_css_class="UNSA")
    reddit.reply(top, "bob_2", "> hi", author_flair_richtext=[{"e": "emoji", "a": ":flag-ca:"}])
    posts = [(post.body, post.flair, post.css_class) for post, _, _ in crawler.thread(top).posts]
    assert posts == [("Type &amp; or u/[user]", "Ohio", "UNSA"), ("> hi", ":flag-ca:", None)]


def test_a_branch_that_fails_costs_only_itself(reddit, crawler, thread):
    # With no comment in the answer, PRAW raises a bare AssertionError.
    reddit.faults["/_/"] = repeat((200, {}, [listing([]), listing([])]))
    visit = crawler.thread(thread)
    assert visit.outcome == "partial"
    assert [body for body in bodies(visit) if "level" in body] == ["level 0", "level 1", "level 2"]
    assert len(visit.posts) == len(reddit.posts) - 5


def test_a_comment_that_comes_twice_is_kept_once(reddit, crawler, thread):
    again = reddit.reply(thread, "late_1", "hidden")
    things = [{"kind": "t1", "data": post | {"replies": ""}} for post in list(reddit.posts.values())[1:]]
    reddit.faults["morechildren"] = iter([(200, {}, {"json": {"errors": [], "data": {"things": things}}})])
    ids = [crawled.post.id for crawled in crawler.thread(thread).posts]
    assert sorted(ids) == sorted(map(stored_id, reddit.posts))
    assert stored_id(again) in ids


@pytest.mark.parametrize(
    ("answer", "seconds"),
    [
        ((429, {"retry-after": "1"}, {}), 1),
        ((429, {"retry-after": "0.3"}, {}), 0.3),
        ((503, {"retry-after": "x"}, {}), 0),
    ],
)
def test_a_refusal_is_waited_out(reddit, crawler, thread, answer, seconds):
    reddit.faults["/new"] = iter([answer])
    assert list(crawler.listing("europe", 10).threads) == [thread]
    first, second = (time for path, time in reddit.requests if "/new" in path)
    assert second - first >= seconds


def test_a_spent_rate_limit_holds_back_the_next_request(reddit, crawler, thread):
    reddit.limit_headers = {"x-ratelimit-remaining": "0.0", "x-ratelimit-used": "1000", "x-ratelimit-reset": "1"}
    crawler.listing("europe", 10)
    crawler.listing("europe", 10)
    assert reddit.requests[-1][1] - reddit.requests[-2][1] >= 1


def test_more_server_errors_than_praw_bears_are_survived_and_endless_ones_name_nobody(reddit, crawler, thread, caplog):
    reddit.faults["/user/"] = iter([500, 502, 503, 504])
    assert len(crawler.history(ANN, [thread], None).posts) == 5
    reddit.faults["/user/"] = repeat(500)
    with pytest.raises(FailedError, match=r"^status 500$"):
        crawler.history(ANN, [thread], None)
    assert "ann_1" not in caplog.text


@pytest.mark.parametrize("status", [302, 403, 404, 451])
def test_a_closed_subreddit_or_profile_is_unavailable(reddit, crawler, thread, status):
    reddit.faults["/new|/user/"] = repeat(status)
    with pytest.raises(UnavailableError):
        crawler.listing("europe", 10)
    with pytest.raises(UnavailableError):
        crawler.history(ANN, [thread], None)


def test_a_history_stops_at_what_is_known_and_tells_of_the_cap(reddit, crawler):
    top = reddit.submit("pics", "bob_2", "A title")
    own = [reddit.reply(top, "ann_1", f"text {i}") for i in range(1005)]
    reddit.delete(own[0])
    visit = crawler.history(ANN, list(map(stored_id, own[:2])), None)
    assert (visit.outcome, len(visit.posts)) == ("capped", 1000)
    assert {crawled.parent_author_id for crawled in visit.posts} == {pseudonym(SECRET, "bob_2")}

    reddit.reply(top, "ann_1", "new")
    reddit.requests.clear()
    later = crawler.history(ANN, [stored_id(own[1])], visit.newest_at)
    assert (later.outcome, bodies(later)) == ("done", ["new", "text 1004"])
    assert len(reddit.paths("/comments")) == 1
    with pytest.raises(UnavailableError):
        crawler.history(ANN, [stored_id(own[0]), top], None)


def test_credentials_may_stand_in_praw_ini_and_wrong_ones_are_not_shown(reddit, monkeypatch, tmp_path):
    monkeypatch.delenv("praw_client_secret")
    (tmp_path / "praw.ini").write_text(f"{reddit.praw_ini()}client_secret={CLIENT_SECRET}\n")
    assert Crawler(connect(), SECRET).listing("europe", 10).threads == {}
    monkeypatch.setenv("praw_client_secret", "mistyped-3")
    with pytest.raises(UserError, match="refused the credentials") as error:
        Crawler(connect(), SECRET).listing("europe", 10)
    assert "mistyped" not in str(error.value)
