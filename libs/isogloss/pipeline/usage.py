"""How often each side writes an expression, in all of its sentences, parsed or not."""

from pyspark.sql import Column, DataFrame
from pyspark.sql import functions as F

from isogloss.config import SIDES
from isogloss.words import CLITIC

# Words and single marks, cut as phrases are: "don't" is one word, and "Sam's" holds "Sam".
LETTER = r"[\p{L}\p{N}]"
TOKEN = rf"{LETTER}+(?:'(?!{CLITIC}){LETTER}+)*|(?<={LETTER})'{CLITIC}|\S"
# The Dirichlet prior is the two sides' pooled usage, at this share of its size.
PRIOR_WEIGHT = 0.1


def _tokens(column: str) -> Column:
    return F.regexp_extract_all(F.lower(column), F.lit(TOKEN), 0)


def usage_by_side(expressions: DataFrame, sentences: DataFrame) -> DataFrame:
    """`target_count`, `reference_count` and `log_odds_z` for each expression."""
    wanted = expressions.select("expression", _tokens("expression").alias("words"))
    wanted = wanted.select(
        "expression",
        F.size("words").alias("length"),
        F.array_join("words", " ").alias("key"),
        F.get("words", 0).alias("word"),
    )
    tokenized = sentences.select("side", _tokens("text").alias("words")).persist()
    # Only n-grams that begin as a wanted expression of that length does are ever built.
    starts = tokenized.select("side", "words", F.posexplode("words").alias("position", "word"))
    starts = starts.join(F.broadcast(wanted.select("word", "length").distinct()), "word", "inner")
    ngrams = starts.select(
        "side", F.array_join(F.slice("words", F.col("position") + 1, "length"), " ").alias("key"), "length"
    )
    matches = ngrams.join(F.broadcast(wanted), ["key", "length"], "inner")
    counts = matches.groupBy("expression").agg(
        *(F.count_if(F.col("side") == side).alias(f"{side}_count") for side in SIDES)
    )
    sizes = dict(map(tuple, tokenized.groupBy("side").agg(F.sum(F.size("words"))).collect()))
    return counts.withColumn("log_odds_z", _log_odds_z(sizes["target"], sizes["reference"]))


def _log_odds_z(target_size: int, reference_size: int) -> Column:
    """Monroe, Colaresi and Quinn (2008), with an informative prior."""
    prior = PRIOR_WEIGHT * (F.col("target_count") + F.col("reference_count"))
    prior_size = PRIOR_WEIGHT * (target_size + reference_size)
    target, reference = F.col("target_count") + prior, F.col("reference_count") + prior
    target_odds = target / (target_size + prior_size - target)
    reference_odds = reference / (reference_size + prior_size - reference)
    return F.log(target_odds / reference_odds) / F.sqrt(1 / target + 1 / reference)
