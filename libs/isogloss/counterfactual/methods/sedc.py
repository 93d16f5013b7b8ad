"""SEDC (Martens and Provost 2014): a best-first search for a set of words whose removal changes the label."""

import heapq
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from pathlib import Path

import numpy as np

from isogloss.counterfactual.black_box.queries import BlackBox
from isogloss.counterfactual.resources.tools import Tools
from isogloss.counterfactual.search import Method
from isogloss.counterfactual.text import Edit, Text

MAX_EXPANSIONS = 50
MAX_REMOVED = 30
MASKS_PER_COUNT = 100
Without = Callable[[Iterable[str]], str]


def load(tools: Tools, trained: Path | None) -> Method:
    return lambda text, seed, clock: partial(_search, text, seed)


def _search(text: Text, seed: int, box: BlackBox) -> Iterator[str]:
    places = defaultdict(list)
    for position, word in enumerate(text.words):
        places[word.lower()].append(Edit(position, ""))

    def without(words: Iterable[str]) -> str:
        return text.edited(edit for word in words for edit in places[word])

    search = _best_first if box.gives_probabilities else partial(_at_random, rng=np.random.default_rng(seed))
    yield from search(list(places), without, box)


def _best_first(words: list[str], without: Without, box: BlackBox) -> Iterator[str]:
    queue: list[tuple[float, tuple[str, ...]]] = [(0, ())]
    tried: set[tuple[str, ...]] = set()
    # The first turn removes each word alone.
    for _ in range(1 + MAX_EXPANSIONS):
        if not queue:
            return
        _, removed = heapq.heappop(queue)
        larger = (tuple(sorted((*removed, word))) for word in words if word not in removed)
        sets = [chosen for chosen in larger if chosen not in tried]
        tried.update(sets)
        margins = box.flip_margins(sets, without)
        if (margins > 0).any():
            yield without(sets[margins.argmax()])
            return
        for margin, chosen in zip(margins, sets, strict=True):
            if len(chosen) < MAX_REMOVED:
                heapq.heappush(queue, (-margin, chosen))


def _at_random(words: list[str], without: Without, box: BlackBox, rng: np.random.Generator) -> Iterator[str]:
    for count in range(1, min(len(words), MAX_REMOVED) + 1):
        sets = [[words[i] for i in rng.choice(len(words), count, replace=False)] for _ in range(MASKS_PER_COUNT)]
        margins = box.flip_margins(sets, without)
        if (margins > 0).any():
            yield without(sets[margins.argmax()])
            return
