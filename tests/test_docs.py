"""The manual's examples, run as they stand. `study` is the demo's workspace, except in the tutorial."""

import re
import shlex
from pathlib import Path

import pytest
import typer

from isogloss.cli import app
from isogloss.config.loading import load_settings
from isogloss.demo.generator import write_dump
from isogloss.workspace.schemas import SCHEMAS, columns
from support import ROOT, read_table, scores_of

ALL_PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted((ROOT / "docs").rglob("*.md"))]
# Each `isogloss run` on these pages costs seconds of Spark, so they have few.
PAGES = [
    *("how-to/compare-your-own-groups", "how-to/explore", "how-to/check-a-draft", "how-to/evaluate"),
    *(
        "reference/python",
        "reference/settings",
        "reference/tables",
        "reference/workspace",
        "method",
        "limits",
        "ethics",
    ),
]
BLOCK = re.compile(r"(?:`(\S+)`:\n\n)?^```(\w+)\n(.*?)^```", re.MULTILINE | re.DOTALL)


def text_of(page):
    return (ROOT / "docs" / f"{page}.md").read_text()


def commands_in(code):
    return [shlex.split(line, comments=True) for line in code.replace("\\\n", "").splitlines()]


@pytest.fixture
def follow(isogloss, tmp_path, monkeypatch, capsys):
    """Does what a page's blocks say, in a new folder. Gives what each command printed."""
    monkeypatch.chdir(tmp_path)

    def run(blocks, until="ingest"):
        assert blocks
        printed = []
        for file, language, code in blocks:
            if file:
                (tmp_path / file).write_text(code)
            if language == "yaml":
                assert load_settings(file) != load_settings()
            elif language == "python":
                exec(code, {})
                assert capsys.readouterr().out
            elif language == "sh":
                for program, command, *arguments in commands_in(code):
                    result = isogloss(command, *arguments, *["--until", until] * (command == "run"))
                    assert (program, result.code) == ("isogloss", 0), result.err
                    if command == "run":
                        assert len(read_table(arguments[arguments.index("--out") + 1], "comments")) > 0
                    else:
                        assert result.out
                    printed.append(result.out)
        return printed

    return run


@pytest.mark.usefixtures("spark", "own_demo")
@pytest.mark.parametrize("page", PAGES)
def test_examples_run(page, follow, tmp_path):
    """A run stops after ingest: the later stages take minutes, and the demo has run them."""
    write_dump(tmp_path / "RC_2016-06.zst", 0, threads=10)
    if "posts.csv" in text_of(page):
        follow([block for block in BLOCK.findall(text_of("tutorial")) if block[1] == "python"][:1])
    follow(BLOCK.findall(text_of(page)))


@pytest.mark.slow
@pytest.mark.usefixtures("spark")
def test_the_tutorial_ends_in_its_finding(follow):
    run, pair, examples, report, check = follow(BLOCK.findall(text_of("tutorial")), until="scores")
    american, british = run.split("Most typical of British")
    assert ("Most typical of American" in american, "mom" in american, "mum" in british) == (True, True, True)
    assert ("mum" in pair, "mom" in examples, report.endswith("index.html\n"), "[mom]" in check) == (True,) * 4
    scores = scores_of("study")
    assert scores_of("isogloss-study").lean.equals(scores.lean)
    assert ">mum<" in Path("figure.svg").read_text()
    (*_, (_, language, last)) = BLOCK.findall(text_of("tutorial"))
    assert (language, len(last.splitlines()) < 10) == ("python", True)
    mom, mum = scores.loc["mom"], scores.loc["mum"]
    assert min(mom.score, mom.lean) > 0 > max(mum.score, mum.lean)
    assert max(mom.q_value, mum.q_value) < 0.05
    assert mom["rank"] < len(scores) / 4 < 3 * len(scores) / 4 < mum["rank"]


@pytest.mark.usefixtures("spark")
def test_the_readmes_commands_read_a_study(own_demo, isogloss, monkeypatch):
    monkeypatch.chdir(own_demo.parent)
    lines = re.findall(r"^isogloss (\w+ study.*)", (ROOT / "README.md").read_text(), re.MULTILINE)
    report, lookup, check, sql = (isogloss(*shlex.split(line)).out for line in lines)
    assert (report.endswith("index.html\n"), " mom " in lookup, "My mum's" in check, "car park" in sql) == (True,) * 4


def test_the_documented_flair_rules_give_the_answer_shown(isogloss, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    *files, (_, _, session) = BLOCK.findall(text_of("how-to/add-flair-rules"))
    for file, _, code in files:
        (tmp_path / file).write_text(code)
    flair, arguments, answer = re.fullmatch(r"\$ echo (\w+) \| isogloss (.*)\n(.*\n)", session).groups()
    assert isogloss(*arguments.split(), stdin=flair).out == answer


def test_every_documented_command_and_option_exists():
    """On the pages whose examples are not run, too."""
    known = typer.main.get_command(app).commands
    blocks = [code for page in ALL_PAGES for _, language, code in BLOCK.findall(page.read_text()) if language == "sh"]
    lines = [words for code in blocks for words in commands_in(code) if words[:1] == ["isogloss"]]
    assert lines
    for _, command, *arguments in lines:
        options = {name for option in known[command].params for name in (*option.opts, *option.secondary_opts)}
        assert {word for word in arguments if word.startswith("--")} <= options, command


def test_every_table_is_documented_with_its_columns():
    lines = text_of("reference/tables").splitlines()
    rows = {row.split("`")[1]: row for row in lines if row.count("|") == 4 and "`" in row}
    for table in SCHEMAS.keys() - {"crawled"}:
        assert [column for column in columns(table) if f"`{column}`" not in rows[table]] == []


def test_every_column_of_a_finding_is_documented_in_the_glossary():
    terms = "".join(re.findall(r"^\|[^|]*", text_of("glossary"), re.MULTILINE))
    assert [column for column in columns("expression_scores") if f"`{column}`" not in terms] == []


def links_of(page):
    found = re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text())
    return [((page.parent / target).resolve() if target else page, anchor) for target, anchor in found]


def test_links_between_pages_lead_somewhere():
    for page in ALL_PAGES:
        for path, anchor in links_of(page):
            assert path.exists(), f"{page.name}: {path}"
            if anchor:
                titles = re.findall(r"^#+ (.*)", path.read_text(), re.MULTILINE)
                anchors = [re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-") for title in titles]
                assert anchor in anchors, f"{page.name}: {path}#{anchor}"


def test_the_readme_links_to_every_page():
    readme, *pages = ALL_PAGES
    assert {page.resolve() for page in pages} - {path for path, _ in links_of(readme)} == set()
