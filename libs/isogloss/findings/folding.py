"""Folds a phrase under the part that carries its score, unless it means more than its parts."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

from isogloss.findings.evidence import SIGNIFICANCE
from isogloss.words import strip_stopwords, tokens_of

# A core carries at least this share of the phrase's score.
CARRIED = 0.5
# A word that stands in one phrase this often is a piece of it, as "angeles" is.
BOUND = 0.7
# At this share, the phrase is a compound, and both stand alone.
COMPOUND = 0.3
GAP_ERRORS = 2.0
LONGEST_CORE = 5


def cores(table: pd.DataFrame) -> pd.Series:
    """For each expression, the one that it is listed under: itself, if it stands alone."""
    rows = {tokens_of(row.Index): row for row in table.itertuples()}
    parts = {row.Index: [rows[run] for run in _runs(words) if run in rows] for words, row in rows.items()}
    under: dict[str, str] = {}
    for phrase in sorted(rows.values(), key=lambda row: len(row.Index)):
        for part in parts[phrase.Index]:
            if part.Index not in under and _is_piece(part, phrase):
                under[part.Index] = phrase.Index
    wholes = set(under.values())
    for phrase in rows.values():
        if phrase.Index not in wholes and phrase.Index not in under:
            carriers = [part for part in parts[phrase.Index] if _carries(part, phrase)]
            if carriers:
                under[phrase.Index] = max(carriers, key=lambda part: abs(part.score)).Index

    def outermost(expression: str) -> str:
        return outermost(under[expression]) if expression in under else expression

    return table.index.to_series().map(outermost)


def _runs(words: tuple[str, ...]) -> Iterator[tuple[str, ...]]:
    for length in range(1, min(len(words), LONGEST_CORE + 1)):
        yield from (words[start : start + length] for start in range(len(words) - length + 1))


def _uses(row: Any) -> int:
    return int(row.target_count + row.reference_count)


def _is_piece(part: Any, phrase: Any) -> bool:
    is_bound = _uses(phrase) >= BOUND * _uses(part) and phrase.score * part.score > 0
    return is_bound and strip_stopwords(part.Index) != strip_stopwords(phrase.Index)


def _carries(part: Any, phrase: Any) -> bool:
    direction, content = np.sign(phrase.score), strip_stopwords(part.Index)
    adds_only_stopwords = content == strip_stopwords(phrase.Index)
    if len(content) < 2 or part.score * direction <= 0:
        return False
    # It would be hidden with its core from those who ask for what the evidence backs.
    if phrase.q_value < SIGNIFICANCE and (part.q_value >= SIGNIFICANCE or part.lean * phrase.lean < 0):
        return False
    if part.is_name and adds_only_stopwords:
        return True
    # "times square" is no kind of square, and "left wing" no kind of wing.
    if not (part.is_name or adds_only_stopwords) and (phrase.is_name or _uses(phrase) >= COMPOUND * _uses(part)):
        return False
    if abs(part.score) < CARRIED * abs(phrase.score):
        return False
    model_says_more = part.score < phrase.score_low if direction > 0 else part.score > phrase.score_high
    authors_say_more = (phrase.lean - part.lean) * direction > GAP_ERRORS * phrase.lean_error
    return not (model_says_more and authors_say_more)
