"""The edits that `guided` tries: words that suit their place, and words that the black box reacts to."""

from collections.abc import Sequence
from itertools import islice

import numpy as np

from isogloss.counterfactual.black_box.queries import BlackBox
from isogloss.counterfactual.resources.masked_words import MaskedWords
from isogloss.counterfactual.resources.vocabulary import words_in
from isogloss.counterfactual.resources.wordnet import WordNet
from isogloss.counterfactual.text import Edit, Text

SUBSTITUTIONS = 9
OPPOSITES = 2
INSERTIONS = 3
LATER_STRIDE = 100
COMMON_WORDS = 4000
BAG_SIZE = 40
# At each turn, this many of the best bags are split into parts of this size.
SPLITS = ((6, 10), (8, 3), (10, 1))
TRIGGER_WORDS = 14
PLACES_SEARCHED = 12
MAX_PROBE_CHARACTERS = 200
# Stands in a text for the place that is asked about.
_PLACE = "\ue000"


class Proposer:
    def __init__(self, model: MaskedWords, wordnet: WordNet | None, language: str) -> None:
        self._model, self._wordnet = model, wordnet
        self._columns = {word: column for column, word in enumerate(model.words)}
        self.common_words = words_in(model.words, language)
        self._is_plain = np.isin(model.words, self.common_words)

    def in_context(self, text: Text, done: Sequence[Edit], positions: Sequence[int], turn: int = 0) -> list[Edit]:
        """The likeliest words in and before these places, and the opposites of the words that stand there.

        Each later turn takes other words, from much further down the model's list.
        """
        places = [Edit(position, _PLACE) for position in positions]
        places += [Edit(position, _PLACE, inserts=True) for position in positions if text.has_gap_before(position)]
        scored = []
        for place, fits in zip(places, self._fits(text, done, places), strict=True):
            old = text.words[place.position].lower()
            near = {word.lower() for word in text.words[max(0, place.position - 1) : place.position + 2]}
            wanted = INSERTIONS if place.inserts else SUBSTITUTIONS
            fits = np.where(self._is_plain, fits, -np.inf)
            columns = np.argsort(-fits)[: len(self.common_words)][turn :: LATER_STRIDE if turn else 1]
            likeliest = (self._model.words[column] for column in columns)
            words = list(islice((word for word in likeliest if word.lower() not in near), wanted))
            worst = fits[self._columns[words[-1]]] if words else -np.inf
            if self._wordnet and not place.inserts:
                words += islice(dict.fromkeys(self._wordnet.opposites(old)), OPPOSITES)
            scored += [(fits[self._columns[w]] if w in self._columns else worst, place._replace(word=w)) for w in words]
        return list(dict.fromkeys(edit for _, edit in sorted(scored, reverse=True)))

    def placed(self, text: Text, done: Sequence[Edit], ranked: Sequence[int], words: Sequence[str]) -> list[Edit]:
        """Each word where it reads best, once instead of a word that holds the label and once as an insertion."""
        gaps = [position for position in [len(text.words), *ranked] if text.has_gap_before(position)]
        edited = {edit.position for edit in done if not edit.inserts}
        groups = [
            [Edit(position, _PLACE, inserts=True) for position in gaps[:PLACES_SEARCHED]],
            [Edit(position, _PLACE) for position in ranked if position not in edited][: PLACES_SEARCHED // 2],
        ]
        edits = []
        for places in filter(None, groups):
            best = self._fits(text, done, places)[:, [self._columns[word] for word in words]].argmax(0)
            edits += [places[index]._replace(word=word) for index, word in zip(best, words, strict=True)]
        return edits

    def _fits(self, text: Text, done: Sequence[Edit], places: Sequence[Edit]) -> np.ndarray:
        around = []
        for place in places:
            others = [edit for edit in done if edit.inserts or place.inserts or edit.position != place.position]
            before, _, after = text.edited([*others, place]).partition(_PLACE)
            around.append((before, after))
        return self._model.fits(around)


def trigger_words(vocabulary: Sequence[str], text: str, box: BlackBox) -> tuple[list[str], list[str]]:
    """Group testing: bags of common words go to the black box alone, and the best are split down to single words.

    Gives the bag of the highest flip margin, and the best words.
    """
    common = vocabulary[:COMMON_WORDS]
    count = -(-len(common) // BAG_SIZE)
    bags = [list(common[start::count]) for start in range(count)]
    margins = box.flip_margins(bags, " ".join)
    best_bag = bags[margins.argmax()]
    for kept, size in SPLITS:
        best = [bags[index] for index in np.argsort(-margins, kind="stable")[:kept]]
        bags = [bag[start : start + size] for bag in best for start in range(0, len(bag), size)]
        # A few words alone say little to a model of sentences, so small bags follow the text.
        lead = f"{text[:MAX_PROBE_CHARACTERS]} " if size == 1 and box.gives_probabilities else ""
        margins = box.flip_margins([lead + " ".join(bag) for bag in bags])
    return best_bag, [bags[index][0] for index in np.argsort(-margins, kind="stable")[:TRIGGER_WORDS]]
