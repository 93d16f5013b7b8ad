"""English, for which there is a lexicon with parts of speech, and a little grammar."""

from collections.abc import Iterable, Iterator, Mapping, Sequence, Set

from isogloss.languages.english import function_words, lexicon, spelling
from isogloss.languages.english.function_words import ARTICLES, PREPOSITIONS, STOPWORDS, SUBORDINATORS
from isogloss.languages.english.lexicon import forms, tags
from isogloss.languages.language import LONGEST_ABBREVIATION, Language

TENSES = {"VBD": "past", "VBZ": "present", "VBP": "present"}
INFLECTIONS = {"N": ("NN", "NNS"), "V": ("VB", "VBZ", "VBD", "VBG")}
# A noun whose plural has less than this share of its uses may stand for a plural.
COLLECTIVE = 0.02


class English(Language):
    has_parser = True
    articles = frozenset(ARTICLES)
    blank_places = (("the ", "."), ("it is ", "."), ("they ", "."), ("", ""))

    @property
    def stopwords(self) -> Set[str]:
        return STOPWORDS

    def is_bare(self, run: str) -> bool:
        """With no stopword at an end, and no "was" or "who" that would make it a clause."""
        words = run.split()
        has_verb = any(word in STOPWORDS and tags(word) & TENSES.keys() for word in words)
        return (
            self.strip_stopwords(run) == run and not has_verb and (len(words) == 1 or SUBORDINATORS.isdisjoint(words))
        )

    def joined(self, before: str, word: str) -> str:
        return function_words.joined(before, word)

    def may_have_to_agree(self, before: str) -> bool:
        return False

    def is_in_dictionary(self, word: str) -> bool:
        return lexicon.is_in_dictionary(word)

    def lemmas(self, word: str) -> set[str]:
        return set(lexicon.lemmas_of(word))

    def lemma(self, word: str) -> str:
        return min((lemma for lemma, _ in forms(word)), key=lambda lemma: (len(lemma), lemma), default=word)

    def family(self, word: str) -> set[str]:
        return lexicon.family(word)

    def ending(self, word: str) -> str:
        return lexicon.ending(word)

    def collectives(self, uses: Mapping[str, int]) -> set[str]:
        """As "staff" is."""
        seldom_plural = (word for word, count in uses.items() if uses.get(f"{word}s", 1) < COLLECTIVE * count)
        return {word for word in seldom_plural if "NNS" in tags(word) and word[-1] != "s"}

    def agree(self, words: Sequence[str], others: Sequence[str], collectives: Set[str]) -> bool:
        one, other = words[-1], others[-1]
        agree = self._agree_in_number(one, other)
        if len(words) > 1 or len(others) > 1:
            return agree
        if not (tags(one) and tags(other)):
            return self.ending(one) == self.ending(other) and max(len(one), len(other)) > LONGEST_ABBREVIATION
        if self.share_lemma(one, other):
            agree = self.ending(one) == self.ending(other)
        elif one in collectives or other in collectives:
            agree = True
        return agree and bool(tags(one) & tags(other))

    def frames(self, words: Sequence[str]) -> Iterator[tuple[str, ...]]:
        for at, word in enumerate(words):
            before, after = words[:at], words[at + 1 :]
            if before and after and (word in PREPOSITIONS or word in ARTICLES):
                yield *before, *after
            if word in PREPOSITIONS:
                yield *before, "<preposition>", *after
        # Agreement with the noun before, as in "staff was" and "staff were". Another tense says another thing.
        *subject, verb = words
        if verb in STOPWORDS and "NN" in tags(subject[-1]):
            yield from ((*subject, f"<{lemma} {TENSES[tag]}>") for lemma, tag in forms(verb) if tag in TENSES)

    def is_a_unit(self, phrase: str) -> bool:
        """A word or a compound noun, unlike "will say" and "staff helpful"."""
        *before, last = phrase.split()
        is_noun = not tags(last) or {"NN", "NNS"} & tags(last)
        are_modifiers = (tags(word) & {"NN", "JJ", "VBG"} and word not in STOPWORDS for word in before)
        return not before or bool(is_noun and all(are_modifiers))

    def inflected_alike(self, phrase: str, other: str) -> Iterator[tuple[str, str]]:
        """A phrase changes its last word."""
        (*before, word), (*their_before, theirs) = phrase.split(), other.split()
        shared = {tag[0] for tag in tags(word) & tags(theirs)} & ({"N"} if before or their_before else {"N", "V"})
        # "employees" may be "staff", but an employee is not.
        for part in sorted(shared) if self._agree_in_number(word, theirs) else ():
            lemmas = [min(lemma for lemma, tag in forms(own) if tag[0] == part) for own in (word, theirs)]
            for tag in INFLECTIONS[part]:
                one, another = (lexicon.inflection(lemma, tag) for lemma in lemmas)
                if one and another and one != another:
                    yield " ".join([*before, one]), " ".join([*their_before, another])

    def lacks_a_part_of_speech(self, word: str, other: str) -> bool:
        own, theirs = ({tag[0] for tag in tags(each)} & INFLECTIONS.keys() for each in (word, other))
        return len(own) > 1 and not own <= theirs

    def sounding_alike(self, words: Iterable[str]) -> Iterator[tuple[str, str]]:
        return spelling.sounding_alike(words)

    def _agree_in_number(self, word: str, other: str) -> bool:
        return (self.ending(word) == "s") == (self.ending(other) == "s")
