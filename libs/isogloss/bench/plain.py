"""The model stages' work in one process, with no Spark: the same functions, on the rows of a Spark run."""

import os
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import NamedTuple

import pandas as pd

from isogloss.attribution.budget import Allocation
from isogloss.attribution.estimates import estimate_all
from isogloss.config.sections import SIDES, Settings
from isogloss.nulls import nan_to_none
from isogloss.pipeline import samples
from isogloss.pipeline.spark.chunks import CHUNK_WORK, RowFunction
from isogloss.pipeline.spark.meter import Meter
from isogloss.pipeline.stage import Job
from isogloss.pipeline.stages import classifier, filter, phrases
from isogloss.pipeline.stages.scores.scoring import saved_bigrams, score
from isogloss.pipeline.training.baselines import fit_tfidf
from isogloss.pipeline.training.driver import side_weights, training_steps
from isogloss.pipeline.training.recipe import Assignment, Recipe
from isogloss.workspace.folder import Workspace
from isogloss.workspace.storage import Location, entries

STAGES = ("filter", "classifier", "phrases", "scores")


class Scoring(NamedTuple):
    """What the Spark run chose to score, and its sampler's counts."""

    allocations: list[Allocation]
    bigrams: "Location | None"

    @classmethod
    def of(cls, job: Job, folder: Path) -> "Scoring":
        return cls(samples.allocations(job), saved_bigrams(job, folder))


def run(spark_run: Path, out: Path, settings: Settings, cores: int, scoring: Scoring) -> dict[str, float]:
    """The seconds of each stage, from reading its tables to writing its own."""
    os.environ.update(OMP_NUM_THREADS=str(cores), RANK="0", LOCAL_RANK="0", WORLD_SIZE="1")
    out.mkdir()
    seconds = {}
    works: list[Callable[..., pd.DataFrame]] = [_filter, _classifier, _phrases, partial(_scores, scoring)]
    for name, stage in zip(STAGES, works, strict=True):
        started = time.perf_counter()
        stage(Workspace(spark_run), out / name, settings).to_parquet(out / f"{name}.parquet")
        seconds[name] = time.perf_counter() - started
    return seconds


def _table(workspace: Workspace, name: str) -> pd.DataFrame:
    # A table that was written once is just its Parquet files.
    return pd.read_parquet(workspace.table(name))


def _kept(workspace: Workspace) -> pd.DataFrame:
    return _table(workspace, "sentences").merge(_table(workspace, "filtered_sentences").query("kept"))


def _only_model(workspace: Workspace, stage: str) -> Location:
    return entries(workspace.models / stage)[0]


def _mapped(function: RowFunction, table: pd.DataFrame) -> pd.DataFrame:
    rows = nan_to_none(table).to_dict("records")
    chunks = (rows[start : start + CHUNK_WORK] for start in range(0, len(rows), CHUNK_WORK))
    return pd.DataFrame(row for chunk in chunks for row in function(chunk))


def _train(
    sentences: pd.DataFrame, recipe: Recipe, model: Path, settings: Settings, labelled: Path | None = None
) -> None:
    from isogloss.pipeline.training.rank import run_rank

    examples = sentences.query("split == 'train'").sample(frac=1, random_state=settings.seed)
    scratch = model.with_suffix(".examples")
    scratch.mkdir()
    examples.reindex(columns=["text", "side", "internationality"]).to_parquet(scratch / "all.parquet")
    weights = side_weights({side: int((examples.side == side).sum()) for side in SIDES})
    steps = training_steps(len(examples), recipe.training)
    run_rank(
        Assignment(recipe, scratch, model, steps, weights, settings.seed, settings.runtime, Meter(scratch), labelled)
    )


def _filter(workspace: Workspace, model: Path, settings: Settings) -> pd.DataFrame:
    rows = _table(workspace, "sentences").merge(_table(workspace, "authors")[["author_id", "internationality"]])
    _train(rows, filter.recipe(settings.filter), model, settings)
    return _mapped(partial(filter.predict, model, settings.runtime), rows)[["sentence_id", *SIDES, "neutral"]]


def _classifier(workspace: Workspace, model: Path, settings: Settings) -> pd.DataFrame:
    sentences, labelled = _table(workspace, "sentences").eval("is_target = side == 'target'"), model.with_suffix(".all")
    labelled.mkdir()
    sentences.to_parquet(labelled / "all.parquet")
    recipe = classifier.recipe(settings.classifier, _only_model(workspace, "filter"))
    _train(_kept(workspace), recipe, model, settings, labelled if recipe.with_ngrams else None)
    fit_tfidf(sentences)
    test = sentences.query("split == 'test'")
    return _mapped(partial(classifier.predict, model, settings.runtime), test)[["sentence_id", "margin"]]


def _phrases(workspace: Workspace, _model: Path, settings: Settings) -> pd.DataFrame:
    sentences = _table(workspace, "sentences")
    parsed = sentences[sentences.sentence_id.isin(_table(workspace, "phrases").sentence_id)]
    return _mapped(partial(phrases.phrase_rows, settings), parsed)


def _scores(scoring: Scoring, workspace: Workspace, _model: Path, settings: Settings) -> pd.DataFrame:
    scorer = partial(score, _only_model(workspace, "classifier"), settings, scoring.bigrams)
    return pd.DataFrame(estimate_all(scoring.allocations, scorer))
