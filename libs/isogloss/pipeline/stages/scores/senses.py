"""Words whose senses lean apart. A small encoder screens all frequent words, and a larger one reads a few."""

from collections.abc import Iterator
from functools import partial

import numpy as np
import pandas as pd
from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from isogloss.attribution.budget import Span
from isogloss.config.sections import Runtime
from isogloss.languages import language_of
from isogloss.languages.language import Language
from isogloss.pipeline.counting.evidence import users
from isogloss.pipeline.spark.chunks import Row, Work, map_chunks, map_groups, map_whole
from isogloss.pipeline.stage import Job
from isogloss.pipeline.stages import classifier
from isogloss.pipeline.stages.scores import use_samples
from isogloss.pipeline.stages.scores.scoring import RESCORING, estimates, score_spans

MIN_USES, MOST_USES = 35, 240
# So many words go on to the larger model, if their p-values are below this.
MOST_READ, SCREENING_LEVEL = 220, 0.04
SHARE_OF_LAYERS = 2 / 3
SCREENING = Work(
    "screening senses",
    "uses",
    key=("sentence_id", "expression"),
    schema="expression string, sentence_id string, side string, vector binary",
)
SENSE_USES = (
    f"{use_samples.READING.schema}, sense string, example string, target_authors bigint, reference_authors bigint, "
    "target_effective double, reference_effective double, expected_share double, lean double, q_value double, "
    "sampled bigint"
)


def sense_uses(job: Job, terms: DataFrame, sentences: DataFrame) -> tuple[DataFrame, int]:
    """The sampled uses of the words that are split, each with its sense; and how many words were tested."""
    settings, none = job.settings, job.spark.createDataFrame([], SENSE_USES)
    language, expression = language_of(settings.language), F.col("expression")
    is_word = expression.rlike(r"^[\p{L}\p{M}]{3,}$") & ~expression.isin(*language.stopwords) & ~F.col("is_name")
    words = terms.where(is_word & (users() >= MIN_USES)).orderBy(users().desc(), "expression")
    words = words.limit(settings.findings.max_sense_words)
    if words.isEmpty():
        return none, 0
    wanted = words.select("expression", F.lit(None).cast("string").alias("side"), F.lit(MOST_USES).alias("uses"))
    sample = use_samples.sampled(job, wanted, sentences, terms)
    sample = sample.join(sample.where(F.col("place") == MIN_USES), "expression", "semi")
    screened = map_chunks(job, sample, SCREENING, partial(_read, settings.findings.encoder, settings.runtime))
    tested = job.tables.saved(map_groups(screened, ("expression", "sentence_id"), "expression string, p double", _test))
    screened.unpersist()
    likely = tested.where(F.col("p") < SCREENING_LEVEL).orderBy("p", "expression").limit(MOST_READ)
    read = use_samples.with_vectors(job, sample.join(likely, "expression", "semi"))
    target_share = sample.agg(F.avg((F.col("side") == "target").cast("int"))).collect()[0][0]
    count = tested.count()
    return job.tables.saved(map_whole(read, SENSE_USES, partial(_split, count, target_share, language))), count


def scored(job: Job, sense_uses: DataFrame) -> DataFrame:
    """Each sense is scored as an expression is, on its own uses."""
    if sense_uses.isEmpty():
        return job.tables.frame("expression_senses")
    named = sense_uses.withColumns(
        {"word": F.col("expression"), "expression": F.concat_ws(": ", "expression", "sense")}
    )
    sizes = named.groupBy("expression").agg(F.count("*").alias("occurrences"), F.lit(True).alias("is_at_an_end"))
    spans = named.select(*Span._fields, F.col("start_char").alias("position"))
    scores = estimates(score_spans(job, job.model_behind(classifier.STAGE), spans, sizes, RESCORING))
    firsts = named.where("place = 0").join(scores.select("expression", "score"), "expression", "inner")
    return firsts.withColumn("expression", F.col("word"))


def _read(model: str, runtime: Runtime, rows: list[Row]) -> Iterator[Row]:
    """Whole sentences, since most hold several of the words."""
    from isogloss.models.contexts import Context
    from isogloss.models.embedding import to_bytes
    from isogloss.pipeline.spark import worker_models

    contexts = [Context(row["text"], row["start_char"], row["end_char"]) for row in rows]
    for row, vector in zip(rows, worker_models.span_encoder(model, runtime, SHARE_OF_LAYERS)(contexts), strict=True):
        yield row | {"vector": to_bytes(vector)}


def _test(rows: list[Row]) -> Iterator[Row]:
    from isogloss.findings.senses import screening_p_value
    from isogloss.models.embedding import from_bytes

    is_target = np.array([row["side"] == "target" for row in rows])
    vectors = from_bytes([row["vector"] for row in rows])
    yield {"expression": rows[0]["expression"], "p": screening_p_value(vectors, is_target)}


def _split(tested: int, target_share: float, language: Language, rows: pd.DataFrame) -> pd.DataFrame:
    from isogloss.findings.senses import split

    return split(rows, tested, target_share, language)
