import threading

import pytest

from isogloss.errors import UserError
from isogloss.pipeline.spark.meter import Meter
from isogloss.workspace.access import writing
from isogloss.workspace.folder import Workspace
from isogloss.workspace.storage import (
    entries,
    local_folder,
    locks,
    make_folder,
    remove,
    remove_written,
    stamp_of,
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
def test_a_holder_gives_up_when_another_may_have_the_workspace(bucket, monkeypatch, trouble):
    gave_up = threading.Event()
    monkeypatch.setattr(locks, "BEAT_SECONDS", 0.05)
    monkeypatch.setattr(locks, "GIVE_UP_SECONDS", 0.5 if trouble == "cut off" else 60)
    monkeypatch.setattr(locks, "_give_up", gave_up.set)
    with writing(Workspace.at("s3://dumps/study")):
        if trouble == "overtaken":
            bucket.put_object(Key="study/.isogloss-leases/000000000001", Body=b"taken")
        else:
            monkeypatch.setattr(locks, "_leases", lambda folder: 1 / 0)
        assert gave_up.wait(20)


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
