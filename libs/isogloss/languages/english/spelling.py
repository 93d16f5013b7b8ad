"""English words that may be one word spelt in two ways."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import permutations

from jellyfish import metaphone
from rapidfuzz.distance import Levenshtein

from isogloss.languages.english.lexicon import is_in_dictionary, share_lemma

MOST_EDITS = 3
_LAST_VOWEL = re.compile("([aioy]|[eio]e)$")


def sounding_alike(words: Iterable[str]) -> Iterator[tuple[str, str]]:
    by_sound = defaultdict(list)
    for word in words:
        # Many an abbreviation sounds like another.
        is_word = word.isalpha() and (len(word) > 3 or (len(word) == 3 and is_in_dictionary(word)))
        if is_word and (sound := metaphone(word)):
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
