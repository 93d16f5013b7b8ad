"""Growing Language (Delaunay, Galárraga and Largouët 2024): random replacements by ever less similar words."""

from collections.abc import Iterator
from functools import cache
from pathlib import Path

import numpy as np
from lemminflect import getAllLemmas

from isogloss.attribution.language_model import whole_words
from isogloss.counterfactual.black_box.queries import BlackBox, Clock
from isogloss.counterfactual.methods.exploration import explore, rounds
from isogloss.counterfactual.resources.syntax import analyser
from isogloss.counterfactual.resources.tools import Tools
from isogloss.counterfactual.search import Method, Search
from isogloss.counterfactual.text import Text
from isogloss.models.embedding import Embedder

THRESHOLDS = np.linspace(0.9, 0.4, 26)
PARTS_OF_SPEECH = {"NN": "NOUN", "VB": "VERB", "JJ": "ADJ", "RB": "ADV", "CD": "NUM"}
# The lexicon knows only the open classes.
FUNCTION_WORDS = {
    "DT": "a all an another any both each either every neither no some that the these this those",
    "IN": "about above across after against along among around as at because before behind below beside between "
    "beyond by despite during for from if in inside into like near of on outside over since than though through "
    "toward under unless until upon whether while with within without",
    "CC": "and but nor or yet",
    "MD": "can could may might must shall should will would",
    "PRP": "he her herself him himself i it itself me myself she them themselves they us we you yourself",
    "PRP$": "her his its my our their your",
}
MIN_COPIES = 4
EMBEDDED_TOGETHER = 256


@cache
def _vocabulary(embed: Embedder) -> dict[str, tuple[np.ndarray, np.ndarray]]:
    """For each part of speech, the encoder's own whole words that can be one, and their vectors."""
    words = np.array(sorted(filter(str.isascii, set(whole_words(embed.tokenizer).values()))), dtype=object)
    vectors, parts = embed(list(words)), list(map(_possible_parts, words))
    rows = {part: np.array([part in own for own in parts]) for part in (*PARTS_OF_SPEECH.values(), *FUNCTION_WORDS, "")}
    return {part: (words[chosen], vectors[chosen]) for part, chosen in rows.items()}


def _possible_parts(word: str) -> set[str]:
    closed = {tag for tag, words in FUNCTION_WORDS.items() if word in words.split()}
    # What else the lexicon lacks is mostly a name.
    return {"NUM"} if word.isdigit() else closed or set(getAllLemmas(word)) or {"NOUN"}


def load(tools: Tools, trained: Path | None) -> Method:
    embed, analyse = tools.embedder(tools.settings.encoder), analyser(tools.hardware)
    vocabulary = _vocabulary(embed)

    def neighbours(word: str, part: str, vector: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The nearest first, and how many of them pass each threshold."""
        words, vectors = vocabulary[part]
        similarities = np.where(words == word, 0, vectors @ vector)
        near = (similarities >= THRESHOLDS[-1]).nonzero()[0]
        near = near[np.argsort(-similarities[near], kind="stable")]
        return words[near], np.searchsorted(-similarities[near], -THRESHOLDS, side="right")

    def method(text: Text, seed: int, clock: Clock) -> Search:
        tags = analyse(text, clock).tags
        parts = [tag if tag in FUNCTION_WORDS else PARTS_OF_SPEECH.get(tag[:2], "") for tag in tags]
        keys = list(zip(map(str.lower, text.words), parts, strict=True))
        distinct, found = list(dict.fromkeys(keys)), {}
        for start in range(0, len(distinct), EMBEDDED_TOGETHER):
            clock.check()
            batch = distinct[start : start + EMBEDDED_TOGETHER]
            for key, vector in zip(batch, embed([word for word, _ in batch]), strict=True):
                found[key] = neighbours(*key, vector)
        # Thresholds that admit the same words are one level.
        sizes = dict.fromkeys(zip(*(found[key][1] for key in keys), strict=True))
        levels = [[found[key][0][:size] for key, size in zip(keys, level, strict=True)] for level in sizes]

        def search(box: BlackBox) -> Iterator[str]:
            chosen = levels
            # A small budget takes longer strides, and still ends at the lowest threshold.
            while (later := sum(len(rounds(level)) for level in chosen)) > box.queries_left / MIN_COPIES and chosen[1:]:
                chosen = chosen[::-2][::-1]
            rng = np.random.default_rng(seed)
            for level in chosen:
                later -= len(rounds(level))
                # All flips of a round have as many changes.
                if flips := explore(text, level, box, rng, later):
                    yield text.edited(flips[0])
                    return

        return search

    return method
