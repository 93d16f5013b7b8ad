import os
import pickle
import threading
import time
from contextlib import suppress

import psutil
import pytest

from isogloss.errors import UserError
from isogloss.pipeline.hosting import borrowed_spark
from isogloss.pipeline.spark.meter import Meter
from isogloss.pipeline.training.distributor import Distributor
from isogloss.workspace import delta
from isogloss.workspace.access import writing
from isogloss.workspace.folder import Workspace
from isogloss.workspace.storage import (
    LostError,
    entries,
    local_folder,
    located,
    locks,
    make_folder,
    remove,
    remove_written,
    stamp_of,
    write_text,
    written,
    written_folder,
)


@pytest.fixture(params=["disk", "store"])
def workspace(request, tmp_path, monkeypatch):
    monkeypatch.setattr(locks, "BEAT_SECONDS", 0.05)
    if request.param == "store":
        request.getfixturevalue("bucket")
    return Workspace.at("s3://dumps/study" if request.param == "store" else str(tmp_path / "study"))


def test_a_file_appears_whole_or_not_at_all(workspace):
    target = workspace.root / "deep/a.txt"
    with written(target) as file:
        file.write_text("first")
        assert not target.exists()
    with pytest.raises(ZeroDivisionError), written(target) as file:
        file.write_text("half")
        file.write_text(1 / 0)
    assert [path.read_text() for path in entries(target.parent)] == ["first"]


def test_a_folder_replaces_the_last_and_its_local_copy_follows(workspace):
    target = workspace.root / "model"
    for name in ("old", "new"):
        with written_folder(target) as folder:
            (folder / name).write_text(name)
        assert {path.name for path in local_folder(target).iterdir()} == {name, "isogloss-stamp", "isogloss-manifest"}
    (target / "notes.txt").write_text("mine")
    remove_written(target)
    assert (stamp_of(target), [path.name for path in entries(target)]) == (None, ["notes.txt"])


def test_a_retried_task_counts_once(workspace):
    make_folder(workspace.scratch)
    for part, done in [(0, 900), (1, 5), (0, 1000), (0, 20)]:
        Meter(workspace.scratch).report(part, done)
    assert Meter(workspace.scratch).total() == 1005


def test_a_busy_workspace_is_refused_and_a_freed_one_is_not(workspace):
    for _ in range(2):
        with writing(workspace), pytest.raises(UserError, match="Another run is writing"), writing(workspace):
            pass


def test_a_dead_runs_lease_goes_to_just_one_of_those_that_wait(bucket, monkeypatch):
    monkeypatch.setattr(locks, "BEAT_SECONDS", 0.05)
    monkeypatch.setattr(locks, "LEASE_SECONDS", 2)
    bucket.put_object(Key="study/.isogloss-leases/000000000007", Body=b"41")
    outcomes, all_tried = [], threading.Barrier(3)

    def contend():
        try:
            with writing(Workspace.at("s3://dumps/study")):
                outcomes.append("held")
                all_tried.wait(30)
        except UserError as error:
            outcomes.append(str(error)[:11])
            all_tried.wait(30)

    threads = [threading.Thread(target=contend) for _ in range(3)]
    for step in (threading.Thread.start, threading.Thread.join):
        list(map(step, threads))
    assert sorted(outcomes) == ["Another run", "Another run", "held"]


@pytest.mark.parametrize("trouble", ["overtaken", "cut off"])
def test_a_holder_writes_no_more_when_another_may_have_the_workspace(bucket, monkeypatch, trouble):
    workspace, stopped = Workspace.at("s3://dumps/study"), threading.Event()
    monkeypatch.setattr(locks, "BEAT_SECONDS", 0.05)
    monkeypatch.setattr(locks, "GIVE_UP_SECONDS", 0.5 if trouble == "cut off" else 60)
    bucket.put_object(Key="study/.isogloss-scratch/the-others", Body=b"")
    with pytest.raises(LostError), locks.on_loss(stopped.set), writing(workspace):
        if trouble == "overtaken":
            bucket.put_object(Key="study/.isogloss-leases/000000000001", Body=b"taken")
        else:
            monkeypatch.setattr(locks, "_leases", lambda folder: 1 / 0)
        assert stopped.wait(20)
        with pytest.raises(LostError):
            delta.commit(workspace.table("metrics"), [], delta.Origin(), append=False)
        with pytest.raises(LostError):
            write_text(workspace.study_file, "late")
        write_text(Workspace.at("s3://dumps/study-2").study_file, "elsewhere")
    kept = {found.key for found in bucket.objects.all() if "lease" not in found.key}
    assert kept == {"study/.isogloss-scratch/the-others", "study/isogloss-workspace.json", "study-2/study.json"}


def test_a_guest_that_loses_its_lease_stops_its_own_jobs_and_raises(bucket, spark, monkeypatch):
    monkeypatch.setattr(locks, "BEAT_SECONDS", 0.05)
    context, hosts = spark.sparkContext, []
    host = threading.Thread(
        target=lambda: hosts.extend(context.range(1, numSlices=1).map(lambda _: time.sleep(2)).collect())
    )
    with (
        pytest.raises(LostError) as lost,
        borrowed_spark(spark, None) as guest,
        writing(Workspace.at("s3://dumps/study")),
    ):
        host.start()
        bucket.put_object(Key="study/.isogloss-leases/000000000001", Body=b"taken")
        guest.range(10**15, numPartitions=1).selectExpr("max(xxhash64(id))").collect()
    host.join()
    assert "cancelled" in str(lost.value.__cause__)
    assert (hosts, list(context.getJobTags())) == ([None], [])


@pytest.mark.slow
def test_a_guest_that_loses_its_lease_ends_its_training(bucket, spark, monkeypatch, tmp_path):
    monkeypatch.setattr(locks, "BEAT_SECONDS", 0.05)

    def rank():
        (tmp_path / f"rank-{os.getpid()}").touch()
        time.sleep(600)

    monkeypatch.setattr(locks, "_is_overtaken", lambda own: len(list(tmp_path.glob("rank-*"))) == 2)
    with pytest.raises(LostError), borrowed_spark(spark, None), writing(Workspace.at("s3://dumps/study")):
        Distributor(spark, 2).run(rank)
    for file in tmp_path.glob("rank-*"):
        with suppress(psutil.NoSuchProcess):
            assert psutil.Process(int(file.name[5:])).status() == psutil.STATUS_ZOMBIE


def test_an_azure_address_keeps_its_account():
    address = "abfss://texts@lab.dfs.core.windows.net/study"
    table = pickle.loads(pickle.dumps(Workspace.at(address).table("comments")))
    assert (str(table), str(table.parent.parent)) == (f"{address}/tables/comments", address)
    assert (table.path, table.storage_options["account_name"]) == ("texts/study/tables/comments", "lab")
    assert located(str(table)) == table
    with pytest.raises(UserError, match="needs the account"):
        Workspace.at("abfss://texts/study")


def test_a_file_that_the_store_will_not_delete_is_an_error(bucket, monkeypatch):
    folder = Workspace.at("s3://dumps/study").scratch
    (folder / "text").write_text("private")
    monkeypatch.setattr(folder.fs, "rm", lambda *_, **__: None)
    for path in (folder, folder / "text"):
        with pytest.raises(UserError, match="could not be deleted"):
            remove(path)


def test_a_missing_bucket_is_named_and_not_made(bucket, isogloss):
    result = isogloss("demo", "--out", "s3://absent/study")
    assert (result.code, "Cannot reach s3a://absent/study" in result.err) == (2, True)
    assert [found["Name"] for found in bucket.meta.client.list_buckets()["Buckets"]] == ["dumps"]
