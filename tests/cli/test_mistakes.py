"""A user's mistake exits with 2 and one line that names the cause."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

from isogloss.workspace.access import writing
from isogloss.workspace.folder import Workspace
from support import BY_COUNTRY_COLUMN, ROOT, set_options

BY_COLUMN = set_options(BY_COUNTRY_COLUMN)


@pytest.fixture
def small_csv(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("in.csv").write_text("country,text\nUS,I like my mom a lot\nGB,I like my mum a lot\n")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["run", "nope.csv", "--out", "out"], "nope.csv does not exist"),
        (["run", "--out", "out"], "There is no input"),
        (["forget", "out"], "nothing to forget"),
        (["forget", "out", "--author", "[deleted]"], "needs a user's name"),
        (["forget", "out", "--comment", "abc"], "holds no tables"),
        (["run", "in.csv", "--out", "out"], "has no column 'author'"),
        (["run", "in.csv", "--out", "out", "--set", "scoring.mincount=1"], "Unknown setting 'scoring.mincount'"),
        (["run", "in.csv", "--out", "out", "--config", "desktop"], "neither a settings file nor a profile"),
        (["run", "in.csv", "--out", "out", "--until", "end"], "no stage 'end'"),
        (["run", "in.csv", "--out", "out", *BY_COLUMN, "--set", "filter.encoder=./no/model"], "'./no/model'"),
        (["run", "in.csv", "--out", "out*"], "cannot use '*'"),
        (["sql", "out", "SELECT 1"], "holds no tables"),
        (["run", "in.csv", "--out", "."], "not an isogloss workspace, and holds other files (in.csv)"),
        (["demo", "--out", "."], "not an isogloss workspace"),
        (["run", "in.csv", "--out", "in.csv"], "in.csv is a file"),
        (["check", "out", "in.csv"], "use --file"),
        (["check", "out", "drafts/Absent.MD"], "use --file"),
        (["check", "out", "--file", "absent.md"], "absent.md: No such file"),
        (["check", "out"], "Give either a draft, or --file"),
        (["bench", "scoring", "out"], "holds no finished run"),
    ],
)
def test_a_mistake_is_caught_before_anything_is_written(isogloss, small_csv, arguments, message):
    result = isogloss(*arguments)
    assert (result.code, result.out, result.err.count("\n")) == (2, "", 1)
    assert message in result.err
    assert os.listdir() == ["in.csv"]


def test_an_empty_side_and_too_little_text_are_named_and_the_demo_keeps_off(isogloss, small_csv, spark):
    result = isogloss("run", "in.csv", "--out", "out", *BY_COLUMN, "--set", "groups.reference.values=[UK]")
    assert result.code == 2
    assert (os.listdir(), "the values seen are 'US', 'GB'" in result.err) == (["in.csv"], True)
    assert "The reference side (UK) is empty: no row has UK in the column 'country'" in result.err.splitlines()[-1]

    result = isogloss("run", "in.csv", "--out", "out", *BY_COLUMN)
    assert result.code == 2
    assert "Too little text: the target side (US) has 1 usable" in result.err.splitlines()[-1]

    assert isogloss("run", "in.csv", "--out", "out", *BY_COLUMN, "--until", "ingest").code == 0
    assert "holds tables that the demo would replace" in isogloss("demo", "--out", "out").err


def test_a_busy_workspace_is_refused(isogloss, small_csv):
    with writing(Workspace.at("out")):
        result = isogloss("run", "in.csv", "--out", "out", *BY_COLUMN, "--until", "ingest")
    assert result.code == 2
    assert "Another run is writing" in result.err


@pytest.mark.parametrize(
    "command",
    [[Path(sys.executable).with_name("isogloss"), "demo"], ["make", "-sC", ROOT, "demo"]],
)
def test_a_missing_java_gives_one_line_on_how_to_get_it(tmp_path, command):
    environment = {"PATH": os.environ["PATH"], "JAVA_HOME": str(tmp_path)}
    process = subprocess.run(command, cwd=tmp_path, env=environment, capture_output=True, text=True)
    assert (process.returncode, process.stderr.count("\n")) == (2, 1)
    assert "apt install openjdk-17" in process.stderr
