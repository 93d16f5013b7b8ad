"""From scores and counts to findings: evidence, rank, kind, core and counterpart."""
