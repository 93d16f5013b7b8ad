import json
from itertools import product

import pytest
from nltk import Tree

from isogloss.errors import UserError
from isogloss.phrases.train_parser import train_parser
from isogloss.phrases.treebank import read_trees, score_trees


def test_trees_lose_empty_elements_function_tags_and_codes(tmp_path):
    content = "( (S (NP-SBJ-1 (-NONE- *)) (VP=2 (VB Go) (-LRB- -LRB-))))\n( (CODE (SYM x)))\n(ROOT (NP (NN cat)))"
    (tmp_path / "a.mrg").write_text(content)
    expected = ["(TOP (S (VP (VB Go) (-LRB- -LRB-))))", "(TOP (NP (NN cat)))"]
    assert read_trees([tmp_path / "a.mrg"]) == list(map(Tree.fromstring, expected))


def test_bracket_scores_match_a_count_on_paper():
    gold = Tree.fromstring("(TOP (S (NP (DT a) (NN b)) (VP (VB c) (NP (NN d)))))")
    guess = Tree.fromstring("(TOP (S (PP (DT a) (NN b)) (VP (VB c) (JJ d))))")
    # 4 and 3 brackets; 2 match with their labels, and 3 without.
    expected = {"sentences": 1, "labelled_f1": 57.14, "unlabelled_f1": 85.71, "tag_accuracy": 75}
    assert score_trees([gold], [guess]) == expected


def test_the_job_trains_a_parser_that_the_parse_command_loads(isogloss, tmp_path):
    animals = ["cat", "dog", "bird", "horse", "mouse", "cow", "fox", "goat", "duck", "wolf"]
    for subject in animals:
        trees = [
            f"( (S (NP (DT the) (NN {subject})) (VP (VBD {verb}) (NP (DT a) (NN {thing})))))"
            for verb, thing in product(["saw", "chased"], animals)
        ]
        (tmp_path / f"{subject}.mrg").write_text("\n".join(trees))
    result = isogloss("train-parser", tmp_path, "--out", tmp_path / "parser", "--epochs", 15)
    assert json.loads(result.out)["test"]["labelled_f1"] > 95
    parsed = isogloss("parse", "--parser", tmp_path / "parser", stdin="the pig saw a hen").out
    assert parsed == "(TOP (S (NP (DT the) (NN pig)) (VP (VBD saw) (NP (DT a) (NN hen)))))\n"


@pytest.mark.parametrize("out", [".", "config.json"])
def test_what_is_not_a_parser_is_refused_before_training(tmp_path, out):
    (tmp_path / "config.json").write_text("mine")
    with pytest.raises(UserError, match="Give --out a new folder"):
        train_parser(tmp_path, [], tmp_path / out, epochs=1, seed=0)
    assert (tmp_path / "config.json").read_text() == "mine"
