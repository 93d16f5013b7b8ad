import pytest
from transformers import pipeline

from isogloss.config.counterfactuals import DataSet
from isogloss.config.loading import load_settings
from isogloss.counterfactual.data.datasets import hypotheses
from isogloss.counterfactual.resources.judges import GrammarJudge, LabelJudge
from support import CPU_FP32


@pytest.mark.slow
def test_the_label_judge_chooses_as_transformers_own_pipeline_does():
    name, labels = load_settings().findings.entailment_model, ["positive", "negative"]
    texts = ["We loved the place.", "We hated the place.", "It is not bad at all.", "It rained."]
    wanted = [own["labels"][0] for own in pipeline("zero-shot-classification", name)(texts, labels)]
    assert LabelJudge(name, CPU_FP32)(texts, hypotheses(DataSet(path=None), labels)) == wanted
    assert wanted[:2] == labels


def test_a_judge_is_given_words_for_the_labels_or_is_not_asked():
    named = DataSet(path=None, hypothesis="It is {}!", label_words={"1": "fake", "0": "real"})
    assert hypotheses(named, ["1", "POS"]) == {"1": "It is fake!", "POS": "It is positive!"}
    assert hypotheses(DataSet(path=None), ["LABEL_0", "spam"]) is None


@pytest.mark.slow
def test_only_the_sentences_that_an_edit_changed_count_for_its_grammar():
    broken, fine = "Him goed the to shop.", "The soup was good."
    pairs = [
        (fine, "The soup was bad."),
        (fine, "The soup was of the."),
        (f"{broken} {fine}", f"{broken} The soup was bad."),
        (broken, "Him goed the to bank."),
    ]
    assert GrammarJudge(load_settings().counterfactuals.grammar_judge, CPU_FP32)(pairs) == [True, False, True, None]
