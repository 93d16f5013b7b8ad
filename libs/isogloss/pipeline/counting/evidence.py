"""Each side's use of an expression, by uses and by authors."""

from collections.abc import Iterator, Sequence
from functools import partial
from itertools import chain

import numpy as np
import pyarrow as pa
from pyspark.sql import Column, DataFrame
from pyspark.sql import functions as F

from isogloss.config.sections import SIDES, Scoring
from isogloss.listing import SIGNIFICANCE
from isogloss.pipeline.counting.batches import BATCH_ROWS, Batches, map_people
from isogloss.pipeline.counting.cells import Uses, uses_in_cells
from isogloss.pipeline.counting.runs import listed
from isogloss.pipeline.counting.tokens import Found, Lexicon, Tokens
from isogloss.pipeline.spark.caches import cached

# The Dirichlet prior is the two sides' pooled usage, at this share of its size.
PRIOR_WEIGHT = 0.1
# Shares are summed as whole numbers of this many parts, so that the order of the rows cannot tip a rank.
PARTS = 10**9
MIN_USES_FOR_CAPITALS = 3
LEAST_SHARE = 1e-6
# What is summed for each expression.
TALLIES = (
    *(f"{side}_{name}" for side in SIDES for name in ("count", "authors", "weight")),
    *("variance", "weighted_share", "strata", "squared_strata", "inside", "titled", "upper"),
)
# One of those, some places in the lexicon, and what each adds.
Tally = tuple[str, np.ndarray, np.ndarray | int]


def by_side(expressions: DataFrame, sentences: DataFrame) -> DataFrame:
    """Each side's counts and authors, the share of the target's authors that chance would give, and capitals.

    The effective authors are Mantel and Haenszel's: an author weighs as much as the other side's share of like authors.
    """
    return by_group(expressions, sentences, "side", ["target"]).drop("group")


def by_group(expressions: DataFrame, sentences: DataFrame, column: str, groups: Sequence[str]) -> DataFrame:
    """As `by_side`, with each `group` in turn as the target, and all other values of the column as the reference."""
    person, stratum = F.xxhash64("author_id", column).alias("person"), F.coalesce("stratum", F.lit(0)).alias("stratum")
    # From 1. It is 0 for those who are in none of the groups.
    number = F.coalesce(F.array_position(F.lit(list(groups)), F.col(column)), F.lit(0)).cast("int").alias("number")
    rows = sentences.select(person, stratum, number, "text", "token_count")
    cells = rows.groupBy("person", "stratum", "number").agg(F.sum("token_count").alias("size")).transform(cached)
    sizes = dict(map(tuple, cells.groupBy("number").sum("size").collect()))
    # A join would shuffle the text twice.
    rows = _with_expected_shares(cells, len(groups)).unionByName(rows.drop("token_count"), allowMissingColumns=True)
    columns = ", ".join(["expression string, number int", *(f"{name} bigint" for name in TALLIES)])
    entries = listed(expressions)
    used = map_people(rows if len(entries) else rows.limit(0), columns, partial(_tallied, entries, len(groups)))
    inside = F.when(F.sum("inside") >= MIN_USES_FOR_CAPITALS, F.sum("inside"))
    share = F.coalesce(F.try_divide(F.sum("weighted_share"), F.sum("variance")), F.lit(0.5))
    share = F.least(F.greatest(share, F.lit(LEAST_SHARE)), F.lit(1 - LEAST_SHARE))
    # An author who uses it in several strata is still one author (Kish's design effect).
    design_effect = F.coalesce(F.try_divide(F.sum("squared_strata"), F.sum("strata")), F.lit(1))
    usual_weight = {"target": PARTS * (1 - share), "reference": PARTS * share}
    counts = used.groupBy("expression", "number").agg(
        *(F.sum(f"{side}_{name}").alias(f"{side}_{name}") for name in ("count", "authors") for side in SIDES),
        *((F.sum(f"{side}_weight") / usual_weight[side] / design_effect).alias(f"{side}_effective") for side in SIDES),
        share.alias("expected_share"),
        *((F.sum(name) / inside).alias(f"{name}_share") for name in ("titled", "upper")),
    )
    size = F.element_at(F.lit([float(sizes.get(at, 0)) for at in range(1, len(groups) + 1)]), F.col("number"))
    counts = counts.withColumn("log_odds_z", _log_odds_z(size, sum(sizes.values()) - size))
    return counts.withColumn("group", F.element_at(F.lit(list(groups)), F.col("number"))).drop("number")


def uses() -> Column:
    return F.col("target_count") + F.col("reference_count")


def users() -> Column:
    return F.col("target_authors") + F.col("reference_authors")


def z_score() -> Column:
    """Of the target's excess of authors. It is null where chance leaves no doubt."""
    share, target = F.col("expected_share"), F.col("target_effective")
    both = target + F.col("reference_effective")
    return F.try_divide(target - both * share, F.sqrt(both * share * (1 - share)))


def stands_out() -> Column:
    """Whether the evidence backs a run beyond what its parts explain."""
    return (F.col("q_value") < SIGNIFICANCE) & (F.col("core") == F.col("expression"))


def is_frequent(scoring: Scoring, times: Column, authors: Column) -> Column:
    return (times >= scoring.min_count) & (authors >= min(scoring.min_authors, scoring.min_count))


def _with_expected_shares(cells: DataFrame, groups: int) -> DataFrame:
    """For each of an author's strata, each group's share of the authors who write about as much in it.

    One who writes more uses more of everything.
    """
    cells = cells.where("size > 0").withColumn("band", F.floor(F.log2("size")))
    shares = {f"expected_{at}": F.count_if(F.col("number") == at) / F.count("*") for at in range(1, groups + 1)}
    in_parts = (F.round(PARTS * share).cast("bigint").alias(name) for name, share in shares.items())
    bands = cells.groupBy("stratum", "band").agg(*in_parts)
    return cells.join(bands, ["stratum", "band"], "inner").drop("size", "band")


def _tallied(expressions: pa.Array, groups: int, tables: Iterator[pa.Table]) -> Batches:
    """A cell is an author in a stratum. Beside its sentences it has one row with no text, for the expected shares."""
    lexicon = Lexicon.of_expressions(expressions)
    totals = {at: {name: np.zeros(len(expressions), int) for name in TALLIES} for at in range(1, groups + 1)}
    for table in tables:
        cut = Tokens(table["text"])
        found = lexicon.find(cut)
        used = uses_in_cells(table.select(["person", "stratum", "number"]).to_pandas(use_threads=False), cut, found)
        capitals = list(_of_capitals(cut, found))
        for at, own in totals.items():
            expected = np.zeros(len(used.cells), int)
            np.add.at(expected, used.cell_of_row, table[f"expected_{at}"].fill_null(0).to_numpy())
            for name, entries, values in chain(
                capitals, _of_authors(used, used.cells.number.to_numpy() == at, expected)
            ):
                np.add.at(own[name], entries, values)
    for at, own in totals.items():
        held = np.flatnonzero(own["target_count"] + own["reference_count"])
        keys = {"expression": expressions.take(held), "number": np.full(len(held), at, np.int32)}
        yield from pa.table(keys | {name: total[held] for name, total in own.items()}).to_batches(BATCH_ROWS)


def _of_capitals(cut: Tokens, found: Found) -> Iterator[Tally]:
    # A sentence's first word has a capital whatever it is.
    inside = np.flatnonzero(~cut.is_first[found.start])
    entry, start, length = (column[inside] for column in found)

    def shortest_holding(marks: np.ndarray, span: int = 1) -> np.ndarray:
        """For each token, the length from which a run that starts there holds a marked token and `span` from it."""
        places = np.arange(len(marks), dtype=np.int32)
        return np.minimum.accumulate(np.where(marks, places, 2**30)[::-1])[::-1] - places + span

    is_joined = ~cut.is_spaced
    is_stop, is_initial = is_joined & cut.matching(r"^\.$"), is_joined & cut.matching(r"^\p{Lu}")
    is_dotted = cut.matching(r"\p{Lu}$") & np.roll(is_stop, -1) & np.roll(is_initial, -2)
    yield "inside", entry, 1
    titled = shortest_holding(cut.matching(r"\p{Lu}\p{Ll}"))
    upper = np.minimum(shortest_holding(cut.matching(r"\p{Lu}\p{Lu}")), shortest_holding(is_dotted, 3))
    yield "titled", entry[titled[start] <= length], 1
    yield "upper", entry[upper[start] <= length], 1


def _of_authors(used: Uses, is_target: np.ndarray, expected: np.ndarray) -> Iterator[Tally]:
    """The two arrays have an element for each cell."""
    variance = _rounded(expected * (PARTS - expected) / PARTS)
    weighted_share = _rounded(variance * expected / PARTS)

    entry, cell, times, firsts = used.entry, used.cell, used.times, used.firsts
    strata, is_targets = used.by_person((variance > 0)[cell]), is_target[cell]
    yield "variance", entry, variance[cell]
    yield "weighted_share", entry, weighted_share[cell]
    yield "strata", entry[firsts], strata
    yield "squared_strata", entry[firsts], strata**2
    for side, is_on, weight in [("target", is_targets, PARTS - expected), ("reference", ~is_targets, expected)]:
        yield f"{side}_count", entry, times * is_on
        yield f"{side}_weight", entry, weight[cell] * is_on
        yield f"{side}_authors", entry[firsts], is_on[firsts].astype(int)


def _rounded(values: np.ndarray) -> np.ndarray:
    return np.floor(values + 0.5).astype(int)


def _log_odds_z(target_size: Column, reference_size: Column) -> Column:
    """Monroe, Colaresi and Quinn (2008), with an informative prior."""
    prior = PRIOR_WEIGHT * uses()
    prior_size = PRIOR_WEIGHT * (target_size + reference_size)
    target, reference = F.col("target_count") + prior, F.col("reference_count") + prior
    target_odds = target / (target_size + prior_size - target)
    reference_odds = reference / (reference_size + prior_size - reference)
    return F.log(target_odds / reference_odds) / F.sqrt(1 / target + 1 / reference)
