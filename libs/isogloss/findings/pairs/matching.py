"""From likeness and evidence to the ranked pairs."""

from collections.abc import Callable, Sequence

import numpy as np
import pandas as pd
from rapidfuzz.distance import Levenshtein, Prefix
from scipy.stats import norm

from isogloss.findings import evidence
from isogloss.findings.kinds import are_words
from isogloss.findings.pairs.candidates import near_synonyms
from isogloss.findings.pairs.choice import choice
from isogloss.findings.pairs.grammar import minimal_pairs
from isogloss.findings.pairs.spellings import rule_of, spelling_variants
from isogloss.findings.pairs.uses import FIGURES, Uses
from isogloss.findings.terms import UNSEEN
from isogloss.languages.language import Language
from isogloss.models.embedding import Embed, to_bytes
from isogloss.words import tokens_of

Entail = Callable[[Sequence[str], Sequence[str]], np.ndarray]
PAIR = ["target_expression", "reference_expression"]
LARGEST_P_VALUE, LARGEST_OF_GRAMMAR = 0.02, 1e-4
LEAST_SIMILARITY, MOST_JUDGED = 0.45, 700
# A shared word or stem makes two expressions look more alike than they are.
SHARED_PART, STEM = 0.15, 4
# Less will do for two that are much alike, where each side mostly chooses its own: that seldom comes from a topic.
LEAST_ENTAILMENT, LEAST_IF_OPPOSED, OPPOSED_LOG_ODDS, OPPOSED_SIMILARITY = 0.8, 0.5, 2.5, 0.58
# What each figure adds to a pair's merit, and from where more of it adds nothing.
MERITS = {
    "similarity": (1, 0.66),
    "z_score": (0.05, 6),
    "log_odds": (0.04, 3),
    "entailment": (0.3, 1),
    "majority": (0.2, 0.6),
}
# A pair must be the best of one of its expressions, and this close to the other's best.
RUNNER_UP = 0.12
# Such a second match ranks lower. So do another inflection of a better pair, and a third case of one spelling rule.
REPETITION, SHOWN_OF_A_RULE = 0.15, 2


def find_pairs(
    terms: pd.DataFrame, uses: pd.DataFrame, embed: Embed, entail: Entail | None, language: Language
) -> pd.DataFrame:
    """The columns of expression_pairs and of pair_vectors. The row of the mean vector has no rank."""
    wordings = terms[~terms.is_name]
    pairs, means = _spellings(wordings, embed, language), []
    if not uses.empty:
        read = Uses(uses)
        whole = {expression: at for at, expression in read.entries.query("sense == ''").expression.items()}
        pairs = pairs.assign(one=pairs.target_expression.map(whole), other=pairs.reference_expression.map(whole))
        others = _candidates(read, whole, wordings, embed, language)
        others = _judged(
            others[~others[PAIR].isin(set(pairs[PAIR].to_numpy().flat)).any(axis=1)], read, entail, language
        )
        pairs = pd.DataFrame([*pairs.to_dict("records"), *others.to_dict("records")], columns=pairs.columns)
        for side, entries in {"target": ["one", "other"], "reference": ["other", "one"]}.items():
            own = pairs[entries].dropna().astype(int)
            pairs[f"{side}_vector"] = pd.Series([read.prototype(*pair) for pair in own.to_numpy()], own.index, object)
        means.append({"target_vector": to_bytes(read.mean)})
    pairs = _ranked(pairs, language).assign(
        q_value=lambda own: evidence.q_values_beside(own.p_value, terms[terms.is_counted])
    )
    return pd.DataFrame([*pairs.to_dict("records"), *means])


def _spellings(terms: pd.DataFrame, embed: Embed, language: Language) -> pd.DataFrame:
    words = terms[are_words(terms)]
    found = spelling_variants(words, embed, language).set_axis([*PAIR, "similarity"], axis=1).reset_index(drop=True)
    # A spelling that follows a rule may be too rare to have been counted.
    both = (words[FIGURES].reindex(found[column]).fillna(UNSEEN).reset_index(drop=True) for column in PAIR)
    return found.join(choice(*(own.join(evidence.leans(own)) for own in both))).assign(kind="spelling", entailment=None)


def _candidates(
    read: Uses, whole: dict[str, int], terms: pd.DataFrame, embed: Embed, language: Language
) -> pd.DataFrame:
    rows = [
        (*_reduced(read, whole, *pair), alike, "vocabulary")
        for *pair, alike in near_synonyms(read, terms, embed, language)
    ]
    minimal = [
        (whole[one], whole[other]) for one, other in minimal_pairs(terms, language) if {one, other} <= whole.keys()
    ]
    rows += [(one, other, read.centres[one] @ read.centres[other], "grammar") for one, other in minimal]
    pairs = pd.DataFrame(rows, columns=["one", "other", "similarity", "kind"]).astype({"one": int, "other": int})
    pairs = pairs.sort_values("similarity", ascending=False, kind="stable").drop_duplicates(["one", "other", "kind"])
    pairs = pairs.sort_index().reset_index(drop=True)
    target, reference = (read.entries.iloc[pairs[column]].reset_index(drop=True) for column in ("one", "other"))
    pairs = pairs.join(choice(target, reference)).assign(entailment=None)
    pairs = pairs.assign(target_expression=target.expression, reference_expression=reference.expression)
    is_evident = pairs.p_value <= np.where(pairs.kind == "grammar", LARGEST_OF_GRAMMAR, LARGEST_P_VALUE)
    pairs.loc[list(map(language.share_lemma, target.expression, reference.expression)), "kind"] = "grammar"
    # Such as an encoder finds too unlike when they stand alone.
    pairs.loc[np.array([_differ_by_a_letter(*pair, language) for pair in _of(pairs)], bool), "kind"] = "spelling"
    is_alike = (pairs.similarity >= LEAST_SIMILARITY) | (pairs.kind == "spelling")
    return pairs[is_evident & is_alike]


def _reduced(read: Uses, whole: dict[str, int], one: int, other: int) -> tuple[int, int]:
    """To the one word in which two phrases differ, if that leans as far. An encoder knows little of "pram" alone."""
    entries = read.entries
    words, others = entries.expression[one].split(), entries.expression[other].split()
    differing = [pair for pair in zip(words, others, strict=False) if pair[0] != pair[1]]
    if len(words) != len(others) or len(words) == 1 or len(differing) != 1 or not set(differing[0]) <= whole.keys():
        return one, other
    word, theirs = (whole[own] for own in differing[0])
    carries = entries.lean[word] >= entries.lean[one] > 0 > entries.lean[other] >= entries.lean[theirs]
    return (word, theirs) if carries else (one, other)


def _judged(pairs: pd.DataFrame, read: Uses, entail: Entail | None, language: Language) -> pd.DataFrame:
    """Two things of one kind are alike too. But only a synonym leaves a sentence's meaning as it was."""
    pairs = pairs.loc[_merits(pairs, language).nlargest(MOST_JUDGED).index]
    if pairs.empty or not entail:
        return pairs
    both_ways = (way for pair in zip(pairs.one, pairs.other, strict=True) for way in (pair, pair[::-1]))
    premises, hypotheses = zip(*(swap for way in both_ways for swap in read.swapped(*way, language)), strict=True)
    pairs = pairs.assign(entailment=entail(premises, hypotheses).reshape(len(pairs), -1).mean(1))
    is_opposed = (_majority(pairs) > 0.5) & (pairs.log_odds >= OPPOSED_LOG_ODDS)
    is_opposed &= pairs.similarity >= OPPOSED_SIMILARITY
    # But not "shower head" and "shower room".
    is_opposed &= np.array([set(one.split()).isdisjoint(other.split()) for one, other in _of(pairs)])
    return pairs[pairs.entailment >= np.where(is_opposed, LEAST_IF_OPPOSED, LEAST_ENTAILMENT)]


def _of(pairs: pd.DataFrame) -> list[tuple[str, str]]:
    return list(zip(pairs.target_expression, pairs.reference_expression, strict=True))


def _differ_by_a_letter(one: str, other: str, language: Language) -> bool:
    is_close = min(len(one), len(other)) >= STEM and Levenshtein.distance(one, other) == 1
    return is_close and any(language.sounding_alike([one, other]))


def _majority(pairs: pd.DataFrame) -> pd.Series:
    """The smaller of the two sides' shares for their own choice."""
    return pairs[["target_choice", "reference_choice"]].min(axis=1)


def _merits(pairs: pd.DataFrame, language: Language) -> pd.Series:
    figures = pairs.assign(z_score=norm.isf(pairs.p_value.astype(float) / 2), majority=_majority(pairs))
    is_inflated = (pairs.kind == "vocabulary") & np.array([_share_a_part(*pair, language) for pair in _of(pairs)], bool)
    figures["similarity"] -= SHARED_PART * is_inflated
    figures.loc[pairs.kind == "spelling", "similarity"] = 1
    figures = figures[list(MERITS)].astype(float).fillna(1)
    return sum(weight * figures[name].clip(upper=most) for name, (weight, most) in MERITS.items())


def _ranked(pairs: pd.DataFrame, language: Language) -> pd.DataFrame:
    pairs = pairs.assign(merit=_merits(pairs, language)).sort_values(["p_value", *PAIR])
    pairs = pairs.sort_values("merit", ascending=False, kind="stable").drop_duplicates(PAIR)
    listed = set(_of(pairs))
    pairs = pairs.loc[[not _holds_a_pair(one, other, listed) for one, other in _of(pairs)]]
    behind = pd.concat([pairs.groupby(column).merit.transform("max") - pairs.merit for column in PAIR], axis=1)
    repetitions = ((behind.max(axis=1) > 0) | pairs[PAIR].map(language.lemma).duplicated()).astype(int)
    spellings = pairs[pairs.kind == "spelling"]
    rules = pd.Series([rule_of(*pair) for pair in _of(spellings)], spellings.index, object)
    repetitions += pairs.index.isin(rules.index[rules.groupby(rules).cumcount() >= SHOWN_OF_A_RULE])
    pairs = pairs.assign(merit=pairs.merit - REPETITION * repetitions)
    pairs = pairs[(behind.min(axis=1) == 0) & (behind.max(axis=1) <= RUNNER_UP)]
    return pairs.assign(rank=pairs.merit.rank(method="first", ascending=False))


def _holds_a_pair(one: str, other: str, listed: set[tuple[str, str]]) -> bool:
    """As "fitness center" and "fitness centre" do, and "lovely mom" and "dear mum"."""
    words, others = one.split(), other.split()
    shorter = [(words[1:], others[1:]), (words[:-1], others[:-1])]
    rests = [(" ".join(rest), " ".join(others_rest)) for rest, others_rest in shorter if rest and others_rest]
    return any(rest in listed or _holds_a_pair(*rest, listed) for rest in rests)


def _share_a_part(one: str, other: str, language: Language) -> bool:
    pairs = [(word, own) for word in tokens_of(one) for own in tokens_of(other)]
    return any(Prefix.similarity(*pair) >= STEM or language.share_lemma(*pair) for pair in pairs)
