"""Cleaning that is carried over from one run to the next."""

from dataclasses import replace

from isogloss.config.loading import load_settings
from isogloss.pipeline.erasure.forgetting import forget
from isogloss.pipeline.stages.sentences import pieces
from support import everything_stored

POST = f"{pieces.OF_POST}, body string, is_bot boolean, is_markdown boolean"


def test_only_new_and_changed_posts_are_cleaned_and_no_old_text_stays(job, monkeypatch):
    given, mapped = [], pieces.mapped_batches
    monkeypatch.setattr(
        pieces, "mapped_batches", lambda job, rows, *more: given.append(rows) or mapped(job, rows, *more)
    )

    def cleaned(job, **bodies):
        rows = [(name, "ann", "target", None, 0, body, False, True) for name, body in bodies.items()]
        found = pieces.pieces_of(job, job.spark.createDataFrame(rows, POST)).select("comment_id", "text", "token_count")
        return sorted(row.comment_id for row in given.pop().collect()), sorted(map(tuple, found.dropna().collect()))

    one, two = "This post has stayed.", "I regret this one. And this one too."
    assert cleaned(job, a=one, b=two, c="That post is left out.")[0] == ["a", "b", "c"]
    assert cleaned(job, a=one, b="[deleted]", d="Here is a new one, too.") == (
        ["b", "d"],
        [("a", one, 5), ("d", "Here is a new one, too.", 8)],
    )
    stored = everything_stored(job.workspace.carryover)
    assert ("stayed" in stored, "regret" in stored, "left out" in stored) == (True, False, False)

    assert cleaned(replace(job, settings=load_settings(overrides=["sentences.min_words=5"])), a=one) == (["a"], [])
    forget(job, ["somebody"], [])
    assert not job.workspace.carryover.exists()
