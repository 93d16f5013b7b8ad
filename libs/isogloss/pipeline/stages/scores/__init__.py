"""Stage 8: every candidate's score, by sampling and occlusion, and the findings around it."""

import time
from pathlib import Path

from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from isogloss.config.sections import Settings
from isogloss.listing import SIGNIFICANCE
from isogloss.models.hub import entailment_label, model_folder, sampler_folder
from isogloss.pipeline.counting import usage
from isogloss.pipeline.counting.evidence import stands_out
from isogloss.pipeline.counting.runs import tokenized
from isogloss.pipeline.spark.shipping import ship
from isogloss.pipeline.stage import Job, Output, Stage, own_model_files
from isogloss.pipeline.stages import classifier
from isogloss.pipeline.stages.scores import candidates, findings, groups, pairs, senses
from isogloss.pipeline.stages.scores.scoring import estimates, score_spans
from isogloss.pipeline.training import subset

COUNTED_BY = ("author_id", "side", "stratum", "country", "subreddit", "day")


def prepare(settings: Settings) -> list[Path]:
    if settings.scoring.masked_model:
        sampler_folder(settings.scoring.masked_model)
    findings = settings.findings
    for name in findings.models:
        model_folder(name)
    sampler_folder(findings.masked_model, "findings.masked_model")
    if findings.judge:
        entailment_label(findings.judge)
    return own_model_files(settings.scoring.masked_model, *findings.models)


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
    # Counts are of all sentences, and models read only those that were judged.
    judged = sentences.join(filtered.select("sentence_id", "kept"), "sentence_id", "inner")
    judged = tokenized(job.tables.saved(judged))
    sentences = findings.in_setting(job, sentences, comments, authors)
    sentences = job.tables.saved(sentences.select(*COUNTED_BY, "text", "token_count"))
    expressions, evidence = candidates.find(job, phrases, judged, sentences, counts)
    spans = candidates.spans(job, expressions, phrases, judged)
    expected = expressions.withColumn("occurrences", subset.expected_uses(job, F.col("occurrences")))
    scored = score_spans(job, job.model_behind(classifier.STAGE), spans, expected)
    metrics = {
        "expressions": expressions.count(),
        "contexts": scored.agg(F.sum("draws")).collect()[0][0] or 0,
    }
    summary = "{expressions:,} expressions, from {contexts:,} contexts.".format_map(metrics)
    if not metrics["expressions"]:
        return Output(nothing, metrics, summary=summary)

    table = job.tables.saved(expressions.join(estimates(scored), "expression", "inner"))
    started = time.monotonic()
    for name in job.settings.findings.models:
        ship(job, name, model_folder(name))
    used = usage.by_author_and_place(table, sentences)
    terms = findings.terms_of(job, table, evidence, used, sentences)
    sense_uses, tested = senses.sense_uses(job, terms, judged)
    paired = pairs.find(job, terms, sense_uses, judged)
    listed = paired.where(F.col("rank").isNotNull())
    tables = {
        "expression_usage": usage.by_country(used, sentences),
        "expression_examples": findings.examples(scored, table),
        "expression_groups": groups.ranked(job, terms, sentences),
        "expression_senses": senses.scored(job, sense_uses),
        "pair_vectors": paired.where(F.col("target_vector").isNotNull()),
        "expression_pairs": listed,
        "expression_scores": findings.annotated(job, terms, listed),
    }
    backed = tables["expression_scores"].where(F.col("q_value") < SIGNIFICANCE)
    metrics |= {
        f"expressions with q under {SIGNIFICANCE}": backed.count(),
        "backed runs with no score": counts.where(stands_out()).join(table, "expression", "anti").count(),
        "pairs": listed.count(),
        "words tested for senses": tested,
        "words split": sense_uses.select("expression").distinct().count(),
    }
    summary += " Pairs: {pairs:,}. Words whose senses lean apart: {words split:,}.".format_map(metrics)
    if unscored := metrics["backed runs with no score"]:
        summary += f" {unscored:,} backed runs have no score, and are only in expression_counts."
    return Output(tables, metrics, summary=summary, timings={"findings": time.monotonic() - started})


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
    writes=(
        "expression_usage",
        "expression_examples",
        "expression_groups",
        "expression_senses",
        "pair_vectors",
        "expression_pairs",
        "expression_scores",
    ),
    settings=("language", "scoring", "findings", "phrases", "seed", "runtime.precision"),
    build=build,
    prepare=prepare,
    revision=3,
)
