"""Stage 7: every frequent expression's score, by sampling and occlusion."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path

from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from isogloss.config import Settings
from isogloss.models.hub import sampler_folder
from isogloss.pipeline.chunks import Row, Work, map_chunks
from isogloss.pipeline.estimates import spread_budget, summarise
from isogloss.pipeline.stage import Job, Output, Stage, own_model_files
from isogloss.pipeline.stages import classifier
from isogloss.pipeline.usage import usage_by_side

SCORING = Work(
    "scoring",
    "contexts",
    key=("sentence_id", "start_char", "end_char"),
    schema="expression string, author_id string, text string, draws bigint, score double",
    weight="draws",
)


def prepare(settings: Settings, inputs: list[Path]) -> list[Path]:
    if settings.scoring.sampler:
        sampler_folder(settings.scoring.sampler)
    return own_model_files(settings.scoring.sampler)


def build(job: Job, phrases: DataFrame, sentences: DataFrame, _predictions: DataFrame) -> Output:
    if not classifier.found_difference(job):
        nothing = job.tables.frame("expression_scores")
        return Output({"expression_scores": nothing}, summary="Nothing to score: the classifier is at chance.")
    occurrences = phrases.join(sentences.select("sentence_id", "author_id"), "sentence_id", "inner")
    expressions = _frequent_expressions(job, occurrences).persist()
    chosen = _with_draws(job, occurrences, expressions)
    chosen = chosen.join(sentences.select("sentence_id", "text"), "sentence_id", "inner").persist()
    model = job.model_behind(classifier.STAGE)
    scored = map_chunks(job, chosen, SCORING, partial(_score, model, job.settings))

    table = expressions.join(summarise(scored), "expression", "inner")
    table = table.join(usage_by_side(expressions, sentences), "expression", "left")
    metrics = {
        "expressions": expressions.count(),
        "contexts": scored.agg(F.sum("draws")).collect()[0][0] or 0,
    }
    summary = "{expressions:,} expressions, from {contexts:,} contexts.".format_map(metrics)
    return Output({"expression_scores": table}, metrics, summary=summary)


def _frequent_expressions(job: Job, occurrences: DataFrame) -> DataFrame:
    scoring = job.settings.scoring
    name_share = F.avg(F.col("is_name").cast("double"))
    counted = occurrences.groupBy("expression").agg(
        F.count("*").alias("occurrences"),
        F.count_distinct("author_id").alias("authors"),
        F.mode("label", deterministic=True).alias("label"),
        F.when(name_share > 0.5, "name").when(name_share <= 0.5, "wording").alias("kind"),
    )
    widely_used = F.col("authors") >= min(scoring.min_authors, scoring.min_count)
    return counted.where((F.col("occurrences") >= scoring.min_count) & widely_used)


def _with_draws(job: Job, occurrences: DataFrame, expressions: DataFrame) -> DataFrame:
    scoring = job.settings.scoring
    # With no sampler every draw of an occurrence would be the same sentence.
    most = F.lit(scoring.contexts if scoring.sampler else 1).cast("bigint")
    if scoring.mode == "textbook":
        return occurrences.withColumn("draws", most)
    reported = occurrences.join(expressions.select("expression", "occurrences"), "expression", "inner")
    return spread_budget(job, reported, scoring.budget).withColumn("draws", F.least("draws", most))


def _score(model: Path, settings: Settings, rows: list[Row]) -> Iterator[Row]:
    from isogloss.attribution.contexts import Context
    from isogloss.attribution.soc import Occurrence, score_occurrences
    from isogloss.pipeline import worker_models

    occurrences = [
        Occurrence(
            Context(row["text"], row["start_char"], row["end_char"]),
            f"{settings.seed} {row['sentence_id']} {row['start_char']} {row['end_char']}",
            row["draws"],
        )
        for row in rows
    ]
    predictor = worker_models.predictor(model, settings.runtime, settings.runtime.batch_tokens)
    scores = score_occurrences(predictor, worker_models.sampler(settings.scoring, settings.runtime), occurrences)
    for row, score in zip(rows, scores.tolist(), strict=True):
        yield row | {"score": score}


STAGE = Stage(
    name="scores",
    # The test predictions stand for the classifier: they change whenever it does.
    reads=("phrases", "sentences", "test_predictions"),
    writes=("expression_scores",),
    settings=("scoring", "seed", "runtime.precision"),
    build=build,
    prepare=prepare,
)
