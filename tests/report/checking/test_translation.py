"""Counterparts in a draft, from the pairs of the generated reviews."""

import pandas as pd
import pytest

import reviewers
from isogloss.counterfactual.resources.masked_words import MaskedWords
from isogloss.models.contexts import Context
from isogloss.report.checking.phrasebook import Phrasebook
from isogloss.report.checking.prose import Prose
from isogloss.report.checking.rewriting import cased, rewritten
from isogloss.report.checking.translation import Translator
from support import CPU_FP32, DISTILBERT, ENGLISH


@pytest.fixture(scope="module")
def translated(planted_pairs, span_encoder):
    is_listed = planted_pairs["rank"].notna()
    mean = planted_pairs.target_vector[~is_listed].item()
    translator = Translator(span_encoder, MaskedWords(DISTILBERT, CPU_FP32), mean, ENGLISH)

    def translate(text, to, their_uses=None):
        phrasebook = Phrasebook(planted_pairs[is_listed], reviewers.terms().lean, to, ENGLISH)
        swaps = [(Context(text, start, end), entry) for start, end, entry in phrasebook.found_in(text)]
        fitting = zip(swaps, translator.fitting(swaps, their_uses or {}), strict=True)
        edits = [(*context[1:], cased(entry.counterpart, context)) for (context, entry), fits in fitting if fits]
        return rewritten(text, Prose(text, "text"), edits, ENGLISH)

    return translate


@pytest.mark.parametrize(
    ("american", "british"),
    [
        ("We took an elevator to our floor.", "We took a lift to our floor."),
        ("An elevator took us up to our floor.", "A lift took us up to our floor."),
        ("THE ELEVATOR WAS OUT OF ORDER.", "THE LIFT WAS OUT OF ORDER."),
        ("We waited for the elevators.", "We waited for the lifts."),
        ("Colors fade, and the staff was kind.", "Colours fade, and the staff were kind."),
    ],
)
def test_a_counterpart_takes_the_inflection_the_article_and_the_case(translated, american, british):
    assert (translated(american, "reference"), translated(british, "target")) == (british, american)
    assert translated(british, "reference") is None


@pytest.mark.parametrize(
    ("text", "to"),
    [
        ("Can you give me a lift to the airport?", "target"),
        ("I could not lift my suitcase.", "target"),
        ("We stayed at the Holiday Inn.", "target"),
        ("Holiday Inn was full.", "target"),
        ("We saw The Color Purple.", "reference"),
        ("One member of staff was rude.", "reference"),
    ],
)
def test_another_sense_a_name_and_another_subject_stay(translated, text, to):
    assert translated(text, to) is None


def test_a_run_that_the_side_itself_writes_stays(translated):
    text = "We took the service elevator up."
    assert translated(text, "reference", {"service elevator": 9, "service lift": 9}) == "We took the service lift up."
    assert translated(text, "reference", {"service elevator": 9}) is None


@pytest.mark.parametrize("change", [{"log_odds": 1.0}, {"reference_choice": 0.2}, {"q_value": 0.3}])
def test_a_mere_liking_or_a_hint_gives_no_rewrite(planted_pairs, change):
    def found(pairs):
        return [*Phrasebook(pairs, pd.Series({"elevator": 1.0}), "reference", ENGLISH).found_in("an elevator")]

    pair = planted_pairs[planted_pairs.target_expression == "elevator"]
    assert (len(found(pair)), found(pair.assign(**change))) == (1, [])
