import pytest
import torch
from benepar import nkutil, parse_chart
from hypothesis import example, given, settings
from hypothesis import strategies as st
from nltk import Tree
from transformers import AutoTokenizer, T5Config

from isogloss.errors import UserError
from isogloss.languages.english.tokens import tokenize
from isogloss.phrases.locate import BUNDLED
from isogloss.phrases.parser import Parser, Words
from isogloss.phrases.spans import tree_phrases
from isogloss.phrases.train_parser import HPARAMS, evaluate
from isogloss.phrases.treebank import constituents, split_files, tree_files
from support import CPU_FP32

SENTENCE = "I owe Uncle Sam a third of my paycheck in taxes."
AWKWARD = [
    "😀",
    "👨‍👩‍👧",
    "\u200b",
    "\ufeff",
    "\n",
    "\u0301",
    "\ufffd",
    "\0",
    "中文",
    "[SEP]",
    "</s>",
    "(",
    " ",
    "n't",
    "a",
]


class UntaggedWords(Words):
    def pos(self):
        return [(word, "UNK") for word in self.words]


@pytest.fixture(scope="module")
def bundled():
    return Parser.load("bundled", CPU_FP32)


@pytest.fixture(scope="module")
def t5(tmp_path_factory):
    """A folder laid out as benepar_en3's, written by benepar's own constructor, and that model's own parse."""
    folder = tmp_path_factory.mktemp("t5_parser")
    tokenizer = AutoTokenizer.from_pretrained("google-t5/t5-small")
    tokenizer.save_pretrained(folder)
    section = {
        "tag_vocab": {"NN": 0, "VB": 1},
        "label_vocab": {"": 0, "NP": 1, "S::VP": 2, "PP": 3},
        "char_vocab": None,
        "hparams": HPARAMS | {"pretrained_model": "t5-small", "d_model": 32, "d_ff": 32, "encoder_max_len": 512},
    }
    T5Config(d_model=32, d_kv=8, d_ff=32, num_layers=1, num_heads=2, benepar=section).save_pretrained(folder)
    torch.manual_seed(0)
    with pytest.MonkeyPatch.context() as patch:
        with_end = lambda self, ids: [*ids, self.eos_token_id]  # noqa: E731
        patch.setattr(type(tokenizer), "build_inputs_with_special_tokens", with_end, raising=False)
        hparams = nkutil.HParams(**section["hparams"])
        original = parse_chart.ChartParser(**section | {"hparams": hparams}, pretrained_model_path=str(folder))
    torch.save(original.state_dict(), folder / "benepar_model.bin")
    (tree,) = original.parse([UntaggedWords.from_tokens(tokenize(SENTENCE))])
    return Parser.load(str(folder), CPU_FP32), tree


def test_the_bundled_parser_finds_the_phrases_of_a_plain_sentence(bundled):
    tokens = tokenize(SENTENCE)
    phrases = tree_phrases(SENTENCE, tokens, bundled.parse([Words.from_tokens(tokens)])[0])
    labels = {phrase.expression: phrase.label for phrase in phrases}
    assert (labels["uncle sam"], labels["my paycheck"], labels["in taxes"]) == ("NP", "NP", "PP")
    assert "sam a" not in labels


def test_the_bundled_parser_is_under_10_mb():
    assert sum(path.stat().st_size for path in BUNDLED.iterdir()) < 10**7


def test_a_t5_model_in_benepars_folder_format_parses_as_benepar_does(t5):
    parser, expected = t5
    assert parser.parse([Words.from_tokens(tokenize(SENTENCE))]) == [expected]
    assert len(list(constituents(expected))) > 3


def test_loading_changes_nothing_for_other_users_of_transformers(t5):
    assert not hasattr(AutoTokenizer.from_pretrained("google-t5/t5-small"), "build_inputs_with_special_tokens")


@settings(max_examples=25)
@given(st.lists(st.sampled_from(AWKWARD) | st.text(max_size=4), max_size=12).map("".join))
@example("")
@example("so many words " * 45)
@example("x" * 5000 + " " + "qzjx," * 70)
def test_any_text_parses_to_a_tree_over_its_own_tokens(bundled, t5, text):
    tokens = tokenize(text)
    for parser in (bundled, t5[0]):
        (tree,) = parser.parse([Words.from_tokens(tokens)])
        assert tree.leaves() == [token.text for token in tokens]
        for phrase in tree_phrases(text, tokens, tree):
            assert text[phrase.start_char : phrase.end_char].lower() == phrase.expression


def test_the_command_prints_one_tree_for_each_line(isogloss):
    lines = isogloss("parse", stdin="It works (really).\n\n\u200b 😀\n").out.splitlines()
    leaves = [Tree.fromstring(line).leaves() for line in lines]
    assert leaves == [["It", "works", "-LRB-", "really", "-RRB-", "."], [], ["\u200b", "😀"]]
    pretokenized = isogloss("parse", "--pretokenized", stdin="`` A well-known -LRB- cat -RRB- ''\n").out
    assert Tree.fromstring(pretokenized).leaves() == ["``", "A", "well-known", "-LRB-", "cat", "-RRB-", "''"]


def test_a_folder_that_is_no_parser_is_refused(tmp_path):
    with pytest.raises(UserError, match=r"not a folder with benepar_model\.bin"):
        Parser.load(str(tmp_path), CPU_FP32)


@pytest.mark.realdata
@pytest.mark.slow
def test_the_bundled_parser_reaches_87_f1_on_masc_files_that_it_never_saw(bundled, real_data):
    scores = evaluate(bundled, split_files(tree_files(real_data / "treebanks/masc"))["test"])
    assert scores["sentences"] > 400
    assert scores["labelled_f1"] >= 87


@pytest.mark.parametrize(
    ("typed", "spelt_out"),
    [
        ("dont think ive ever seen it", "don't think i've ever seen it"),
        ("im not sure", "i'm not sure"),
        ("its way easier to text her", "it's way easier to text her"),
        ("i think its great", "i think it's great"),
        ("We didn’t like it", "We didn't like it"),
    ],
)
def test_contractions_parse_alike_however_they_are_typed(bundled, typed, spelt_out):
    tokens, (tree, expected) = bundled.parse_texts([typed, spelt_out])
    assert "".join(tree.leaves()) == "".join(token.text for token in tokens[0]) == typed.replace(" ", "")
    assert list(constituents(tree)) == list(constituents(expected))
    assert {"S", "VP"} <= {label for label, _, _ in constituents(tree)}


def test_a_possessive_its_stays_whole_and_a_last_full_stop_stands_alone(bundled):
    trees = bundled.parse_texts(["Its owner left AT&T.", "We love it for its food in the U.S."])[1]
    assert [tree.pos()[at] for tree, at in zip(trees, (0, 4), strict=True)] == [("Its", "PRP$"), ("its", "PRP$")]
    assert [tree.leaves()[-2:] for tree in trees] == [["AT&T", "."], ["the", "U.S."]]


@pytest.mark.parametrize("text", ["It stands on its own", "The city was at its best", "Its location and its price."])
def test_a_possessive_with_no_noun_or_no_verb_stays_whole_too(bundled, text):
    (tree,) = bundled.parse_texts([text])[1]
    assert "s" not in tree.leaves()
