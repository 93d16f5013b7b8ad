"""From input files to sides: what is refused before Spark, what ingest says, and what stops the later stages."""

import json
from types import SimpleNamespace

import pytest

from isogloss.config.loading import load_settings
from isogloss.corpus import census
from isogloss.errors import UserError
from isogloss.pipeline import sources
from isogloss.pipeline.spark.tables import Origin
from isogloss.pipeline.stages.sentences import checked_drops
from isogloss.workspace.stamps import digest
from support import BY_COUNTRY_COLUMN, everything_stored, read_table, set_options, write_ndjson

BY_COLUMN = load_settings(overrides=BY_COUNTRY_COLUMN)


def labelled(path, *labels):
    write_ndjson(path, [{"text": "x", "country": label} for label in labels])
    return path


def test_a_side_that_matches_nothing_is_refused_only_where_that_is_sure(tmp_path, monkeypatch):
    one, other = labelled(tmp_path / "a.json", "US", "UK", "UK"), labelled(tmp_path / "b.json", "GB")
    with pytest.raises(UserError, match=r"reference side .* is empty: .* the values seen are 'UK', 'US'"):
        sources.check_sides(BY_COLUMN, [one], needs_both=True)
    with pytest.raises(UserError, match="the values seen are 'DE'"):
        sources.check_sides(BY_COLUMN, [labelled(tmp_path / "c.json", "DE")], needs_both=False)
    sources.check_sides(BY_COLUMN, [one], needs_both=False)
    sources.check_sides(BY_COLUMN, [one, other], needs_both=True)
    sources.check_sides(BY_COLUMN, [one, tmp_path / "gone.json"], needs_both=True)
    monkeypatch.setattr(census, "MAX_ROWS", 2)
    sources.check_sides(BY_COLUMN, [one], needs_both=True)


@pytest.mark.parametrize(("name", "label"), [("a.csv", []), ("au.txt", ["au"])])
def test_a_gone_file_of_the_first_reader_keeps_its_rows(tmp_path, name, label):
    name = str(tmp_path / name)
    reading = [{"text_column": None, "encoding": "utf-8-sig", "day_first": None}, BY_COLUMN.groups.selection, *label]
    record = {"stamp": "s", "key": digest(name, "s", reading, b"key".hex(), 1), "missed": False, "counts": {"kept": 2}}
    workspace = SimpleNamespace(secret=lambda: b"key")
    settings = load_settings(overrides=[*BY_COUNTRY_COLUMN, "input.encodings.other.csv=cp1252"])
    for _ in range(2):
        tables = SimpleNamespace(origin=lambda table, record=record: Origin(sources={name: record}))
        (source,) = sources.gather(workspace, tables, settings, [], only=False, afresh=False)
        assert (source.counts, source.revision) == ({"kept": 2}, 1)
        record = source.record(source.counts, missed=False)


@pytest.mark.parametrize(
    ("tallies", "unrepeated", "kept", "message"),
    [
        (
            [("not English", "Spanish", 50, 9), ("not English", "Galician", 10, 1)],
            40,
            40,
            r"60 of its 100 sentences, as 'not English' \(mostly Spanish\)",
        ),
        ([("too short", None, 41, 9)], 40, 40, "as 'too short'. Check .*sentences.min_words"),
        ([("bot post", None, 11, 11)], 40, 40, "11 of its 21 posts, as 'bot post'"),
        ([], 10, 10, "30 of its 40 sentences, as 'repeat'"),
        ([], 40, 10, "as 'over the author's cap'"),
    ],
)
def test_a_reason_that_drops_most_of_a_side_is_named(tallies, unrepeated, kept, message):
    tallies = [*tallies, (None, None, 40, 10), ("link", None, 500, 0)]
    with pytest.raises(UserError, match=f"{message}.* input.max_drop_share"):
        checked_drops(BY_COLUMN, "target", tallies, unrepeated, kept)
    dropped = checked_drops(load_settings(overrides=["input.max_drop_share=1"]), "target", tallies, unrepeated, kept)
    assert sum(dropped.values()) + kept == sum(tally[2] for tally in tallies)


@pytest.mark.usefixtures("spark")
def test_files_of_many_kinds_become_sentences_and_leave_no_name(isogloss, tmp_path):
    folder, out = tmp_path / "in", tmp_path / "out"
    for side in ("us", "UK"):
        (folder / side).mkdir(parents=True)
        (folder / side / "a.txt").write_text("".join(f"> it costs 2*{i} or 3*4 in the {side}\n" for i in range(200)))
    reddits = {
        "author": "Zed_1",
        "subreddit": "tea",
        "country": "US",
        "body": "> not mine\n\nI asked *twice* for @Zed_2",
    }
    write_ndjson(folder / "u_Zed_1_comments.jsonl", [reddits])
    (folder / "Zed_3.json").write_text(
        json.dumps([{"user": {"id": "Zed_3"}, "country": "gb", "text": "one<br>two and three"}])
    )
    options = ["--out", out, *set_options(BY_COUNTRY_COLUMN)]
    result = isogloss("run", folder, *options, "--until", "sentences")
    assert result.code == 0, result.err
    assert "a.txt and 1 more, so each post counts as an author of its own" in result.err
    sides = read_table(out, "sentences").set_index("text").side
    assert sides.value_counts().to_dict() == {"target": 201, "reference": 201}
    assert sides[["I asked twice for", "> it costs 2*7 or 3*4 in the us"]].tolist() == ["target"] * 2
    assert sides["two and three"] == "reference"

    again = isogloss("run", *options, "--until", "ingest")
    assert "ingest: up to date" in again.err
    assert "Zed" not in everything_stored(out) + result.err + again.err


@pytest.mark.usefixtures("spark")
def test_a_side_whose_authors_are_mostly_in_several_groups_stops_the_run(isogloss, tmp_path):
    rows = [{"author": f"a{i}", "country": "US", "text": "x"} for i in range(30)]
    rows += [{"author": f"a{i}", "country": "GB", "text": "y"} for i in range(18, 35)]
    file = write_ndjson(tmp_path / "a.json", rows)
    result = isogloss("run", file, "--out", tmp_path / "out", *set_options(BY_COUNTRY_COLUMN), "--until", "authors")
    assert result.code == 2
    assert "reference side (GB/CA/AU) is dropped: 12 of its 17 authors are in several groups" in result.err
