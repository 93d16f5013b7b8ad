import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from deltalake import write_deltalake

from isogloss.pipeline.spark.tables import arrow_schema
from isogloss.workspace.schemas import ddl
from support import read_table


def test_a_crawl_adds_to_a_table_from_before_threads_were_stored(job):
    stored = pa.Table.from_pylist([{"id": "a", "body": "old"}], arrow_schema(ddl("crawled"))).drop_columns("thread_id")
    write_deltalake(job.workspace.table("crawled"), stored)
    job.tables.upsert("crawled", job.tables.frame("crawled", [{"id": "b", "body": "new", "thread_id": "t3_x"}]))
    rows = read_table(job.workspace.root, "crawled").sort_values("id")
    assert (rows.body.tolist(), rows.thread_id.tolist()) == (["old", "new"], [None, "t3_x"])


@pytest.mark.slow
def test_a_crawl_hides_no_old_text_behind_deletion_vectors(job):
    tables, folder = job.tables, job.workspace.table("crawled")
    tables.stage_addition("crawled", [{"id": "a", "body": "old"}, {"id": "b", "body": "stays"}])
    tables.commit()
    job.spark.sql(f"ALTER TABLE delta.`{folder}` SET TBLPROPERTIES (delta.enableDeletionVectors = true)")
    tables.upsert("crawled", tables.frame("crawled", [{"id": "a", "body": "[deleted]"}]))
    in_files = [body for file in tables.state("crawled").files for body in pq.read_table(file)["body"].to_pylist()]
    assert sorted(in_files) == ["[deleted]", "stays"]
