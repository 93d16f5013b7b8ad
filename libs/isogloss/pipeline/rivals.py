"""Other ways to score a few expressions, for `isogloss evaluate`."""

from collections.abc import Sequence
from dataclasses import replace

import pandas as pd
from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from isogloss.pipeline import usage
from isogloss.pipeline.stage import Job
from isogloss.pipeline.stages import classifier, scores
from isogloss.pipeline.training.driver import train_model
from isogloss.pipeline.training.recipe import Recipe
from isogloss.progress import log
from isogloss.workspace.access import writing
from isogloss.workspace.model_folders import ABLATION, remove_models
from isogloss.workspace.storage import Location

UNFILTERED = replace(classifier.STAGE, name=ABLATION, reads=("sentences",))
RESCORING = replace(scores.SCORING, resumes=False)


def rival_scores(job: Job, expressions: Sequence[str], with_ablation: bool) -> pd.DataFrame:
    """By expression: `occlusion` and, if asked for, `no_filter`."""
    with writing(job.workspace):
        try:
            wanted = job.tables.from_pandas("expression_scores", pd.DataFrame({"expression": expressions}))
            found = {"occlusion": _plain_occlusion(job, wanted)}
            if with_ablation:
                found["no_filter"] = _without_filter(job, wanted)
        finally:
            job.spark.catalog.clearCache()
    return pd.DataFrame(found)


def _plain_occlusion(job: Job, wanted: DataFrame) -> pd.Series:
    """The same classifier and occurrences, each in its own sentence alone."""
    log.info("evaluate: plain occlusion")
    scoring = job.settings.scoring.model_copy(update={"sampler": None})
    unsampled = replace(job, settings=job.settings.model_copy(update={"scoring": scoring}))
    spans = job.tables.read("phrases").join(F.broadcast(wanted), "expression", "left_semi")
    spans = spans.join(job.tables.read("sentences"), "sentence_id", "inner")
    return _means(unsampled, job.model_behind(classifier.STAGE), spans)


def _without_filter(job: Job, wanted: DataFrame) -> pd.Series:
    """A classifier that has learned from all sentences, for as long as the filter did, and occurrences in all."""
    log.info("evaluate: the no-filter ablation. Its classifier is trained once; --no-ablation skips it.")
    settings, sentences = job.settings, job.tables.read("sentences")
    encoder = settings.classifier.encoder or settings.filter.encoder
    recipe = Recipe(encoder, settings.filter, most_hidden=settings.classifier.most_hidden)
    examples = sentences.where("split = 'train'").withColumn("internationality", F.lit(None).cast("double"))
    model = train_model(job, UNFILTERED, examples, recipe)
    remove_models(model.parent, keep=[model.name])
    return _means(job, model, usage.first_spans(wanted, sentences))


def _means(job: Job, model: Location, spans: DataFrame) -> pd.Series:
    counted = spans.persist().groupBy("expression").agg(F.count("*").alias("occurrences"))
    found = scores.estimates(scores.score_spans(job, model, spans, counted, RESCORING))
    return found.select("expression", "score").toArrow().to_pandas().set_index("expression").score
