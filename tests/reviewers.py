"""A small corpus of generated reviews, with planted pairs and senses, and the uses that the findings take from it."""

import random
import re

import pandas as pd

from isogloss.findings.evidence import q_values
from isogloss.findings.terms import with_evidence
from isogloss.models.contexts import Context
from isogloss.models.embedding import to_bytes
from support import ENGLISH, counted_terms

# The target's expression, the reference's, and sentences in which either may stand.
VARIABLES = {
    ("elevator", "lift"): [
        "We took the {} up to the tenth floor.",
        "Our room was right next to the {}.",
        "The only {} was out of order, so we used the stairs.",
        "We waited for the {} doors to open.",
    ],
    ("vacation", "holiday"): [
        "We had a wonderful {} in the sun.",
        "It was our first family {} abroad.",
        "They were on {} for two weeks.",
        "I booked a beach {} with the children.",
    ],
    ("color", "colour"): [
        "I liked the {} of the walls.",
        "The {} of the sea was lovely.",
        "What a dull {}!",
    ],
    ("staff was", "staff were"): ["The {} very kind.", "All the {} helpful to us.", "I thought the {} rather rude."],
    # Two things of one kind.
    ("son", "daughter"): ["My {} loved the pool.", "I went there with my {}.", "Our room suited my {} well."],
}
AUTHORS = {expression: sizes for pair in VARIABLES for expression, sizes in zip(pair, [(60, 6), (4, 50)], strict=True)}
NEUTRAL = {"breakfast": "We ate a big {} today.", "window": "I opened the {} wide.", "cheap": "It was very {} there."}
AUTHORS |= {"breakfast": (60, 45), "window": (40, 52), "cheap": (30, 20)}


def terms():
    counted = counted_terms(AUTHORS, log_odds_z=0.0, score=0.0)
    return with_evidence(counted.assign(q_value=q_values(counted)).reset_index(), ENGLISH)


def read(rows, encoder):
    """`rows` have an expression and a text."""
    spans = [re.search(rf"\b{row.expression}\b", row.text).span() for row in rows.itertuples()]
    vectors = encoder([Context(text, *span) for text, span in zip(rows.text, spans, strict=True)])
    starts, ends = zip(*spans, strict=True)
    return rows.assign(start_char=starts, end_char=ends, vector=list(map(to_bytes, vectors)), place=range(len(rows)))


def uses(encoder):
    frames = {expression: own for pair, own in VARIABLES.items() for expression in pair}
    frames |= {word: [frame] for word, frame in NEUTRAL.items()}
    rows = pd.DataFrame(
        [(one, frame.format(one)) for one, own in frames.items() for frame in own], columns=["expression", "text"]
    )
    rows = rows.join(terms()[["target_effective", "reference_effective", "expected_share", "lean"]], on="expression")
    return read(
        rows.assign(sense=None, scale=1.0, side=rows.lean.gt(0).map({True: "target", False: "reference"})), encoder
    )


def varied(frames, count, seed):
    rng = random.Random(seed)
    openers = ["Well,", "Anyway,", "I think", "She said", "Of course", "Sadly", "Then again", "In fact"]
    return [f"{rng.choice(openers)} {rng.choice(frames)}" for _ in range(count)]
