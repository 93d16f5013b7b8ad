"""Kinds, cores, counterparts and ranks, on a table whose counts are made up, with the real encoder."""

import pandas as pd
import pytest

from isogloss.findings.annotation import annotate
from isogloss.findings.evidence import q_values
from isogloss.findings.kinds import are_names
from isogloss.findings.pairs.matching import find_pairs
from isogloss.findings.terms import with_evidence
from isogloss.languages.english.spelling import sounding_alike
from isogloss.models.embedding import Embedder
from support import CPU_FP32, DISTILBERT, ENGLISH, MINILM, counted_terms

# Target authors, reference authors and score. A word with no score is too rare for the table.
ROWS = {
    "color": (60, 8, 3), "colour": (2, 50, -5), "the color": (20, 2, 3.2),
    "flavor": (25, 2, 2), "flavour": (0, 7, None),
    "trash": (90, 20, 3), "rubbish": (3, 30, -5), "park": (90, 20, 3), "parka": (0, 14, -4),
    "woman": (60, 10, 1), "women": (10, 60, -1), "friends": (130, 90, 0.3), "mates": (2, 30, -5),
    "honor": (4, 0, 2), "for": (900, 400, 0.1), "four": (20, 80, -0.2),
    "keto": (70, 10, 4), "strict keto": (9, 1, 4.5), "be keto": (10, 1, 3.6), "strict": (50, 50, 0.1),
    "check": (300, 280, 0.3), "writing": (200, 200, -0.1), "writing a check": (14, 0, 4),
    "ohio": (40, 1, 6), "in ohio": (15, 0, 6.5), "los angeles": (30, 1, 6), "angeles": (31, 1, 3),
    "looters": (30, 0, 4), "hamsters": (30, 0, 4), "hamstars": (3, 0, None),
}  # fmt: skip
NAMES = ["ohio", "in ohio", "los angeles", "angeles"]
WORDINGS = pd.DataFrame(
    [
        ("trash", "rubbish", 1e-9, 5),
        ("friends", "mates", 1e-5, 6),
        ("park", "rubbish", 0.5, 7),
        ("trash", "parka", 0, 8),
    ],
    columns=["target_expression", "reference_expression", "q_value", "rank"],
).assign(kind="vocabulary")


@pytest.fixture(scope="module")
def found():
    terms = counted_terms({expression: row[:2] for expression, row in ROWS.items()})
    score = pd.Series({expression: row[2] for expression, row in ROWS.items()}, dtype=float)
    terms = terms.assign(score=score, score_low=score - 1, score_high=score + 1, log_odds_z=0.0)
    terms.loc[NAMES, ["titled_share", "tagged_share"]] = 0.9
    terms.loc["looters", ["place", "place_authors", "place_share"]] = ["week of 2020-05-28", 28, 0.01]
    terms = with_evidence(terms.assign(q_value=q_values(terms)).reset_index(), ENGLISH)
    spellings = find_pairs(terms, pd.DataFrame(), Embedder(MINILM, CPU_FP32), None, ENGLISH)
    return annotate(terms, pd.concat([spellings, WORDINGS]), DISTILBERT, ENGLISH)


def test_kinds_tell_names_from_spellings_and_other_wording(found):
    assert set(found.index[found.kind == "name"]) == set(NAMES)
    assert set(found.index[found.kind == "spelling"]) == {"color", "colour", "the color", "flavor", "honor"}


def test_phrases_fold_under_their_core_unless_they_mean_more(found):
    assert found.core[found.core != found.index].to_dict() == {
        "strict keto": "keto",
        "be keto": "keto",
        "the color": "color",
        "in ohio": "ohio",
        "angeles": "los angeles",
    }


def test_a_counterpart_is_the_other_half_of_the_best_backed_pair(found):
    expected = {"color": "colour", "colour": "color", "the color": "the colour", "flavor": "flavour"}
    expected["honor"] = "honour"
    expected |= {"trash": "rubbish", "rubbish": "trash", "friends": "mates", "mates": "friends", "parka": "trash"}
    assert found.counterpart.dropna().to_dict() == expected


def test_ranks_run_from_the_target_to_the_reference(found):
    rank = found["rank"]
    assert sorted(rank) == list(range(1, len(found) + 1))
    assert rank["ohio"] < rank["check"] < rank["women"] < rank["colour"] == len(found)
    # Alike but for a counterpart, and for a topic.
    assert rank["trash"] < rank["park"] < rank["friends"]
    assert found.typicality["looters"] == pytest.approx(found.typicality["hamsters"] / 2)
    assert found.topic.dropna().to_dict() == {"looters": "week of 2020-05-28"}


@pytest.mark.parametrize("pair", ["centre center", "cheque check", "travelled traveled", "learnt learned", "mum mom"])
def test_spellings_sound_alike(pair):
    assert tuple(pair.split()) in set(sounding_alike(pair.split()))


@pytest.mark.parametrize("pair", ["man men", "ran run", "state states", "foot footy", "truck trucker"])
def test_other_forms_are_no_spellings(pair):
    assert list(sounding_alike(pair.split())) == []


def test_names_go_by_capitals_and_in_a_lower_case_corpus_by_the_tagger():
    # The shares of title case, of all capitals, and of the tagger's votes.
    evidence = {"yelp": (0.8, 0, 0), "kijiji": (0.3, 0, 1), "governor": (0.4, 0, 1), "nyc": (0, 0.9, 1)}
    evidence |= {"bbq": (0, 0.8, 0), "lol": (0.02, 0.05, 1)}
    terms = pd.DataFrame.from_dict(evidence, orient="index", columns=["titled_share", "upper_share", "tagged_share"])
    assert terms.index[are_names(terms, ENGLISH)].tolist() == ["yelp", "kijiji", "nyc"]
    assert are_names(terms.assign(titled_share=0.0, upper_share=0.0), ENGLISH).equals(terms.tagged_share == 1)
