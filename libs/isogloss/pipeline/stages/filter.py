"""Stage 5: the three-way filter, which sets aside sentences that are typical of neither side."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from pyspark.sql import Column, DataFrame
from pyspark.sql import functions as F

from isogloss.config.sections import SIDES, Filter, Runtime, Settings
from isogloss.models.calibration import Cuts, calibrate
from isogloss.models.hub import model_folder
from isogloss.pipeline.spark.chunks import Row, Work, map_chunks
from isogloss.pipeline.stage import Job, Output, Stage, own_model_files
from isogloss.pipeline.training import subset
from isogloss.pipeline.training.baselines import collect_sample, internationality_accuracy
from isogloss.pipeline.training.driver import train_model
from isogloss.pipeline.training.recipe import Recipe
from isogloss.workspace.stamps import digest
from isogloss.workspace.storage import Location, stamp_of

CLASSES = [*SIDES, "neutral"]
ROUNDING = 1e-9
FILTERING = Work(
    "filtering",
    "sentences",
    key=("sentence_id",),
    schema="sentence_id string, side string, split string, matched boolean, internationality double, "
    "target double, reference double, neutral double",
    resumes=True,
)


def prepare(settings: Settings) -> list[Path]:
    model_folder(settings.filter.encoder)
    return own_model_files(settings.filter.encoder)


def watches(job: Job) -> dict[str, Any]:
    """In a corpus within the bound, the counts choose nothing."""
    bound = {"max_sentences": job.settings.filter.max_sentences}
    return job.identities("expression_counts") | bound if subset.is_bounded(job) else {}


def build(job: Job, sentences: DataFrame, authors: DataFrame) -> Output:
    sentences, drawn_share = subset.chosen(job, sentences)
    rows = sentences.join(authors.select("author_id", "internationality"), "author_id", "inner")
    folder = train_model(job, STAGE, rows.where("split = 'train'"), recipe(job.settings.filter))
    # Finished chunks are of one model, whatever has become of it since a kill.
    job = replace(job, chunks=job.chunks and job.chunks / digest(stamp_of(folder)))
    logits = map_chunks(job, rows, FILTERING, partial(predict, folder, job.settings.runtime))

    figures = [*CLASSES, "is_target", "internationality"]
    validation, test = (collect_sample(job, logits, split, figures) for split in ("validation", "test"))
    share = job.settings.filter.neutral_share
    cuts = calibrate(validation[CLASSES].to_numpy(), validation.is_target.to_numpy(), share)
    if not share:
        # Not even a sentence that is less sure than all those of the sample is to be neutral.
        lowest = logits.agg(F.min(F.greatest(*_margins(cuts).values()))).collect()[0][0] - ROUNDING
        cuts = cuts.raised(lowest)

    filtered = _decided(logits, cuts)
    counted = filtered.groupBy("side").agg(F.count_if("kept"), F.count("*")).collect()
    kept, sizes = ({row[0]: row[at] for row in counted} for at in (1, 2))
    metrics = _quality("validation", validation, cuts, share) | _quality("test", test, cuts, share)
    metrics["test balanced accuracy of internationality alone"] = internationality_accuracy(validation, test)
    metrics["cuts are against the neutral logit"] = cuts.against_neutral
    metrics[subset.RANDOM_METRIC] = drawn_share
    for side, cut in zip(SIDES, (cuts.target, cuts.reference), strict=True):
        metrics |= {f"{side} cut": cut, f"{side} sentences kept": kept[side]}
        metrics |= {f"{side} share kept": kept[side] / sizes[side], f"{side} sentences judged": sizes[side]}
    shares = [f"{kept[s] / sizes[s]:.1%} of the {job.settings.groups.side(s).name} sentences" for s in SIDES]
    summary = "On test authors, {test neutral share:.1%} neutral and {test accuracy:.1%} right on the rest."
    summary = f"Kept {sum(kept.values()):,}: {' and '.join(shares)}. {summary.format_map(metrics)}"
    summary = f"Of {sum(sizes.values()):,} chosen sentences: " * (drawn_share < 1) + summary
    return Output({"filtered_sentences": filtered}, metrics, folder, summary)


def recipe(settings: Filter) -> Recipe:
    return Recipe(
        settings.encoder,
        settings,
        layers=settings.layers,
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


def _margins(cuts: Cuts) -> dict[str, Column]:
    return dict(zip(SIDES, cuts.margins(*map(F.col, CLASSES)), strict=True))


def _decided(logits: DataFrame, cuts: Cuts) -> DataFrame:
    """The margins serve as logits, so that the likeliest class is also the decision."""
    shifted = _margins(cuts) | {"neutral": F.lit(0.0)}
    highest = F.greatest(*shifted.values())
    odds = {f"p_{name}": F.exp(logit - highest) for name, logit in shifted.items()}
    total = sum(odds.values(), F.lit(0.0))
    decision = F.when(shifted["target"] == highest, "target").when(shifted["reference"] == highest, "reference")
    probabilities = {name: value / total for name, value in odds.items()}
    return logits.withColumns(probabilities | {"kept": decision.eqNullSafe(F.col("side"))})


def _quality(split: str, rows: pd.DataFrame, cuts: Cuts, share: float) -> dict[str, float]:
    logits = rows[CLASSES].to_numpy()
    confidence, is_right = cuts.confidence(logits), cuts.is_right(logits, rows.is_target.to_numpy())
    most_confident = confidence >= np.quantile(confidence, share)
    return {
        f"{split} neutral share": float((confidence < 0).mean()),
        f"{split} accuracy": float(is_right[confidence >= 0].mean()),
        f"{split} accuracy at exactly the configured share": float(is_right[most_confident].mean()),
    }


STAGE = Stage(
    name="filter",
    reads=("sentences", "authors"),
    writes=("filtered_sentences",),
    settings=("filter", "seed", "runtime.precision"),
    build=build,
    prepare=prepare,
    watches=watches,
    revision=2,
)
