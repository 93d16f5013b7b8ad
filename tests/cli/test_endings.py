"""Ctrl-C and a full disk end a command with one line."""

import os
import signal
import subprocess
import time

import pytest

from isogloss.pipeline.spark.tables import Tables
from support import ISOGLOSS, table_versions


@pytest.mark.parametrize("writer", ["Python", "Spark"])
def test_a_full_disk(tiny_study, isogloss, spark, monkeypatch, writer):
    def write(*_):
        if writer == "Spark":
            spark._jvm.java.io.FileOutputStream("/dev/full").write(1)
        with open("/dev/full", "w") as file:
            file.write("rows")

    if not os.path.exists("/dev/full"):
        pytest.skip("There is no /dev/full")
    versions = table_versions(tiny_study)
    monkeypatch.setattr(Tables, "write", write)
    result = isogloss("run", "--out", tiny_study, "--redo", "authors", "--until", "authors")
    assert (result.code, table_versions(tiny_study)) == (2, versions)
    assert result.err.splitlines()[2:-1] == ["authors: running"]
    assert result.err.splitlines()[-1].startswith("isogloss: No space left on device. Make room")


def test_ctrl_c(tiny_study):
    versions = table_versions(tiny_study)
    command = [ISOGLOSS, "run", "--out", tiny_study, "--redo", "sentences"]
    process = subprocess.Popen(command, stderr=subprocess.PIPE, text=True, start_new_session=True)
    while not any(tiny_study.glob(".isogloss-scratch/progress-*")):
        assert process.poll() is None
        time.sleep(0.02)
    os.killpg(process.pid, signal.SIGINT)
    lines = process.communicate()[1].splitlines()
    assert (process.returncode, table_versions(tiny_study)) == (130, versions)
    assert lines[3:] == ["sentences: running", "isogloss: Interrupted. Run the same command again to go on."]
