"""Words that the sides spell differently. The corpus shows how; no list of variants is used."""

from collections import Counter
from collections.abc import Iterator

import numpy as np
import pandas as pd
from rapidfuzz.distance import Postfix, Prefix
from scipy.stats import false_discovery_control, norm

from isogloss.languages.language import Language
from isogloss.models.embedding import Embed

# Two words that sound and mean alike need little more evidence. But two rare ones are typos.
MIN_Z, COMMON_AUTHORS = 1.65, 10
# Among all words that sound alike. It is lax, since meaning sifts them too, and binds only in a large vocabulary.
LARGEST_Q_VALUE = 2 / 3
# The cosine of the two words' embeddings.
SIMILARITY = 0.7
# How far apart the two leans must be, in log odds: alone, and where other words follow the same rule.
GAP, GAP_UNDER_A_RULE = 1.5, 0.75
SLIGHT_LEAN = 0.5
MIN_AUTHORS = 3
PAIRS_FOR_A_RULE = 2
# For a word that one side prefers, the other spelling and their similarity.
Variants = dict[str, tuple[str, float]]


def spelling_variants(terms: pd.DataFrame, embed: Embed, language: Language) -> pd.DataFrame:
    """The `target`'s spelling and the `reference`'s, with their `similarity`. `terms` holds no names."""
    evident = _meaning_the_same(_evident_pairs(terms, language), embed, language)
    found = _meaning_the_same(list(_pairs_by_rule(terms, evident, language)), embed, language) | evident
    rows = [
        (word, other, similarity) if terms.lean[word] > terms.lean.get(other, 0) else (other, word, similarity)
        for word, (other, similarity) in found.items()
    ]
    return pd.DataFrame(rows, columns=["target", "reference", "similarity"]).drop_duplicates(["target", "reference"])


def _evident_pairs(terms: pd.DataFrame, language: Language) -> list[tuple[str, str]]:
    pairs = pd.DataFrame(language.sounding_alike(terms.index), columns=["word", "other"])
    figures = terms[["lean", "lean_error", "target_authors", "reference_authors"]]
    word, other = (figures.loc[pairs[column]].reset_index() for column in pairs)
    gap = (word.lean - other.lean) * np.sign(word.lean)
    z_score = gap / np.hypot(word.lean_error, other.lean_error)
    authors = [own.target_authors + own.reference_authors for own in (word, other)]
    is_tested, q_values = np.maximum(*authors) >= COMMON_AUTHORS, np.ones(len(pairs))
    q_values[is_tested] = false_discovery_control(2 * norm.sf(z_score[is_tested].abs().to_numpy(float)))
    is_apart = (gap >= GAP) & (z_score >= MIN_Z) & (q_values < LARGEST_Q_VALUE)
    # Or else it is a typo, of a few people or of the same side.
    is_theirs = (authors[1] >= MIN_AUTHORS) & (word.lean.abs() - gap < SLIGHT_LEAN)
    return list(pairs[is_apart & is_theirs].itertuples(index=False, name=None))


def _pairs_by_rule(terms: pd.DataFrame, evident: Variants, language: Language) -> Iterator[tuple[str, str]]:
    """A word that is too rare to be evident may share a spelling rule, such as "our" for "or", with some that are."""
    leans = terms.lean.to_dict()
    rules = Counter((np.sign(leans[word]), *_change(word, other)) for word, (other, _) in evident.items())
    for (direction, own, theirs), pairs in sorted(rules.items()):
        if pairs < PAIRS_FOR_A_RULE:
            continue
        for word, lean in leans.items():
            before, found, after = f" {word} ".rpartition(own)
            if found and lean * direction >= SLIGHT_LEAN:
                other = (before + theirs + after).strip()
                is_apart = (lean - leans.get(other, 0)) * direction >= GAP_UNDER_A_RULE
                is_variant = (
                    is_apart and language.is_in_dictionary(other) and any(language.sounding_alike([word, other]))
                )
                if is_variant and _lean_of_all_forms(terms, language.family(word)) * direction >= SLIGHT_LEAN:
                    yield word, other


def _lean_of_all_forms(terms: pd.DataFrame, family: set[str]) -> float:
    """A word such as "advertise" may lean by chance, but not with "advertised" too."""
    rows = terms.loc[terms.index.intersection(sorted(family))]
    return float(np.average(rows.lean, weights=rows.lean_error**-2))


def rule_of(word: str, other: str) -> str:
    """The letters in which they differ: the same for "color" and "favor"."""
    return " ".join(letters[1:-1] for letters in _change(word, other))


def _change(word: str, other: str) -> tuple[str, str]:
    """The letters in which they differ, with one more on each side."""
    word, other = f" {word} ", f" {other} "
    start = Prefix.similarity(word, other)
    end = Postfix.similarity(word[start:], other[start:])
    return word[start - 1 : len(word) - end + 1], other[start - 1 : len(other) - end + 1]


def _meaning_the_same(pairs: list[tuple[str, str]], embed: Embed, language: Language) -> Variants:
    if not pairs:
        return {}
    words, others = zip(*pairs, strict=True)
    closest_last = sorted(zip((embed(words) * embed(others)).sum(1), pairs, strict=True))
    # The lexicon may know what the encoder does not, as of "smelled" and "smelt".
    alike = ((cosine, pair) for cosine, pair in closest_last if cosine >= SIMILARITY or language.share_lemma(*pair))
    return {word: (other, cosine) for cosine, (word, other) in alike}
