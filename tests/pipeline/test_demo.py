"""The whole job with pretrained models, run once by the installed command and then examined."""

import csv
import json
import re
import shutil

import pytest
from deltalake import DeltaTable

from isogloss.corpus.privacy import pseudonym
from isogloss.demo import phrasebook
from isogloss.demo.generator import BOT, PROLIFIC, generate
from isogloss.pipeline.runner import STAGE_NAMES
from isogloss.workspace.folder import Workspace
from isogloss.workspace.schemas import SCHEMAS
from isogloss.workspace.storage import written_folder
from support import everything_stored, read_metrics, read_table, scores_of, set_options, table_versions

pytestmark = pytest.mark.usefixtures("spark")


@pytest.fixture
def rerun(demo, tmp_path, isogloss):
    """Runs again on a copy, and gives the stages that did work."""
    shutil.copytree(demo, tmp_path, dirs_exist_ok=True)

    def run(*arguments):
        result = isogloss("run", "--config", "demo", "--out", tmp_path, *arguments)
        assert result.code == 0, result.err
        return re.findall(r"^(\w+): running", result.err, re.MULTILINE)

    return run


def test_planted_expressions_lead_their_sides_lists_and_decoys_are_in_none(demo):
    scores = scores_of(demo)
    listed = scores.query("core == expression")["rank"]
    tops = {"target": listed.nsmallest(15).index, "reference": listed.nlargest(15).index}
    assert all(
        scores.core[planted.lower()] in top for side, top in tops.items() for planted in phrasebook.PLANTED[side]
    )
    assert not set(" ".join(scores.index).split()) & set(phrasebook.DECOY_WORDS)


def test_pairs_are_of_whole_planted_expressions(demo):
    pairs = read_table(demo, "expression_pairs").query("q_value < 0.05")
    found = dict(zip(pairs.target_expression, pairs.reference_expression, strict=True))
    assert found.items() >= {"mom": "mum", "roommate": "flatmate", "parking lot": "car park"}.items()
    assert set(found) <= {planted.removeprefix("the ") for planted in phrasebook.PLANTED["target"]}


def test_each_decoy_is_frequent_in_the_corpus_and_meets_its_guard(demo):
    comments, sentences = read_table(demo, "comments"), read_table(demo, "sentences")
    for word, survivors in [("reflair", range(1)), ("wombat", range(1, 2)), ("gadzooks", range(10, 50))]:
        assert comments.body.str.contains(word).sum() > 50
        assert sentences.text.str.contains(word).sum() in survivors
    dropped = read_metrics(demo, "sentences")
    reasons = ["bot post", "repeat", "over the author's cap", "quotation", "deleted or removed post"]
    assert min(dropped[f"dropped: {reason}"] for reason in reasons) > 10


def test_results_go_to_standard_output_and_only_our_own_lines_to_standard_error(finished):
    workspace, out, err = finished
    ranks = scores_of(workspace).query("core == expression")["rank"]
    target, reference = out.split("Most typical of GB/CA/AU")
    assert ranks.idxmin() in target
    assert ranks.idxmax() in reference
    ours = rf"({'|'.join(STAGE_NAMES)}): |  [a-z ]+: .* left|The corpus is|Fetching"
    ours += r"|  \w+: models on |  By counts, |flair: the commonest unresolved| +\d+  '"
    assert [line for line in err.splitlines() if not re.match(ours, line)] == []


def test_no_author_is_in_two_splits(demo):
    sentences = read_table(demo, "sentences")
    assert sentences.groupby("author_id").split.nunique().max() == 1
    assert sentences.groupby(["side", "split"]).author_id.nunique()["target"].tolist() == [20, 160, 20]


def test_a_sentence_is_kept_when_its_likeliest_class_is_its_own_side(demo):
    rows = read_table(demo, "filtered_sentences").merge(read_table(demo, "sentences"), on="sentence_id")
    probabilities = rows[["p_target", "p_neutral", "p_reference"]]
    clear = (probabilities.max(axis=1) - probabilities.median(axis=1)) > 1e-9
    likeliest = probabilities.idxmax(axis=1)
    assert probabilities.sum(axis=1).to_numpy() == pytest.approx(1)
    assert (rows.kept == (likeliest == "p_" + rows.side))[clear].all()
    assert (likeliest[rows.split == "validation"] == "p_neutral").mean() == pytest.approx(0.7, abs=0.01)


def test_counts_agree_with_the_tables_that_they_come_from(demo):
    scores, sentences = scores_of(demo), read_table(demo, "sentences")
    phrases = read_table(demo, "phrases").merge(sentences, on="sentence_id")
    assert all(row.text[row.start_char : row.end_char].lower() == row.expression for row in phrases.itertuples())
    assert scores.occurrences.equals(scores.target_count + scores.reference_count)
    target_text = "\n".join(sentences.text[sentences.side == "target"]).lower()
    assert scores.target_count.tolist() == [len(re.findall(rf"\b{re.escape(e)}\b", target_text)) for e in scores.index]
    assert scores.dropna(subset="score_low").eval("score_low < score < score_high").all()
    assert (scores.kind["uncle sam"], scores.kind["the car park"]) == ("name", "wording")


def test_tables_are_plain_commented_delta_and_hold_no_user_name(demo):
    assert not re.search(rf"generated_\d|{BOT.name}|{PROLIFIC.name}", everything_stored(demo))
    for name in {name for name in SCHEMAS if not name.startswith(("crawl", "forgotten", "counterfactual"))}:
        table = DeltaTable(demo / "tables" / name)
        assert table.protocol().min_reader_version == 1
        assert table.metadata().configuration["isogloss.formatVersion"] == "2"
        assert all(field.metadata["comment"] for field in table.schema().fields)
    assert (demo / "secret.key").stat().st_mode & 0o077 == 0


def test_sql_reads_what_deltalake_reads(demo, isogloss):
    query = "SELECT expression, score, NULL AS nothing FROM expression_scores ORDER BY expression"
    expected = scores_of(demo).score.to_dict()
    rows = [json.loads(line) for line in isogloss("sql", demo, query, "--format", "json").out.splitlines()]
    assert rows == [{"expression": e, "score": score, "nothing": None} for e, score in expected.items()]
    rows = csv.DictReader(isogloss("sql", demo, query, "--format", "csv").out.splitlines())
    assert {row["expression"]: float(row["score"]) for row in rows} == expected
    assert str(len(expected)) in isogloss("sql", demo, "select count(*) from Expression_Scores").out


@pytest.mark.parametrize("query", ["SELEC 1", "SELECT * FROM nowhere", "SELECT int(expression) FROM phrases"])
def test_a_wrong_query_gives_one_line(demo, isogloss, query):
    result = isogloss("sql", demo, query)
    assert (result.code, result.out, result.err.count("\n")) == (2, "", 1)


def test_a_second_demo_does_no_work(own_demo, isogloss):
    before = table_versions(own_demo)
    result = isogloss("demo", "--out", own_demo)
    assert result.err.count("up to date") == 8
    assert "Most typical of US" in result.out
    assert table_versions(own_demo) == before


def test_forget_reaches_every_table_and_marks_what_it_cannot_mend(demo, isogloss, tmp_path):
    shutil.copytree(demo, tmp_path, dirs_exist_ok=True)
    scores, sentences, comments = scores_of(demo), read_table(demo, "sentences"), read_table(demo, "comments")
    # One expression loses all of its posts, and the strongest loses the author of its example.
    rare = scores.occurrences.idxmin()
    posts = sentences.comment_id[sentences.text.str.lower().str.contains(rare, regex=False)]
    example = scores.example[scores.score.idxmax()]
    (author,) = sentences.author_id[sentences.text == example]
    (name,) = {p["author"] for p in generate(0) if pseudonym(Workspace(demo).secret(), p["author"]) == author}
    with written_folder(tmp_path / "models/no_filter/0123456789abcdef") as model:
        (model / "model.safetensors").touch()
    (tmp_path / "report").mkdir()
    (tmp_path / "report/index.html").write_text(example)

    result = isogloss("forget", tmp_path, "--author", name, *(f"--comment={post}" for post in posts))
    is_gone = comments.id.isin(posts) | (comments.author_id == author)
    assert result.out.startswith(f"Erased {is_gone.sum()} posts,")
    gone = sentences[sentences.comment_id.isin(comments.id[is_gone])]
    assert set(read_table(tmp_path, "sentences").sentence_id) == set(sentences.sentence_id) - set(gone.sentence_id)
    # The generator gives some sentences to several authors.
    others = "\n".join(comments.body[~is_gone].str.replace(r"(?m)^>.*", "", regex=True))
    own = [text for text in gone.text if text not in others]
    stored = everything_stored(tmp_path)
    assert len(own) > 20
    assert [trace for trace in (author, *gone.sentence_id, *own) if trace in stored] == []

    left = scores_of(tmp_path)
    assert rare not in {*left.index, *left.core, *read_table(tmp_path, "expression_usage").expression}
    assert rare not in set(read_table(tmp_path, "expression_counts")[["expression", "core"]].stack())
    assert not any(tmp_path.glob("models/no_filter/*"))
    assert left.example[scores.score.idxmax()] is None
    assert {path.parent for path in tmp_path.glob("models/*/*/STALE")} == set(tmp_path.glob("models/*/*"))
    assert {"filter", "classifier", "scores"} < set(read_table(tmp_path, "metrics").query("name == 'stale'").stage)
    assert read_table(tmp_path, "expression_usage").authors.min() == 3
    assert "stale" in isogloss("report", tmp_path).err
    assert "has been forgotten" in (tmp_path / "report/index.html").read_text()
    assert "expression_scores is stale" in isogloss("sql", tmp_path, "FROM expression_scores LIMIT 1").err


@pytest.mark.slow
def test_the_budget_estimates_what_the_textbook_mode_computes(rerun, tmp_path):
    unsampled = ["scoring.sampler=null", "scoring.min_count=40"]
    assert rerun(*set_options([*unsampled, "scoring.mode=textbook"])) == ["counts", "phrases", "scores"]
    textbook = scores_of(tmp_path)
    assert read_metrics(tmp_path, "scores")["contexts"] == textbook.occurrences.sum()
    rerun(*set_options([*unsampled, "scoring.budget=32", "scoring.middle_budget=null"]))
    budget = scores_of(tmp_path)
    assert textbook.score.between(budget.score_low, budget.score_high).mean() >= 0.85
    assert budget.score.corr(textbook.score) > 0.99


@pytest.mark.slow
def test_the_benchmarks_agree_with_their_baselines_on_pretrained_models(demo, isogloss):
    def figures(*arguments):
        result = isogloss("bench", *arguments, "--format", "json")
        assert result.code == 0, result.err
        return json.loads(result.out)

    inference = figures("inference", demo, "--size", "24")
    assert inference["baseline"].startswith("Captum")
    assert inference["correlation"] > 0.99

    scoring = figures(
        "scoring", demo, "--expressions", "12", "--reference-draws", "60", "--set", "scoring.min_count=60"
    )
    assert scoring["timed_on"] == "everything"
    assert scoring["expressions"] == (scores_of(demo).occurrences >= 60).sum()
    assert 3 * scoring["expressions"] < scoring["contexts"] <= 12 * scoring["expressions"]
    assert scoring["textbook_contexts"] == 20 * scores_of(demo).occurrences.sum()
    assert scoring["pearson"] > 0.9
