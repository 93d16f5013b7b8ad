"""Invented expressions, put into real comments at known rates and odds."""

import random
import re
from collections import defaultdict
from typing import NamedTuple

import numpy as np

# How many there are at each odds. Those at even odds are decoys, and to list one is a false discovery.
PLANTS_AT_ODDS = {4: 160, 2: 40, 1: 40}
# Uses for each comment, in even steps of the logarithm: from 30 to 30,000 in three million.
RAREST, COMMONEST = 1e-5, 1e-2
WORDS_IN_TURN = (1, 2, 1, 3)
SYLLABLES = [consonant + vowel for consonant in "bdfgklmnprstv" for vowel in "aeiou"]
_BETWEEN_WORDS = re.compile(r"(?<=[a-z]) (?=[a-z])")


class Plant(NamedTuple):
    expression: str
    rate: float
    odds: int
    # 1 if it is the target's, -1 if the reference's and 0 for a decoy.
    side: int


def invent(rng: random.Random) -> list[Plant]:
    """No word serves twice. At nine letters, hardly any is in real text."""
    numbers = iter(rng.sample(range(len(SYLLABLES) ** 4), max(WORDS_IN_TURN) * sum(PLANTS_AT_ODDS.values())))

    def word() -> str:
        digits = np.unravel_index(next(numbers), [len(SYLLABLES)] * 4)
        return "".join(SYLLABLES[digit] for digit in digits) + "n"

    plants = []
    for odds, count in PLANTS_AT_ODDS.items():
        for step, rate in enumerate(np.geomspace(RAREST, COMMONEST, count // 2).tolist()):
            for side in (1, -1):
                expression = " ".join(word() for _ in range(WORDS_IN_TURN[step % len(WORDS_IN_TURN)]))
                plants.append(Plant(expression, rate, odds, side * (odds > 1)))
    return plants


def sow(plants: list[Plant], sides: np.ndarray, rng: np.random.Generator) -> dict[int, list[Plant]]:
    """What goes into which comment, by its place. A comment of a plant's own side is `odds` times as likely."""
    sown = defaultdict(list)
    for side in (1, -1):
        places = np.flatnonzero(sides == side)
        for plant in plants:
            rate = 2 * plant.rate * (plant.odds if side == plant.side else 1) / (plant.odds + 1)
            for place in rng.choice(places, rng.binomial(len(places), rate), replace=False).tolist():
                sown[place].append(plant)
    return sown


def planted(body: str, plants: list[Plant], rng: random.Random) -> tuple[str, list[Plant]]:
    """The text with each plant between two of its words, and those for which there was room."""
    gaps = [gap.start() for gap in _BETWEEN_WORDS.finditer(body)]
    places = sorted(zip(rng.sample(gaps, min(len(gaps), len(plants))), plants, strict=False), reverse=True)
    for place, plant in places:
        body = f"{body[:place]} {plant.expression}{body[place:]}"
    return body, [plant for _, plant in places]
