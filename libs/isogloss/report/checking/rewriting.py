"""One word that can take a phrase's place: a masked language model proposes, and an encoder keeps the meaning."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np
from rapidfuzz.distance import Prefix

from isogloss.counterfactual.resources.masked_words import MaskedWords
from isogloss.languages.language import Language
from isogloss.models.contexts import Context
from isogloss.models.device import Hardware
from isogloss.models.embedding import Embedder
from isogloss.report.checking.prose import Prose
from isogloss.words import is_word, tokens_of

PROPOSALS = 15
# Cosines, of the word and the phrase, and of the two sentences. Below them come words that are only related.
SAME_WORD, SAME_SENTENCE = 0.75, 0.88
# If the closest word will not do, one much further off is another thing: after "mother" comes "dad".
RUNNER_UP = 0.05
# The masked model reads little more than twice this to the left of its gap.
NEARBY_CHARACTERS = 70
# The masked model is the dearest step. After this many searches in a draft, it is asked only about new phrases.
MOST_SEARCHES = 300
LONGEST_ABBREVIATION, ARTICLE_REACH = 3, 80
_TITLED = re.compile(r"\s+(of\s+(the\s+)?)?[A-Z][A-Za-z]")
_AFTER_CAPITALS = re.compile(r"[A-Z]{2}\s\Z")


@dataclass
class Searches:
    """Those of one draft."""

    count: int = 0
    # For each phrase in lower case, the words that its latest search gave.
    words: dict[str, list[str]] = field(default_factory=dict)


class Rewriter:
    def __init__(self, masked: MaskedWords, encoder: str, hardware: Hardware, language: Language) -> None:
        self._masked, self._language = masked, language
        self._embed = Embedder(encoder, hardware)

    def synonyms(self, context: Context, searches: Searches) -> list[str]:
        """In the phrase's letter case, the closest in meaning first."""
        sentence, start, end = context
        phrase = sentence[start:end].lower()
        if searches.count < MOST_SEARCHES or phrase not in searches.words:
            searches.count += 1
            searches.words[phrase] = self._search(context)
        words = [cased(word, context) for word in searches.words[phrase]]
        if not words:
            return []
        vectors = self._embed([sentence, *(sentence[:start] + word + sentence[end:] for word in words)])
        return [word for word, same in zip(words, vectors[1:] @ vectors[0] >= SAME_SENTENCE, strict=True) if same]

    def _search(self, context: Context) -> list[str]:
        sentence, start, end = context
        phrase = sentence[start:end]
        # With the sentence said once before, the model proposes words like the phrase, and not any that fit.
        before, after = sentence[:start][-NEARBY_CHARACTERS:], sentence[end:][:NEARBY_CHARACTERS]
        (fits,) = self._masked.fits([(f"{before}{phrase}{after} {before}", after)])
        proposed = [self._masked.words[index].lower() for index in np.argsort(-fits)[:PROPOSALS]]
        words = [word for word in dict.fromkeys(proposed) if _is_another_word(word, phrase.lower(), self._language)]
        if not words:
            return []
        vectors = self._embed([phrase, *words])
        close = sorted(zip(vectors[1:] @ vectors[0], words, strict=True), reverse=True)
        least = max(SAME_WORD, close[0][0] - RUNNER_UP)
        return [word for similarity, word in close if similarity >= least]


def _is_another_word(word: str, phrase: str, language: Language) -> bool:
    """Not a piece of the phrase, nor another form or spelling of it; and inflected as it is."""
    parts = tokens_of(phrase)
    is_alike = language.ending(word) == language.ending(parts[-1])
    is_akin = any(word in part or part in word or language.share_lemma(word, part) for part in parts)
    return is_word(word) and is_alike and not (is_akin or any(language.sounding_alike([word, phrase])))


def cased(word: str, context: Context) -> str:
    """In the letter case of the phrase that it replaces. An abbreviation's capitals are its own."""
    text, start, end = context
    phrase = text[start:end]
    if text.isupper() or (phrase.isupper() and len(phrase) > LONGEST_ABBREVIATION):
        return word.upper()
    return word.capitalize() if phrase[0].isupper() and (not phrase.isupper() or is_first(context)) else word


def is_first(context: Context) -> bool:
    return not any(map(str.isalnum, context.text[: context.start]))


def is_piece(context: Context) -> bool:
    """As "mom" is in "mom-and-pop"."""
    return context.text.endswith("-", 0, context.start) or context.text.startswith("-", context.end)


def looks_like_a_name(context: Context, language: Language) -> bool:
    """A capital within a sentence, or two words with capitals at its start."""
    text, start, end = context
    if not text[start].isupper() or text.isupper():
        return False
    if language.capitalises_nouns:
        return not all(map(language.is_in_dictionary, text[start:end].lower().split()))
    is_titled = bool(_AFTER_CAPITALS.search(text, 0, start)) if text[start:end].isupper() else not is_first(context)
    return is_titled or _TITLED.match(text, end) is not None or (" " in text[start:end] and text[start:end].istitle())


def rewritten(draft: str, prose: Prose, replacements: Sequence[tuple[int, int, str]], language: Language) -> str | None:
    """Each replacement is of some characters of the prose. An article before it is made to fit."""
    edits = []
    for start, end, phrase in replacements:
        before = prose.text[max(0, start - ARTICLE_REACH) : start]
        fitted = language.joined(before, phrase)[: -len(phrase)]
        if fitted != before:
            # The "a" of either article, and then the "n" if there is one.
            at = start - len(before) + Prefix.similarity(before, fitted) - 1
            grows = len(fitted) > len(before)
            edits.append((*prose.in_draft(at, at + 2 - grows), fitted[at - start + len(before) :][: 1 + grows]))
        edits.append((*prose.in_draft(start, end), phrase))
    done, cursor = [], 0
    for start, end, text in edits:
        done += [draft[cursor:start], text]
        cursor = end
    return "".join(done) + draft[cursor:] if edits else None
