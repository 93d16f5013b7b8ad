"""The report's data, compressed so that a large study fits in one small file.

Base64 also means that nothing an author wrote can end the script element that holds it.
"""

import base64
import gzip
import json
from typing import Any

import numpy as np
import pandas as pd

from isogloss.nulls import nan_to_none

KINDS = ("wording", "spelling", "name")
# A side's smaller countries are shown as one.
COUNTRIES_OF_A_SIDE = 5
# The page unpacks one block of examples at a time.
BLOCK = 1000
# The first example of an expression goes before the further ones of others up to this many times as typical.
WORTH_OF_A_FIRST_EXAMPLE = 10


def packed(value: Any) -> str:
    text = json.dumps(value, separators=(",", ":"), ensure_ascii=False)
    return base64.b64encode(gzip.compress(text.encode(), 6, mtime=0)).decode("ascii")


def _hundredths(column: pd.Series) -> list[int | None]:
    return nan_to_none((100 * column.astype(float)).round().astype("Int64")).tolist()


def expression_columns(scores: pd.DataFrame) -> dict[str, list[Any]]:
    """`scores` is in the order of rank, and is indexed by expression."""
    cores = scores.index.get_indexer(scores.core)
    counts = ("target_count", "reference_count", "target_authors", "reference_authors")
    return {
        "expression": scores.index.tolist(),
        "rank_step": np.diff(scores["rank"], prepend=0).tolist(),
        "score": _hundredths(scores.score),
        "below": _hundredths(scores.score - scores.score_low),
        "above": _hundredths(scores.score_high - scores.score),
        "is_target": (scores.typicality > 0).astype(int).tolist(),
        # Rounded down, so that 0.0499 stays under 0.05.
        "q_value": [_two_digits(value) for value in scores.q_value.fillna(1)],
        "kind": scores.kind.map(KINDS.index).tolist(),
        "core": np.where(cores == np.arange(len(scores)), -1, cores).tolist(),
        "topic": scores.topic.fillna("").tolist(),
        "counterpart": scores.counterpart.fillna("").tolist(),
        **{name: scores[name].fillna(0).astype(int).tolist() for name in counts},
    }


def _two_digits(value: float) -> float:
    digits, _, exponent = f"{value:.12e}".partition("e")
    return float(f"{digits[:3]}e{exponent}")


def countries(usage: pd.DataFrame, expressions: pd.Index, names: dict[str, str]) -> list[dict[str, Any]]:
    """Each with its side, its number of words, and the occurrences of every expression."""
    sizes = (1e6 * usage.occurrences / usage.per_million).groupby([usage.side, usage.country]).first()
    shown = []
    for side, name in names.items():
        own = usage[usage.side == side]
        largest_first = sizes[sizes.index.get_level_values(0) == side].droplevel(0).sort_values(ascending=False)
        groups = {country: [country] for country in largest_first.index[:COUNTRIES_OF_A_SIDE]}
        if len(largest_first) > COUNTRIES_OF_A_SIDE:
            groups[f"rest of {name}"] = largest_first.index[COUNTRIES_OF_A_SIDE:].tolist()
        for label, members in groups.items():
            counts = own[own.country.isin(members)].groupby("expression").occurrences.sum()
            shown.append(
                {
                    "name": name if label == side else label,
                    "side": side,
                    "words": round(largest_first[members].sum()),
                    "counts": counts.reindex(expressions, fill_value=0).tolist(),
                }
            )
    return shown


def example_blocks(examples: pd.DataFrame, scores: pd.DataFrame, room: int) -> list[str]:
    """As many examples as fit in `room` characters, those of the most typical expressions first."""
    rows = examples.assign(row=scores.index.get_indexer(examples.expression)).query("row >= 0")
    rows = rows.assign(strength=rows.score * np.sign(scores.score.to_numpy()[rows.row]))
    rows = rows.sort_values(["row", "strength", "text"], ascending=[True, False, True])
    priority = scores.typicality.abs().rank(ascending=False, method="first").to_numpy()[rows.row]
    order = np.argsort(priority * np.where(rows.row.duplicated(), WORTH_OF_A_FIRST_EXAMPLE, 1), kind="stable")
    # Text seldom packs to a quarter, so a huge study need not be packed whole to find that it is too large.
    wanted = int(np.searchsorted(rows.text.str.len().to_numpy()[order].cumsum(), 4 * room))
    while True:
        blocks = _blocks(rows.iloc[np.sort(order[:wanted])], len(scores))
        size = sum(map(len, blocks))
        if size <= room or not wanted:
            return blocks
        wanted = int(0.95 * wanted * max(room, 0) / size)


def _blocks(rows: pd.DataFrame, expressions: int) -> list[str]:
    blocks: list[dict[int, list[Any]]] = [{} for _ in range(0, expressions, BLOCK)]
    for row, text, start, end, score in rows[["row", "text", "start_char", "end_char", "score"]].itertuples(False):
        # Cut here, since JavaScript counts an emoji as two characters.
        parts = [text[:start], text[start:end], text[end:], round(score, 2)]
        blocks[row // BLOCK].setdefault(row, []).append(parts)
    return list(map(packed, blocks))
