"""Each side's use of an expression, by uses and by authors."""

from pyspark.sql import Column, DataFrame
from pyspark.sql import functions as F

from isogloss.config.sections import SIDES, Scoring
from isogloss.pipeline.counting.runs import occurrences, surface

# The Dirichlet prior is the two sides' pooled usage, at this share of its size.
PRIOR_WEIGHT = 0.1
# Shares are summed as whole numbers of this many parts, so that the order of the rows cannot tip a rank.
PARTS = 10**9
MIN_USES_FOR_CAPITALS = 3
LEAST_SHARE = 1e-6


def by_side(expressions: DataFrame, sentences: DataFrame) -> DataFrame:
    """Each side's counts and authors, the share of the target's authors that chance would give, and capitals.

    The effective authors are Mantel and Haenszel's: an author weighs as much as the other side's share of like authors.
    `sentences` are tokenized. If they are partitioned by author, no occurrence is shuffled.
    """
    people = sentences.join(_expected_shares(sentences), "author_id", "inner")
    people = people.withColumn("expected", F.element_at("expected", _stratum()))
    found = occurrences(expressions, people).withColumns({"surface": surface(), "stratum": _stratum()})
    # A sentence's first word has a capital whatever it is.
    is_inside = F.col("position") > 0
    has_capital = is_inside & (F.col("surface") != F.col("expression"))
    in_strata = found.groupBy("author_id", "expression", "side", "stratum", "expected").agg(
        F.count("*").alias("times"),
        F.count_if(is_inside).alias("inside"),
        F.count_if(has_capital & F.col("surface").rlike(r"\p{Lu}\p{Ll}")).alias("titled"),
        F.count_if(has_capital & F.col("surface").rlike(r"\p{Lu}\.?\p{Lu}")).alias("upper"),
    )
    is_on, expected = {side: F.col("side") == side for side in SIDES}, F.col("expected")
    variance = F.round(expected * (PARTS - expected) / PARTS).cast("bigint")
    used = in_strata.groupBy("author_id", "expression", "side").agg(
        *(F.sum(name).alias(name) for name in ("times", "inside", "titled", "upper")),
        F.sum(F.when(is_on["target"], PARTS - expected).otherwise(expected)).alias("weight"),
        F.sum(variance).alias("variance"),
        F.sum(F.round(variance * expected / PARTS).cast("bigint")).alias("weighted_share"),
        F.count_if(variance > 0).alias("strata"),
    )
    inside = F.when(F.sum("inside") >= MIN_USES_FOR_CAPITALS, F.sum("inside"))
    share = F.coalesce(F.try_divide(F.sum("weighted_share"), F.sum("variance")), F.lit(0.5))
    share = F.least(F.greatest(share, F.lit(LEAST_SHARE)), F.lit(1 - LEAST_SHARE))
    # An author who uses it in several strata is still one author (Kish's design effect).
    design_effect = F.coalesce(F.try_divide(F.sum(F.col("strata") ** 2), F.sum("strata")), F.lit(1))
    usual_weight = {"target": PARTS * (1 - share), "reference": PARTS * share}

    def total(column: str, side: str) -> Column:
        return F.sum(F.when(is_on[side], F.col(column)).otherwise(0))

    counts = used.groupBy("expression").agg(
        *(total("times", side).alias(f"{side}_count") for side in SIDES),
        *(F.count_if(is_on[side]).alias(f"{side}_authors") for side in SIDES),
        *((total("weight", side) / usual_weight[side] / design_effect).alias(f"{side}_effective") for side in SIDES),
        share.alias("expected_share"),
        *((F.sum(name) / inside).alias(f"{name}_share") for name in ("titled", "upper")),
    )
    sizes = dict(map(tuple, sentences.groupBy("side").agg(F.sum(F.size("words"))).collect()))
    return counts.withColumn("log_odds_z", _log_odds_z(sizes["target"], sizes["reference"]))


def uses() -> Column:
    return F.col("target_count") + F.col("reference_count")


def users() -> Column:
    return F.col("target_authors") + F.col("reference_authors")


def z_score() -> Column:
    """Of the target's excess of authors. It is null where chance leaves no doubt."""
    share, target = F.col("expected_share"), F.col("target_effective")
    both = target + F.col("reference_effective")
    return F.try_divide(target - both * share, F.sqrt(both * share * (1 - share)))


def is_frequent(scoring: Scoring, times: Column, authors: Column) -> Column:
    return (times >= scoring.min_count) & (authors >= min(scoring.min_authors, scoring.min_count))


def _stratum() -> Column:
    return F.coalesce("stratum", F.lit(0))


def _expected_shares(sentences: DataFrame) -> DataFrame:
    """For each of an author's strata, the target's share of the authors who write about as much in it.

    One who writes more uses more of everything.
    """
    band = F.floor(F.log2(F.sum(F.size("words")))).alias("band")
    people = sentences.groupBy("author_id", "side", _stratum().alias("stratum")).agg(band)
    share = F.count_if(F.col("side") == "target") / F.count("*")
    bands = people.groupBy("stratum", "band").agg(F.round(PARTS * share).cast("bigint").alias("expected"))
    own = people.join(bands, ["stratum", "band"], "inner").groupBy("author_id")
    return own.agg(F.map_from_entries(F.collect_list(F.struct("stratum", "expected"))).alias("expected"))


def _log_odds_z(target_size: int, reference_size: int) -> Column:
    """Monroe, Colaresi and Quinn (2008), with an informative prior."""
    prior = PRIOR_WEIGHT * uses()
    prior_size = PRIOR_WEIGHT * (target_size + reference_size)
    target, reference = F.col("target_count") + prior, F.col("reference_count") + prior
    target_odds = target / (target_size + prior_size - target)
    reference_odds = reference / (reference_size + prior_size - reference)
    return F.log(target_odds / reference_odds) / F.sqrt(1 / target + 1 / reference)
