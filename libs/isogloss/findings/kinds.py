"""Names, spelling variants and other wording, told apart by the corpus, a tagger and a general lexicon."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import permutations

import pandas as pd
from jellyfish import metaphone
from lemminflect import getAllLemmas
from rapidfuzz.distance import Levenshtein

from isogloss.words import without_glue

# Shares of an expression's uses inside a sentence that have a capital. People leave it off many a name.
NEARLY_ALWAYS, MOSTLY, OFTEN = 0.75, 0.5, 0.3
# Below this share of capitals, a corpus has been put in lower case.
UNCASED = 0.005
MOST_EDITS = 3
_LAST_VOWEL = re.compile("([aioy]|[eio]e)$")


def are_names(terms: pd.DataFrame) -> pd.Series:
    """Capitals decide. The tagger, and the lack of a dictionary entry, each lower the share that is needed."""
    is_tagged = terms.tagged_share > 0.5
    capitals = terms.titled_share + terms.upper_share
    if not capitals.mean() > UNCASED:
        return is_tagged
    is_unlisted = pd.Series([not is_in_dictionary(without_glue(term)) for term in terms.index], terms.index)
    needed = (is_tagged.astype(int) + is_unlisted).map({0: NEARLY_ALWAYS, 1: MOSTLY, 2: OFTEN})
    # "NYC" and "BBQ" look alike, so all capitals count only with the tagger's word.
    share = capitals.where(is_tagged, terms.titled_share)
    return (share >= needed) | (share.isna() & is_tagged)


def is_in_dictionary(word: str) -> bool:
    return bool(getAllLemmas(word))


def sounding_alike(words: Iterable[str]) -> Iterator[tuple[str, str]]:
    """Both orders of each pair that may be one word spelt in two ways."""
    by_sound = defaultdict(list)
    for word in words:
        if word.isalpha() and len(word) > 2 and (sound := metaphone(word)):
            by_sound[sound].append(word)
    for group in by_sound.values():
        for word, other in permutations(group, 2):
            # Metaphone drops vowels, but a last one is a syllable: "footy" is no "foot".
            ends_alike = bool(_LAST_VOWEL.search(word)) == bool(_LAST_VOWEL.search(other))
            if ends_alike and Levenshtein.distance(word, other) <= MOST_EDITS and not _inflects(word, other):
                yield word, other


def _inflects(word: str, other: str) -> bool:
    """As "man" and "men" do. "traveled" and "travelled" share a lemma too, and so do "learned" and "learnt"."""
    plain = [re.sub(r"(.)\1", r"\1", re.sub("(ed|t)$", "", each)) for each in (word, other)]
    return share_lemma(word, other) and plain[0] != plain[1]


def share_lemma(word: str, other: str) -> bool:
    return bool(_lemmas(word) & _lemmas(other))


def _lemmas(word: str) -> set[str]:
    return {word, *(lemma for lemmas in getAllLemmas(word).values() for lemma in lemmas)}


def ending(word: str) -> str:
    """The inflection that it shows, if any. A word stands only for one with the same."""
    suffix = re.search("(s|ed|ing|ly)$", word)
    is_inflected = _lemmas(word) != {word} or not is_in_dictionary(word) or word.endswith("ly")
    return suffix[0] if suffix and is_inflected else ""
