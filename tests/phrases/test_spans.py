from nltk import Tree

from isogloss.languages.english.tokens import tokenize
from isogloss.phrases.spans import ngram_phrases, tree_phrases, with_cores
from support import ENGLISH

SENTENCE = "I owe Uncle Sam a third of my paycheck in taxes."
TREE = """(TOP (S (NP (PRP I)) (VP (VBP owe) (NP (NNP Uncle) (NNP Sam))
    (NP (NP (DT a) (NN third)) (PP (IN of) (NP (PRP$ my) (NN paycheck)))) (PP (IN in) (NP (NNS taxes)))) (. .)))"""


def phrases_of(text, tree):
    return tree_phrases(text, tokenize(text), Tree.fromstring(tree))


def test_a_tree_gives_19_candidates_where_ngrams_give_45():
    assert len(phrases_of(SENTENCE, TREE)) == 19
    assert len(ngram_phrases(SENTENCE, 5)) == 45


def test_phrases_carry_offsets_labels_and_whether_they_are_names():
    phrases = {phrase.expression: phrase for phrase in phrases_of(SENTENCE, TREE)}
    assert phrases["uncle sam"] == (6, 15, "uncle sam", "NP", True)
    assert phrases["taxes"] == (42, 47, "taxes", "NNS", False)
    assert {name for name, phrase in phrases.items() if phrase.is_name} == {"uncle", "sam", "uncle sam"}


def test_words_that_the_treebank_splits_stay_whole():
    tree = "(TOP (S (NP (NP (NNP Sam) (POS 's)) (NNS dogs)) (VP (VBP do) (RB n't) (VP (VB bite))) (. !)))"
    expressions = {phrase.expression for phrase in phrases_of("Sam's dogs don't bite!", tree)}
    assert expressions == {"sam", "sam's", "dogs", "sam's dogs", "don't", "bite", "don't bite", "sam's dogs don't bite"}


def test_the_core_of_a_flat_phrase_is_a_candidate_too():
    text = "The car park closed"
    phrases = phrases_of(text, "(TOP (S (NP (DT The) (NN car) (NN park)) (VP (VBD closed))))")
    assert set(with_cores(text, phrases, ENGLISH)) - set(phrases) == {
        (4, 12, "car park", "NP", False),
        (4, 19, "car park closed", "S", False),
    }
