"""What the findings ask of a language, answered from word lists that libraries keep for many."""

import gettext
import re
import unicodedata
from collections import defaultdict
from collections.abc import Container, Iterable, Iterator, Mapping, Sequence, Set
from dataclasses import dataclass
from functools import cache, lru_cache
from itertools import permutations
from typing import ClassVar

from isogloss.languages.detection import kindred
from isogloss.words import TOKEN, is_word

# Published lists also have words such as "today" and "big". Those that only join phrases are among the commonest.
COMMONEST = 60
SERBO_CROATIAN = ("sh", "hbs")
CAPITALISE_NOUNS = ("de", "lb")
LONGEST_ABBREVIATION = 3
# Stops and doubled letters are what spelling reforms drop from a cluster.
_BEFORE_A_CONSONANT = re.compile(r"[bcp](?=[cst])|([b-df-hj-np-tv-z])(?=\1)")


@dataclass(frozen=True)
class Language:
    code: str

    has_parser = False
    articles = frozenset[str]()
    # The text before and after places that say little, for how likely a word is anywhere.
    blank_places: ClassVar[Sequence[tuple[str, str]]] = (("", ""), ("", "."), (", ", ","))

    @property
    def stopwords(self) -> Set[str]:
        """Words that only join a phrase to its sentence."""
        return _stopwords(self.code)

    def content_span(self, phrase: str) -> tuple[int, int]:
        """Where it is, less the stopwords and marks at its ends. It may be empty."""
        stopwords = self.stopwords
        tokens = (t for t in TOKEN.finditer(phrase) if t[0].lower() not in stopwords)
        content = [t for t in tokens if t[0][-1].isalnum() or is_word(t[0])]
        return (content[0].start(), content[-1].end()) if content else (0, 0)

    def strip_stopwords(self, expression: str) -> str:
        """For "in the bay area" it gives "bay area"."""
        return expression[slice(*self.content_span(expression))]

    def is_bare(self, run: str) -> bool:
        """Whether it is a word or phrase that another might replace."""
        return self.strip_stopwords(run) == run

    def joined(self, before: str, word: str) -> str:
        """The two, with the end of the first made to fit the second."""
        return before + word

    def may_have_to_agree(self, before: str) -> bool:
        """Whether this word or mark may change with the next word, in a way that `joined` does not know."""
        return before == "'" or before in self.stopwords or before in _function_words(self.code)

    def is_in_dictionary(self, word: str) -> bool:
        """As a common word, not as a name."""
        lemma = _lemma(word, self.code)
        if self.capitalises_nouns:
            return lemma is not None and word not in _places(self.code)
        return lemma is not None and lemma == lemma.lower()

    @property
    def capitalises_nouns(self) -> bool:
        return self.code in CAPITALISE_NOUNS

    def lemmas(self, word: str) -> set[str]:
        """The word itself is one."""
        return {word, (_lemma(word, self.code) or word).lower()}

    def lemma(self, word: str) -> str:
        return (_lemma(word, self.code) or word).lower()

    def share_lemma(self, word: str, other: str) -> bool:
        return bool(self.lemmas(word) & self.lemmas(other))

    def family(self, word: str) -> set[str]:
        """Its other forms, as far as they are known."""
        return self.lemmas(word)

    def ending(self, word: str) -> str:
        """The inflection that it shows, if that is known. A word stands only for one with the same."""
        return ""

    def collectives(self, uses: Mapping[str, int]) -> set[str]:
        """Those words of a corpus that may stand for a plural, though they are none."""
        return set()

    def agree(self, words: Sequence[str], others: Sequence[str], collectives: Set[str]) -> bool:
        """Whether the grammar lets one phrase stand where the other does."""
        if len(words) > 1 or len(others) > 1:
            return True
        # An encoder cannot tell what an abbreviation stands for.
        return all(len(word) > LONGEST_ABBREVIATION or self.is_in_dictionary(word) for word in (*words, *others))

    def frames(self, words: Sequence[str]) -> Iterator[tuple[str, ...]]:
        """A run with one word left out or put as its class. Runs that share a frame are a minimal pair of grammar."""
        return iter(())

    def is_a_unit(self, phrase: str) -> bool:
        """Whether it can be lifted out of its sentence."""
        return " " not in phrase

    def inflected_alike(self, phrase: str, other: str) -> Iterator[tuple[str, str]]:
        """The two in each of the forms that both have."""
        return iter(())

    def lacks_a_part_of_speech(self, word: str, other: str) -> bool:
        """Whether the other cannot be all that the word can: "tyre" is no verb."""
        return False

    def sounding_alike(self, words: Iterable[str]) -> Iterator[tuple[str, str]]:
        """Both orders of each pair that may be one word spelt in two ways: by accents, or by a silent consonant."""
        alike = defaultdict(list)
        for word in words:
            if len(word) > LONGEST_ABBREVIATION and self.is_in_dictionary(word):
                letters = _unaccented(word)
                places = (found.start() for found in _BEFORE_A_CONSONANT.finditer(letters, 1))
                for key in {letters, *(letters[:at] + letters[at + 1 :] for at in places)}:
                    alike[key].append((word, key == letters))
        for group in alike.values():
            for (word, is_whole), (other, is_other_whole) in permutations(group, 2):
                # An accent on the last letter is a tense or a mood.
                if (is_whole or is_other_whole) and word[-1] == other[-1]:
                    yield word, other


def _listed_as(code: str, available: Container[str]) -> str | None:
    """A library may have a language under a kindred code, or that of its macrolanguage."""
    codes = [code, *sorted(kindred(code)), *SERBO_CROATIAN * ("hr" in kindred(code))]
    return next((own for own in codes if own in available), None)


@cache
def _function_words(code: str) -> frozenset[str]:
    import stopwordsiso

    return frozenset(stopwordsiso.stopwords(_listed_as(code, stopwordsiso.langs()) or []))


@cache
def _stopwords(code: str) -> frozenset[str]:
    import wordfreq

    if not (listed_as := _listed_as(code, wordfreq.available_languages())):
        return _function_words(code)
    commonest = frozenset(filter(is_word, wordfreq.top_n_list(listed_as, COMMONEST)))
    return frozenset(word for word in _function_words(code) if word.casefold() in commonest) or commonest


@lru_cache(maxsize=100_000)
def _lemma(word: str, code: str) -> str | None:
    import simplemma
    from simplemma.strategies.dictionaries.dictionary_factory import SUPPORTED_LANGUAGES

    listed_as = _listed_as(code, SUPPORTED_LANGUAGES)
    if listed_as and is_word(word) and simplemma.is_known(word, listed_as):
        return simplemma.lemmatize(word, listed_as)
    return None


@cache
def _places(code: str) -> frozenset[str]:
    """Countries and their regions, in lower case. Dictionaries list them among the nouns."""
    import pycountry

    translated = gettext.translation("iso3166-1", pycountry.LOCALES_DIR, [code], fallback=True).gettext
    names = [*(translated(land.name) for land in pycountry.countries), *(own.name for own in pycountry.subdivisions)]
    return frozenset(map(str.lower, names))


def _unaccented(word: str) -> str:
    return "".join(c for c in unicodedata.normalize("NFD", word.casefold()) if not unicodedata.combining(c))
