"""One word that can take a phrase's place: a masked language model proposes, and an encoder keeps the meaning."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from isogloss.attribution.contexts import Context
from isogloss.counterfactual.resources.masked_words import MaskedWords
from isogloss.findings.kinds import ending, share_lemma
from isogloss.findings.spellings import sounding_alike
from isogloss.models.device import Hardware
from isogloss.models.embedding import Embedder
from isogloss.report.checking.marks import Mark
from isogloss.words import joined, tokens_of

PROPOSALS = 15
# Cosines, of the word and the phrase, and of the two sentences. Below them come words that are only related.
SAME_WORD, SAME_SENTENCE = 0.75, 0.88
# If the closest word will not do, one much further off is another thing: after "mother" comes "dad".
RUNNER_UP = 0.05
# The masked model reads little more than twice this to the left of its gap.
NEARBY_CHARACTERS = 70
# The masked model is the dearest step. After this many searches in a draft, it is asked only about new phrases.
MOST_SEARCHES = 300


@dataclass
class Searches:
    """Those of one draft."""

    count: int = 0
    # For each phrase in lower case, the words that its latest search gave.
    words: dict[str, list[str]] = field(default_factory=dict)


class Rewriter:
    def __init__(self, masked_model: str, encoder: str, hardware: Hardware) -> None:
        self._masked = MaskedWords(masked_model, hardware)
        self._embed = Embedder(encoder, hardware)

    def synonyms(self, context: Context, searches: Searches) -> list[str]:
        """In the phrase's letter case, the closest in meaning first."""
        sentence, start, end = context
        phrase = sentence[start:end].lower()
        if searches.count < MOST_SEARCHES or phrase not in searches.words:
            searches.count += 1
            searches.words[phrase] = self._search(context)
        words = [_cased(word, context) for word in searches.words[phrase]]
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
        words = [word for word in dict.fromkeys(proposed) if _is_another_word(word, phrase.lower())]
        if not words:
            return []
        vectors = self._embed([phrase, *words])
        close = sorted(zip(vectors[1:] @ vectors[0], words, strict=True), reverse=True)
        least = max(SAME_WORD, close[0][0] - RUNNER_UP)
        return [word for similarity, word in close if similarity >= least]


def _is_another_word(word: str, phrase: str) -> bool:
    """Not a piece of the phrase, nor another form or spelling of it; and inflected as it is."""
    parts = tokens_of(phrase)
    is_akin = any(word in part or part in word or share_lemma(word, part) for part in parts)
    return word.isalpha() and ending(word) == ending(parts[-1]) and not (is_akin or any(sounding_alike([word, phrase])))


def _cased(word: str, context: Context) -> str:
    if context.text.isupper():
        return word.upper()
    return word.capitalize() if context.text[context.start].isupper() else word


def rewritten(text: str, marks: Sequence[Mark]) -> str | None:
    done, cursor = "", 0
    for mark in marks:
        if mark.replacement:
            done += joined(text[cursor : mark.start], mark.replacement)
            cursor = mark.end
    return done + text[cursor:] if cursor else None
