"""The table of expressions, for looking up the phrases of a draft."""

from collections.abc import Iterator
from typing import Any

import pandas as pd

from isogloss.languages.language import Language
from isogloss.words import TOKEN, is_word, tokens_of

COLUMNS = ["expression", "score", "lean", "typicality", "q_value", "kind", "core", "counterpart"]
# In log odds. Many a word leans a little through its topic, but seldom one with a counterpart, or slang.
TYPICAL, TYPICAL_IF_NO_TOPIC = 1.2, 0.8
# "the mall" is marked where "mall" would not be only from here.
TYPICAL_BY_ITS_ARTICLE = 1.5
# Whatever the models think, a word that the other side writes nearly half as often gives nobody away.
LEAST_LEAN, LARGEST_Q_VALUE = 0.9, 0.1
# A folded phrase is marked in place of its core only if it is this many times as typical.
MORE_THAN_ITS_CORE = 1.5
LONGEST_PHRASE = 6


class Lexicon:
    def __init__(self, table: pd.DataFrame, language: Language) -> None:
        self._language, articles = language, language.articles
        rows = {tokens_of(row.expression): row for row in table.sort_values("expression").itertuples()}
        self._by_expression = {row.expression: row for row in rows.values()}
        # A table may have "parking lot" only with its article, and a draft may have another.
        self._rows = {words[1:]: row for words, row in rows.items() if words[0] in articles}
        self._rows |= {
            words: row
            for words, row in rows.items()
            if words[0] not in articles or abs(row.typicality) >= TYPICAL_BY_ITS_ARTICLE
        }

    def suspects(self, sentence: str) -> Iterator[tuple[int, int, Any]]:
        """The start, end and row of each typical phrase; and with no row, each word that the table lacks."""
        tokens = list(TOKEN.finditer(sentence))
        words = tuple(token[0].lower() for token in tokens)
        for at, token in enumerate(tokens):
            for stop in range(at + 1, min(at + LONGEST_PHRASE, len(tokens)) + 1):
                row = self._rows.get(words[at:stop])
                if row and _is_typical(row, self._language) and not self._is_said_by_its_core(row):
                    start, end = (
                        tokens[at + (words[at] in self._language.articles and stop > at + 1)].start(),
                        tokens[stop - 1].end(),
                    )
                    if row.kind != "name" or not _are_common_words(sentence[start:end], self._language):
                        yield start, end, row
            if (
                (words[at],) not in self._rows
                and len(words[at]) >= 3
                and is_word(self._language.strip_stopwords(words[at]))
            ):
                yield token.start(), token.end(), None

    def is_typical(self, word: str) -> bool:
        row = self._rows.get((word.lower(),))
        return row is not None and _is_typical(row, self._language)

    def _is_said_by_its_core(self, row: Any) -> bool:
        core = self._by_expression.get(row.core, row)
        if len(core.expression) >= len(row.expression) or not _is_typical(core, self._language):
            return False
        return row.kind != "wording" or abs(row.typicality) < MORE_THAN_ITS_CORE * abs(core.typicality)


def _is_typical(row: Any, language: Language) -> bool:
    if row.kind == "spelling":
        return True
    is_slang = row.kind == "wording" and " " not in row.expression and not language.is_in_dictionary(row.expression)
    needed = TYPICAL_IF_NO_TOPIC if row.counterpart or is_slang else TYPICAL
    return abs(row.typicality) >= needed and abs(row.lean) >= LEAST_LEAN and row.q_value < LARGEST_Q_VALUE


def _are_common_words(phrase: str, language: Language) -> bool:
    """The corpus has a Red Line, but this may be any red line."""
    return phrase.islower() and all(map(language.is_in_dictionary, language.strip_stopwords(phrase).split()))
