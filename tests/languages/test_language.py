import pandas as pd
import pytest

from isogloss.corpus.cleaning import split_post, wording_of
from isogloss.findings.kinds import are_names
from isogloss.languages import language_of
from isogloss.models.contexts import Context
from isogloss.words import is_word, tokens_of


@pytest.mark.parametrize(
    ("code", "phrase", "content"),
    [
        ("es", "en el colectivo de", "colectivo"),
        ("es", "hoy", "hoy"),
        ("pt", "para o ônibus", "ônibus"),
        ("fr", "de l'essence", "essence"),
        ("de", "mit dem velo", "velo"),
        ("hi", "की किताबें", "किताबें"),
        ("cy", "y car", "y car"),
        ("el", "της πόλης", "πόλης"),
        ("sr", "u kući", "kući"),
    ],
)
def test_each_language_has_its_own_stopwords(code, phrase, content):
    assert language_of(code).strip_stopwords(phrase) == content


def test_elided_words_are_cut_off_and_vowel_signs_are_not():
    assert tokens_of("Qu'il l'aime dell'acqua") == ("Qu'", "il", "l'", "aime", "dell'", "acqua")
    assert tokens_of("y'all o'clock c'mon aujourd'hui") == ("y'all", "o'clock", "c'mon", "aujourd'hui")
    assert tokens_of("हिंदी भाषा") == ("हिंदी", "भाषा")
    assert is_word("हिंदी") and not is_word("a1")


def test_sentences_that_differ_in_a_vowel_sign_are_no_repeats():
    assert wording_of("वह घर जाता है") != wording_of("वह घर जाती है") == wording_of("वह, घर जाती है!")


def test_only_english_has_an_article_that_takes_an_n():
    context = Context("voy a casa", 6, 10)
    assert context.holding("otra", language_of("es")).text == "voy a otra"
    assert context.holding("otra", language_of("en")).text == "voy an otra"


def test_a_post_keeps_the_sentences_of_the_language_that_is_asked_for():
    spanish = "El Sr. García viene mañana a comer con mis abuelos en el pueblo."
    english = "We are going to have lunch with my grandparents in the village."
    pieces = split_post(f"{spanish} {english}", 3, 100, language="es")
    assert pieces == [(spanish, None, None), (None, "not Spanish", "English")]


@pytest.mark.parametrize(
    ("code", "words", "alike"),
    [
        ("es", "video vídeo niño niña casa cosa aporte aparte mira mirá", ["video", "vídeo"]),
        ("pt", "econômico económico gato gata", ["económico", "econômico"]),
        ("pt", "ação acção ótimo", ["acção", "ação"]),
        ("de", "strasse straße haus maus", ["strasse", "straße"]),
    ],
)
def test_spellings_differ_by_an_accent_or_a_silent_consonant(code, words, alike):
    assert sorted(word for word, _ in language_of(code).sounding_alike(words.split())) == alike


def test_a_capital_makes_no_name_of_a_german_noun():
    words = ["fahrrad", "bayern", "österreich", "xaverl", "schnell"]
    terms = pd.DataFrame({"titled_share": [1, 1, 1, 1, 0], "upper_share": 0.0, "tagged_share": None}, words)
    terms = terms.astype(float)
    assert terms.index[are_names(terms, language_of("de"))].tolist() == words[1:4]
