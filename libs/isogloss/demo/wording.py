"""Puts the phrasebook's frames and fillers together into sentences."""

import random
import re

from isogloss.demo import phrasebook

PLANTED_SHARE = 0.3
# Now and then people use the other side's wording.
BORROWED_SHARE = 0.03
_SLOT = re.compile(r"\{(\w+)\}")


def fill(frame: str, rng: random.Random) -> str:
    text = _SLOT.sub(lambda slot: rng.choice(phrasebook.FILLERS[slot[1]]), frame)
    text = re.sub(r"\ba (?=[aeiou])", "an ", text)
    return text[0].upper() + text[1:]


def sentence(side: str, rng: random.Random) -> str:
    if side == "neither" or rng.random() >= PLANTED_SHARE:
        return fill(rng.choice(phrasebook.FRAMES), rng)
    if rng.random() < BORROWED_SHARE:
        side = "reference" if side == "target" else "target"
    expression, slot = rng.choice(list(phrasebook.PLANTED[side].items()))
    frame = rng.choice([frame for frame in phrasebook.FRAMES if f"{{{slot}}}" in frame])
    return fill(frame.replace(f"{{{slot}}}", expression, 1), rng)
