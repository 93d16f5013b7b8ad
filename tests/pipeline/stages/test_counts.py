"""The first list, which needs no model."""

import random
import re

import pandas as pd
import pytest
from scipy.stats import binomtest, false_discovery_control

from isogloss.demo.phrasebook import FILLERS
from support import BY_COUNTRY_COLUMN, read_table, set_options, write_ndjson

pytestmark = pytest.mark.usefixtures("spark")


def test_until_counts_lists_what_authors_differ_in_with_names_apart(isogloss, tmp_path):
    rng, rows = random.Random(0), []
    things = [thing for thing in FILLERS["thing"] if thing.isalpha()]
    # One side is three times the other. Each author writes as much, and as often has either verb.
    for author in range(400):
        country, own, other, city = ("GB", "were", "was", "Leeds") if author % 4 else ("US", "was", "were", "Ohio")
        phrases = [f"staff {own}", f"it {other}", f"in {city if rng.random() < 0.3 else 'town'}"]
        for phrase in phrases:
            first, *rest = rng.sample(things, 4)
            rows.append({"author": f"user{author}", "country": country, "body": " ".join([first, phrase, *rest])})
    file, out = write_ndjson(tmp_path / "in.ndjson", rows), tmp_path / "study"
    options = set_options([*BY_COUNTRY_COLUMN, "filter.encoder=no/such-model"])
    result = isogloss("run", file, "--out", out, "--until", "counts", "--top", "2", *options)
    assert result.code == 0, result.err

    american, british = (part.splitlines() for part in result.out.split("Most typical of ")[1:])
    assert {line.split("  ")[0] for line in american[3:5]} == {"staff was", "it were"}
    assert {line.split("  ")[0] for line in british[3:5]} == {"staff were", "it was"}
    assert (american[5].split()[:2], british[5].split()[:2]) == (["Names:", "ohio"], ["Names:", "leeds"])
    assert re.search("By counts, US: .*staff was", result.err)

    counts, sentences = read_table(out, "expression_counts"), read_table(out, "sentences")
    p_values = []
    for row in counts.itertuples():
        holding = sentences[sentences.text.str.contains(rf"\b{row.expression}\b", case=False)]
        users = holding.groupby("side").author_id.nunique()
        assert (row.target_authors, row.reference_authors) == (users.get("target", 0), users.get("reference", 0))
        tails = (binomtest(row.target_authors, users.sum(), 0.25, tail).pvalue for tail in ("less", "greater"))
        p_values.append(min(1, 2 * min(tails)))
    p, is_core = pd.Series(p_values), counts.core == counts.expression
    among_cores = pd.Series([own * len(p) / max(1, (is_core & (p <= own * 1.0001)).sum()) for own in p])
    at_least = [min(1, among_cores[p >= own * 0.9999].min() / 2) for own in p]
    assert counts.q_value.tolist() == pytest.approx(list(map(max, false_discovery_control(p), at_least)), abs=1e-6)
    assert counts.set_index("expression").core["in ohio"] == "ohio"
