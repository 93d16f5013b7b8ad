"""Stage 7: every frequent expression's score, by sampling and occlusion, and the findings around it."""

import time
from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path

import numpy as np
from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from isogloss.attribution.budget import Allocation, Options, Span, allocate
from isogloss.attribution.estimates import estimate
from isogloss.config.sections import Settings
from isogloss.findings.intervals import t_interval
from isogloss.models.hub import model_folder, sampler_folder
from isogloss.pipeline.spark.chunks import Row, Work, map_chunks, map_groups
from isogloss.pipeline.spark.shipping import ship
from isogloss.pipeline.stage import Job, Output, Stage, own_model_files
from isogloss.pipeline.stages import classifier
from isogloss.pipeline.stages.scores import findings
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
# A frequent expression is thinned to about this many occurrences a draw, so that it skews no task.
CANDIDATES_PER_DRAW = 10


def options(settings: Settings) -> Options:
    return Options(settings.seed, **settings.scoring.model_dump())


def prepare(settings: Settings) -> list[Path]:
    if settings.scoring.sampler:
        sampler_folder(settings.scoring.sampler)
    model_folder(settings.findings.encoder)
    return own_model_files(settings.scoring.sampler, settings.findings.encoder)


def build(
    job: Job, phrases: DataFrame, sentences: DataFrame, comments: DataFrame, authors: DataFrame, _predictions: DataFrame
) -> Output:
    nothing = {name: job.tables.frame(name) for name in STAGE.writes}
    if not classifier.found_difference(job):
        return Output(nothing, summary="Nothing to score: the classifier is at chance.")
    spans = phrases.join(sentences.select("sentence_id", "author_id", "text"), "sentence_id", "inner")
    expressions = _frequent_expressions(options(job.settings), spans).persist()
    scored = score_spans(job, job.model_behind(classifier.STAGE), spans, expressions)
    metrics = {
        "expressions": expressions.count(),
        "contexts": scored.agg(F.sum("draws")).collect()[0][0] or 0,
    }
    summary = "{expressions:,} expressions, from {contexts:,} contexts.".format_map(metrics)
    if not metrics["expressions"]:
        return Output(nothing, metrics, summary=summary)

    frequent = scored.join(expressions, "expression", "left_semi")
    table = expressions.join(estimates(frequent), "expression", "inner").persist()
    started = time.monotonic()
    tables, figures = findings.describe(job, table, frequent, findings.in_setting(job, sentences, comments, authors))
    return Output(tables, metrics | figures, summary=summary, timings={"findings": time.monotonic() - started})


def score_spans(job: Job, model: Location, spans: DataFrame, expressions: DataFrame, work: Work = SCORING) -> DataFrame:
    """The occurrences that the budget reaches, each with its score. `expressions` holds their `occurrences`."""
    if sampler := job.settings.scoring.sampler:
        ship(job, sampler, sampler_folder(sampler))
    allocations = _allocations(job, spans, expressions).persist()
    return map_chunks(job, allocations, work, partial(_score_rows, model, job.settings))


def estimates(scored: DataFrame) -> DataFrame:
    return map_groups(scored, ("expression", *PLACE), ESTIMATE_SCHEMA, _estimate_rows)


def _frequent_expressions(scoring: Options, spans: DataFrame) -> DataFrame:
    counted = spans.groupBy("expression").agg(
        F.count("*").alias("occurrences"),
        F.count_distinct("author_id").alias("authors"),
        F.mode("label", deterministic=True).alias("label"),
        F.avg(F.col("is_name").cast("double")).alias("tagged_share"),
    )
    return counted.where((F.col("occurrences") >= scoring.min_count) & (F.col("authors") >= scoring.authors_needed))


def _allocations(job: Job, spans: DataFrame, expressions: DataFrame) -> DataFrame:
    scoring = options(job.settings)
    if scoring.mode == "textbook":
        return spans.select(*Span._fields, F.lit(scoring.most_draws).alias("draws"), F.lit(1.0).alias("weight"))
    counted = spans.join(expressions.select("expression", "occurrences"), "expression", "inner")
    bucket = F.pmod(job.shuffled("candidates", *PLACE), F.col("occurrences"))
    candidates = counted.where(bucket < CANDIDATES_PER_DRAW * scoring.budget).select(*Span._fields)
    return map_groups(candidates, ("expression",), ALLOCATION_SCHEMA, partial(_allocate_rows, scoring))


def _allocate_rows(scoring: Options, rows: list[Row]) -> Iterator[Row]:
    for span, draws, weight in allocate([Span(**row) for row in rows], scoring):
        yield span._asdict() | {"draws": draws, "weight": weight}


def _allocation(row: Row) -> Allocation:
    return Allocation(Span._make(row[name] for name in Span._fields), row["draws"], row["weight"])


def score(model: Location, settings: Settings, allocations: Sequence[Allocation]) -> np.ndarray:
    from isogloss.attribution.soc import score_allocations
    from isogloss.pipeline.spark import worker_models

    predictor = worker_models.predictor(model, settings.runtime, settings.runtime.batch_tokens)
    return score_allocations(
        predictor, worker_models.sampler(settings.scoring, settings.runtime), options(settings), allocations
    )


def _score_rows(model: Location, settings: Settings, rows: list[Row]) -> Iterator[Row]:
    for row, value in zip(rows, score(model, settings, list(map(_allocation, rows))).tolist(), strict=True):
        yield row | {"score": value}


def _estimate_rows(rows: list[Row]) -> Iterator[Row]:
    expression, mean, error, degrees, example = estimate(list(map(_allocation, rows)), [row["score"] for row in rows])
    low, high = t_interval(mean, error, degrees)
    yield {"expression": expression, "score": mean, "score_low": low, "score_high": high, "example": example}


STAGE = Stage(
    name="scores",
    # The test predictions stand for the classifier: they change whenever it does.
    reads=("phrases", "sentences", "comments", "authors", "test_predictions"),
    writes=("expression_usage", "expression_examples", "expression_scores"),
    settings=("scoring", "findings", "seed", "runtime.precision"),
    build=build,
    prepare=prepare,
)
