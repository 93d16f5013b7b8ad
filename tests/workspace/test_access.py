"""Which folders isogloss takes, and commits that are cut short."""

import json

import pytest

from isogloss.config.loading import load_settings
from isogloss.errors import UserError
from isogloss.pipeline.spark.tables import Tables
from isogloss.workspace import delta, journal
from isogloss.workspace.access import reading, writing
from isogloss.workspace.delta import Origin
from isogloss.workspace.folder import Workspace
from isogloss.workspace.marker import marker_text
from isogloss.workspace.settings import settings_for, to_remember


def folder_with(root, *names):
    for name in names:
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text("mine")
    return Workspace(root)


@pytest.mark.parametrize(
    "name", ["index/a.csv", "report/index.html", "models/filter/x", "tables/comments/a", ".git/HEAD"]
)
def test_a_folder_with_other_content_is_refused_and_left_as_it_is(tmp_path, name):
    workspace = folder_with(tmp_path, name)
    before = set(tmp_path.rglob("*"))
    with pytest.raises(UserError, match="not an isogloss workspace"), writing(workspace):
        pass
    assert set(tmp_path.rglob("*")) == before


def test_litter_a_secret_and_a_workspace_within_do_not_count_as_content(tmp_path):
    with writing(Workspace(tmp_path / "counterfactuals")):
        pass
    with writing(folder_with(tmp_path, ".DS_Store", "secret.key")):
        pass
    with writing(folder_with(tmp_path, "notes.txt")):
        assert json.loads((tmp_path / "isogloss-workspace.json").read_text()) == {"format": 2, "settings": None}


@pytest.mark.parametrize(("text", "message"), [('{"format": 3}', "Upgrade isogloss"), ("{", "is damaged")])
def test_a_marker_that_cannot_be_read_is_refused(tmp_path, text, message):
    Workspace(tmp_path).marker.write_text(text)
    with pytest.raises(UserError, match=message):
        reading(Workspace(tmp_path))


@pytest.mark.parametrize(("module", "step"), [(journal, "move"), (delta, "commit"), (journal, "remove")])
@pytest.mark.parametrize("name", ["study", "my%20study #1"])
def test_a_commit_that_is_cut_short_is_completed_once(tmp_path, monkeypatch, module, step, name):
    workspace, real, calls = Workspace(tmp_path / name), getattr(module, step), []

    def commit(value):
        with writing(workspace):
            tables = Tables(workspace, load_settings())
            tables.stage_addition("forgotten", [{"key": value}])
            tables.stage_replacement("metrics", [{"name": value}], Origin(value))
            tables.commit({"study.json": value}, [workspace.pending])

    def dying(*arguments):
        calls.append(arguments)
        if len(calls) == 2:
            raise KeyboardInterrupt
        real(*arguments)

    commit("old")
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(module, step, dying)
        commit("new")
    reading(workspace)
    assert sorted(delta.read(workspace.table("forgotten"))["key"].to_pylist()) == ["new", "old"]
    assert delta.read(workspace.table("metrics"))["name"].to_pylist() == ["new"]
    state = delta.state_of(workspace.table("metrics"))
    assert (state.origin.fingerprint, state.edited_version, workspace.study_file.read_text()) == ("new", None, "new")
    assert not workspace.journal.exists()


def test_settings_go_on_from_the_remembered_ones_unless_a_config_is_given(tmp_path, monkeypatch):
    workspace = folder_with(tmp_path, "encoder/config.json")
    monkeypatch.chdir(tmp_path)
    own = ["groups.by=column", "groups.column=land", "filter.encoder=encoder", "spark.hadoop.fs.s3a.secret.key=hush"]
    first = settings_for(workspace, "demo", [*own, "groups.target.name=Yanks"])
    workspace.marker.write_text(marker_text(to_remember(first)))
    monkeypatch.chdir("/")

    assert "hush" not in workspace.marker.read_text()
    assert settings_for(workspace, None, []) == first.model_copy(update={"spark": {}})
    assert first.filter.encoder == str(tmp_path / "encoder")
    changed = settings_for(workspace, None, ["groups.reference.values=[UK]", "seed=3"])
    assert (changed.groups.target.name, changed.groups.reference.name, changed.seed) == ("Yanks", "UK", 3)
    assert (changed.groups.column, changed.scoring.budget) == ("land", first.scoring.budget)
    assert settings_for(workspace, None, ["groups.by=subreddit"]).groups.column is None
    assert settings_for(workspace, "laptop", []) == load_settings()
