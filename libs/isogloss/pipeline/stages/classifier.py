"""Stage 6: the binary classifier whose decisions the scores explain."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path

from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from isogloss.config.sections import SIDES, Classifier, Runtime, Settings
from isogloss.models.hub import model_folder
from isogloss.pipeline.controls import matched
from isogloss.pipeline.spark.chunks import Row, Work, map_chunks
from isogloss.pipeline.stage import Job, Output, Stage, counts_by, own_model_files
from isogloss.pipeline.stages import filter
from isogloss.pipeline.training import subset
from isogloss.pipeline.training.baselines import collect_sample, tfidf_quality
from isogloss.pipeline.training.driver import train_model
from isogloss.pipeline.training.quality import auc, balanced_accuracy, chance_p_value
from isogloss.pipeline.training.recipe import Recipe
from isogloss.progress import log
from isogloss.results import CHANCE_METRIC, beats_chance
from isogloss.workspace.storage import Location

MIN_KEPT_SENTENCES = 10
TESTING = Work(
    "testing",
    "sentences",
    key=("sentence_id",),
    schema="sentence_id string, author_id string, side string, split string, matched boolean, margin double",
)


def found_difference(job: Job) -> bool:
    """Whether the current classifier beats chance on test authors."""
    return beats_chance(job.tables.origin(STAGE.main_table).metrics[CHANCE_METRIC])


def kept_sentences(sentences: DataFrame, filtered: DataFrame) -> DataFrame:
    return sentences.join(filtered.where("kept"), "sentence_id", "left_semi")


def prepare(settings: Settings) -> list[Path]:
    if settings.classifier.encoder:
        model_folder(settings.classifier.encoder)
    return own_model_files(settings.classifier.encoder)


def build(job: Job, sentences: DataFrame, filtered: DataFrame) -> Output:
    sentences = subset.judged(job, sentences)
    examples = _examples(sentences.where("split = 'train'"), filtered)
    folder = train_model(job, STAGE, examples, recipe(job.settings.classifier, job.model_behind(filter.STAGE)))
    # All of the test authors' sentences: on the kept ones alone, the selection would flatter the model.
    test_sentences = sentences.where("split = 'test'")
    predictions = map_chunks(job, test_sentences, TESTING, partial(predict, folder, job.settings.runtime))
    test = collect_sample(job, predictions, "test", ["margin", "is_target", "author_id"])
    margins, is_target = test.margin.to_numpy(), test.is_target.to_numpy()
    metrics = {
        "test AUC": auc(margins, is_target),
        "test balanced accuracy": balanced_accuracy(margins > 0, is_target),
        CHANCE_METRIC: chance_p_value(margins, is_target, test.author_id.to_numpy(), job.settings.seed),
        **tfidf_quality(job, sentences),
    }
    summary = "AUC {test AUC:.3f} on all sentences of test authors; tf-idf {test AUC of tf-idf:.3f}."
    return Output({"test_predictions": predictions}, metrics, folder, summary.format_map(metrics))


def recipe(settings: Classifier, filter_model: Location) -> Recipe:
    encoder = settings.encoder or str(filter_model)
    return Recipe(
        encoder,
        settings,
        continues=not settings.encoder,
        most_hidden=settings.most_hidden,
        with_ngrams=settings.with_ngrams,
    )


def _examples(training: DataFrame, filtered: DataFrame) -> DataFrame:
    examples = kept_sentences(training, filtered)
    sizes = counts_by(matched(examples), "side")
    if min(sizes.get(side, 0) for side in SIDES) < MIN_KEPT_SENTENCES:
        log.info("  The filter kept almost nothing of one side, so the classifier learns from all sentences.")
        examples = training
    return examples.withColumn("internationality", F.lit(None).cast("double"))


def predict(folder: Location, runtime: Runtime, rows: list[Row]) -> Iterator[Row]:
    from isogloss.pipeline.spark import worker_models

    predictor = worker_models.predictor(folder, runtime)
    margins = predictor.margins(predictor.model.encode([row["text"] for row in rows]))
    for row, margin in zip(rows, margins.tolist(), strict=True):
        yield row | {"margin": margin}


STAGE = Stage(
    name="classifier",
    reads=("sentences", "filtered_sentences"),
    writes=("test_predictions",),
    settings=("classifier", "seed", "runtime.precision"),
    build=build,
    prepare=prepare,
    revision=3,
)
