"""All that is said of an expression beyond its score."""

from functools import partial

import numpy as np
import pandas as pd

from isogloss.findings import evidence
from isogloss.findings.folding import cores
from isogloss.findings.kinds import are_words, named_by_core
from isogloss.findings.priors import prior_leans
from isogloss.findings.ranking import log_odds_in_a_logit, ranks, typicality
from isogloss.languages.language import Language
from isogloss.models.embedding import word_vectors
from isogloss.words import TOKEN, tokens_of

# A pair with less evidence gives no counterpart, unless it is one of spellings.
LARGEST_Q_VALUE = 0.1


def annotate(terms: pd.DataFrame, pairs: pd.DataFrame, vectors: str, language: Language) -> pd.DataFrame:
    """The scored ones among `terms`, with their findings. `pairs` has the rows of expression_pairs."""
    # A word with no score may still be a counterpart.
    terms = terms[terms.score.notna() | are_words(terms)]
    priors = prior_leans(terms[terms.is_counted | terms.score.notna()], partial(word_vectors, vectors), language)
    table = terms[terms.score.notna()].assign(prior_lean=priors)
    table["weight"] = table.score * log_odds_in_a_logit(table)
    table["topical"] = evidence.is_topical(table)
    table["topic"] = table.place.where(table.topical)
    table["core"] = cores(table, language)

    spellings = _counterparts(pairs[pairs.kind == "spelling"])
    own = _counterparts(pairs[pairs.q_value < LARGEST_Q_VALUE]) | spellings
    table["kind"] = np.select([named_by_core(table), table.core.isin(spellings)], ["name", "spelling"], "wording")
    # "closet" may be listed under "the closet".
    bare = table.core.where(table.core.isin(own), table.core.map(language.strip_stopwords))
    table["counterpart"] = [
        _counterpart(expression, core, own, core in spellings, language) for expression, core in bare.items()
    ]
    table.loc[table.kind == "name", "counterpart"] = None

    paired = table.index.to_series().where(table.index.isin(own), bare)
    their_lean = paired.map(own).map(terms.lean).where(table.counterpart.notna())
    table["typicality"] = typicality(table, their_lean.astype(float))
    return table.assign(rank=ranks(table.typicality, table.q_value))


def _counterparts(pairs: pd.DataFrame) -> dict[str, str]:
    """Of each expression, the other in its best pair."""
    worst_first = pairs.sort_values("rank", ascending=False)[["target_expression", "reference_expression"]].to_numpy()
    return {one: other for pair in worst_first for one, other in (pair, pair[::-1])}


def _counterpart(expression: str, core: str, own: dict[str, str], is_spelling: bool, language: Language) -> str | None:
    """A folded phrase takes its core's: "my mom" has "my mum"."""
    if expression in own:
        return own[expression]
    # Any phrase can be spelt the other way, but "walking distance" is not "walking km".
    if core not in own or not (is_spelling or language.strip_stopwords(expression) == language.strip_stopwords(core)):
        return None
    words, content = list(TOKEN.finditer(expression)), tokens_of(language.strip_stopwords(core))
    for first, last in zip(words, words[len(content) - 1 :], strict=False):
        if tokens_of(expression[first.start() : last.end()]) == content:
            return (
                language.joined(expression[: first.start()], language.strip_stopwords(own[core]))
                + expression[last.end() :]
            )
    return None
