"""Sampling and occlusion on the executors: which occurrences get which draws, and what they come to."""

import uuid
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial

import numpy as np
from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from isogloss.attribution.budget import Allocation, Options, Span, allocate
from isogloss.attribution.estimates import estimate
from isogloss.config.sections import Settings
from isogloss.errors import UserError
from isogloss.findings.intervals import t_interval
from isogloss.models.hub import sampler_folder
from isogloss.pipeline.counting.evidence import uses
from isogloss.pipeline.spark.caches import cached
from isogloss.pipeline.spark.chunks import Row, Work, map_chunks, map_groups
from isogloss.pipeline.spark.shipping import ship
from isogloss.pipeline.stage import Job
from isogloss.words import BIGRAMS, JAVA
from isogloss.workspace.storage import Location

PLACE = ("sentence_id", "start_char", "end_char")
ALLOCATION_SCHEMA = (
    "expression string, author_id string, sentence_id string, text string, start_char int, end_char int, "
    "draws int, weight double"
)
ESTIMATE_SCHEMA = "expression string, score double, score_low double, score_high double, example string"
SCORING = Work(
    "scoring", "contexts", key=PLACE, schema=f"{ALLOCATION_SCHEMA}, score double", weight="draws", resumes=True
)
RESCORING = replace(SCORING, resumes=False)
# A frequent expression is thinned to about this many occurrences a draw, so that it skews no task.
CANDIDATES_PER_DRAW = 10
MAX_BIGRAMS = 200_000


def options(settings: Settings) -> Options:
    return Options(settings.seed, **settings.scoring.model_dump(exclude={"max_runs"}))


def score_spans(job: Job, model: Location, spans: DataFrame, expressions: DataFrame, work: Work = SCORING) -> DataFrame:
    """The occurrences that the budget reaches, each with its score.

    `expressions` tells of each its `occurrences`, and whether it `is_at_an_end` of the list.
    """
    if masked_model := job.settings.scoring.masked_model:
        ship(job, masked_model, sampler_folder(masked_model))
    score_rows = partial(_score_rows, model, job.settings, saved_bigrams(job, job.workspace.scratch))
    return map_chunks(job, allocations(job, spans, expressions).transform(cached), work, score_rows)


def saved_bigrams(job: Job, parent: Location) -> "Location | None":
    """If the sampler needs them: a new folder with the bigram counts."""
    if job.settings.scoring.sampler != BIGRAMS:
        return None
    folder = parent / f"bigrams-{uuid.uuid4().hex}"
    bigram_counts(job).write.parquet(str(folder))
    return folder


def bigram_counts(job: Job) -> DataFrame:
    """The `uses` of the commonest words and pairs of words."""
    if not job.tables.state("expression_counts"):
        raise UserError(f"The sampler '{BIGRAMS}' needs the table expression_counts. `isogloss run` makes it.")
    word = f"{JAVA.letters}('{JAVA.letters})*"
    counts = job.tables.read("expression_counts").where(F.col("expression").rlike(f"^{word}( {word})?$"))
    commonest = counts.select("expression", uses().alias("uses")).orderBy(F.desc("uses"), "expression")
    return commonest.limit(MAX_BIGRAMS)


def estimates(scored: DataFrame) -> DataFrame:
    return map_groups(scored, ("expression", *PLACE), ESTIMATE_SCHEMA, _estimate_rows)


def allocations(job: Job, spans: DataFrame, expressions: DataFrame) -> DataFrame:
    scoring = options(job.settings)
    if scoring.mode == "textbook":
        return spans.select(*Span._fields, F.lit(scoring.most_draws).alias("draws"), F.lit(1.0).alias("weight"))
    counted = spans.join(F.broadcast(expressions.select("expression", "occurrences", "is_at_an_end")), "expression")
    draws = F.when(F.col("is_at_an_end"), scoring.draws_for(True)).otherwise(scoring.draws_for(False))
    bucket = F.pmod(job.shuffled("candidates", "sentence_id", "position"), F.col("occurrences"))
    thinned = counted.where(bucket < CANDIDATES_PER_DRAW * draws).select(*Span._fields, "is_at_an_end")
    return map_groups(thinned, ("expression",), ALLOCATION_SCHEMA, partial(_allocate_rows, scoring))


def _allocate_rows(scoring: Options, rows: list[Row]) -> Iterator[Row]:
    for span, draws, weight in allocate(list(map(_span, rows)), scoring, rows[0]["is_at_an_end"]):
        yield span._asdict() | {"draws": draws, "weight": weight}


def _span(row: Row) -> Span:
    return Span._make(row[name] for name in Span._fields)


def allocation_of(row: Row) -> Allocation:
    return Allocation(_span(row), row["draws"], row["weight"])


def score(model: Location, settings: Settings, bigrams: "Location | None", chosen: Sequence[Allocation]) -> np.ndarray:
    from isogloss.attribution.soc import score_allocations
    from isogloss.pipeline.spark import worker_models

    scoring, runtime = options(settings), settings.runtime
    predictor = worker_models.predictor(model, runtime, runtime.batch_tokens)
    return score_allocations(predictor, worker_models.sampler(scoring, runtime, bigrams), scoring, chosen)


def _score_rows(model: Location, settings: Settings, bigrams: "Location | None", rows: list[Row]) -> Iterator[Row]:
    for row, value in zip(rows, score(model, settings, bigrams, list(map(allocation_of, rows))).tolist(), strict=True):
        yield row | {"score": value}


def _estimate_rows(rows: list[Row]) -> Iterator[Row]:
    expression, mean, error, degrees, example = estimate(list(map(allocation_of, rows)), [row["score"] for row in rows])
    low, high = t_interval(mean, error, degrees)
    yield {"expression": expression, "score": mean, "score_low": low, "score_high": high, "example": example}
