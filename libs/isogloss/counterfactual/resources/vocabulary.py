"""Which language a text is in, and which words may be put into it."""

import math
import re
from collections.abc import Sequence
from functools import cache

import pycld2

from isogloss.counterfactual.text import UNSPACED, Text
from isogloss.languages import ENGLISH
from isogloss.languages.detection import detected

RAREST = 1e-7
# How many times as frequent its words must be in another language. Slang and names mislead the detector.
LEAST_RATIO = 15
FEW_WORDS = 6
COMMON_LANGUAGES = ("es", "fr", "de", "pt", "it")
READ_CHARACTERS = 2000
LATIN_END = "\u0250"
_UNREADABLE = re.compile(r"[^\w.,!?'’ ]")


@cache
def _frequencies(code: str) -> dict[str, float]:
    import wordfreq

    return wordfreq.get_frequency_dict(code, "small") if code in wordfreq.available_languages("small") else {}


def language_of_text(given: str, usual: str) -> str:
    """An ISO code: the usual one, unless the text is plainly in another language."""
    text = Text(given[:READ_CHARACTERS])
    plain = _UNREADABLE.sub(" ", text.without_markup)
    code = pycld2.detect(plain, isPlainText=True, bestEffort=True)[2][0][1].partition("-")[0]
    words = [word.lower() for word in text.words if word.isalpha()]
    if not words:
        return usual
    is_named = code not in (usual, "un", "xx")
    if sum(word[0] >= LATIN_END for word in words) > len(words) / 2:
        return code if is_named and (usual == ENGLISH or detected(plain)) else usual

    def familiarity(language: str) -> float:
        return sum(math.log(_frequencies(language).get(word, RAREST) / RAREST) for word in words) / len(words)

    if is_named and not _frequencies(code) and len(words) > FEW_WORDS:
        return code if familiarity(usual) < math.log(LEAST_RATIO) else usual
    # The detector needs more than a few words.
    is_doubtful = len(words) <= FEW_WORDS and not all(word in _frequencies(usual) for word in words)
    likeliest = max([usual, *[code] * is_named, *COMMON_LANGUAGES * is_doubtful], key=familiarity)
    return likeliest if familiarity(likeliest) - familiarity(usual) > math.log(LEAST_RATIO) else usual


def is_english_only(vocabulary: Sequence[str]) -> bool:
    return {"although", "because"} <= set(vocabulary) and sum(map(str.isascii, vocabulary)) > 0.9 * len(vocabulary)


def words_in(vocabulary: Sequence[str], code: str) -> list[str]:
    """Those of a model's words that belong to the language, roughly the commonest first."""
    if code == ENGLISH:
        return [word for word in vocabulary if word.isascii() and (len(word) > 1 or word in "aAiI")]
    own, english = _frequencies(code), _frequencies(ENGLISH)
    spelt = [word for word in vocabulary if word.isalpha() and word == word.lower()]
    kept = [w for w in spelt if own.get(w, 0 if own else RAREST) > english.get(w, 0) and (w[1:] or UNSPACED.match(w))]
    return sorted(kept, key=lambda word: -own.get(word, 0))
