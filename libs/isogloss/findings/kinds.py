"""What sort of word an expression is, by the corpus, a tagger and a general lexicon."""

import re
from functools import lru_cache

import numpy as np
import pandas as pd
from lemminflect import getAllInflections, getAllLemmas

from isogloss.words import strip_stopwords

# Shares of an expression's uses inside a sentence that have a capital. People leave it off many a name.
NEARLY_ALWAYS, MOSTLY, OFTEN = 0.75, 0.5, 0.3
# Below this share of capitals, a corpus has been put in lower case.
UNCASED = 0.005


def are_names(terms: pd.DataFrame) -> pd.Series:
    """Capitals decide. The tagger, and the lack of a dictionary entry, each lower the share that is needed."""
    is_tagged = terms.tagged_share > 0.5
    capitals = terms.titled_share + terms.upper_share
    if not capitals.mean() > UNCASED:
        return is_tagged
    is_unlisted = capitals >= OFTEN
    is_unlisted[is_unlisted] = np.array(
        [not is_in_dictionary(strip_stopwords(t)) for t in terms.index[is_unlisted]], bool
    )
    needed = (is_tagged.astype(int) + is_unlisted).map({0: NEARLY_ALWAYS, 1: MOSTLY, 2: OFTEN})
    # "NYC" and "BBQ" look alike, so all capitals count only with the tagger's word.
    share = capitals.where(is_tagged, terms.titled_share)
    return (share >= needed) | (share.isna() & is_tagged)


def named_by_core(table: pd.DataFrame) -> pd.Series:
    """Names, and phrases that are folded under one. But "the lake" is no name, though "Lake" mostly is part of one."""
    return table.is_name | (table.core.map(table.is_name) & ~(table.titled_share + table.upper_share < OFTEN))


def is_in_dictionary(word: str) -> bool:
    return bool(getAllLemmas(word))


def share_lemma(word: str, other: str) -> bool:
    return bool(_lemmas(word) & _lemmas(other))


def _lemmas(word: str) -> set[str]:
    return {word, *(lemma for lemmas in getAllLemmas(word).values() for lemma in lemmas)}


@lru_cache(maxsize=100_000)
def forms(word: str) -> frozenset[tuple[str, str]]:
    """Each lemma that it is a form of, with that form's treebank tag."""
    return frozenset(
        (lemma, tag)
        for part_of_speech, lemmas in getAllLemmas(word).items()
        for lemma in lemmas
        for tag, spellings in getAllInflections(lemma, part_of_speech).items()
        if word in spellings
    )


def tags(word: str) -> set[str]:
    return {tag for _, tag in forms(word)}


def ending(word: str) -> str:
    """The inflection that it shows, if any. A word stands only for one with the same."""
    suffix = re.search("(s|ed|ing|ly)$", word)
    is_inflected = _lemmas(word) != {word} or not is_in_dictionary(word) or word.endswith("ly")
    return suffix[0] if suffix and is_inflected else ""
