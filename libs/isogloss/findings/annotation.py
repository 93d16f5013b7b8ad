"""All that is said of an expression beyond its score."""

from typing import Any

import pandas as pd
import torch

from isogloss.findings import evidence
from isogloss.findings.counterparts import other_wordings
from isogloss.findings.folding import cores
from isogloss.findings.kinds import OFTEN, are_names
from isogloss.findings.ranking import log_odds_in_a_logit, ranks, typicality
from isogloss.findings.spellings import spelling_variants
from isogloss.models.device import Hardware
from isogloss.models.embedding import Embedder
from isogloss.words import TOKEN, joined, strip_stopwords, tokens_of


def annotate(terms: pd.DataFrame, sequences: int, encoder: str) -> pd.DataFrame:
    """The scored ones among `terms`, with their findings. The others are words that may serve as counterparts."""
    # In fp32, so that no counterpart hangs on rounding. The texts are a few words each.
    embed = Embedder(encoder, Hardware(torch.device("cpu"), torch.float32))
    counts = ["target_count", "reference_count", "target_authors", "reference_authors"]
    terms = terms.fillna(dict.fromkeys([*counts, "log_odds_z"], 0) | {"expected_share": 0.5})
    terms = terms.join(evidence.leans(terms)).assign(is_name=are_names(terms))
    terms["weight"] = terms.score * log_odds_in_a_logit(terms[terms.score.notna()])
    table = terms[terms.score.notna()].copy()
    table["q_value"] = evidence.q_values(table, sequences)
    table["topical"] = evidence.is_topical(table)
    table["topic"] = table.place.where(table.topical)
    table["core"] = cores(table)

    spellings = spelling_variants(terms[~terms.is_name], embed)
    is_folded = terms.index.isin(table.index[table.core != table.index])
    own = other_wordings(terms[~(terms.is_name | is_folded | terms.index.isin(spellings))], embed) | spellings
    table["kind"] = [_kind(row, terms.is_name[row.core], row.core in spellings) for row in table.itertuples()]
    table["counterpart"] = [_counterpart(row.Index, row.core, own, row.core in spellings) for row in table.itertuples()]
    table.loc[table.kind == "name", "counterpart"] = None

    their_lean = table.core.map(own).map(terms.lean).where(table.counterpart.notna())
    table["typicality"] = typicality(table, their_lean.astype(float))
    return table.assign(rank=ranks(table.typicality))


def _kind(row: Any, core_is_name: bool, core_is_spelling: bool) -> str:
    # "the lake" is no name, though "Lake" mostly is part of one.
    if row.is_name or (core_is_name and not row.titled_share + row.upper_share < OFTEN):
        return "name"
    return "spelling" if core_is_spelling else "wording"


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
