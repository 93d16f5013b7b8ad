"""What the recheck makes of Reddit's answers, with real PRAW against a loopback server."""

from itertools import chain, repeat

import pytest

from fake_reddit import listing
from isogloss.corpus.privacy import pseudonym
from isogloss.corpus.reddit.client import connect
from isogloss.corpus.reddit.crawler import Crawler
from isogloss.pipeline.crawl.verdicts import Stored, judge
from support import stored_id

EMPTY = (200, {}, listing([]))


@pytest.fixture
def crawler(reddit):
    return Crawler(connect(), b"secret")


def as_stored(crawler, names):
    posts = crawler.current(map(stored_id, names)).values()
    return [Stored(p.id, int(p.created_at.timestamp()), p.author_id, p.subreddit, True, True, False) for p in posts]


def thread(reddit, subreddit, size):
    top = reddit.submit(subreddit, "ann_1", "a question")
    return [top, *(reddit.reply(top, f"user_{number % 7}", "an answer") for number in range(size - 1))]


@pytest.mark.parametrize(
    "trouble", ["an empty answer", "gone private", "half private", "half private, of no known subreddit"]
)
def test_silence_erases_nothing(reddit, crawler, trouble):
    names = thread(reddit, "europe", 500) + thread(reddit, "closed", 500)
    stored = as_stored(crawler, names)
    if trouble == "an empty answer":
        reddit.faults["/api/info"] = iter([None, EMPTY])
    elif trouble == "gone private":
        reddit.faults["/api/info"] = chain([None], repeat(EMPTY))
    else:
        reddit.posts = {name: reddit.posts[name] for name in names[:500]}
    if "no known" in trouble:
        stored = [post._replace(subreddit=None) for post in stored]
    verdicts = judge(stored, crawler.current)
    assert (verdicts.asked, verdicts.deleted, verdicts.removed, verdicts.closed_accounts) == (1000, set(), set(), set())
    assert verdicts.shown == {"an empty answer": 1000, "gone private": 100}.get(trouble, 500)


def test_only_its_author_deletes_a_post_for_good(reddit, crawler):
    top = reddit.submit("europe", "ann_1", "stands")
    changes = {
        "link": {"author": "[deleted]"},
        "withdrawn": {"removed_by_category": "deleted"},
        "moderated": {"removed_by_category": "moderator"},
        "filtered": {"removed_by_category": "automod_filtered"},
    }
    names = {text: reddit.submit("europe", f"{text}_1", text) for text in changes}
    replies = {
        "deleted": {"author": "[deleted]", "body": "[deleted]"},
        "closed": {"author": "[deleted]"},
        "banned": {"author": "[deleted]", "body": "[ Removed by Reddit ]"},
        "renumbered": {"body": "[deleted]", "created_utc": 1.5e9},
        "omitted": {},
        "back": {},
    }
    names |= {text: reddit.reply(top, f"{text}_1", text) for text in replies}
    stored = as_stored(crawler, [top, *names.values()])
    stored[-1] = stored[-1]._replace(was_removed=True)
    for text, change in (changes | replies).items():
        reddit.posts[names[text]] |= change
    del reddit.posts[names["omitted"]]

    verdicts, text_of = judge(stored, crawler.current), {stored_id(name): text for text, name in names.items()}
    assert {text_of[key.id] for key in verdicts.deleted} == {"link", "withdrawn", "deleted", "closed"}
    assert {text_of[key.id] for key in verdicts.removed} == {"moderated", "filtered", "banned", "omitted"}
    assert [text_of[post_id] for post_id in verdicts.returned] == ["back"]
    assert verdicts.closed_accounts == {pseudonym(b"secret", "closed_1")}
