"""All that is said of an expression beyond its score."""

from functools import partial

import numpy as np
import pandas as pd
import torch

from isogloss.findings import evidence
from isogloss.findings.counterparts import other_wordings
from isogloss.findings.folding import cores
from isogloss.findings.kinds import are_names, named_by_core
from isogloss.findings.priors import prior_leans
from isogloss.findings.ranking import log_odds_in_a_logit, ranks, typicality
from isogloss.findings.spellings import spelling_variants
from isogloss.models.device import Hardware
from isogloss.models.embedding import Embedder, word_vectors
from isogloss.words import TOKEN, joined, strip_stopwords, tokens_of


def annotate(terms: pd.DataFrame, encoder: str, vectors: str) -> pd.DataFrame:
    """The scored ones among `terms`, with their findings. The others are all the other counted runs."""
    # In fp32, so that no counterpart hangs on rounding. The texts are a few words each.
    embed = Embedder(encoder, Hardware(torch.device("cpu"), torch.float32))
    counts = ["target_count", "reference_count", "target_authors", "reference_authors"]
    terms = terms.fillna(dict.fromkeys([*counts, "log_odds_z"], 0) | {"expected_share": 0.5})
    is_counted = terms.q_value.notna()
    terms.loc[~is_counted, "q_value"] = evidence.q_values_beside(terms[~is_counted], terms[is_counted])
    # A word with no score may still be a counterpart.
    terms = terms[terms.score.notna() | terms.index.str.isalpha()]
    terms = terms.join(evidence.leans(terms)).assign(is_name=are_names(terms))
    terms["weight"] = terms.score * log_odds_in_a_logit(terms[terms.score.notna()])
    terms["prior_lean"] = prior_leans(terms, partial(word_vectors, vectors))
    table = terms[terms.score.notna()].copy()
    table["topical"] = evidence.is_topical(table)
    table["topic"] = table.place.where(table.topical)
    table["core"] = cores(table)

    spellings = spelling_variants(terms[~terms.is_name], embed)
    is_folded = terms.index.isin(table.index[table.core != table.index])
    own = other_wordings(terms[~(terms.is_name | is_folded | terms.index.isin(spellings))], embed) | spellings
    table["kind"] = np.select([named_by_core(table), table.core.isin(spellings)], ["name", "spelling"], "wording")
    table["counterpart"] = [_counterpart(row.Index, row.core, own, row.core in spellings) for row in table.itertuples()]
    table.loc[table.kind == "name", "counterpart"] = None

    their_lean = table.core.map(own).map(terms.lean).where(table.counterpart.notna())
    table["typicality"] = typicality(table, their_lean.astype(float))
    return table.assign(rank=ranks(table.typicality, table.q_value))


def _counterpart(expression: str, core: str, own: dict[str, str], is_spelling: bool) -> str | None:
    """A folded phrase takes its core's: "my mom" has "my mum"."""
    # Any phrase can be spelt the other way, but "walking distance" is not "walking km".
    if core not in own or not (is_spelling or strip_stopwords(expression) == strip_stopwords(core)):
        return None
    if core == expression:
        return own[core]
    words, content = list(TOKEN.finditer(expression)), tokens_of(strip_stopwords(core))
    for first, last in zip(words, words[len(content) - 1 :], strict=False):
        if tokens_of(expression[first.start() : last.end()]) == content:
            return joined(expression[: first.start()], strip_stopwords(own[core])) + expression[last.end() :]
    return None
