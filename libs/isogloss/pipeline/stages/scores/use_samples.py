"""Samples of an expression's uses, and a vector for each in its sentence."""

from collections.abc import Iterator
from functools import partial

from pyspark.sql import Column, DataFrame, Window
from pyspark.sql import functions as F

from isogloss.config.sections import Runtime
from isogloss.pipeline.controls import MATCHED_METRIC, matched
from isogloss.pipeline.counting.runs import occurrences, run_of, surface
from isogloss.pipeline.spark.chunks import Row, Work, map_chunks
from isogloss.pipeline.stage import Job
from isogloss.pipeline.training import subset

USE = "expression string, author_id string, side string, sentence_id string, text string, start_char int, end_char int"
READING = Work("reading uses", "uses", key=("sentence_id", "expression"), schema=f"{USE}, place int, vector binary")
# A frequent expression is thinned to this many times the uses that are wanted, so that it skews no task.
SPARE = 5


def sampled(job: Job, wanted: DataFrame, sentences: DataFrame, terms: DataFrame) -> DataFrame:
    """Up to `uses` of each `wanted` expression, by as many authors of its `side`, or of any if that is null.

    Every expression takes its sentences in the same random order, so that one sentence serves many.
    """
    either = F.when(F.col("side") == "target", F.col("target_count")).otherwise(F.col("reference_count"))
    frequency = F.when(F.col("side").isNull(), F.col("target_count") + F.col("reference_count")).otherwise(either)
    frequency = subset.expected_uses(job, frequency) * job.tables.origin("sentences").metrics[MATCHED_METRIC]
    wanted = wanted.join(terms.select("expression", "target_count", "reference_count"), "expression", "inner")
    wanted = wanted.select("expression", "uses", F.col("side").alias("wanted_side"), frequency.alias("frequency"))
    wanted = job.tables.saved(wanted)
    found = occurrences(wanted, matched(sentences)).join(F.broadcast(wanted), "expression", "inner")
    found = found.withColumn("draw", F.pmod(job.shuffled("uses", "sentence_id"), F.lit(2**32)) / 2**32)
    found = found.where(F.col("draw") * F.col("frequency") < SPARE * F.col("uses"))
    found = _outside_names(found.where(F.col("side") == F.coalesce("wanted_side", "side")), terms)
    columns = [column.split()[0] for column in USE.split(", ")]
    found = found.select(*columns, "draw", "uses")
    firsts = found.withColumn("place", _place_in("expression", "author_id")).where("place = 1")
    placed = firsts.withColumn("place", _place_in("expression")).where("place <= uses")
    return job.tables.saved(placed.select(*columns, "place"))


def _place_in(*partition: str) -> Column:
    return F.row_number().over(Window.partitionBy(*partition).orderBy("draw", "sentence_id", "start_char"))


def _outside_names(found: DataFrame, terms: DataFrame) -> DataFrame:
    """Not "Holiday Inn", nor "holiday inn". A sentence's first word may be either, and is left out too."""
    at = F.col("position")
    found = found.where((at > 0) & ~surface().rlike(r"\p{Lu}\p{Ll}"))
    names = F.broadcast(terms.where("is_name").select(F.col("expression").alias("name")))
    for start in (at - 1, at):
        found = found.join(names, run_of("lowered", start, F.col("length") + 1) == F.col("name"), "anti")
    return found


def with_vectors(job: Job, uses: DataFrame) -> DataFrame:
    """By the masked language model, which reads a few words on each side."""
    return map_chunks(job, uses, READING, partial(_read, job.settings.findings.masked_model, job.settings.runtime))


def _read(model: str, runtime: Runtime, rows: list[Row]) -> Iterator[Row]:
    from isogloss.models.contexts import Context
    from isogloss.models.embedding import SPAN_WINDOW, to_bytes
    from isogloss.pipeline.spark import worker_models

    contexts = [Context(row["text"], row["start_char"], row["end_char"]).narrowed(SPAN_WINDOW) for row in rows]
    for row, vector in zip(rows, worker_models.span_encoder(model, runtime)(contexts), strict=True):
        yield row | {"vector": to_bytes(vector)}
