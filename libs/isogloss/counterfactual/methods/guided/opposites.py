"""Whether an English word praises or blames, and which words say the opposite."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import islice

import numpy as np
from lemminflect import getAllLemmas

from isogloss.counterfactual.methods.guided.scales import NO_CUES, SCALES, WRITTEN, Scale
from isogloss.counterfactual.resources.masked_words import MaskedWords
from isogloss.models.embedding import Embed

NEUTRAL_WORDS = 1500
# Log odds of praise against blame after "it was ... and": a neutral word's, and a verdict's distance from them.
NEUTRAL_ODDS, VERDICT_ODDS = 0.8, 3.0
RIDGE = 0.5
LEAST_VALENCE = 0.12
# What it adds to a word's similarity to stand on the same scale, or to differ only by an affix.
SAME_SCALE = 0.35
NEGATIVE_PREFIXES = ("un", "in", "im", "dis", "ir")


class Opposites:
    """Words on no scale get their valence from a ridge regression on the embeddings of those that are."""

    def __init__(self, embed: Embed, model: MaskedWords) -> None:
        self._embed, self._model = embed, model
        self._places: dict[str, list[tuple[Scale, int]]] = defaultdict(list)
        self._written: dict[tuple[str, int], dict[str, None]] = defaultdict(dict)
        for scale in SCALES:
            for sign in (1, -1):
                self._written[scale.kind, sign] |= dict.fromkeys(scale.end(sign)[: WRITTEN * scale.is_general])
                for word in set(scale.end(sign)) - NO_CUES:
                    self._places[word].append((scale, sign))
        known = sorted({*self._places, *NO_CUES})
        # Nearly all common words are neutral.
        common = (word for word in model.words if word.isascii() and word.isalpha() and len(word) > 2)
        words = known + [word for word in islice(common, NEUTRAL_WORDS) if word not in self._places]
        vectors = embed(words)
        self._vectors = dict(zip(known, vectors, strict=False))
        signs = [self._places[word][0][1] if word in self._places else 0 for word in words]
        self._axis = np.linalg.solve(vectors.T @ vectors + RIDGE * np.eye(vectors.shape[1]), vectors.T @ signs)
        self._columns = [np.isin(model.words, self.written("adjective", sign)) for sign in (1, -1)]

    def listed(self, word: str, kinds: Sequence[str]) -> int:
        """1 for praise, -1 for blame, and 0 if it is on no scale of these kinds."""
        return next((sign for scale, sign in self._places.get(word, []) if scale.kind in kinds), 0)

    def sign(self, word: str) -> int:
        """The same, of any kind and in any form."""
        forms = [word, *(lemma for lemmas in getAllLemmas(word).values() for lemma in lemmas)]
        return next((self._places[form][0][1] for form in forms if form in self._places), 0)

    def vectors(self, words: Sequence[str]) -> dict[str, np.ndarray]:
        distinct = list(dict.fromkeys(words))
        return dict(zip(distinct, self._embed(distinct), strict=True)) if distinct else {}

    def valence(self, vector: np.ndarray) -> float:
        return float(np.clip(vector @ self._axis, -1, 1))

    def valences(self, vectors: dict[str, np.ndarray]) -> dict[str, float]:
        """The regression alone mistakes plain words for verdicts, so the masked model must agree with it."""
        first = {word: value for word, vector in vectors.items() if abs(value := self.valence(vector)) > LEAST_VALENCE}
        found = dict.fromkeys(vectors, 0.0)
        fits = self._model.fits([(f"it was {word} and", " .") for word in first]) if first else np.zeros((0, 0))
        for at, (word, value) in enumerate(first.items()):
            praise, blame = (np.logaddexp.reduce(fits[at, columns]) for columns in self._columns)
            second = np.clip((praise - blame - NEUTRAL_ODDS) / VERDICT_ODDS, -1, 1)
            found[word] = float(np.sign(value) * np.sqrt(max(0, value * second)))
        return found

    def written(self, kind: str, sign: int) -> list[str]:
        return list(self._written[kind, sign])

    def towards(self, sign: int, word: str, vector: np.ndarray, kind: str) -> dict[str, float]:
        """Words of this sign and kind, each with how aptly it answers `word`."""
        own = [scale for scale, _ in self._places.get(word, []) if scale.kind == kind]
        facing = [other for scale in own for other in scale.end(sign)[:WRITTEN]]
        # Verbs differ in what may follow them, so one that has a scale keeps to it.
        pool = facing if facing and kind.endswith("transitive") else [*facing, *self.written(kind, sign)]
        aptness = {other: float(vector @ self._vectors[other]) + SAME_SCALE * (other in facing) for other in pool}
        if kind == "adjective":
            aptness |= dict.fromkeys(self._by_affix(sign, word), 0.5 + SAME_SCALE)
        return aptness

    def _by_affix(self, sign: int, word: str) -> list[str]:
        if sign < 0:
            forms = [f"un{word}", word.removesuffix("ful") + "less"]
        else:
            forms = [word.removeprefix(prefix) for prefix in NEGATIVE_PREFIXES] + [word.removesuffix("less") + "ful"]
        forms = [form for form in forms if form != word and (form in self._places or "ADJ" in getAllLemmas(form))]
        return [
            form
            for form, vector in self.vectors(forms).items()
            if sign * self.valence(vector) > 0.3 and self.sign(form) != -sign
        ]
