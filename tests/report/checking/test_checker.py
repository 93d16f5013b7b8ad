"""`check`, with the demo's table and classifier."""

import json
import os
import random
import subprocess
from collections import Counter

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from isogloss.counterfactual.resources.masked_words import MaskedWords
from isogloss.models.contexts import Context
from isogloss.models.encoder import FrozenEncoder
from isogloss.report import Checker
from isogloss.report.checking.marks import MAX_CHARACTERS
from isogloss.report.checking.prose import Prose
from isogloss.report.checking.rewriting import Rewriter, Searches, rewritten
from support import CPU_FP32, DISTILBERT, ENGLISH, ISOGLOSS, MINILM

PIECES = ["mum", "İ", "😀", "[PAD]", ".", "\r\n", " ", " ", "’s", "\0", "car park"]


@pytest.fixture(scope="module")
def checker(demo):
    return Checker(demo)


@pytest.fixture(scope="module")
def rewriter():
    return Rewriter(MaskedWords(DISTILBERT, CPU_FP32), MINILM, CPU_FP32, ENGLISH)


def marked(checker, text):
    return [(mark.phrase, mark.side) for mark in checker.check(text).marks]


def test_the_command_marks_a_name_without_rewriting_it_and_loads_no_spark(demo):
    command = [ISOGLOSS, "check", demo, "I owe Uncle Sam a third of my paycheck", "--format", "json"]
    process = subprocess.run(command, capture_output=True, env=os.environ | {"PYTHONPROFILEIMPORTTIME": "1"})
    found = json.loads(process.stdout)
    assert [(mark["phrase"], mark["start"], mark["kind"]) for mark in found["marks"]] == [("Uncle Sam", 6, "name")]
    assert found["rewrite"] is None
    assert b" isogloss.results" in process.stderr
    assert b"pyspark" not in process.stderr


def test_several_phrases_of_both_sides_are_marked_and_neutral_text_is_not(checker):
    text = "😀 My MOM left a flashlight in a parking lot.\n\nHer flatmate’s pram was blue."
    ours = [(phrase, "target") for phrase in ("MOM", "flashlight", "parking lot")]
    assert marked(checker, text) == [*ours, ("flatmate", "reference"), ("pram", "reference")]
    assert marked(checker, "My brother bought a ticket near the station.") == marked(checker, " \n") == []


def test_a_synonym_is_offered_only_if_the_classifier_finds_it_neutral(checker, monkeypatch):
    draft = "My mom bought a ticket last week."
    # The demo's corpus has no "mother", so its classifier takes the word for a weaker "mom".
    monkeypatch.setattr("isogloss.report.checking.checker.NEUTRAL", 0.01)
    found = checker.check(draft)
    assert (found.marks[0].counterpart, found.rewrite) == ("mum", None)
    monkeypatch.setattr("isogloss.report.checking.checker.NEUTRAL", 10)
    assert checker.check(draft).rewrite == "My mother bought a ticket last week."
    for fixed in ("We met my Mom last week.", "My mom-to-be bought a ticket last week."):
        assert (len(checker.check(fixed).marks), checker.check(fixed).rewrite) == (1, None)


@pytest.mark.parametrize(
    ("sentence", "phrase", "expected"),
    [
        ("The attorney never called me back.", "attorney", ["lawyer"]),
        ("Law enforcement arrived within minutes.", "Law enforcement", ["Police"]),
        ("What color is it?", "color", []),
        ("My roommate ate all the leftovers.", "roommate", []),
    ],
)
def test_a_synonym_is_neither_a_respelling_nor_only_related(rewriter, sentence, phrase, expected):
    start = sentence.index(phrase)
    assert rewriter.synonyms(Context(sentence, start, start + len(phrase)), Searches()) == expected


def test_a_phrase_is_found_far_into_an_endless_sentence(checker):
    text = "we had soup and " * 200 + "my neighbour was there"
    assert [(mark.start, mark.side) for mark in checker.check(text).marks] == [(3203, "reference")]


@pytest.fixture
def work(monkeypatch):
    """Counts the tokens that any model reads, and the searches for a replacement."""
    done, in_batches, fits = Counter(), FrozenEncoder.in_batches, MaskedWords.fits

    def read(self, sequences, task):
        done["tokens"] += sum(map(len, sequences))
        return in_batches(self, sequences, task)

    def search(self, places):
        done["searches"] += len(places)
        return fits(self, places)

    monkeypatch.setattr(FrozenEncoder, "in_batches", read)
    monkeypatch.setattr(MaskedWords, "fits", search)
    return done


@pytest.mark.parametrize("unit", ["mom ", "mom,", "My mom left. "])
def test_a_repetitive_draft_of_the_greatest_length_costs_less_than_a_page(checker, work, unit):
    times = MAX_CHARACTERS // len(unit)
    marks = checker.check(unit * times).marks
    assert [mark.start for mark in marks] == [unit.index("mom") + len(unit) * number for number in range(times)]
    assert 0 < work["searches"] < 30
    assert work["tokens"] < 5000


def test_a_list_of_suspects_costs_few_tokens_a_word_and_a_bounded_number_of_searches(checker, work, monkeypatch):
    monkeypatch.setattr("isogloss.report.checking.rewriting.MOST_SEARCHES", 5)
    monkeypatch.setattr("isogloss.report.checking.checker.NEUTRAL", 10)
    phrases = ["mom", "neighbour", "parking lot", "ostrich"]
    draft = random.Random(0).choices(phrases, k=70)
    found = checker.check(" ".join(draft))
    assert [mark.phrase for mark in found.marks if mark.kind] == [phrase for phrase in draft if phrase != "ostrich"]
    assert work["searches"] <= 5 + len(phrases)
    assert work["tokens"] < 60 * len(draft)


def test_past_the_last_search_a_phrase_is_still_rewritten(checker, work, monkeypatch):
    monkeypatch.setattr("isogloss.report.checking.rewriting.MOST_SEARCHES", 1)
    monkeypatch.setattr("isogloss.report.checking.checker.NEUTRAL", 10)
    draft = "My mom bought a ticket last week. My mom bought a ticket yesterday."
    assert (checker.check(draft).rewrite, work["searches"]) == (draft.replace("mom", "mother"), 1)


@settings(max_examples=15)
@given(st.lists(st.sampled_from(PIECES), max_size=12))
def test_marks_are_in_order_and_point_at_their_phrases(checker, pieces):
    text = "".join(pieces) + " My mum."
    marks = checker.check(text).marks
    ends = [end for mark in marks for end in (mark.start, mark.end)]
    assert ends == sorted(ends)
    assert {mark.phrase for mark in marks if mark.kind} <= {"mum", "car park"}
    assert marks[-1].end == len(text) - 1


def test_addresses_and_code_are_left_as_they_are(checker):
    text = "https://example.com/a/mom?mum=1, mom@example.com, `mom`, my_mom_var, the high `x` street and mom\xadent."
    assert {mark.phrase for mark in checker.check(text).marks if mark.kind} <= {"high", "street"}


@pytest.mark.parametrize(
    ("draft", "expected"),
    [
        ("It was a cop.", "It was an officer."),
        ('Look. A "cop"', 'Look. An "officer"'),
        ("Appendix A\n\ncop", "Appendix A\n\nofficer"),
        ("The Q&A cop", "The Q&A officer"),
        ("Plan A cop", "Plan A officer"),
    ],
)
def test_only_an_article_follows_the_replacement(draft, expected):
    start = draft.index("cop")
    assert rewritten(draft, Prose(draft, "text"), [(start, start + 3, "officer")], ENGLISH) == expected


def test_a_classifier_that_is_newer_than_the_scores_is_refused(own_demo, isogloss):
    recorded = json.loads((own_demo / "study.json").read_text())
    recorded["makings"]["test_predictions"][1] = "an earlier run"
    (own_demo / "study.json").write_text(json.dumps(recorded))
    for command in (["check", own_demo, "My mom."], ["evaluate", own_demo, "--gold", "x"]):
        assert "stopped before the scores" in isogloss(*command).err


def test_the_terminal_shows_marks_and_reads_standard_input(demo, isogloss):
    result = isogloss("check", demo, "-", stdin="My mom \x1b[2J[b]lost a ticket.\n")
    assert result.out.startswith("My [mom]  [2J[b]lost a ticket.\n")


def test_too_long_a_draft_and_a_wrong_folder_are_refused(demo, isogloss, tmp_path):
    assert "the limit is 50,000" in isogloss("check", demo, "a" * (MAX_CHARACTERS + 1)).err
    for command in (["check", tmp_path, "text"], ["report", tmp_path], ["evaluate", tmp_path, "--gold", "x"]):
        result = isogloss(*command)
        assert (result.code, "holds no finished run" in result.err) == (2, True)


def test_to_a_side_it_marks_only_the_others_wording_and_puts_counterparts_in(checker):
    found = checker.check("My mom met her neighbors and my mum. I owe Uncle Sam a stroller.", to="gb/ca/au")
    assert [mark.phrase for mark in found.marks] == ["mom", "neighbors", "stroller"]
    assert found.rewrite.startswith("My mum met her neighbours and my mum. I owe Uncle Sam a ")
    assert checker.check("My mum met a neighbour.", to="US").rewrite == "My mom met a neighbor."


def test_files_give_lines_and_columns_a_rewritten_copy_and_a_failing_status(demo, isogloss, tmp_path):
    page, clean, out = tmp_path / "page.MD", tmp_path / "clean.html", tmp_path / "out.md"
    page.write_bytes(b"# Hi\r\n\r\n    mom\r\n\r\nWe met *my mom* there.\r\n")
    clean.write_text('<p class="mom">We met my mum there.')
    result = isogloss("check", demo, "--file", page, "--file", clean, "--to", "reference", "--fail")
    assert (result.code, result.out.splitlines()[0]) == (1, f"{page}:5:12: mom -> mum (typical of US)")
    assert isogloss("check", demo, "--file", clean, "--to", "reference", "--fail").code == 0
    assert isogloss("check", demo, "--file", page, "--to", "reference", "--out", out).code == 0
    assert out.read_bytes() == page.read_bytes().replace(b"my mom", b"my mum")
    assert "Choose target (US) or reference" in isogloss("check", demo, "Hi.", "--to", "French").err
    page.write_text("We met my mom.", encoding="utf-16")
    assert "page.MD: The draft is not text in UTF-8" in isogloss("check", demo, "--file", page).err
