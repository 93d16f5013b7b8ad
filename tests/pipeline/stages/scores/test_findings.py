"""What the demo's tables say beyond the scores, and the commands that need Spark for it."""

import json
import re

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import roc_auc_score

from isogloss.cli.results import SAVED_QUERIES
from isogloss.demo.phrasebook import FILLERS, PLANTED
from isogloss.findings.evidence import q_values
from isogloss.pipeline.counting.evidence import by_side
from isogloss.words import tokens_of
from support import read_table, run_notebook, scores_of, set_options
from tiny_models import tiny_bert

pytestmark = pytest.mark.usefixtures("spark")
SIDE_OF = {expression.lower(): side for side, own in PLANTED.items() for expression in own}


def test_planted_expressions_are_significant_and_at_the_ends_and_shared_words_are_not(demo):
    scores = scores_of(demo)
    assert sorted(scores["rank"]) == list(range(1, len(scores) + 1))
    planted = scores[scores.index.isin(SIDE_OF)]
    is_target = planted.index.map(SIDE_OF) == "target"
    assert (planted.q_value < 0.05).all()
    assert planted["rank"][is_target].max() < 80
    assert planted["rank"][~is_target].min() > len(scores) - 80
    shared = scores[scores.index.isin([*FILLERS["thing"], *FILLERS["food"], *FILLERS["mood"], *FILLERS["got"]])]
    assert len(shared) > 30
    assert (shared.q_value < 0.05).mean() < 0.05


def test_the_demos_pairs_are_found(demo):
    scores = scores_of(demo)
    assert scores.counterpart[["mom", "mum", "neighbor"]].tolist() == ["mum", "mom", "neighbour"]
    assert scores.kind[["neighbour", "uncle sam", "stroller"]].tolist() == ["spelling", "name", "wording"]
    assert (scores.counterpart["parking lot"], scores.core["parking"]) == ("car park", "parking lot")
    assert scores.topical.mean() < 0.01
    kinds = read_table(demo, "expression_pairs").set_index(["target_expression", "reference_expression"]).kind
    assert (kinds["neighbor", "neighbour"], kinds["parking lot", "car park"]) == ("spelling", "vocabulary")
    assert {SIDE_OF.get(one, "target") for one, _ in kinds.index} == {"target"}


def test_every_frequent_word_is_scored_and_of_longer_runs_only_those_with_a_reason(demo):
    scores, counts = scores_of(demo), read_table(demo, "expression_counts").set_index("expression")
    assert set(counts.index[counts.index.str.isalpha()]) <= set(scores.index)
    assert set(counts.query("q_value < 0.05 and core == expression").index) <= set(scores.index)
    assert scores.label[["car park", "the car park"]].tolist() == ["NP", "NP"]
    assert "in the" in set(counts.index) - set(scores.index)
    assert counts.q_value[scores.index.intersection(counts.index)].equals(
        scores.q_value[scores.index.isin(counts.index)]
    )
    assert min(len(tokens_of(longer)) for longer in scores.index.difference(counts.index)) == 6


def test_at_each_end_nothing_unbacked_stands_above_what_is_backed(demo):
    scores = scores_of(demo).sort_values("rank")
    assert (np.sign(scores.lean) * (scores.q_value < 0.05)).is_monotonic_decreasing


def test_with_sides_shuffled_among_authors_almost_nothing_is_significant(demo, spark):
    sentences, counts = read_table(demo, "sentences"), read_table(demo, "expression_counts")
    sides = sentences.groupby("author_id").side.first()
    shuffled = pd.Series(np.random.default_rng(0).permutation(sides), sides.index)
    rows = spark.createDataFrame(sentences.assign(side=sentences.author_id.map(shuffled)))
    terms = by_side(spark.createDataFrame(counts[["expression"]]), rows).toPandas()
    assert len(terms) == len(counts)
    assert (q_values(terms) < 0.05).mean() < 0.01 < (counts.q_value < 0.05).mean()


def test_usage_by_country_and_examples_agree_with_the_sentences(demo):
    sentences = read_table(demo, "sentences").merge(read_table(demo, "authors")[["author_id", "country"]])
    holding = sentences[sentences.text.str.contains(r"\bmum\b", case=False)]
    mum = read_table(demo, "expression_usage").query("expression == 'mum'").set_index("country")
    assert mum.authors.to_dict() == holding.groupby("country").author_id.nunique().to_dict()
    assert {"GB", "CA", "AU"} <= set(mum.index)
    words = sentences.text.map(lambda text: len(re.findall(r"\w+|\S", text))).groupby(sentences.country).sum()
    assert mum.per_million.to_dict() == pytest.approx((1e6 * mum.occurrences / words).dropna().to_dict())

    examples, scores = read_table(demo, "expression_examples"), scores_of(demo)
    assert all(row.text[row.start_char : row.end_char].lower() == row.expression for row in examples.itertuples())
    assert examples.expression.value_counts()[scores.index].eq(3).all()
    assert set(scores.example.items()) <= set(zip(examples.expression, examples.text, strict=True))


@pytest.mark.parametrize("name", SAVED_QUERIES)
def test_saved_queries_answer(demo, isogloss, name):
    result = isogloss("sql", demo, "--saved", name, "--param", "expression=Car Park", "--format", "csv")
    assert result.code == 0, result.err
    expected = {"figures": "test AUC", "topical": "such_as", "by-country": "GB", "phrases-of": ",car,"}
    expected |= {"senses": "expression,sense,lean", "groups": "stroller"}
    assert expected.get(name, "car park") in result.out


def test_the_examples_of_a_rare_expression_are_all_its_sentences(demo, isogloss):
    word = scores_of(demo).occurrences.idxmin()
    texts = read_table(demo, "sentences").text
    result = isogloss("sql", demo, "--saved", "examples", "--param", f"expression={word}", "--format", "json")
    found = sorted(json.loads(line)["text"] for line in result.out.splitlines())
    assert found == sorted(texts[texts.str.contains(rf"\b{word}\b", case=False)]) != []


def test_a_parameter_stays_text(demo, isogloss):
    result = isogloss("sql", demo, "--saved", "examples", "--param", "expression=x') OR ('a'='a", "--format", "json")
    assert (result.code, result.out) == (0, "")


def test_evaluate_sets_the_ranking_beside_its_rivals(own_demo, isogloss, tmp_path):
    # Wrong labels keep the figures away from 1.
    gold = pd.Series(SIDE_OF | {"kettle": "target", "soup": "reference", "mom": "reference", "absent": "target"})
    gold.rename_axis("expression").rename("side").to_csv(tmp_path / "gold.csv")
    encoder = tiny_bert(tmp_path / "encoder", read_table(own_demo, "sentences").text)
    quick = [f"filter.encoder={encoder}", "filter.learning_rate=0.003", "filter.epochs=3", "scoring.sampler=null"]
    arguments = ["--gold", tmp_path / "gold.csv", "--format", "json", *set_options(quick)]
    result = isogloss("evaluate", own_demo, *arguments)
    assert result.code == 0, result.err
    figures = json.loads(result.out)
    auc = {row["ranking"]: row["auc"] for row in figures["results"]}
    rows = scores_of(own_demo).join(gold.rename("side"), how="inner")
    assert (figures["listed"], figures["frequent"], figures["found"]) == (len(gold), len(rows), len(rows))
    assert figures["coverage"] == {"target": 1, "reference": 1}
    for ranking, values in {"rank": -rows["rank"], "score": rows.score, "log_odds": rows.log_odds_z}.items():
        assert auc[ranking] == pytest.approx(roc_auc_score(rows.side == "target", values))
    assert 0.8 < auc["occlusion"] < 1
    assert 0.8 < auc["no_filter"] < 1
    assert len(list(own_demo.glob("models/no_filter/*/model.safetensors"))) == 1


@pytest.mark.slow
def test_the_notebook_explores_the_demo(demo):
    shown = run_notebook("explore-expressions.ipynb", demo)
    assert len(shown["image/png"]) == 2
    assert "stroller" in shown["text/plain"][0]
    assert "phrase='mom'" in shown["text/plain"][-1]
