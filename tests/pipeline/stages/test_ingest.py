import gzip
import json
import shutil

import pyarrow.parquet as pq
import pytest
from deltalake import DeltaTable
from pyspark.sql import functions as F

from isogloss.bench.ingest.dump import dump_lines, write_dump
from isogloss.config.loading import load_settings
from isogloss.errors import UserError
from isogloss.pipeline.runner import run_pipeline
from isogloss.pipeline.spark.tables import Tables
from isogloss.pipeline.stages.ingest import scanning
from support import BY_COUNTRY_COLUMN, everything_stored, read_metrics, read_table, table_versions, write_ndjson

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
    (tmp_path / "0.csv").write_text("id,country,text\nr,US,first version\n")
    out = tmp_path / "my study #1 100%"
    ingest([tmp_path / name for name in ("0.csv", "a.ndjson", "b.csv", "c.csv")], out)

    comments = read_table(out, "comments")
    assert sorted(comments.body) == ["first version", "from b", "from c", "no id", "no id"]
    assert comments.id.is_unique
    assert comments.set_index("id").parent_id["r"] == "t3_s"
    assert comments.author_id.is_unique
    assert read_table(out, "rejects").values.tolist() == [[str(tmp_path / "a.ndjson"), 7, "no text"]]
    expected = {"rows read": 10, "rows kept": 5, "rows rejected": 1, "dropped: forgotten": 0}
    assert read_metrics(out, "ingest") == expected | {"dropped: duplicate": 3, "dropped: in neither group": 1}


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

    assert table_versions(tmp_path / "out") == before


@pytest.mark.slow
def test_a_later_deletion_erases_the_text_and_upkeep_reruns_nothing(spark, tmp_path):
    post = {"id": "c", "parent_id": "t3_s", "created_utc": 1500000000, "subreddit": "europe"}
    live = write_ndjson(tmp_path / "a.json", [post | {"author": "ann", "author_flair_text": "Ohio", "body": "oops"}])
    gone = write_ndjson(tmp_path / "b.json", [post | {"author": "[deleted]", "body": "[deleted]"}])
    job = run_pipeline([live, gone], str(tmp_path / "out"), load_settings(), until="ingest")
    assert read_table(tmp_path / "out", "comments").body.tolist() == ["[deleted]"]

    def identity():
        return Tables(job.workspace, job.settings).state("comments").identity

    written = identity()
    spark.sql(f"VACUUM delta.`{job.workspace.table('comments')}`")
    assert identity() == written
    spark.sql(f"DELETE FROM delta.`{job.workspace.table('comments')}`")
    assert identity() != written


def test_one_dump_is_spread_over_the_cores_and_no_file_names_a_user(spark, tmp_path, monkeypatch):
    lines = list(dump_lines(4000))
    rows = list(map(json.loads, lines))
    members = {row["author"] for row in rows if row["author_flair_text"] and not row["subreddit"].startswith("topic")}
    wanted = {row["id"] for row in rows if row["author"] in members}
    dump = write_dump(tmp_path / "RC_2023-11.zst", iter([*lines, b"{broken\n"]))

    scans, scan = [], scanning._scan

    def watched_scan(job, *arguments):
        found = scan(job, *arguments)
        scans.append(found.groupBy(F.spark_partition_id()).count().count())
        shutil.copytree(job.workspace.scratch, tmp_path / "scratch", dirs_exist_ok=True)
        return found

    monkeypatch.setattr(scanning, "_scan", watched_scan)
    out = tmp_path / "my study #1 100%"
    job = run_pipeline([str(dump)], str(out), load_settings(), until="ingest")

    assert set(read_table(out, "comments").id) == wanted
    assert read_table(out, "rejects").line.tolist() == [4001]
    expected = {"rows read": 4001, "rows kept": len(wanted), "rows rejected": 1, "dropped: duplicate": 0}
    assert read_metrics(out, "ingest") == expected | {
        "dropped: in neither group": 4000 - len(wanted),
        "dropped: forgotten": 0,
    }

    cores = spark.sparkContext.defaultParallelism
    assert scans == [cores, cores] == [2, 2]
    assert len(DeltaTable(f"{out}/tables/comments").file_uris()) == cores
    assert job.tables.read("comments").groupBy(F.spark_partition_id()).count().count() == cores

    # The list of members is among what is searched.
    assert ["author_id", "author_tag"] in [pq.read_schema(file).names for file in tmp_path.glob("scratch/*/*.parquet")]
    stored = (everything_stored(out) + everything_stored(tmp_path / "scratch")).casefold()
    assert not [name for name in {row["author"] for row in rows} - {"[deleted]"} if name.casefold() in stored]
