"""Which expressions are compared, and which of them are alike enough to be put to the test."""

import re
from collections.abc import Iterator, Set
from statistics import fmean

import numpy as np
import pandas as pd

from isogloss.findings.folding import BOUND
from isogloss.findings.kinds import are_words
from isogloss.findings.pairs.grammar import minimal_pairs
from isogloss.findings.pairs.uses import Uses
from isogloss.languages.language import Language
from isogloss.listing import SIGNIFICANCE
from isogloss.models.embedding import Embed, unit
from isogloss.words import PLAIN_WORD, tokens_of

# One word of a pair may lean little, as "sink" does beside "basin". Phrases are many, and must lean more.
MIN_Z, MIN_Z_IF_RARE, MIN_Z_OF_A_PHRASE = 0.75, 1.8, 2.0
MIN_AUTHORS = 8
# Uses to read of an expression, and of one from this z-score.
USES, USES_IF_STRONG, STRONG_Z = 6, 12, 2.5
# The rest of the similarity is that of the two expressions alone.
WEIGHT_OF_CONTEXTS, MOST_LOST_BY_A_SENSE = 0.75, 0.08
NEAREST = 4
Z_WEIGHT, MIN_PAIR_Z, MIN_LOG_ODDS = 0.04, 2.0, 0.6
_SHORT = re.compile(f"{PLAIN_WORD}([ /-]{PLAIN_WORD}){{0,2}}")


def compared(terms: pd.DataFrame, most: int, language: Language) -> pd.DataFrame:
    """The expressions whose uses are read, each with the `side` that prefers it and the number of `uses` to read."""
    terms = terms[~terms.is_name]
    strength, is_word = terms.z_score.abs(), are_words(terms)
    is_common = terms.target_authors + terms.reference_authors >= MIN_AUTHORS
    is_phrase = terms.score.notna() | (terms.q_value < SIGNIFICANCE) | (strength >= STRONG_Z)
    needed = np.select([is_word & is_common, is_word, is_phrase], [MIN_Z, MIN_Z_IF_RARE, MIN_Z_OF_A_PHRASE], np.inf)
    bare = [run for run in terms.index[strength >= needed] if _SHORT.fullmatch(run) and language.is_bare(run)]
    of_grammar = pd.Index([run for pair in minimal_pairs(terms, language) for run in pair], dtype=object)
    z_scores = terms.z_score[strength[of_grammar.union(bare)].nlargest(most).index]
    sides = np.where(z_scores > 0, "target", "reference")
    uses = np.where(z_scores.abs() >= STRONG_Z, USES_IF_STRONG, USES)
    return pd.DataFrame({"expression": z_scores.index, "side": sides, "uses": uses})


def _fragments(terms: pd.DataFrame, language: Language) -> set[str]:
    """Runs that stop within a fixed phrase, as "near the parking" does."""
    uses = (terms.target_count + terms.reference_count).to_dict()
    found = set()
    for run, count in uses.items():
        words = run.split()
        for part, added in ((words[:-1], words[-1]), (words[1:], words[0])) if len(words) > 1 else ():
            if added not in language.stopwords and count >= BOUND * uses.get(" ".join(part), np.inf):
                found.add(" ".join(part))
    return found


def _is_a_phrases_sense(read: Uses, entry: int, language: Language) -> bool:
    """As that of "lot" in "parking lot" is. The phrase can be paired in its place."""
    cue = language.strip_stopwords(read.entries.sense[entry])
    return " " in cue and fmean(cue in context.text.lower() for context in read.contexts_of(entry)) >= BOUND


def near_synonyms(
    read: Uses, terms: pd.DataFrame, embed: Embed, language: Language
) -> Iterator[tuple[int, int, float]]:
    """The places of an entry of the target's and one of the reference's, with their similarity.

    Each entry brings the few that are likest and most opposed.
    """
    entries, collective = (
        read.entries,
        language.collectives((terms.target_count + terms.reference_count)[are_words(terms)].to_dict()),
    )
    alone = embed(entries.expression.tolist())
    alone = unit(alone - alone.mean(0))
    is_bare = entries.expression.map(language.is_bare) & ~entries.expression.isin(_fragments(terms, language))
    is_bare &= ~np.array([_is_a_phrases_sense(read, entry, language) for entry in entries.index], bool)
    targets, references = (np.flatnonzero(is_bare & (entries.side == side)) for side in ("target", "reference"))
    if not (len(targets) and len(references)):
        return
    in_context = read.similarities(targets, references)
    similarity = WEIGHT_OF_CONTEXTS * in_context + (1 - WEIGHT_OF_CONTEXTS) * alone[targets] @ alone[references].T
    # A word alone may not show the sense that is meant.
    is_sense = (entries.sense != "").to_numpy()
    of_senses = is_sense[targets, None] | is_sense[references]
    similarity = np.where(of_senses, np.maximum(similarity, in_context - MOST_LOST_BY_A_SENSE), similarity)
    lean, error = entries.lean.to_numpy(), entries.lean_error.to_numpy()
    log_odds = lean[targets, None] - lean[references]
    z_scores = log_odds / np.hypot(error[targets, None], error[references])
    is_opposed = (z_scores >= MIN_PAIR_Z) & (log_odds >= MIN_LOG_ODDS)
    merit = np.where(is_opposed, similarity + Z_WEIGHT * z_scores.clip(max=10), -np.inf)
    is_near = np.zeros_like(is_opposed)
    for axis in (0, 1):
        nearest = np.argsort(-merit, axis).take(range(min(NEAREST, merit.shape[axis])), axis)
        np.put_along_axis(is_near, nearest, True, axis)
    expressions = entries.expression.tolist()
    for row, column in np.argwhere(is_near & is_opposed):
        one, other = expressions[targets[row]], expressions[references[column]]
        if can_stand_for(one, other, language, collective):
            yield targets[row], references[column], similarity[row, column]


def can_stand_for(one: str, other: str, language: Language, collectives: Set[str] = frozenset()) -> bool:
    """Neither holds the other, and they are inflected alike."""
    words, others = tokens_of(one), tokens_of(other)
    if set(words) <= set(others) or set(others) <= set(words):
        return False
    return language.agree(words, others, collectives)
