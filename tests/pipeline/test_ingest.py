import gzip

import pytest

from isogloss.config import load_settings
from isogloss.errors import UserError
from isogloss.pipeline.runner import run_pipeline
from isogloss.pipeline.tables import Tables
from support import BY_COUNTRY_COLUMN, read_metrics, read_table, table_versions, write_ndjson

pytestmark = pytest.mark.usefixtures("spark")


def ingest(files, out, overrides=BY_COUNTRY_COLUMN):
    run_pipeline(list(map(str, files)), str(out), load_settings(overrides=overrides), until="ingest")


def test_every_row_is_kept_once_dropped_for_a_reason_or_rejected(tmp_path):
    reply = {"id": "r", "parent_id": "t3_s", "created_utc": 1500000000, "author": "ann", "country": "US"}
    rows = [
        reply | {"body": "first version"},
        reply | {"body": "edited version"},
        {"country": "gb", "body": "no id"},
        {"country": "gb", "body": "no id"},
        {"country": "gb", "body": "no id", "author": "bob"},
        {"country": "DE", "body": "on neither side"},
        {"country": "US", "no": "text"},
    ]
    write_ndjson(tmp_path / "a.ndjson", rows)
    # Separate exports number their rows from 1.
    (tmp_path / "b.csv").write_text("id,country,text\n1,US,from b\n")
    (tmp_path / "c.csv").write_text("id,country,text\n1,CA,from c\n")
    out = tmp_path / "my study #1 100%"
    ingest([tmp_path / name for name in ("a.ndjson", "b.csv", "c.csv")], out)

    comments = read_table(out, "comments")
    assert sorted(comments.body) == ["first version", "from b", "from c", "no id", "no id"]
    assert comments.id.is_unique
    assert comments.author_id.is_unique
    assert read_table(out, "rejects").values.tolist() == [[str(tmp_path / "a.ndjson"), 7, "no text"]]
    expected = {"rows read": 9, "rows kept": 5, "rows rejected": 1}
    assert read_metrics(out, "ingest") == expected | {"dropped: duplicate": 2, "dropped: in neither group": 1}


def test_a_damaged_or_mostly_unreadable_file_fails_by_name_and_commits_nothing(tmp_path):
    good = write_ndjson(tmp_path / "good.ndjson", [{"country": "US", "body": f"text {i**5}"} for i in range(9000)])
    ingest([good], tmp_path / "out")
    before = table_versions(tmp_path / "out")
    (tmp_path / "cut.ndjson.gz").write_bytes(gzip.compress((tmp_path / "good.ndjson").read_bytes())[:-100])
    with pytest.raises(UserError, match=r"cut\.ndjson\.gz is cut short"):
        ingest([good, tmp_path / "cut.ndjson.gz"], tmp_path / "out")
    (tmp_path / "bad.csv").write_text("country,text\n" + "US,one,two\n" * 5 + "US,fine\n")
    with pytest.raises(UserError, match=r"5 of the 6 records in .*bad\.csv .* '3 cells under a header of 2'"):
        ingest([good, tmp_path / "bad.csv"], tmp_path / "out")

    assert table_versions(tmp_path / "out") == before | {"runs": before["runs"] + 2}
    assert sorted(read_table(tmp_path / "out", "runs").status) == ["done", "failed", "failed"]


def test_a_later_deletion_erases_the_text_and_upkeep_reruns_nothing(spark, tmp_path):
    post = {"id": "c", "parent_id": "t3_s", "created_utc": 1500000000, "subreddit": "europe"}
    live = write_ndjson(tmp_path / "a.json", [post | {"author": "ann", "author_flair_text": "Ohio", "body": "oops"}])
    gone = write_ndjson(tmp_path / "b.json", [post | {"author": "[deleted]", "body": "[deleted]"}])
    job = run_pipeline([live, gone], str(tmp_path / "out"), load_settings(), until="ingest")
    assert read_table(tmp_path / "out", "comments").body.tolist() == ["[deleted]"]

    def identity():
        return Tables(spark, job.workspace).state("comments").identity

    written = identity()
    spark.sql(f"VACUUM delta.`{job.workspace.table('comments')}`")
    assert identity() == written
    spark.sql(f"DELETE FROM delta.`{job.workspace.table('comments')}`")
    assert identity() != written
