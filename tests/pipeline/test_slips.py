"""A finished study outlives mistakes and failures."""

import re

import pytest

from isogloss.errors import UserError
from isogloss.pipeline.stages import phrases, scores
from support import lost, plant_strangers, read_table, table_versions


def stages_run(result):
    assert result.code == 0, result.err
    return re.findall(r"^(\w+): running", result.err, re.MULTILINE)


def files_of(study):
    return {path for path in study.rglob("*") if path.is_file() and ".isogloss-" not in str(path)}


def test_mistyped_groups_and_a_forget_that_matches_nobody_cost_nothing(tiny_study, isogloss):
    isogloss("report", tiny_study)
    strangers = plant_strangers(tiny_study)
    versions, files = table_versions(tiny_study), files_of(tiny_study)
    for until in ("ingest", "scores"):
        result = isogloss("run", "--out", tiny_study, "--set", "groups.reference.values=[BG]", "--until", until)
        assert (result.code, "BG" in result.err.splitlines()[-1]) == (2, True)
    assert table_versions(tiny_study) == versions

    result = isogloss("forget", tiny_study, "--author", "nobody_7", "--comment", "absent")
    assert (result.code, "Nothing was deleted" in result.out) == (0, True)
    assert files <= files_of(tiny_study)
    assert table_versions(tiny_study) == versions | {"forgotten": 1}

    result = isogloss("run", "--out", tiny_study)
    assert stages_run(result) == ["ingest"]
    assert "Most typical of British" in result.out
    assert lost(strangers) == []


def test_a_late_failure_changes_no_table_and_no_model_and_its_work_is_taken_up(tiny_study, isogloss, monkeypatch):
    def failing(*_):
        raise UserError("No parser today.")

    versions, files = table_versions(tiny_study), files_of(tiny_study)
    (model,) = tiny_study.glob("models/classifier/*")
    with monkeypatch.context() as patch:
        patch.setattr(phrases, "map_chunks", failing)
        result = isogloss("run", "--out", tiny_study, "--redo", "classifier", "--set", "phrases.max_ngram=2")
    assert (result.code, "classifier: done" in result.err) == (2, True)
    assert (table_versions(tiny_study), files - files_of(tiny_study)) == (versions, set())
    assert "[mom]" in isogloss("check", tiny_study, "my mom").out

    assert stages_run(isogloss("run", "--out", tiny_study)) == []
    assert list(tiny_study.glob("models/classifier/*")) == [model]
    assert table_versions(tiny_study) == versions

    with monkeypatch.context() as patch:
        patch.setattr(scores, "score_spans", failing)
        assert isogloss("run", "--out", tiny_study, "--set", "phrases.max_ngram=2").code == 2
    result = isogloss("run", "--out", tiny_study, "--set", "phrases.max_ngram=2", "--until", "phrases")
    assert (stages_run(result), "phrases: done by an earlier run" in result.err) == ([], True)
    assert "2-gram" in set(read_table(tiny_study, "phrases").label)
    assert sorted(read_table(tiny_study, "runs").query("stage == 'phrases'").status) == ["done", "done", "failed"]


@pytest.mark.parametrize(
    "statement",
    [
        "DELETE FROM comments",
        "/* SELECT */ update comments set body = ''",
        "WITH a AS (FROM comments) INSERT INTO comments FROM a",
        "FROM comments INSERT OVERWRITE comments SELECT *",
        "MERGE INTO comments USING authors ON true WHEN MATCHED THEN DELETE",
        "INSERT OVERWRITE DIRECTORY '{}/report' USING csv SELECT 1",
        "VACUUM delta.`{}/tables/comments`",
        "RESTORE delta.`{}/tables/comments` VERSION AS OF 0",
        "CREATE OR REPLACE TABLE delta.`{}/tables/comments` USING delta AS SELECT 1 AS id",
        "BEGIN DELETE FROM comments; END",
        "EXECUTE IMMEDIATE 'DELETE FROM comments'",
    ],
)
def test_sql_does_not_write_unless_told_to(made_tiny_study, isogloss, statement):
    result = isogloss("sql", made_tiny_study, statement.format(made_tiny_study))
    assert (result.code, result.err.count("\n"), "add --write" in result.err) == (2, 1, True)


@pytest.mark.parametrize(
    "query",
    [
        "SELECT 'DELETE FROM comments'",
        "WITH a AS (FROM runs) SELECT stage FROM a UNION VALUES ('x') ORDER BY 1",
        "DESCRIBE comments",
        "SHOW TABLES",
        "EXPLAIN SELECT * FROM comments",
        "DESCRIBE HISTORY delta.`{}/tables/comments`",
        "SELECT count(*) FROM delta.`{}/tables/comments` VERSION AS OF 0",
    ],
)
def test_sql_reads_in_every_way(made_tiny_study, isogloss, query):
    result = isogloss("sql", made_tiny_study, query.format(made_tiny_study), "--format", "json")
    assert (result.code, result.out[:1]) == (0, "{"), result.err


def test_the_next_run_names_an_edited_table_and_makes_an_emptied_one_again(tiny_study, isogloss):
    posts = len(read_table(tiny_study, "comments"))
    assert isogloss("sql", tiny_study, "DELETE FROM comments", "--write").code == 0
    assert read_table(tiny_study, "comments").empty
    assert stages_run(isogloss("run", "--out", tiny_study)) == ["ingest"]
    assert len(read_table(tiny_study, "comments")) == posts

    assert isogloss("sql", tiny_study, "DELETE FROM comments WHERE line = 9", "--write").code == 0
    result = isogloss("run", "--out", tiny_study, "--until", "authors")
    assert stages_run(result) == ["authors"]
    assert "ingest: the table comments was changed outside the pipeline" in result.err
    assert len(read_table(tiny_study, "comments")) == posts - 1


def test_a_path_may_hold_what_looks_like_an_escape(tiny_study, isogloss):
    study = tiny_study.rename(tiny_study.with_name("my%20study"))
    assert isogloss("report", study).code == 0
    assert "Most typical of US" in isogloss("run", "--out", study).out
    assert isogloss("sql", study, "SELECT count(*) FROM comments", "--format", "csv").out.split() == [
        "count(1)",
        "1203",
    ]
