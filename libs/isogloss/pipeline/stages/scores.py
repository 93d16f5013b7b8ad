"""Stage 7: every frequent expression's score, by sampling and occlusion."""

from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path

import numpy as np
from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from isogloss.attribution.budget import Options, Share, Span, allot
from isogloss.attribution.estimates import estimate
from isogloss.config import Settings
from isogloss.models.hub import sampler_folder
from isogloss.pipeline.chunks import Row, Work, map_chunks, map_groups
from isogloss.pipeline.shipping import ship
from isogloss.pipeline.stage import Job, Output, Stage, own_model_files
from isogloss.pipeline.stages import classifier
from isogloss.pipeline.usage import usage_by_side
from isogloss.storage import Location

PLACE = ("sentence_id", "start_char", "end_char")
SHARE_SCHEMA = (
    "expression string, author_id string, sentence_id string, text string, start_char int, end_char int, "
    "draws int, weight double"
)
ESTIMATE_SCHEMA = "expression string, score double, score_low double, score_high double, example string"
SCORING = Work("scoring", "contexts", key=PLACE, schema=f"{SHARE_SCHEMA}, score double", weight="draws", resumes=True)
# A frequent expression is thinned to about this many occurrences a draw, so that it skews no task.
CANDIDATES_PER_DRAW = 10


def options(settings: Settings) -> Options:
    return Options(settings.seed, **settings.scoring.model_dump())


def prepare(settings: Settings) -> list[Path]:
    if settings.scoring.sampler:
        sampler_folder(settings.scoring.sampler)
    return own_model_files(settings.scoring.sampler)


def build(job: Job, phrases: DataFrame, sentences: DataFrame, _predictions: DataFrame) -> Output:
    if not classifier.found_difference(job):
        nothing = job.tables.frame("expression_scores")
        return Output({"expression_scores": nothing}, summary="Nothing to score: the classifier is at chance.")
    if sampler := job.settings.scoring.sampler:
        ship(job, sampler, sampler_folder(sampler))
    spans = phrases.join(sentences.select("sentence_id", "author_id", "text"), "sentence_id", "inner")
    expressions = _frequent_expressions(options(job.settings), spans).persist()
    shares = _shares(job, spans, expressions).persist()
    scored = map_chunks(job, shares, SCORING, partial(_score_rows, job.model_behind(classifier.STAGE), job.settings))

    frequent = scored.join(expressions, "expression", "left_semi")
    estimates = map_groups(frequent, ("expression", *PLACE), ESTIMATE_SCHEMA, _estimate_rows)
    table = expressions.join(estimates, "expression", "inner")
    table = table.join(usage_by_side(expressions, sentences), "expression", "left")
    metrics = {
        "expressions": expressions.count(),
        "contexts": scored.agg(F.sum("draws")).collect()[0][0] or 0,
    }
    summary = "{expressions:,} expressions, from {contexts:,} contexts.".format_map(metrics)
    return Output({"expression_scores": table}, metrics, summary=summary)


def _frequent_expressions(scoring: Options, spans: DataFrame) -> DataFrame:
    name_share = F.avg(F.col("is_name").cast("double"))
    counted = spans.groupBy("expression").agg(
        F.count("*").alias("occurrences"),
        F.count_distinct("author_id").alias("authors"),
        F.mode("label", deterministic=True).alias("label"),
        F.when(name_share > 0.5, "name").when(name_share <= 0.5, "wording").alias("kind"),
    )
    return counted.where((F.col("occurrences") >= scoring.min_count) & (F.col("authors") >= scoring.authors_needed))


def _shares(job: Job, spans: DataFrame, expressions: DataFrame) -> DataFrame:
    scoring = options(job.settings)
    if scoring.mode == "textbook":
        return spans.select(*Span._fields, F.lit(scoring.most_draws).alias("draws"), F.lit(1.0).alias("weight"))
    counted = spans.join(expressions.select("expression", "occurrences"), "expression", "inner")
    lot = F.pmod(job.shuffled("candidates", *PLACE), F.col("occurrences"))
    candidates = counted.where(lot < CANDIDATES_PER_DRAW * scoring.budget).select(*Span._fields)
    return map_groups(candidates, ("expression",), SHARE_SCHEMA, partial(_allot_rows, scoring))


def _allot_rows(scoring: Options, rows: list[Row]) -> Iterator[Row]:
    for span, draws, weight in allot([Span(**row) for row in rows], scoring):
        yield span._asdict() | {"draws": draws, "weight": weight}


def _share(row: Row) -> Share:
    return Share(Span._make(row[name] for name in Span._fields), row["draws"], row["weight"])


def score(model: Location, settings: Settings, shares: Sequence[Share]) -> np.ndarray:
    from isogloss.attribution.soc import score_shares
    from isogloss.pipeline import worker_models

    predictor = worker_models.predictor(model, settings.runtime, settings.runtime.batch_tokens)
    return score_shares(predictor, worker_models.sampler(settings.scoring, settings.runtime), options(settings), shares)


def _score_rows(model: Location, settings: Settings, rows: list[Row]) -> Iterator[Row]:
    for row, value in zip(rows, score(model, settings, list(map(_share, rows))).tolist(), strict=True):
        yield row | {"score": value}


def _estimate_rows(rows: list[Row]) -> Iterator[Row]:
    yield estimate(list(map(_share, rows)), [row["score"] for row in rows])._asdict()


STAGE = Stage(
    name="scores",
    # The test predictions stand for the classifier: they change whenever it does.
    reads=("phrases", "sentences", "test_predictions"),
    writes=("expression_scores",),
    settings=("scoring", "seed", "runtime.precision"),
    build=build,
    prepare=prepare,
)
