"""The benchmark job, on real Spark."""

import csv
from html.parser import HTMLParser

import joblib
import pytest

from isogloss.config.counterfactuals import DataSet
from isogloss.config.loading import load_settings
from isogloss.counterfactual.data.datasets import load_examples, load_split
from isogloss.pipeline.counterfactuals import job
from support import DISTILGPT2, read_table, run_notebook, set_options, table_versions
from tiny_models import tiny_bert, tiny_gpt2

pytestmark = pytest.mark.usefixtures("spark")
HOSTILE = "</table><script>alert(1)</script> "
# On the first test text it crashes and on the second it throws, until the file `mended` exists.
FRAGILE = """
import os, pathlib

def label(texts):
    here = pathlib.Path(__file__).parent
    with (here / "asked").open("a") as file:
        print(len(texts), file=file)
    if texts[0] in {texts!r} and not (here / "mended").exists():
        [lambda: os._exit(9), lambda: 1 / 0][{texts!r}.index(texts[0])]()
    return ["was" in text for text in texts]
"""


class Page(HTMLParser):
    def __init__(self, path):
        super().__init__()
        self.tags, self.text = set(), ""
        self.feed(path.read_text())

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)

    def handle_data(self, data):
        self.text += data


def test_the_job_contains_failures_resumes_and_reports(isogloss, spark, tmp_path, tmp_path_factory, monkeypatch):
    settings, data, out = load_settings(), tmp_path / "reviews.csv", tmp_path / "out"
    with data.open("w") as file:
        examples = load_examples("generated", DataSet(path=None), settings)
        csv.writer(file).writerows([("text", "label"), *((HOSTILE + text, label) for text, label in examples)])
    texts = [text for text, _ in load_split("reviews", DataSet(path=str(data)), settings).test[:12]]
    (tmp_path / "fragile.py").write_text(FRAGILE.format(texts=texts[:2]))
    monkeypatch.chdir(tmp_path)
    judges = {"judging_model": tiny_gpt2(tmp_path_factory.mktemp("gpt2"), texts)}
    judges["judging_encoder"] = tiny_bert(tmp_path_factory.mktemp("bert"), [text for text, _ in examples])
    options = {"texts": 12, "max_seconds": 5, "vae_steps": 40, "label_judge": "null", "grammar_judge": "null", **judges}

    def run(boxes, methods):
        chosen = options | {"black_boxes": boxes, "methods": methods, "polyjuice": tmp_path}
        return isogloss(
            "counterfactuals", data, "--out", out, *set_options(f"counterfactuals.{k}={v}" for k, v in chosen.items())
        )

    with monkeypatch.context() as patch, pytest.raises(SystemError):
        patch.setattr(job, "_commit", lambda *_: (_ for _ in ()).throw(SystemError))
        run("[mlp, 'fragile:label']", "[sedc, polyjuice]")
    asked = (tmp_path / "asked").read_text()
    assert run("[mlp, 'fragile:label']", "[sedc, polyjuice]").code == 0
    assert (tmp_path / "asked").read_text() == asked
    rows = read_table(out, "counterfactuals").set_index(["method", "black_box", "text_id"]).sort_index()
    assert len(rows) == 48
    assert rows.failure["sedc", "fragile:label"][:2].tolist() == [
        "its process crashed",
        "the black box failed: ZeroDivisionError: division by zero",
    ]
    assert rows.flipped["sedc", "fragile:label"][2:].tolist() == ["was" in text for text in texts[2:]]
    assert rows.label["sedc", "mlp"].notna().all()
    assert rows.failure["polyjuice"].str.contains("polyjuice-stand-in needs no such model").all()

    (tmp_path / "mended").touch()
    assert "3 of 4 cells to fill" in run("[mlp, 'fragile:label']", "[sedc, xspells]").err
    versions = table_versions(out)
    assert "0 of 4 cells to fill" in run("[mlp, 'fragile:label']", "[sedc, xspells]").err
    assert table_versions(out) == versions
    rows = read_table(out, "counterfactuals")
    assert set(rows.groupby(["black_box", "method"]).text.agg(frozenset)) == {frozenset(texts)}
    flips = rows.query("flipped and black_box == 'mlp'")
    model = joblib.load(next(out.glob("models/counterfactuals/*/model.joblib")))
    assert set(flips.method) == {"sedc", "xspells"}
    assert (model.predict(flips.text) != model.predict(flips.counterfactual)).all()
    assert flips[["word_edits", "embedding_distance", "lm_loss"]].gt(0).all(axis=None)

    summary = read_table(out, "counterfactual_summary").set_index(["black_box", "method"]).sort_index()
    assert summary.flip_rate.tolist() == rows.groupby(["black_box", "method"]).flipped.mean().tolist()
    assert summary.black_box_accuracy["mlp", "sedc"] > 0.9
    page = Page(out / "report/counterfactuals.html")
    assert texts[0] in page.text
    assert ("script" in page.tags, {"svg", "ins", "del"} <= page.tags) == (False, True)

    shown = run_notebook("compare-counterfactual-methods.ipynb", out)
    assert len(shown["image/png"]) == 2
    assert "xspells" in shown["text/plain"][0]


@pytest.mark.slow
def test_peoples_edits_are_judged_like_a_methods(isogloss, spark, tmp_path, monkeypatch):
    # The black box flips on "!", which the judge sees through. Only the soups are turned in earnest.
    rows = [
        (
            f"The {thing} on day {day} was {old}.",
            label,
            f"The {thing} on day {day} was {new if thing == 'soup' else old}!",
        )
        for thing in ("soup", "view")
        for label, old, new in [("positive", "wonderful", "awful"), ("negative", "awful", "wonderful")]
        for day in range(5)
    ]
    with (tmp_path / "reviews.csv").open("w") as file:
        csv.writer(file).writerows([("text", "label", "edit"), *rows])
    (tmp_path / "shouting.py").write_text(
        "def label(texts):\n"
        "    turned = [('awful' in t) != ('!' in t and 'view' in t) for t in texts]\n"
        "    return ['negative' if own else 'positive' for own in turned]\n"
    )
    monkeypatch.chdir(tmp_path)
    options = {"methods": "[people]", "black_boxes": "['shouting:label']", "test_share": 0.5}
    options |= {"datasets": "{reviews: {path: reviews.csv, edited_column: edit}}", "judging_model": DISTILGPT2}
    options |= {"label_judge": load_settings().findings.entailment_model}
    result = isogloss(
        "counterfactuals", "--out", "out", *set_options(f"counterfactuals.{k}={v}" for k, v in options.items())
    )
    assert result.code == 0, result.err
    found = read_table(tmp_path / "out", "counterfactuals")
    assert found.judge_agrees.tolist() == found.text.str.contains("soup").tolist()
    assert (found.judge_agrees.nunique(), found.grammatical.all()) == (2, True)
    assert read_table(tmp_path / "out", "counterfactual_summary").judge_agreement[0] == found.judge_agrees.mean()
