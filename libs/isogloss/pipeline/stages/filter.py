"""Stage 4: the three-way filter, which sets aside sentences that are typical of neither side."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from isogloss.config.sections import SIDES, Filter, Runtime, Settings
from isogloss.models.hub import model_folder
from isogloss.pipeline.spark.chunks import Row, Work, map_chunks
from isogloss.pipeline.stage import Job, Output, Stage, counts_by, own_model_files
from isogloss.pipeline.stages.baselines import collect_sample, internationality_accuracy
from isogloss.pipeline.training.driver import train_model
from isogloss.pipeline.training.recipe import Recipe
from isogloss.workspace.storage import Location

FILTERING = Work(
    "filtering",
    "sentences",
    key=("sentence_id",),
    schema="sentence_id string, side string, split string, internationality double, "
    "target double, reference double, neutral double",
)


def prepare(settings: Settings) -> list[Path]:
    model_folder(settings.filter.encoder)
    return own_model_files(settings.filter.encoder)


def build(job: Job, sentences: DataFrame, authors: DataFrame) -> Output:
    rows = sentences.join(authors.select("author_id", "internationality"), "author_id", "inner")
    folder = train_model(job, STAGE, rows.where("split = 'train'"), recipe(job.settings.filter))
    logits = map_chunks(job, rows, FILTERING, partial(predict, folder, job.settings.runtime))

    says_target = F.col("target") >= F.col("reference")
    judged = logits.withColumns(
        {
            "sureness": F.greatest("target", "reference") - F.col("neutral"),
            "right": says_target == (F.col("side") == "target"),
        }
    )
    figures = ["sureness", "right", "is_target", "internationality"]
    validation, test = (collect_sample(job, judged, split, figures) for split in ("validation", "test"))
    share = job.settings.filter.neutral_share
    cut = (
        float(np.quantile(validation.sureness, share))
        if share
        else float(judged.agg(F.min("sureness")).collect()[0][0])
    )

    filtered = _with_probabilities(judged, cut).withColumn("kept", F.col("right") & (F.col("sureness") >= cut))
    kept = counts_by(filtered.where("kept"), "side")
    metrics = _quality("validation", validation, cut, share) | _quality("test", test, cut, share)
    metrics["test balanced accuracy of internationality alone"] = internationality_accuracy(validation, test)
    metrics |= {"neutral cut": cut} | {f"{side} sentences kept": kept.get(side, 0) for side in SIDES}
    summary = "On test authors, {test neutral share:.1%} neutral and {test accuracy:.1%} right on the rest."
    summary = f"Kept {sum(kept.values()):,} sentences. {summary.format_map(metrics)}"
    return Output({"filtered_sentences": filtered}, metrics, folder, summary)


def recipe(settings: Filter) -> Recipe:
    return Recipe(
        settings.encoder,
        settings,
        use_internationality=settings.use_internationality,
        alpha=settings.alpha,
        binary_share=settings.binary_share,
    )


def predict(folder: Location, runtime: Runtime, rows: list[Row]) -> Iterator[Row]:
    from isogloss.pipeline.spark import worker_models

    predictor = worker_models.predictor(folder, runtime)
    sequences = predictor.model.encode([row["text"] for row in rows])
    logits = predictor.logits(sequences, [row["internationality"] for row in rows])
    for row, (target, reference, neutral) in zip(rows, logits.tolist(), strict=True):
        yield row | {"target": target, "reference": reference, "neutral": neutral}


def _with_probabilities(logits: DataFrame, cut: float) -> DataFrame:
    """The cut is added to the neutral logit, so that the likeliest class is also the decision."""
    shifted = {
        "p_target": F.col("target"),
        "p_reference": F.col("reference"),
        "p_neutral": F.col("neutral") + cut,
    }
    odds = {name: F.exp(logit - F.greatest(*shifted.values())) for name, logit in shifted.items()}
    total = sum(odds.values(), F.lit(0.0))
    return logits.withColumns({name: value / total for name, value in odds.items()})


def _quality(split: str, rows: pd.DataFrame, cut: float, share: float) -> dict[str, float]:
    sure = rows.sureness >= cut
    surest = rows.sureness >= rows.sureness.quantile(share)
    return {
        f"{split} neutral share": float(1 - sure.mean()),
        f"{split} accuracy": float(rows.right[sure].mean()),
        f"{split} accuracy at exactly the configured share": float(rows.right[surest].mean()),
    }


STAGE = Stage(
    name="filter",
    reads=("sentences", "authors"),
    writes=("filtered_sentences",),
    settings=("filter", "seed", "runtime.precision"),
    build=build,
    prepare=prepare,
)
