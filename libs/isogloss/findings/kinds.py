"""What sort of word an expression is, by the corpus, a tagger and a general lexicon."""

import numpy as np
import pandas as pd

from isogloss.languages.language import Language
from isogloss.words import is_word

# Shares of an expression's uses inside a sentence that have a capital. People leave it off many a name.
NEARLY_ALWAYS, MOSTLY, OFTEN = 0.75, 0.5, 0.3
# Below this share of capitals, a corpus has been put in lower case.
UNCASED = 0.005


def are_words(terms: pd.DataFrame) -> np.ndarray:
    return np.fromiter(map(is_word, terms.index), bool, len(terms))


def are_names(terms: pd.DataFrame, language: Language) -> pd.Series:
    """Capitals decide. The tagger, and the lack of a dictionary entry, each lower the share that is needed."""
    is_tagged = terms.tagged_share > 0.5
    capitals = terms.titled_share + terms.upper_share
    if not capitals.mean() > UNCASED:
        return is_tagged
    is_unlisted = capitals >= OFTEN
    is_unlisted[is_unlisted] = np.array([not _is_common(t, language) for t in terms.index[is_unlisted]], bool)
    if language.capitalises_nouns:
        return is_unlisted & (terms.titled_share >= NEARLY_ALWAYS)
    needed = (is_tagged.astype(int) + is_unlisted).map({0: NEARLY_ALWAYS, 1: MOSTLY, 2: OFTEN})
    # "NYC" and "BBQ" look alike, so all capitals count only with the tagger's word, where there is a tagger.
    share = capitals.where(is_tagged if language.has_parser else is_unlisted, terms.titled_share)
    return (share >= needed) | (share.isna() & is_tagged)


def named_by_core(table: pd.DataFrame) -> pd.Series:
    """Names, and phrases that are folded under one. But "the lake" is no name, though "Lake" mostly is part of one."""
    return table.is_name | (table.core.map(table.is_name) & ~(table.titled_share + table.upper_share < OFTEN))


def _is_common(expression: str, language: Language) -> bool:
    content = language.strip_stopwords(expression)
    return all(map(language.is_in_dictionary, content.split() if language.capitalises_nouns else [content]))
