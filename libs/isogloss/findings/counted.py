"""What the counts alone say of an expression."""

import numpy as np
import pandas as pd

from isogloss.findings import evidence
from isogloss.findings.folding import Nesting, cores
from isogloss.findings.kinds import are_names, named_by_core
from isogloss.findings.ranking import credible_leans, ranks
from isogloss.languages.language import Language
from isogloss.listing import SIGNIFICANCE


def annotate_counts(runs: pd.DataFrame, language: Language) -> pd.DataFrame:
    table = runs.join(evidence.leans(runs)).assign(q_value=evidence.q_values(runs), tagged_share=np.nan)
    table["is_name"] = are_names(table, language)
    nesting = Nesting.of(table.index, language)
    table["core"] = cores(table, language, nesting)
    was_backed, table["q_value"] = table.q_value < SIGNIFICANCE, evidence.q_values_if_folded(table)
    if (table.q_value[was_backed] >= SIGNIFICANCE).any():
        table["core"] = cores(table, language, nesting)
    table["kind"] = np.where(named_by_core(table), "name", "wording")
    return table.assign(rank=ranks(credible_leans(table), table.q_value))
