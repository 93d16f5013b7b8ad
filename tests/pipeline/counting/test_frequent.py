"""A corpus that changes from run to run, against counting all of its runs in plain Python."""

import random
from collections import Counter
from dataclasses import replace

import pytest

from isogloss.config.loading import load_settings
from isogloss.pipeline.counting import frequent
from isogloss.workspace.delta import Origin

MOST = 40


def texts_of(seed, count):
    rng, words = random.Random(seed), [f"w{number}" for number in range(60)]
    return [" ".join(rng.choices(words, [1 / rank**1.5 for rank in range(1, 61)], k=8)) for _ in range(count)]


def expected(texts):
    found, needed = {}, 5
    for length in range(1, 6):
        runs = Counter(" ".join(text.split()[at : at + length]) for text in texts for at in range(9 - length))
        while sum(count >= needed for count in runs.values()) > MOST:
            needed += 1
        found |= {run: count for run, count in runs.items() if count >= needed}
    return found


@pytest.fixture
def counted(job, monkeypatch):
    """Checks the runs of some texts, and gives the numbers of sentences that were searched for them."""
    job = replace(job, settings=load_settings(overrides=[f"scoring.max_runs={MOST}"]))
    searched, search = [], frequent.counted_runs
    monkeypatch.setattr(frequent, "CARRIED_FROM", 0)
    monkeypatch.setattr(
        frequent, "counted_runs", lambda rows, *more: searched.append(rows.count()) or search(rows, *more)
    )

    def count(texts):
        searched.clear()
        rows = [
            {"sentence_id": f"{at}", "author_id": f"{at}", "side": ["target", "reference"][at % 2], "text": text}
            | {"token_count": 8}
            for at, text in enumerate(texts)
        ]
        job.tables.stage_replacement("sentences", rows, Origin(metrics={"target sentences": len(rows)}))
        runs = frequent.frequent_runs(job, job.tables.read("sentences")).collect()
        assert {run.expression: run.target_count + run.reference_count for run in runs} == expected(texts)
        return searched

    return count


def test_only_added_sentences_are_searched_and_a_new_run_is_found(counted):
    old = texts_of(0, 2000)
    assert counted(old) == [2000]
    grown = [*old, *texts_of(1, 30), *["a b c d e w0 w0 w59"] * 70]
    assert "a b c d e" in expected(grown)
    assert counted(grown) == [100]


@pytest.mark.slow
def test_a_corpus_is_counted_anew_once_it_has_shrunk_grown_much_or_used_up_the_slack(counted):
    texts = texts_of(0, 1500)
    counted(texts)
    assert counted(texts[:1000]) == [1000]
    assert counted(texts[:1020]) == [20]
    assert counted(texts) == [1500]
    # So many different runs, each so often, that the bounds say nothing of the rarer ones.
    texts += [" ".join(f"x{number}y{place}" for place in range(8)) for number in range(11)] * 30
    assert counted(texts)[:2] == [330, 1830]


@pytest.mark.slow
def test_marks_take_no_room_from_expressions(job):
    job = replace(job, settings=load_settings(overrides=["scoring.max_runs=3"]))
    texts = [*[*"!?#$%&*+-"] * 9, *["hello"] * 9, *["rare"] * 5]
    rows = [
        {"author_id": f"{at}", "side": ["target", "reference"][at % 2], "text": text, "token_count": 1}
        for at, text in enumerate(texts)
    ]
    assert sorted(
        run.expression for run in frequent.frequent_runs(job, job.tables.frame("sentences", rows)).collect()
    ) == ["hello", "rare"]
