"""Counted runs, scored phrases and rare words, with what the counts and the tagger say of it."""

import pandas as pd

from isogloss.findings import evidence
from isogloss.findings.kinds import are_names
from isogloss.languages.language import Language

COUNTS = [f"{side}_{figure}" for figure in ("count", "authors", "effective") for side in ("target", "reference")]
# For an expression that nobody has written.
UNSEEN = dict.fromkeys([*COUNTS, "log_odds_z"], 0) | {"expected_share": 0.5}


def with_evidence(rows: pd.DataFrame, language: Language) -> pd.DataFrame:
    """Indexed by expression, with its leans, `is_name`, `is_counted` and a q-value, which only counted runs bring."""
    terms = rows.set_index("expression").sort_index().fillna(UNSEEN)
    terms["is_counted"] = is_counted = terms.q_value.notna()
    terms.loc[~is_counted, "q_value"] = evidence.q_values_beside(
        evidence.p_values(terms[~is_counted]), terms[is_counted]
    )
    return terms.join(evidence.leans(terms)).assign(is_name=are_names(terms, language))
