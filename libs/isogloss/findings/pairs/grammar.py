"""Minimal pairs of grammar: one frame of words, in which the sides differ by agreement or by a small word."""

from collections import defaultdict
from collections.abc import Iterator

import pandas as pd

from isogloss.findings.kinds import forms, tags
from isogloss.words import ARTICLES, PREPOSITIONS, STOPWORDS, strip_stopwords

MIN_Z = 2.0
# In log odds. Small words shift a little with every topic.
GAP = 2.0
TENSES = {"VBD": "past", "VBZ": "present", "VBP": "present"}


def minimal_pairs(terms: pd.DataFrame) -> list[tuple[str, str]]:
    """The target's run and the reference's. `terms` holds no names."""
    runs = terms[(terms.z_score.abs() >= MIN_Z) & terms.index.str.fullmatch(r"[^\W\d_]+( [^\W\d_]+){1,2}")]
    leans = {run: lean for run, lean in runs.lean.items() if strip_stopwords(run)}
    by_frame = defaultdict(list)
    for run in leans:
        for frame in _frames(run):
            by_frame[frame].append(run)
    pairs = {(one, other) for own in by_frame.values() for one in own for other in own}
    return sorted((a, b) for a, b in pairs if leans[a] > 0 > leans[b] and leans[a] - leans[b] >= GAP)


def _frames(run: str) -> Iterator[tuple[str, ...]]:
    """The run itself, and with one word left out or put as its class. Runs that share a frame are a minimal pair."""
    words = run.split()
    yield tuple(words)
    for at, word in enumerate(words):
        before, after = words[:at], words[at + 1 :]
        if before and after and (word in PREPOSITIONS or word in ARTICLES):
            yield *before, *after
        if word in PREPOSITIONS:
            yield *before, "<preposition>", *after
    # Agreement with the noun before, as in "staff was" and "staff were". Another tense says another thing.
    *subject, verb = words
    if verb in STOPWORDS and "NN" in tags(subject[-1]):
        yield from ((*subject, f"<{lemma} {TENSES[tag]}>") for lemma, tag in forms(verb) if tag in TENSES)
