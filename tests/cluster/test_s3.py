"""Workspaces on an S3 server on loopback."""

import json
import os
import subprocess
import sys

import pyspark
import pytest

from isogloss.demo.generator import generate
from support import BY_COUNTRY_COLUMN, ISOGLOSS, JOBS, everything_stored, read_table, scores_of, set_options


def downloaded(bucket, folder):
    for stored in bucket.objects.filter(Prefix="study/"):
        if not stored.key.endswith("/"):
            (folder / stored.key).parent.mkdir(parents=True, exist_ok=True)
            bucket.download_file(stored.key, folder / stored.key)
    return folder / "study"


def test_spark_submit_runs_from_s3_to_s3(bucket, made_tiny_study, tmp_path):
    """As far as the authors. `make test-cluster` goes on to the scores."""
    bucket.upload_file(made_tiny_study.with_name("in.ndjson"), "in.ndjson")
    submit = [
        ISOGLOSS.with_name("spark-submit"),
        "--driver-java-options",
        "-XX:TieredStopAtLevel=1",
        JOBS / "authors.py",
    ]
    environment = os.environ | {"PYSPARK_PYTHON": sys.executable, "SPARK_HOME": pyspark.__path__[0]}
    command = [*submit, "s3://dumps/in.ndjson", "--out", "s3://dumps/study", *set_options(BY_COUNTRY_COLUMN)]
    process = subprocess.run(command, env=environment, cwd=tmp_path, capture_output=True, text=True)
    assert process.returncode == 0, (process.stdout + process.stderr)[-5000:]
    study = downloaded(bucket, tmp_path)
    assert set(read_table(study, "comments").source) == {"s3://dumps/in.ndjson"}
    assert read_table(study, "authors").side.value_counts().tolist() == [100, 100]
    assert [path.name for path in study.glob(".isogloss-*")] == [".isogloss-leases"]


@pytest.mark.cluster
def test_the_demo_runs_and_forgets_on_s3_with_keys_from_the_environment(bucket, tmp_path):
    def isogloss(*arguments):
        process = subprocess.run([ISOGLOSS, *arguments], capture_output=True, text=True, cwd=tmp_path)
        assert process.returncode == 0, process.stderr[-5000:]
        return process

    assert "the high street" in isogloss("demo", "--out", "s3://dumps/study").stdout
    assert list(tmp_path.iterdir()) == []
    assert ": running" not in isogloss("demo", "--out", "s3a://dumps/study/").stderr
    query = "SELECT score FROM expression_scores WHERE expression = 'the car park'"
    assert json.loads(isogloss("sql", "s3://dumps/study", query, "--format", "json").stdout)["score"] < 0

    assert "[mom]" in isogloss("check", "s3://dumps/study", "My mom lost a ticket.").stdout
    isogloss("report", "s3://dumps/study")

    before = downloaded(bucket, tmp_path / "before")
    assert (before / "report/index.html").exists()
    sentence = read_table(before, "sentences").drop_duplicates("text", keep=False).iloc[0]
    (name,) = (post["author"] for post in generate(0) if post["id"] == sentence.comment_id)
    isogloss("forget", "s3://dumps/study", "--author", name)
    after = downloaded(bucket, tmp_path / "after")
    for folder, held in [(before, True), (after, False)]:
        stored = everything_stored(folder)
        assert (sentence.author_id in stored, sentence.sentence_id in stored) == (held, held)
    assert len(list(after.glob("models/*/*/STALE"))) == 2


@pytest.mark.cluster
def test_executors_that_share_only_s3_with_the_driver_take_its_keys_from_sparks_properties(
    bucket, start_cluster, study, tmp_path
):
    cluster, events = start_cluster(), tmp_path / "events"
    events.mkdir()
    names = {"access.key": "ACCESS_KEY_ID", "secret.key": "SECRET_ACCESS_KEY", "endpoint": "ENDPOINT_URL"}
    with cluster.properties.open("a") as file:
        for key, name in names.items():
            print(f"spark.hadoop.fs.s3a.{key}={cluster.environment.pop(f'AWS_{name}')}", file=file)
        print(f"spark.eventLog.enabled=true\nspark.eventLog.compress=false\nspark.eventLog.dir={events}", file=file)
    bucket.upload_file(study[0], "in.ndjson")
    options = [*study[1:], *set_options(["runtime.training_processes=2", "runtime.checkpoint_seconds=5"])]
    process = cluster.submit(JOBS / "pipeline.py", "s3://dumps/in.ndjson", *options, "--out", "s3://dumps/study")
    assert process.returncode == 0, process.stdout[-5000:]
    scores = scores_of(downloaded(bucket, tmp_path)).score
    assert scores["mom"] > 0 > scores["mum"]
    logged = everything_stored(events) + process.stdout
    assert "fs.s3a.secret.key" in logged
    assert os.environ["AWS_SECRET_ACCESS_KEY"] not in logged
