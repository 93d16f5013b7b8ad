"""What the other side writes instead."""

from functools import partial

import pandas as pd
from pyspark.sql import DataFrame, Window
from pyspark.sql import functions as F

from isogloss.config.sections import Settings
from isogloss.languages import language_of
from isogloss.languages.language import Language
from isogloss.pipeline.spark.chunks import map_whole
from isogloss.pipeline.stage import Job
from isogloss.pipeline.stages.scores import use_samples
from isogloss.workspace.schemas import ddl

PAIRS = f"{ddl('expression_pairs')}, target_vector binary, reference_vector binary"
USES_OF_A_SENSE = 12
# In log odds.
LEAN_OF_A_SENSE = 0.5


def find(job: Job, terms: DataFrame, sense_uses: DataFrame, sentences: DataFrame) -> DataFrame:
    """The rows of expression_pairs and pair_vectors in one. A sense of a word may be in a pair, as a word may."""
    rows = terms.drop("place").unionByName(_typical_uses(sense_uses, terms), allowMissingColumns=True)
    if most := job.settings.findings.max_pair_terms:
        wanted = map_whole(
            terms,
            "expression string, side string, uses int",
            partial(_compared, most, language_of(job.settings.language)),
        )
        read = use_samples.with_vectors(job, use_samples.sampled(job, wanted, sentences, terms))
        figures = terms.select("expression", "target_effective", "reference_effective", "expected_share")
        rows = rows.unionByName(read.join(figures, "expression", "inner"), allowMissingColumns=True)
    return job.tables.saved(map_whole(rows, PAIRS, partial(_pairs, job.settings)))


def _typical_uses(sense_uses: DataFrame, terms: DataFrame) -> DataFrame:
    """With the `scale` that takes a sense's sampled authors to all the word's."""
    preferring = F.when(F.col("lean") > 0, "target").otherwise("reference")
    own = sense_uses.where((F.col("side") == preferring) & (F.abs("lean") >= LEAN_OF_A_SENSE))
    place = F.row_number().over(Window.partitionBy("expression", "sense").orderBy("place"))
    users = terms.select("expression", (F.col("target_effective") + F.col("reference_effective")).alias("users"))
    own = own.withColumn("place", place).where(F.col("place") <= USES_OF_A_SENSE).join(users, "expression", "inner")
    return own.withColumn("scale", F.col("users") / F.col("sampled"))


def _compared(most: int, language: Language, terms: pd.DataFrame) -> pd.DataFrame:
    from isogloss.findings.pairs.candidates import compared

    return compared(terms.set_index("expression").sort_index(), most, language)


def _pairs(settings: Settings, rows: pd.DataFrame) -> pd.DataFrame:
    from isogloss.findings.pairs.matching import find_pairs
    from isogloss.pipeline.spark import worker_models

    is_use, models = rows.vector.notna(), settings.findings
    terms = rows[~is_use].astype({"is_name": bool, "is_counted": bool}).set_index("expression").sort_index()
    entail = worker_models.entailment(models.judge, settings.runtime) if models.judge else None
    uses = rows[is_use] if models.max_pair_terms else rows.head(0)
    return find_pairs(terms, uses, worker_models.embedder(models.encoder), entail, language_of(settings.language))
