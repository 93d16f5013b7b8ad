"""The manual's examples, run as they stand. `study` is the demo's workspace."""

import re
import shlex

import pytest

from isogloss.config.loading import load_settings
from isogloss.demo.generator import write_dump
from isogloss.workspace.schemas import SCHEMAS, columns
from support import ROOT, read_table

PAGES = ["input", "settings", "tables", "workspace", "method", "exploring", "limits", "ethics"]
BLOCK = re.compile(r"(?:`(\S+)`:\n\n)?^```(\w+)\n(.*?)^```", re.MULTILINE | re.DOTALL)


def text_of(page):
    return (ROOT / "docs" / f"{page}.md").read_text()


@pytest.mark.usefixtures("spark", "own_demo")
@pytest.mark.parametrize("page", PAGES)
def test_examples_run(page, isogloss, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    for seed, month in enumerate(["05", "06"]):
        write_dump(tmp_path / f"RC_2016-{month}.zst", seed, threads=10)
    blocks = BLOCK.findall(text_of(page))
    assert blocks
    for file, language, code in blocks:
        if file:
            (tmp_path / file).write_text(code)
        if language == "yaml":
            assert load_settings(file) != load_settings()
        elif language == "python":
            exec(code, {})
            assert capsys.readouterr().out
        elif language == "sh":
            for line in code.replace("\\\n", "").splitlines():
                program, command, *arguments = shlex.split(line, comments=True)
                # The later stages take minutes, and the demo has run them.
                result = isogloss(command, *arguments, *["--until", "ingest"] * (command == "run"))
                assert (program, result.code) == ("isogloss", 0), result.err
                if command == "run":
                    assert len(read_table(arguments[arguments.index("--out") + 1], "comments")) > 0
                else:
                    assert result.out


@pytest.mark.usefixtures("spark")
def test_the_readmes_commands_read_a_study(own_demo, isogloss, monkeypatch):
    monkeypatch.chdir(own_demo.parent)
    lines = re.findall(r"^isogloss (\w+ study.*)", (ROOT / "README.md").read_text(), re.MULTILINE)
    report, check, sql = (isogloss(*shlex.split(line)).out for line in lines)
    assert (report.endswith("index.html\n"), "[mom]" in check, "flatmate" in sql) == (True, True, True)


def test_every_table_is_documented_with_its_columns():
    rows = {row.split("`")[1]: row for row in text_of("tables").splitlines() if row.count("|") == 4 and "`" in row}
    for table in SCHEMAS.keys() - {"crawled"}:
        assert [column for column in columns(table) if f"`{column}`" not in rows[table]] == []


def test_links_between_pages_lead_somewhere():
    for page in [ROOT / "README.md", *(ROOT / "docs").glob("*.md")]:
        for target, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text()):
            path = page.parent / target if target else page
            assert path.exists(), f"{page.name}: {target}"
            if anchor:
                titles = re.findall(r"^#+ (.*)", path.read_text(), re.MULTILINE)
                assert anchor in [re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-") for title in titles]
