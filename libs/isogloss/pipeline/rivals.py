"""Other ways to judge a few expressions, for `isogloss evaluate`."""

from collections.abc import Sequence
from dataclasses import replace

import pandas as pd
from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from isogloss.pipeline.counting import evidence
from isogloss.pipeline.counting.runs import tokenized
from isogloss.pipeline.spark.caches import cached, release
from isogloss.pipeline.spark.gpus.placement import Placement
from isogloss.pipeline.stage import Job
from isogloss.pipeline.stages import classifier
from isogloss.pipeline.stages import filter as filter_stage
from isogloss.pipeline.stages.scores import candidates, scoring
from isogloss.pipeline.training import subset
from isogloss.pipeline.training.driver import train_model
from isogloss.pipeline.training.recipe import Recipe
from isogloss.progress import log
from isogloss.workspace.access import writing
from isogloss.workspace.model_folders import ABLATION, remove_models
from isogloss.workspace.storage import Location

UNFILTERED = replace(classifier.STAGE, name=ABLATION, reads=("sentences",), watches=filter_stage.watches)


def frequent_among(job: Job, expressions: Sequence[str], min_count: int) -> pd.DataFrame:
    """By expression, whatever the tables hold: `occurrences` in the corpus, and counting's `log_odds`."""
    counted = evidence.by_side(_as_rows(job, expressions), job.tables.read("sentences"))
    frequent = counted.where(evidence.uses() >= min_count)
    rows = frequent.select("expression", evidence.uses().alias("occurrences"), F.col("log_odds_z").alias("log_odds"))
    try:
        return rows.toArrow().to_pandas().set_index("expression")
    finally:
        release()


def rival_scores(job: Job, expressions: Sequence[str], with_ablation: bool) -> pd.DataFrame:
    """By expression: `occlusion` and, if asked for, `no_filter`."""
    with writing(job.workspace), Placement().placed(job, "evaluate") as job:
        try:
            wanted, sentences = _as_rows(job, expressions), tokenized(job.tables.read("sentences"))
            found = {"occlusion": _plain_occlusion(job, wanted, sentences)}
            if with_ablation:
                found["no_filter"] = _without_filter(job, wanted, sentences)
        finally:
            release()
    return pd.DataFrame(found)


def _as_rows(job: Job, expressions: Sequence[str]) -> DataFrame:
    return job.tables.from_pandas("expression_scores", pd.DataFrame({"expression": expressions}))


def _plain_occlusion(job: Job, wanted: DataFrame, sentences: DataFrame) -> pd.Series:
    """The same classifier, expressions and occurrences, each in its own sentence alone."""
    log.info("evaluate: plain occlusion")
    plain = job.settings.scoring.model_copy(update={"sampler": None})
    unsampled = replace(job, settings=job.settings.model_copy(update={"scoring": plain}))
    listed = wanted.join(job.tables.read("expression_scores"), "expression", "semi")
    spans = candidates.spans(job, listed, job.tables.read("phrases"), sentences).join(listed, "expression", "semi")
    return _means(unsampled, job.model_behind(classifier.STAGE), spans)


def _without_filter(job: Job, wanted: DataFrame, sentences: DataFrame) -> pd.Series:
    """A classifier that has learned from all sentences, for as long as the filter did, and occurrences in all."""
    log.info("evaluate: the no-filter ablation. Its classifier is trained once; --no-ablation skips it.")
    own, filter = job.settings.classifier, job.settings.filter
    encoder, layers = (own.encoder, None) if own.encoder else (filter.encoder, filter.layers)
    recipe = Recipe(encoder, filter, layers=layers, most_hidden=own.most_hidden, with_ngrams=own.with_ngrams)
    examples = (
        subset.judged(job, job.tables.read("sentences"))
        .where("split = 'train'")
        .withColumn("internationality", F.lit(None).cast("double"))
    )
    model = train_model(job, UNFILTERED, examples, recipe)
    remove_models(model.parent, keep=[model.name])
    return _means(job, model, candidates.in_all(wanted, sentences))


def _means(job: Job, model: Location, spans: DataFrame) -> pd.Series:
    counted = spans.transform(cached).groupBy("expression").agg(F.count("*").alias("occurrences"))
    counted = candidates.with_ends(counted, job.tables.read_or_empty("expression_counts"))
    found = scoring.estimates(scoring.score_spans(job, model, spans, counted, scoring.RESCORING))
    return found.select("expression", "score").toArrow().to_pandas().set_index("expression").score
