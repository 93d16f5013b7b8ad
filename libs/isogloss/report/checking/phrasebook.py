"""What one side writes in place of the other's expressions, in every inflection."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import pandas as pd

from isogloss.config.sections import SIDES
from isogloss.languages.language import Language
from isogloss.words import TOKEN, tokens_of

# Short of these, the side merely likes one word better, and would write the other too.
LEAST_LOG_ODDS, LEAST_CHOICE, LEAST_LEAN, LEAST_CHOICE_OF_A_SPELLING = 1.4, 0.42, 0.45, 0.25
# A rewrite needs a surer pair than a list does. Two that are much alike, or much opposed, need less of the rest.
LEAST_SIMILARITY, MUCH_ALIKE, LEAST_ENTAILMENT, OPPOSED, MUCH_OPPOSED = 0.5, 0.6, 0.85, 1.8, 4.0
LARGEST_Q_VALUE, LARGEST_UNLESS_OPPOSED, NEARLY_THE_SAME = 0.1, 0.001, 0.75
LONGEST_PHRASE = 3


class Entry(NamedTuple):
    counterpart: str
    kind: str
    # As stored: the mean vectors of the phrase and of its counterpart, in the sense that they share.
    prototypes: tuple[bytes, bytes] | None
    # Whether it is another inflection than the prototypes are of.
    is_derived: bool = False


class Phrasebook:
    def __init__(self, pairs: pd.DataFrame, leans: pd.Series, to: str, language: Language) -> None:
        """`pairs` are in order of rank, with their vectors. `leans` are by expression."""
        (source,) = set(SIDES) - {to}
        pairs = pairs.rename(columns=lambda name: name.replace(f"{source}_", "own_").replace(f"{to}_", "their_"))
        usable = pairs[
            _is_their_choice(pairs, leans, language) & ((pairs.kind == "spelling") | _is_sure(pairs, language))
        ]
        rows = list(usable.sort_values("kind", key=lambda kind: kind != "spelling", kind="stable").itertuples())[::-1]
        self._entries = {tokens_of(phrase): entry for row in rows for phrase, entry in _inflected(row, language)}
        self._entries |= {tokens_of(row.own_expression): _entry(row) for row in rows}

    def found_in(self, sentence: str) -> Iterator[tuple[int, int, Entry]]:
        """The start and end of each phrase that it has. Of two that overlap, the first and then the longer."""
        tokens, at = list(TOKEN.finditer(sentence)), 0
        words = tuple(token[0].lower() for token in tokens)
        while at < len(words):
            stops = range(min(at + LONGEST_PHRASE, len(words)), at, -1)
            if stop := next((stop for stop in stops if words[at:stop] in self._entries), 0):
                yield tokens[at].start(), tokens[stop - 1].end(), self._entries[words[at:stop]]
            at = stop or at + 1


def _is_their_choice(pairs: pd.DataFrame, leans: pd.Series, language: Language) -> pd.Series:
    # A word with several senses may lean little as a whole. Its pair is then of one sense.
    is_avoided = (pairs.own_expression.map(leans).abs() >= LEAST_LEAN) | (pairs.log_odds >= 2 * LEAST_LOG_ODDS)
    is_chosen = is_avoided & (pairs.log_odds >= LEAST_LOG_ODDS) & (pairs.their_choice >= LEAST_CHOICE)
    # A spelling that follows a rule stands, unless there is evidence that the side seldom uses it.
    is_seldom = (pairs.their_choice < LEAST_CHOICE_OF_A_SPELLING) & (pairs.q_value < LARGEST_Q_VALUE)
    is_typo = ~pairs.their_expression.map(language.is_in_dictionary).astype(bool) & (pairs.q_value >= LARGEST_Q_VALUE)
    return is_chosen.where(pairs.kind != "spelling", ~(is_seldom | is_typo))


def _is_sure(pairs: pd.DataFrame, language: Language) -> pd.Series:
    """Whether the pair is its phrase's best, and beyond much doubt."""
    is_alike, is_opposed = pairs.similarity >= MUCH_ALIKE, pairs.log_odds >= MUCH_OPPOSED
    is_mutual = (pairs.similarity >= LEAST_SIMILARITY) & ~pairs.their_expression.duplicated()
    is_synonym = is_alike | ((is_mutual | is_opposed) & ~(pairs.entailment < LEAST_ENTAILMENT))
    is_variable = (pairs.log_odds >= OPPOSED) | (pairs.q_value < LARGEST_UNLESS_OPPOSED)
    is_variable &= pairs.own_choice >= 0.5
    is_whole = pairs.own_expression.map(language.is_a_unit) & pairs.their_expression.map(language.is_a_unit)
    is_whole |= pairs.kind == "grammar"
    is_best = ~pairs.own_expression.duplicated() & (pairs.q_value < LARGEST_Q_VALUE)
    return is_best & is_whole & is_synonym & (is_variable | (pairs.similarity >= NEARLY_THE_SAME))


def _entry(row: Any) -> Entry:
    prototypes = (row.own_vector, row.their_vector) if isinstance(row.own_vector, bytes) else None
    return Entry(row.their_expression, row.kind, prototypes)


def _inflected(row: Any, language: Language) -> Iterator[tuple[str, Entry]]:
    if row.kind != "grammar":
        for phrase, theirs in language.inflected_alike(row.own_expression, row.their_expression):
            yield phrase, _entry(row)._replace(counterpart=theirs, is_derived=True)
