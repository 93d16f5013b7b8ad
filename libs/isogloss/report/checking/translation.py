"""Whether a counterpart fits where its phrase stands in a draft: in sense, in grammar, and by the corpus."""

import re
from collections.abc import Mapping, Sequence
from itertools import compress

import numpy as np
from scipy.special import logsumexp

from isogloss.counterfactual.resources.masked_words import MaskedWords
from isogloss.languages.language import Language
from isogloss.models.contexts import Context
from isogloss.models.embedding import SPAN_WINDOW, SpanEncoder, centred, from_bytes
from isogloss.report.checking.phrasebook import Entry
from isogloss.report.checking.rewriting import is_first, is_piece, looks_like_a_name
from isogloss.words import TOKEN

# The mean cosine of the phrase, and of the counterpart in its place, with their uses in the corpus.
SAME_SENSE, LOST_BY_FORM = 0.62, 0.08
# A run that the side writes so often, and this many times as often as with the counterpart, is its own: "hot tub".
OWN_USES, OWN_RATIO = 5, 2
# In log odds, how far the masked model may prefer the draft's word. Further, it is an idiom or bad grammar.
MOST_PREFERRED = {"grammar": 2.2, "vocabulary": 4.5, "spelling": 4.5}
# A rival must be so likely, so like the draft's word, and by so much less like the counterpart.
RIVAL_CHANCE, RIVAL_COSINE, RIVAL_LEAD = 0.25, 0.6, 0.11
_ARTICLE = re.compile(r"\b(an?)\s+$", re.IGNORECASE)
Swap = tuple[Context, Entry]
# One word in its place, before and after.
Change = tuple[Context, Context]


class Translator:
    def __init__(self, encoder: SpanEncoder, masked: MaskedWords, mean: bytes | None, language: Language) -> None:
        """`mean` is the mean vector of all uses. Without it there are no prototypes either."""
        self._encoder, self._masked, self._language = encoder, masked, language
        self._mean = from_bytes([mean])[0] if mean else None
        self._numbers = {word: number for number, word in enumerate(masked.words)}
        self._anywhere = logsumexp(masked.fits(language.blank_places), 0)

    def fitting(self, swaps: Sequence[Swap], their_uses: Mapping[str, int]) -> list[bool]:
        """`their_uses` has the side's count of each frequent run."""
        narrowed = [(context.narrowed(SPAN_WINDOW), entry) for context, entry in swaps]
        fits = [_may_fit(*swap, their_uses, self._language) for swap in swaps]
        # A draft may repeat itself.
        doubtful = [swap for swap in dict.fromkeys(compress(narrowed, fits)) if _is_doubtful(*swap, self._language)]
        alike = [swap for swap, cosine in zip(doubtful, self._cosines(doubtful), strict=True) if cosine >= SAME_SENSE]
        refused = set(doubtful) - set(alike) | set(self._unnatural(alike))
        return [may and swap not in refused for swap, may in zip(narrowed, fits, strict=True)]

    def _cosines(self, swaps: list[Swap]) -> np.ndarray:
        if not swaps or self._mean is None:
            return np.zeros(len(swaps))
        contexts = [
            own for context, entry in swaps for own in (context, context.holding(entry.counterpart, self._language))
        ]
        prototypes = from_bytes([own for _, entry in swaps for own in entry.prototypes or ()])
        cosines = (centred(self._encoder(contexts), self._mean) * centred(prototypes, self._mean)).sum(1)
        # No prototype has a sentence's first word, or another inflection.
        is_unlike = np.array([entry.is_derived or is_first(context) for context, entry in swaps])
        cosines = cosines.reshape(-1, 2).mean(1) + LOST_BY_FORM * is_unlike
        # Grammar does not hang on the sense.
        return np.where([entry.kind == "grammar" for _, entry in swaps], 1, cosines)

    def _unnatural(self, swaps: list[Swap]) -> list[Swap]:
        """Those that the masked model speaks against. It can judge a change of one word that it has whole."""
        changes = {swap: change for swap in swaps if (change := self._changed_word(*swap))}
        if not changes:
            return []
        both = [own for change in changes.values() for own in change]
        numbers = [self._numbers[text[start:end].lower()] for text, start, end in both]
        fillers = self._masked.fits([(text[:start], text[end:]) for text, start, end in both])
        is_grammar = np.array([entry.kind == "grammar" for _, entry in changes])
        fits = fillers[range(len(both)), numbers] - self._anywhere[numbers] * np.repeat(~is_grammar, 2)
        preferences = fits[::2] - fits[1::2] + self._by_articles(list(changes.values()))
        is_refused = preferences >= [MOST_PREFERRED[entry.kind] for _, entry in changes]
        is_refused |= ~is_grammar & self._calls_for_a_rival(list(changes.values()), fillers[::2])
        return list(compress(changes, is_refused))

    def _calls_for_a_rival(self, changes: list[Change], fillers: np.ndarray) -> np.ndarray:
        """Whether the likeliest word there is a synonym of the draft's alone, as "ride" is in "give me a lift"."""
        is_another = fillers.argmax(1) != [self._numbers[text[start:end].lower()] for (text, start, end), _ in changes]
        likely = np.flatnonzero(is_another & (fillers.max(1) >= np.log(RIVAL_CHANCE)))
        found = np.zeros(len(changes), bool)
        if len(likely) and self._mean is not None:
            rivals = [changes[at][0].holding(self._masked.words[fillers[at].argmax()], self._language) for at in likely]
            contexts = [context for at, rival in zip(likely, rivals, strict=True) for context in (*changes[at], rival)]
            own, theirs, rival = centred(self._encoder(contexts), self._mean).reshape(len(likely), 3, -1).swapaxes(0, 1)
            to_own, to_theirs = (own * rival).sum(1), (theirs * rival).sum(1)
            found[likely] = (to_own >= RIVAL_COSINE) & (to_own - to_theirs >= RIVAL_LEAD)
        return found

    def _by_articles(self, changes: list[Change]) -> np.ndarray:
        """After "gave us an" few words can follow, so the article's own chance must count too."""
        preferences = np.zeros(len(changes))
        for at, change in enumerate(changes):
            own, theirs = (_ARTICLE.search(context.text, 0, context.start) for context in change)
            if own and theirs and own[1] != theirs[1] and {"a", "an"} <= self._numbers.keys():
                (fits,) = self._masked.fits([(own.string[: own.start()], own.string[change[0].end :])], gaps=2)
                preferences[at] = fits[self._numbers[own[1].lower()]] - fits[self._numbers[theirs[1].lower()]]
        return preferences

    def _changed_word(self, context: Context, entry: Entry) -> Change | None:
        """The one word in which the two differ, before and after."""
        words, theirs = list(TOKEN.finditer(*context)), entry.counterpart.split()
        changed = [(word, own) for word, own in zip(words, theirs, strict=False) if word[0].lower() != own]
        if len(words) != len(theirs) or len(changed) != 1:
            return None
        ((word, own),) = changed
        place = Context(context.text, *word.span())
        return (place, place.holding(own, self._language)) if {word[0].lower(), own} <= self._numbers.keys() else None


def _may_fit(context: Context, entry: Entry, their_uses: Mapping[str, int], language: Language) -> bool:
    if looks_like_a_name(context, language):
        return False
    if entry.prototypes is None and _is_doubtful(context, entry, language):
        return False
    return entry.kind == "spelling" or not (
        is_piece(context) or _is_their_own(context, entry.counterpart, their_uses, language)
    )


def _is_doubtful(context: Context, entry: Entry, language: Language) -> bool:
    """A spelling holds in every sense, unless the other lacks a part of speech, as "tyre" does."""
    phrase = context.text[context.start : context.end].lower()
    return entry.kind != "spelling" or language.lacks_a_part_of_speech(phrase, entry.counterpart)


def _is_their_own(context: Context, counterpart: str, their_uses: Mapping[str, int], language: Language) -> bool:
    text, start, end = context.narrowed(1)
    before, phrase, after = text[:start].lower(), text[start:end].lower(), text[end:].lower()
    runs = [(before + phrase, before + counterpart)] * bool(language.strip_stopwords(before))
    runs += [(phrase + after, counterpart + after)] * bool(language.strip_stopwords(after))
    return any(their_uses.get(run, 0) >= max(OWN_USES, OWN_RATIO * their_uses.get(other, 0)) for run, other in runs)
