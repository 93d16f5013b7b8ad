"""The sentences that the models work on: all, or in a large corpus so many, chosen so that the candidates are seen."""

from pyspark.sql import Column, DataFrame, Window
from pyspark.sql import functions as F

from isogloss.config.sections import SIDES
from isogloss.listing import SIGNIFICANCE
from isogloss.pipeline.controls import MATCHED_METRIC, matched
from isogloss.pipeline.counting.evidence import uses, z_score
from isogloss.pipeline.counting.runs import Thinning, occurrences
from isogloss.pipeline.spark.draws import first_at_random, uniform
from isogloss.pipeline.stage import Job, side_sizes

# The rest are drawn at random, and hold all the validation and test sentences.
MOST_FOR_CANDIDATES = 0.6
SENTENCES_IF_BACKED = 12
# Of those drawn at random. In proportion, a small side would leave too few to learn from and to test on.
LEAST_OF_A_SIDE = 0.3
# A frequent candidate is thinned to so many more occurrences than it needs, which leaves none once in 20,000.
SPARE = 9
RANDOM_METRIC = "share of sentences drawn at random"


def is_bounded(job: Job) -> bool:
    most = job.settings.filter.max_sentences
    return most is not None and sum(side_sizes(job).values()) > most


def chosen(job: Job, sentences: DataFrame) -> tuple[DataFrame, float]:
    """With the least share of a side's sentences that were drawn at random, and so of a common expression's uses."""
    most = job.settings.filter.max_sentences
    if not (most and is_bounded(job)):
        return sentences, 1
    ids = job.tables.saved(_for_candidates(job, matched(sentences), round(MOST_FOR_CANDIDATES * most)))
    left, sizes = most - ids.count(), side_sizes(job)
    smaller, larger = sorted(SIDES, key=sizes.__getitem__)
    few = max(round(left * sizes[smaller] / sum(sizes.values())), min(sizes[smaller], round(LEAST_OF_A_SIDE * left)))
    for side, count in ((smaller, few), (larger, left - few)):
        own = matched(sentences).where(F.col("side") == side).select("sentence_id")
        ids = ids.union(first_at_random(own, job.shuffled("subset", "sentence_id"), count))
    rows = sentences.join(F.broadcast(job.tables.saved(ids)), "sentence_id", "semi")
    return job.tables.saved(rows), (left - few) / sizes[larger]


def judged(job: Job, sentences: DataFrame) -> DataFrame:
    """Those that the filter was given."""
    if drawn_share(job) == 1:
        return sentences
    ids = F.broadcast(job.tables.read("filtered_sentences").select("sentence_id"))
    return job.tables.saved(sentences.join(ids, "sentence_id", "semi"))


def drawn_share(job: Job) -> float:
    return job.tables.origin("filtered_sentences").metrics.get(RANDOM_METRIC, 1)


def expected_uses(job: Job, in_all: Column) -> Column:
    """An expression's uses in the sentences that were judged, less those that were chosen for it."""
    return F.ceil(in_all * drawn_share(job))


def _for_candidates(job: Job, sentences: DataFrame, most: int) -> DataFrame:
    """A training sentence for each word, and several for each run that the evidence backs.

    All take their sentences in the same random order, so that one sentence serves many.
    """
    is_backed = F.col("q_value") < SIGNIFICANCE
    runs = job.tables.read("expression_counts").where(is_backed | ~F.col("expression").rlike(r"[^\p{L}\p{N}\p{M}']"))
    matched_share = job.tables.origin("sentences").metrics[MATCHED_METRIC]
    in_training = matched_share * (1 - 2 * job.settings.sentences.holdout_share)
    wanted = F.when(is_backed, SENTENCES_IF_BACKED).otherwise(1)
    figures = {"wanted": wanted, "chance": (wanted + SPARE) / (uses() * in_training), "priority": F.abs(z_score())}
    runs = job.tables.saved(runs.withColumns(figures).select("expression", *figures))
    draw = uniform(job.shuffled("subset", "sentence_id"))
    training = sentences.where("split = 'train'").select("sentence_id", "text")
    found = occurrences(runs, training, Thinning(F.col("chance"), draw)).select("expression", "sentence_id")
    found = found.join(F.broadcast(runs), "expression", "inner")
    place = F.dense_rank().over(Window.partitionBy("expression").orderBy(draw, "sentence_id"))
    found = found.withColumn("place", place).where("place <= wanted")
    # Every candidate's first sentence comes before any second one, and those that lean most come first.
    merits = found.groupBy("sentence_id").agg(F.min(F.struct("place", -F.coalesce("priority", F.lit(0)))).alias("turn"))
    return merits.orderBy("turn", "sentence_id").limit(most).select("sentence_id")
