"""Lists expressions that tell the same story under one of them. Only the authors' evidence decides."""

from collections.abc import Iterator
from itertools import chain
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.special import expit, logit

from isogloss.findings.evidence import effective_users
from isogloss.languages.language import Language
from isogloss.listing import SIGNIFICANCE
from isogloss.words import TOKEN

# A part that stands in one phrase this often is a piece of it, as "angeles" is.
BOUND = 0.7
# From this share it is a piece too, if the phrase holds that much of its excess of authors: "desk" in "front desk".
FREQUENT_IN, EXPLAINED = 0.25, 0.7
# In standard errors. Any word has many stopwords around it, and some lean by luck.
CLEARLY, CLEARLY_WITH_STOPWORDS = 2.5, 3.5
LONGEST_PART = 5
_FIGURES = ["uses", "users", "target_effective", "expected_share", "lean", "excess", "z_score", "is_name", "is_backed"]


class Nesting(NamedTuple):
    """What follows from the words of a table's expressions alone."""

    # Each one less the stopwords at its ends.
    content: pd.Index
    # The places of each phrase and of each shorter run in it.
    pairs: np.ndarray

    @classmethod
    def of(cls, expressions: pd.Index, language: Language) -> "Nesting":
        pairs = np.fromiter(chain.from_iterable(_pairs(expressions.tolist())), int)
        return cls(expressions.map(language.strip_stopwords), pairs.reshape(-1, 2))


def cores(table: pd.DataFrame, language: Language, nesting: Nesting | None = None) -> pd.Series:
    """For each expression, the one that it is listed under: itself, if it stands alone."""
    under: dict[str, str] = {}
    pieces: set[str] = set()
    backed = set(table.index[table.q_value < SIGNIFICANCE])

    def outermost(expression: str) -> str:
        while expression in under:
            expression = under[expression]
        return expression

    for expression, other in _links(table, nesting or Nesting.of(table.index, language)):
        # "park" may lean only through "car park", but "at the park" has nothing to do with that.
        is_astray = other in pieces and expression not in backed and outermost(other) not in expression
        is_piece = len(expression) < len(other)
        if expression not in under and outermost(other) != expression and (is_piece or not is_astray):
            under[expression] = other
            if other in pieces or (
                is_piece and language.strip_stopwords(expression) != language.strip_stopwords(other)
            ):
                pieces.add(expression)
    return table.index.to_series().map(outermost)


def _links(table: pd.DataFrame, nesting: Nesting) -> Iterator[tuple[str, str]]:
    """Each expression with those that it may be listed under, the fittest first."""
    content, pairs = nesting
    rows = table.assign(
        uses=table.target_count + table.reference_count,
        users=effective_users(table),
        is_backed=table.q_value < SIGNIFICANCE,
    )[_FIGURES].assign(content=pd.factorize(content)[0], has_content=content != "", is_bare=content == table.index)
    phrase, part = (rows.iloc[places].reset_index(names="expression") for places in pairs.T)
    agree = phrase.lean * part.lean > 0
    is_padding = (phrase.content == part.content) & part.has_content
    says_more = _lead(phrase, part) >= np.where(is_padding, CLEARLY_WITH_STOPWORDS, CLEARLY)

    share = phrase.uses / part.uses
    explains = (share >= FREQUENT_IN) & (phrase.excess / part.excess >= EXPLAINED) & (says_more | (share >= 0.5))
    is_whole = (phrase.is_bare | phrase.is_backed) & ~is_padding
    # Nothing that is backed is hidden under something that is not.
    is_piece = agree & is_whole & ((share >= BOUND) | explains) & (phrase.is_backed | ~part.is_backed)
    # "times square" is no kind of square.
    is_own_name = phrase.is_name & ~part.is_name & ~is_padding
    carries = agree & ~is_own_name & (part.is_backed | ~phrase.is_backed) & (~says_more | (is_padding & (share >= 0.5)))
    carries |= is_padding & ~phrase.is_backed
    stands_for = agree & is_padding & phrase.is_backed & ~part.is_backed & ~says_more

    links = [
        (part, phrase, is_piece, phrase.excess.abs() + phrase.is_bare),
        (phrase, part, carries & ~is_piece, part.z_score.abs() + 1000 * is_padding),
        (part, phrase, stands_for, phrase.z_score.abs()),
    ]
    for inner, outer, holds, merit in links:
        order = merit[holds].sort_values(ascending=False, kind="stable").index
        yield from zip(inner.expression[order], outer.expression[order], strict=True)


def _pairs(expressions: list[str]) -> Iterator[tuple[int, int]]:
    places = {expression: place for place, expression in enumerate(expressions)}
    for place, expression in enumerate(expressions):
        spans = [token.span() for token in TOKEN.finditer(expression)]
        for first, (start, _) in enumerate(spans):
            for _, end in spans[first : first + LONGEST_PART]:
                if (part := places.get(expression[start:end], place)) != place:
                    yield place, part


def _lead(phrase: pd.DataFrame, part: pd.DataFrame) -> pd.Series:
    """In standard errors, how much further the phrase's authors lean than a random draw from the part's would."""
    share = expit(logit(phrase.expected_share) + part.lean).clip(1e-6, 1 - 1e-6)
    # A phrase with nearly all of the part's authors differs from it by the pseudo-counts alone.
    left_out = (1 - phrase.users / part.users).clip(lower=1 - BOUND)
    gap = (phrase.target_effective - phrase.users * share) * np.sign(phrase.lean)
    return gap / np.sqrt(phrase.users * share * (1 - share) * left_out)
