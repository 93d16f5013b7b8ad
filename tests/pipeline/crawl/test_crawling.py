"""The crawl command, with real PRAW against a loopback server."""

import shutil
import subprocess
import sys
from itertools import chain, repeat

import pandas as pd
import pytest
from deltalake import DeltaTable

from fake_reddit import CLIENT_ID, CLIENT_SECRET, TOKEN, listing
from isogloss.corpus.privacy import pseudonym
from isogloss.corpus.reddit.client import connect
from isogloss.corpus.reddit.crawler import Crawler
from isogloss.errors import UserError
from isogloss.pipeline.crawl.crawling import Crawl
from isogloss.workspace.folder import Workspace
from support import JOBS, everything_stored, read_table, set_options, stored_id, write_ndjson

pytestmark = pytest.mark.usefixtures("spark")
PLACES = set_options(["crawl.subreddits=[europe, AskUK, canada, polandball]"])
NAMES = ["ann_1", "bob_2", "cat_3", "dan_4", "eve_5"]


@pytest.fixture
def site(reddit):
    """Ann is American, Bob and Dan are British, Cat's flair tells nothing, and Eve has none."""
    top = reddit.submit("europe", "ann_1", "ann asks", "Ohio")
    by_bob = reddit.reply(top, "bob_2", "bob answers u/ann_1", "Wales")
    reddit.reply(reddit.reply(reddit.reply(by_bob, "cat_3", "cat chats", "Tea"), "ann_1", "ann chats"), "bob_2", "deep")
    reddit.reply(top, "eve_5", "eve chats")
    reddit.reply(top, "dan_4", "dan answers", author_flair_css_class="UKGB")
    reddit.reply(reddit.submit("AskUK", "bob_2", "bob asks", "Leeds"), "ann_1", "ann answers")
    elsewhere = reddit.submit("pics", "eve_5", "eve's picture")
    reddit.reply(reddit.reply(elsewhere, "dan_4", "dan's remark"), "ann_1", "ann's remark")
    reddit.faults |= {"/r/canada": repeat(403), "/r/polandball": repeat(404), "/user/dan_4": repeat(403)}
    return reddit


def by_text(reddit, text):
    return next(name for name, post in reddit.posts.items() if text in (post.get("body"), post.get("title")))


def author_id(out, name):
    return pseudonym(Workspace(out).secret(), name)


def test_a_crawl_feeds_run_adds_only_what_is_new_and_forgets_what_is_deleted(site, isogloss, tmp_path):
    out = tmp_path / "out"
    first = isogloss("crawl", "--out", out, *PLACES)
    assert first.code == 0, first.err
    assert "r/canada: private, banned" in first.err
    assert "1 of the authors: private, banned, suspended" in first.err
    assert "1  'Tea' in 'europe': no place named" in first.err
    texts = {"ann asks", "ann chats", "ann answers", "ann's remark", "bob asks", "bob answers u/[user]", "deep"}
    assert set(read_table(out, "comments").body) == texts | {"dan answers"}

    assert "ingest: up to date" in isogloss("run", "--out", out, "--until", "authors").err
    authors = read_table(out, "authors").set_index("author_id")
    # Ann's reply to Dan counts, though his remark itself was never stored.
    assert authors.loc[author_id(out, "ann_1")].tolist() == ["US", "target", 2, 2, 1.0]
    assert authors.country[author_id(out, "dan_4")] == "GB"

    site.requests.clear()
    site.reply(by_text(site, "bob asks"), "bob_2", "bob adds")
    site.reply(by_text(site, "eve's picture"), "ann_1", "ann adds")
    site.delete(by_text(site, "ann's remark"))
    site.delete(by_text(site, "eve chats"))
    site.posts[by_text(site, "dan answers")]["author"] = "[deleted]"
    dan = author_id(out, "dan_4")
    second = isogloss("crawl", "--out", out, "--recheck", *PLACES)
    assert second.code == 0, second.err
    assert site.paths("^/comments") == [f"/comments/{by_text(site, 'bob asks')[3:]}/"]
    assert set(read_table(out, "comments").body) == texts - {"ann's remark"} | {"bob adds", "ann adds"}

    stored = everything_stored(out)
    assert "cat chats" in stored
    assert [text for text in ("ann's remark", "eve chats", "dan answers", "UKGB", dan) if text in stored] == []
    public = stored + first.err + second.err
    assert [word for word in (*NAMES, CLIENT_ID, CLIENT_SECRET, TOKEN) if word in public] == []


@pytest.mark.slow
def test_a_crawl_that_meets_faults_and_kills_ends_as_an_undisturbed_one(site, isogloss, tmp_path):
    calm, rough = tmp_path / "calm", tmp_path / "rough"
    assert isogloss("crawl", "--out", calm, *PLACES).code == 0
    rough.mkdir()
    shutil.copy(calm / "secret.key", rough)
    site.requests.clear()

    def kill():
        process.kill()
        return 500

    site.faults |= {
        "/r/europe": iter([(429, {"retry-after": "1"}, {}), 503]),
        "/_/": iter([(200, {}, [listing([]), listing([])])]),
        "morechildren": iter([502]),
        # Ann's history and Bob's are read in one order or the other, and the second is cut short.
        "/submitted": iter([None, kill]),
    }
    command = [sys.executable, JOBS / "crawl.py", "--out", rough, *PLACES]
    # Spark's event log holds its settings and every query.
    events = ["spark.eventLog.enabled=true", f"spark.eventLog.dir={tmp_path}", "spark.eventLog.compress=false"]
    command += set_options(["crawl.commit_seconds=0", *events])
    process = subprocess.Popen([*command, "-v"], stderr=subprocess.PIPE, text=True)
    logged = process.communicate()[1]
    assert process.returncode == -9, logged
    public = logged + everything_stored(tmp_path)
    assert '"spark.app.name":"isogloss"' in public
    assert [word for word in (*NAMES, CLIENT_ID, CLIENT_SECRET, TOKEN) if word in public] == []

    site.requests.clear()
    assert isogloss("crawl", "--out", rough, *PLACES).code == 0
    assert (len(site.paths("^/comments")), len(site.paths("/submitted"))) == (0, 1)
    for name in ("crawled", "crawl_log", "comments", "flairs", "inputs", "metrics"):
        tables = [read_table(out, name) for out in (calm, rough)]
        pd.testing.assert_frame_equal(*(table.sort_values(list(table), ignore_index=True) for table in tables))


@pytest.mark.slow
def test_the_cap_is_reported_and_dumps_and_the_crawl_share_their_authors(reddit, isogloss, tmp_path, monkeypatch):
    out, dump = tmp_path / "out", tmp_path / "RC_2016-06.ndjson"
    top = reddit.submit("europe", "ann_1", "ann asks", "Ohio")
    replies = [reddit.reply(reddit.submit("pics", "eve_5", "a picture"), "ann_1", f"text {i}") for i in range(1001)]
    for number in range(1000):
        reddit.submit("europe", "[deleted]", f"question {number}")
    reddit.posts[top] = reddit.posts.pop(top)
    stranger = reddit.reply(top, "eve_5", "gone")
    reddit.delete(stranger)
    # Under the last id Reddit has a deleted post of another time.
    filed = [reddit.posts[replies[-1]], {"id": "old", "body": "ann of old"}, {"id": stranger[3:], "body": "ann's own"}]
    write_ndjson(dump, [{"author": "Ann_1", "subreddit": "pics", "created_utc": 1.4e9} | row for row in filed])
    assert "no row has flair" in isogloss("run", dump, "--out", out, "--until", "ingest").err
    reddit.faults["^/comments"] = chain([None], repeat(404))

    result = isogloss("crawl", "--out", out, "--set", "crawl.subreddits=[europe]")
    assert "r/europe: hit Reddit's cap of 1,000 items" in result.err
    assert "1 of the authors: hit Reddit's cap of 1,000 items" in result.err
    assert isogloss("run", dump, "--out", out, "--until", "ingest").code == 0
    inputs = read_table(out, "inputs").set_index("source")
    assert inputs[["kept", "duplicate"]].T.to_dict("list") == {str(dump): [3, 0], "crawl": [1000, 1]}

    reddit.faults["/r/europe"] = repeat(403)
    reddit.delete(replies[-1])
    result = isogloss("crawl", "--out", out, "--recheck", "--set", "crawl.subreddits=[europe]")
    assert (result.code, result.err.splitlines()[-1][:36]) == (2, "isogloss: No subreddit could be read")
    assert "rechecked 1,003 of 1,003 posts; Reddit showed 1,001" in result.err
    comments = read_table(out, "comments")
    assert {"ann of old", "ann's own"} < set(comments.body)
    assert (len(comments), stored_id(replies[-1]) in set(comments.id)) == (1002, False)


def test_threads_that_always_fail_stop_one_crawl_and_not_the_next(reddit, job):
    threads = [reddit.submit("europe", "ann_1", f"question {number}") for number in range(7)]
    reddit.faults[f"^/comments/(?!{threads[0][3:]})"] = repeat(409)
    crawler = Crawler(connect(), b"secret")
    with pytest.raises(UserError, match=r"keeps failing \(status 409\)"):
        Crawl(job, crawler).fetch(["europe"])
    Crawl(job, crawler).fetch(["europe"])
    assert read_table(job.workspace.root, "crawled").id.tolist() == threads[:1]


@pytest.mark.slow
def test_a_crawl_writes_only_its_own_rows_of_comments(reddit, isogloss, tmp_path):
    out, crawl = tmp_path / "out", set_options(["crawl.subreddits=[europe]", "crawl.max_authors=0"])
    old = {"author": "Ann_1", "subreddit": "europe", "created_utc": 1.4e9, "author_flair_text": "Ohio"}
    dump = write_ndjson(tmp_path / "RC_2016-06.ndjson", [old | {"id": f"x{n}", "body": "of old"} for n in range(50)])
    assert isogloss("run", dump, "--out", out, "--until", "ingest").code == 0
    for number in (1, 2):
        before = set(DeltaTable(out / "tables/comments").file_uris())
        reddit.submit("europe", "ann_1", f"question {number}", "Ohio")
        assert isogloss("crawl", "--out", out, *crawl).code == 0
        (added,) = before ^ set(DeltaTable(out / "tables/comments").file_uris())
        assert pd.read_parquet(added).body.tolist() == [f"question {number}"]
    assert len(read_table(out, "comments")) == 52


@pytest.mark.slow
def test_a_removed_post_loses_its_text_and_returns(reddit, isogloss, tmp_path):
    out, dump = tmp_path / "out", tmp_path / "RC_2016-06.ndjson"
    top = reddit.submit("europe", "ann_1", "crawled text", "Ohio")
    filed = reddit.reply(reddit.submit("pics", "eve_5", "a picture"), "ann_1", "filed text")
    write_ndjson(dump, [reddit.posts[filed], reddit.posts[reddit.reply(top, "ann_1", "stays", "Ohio")]])
    crawl = ["crawl", "--out", out, "--recheck", *set_options(["crawl.subreddits=[europe]", "crawl.max_authors=0"])]
    assert isogloss("run", dump, "--out", out, "--until", "ingest").code == 0
    assert isogloss(*crawl).code == 0

    standing = {name: dict(reddit.posts[name]) for name in (top, filed)}
    reddit.posts[top]["removed_by_category"] = "automod_filtered"
    reddit.posts[filed] |= {"author": "[deleted]", "body": "[removed]"}
    assert "removed on Reddit: 2" in isogloss(*crawl).err
    assert isogloss("run", "--out", out, "--redo", "ingest", "--until", "ingest").code == 0
    assert [text for text in ("crawled text", "filed text") if text in everything_stored(out)] == []

    reddit.posts |= standing
    assert isogloss(*crawl).code == 0
    comments = read_table(out, "comments")
    assert (sorted(comments.body), comments.author_id.nunique()) == (["crawled text", "filed text", "stays"], 1)


@pytest.mark.parametrize(
    ("overrides", "message"),
    [
        ([], "no Reddit credentials"),
        (["crawl.subreddits=[u_ann_1]"], "and no profiles"),
        (["crawl.subreddits=[../user/ann]"], "names of subreddits"),
        (["groups.by=column", "groups.column=country"], "no column to group by"),
    ],
)
def test_a_mistake_is_caught_before_any_request(reddit, isogloss, monkeypatch, tmp_path, overrides, message):
    monkeypatch.delenv("praw_client_id")
    result = isogloss("crawl", "--out", tmp_path / "out", *set_options(overrides))
    assert (result.code, result.err.count("\n"), reddit.requests) == (2, 1, [])
    assert message in result.err
    assert not (tmp_path / "out").exists()
