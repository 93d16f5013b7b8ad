"""A workspace that gains, loses and forgets inputs."""

import json
import random
import re
import shutil
from unittest import mock

import pandas as pd
import pytest
from deltalake import DeltaTable

from isogloss.demo.phrasebook import FILLERS
from isogloss.errors import UserError
from isogloss.pipeline.counting import frequent
from isogloss.pipeline.stages.ingest import scanning
from isogloss.workspace import delta
from support import (
    BY_COUNTRY_COLUMN,
    everything_stored,
    read_metrics,
    read_table,
    set_options,
    tiny_corpus,
    write_ndjson,
)

pytestmark = pytest.mark.usefixtures("spark")


def post(number, author, body, flair=None, **more):
    place = {"subreddit": "europe" if flair else "pics", "parent_id": "t3_s", "created_utc": 1500000000 + number}
    return {"id": f"c{number}", "author": author, "body": body, "author_flair_text": flair} | place | more


@pytest.fixture
def months(tmp_path):
    rows = {
        "1": [
            post(1, "ann_1", "ann in May", "Ohio"),
            post(2, "bob_2", "bob in May"),
            post(3, "[deleted]", "[removed]"),
        ],
        "2": [post(4, "ann_1", "ann in June"), post(5, "cat_3", "cat in June", "Albion"), {"id": "broken"}],
        "3": [post(6, "bob_2", "bob in July", "Wales"), post(3, "bob_2", "regretted"), post(4, "ann_1", "ann in June")],
    }
    (tmp_path / "dumps").mkdir()
    return [write_ndjson(tmp_path / f"dumps/RC_{month}.ndjson", own) for month, own in rows.items()]


@pytest.fixture
def ingest(isogloss, monkeypatch, tmp_path):
    """Gives the numbers of the months that were surveyed, and of those whose posts were read."""
    scans, scan = {}, scanning._scan

    def watched_scan(job, title, sources, find):
        scans[title] = "".join(source.path.stem[-1] for source in sources)
        return scan(job, title, sources, find)

    monkeypatch.setattr(scanning, "_scan", watched_scan)

    def run(*arguments, out="out", until="ingest"):
        scans.clear()
        run.result = isogloss("run", *arguments, "--out", tmp_path / out, "--until", until)
        assert run.result.code == 0, run.result.err
        return scans.get("finding flair"), scans.get("reading")

    return run


def texts(out):
    return sorted(read_table(out, "comments").body)


def outcomes(out):
    table = read_table(out, "inputs").set_index("source").sort_index()
    assert (table.pop("rows_read") == table.sum(axis=1)).all()
    return [{name: count for name, count in row.items() if count} for row in table.to_dict("records")]


def test_adding_a_month_reads_only_what_it_must(months, ingest, tmp_path):
    out = tmp_path / "out"
    assert ingest(*months[:2]) == ("12", "12")
    assert ingest(months[2], until="authors") == ("3", "13")
    assert texts(out) == ["[removed]", "ann in June", "ann in May", "bob in July", "bob in May"]
    assert outcomes(out) == [
        {"kept": 2, "in_neither_group": 1},
        {"kept": 1, "rejected": 1, "in_neither_group": 1},
        {"kept": 2, "duplicate": 1},
    ]
    assert "1  'Albion' in 'europe'" in ingest.result.err


def test_a_file_of_comments_stays_until_one_of_its_rows_changes(months, ingest, tmp_path):
    def files():
        return set(delta.state_of(tmp_path / "out/tables/comments").files)

    ingest(months[0])
    first = files()
    ingest(months[1])
    second = files() - first
    assert first < files()
    ingest(write_ndjson(tmp_path / "RC_4.ndjson", [post(4, "[deleted]", "[deleted]")]))
    assert (first < files(), second & files()) == (True, set())
    assert texts(tmp_path / "out") == ["[deleted]", "ann in May"]


@pytest.mark.slow
def test_a_failed_run_leaves_no_text_and_upkeep_does_not_stop_its_retry(isogloss, tmp_path):
    out, first = tmp_path / "out", tiny_corpus(tmp_path / "in.ndjson", marked=True)
    more = write_ndjson(
        tmp_path / "more.ndjson", [{"author": "zed", "country": "US", "body": "I saw a rare quokka there."}]
    )

    def run(*arguments):
        return isogloss("run", *arguments, "--out", out, "--until", "sentences").code

    assert run(first, *set_options(BY_COUNTRY_COLUMN)) == 0
    with mock.patch("isogloss.pipeline.runner._commit", side_effect=UserError("full")):
        assert run(more) == 2
    assert "quokka" in everything_stored(out / ".isogloss-carryover")
    assert (run(), "quokka" in everything_stored(out)) == (0, False)

    with mock.patch("isogloss.pipeline.runner._commit", side_effect=UserError("full")):
        assert run(more) == 2
    files = delta.state_of(out / "tables/comments").files
    DeltaTable(out / "tables/comments").optimize.z_order(["id"])
    assert set(files).isdisjoint(delta.state_of(out / "tables/comments").files)
    before = len(read_table(out, "comments"))
    assert (run(more), len(read_table(out, "comments"))) == (0, before + 1)


@pytest.mark.slow
def test_months_added_one_by_one_give_the_tables_of_a_fresh_run(ingest, tmp_path, monkeypatch):
    """Each month shows the flair of some who wrote earlier, and the last takes an author's country away."""
    monkeypatch.setattr(frequent, "CARRIED_FROM", 0)
    monkeypatch.setattr(frequent, "MOST_ADDED", 1)
    rng, things, files = random.Random(0), [thing for thing in FILLERS["thing"] if thing.isalpha()], []
    for month in range(3):
        rows = []
        for number in range(2000 * month, 2000 * month + 2000):
            author = rng.randrange(180)
            flair = ("Texas", "Wales")[author % 2] if author // 60 <= month else None
            body = "I saw the {} and the {} by my {} or your {}.".format(*rng.sample(things, 4))
            rows.append(post(number, f"user_{author}", body, flair, parent_id=f"t1_c{rng.randrange(number + 1)}"))
        rows += [post(9000, "user_0", "I have moved", "Canada")] * (month == 2)
        files.append(write_ndjson(tmp_path / f"RC_{month}.ndjson", rows))
    assert [ingest(file, until="counts") for file in files] == [("0", "0"), ("1", "01"), ("2", "012")]
    (tmp_path / "fresh").mkdir()
    shutil.copy(tmp_path / "out/secret.key", tmp_path / "fresh")
    ingest(*files, out="fresh", until="counts")
    for name in ("comments", "flairs", "inputs", "authors", "sentences", "expression_counts", "metrics"):
        tables = [read_table(tmp_path / folder, name) for folder in ("out", "fresh")]
        pd.testing.assert_frame_equal(*(table.sort_values(list(table), ignore_index=True) for table in tables))
    assert len(read_table(tmp_path / "out", "comments")) == 6001


@pytest.mark.slow
def test_adding_equals_reading_all_at_once_and_files_may_go_and_come_back(months, ingest, isogloss, tmp_path):
    out = tmp_path / "out"
    ingest(*months[:2])
    ingest(months[2], until="authors")
    (tmp_path / "fresh").mkdir()
    shutil.copy(out / "secret.key", tmp_path / "fresh")
    assert ingest(tmp_path / "dumps", out="fresh") == ("123", "123")
    for name in ("comments", "flairs", "rejects", "inputs"):
        tables = [read_table(folder, name) for folder in (out, tmp_path / "fresh")]
        pd.testing.assert_frame_equal(*(table.sort_values(list(table), ignore_index=True) for table in tables))

    # A file that is gone changes no row, so the later stages stay as they are.
    june = tmp_path / "dumps/RC_2.ndjson"
    june.rename(tmp_path / "aside")
    assert ingest(until="authors") == ("", "")
    assert re.findall(r"(\w+): running", ingest.result.err) == ["ingest"]

    (tmp_path / "rules.yaml").write_text("names: {GB: [Albion]}")
    rules = set_options([f"groups.flair_rules={tmp_path / 'rules.yaml'}"])
    assert ingest(*rules) == ("", "")
    assert "RC_2.ndjson is gone, so its stored rows stay" in ingest.result.err
    assert "is gone, and these settings need it" in isogloss("run", "--out", out, "--set", "input.day_first=true").err
    (tmp_path / "aside").rename(june)
    assert ingest(*rules) == ("", "2")
    assert "cat in June" in texts(out)

    # July's copy of Ann's post had given way to June's.
    assert ingest(months[0], months[2], "--only") == ("", "3")
    assert outcomes(out) == [{"kept": 2, "in_neither_group": 1}, {"kept": 3}]
    assert read_table(out, "rejects").empty


@pytest.mark.slow
def test_what_is_forgotten_leaves_every_file_and_does_not_come_back(months, ingest, isogloss, tmp_path):
    out = tmp_path / "out"
    quoting = post(7, "ann_1", "> bob in May\n\nann disagrees", parent_id="t1_c2")
    later = write_ndjson(tmp_path / "RC_4.ndjson", [quoting, post(2, "[deleted]", "bob in May")])
    ingest(*months, later)
    bob = read_table(out, "comments").set_index("body").author_id["bob in July"]
    erased = ["bob in May", "bob in July", "Wales", bob, "ann in June"]
    assert [text for text in erased if text not in everything_stored(out)] == []

    result = isogloss("forget", out, "--author", "u/Bob_2", "--comment", "t1_c4", "--author", "dan_4")
    assert re.match("Erased 4 posts, .* No stored post has 1 of the names", result.out)
    assert [text for text in (*erased, "ob_2", "dan_4") if text in everything_stored(out)] == []

    newest = write_ndjson(tmp_path / "RC_5.ndjson", [post(8, "dan_4", "dan in May", "Wales"), post(9, "BOB_2", "more")])
    for arguments in ([newest], ["--redo", "ingest"]):
        ingest(*arguments)
        assert texts(out) == ["> [deleted]\n\nann disagrees", "ann in May"]
        assert [text for text in erased if text in everything_stored(out)] == []
        assert [sum(row.values()) for row in outcomes(out)] == [2, 2, 3, 3, 3]
    assert read_metrics(out, "ingest")["dropped: forgotten"] == 2

    (out / "secret.key").unlink()
    assert "secret.key is missing" in isogloss("run", "--out", out).err


@pytest.mark.slow
def test_forgetting_an_id_that_two_exports_share_spares_the_other_post(ingest, isogloss, monkeypatch, tmp_path):
    out, by_column = tmp_path / "out", set_options(BY_COUNTRY_COLUMN)
    for name in "ab":
        (tmp_path / f"{name}.csv").write_text(f"id,country,text\n1,US,from {name}\n")
    ingest(tmp_path / "*.csv", *by_column)

    def dying(*_):
        raise SystemError

    with monkeypatch.context() as patch, pytest.raises(SystemError):
        patch.setattr(delta, "unused_files", dying)
        isogloss("forget", out, "--comment", "1")
    assert "from a" in everything_stored(out)
    (tmp_path / "0.csv").write_text("id,country,text\n1,US,from the next export\n")
    ingest(tmp_path / "0.csv", *by_column, "--redo", "ingest")
    assert texts(out) == ["from b", "from the next export"]
    assert "from a" not in everything_stored(out)


@pytest.mark.slow
def test_a_forgotten_post_with_no_id_stays_away_under_other_settings(ingest, isogloss, tmp_path):
    out, file = tmp_path / "out", tmp_path / "a.csv"
    file.write_text("country,nation,text\nUS,usa,regretted\nUS,usa,from the west\nGB,uk,from the east\n")
    ingest(file, *set_options(BY_COUNTRY_COLUMN))
    isogloss("forget", out, "--comment", read_table(out, "comments").set_index("body").id["regretted"])
    ingest(*set_options(["groups.column=nation", "groups.target.values=[usa]", "groups.reference.values=[uk]"]))
    assert texts(out) == ["from the east", "from the west"]


def test_text_files_are_labelled_by_their_names_beside_flair(ingest, tmp_path):
    folder = tmp_path / "l2"
    folder.mkdir()
    for country, line in {"UK": "[bob_2] [pics] my mum", "NewZealand": "my bach", "Atlantis": "my gills"}.items():
        (folder / f"reddit.{country}.txt.tok.clean").write_text(line)
    (folder / "more.json").write_text(json.dumps(post(1, "ann_1", "my mom", "Ohio")))
    ingest(folder, until="authors")
    rows = read_table(tmp_path / "out", "comments").merge(read_table(tmp_path / "out", "authors"))
    assert dict(zip(rows.body, rows.country, strict=True)) == {"my mom": "US", "my mum": "GB", "my bach": "NZ"}
    assert "In neither group: 'Atlantis'" in ingest.result.err
    assert "bob_2" not in everything_stored(tmp_path / "out")


@pytest.mark.realdata
def test_the_folder_of_real_dumps_is_read_whole(real_data, ingest, tmp_path):
    by_subreddit = ["groups.by=subreddit", "groups.target.values=[reddit.com]", "groups.reference.values=[AskReddit]"]
    ingest(real_data / "reddit/dumps", *set_options(by_subreddit))
    assert [sum(row.values()) for row in outcomes(tmp_path / "out")] == [1075, 3666, 27, 31]
    assert read_table(tmp_path / "out", "rejects").empty
    assert len(read_table(tmp_path / "out", "comments")) == sum(r.get("kept", 0) for r in outcomes(tmp_path / "out"))
