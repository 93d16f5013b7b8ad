"""Every method with real models, briefly trained on the generated reviews."""

import json
from functools import cache

import joblib
import numpy as np
import pytest
import torch
from transformers import AutoModel, AutoModelForCausalLM, AutoModelForSequenceClassification, AutoTokenizer

from isogloss.config.loading import load_settings
from isogloss.config.sections import DataSet
from isogloss.counterfactual import Explainer, catalog, explain
from isogloss.counterfactual.black_box import classifiers
from isogloss.counterfactual.black_box.loading import load_classifier
from isogloss.counterfactual.black_box.queries import Clock
from isogloss.counterfactual.data.datasets import load_split
from isogloss.counterfactual.methods import polyjuice
from isogloss.counterfactual.resources.tools import Tools
from isogloss.counterfactual.resources.wordnet import open_wordnet, wordnet_folder
from isogloss.counterfactual.search import carry_out, plan
from isogloss.counterfactual.text import tokens
from isogloss.errors import UserError
from isogloss.models.classifier import SentenceClassifier
from isogloss.models.device import choose_hardware
from isogloss.models.hub import model_folder
from isogloss.workspace.storage import written_folder
from support import CPU_FP32, DISTILGPT2, JOBS, MINILM, WORDNET, set_options

BRIEF = {"wordnet": WORDNET, "stand_in_steps": 16, "vae_steps": 150, "gan_steps": 40, "transformer": MINILM}
OVERRIDES = [f"counterfactuals.{key}={value}" for key, value in BRIEF.items()]
SETTINGS = load_settings(overrides=OVERRIDES)
TOOLS = Tools(SETTINGS.counterfactuals, choose_hardware(), 0)
SPLIT = load_split("generated", DataSet(path=None), SETTINGS)
METHODS = [name for name in catalog.METHODS if name != "polyjuice"]
WEIGHTS = dict.fromkeys(["great", "lovely", "excellent", "wonderful", "good", "perfect"], 2.0)
WEIGHTS |= dict.fromkeys(["awful", "dull", "terrible", "poor", "bad", "boring"], -2.0)


def linear(weights, bias):
    def predict(texts):
        return 1 / (1 + np.exp(-np.clip([bias + sum(weights.get(w, 0) for w in tokens(t)) for t in texts], -30, 30)))

    return predict


sentiment = linear(WEIGHTS, -0.5)


def three_classes(texts):
    return [np.eye(3)[np.digitize(p, [0.2, 0.6])] * 0.7 + 0.1 for p in sentiment(texts)]


def labels_alone(texts):
    return ["good" if p > 0.5 else "bad" for p in sentiment(texts)]


def throwing(texts):
    if texts != ["The film was good."]:
        raise ConnectionError("no line")
    return [0.9]


@pytest.fixture(scope="module")
def trained(tmp_path_factory):
    @cache
    def folder(name):
        if not catalog.METHODS[name].trained_for:
            return None
        made = tmp_path_factory.mktemp(name)
        catalog.module_of(name).train([text for text, _ in SPLIT.train], sentiment, TOOLS, made)
        return made

    return folder


@pytest.fixture(scope="module")
def search(trained):
    method = cache(lambda name: catalog.module_of(name).load(TOOLS, trained(name)))
    planned = cache(lambda name, text, turn: plan(method(name), text, 0, 120))

    def run(name, text, predict, queries=2000, turn=0):
        return carry_out(planned(name, text, turn), predict, queries, 120)

    return run


@pytest.mark.parametrize("name", METHODS)
def test_a_method_flips_most_good_reviews_and_repeats_itself(search, name):
    texts = [text for text, label in SPLIT.test if label == "good"][:4]
    found = [search(name, text, sentiment) for text in texts]
    flips = [own.counterfactual for own in found if own.flipped]
    assert len(flips) >= 3, found
    assert (sentiment(flips) < 0.5).all()
    assert search(name, texts[0], sentiment, turn=1).counterfactual == found[0].counterfactual


@pytest.mark.parametrize("name", METHODS)
def test_awkward_texts_and_black_boxes_end_within_the_budget_with_a_result_or_a_reason(search, name):
    usual, long = "The film was good.", " ".join(["We saw a film on the day it came out."] * 499 + ["It was good."])
    cases = {
        **{text: (text, sentiment) for text in ("", "good", "?!", "😀 [MASK] good", "\ud83d")},
        "long": (long + " and so on for a few words", sentiment),
        "constant": (usual, lambda texts: [[0.3, 0.7]] * len(texts)),
        "three": (usual, three_classes),
        "labels": (usual, labels_alone),
        "throwing": (usual, throwing),
    }
    found = {key: search(name, text, predict, queries=300) for key, (text, predict) in cases.items()}
    for own in found.values():
        assert own.flipped != bool(own.failure)
        assert own.queries <= 300
        assert not own.flipped or own.counterfactual.strip()
        assert not own.flipped or own.label != own.new_label
    assert found[""].failure == "the text is empty"
    assert not found["constant"].flipped
    assert found["throwing"].failure == "the black box failed: ConnectionError: no line"
    if name in ("sedc", "guided"):
        assert [found[key].word_edits for key in ("three", "labels")] == [1, 1]
    if name == "guided":
        assert [found[key].word_edits for key in ("good", "long")] == [1, 1]


def test_sedc_removes_the_smallest_set_and_every_copy_of_a_word(search):
    found = search("sedc", "Red, red fish and a blue  green frog", linear({"red": 1, "blue": 3, "green": 0.5}, -1))
    assert found.counterfactual == ", fish and a  green frog"


def test_guided_finds_words_that_no_context_suggests_and_keeps_only_needed_edits(search):
    is_spam = linear({"prize": 2, "cash": 2, "mobile": 1.5}, -5)
    found = search("guided", "See you at  home tonight, ok?", is_spam)
    assert (found.word_edits, {"prize", "cash", "mobile"} <= set(tokens(found.counterfactual))) == (3, True)


def test_wordnets_neighbours_are_inflected_and_scored_as_its_manual_has_it():
    wordnet = open_wordnet(wordnet_folder(SETTINGS.counterfactuals.wordnet, fetch=True))
    assert {"hated", "adored"} <= set(wordnet.related("loved", "VBD"))
    assert "cats" not in wordnet.related("dogs", "NNS")
    assert wordnet.similarity("dogs", "puppies", "NNS") == pytest.approx(0.897, abs=0.001)


def test_polyjuices_shared_cache_writes_what_plain_generation_does(trained, monkeypatch):
    monkeypatch.setattr(polyjuice, "TOP_TOKENS", 1)
    writer = Tools(SETTINGS.counterfactuals, CPU_FP32, 0).language_model(str(trained(catalog.STAND_IN)))
    text, asked = "The soup was dull.", [("lexical", polyjuice.Blank(13, 17)), ("delete", polyjuice.Blank(0, 12))]
    fills = polyjuice._sample(writer, text, asked, 0, Clock(120))
    plain = AutoModelForCausalLM.from_pretrained(trained(catalog.STAND_IN))
    prompts = ["[lexical] The soup was [BLANK]. [SEP]", "[delete] [BLANK] dull. [SEP]"]
    for row, prompt in zip((2, 3), prompts, strict=True):
        ids = writer.tokenizer(f"{text} <|perturb|> {prompt}", return_tensors="pt")
        written = writer.tokenizer.decode(plain.generate(**ids, max_new_tokens=13)[0, ids.input_ids.shape[1] :])
        assert fills[row] == written.partition("[ANSWER]")[0].replace("[EMPTY]", "").strip()


def test_an_empty_fill_deletes_a_word_and_leaves_a_gap_alone():
    fills = [((4, 8), ""), ((4, 4), ""), ((4, 4), "hot"), ((9, 13), "")]
    edited = [polyjuice.Blank(*span).filled("The soup cold.", fill) for span, fill in fills]
    assert edited == ["The cold.", "The soup cold.", "The hot soup cold.", "The soup."]


def test_a_stand_in_cannot_pass_for_polyjuice(trained):
    with pytest.raises(UserError, match="holds a stand-in"):
        explain("good", sentiment, "polyjuice", polyjuice=trained(catalog.STAND_IN))


def test_losses_and_embeddings_are_those_of_plain_transformers():
    texts = ["A longer text, with <|endoftext|> in it, comes first.", "Short."]
    tokenizer = AutoTokenizer.from_pretrained(model_folder(DISTILGPT2), split_special_tokens=True)
    model = AutoModelForCausalLM.from_pretrained(model_folder(DISTILGPT2))
    sequences = [torch.tensor([[tokenizer.eos_token_id, *tokenizer(text)["input_ids"]]]) for text in texts]
    wanted = [model(ids, labels=ids).loss.item() for ids in sequences]
    assert TOOLS.language_model(DISTILGPT2).losses(texts) == pytest.approx(wanted, abs=0.05)
    tokenizer, model = (kind.from_pretrained(model_folder(MINILM)) for kind in (AutoTokenizer, AutoModel))
    for text, vector in zip(texts, TOOLS.embedder(MINILM)(texts), strict=True):
        mean = model(**tokenizer(text, return_tensors="pt")).last_hidden_state[0].mean(0).detach()
        assert float(mean.numpy() @ vector / mean.norm()) > 0.999


@pytest.mark.parametrize("name", catalog.TRAINED_BLACK_BOXES)
def test_a_trained_black_box_learns_the_reviews(name, tmp_path):
    classifiers.train(name, *zip(*SPLIT.train, strict=True), TOOLS, tmp_path)
    predict, texts = load_classifier(tmp_path, TOOLS.hardware), [text for text, _ in SPLIT.test]
    probabilities = predict(texts)
    assert (
        np.mean([predict.classes[i] == e.label for i, e in zip(probabilities.argmax(1), SPLIT.test, strict=True)]) > 0.9
    )
    if name == "forest":
        assert probabilities == pytest.approx(joblib.load(tmp_path / "model.joblib").predict_proba(texts), abs=1e-12)
    if name == "distilbert":
        batch = AutoTokenizer.from_pretrained(tmp_path)(texts, padding=True, return_tensors="pt")
        plain = AutoModelForSequenceClassification.from_pretrained(tmp_path)(**batch).logits.softmax(1)
        assert probabilities == pytest.approx(plain.detach().numpy(), abs=0.01)


def test_the_command_explains_a_function_with_no_wordnet_and_a_workspace(isogloss, tmp_path, monkeypatch, tiny_encoder):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("nltk.data.path", [])
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    (tmp_path / "liking.py").write_text(
        "def label(texts):\n    return ['yes' if 'good' in t else 'no' for t in texts]\n"
    )
    result = isogloss("explain", "--model", "liking:label", "--method", "SEDC", "A good\x1b [b]film", "")
    assert result.out.splitlines()[0] == "A [-good-]  [b]film"
    assert "no counterfactual: the text is empty" in result.out
    row = json.loads(isogloss("explain", "--model", "liking:label", "--format", "json", "-", stdin="A good film").out)
    assert (row["method"], row["word_edits"], "good" in row["counterfactual"]) == ("guided", 1, False)

    with written_folder(tmp_path / "study/models/classifier/0123") as folder:
        SentenceClassifier(tiny_encoder, 2, False, 16).save(folder)
    assert Explainer("study", "sedc")("my mom").label in ("target", "reference")
    for arguments, message in [
        (["--model", "nowhere:label"], "no module 'nowhere'"),
        (["--model", "liking:absent"], "Cannot import liking:absent"),
        (["--model", tiny_encoder], "not a text classifier"),
        (["--model", "study", "--method", "xspells"], "--data"),
        (["--model", "study", "--method", "magic"], "The methods are: sedc"),
        (["--model", "study", *set_options([f"counterfactuals.wordnet={tmp_path}"])], "holds no WordNet"),
    ]:
        result = isogloss("explain", *arguments, "text")
        assert (result.code, message in result.err) == (2, True), result.err


def test_the_manuals_example_runs():
    manual = (JOBS.parent / "docs/counterfactuals.md").read_text()
    exec(manual.partition("```python")[2].partition("```")[0], scope := {})
    assert scope["found"].flipped
