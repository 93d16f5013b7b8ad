"""The recheck in turns, with real PRAW against a loopback server."""

from itertools import chain, repeat

import pytest

from isogloss.corpus.reddit.client import connect
from isogloss.corpus.reddit.crawler import Crawler
from isogloss.pipeline.crawl import recheck, turns
from support import stored_id


@pytest.fixture
def stored(reddit, job, monkeypatch):
    """Ten authors with four comments each. Gives the ids, those that Reddit is asked about, and those to erase."""
    top, crawler, asked, erased = reddit.submit("europe", "ann_1", "a question"), Crawler(connect(), b"secret"), [], []
    ids = [stored_id(reddit.reply(top, f"user_{number % 10}", "an answer")) for number in range(40)]
    job.tables.stage_addition("crawled", [post._asdict() for post in crawler.current(ids).values()])
    job.tables.commit()
    current = crawler.current
    monkeypatch.setattr(crawler, "current", lambda wanted: asked.extend(wanted) or current(wanted))
    monkeypatch.setattr(recheck, "_erase", lambda job, authors, deleted, removed: erased.extend(k.id for k in deleted))
    monkeypatch.setattr(turns, "POSTS_IN_A_STRETCH", 8)
    return crawler, ids, asked, erased


def test_each_recheck_goes_on_where_the_last_ended_or_reddit_failed(reddit, job, stored):
    crawler, ids, asked, _ = stored
    recheck.recheck(job, crawler, 16)
    first = set(asked)
    assert len(asked) == 16
    reddit.faults["/api/info"] = chain([None], repeat(409))
    recheck.recheck(job, crawler, 16)
    del asked[24:], reddit.faults["/api/info"]
    recheck.recheck(job, crawler, 20)
    assert sorted(asked[:40]) == sorted(ids)
    assert len(first & set(asked[40:])) == 4


def test_a_killed_recheck_keeps_what_it_has_found(reddit, job, stored, monkeypatch):
    crawler, ids, asked, erased = stored
    for post_id in ids[:10]:
        reddit.delete(f"t1_{post_id}")
    current = crawler.current

    def until_killed(wanted):
        if len(asked) == 24:
            raise KeyboardInterrupt
        return current(wanted)

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(crawler, "current", until_killed)
        recheck.recheck(job, crawler)
    recheck.recheck(job, crawler)
    assert (sorted(asked), sorted(erased)) == (sorted(ids), sorted(ids[:10]))
    assert not job.workspace.recheck_verdicts.exists()
