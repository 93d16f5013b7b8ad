"""What is barred and what is withheld, on a few stored rows."""

from datetime import UTC, datetime

from isogloss.pipeline.erasure import tombstones
from isogloss.pipeline.erasure.forgetting import PostKey, forget, withhold
from isogloss.workspace.delta import Origin
from support import everything_stored, read_table

NOON = datetime(2020, 5, 1, 12, tzinfo=UTC)
REDDITS = {"subreddit": "europe", "parent_id": "t3_s", "created_at": NOON}


def store(job, rows):
    job.tables.stage_replacement("comments", rows, Origin("stored"))
    job.tables.commit()


def test_tombstones_bar_the_same_posts_in_any_later_guise_and_no_others(job):
    stored = [
        REDDITS | {"id": "c1", "author_id": "bob", "body": "by bob"},
        {"id": "5", "author_id": "ann", "body": "fifth of one export", "line": 6},
        {"id": "5~2", "author_id": "cat", "body": "fifth of another", "line": 6},
        {"id": "d1gest", "author_id": "nobody", "body": "with no id", "line": 9},
    ]
    store(job, stored)
    assert forget(job, ["bob"], [PostKey("5"), PostKey("d1gest"), PostKey("never")])[:2] == (3, 1)
    assert not forget(job, [], [PostKey("5")]).was_needed
    assert read_table(job.workspace.root, "comments").id.tolist() == ["5~2"]

    later = [
        *stored,
        REDDITS | {"id": "c1", "author_id": "deleted since", "body": "by bob, nameless"},
        REDDITS | {"id": "c2", "author_id": "bob", "body": "new by bob"},
        REDDITS | {"id": "never", "author_id": "eve", "body": "barred ahead"},
        {"id": "an0ther", "author_id": "nobody else", "body": "with no id", "line": 9},
        {"id": "5", "author_id": "dan", "body": "fifth of a third", "line": 6},
        REDDITS | {"id": "c3", "author_id": "eve", "parent_id": "c1", "body": "> by bob\n\nno"},
    ]
    left = tombstones.marked(job.tables, job.tables.frame("comments", later)).where("not is_forgotten").collect()
    assert sorted(row.body for row in left) == ["> [deleted]\n\nno", "fifth of a third", "fifth of another"]


def test_a_removed_post_is_erased_and_not_barred(job):
    own_numbering = {"id": "c1", "author_id": "bob", "body": "another c1"}
    store(job, [own_numbering, REDDITS | {"id": "c1~2", "author_id": "ann", "body": "filtered"}])
    withhold(job, [PostKey("c1", int(NOON.timestamp()))])
    root = job.workspace.root
    assert read_table(root, "comments").body.tolist() == ["another c1"]
    assert read_table(root, "crawled")[["id", "author_id", "body"]].values.tolist() == [["c1", "ann", "[removed]"]]
    assert ("filtered" in everything_stored(root), job.tables.state("forgotten")) == (False, None)


def test_an_author_is_found_in_an_old_version_alone(job):
    for author in ("ann", "bob"):
        store(job, [{"id": author, "author_id": author, "body": f"by {author}"}])
    assert "Other traces are gone" in forget(job, ["ann"], []).in_words()
    assert ["by ann" in everything_stored(job.workspace.root), len(read_table(job.workspace.root, "comments"))] == [
        False,
        1,
    ]
