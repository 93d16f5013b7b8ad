"""One row of each post, from a few copies."""

from datetime import UTC, datetime

from pyspark.sql import functions as F

from isogloss.pipeline import merging

NOON = datetime(2020, 5, 1, 12, tzinfo=UTC)
REDDITS = {"subreddit": "europe", "parent_id": "t3_s", "created_at": NOON, "author_id": "ann"}


def test_copies_become_one_and_namesakes_stay_apart(job):
    review = {"id": "t3_1", "created_at": NOON}
    copies = [
        REDDITS | {"id": "edited", "body": "first", "source": "a"},
        REDDITS | {"id": "edited", "body": "second", "source": "b"},
        {"id": "edited", "body": "first", "source": "0"},
        REDDITS | {"id": "gone", "body": "regretted", "source": "a"},
        REDDITS | {"id": "gone", "body": "[deleted]", "source": "b"},
        REDDITS | {"id": "held", "body": "filtered", "source": "a"},
        REDDITS | {"id": "held", "body": "[removed]", "source": "crawl"},
        REDDITS | {"id": "once", "body": "alone", "source": "b"},
        # Two exports of titled reviews, each numbered from 1.
        review | {"author_id": "bob", "body": "Fine. A good stay.", "source": "a"},
        review | {"author_id": "cat", "body": "Poor. A bad stay.", "source": "b"},
    ]
    posts = job.tables.frame("comments", copies)
    deletions = posts.where(F.col("body").startswith("[")).select("id", "created_at", "body")
    posts = merging.without_deleted_text(posts, deletions)
    posts = posts.withColumns({"is_wanted": F.lit(True), "is_forgotten": F.lit(False)})
    judged = merging.with_outcomes(posts, merging.tangled_ids(posts, deletions.limit(0))).collect()
    assert {row.id: (row.body, row.source) for row in judged if row.outcome == "kept"} == {
        "edited": ("first", "a"),
        "gone": ("[deleted]", "a"),
        "held": ("[removed]", "crawl"),
        "once": ("alone", "b"),
        "t3_1": ("Fine. A good stay.", "a"),
        "t3_1~2": ("Poor. A bad stay.", "b"),
    }
    assert sum(row.outcome == "duplicate" for row in judged) == 4
