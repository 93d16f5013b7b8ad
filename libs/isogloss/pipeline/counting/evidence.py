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


def by_side(expressions: DataFrame, sentences: DataFrame) -> DataFrame:
    """Each side's counts and authors, the share of the target's authors that chance would give, and capitals.

    `sentences` are tokenized. If they are partitioned by author, no occurrence is shuffled.
    """
    people = sentences.join(_expected_shares(sentences), "author_id", "inner")
    found = occurrences(expressions, people).withColumn("surface", surface())
    # A sentence's first word has a capital whatever it is.
    is_inside = F.col("position") > 0
    has_capital = is_inside & (F.col("surface") != F.col("expression"))
    used = found.groupBy("author_id", "expression", "side", "expected").agg(
        F.count("*").alias("times"),
        F.count_if(is_inside).alias("inside"),
        F.count_if(has_capital & F.col("surface").rlike(r"\p{Lu}\p{Ll}")).alias("titled"),
        F.count_if(has_capital & F.col("surface").rlike(r"\p{Lu}\.?\p{Lu}")).alias("upper"),
    )
    is_on = {side: F.col("side") == side for side in SIDES}
    inside = F.when(F.sum("inside") >= MIN_USES_FOR_CAPITALS, F.sum("inside"))
    counts = used.groupBy("expression").agg(
        *(F.sum(F.when(is_on[side], F.col("times")).otherwise(0)).alias(f"{side}_count") for side in SIDES),
        *(F.count_if(is_on[side]).alias(f"{side}_authors") for side in SIDES),
        (F.sum("expected") / F.count("*") / PARTS).alias("expected_share"),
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
    share = F.col("expected_share")
    return F.try_divide(F.col("target_authors") - users() * share, F.sqrt(users() * share * (1 - share)))


def is_frequent(scoring: Scoring, times: Column, authors: Column) -> Column:
    return (times >= scoring.min_count) & (authors >= min(scoring.min_authors, scoring.min_count))


def _expected_shares(sentences: DataFrame) -> DataFrame:
    """The target's share of the authors who write about as much. One who writes more uses more of everything."""
    people = sentences.groupBy("author_id", "side").agg(F.floor(F.log2(F.sum(F.size("words")))).alias("band"))
    share = F.count_if(F.col("side") == "target") / F.count("*")
    bands = people.groupBy("band").agg(F.round(PARTS * share).cast("bigint").alias("expected"))
    return people.join(F.broadcast(bands), "band", "inner").select("author_id", "expected")


def _log_odds_z(target_size: int, reference_size: int) -> Column:
    """Monroe, Colaresi and Quinn (2008), with an informative prior."""
    prior = PRIOR_WEIGHT * uses()
    prior_size = PRIOR_WEIGHT * (target_size + reference_size)
    target, reference = F.col("target_count") + prior, F.col("reference_count") + prior
    target_odds = target / (target_size + prior_size - target)
    reference_odds = reference / (reference_size + prior_size - reference)
    return F.log(target_odds / reference_odds) / F.sqrt(1 / target + 1 / reference)
