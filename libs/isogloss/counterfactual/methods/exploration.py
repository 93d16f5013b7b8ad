"""Random replacements in growing number, as Growing Net and Growing Language make them."""

from collections.abc import Sequence

import numpy as np

from isogloss.counterfactual.black_box.queries import BlackBox
from isogloss.counterfactual.text import Edit, Text

# For each word, those that may take its place.
Replacements = Sequence[Sequence[str] | np.ndarray]
COPIES = 2000
# Past this, each round changes a tenth more words than the last, so that a long text is covered at all.
STEPPED_CHANGES = 30


def rounds(replacements: Replacements) -> list[int]:
    """How many words each round changes."""
    places, changes = sum(1 for words in replacements if len(words)), [0]
    while changes[-1] < places:
        changes.append(min(places, changes[-1] + (1 if changes[-1] < STEPPED_CHANGES else changes[-1] // 10)))
    return changes[1:]


def explore(
    text: Text, replacements: Replacements, box: BlackBox, rng: np.random.Generator, later_rounds: int = 0
) -> list[list[Edit]]:
    """The flips of the first round that has any. A budget too small for all copies is shared among the rounds."""
    sizes = np.array(list(map(len, replacements)))
    places, own_rounds = sizes.nonzero()[0], rounds(replacements)
    for done, changes in enumerate(own_rounds):
        copies = min(COPIES, max(1, box.queries_left // (len(own_rounds) - done + later_rounds)))
        # Drawn in parts, so that a long text stays within the budget of time.
        step = max(1, 500_000 // len(text.original))
        flips = []
        for part in [step] * (copies // step) + [copies % step]:
            chosen = places[rng.random((part, len(places))).argsort(1)[:, :changes]]
            picks = rng.integers(sizes[chosen])
            tried = [
                [Edit(position, replacements[position][pick]) for position, pick in zip(*copy, strict=True)]
                for copy in zip(chosen.tolist(), picks.tolist(), strict=True)
            ]
            flips += [tried[index] for index in (box.flip_margins(tried, text.edited) > 0).nonzero()[0]]
            if flips and box.is_spent:
                break
        if flips:
            return flips
    return []
