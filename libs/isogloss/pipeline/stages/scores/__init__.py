"""Stage 8: every candidate's score, by sampling and occlusion, and the findings around it."""

import time
import uuid
from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path

import numpy as np
from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from isogloss.attribution.budget import Allocation, Options, Span, allocate
from isogloss.attribution.estimates import estimate
from isogloss.config.sections import Settings
from isogloss.errors import UserError
from isogloss.findings.intervals import t_interval
from isogloss.models.hub import model_folder, sampler_folder
from isogloss.pipeline.counting.evidence import uses
from isogloss.pipeline.counting.runs import by_author
from isogloss.pipeline.spark.chunks import Row, Work, map_chunks, map_groups
from isogloss.pipeline.spark.shipping import ship
from isogloss.pipeline.stage import Job, Output, Stage, own_model_files
from isogloss.pipeline.stages import classifier
from isogloss.pipeline.stages.scores import candidates, findings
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
# A frequent expression is thinned to about this many occurrences a draw, so that it skews no task.
CANDIDATES_PER_DRAW = 10
MAX_BIGRAMS = 200_000


def options(settings: Settings) -> Options:
    return Options(settings.seed, **settings.scoring.model_dump(exclude={"max_runs"}))


def prepare(settings: Settings) -> list[Path]:
    if settings.scoring.masked_model:
        sampler_folder(settings.scoring.masked_model)
    models = [settings.findings.encoder, settings.findings.word_vectors]
    for name in models:
        model_folder(name)
    return own_model_files(settings.scoring.masked_model, *models)


def build(
    job: Job,
    phrases: DataFrame,
    sentences: DataFrame,
    filtered: DataFrame,
    counts: DataFrame,
    comments: DataFrame,
    authors: DataFrame,
    _predictions: DataFrame,
) -> Output:
    nothing = {name: job.tables.frame(name) for name in STAGE.writes}
    if not classifier.found_difference(job):
        return Output(nothing, summary="Nothing to score: the classifier is at chance.")
    sentences = sentences.join(filtered.select("sentence_id", "kept"), "sentence_id", "inner")
    sentences = by_author(findings.in_setting(job, sentences, comments, authors))
    expressions, evidence = candidates.find(job, phrases, sentences, counts)
    spans = candidates.spans(job, expressions, phrases, sentences)
    scored = score_spans(job, job.model_behind(classifier.STAGE), spans, expressions)
    metrics = {
        "expressions": expressions.count(),
        "contexts": scored.agg(F.sum("draws")).collect()[0][0] or 0,
    }
    summary = "{expressions:,} expressions, from {contexts:,} contexts.".format_map(metrics)
    if not metrics["expressions"]:
        return Output(nothing, metrics, summary=summary)

    table = job.tables.saved(expressions.join(estimates(scored), "expression", "inner"))
    started = time.monotonic()
    tables, figures = findings.describe(job, table, scored, evidence, sentences)
    return Output(tables, metrics | figures, summary=summary, timings={"findings": time.monotonic() - started})


def score_spans(job: Job, model: Location, spans: DataFrame, expressions: DataFrame, work: Work = SCORING) -> DataFrame:
    """The occurrences that the budget reaches, each with its score.

    `expressions` tells of each its `occurrences`, and whether it `is_at_an_end` of the list.
    """
    if masked_model := job.settings.scoring.masked_model:
        ship(job, masked_model, sampler_folder(masked_model))
    score_rows = partial(_score_rows, model, job.settings, saved_bigrams(job, job.workspace.scratch))
    return map_chunks(job, allocations(job, spans, expressions).persist(), work, score_rows)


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


STAGE = Stage(
    name="scores",
    # The test predictions stand for the classifier: they change whenever it does.
    reads=(
        "phrases",
        "sentences",
        "filtered_sentences",
        "expression_counts",
        "comments",
        "authors",
        "test_predictions",
    ),
    writes=("expression_usage", "expression_examples", "expression_scores"),
    settings=("scoring", "findings", "phrases", "seed", "runtime.precision"),
    build=build,
    prepare=prepare,
    revision=2,
)
