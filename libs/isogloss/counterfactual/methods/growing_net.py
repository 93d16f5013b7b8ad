"""Growing Net (Delaunay, Galárraga and Largouët 2024): random replacements by WordNet's neighbours."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np

from isogloss.counterfactual.black_box.queries import BlackBox, Clock
from isogloss.counterfactual.methods.exploration import explore
from isogloss.counterfactual.resources.syntax import analyser
from isogloss.counterfactual.resources.tools import Tools
from isogloss.counterfactual.resources.wordnet import open_wordnet, wordnet_folder
from isogloss.counterfactual.search import Method, Search
from isogloss.counterfactual.text import Edit, Text


def load(tools: Tools, trained: Path | None) -> Method:
    wordnet, analyse = open_wordnet(wordnet_folder(tools.settings.wordnet, fetch=True)), analyser(tools.hardware)

    def method(text: Text, seed: int, clock: Clock) -> Search:
        words, tags, replacements = [word.lower() for word in text.words], analyse(text, clock).tags, []
        for word, tag in zip(words, tags, strict=True):
            clock.check()
            replacements.append(list(wordnet.related(word, tag)))

        def similarity(edits: list[Edit]) -> float:
            # The flips of one round change as many words, so the unchanged ones add the same to each.
            return sum(wordnet.similarity(words[position], word, tags[position]) for position, word, _ in edits)

        def search(box: BlackBox) -> Iterator[str]:
            best = -1.0
            for edits in explore(text, replacements, box, np.random.default_rng(seed)):
                if (value := similarity(edits)) > best:
                    best = value
                    yield text.edited(edits)
                box.clock.check()

        return search

    return method
