"""Trains a sentence classifier through TorchDistributor: the driver's part."""

import io
import math
from contextlib import redirect_stdout

from pyspark.sql import DataFrame

from isogloss.config.sections import SIDES, Training
from isogloss.models.hub import model_folder
from isogloss.pipeline.controls import matched
from isogloss.pipeline.spark.meter import metered
from isogloss.pipeline.spark.shipping import ship
from isogloss.pipeline.stage import Job, Stage, counts_by, own_model_files
from isogloss.pipeline.training import subset
from isogloss.pipeline.training.baselines import sample
from isogloss.pipeline.training.distributor import Distributor
from isogloss.pipeline.training.recipe import Assignment, Recipe
from isogloss.progress import log
from isogloss.workspace.model_folders import STALE_FILE, checkpoint_of, remove_model
from isogloss.workspace.stamps import digest, file_stamps
from isogloss.workspace.storage import Location, stamp_of

# `min_steps` lengthens training on a small corpus, but not so far that the model learns it by heart.
MAX_EPOCHS_FOR_MIN_STEPS = 3


def train_model(job: Job, stage: Stage, examples: DataFrame, recipe: Recipe) -> Location:
    """The folder of a model trained on the matched ones of some sentences, with their internationality.

    It is named after all that shapes the model, so a change that training does not depend on reuses it.
    """
    key = digest(
        job.identities(*stage.reads) | stage.watches(job),
        vars(recipe) | {"training": recipe.training.model_dump(include=set(Training.model_fields))},
        file_stamps(own_model_files(recipe.encoder)),
        [job.settings.seed, job.settings.runtime.precision, stage.revision],
    )
    in_use = (state := job.tables.committed(stage.main_table)) and state.origin.model
    folder = job.workspace.model(stage.name, in_use if in_use in (key, f"{key}-2") else key)
    if folder.name == in_use and (job.is_forced or (folder / STALE_FILE).exists()):
        # The study keeps its model until this run has ended well.
        folder = folder.with_name(f"{key}-2" if in_use == key else key)
    if job.is_forced or (folder / STALE_FILE).exists():
        remove_model(folder)
        remove_model(checkpoint_of(folder).parent)
    if not stamp_of(folder):
        _train(job, examples, recipe, folder)
    return folder


def _train(job: Job, examples: DataFrame, recipe: Recipe, folder: Location) -> None:
    distributor = Distributor(job.spark, job.settings.runtime.training_processes)
    if not recipe.continues:
        ship(job, recipe.encoder, model_folder(recipe.encoder))
    shards = job.workspace.scratch / "examples"
    ordered = matched(examples).orderBy(job.shuffled("training order", "sentence_id"))
    ordered.select("text", "side", "internationality").write.mode("overwrite").parquet(str(shards))
    sizes = counts_by(job.spark.read.parquet(str(shards)), "side")
    steps = training_steps(sum(sizes.values()), recipe.training)
    labelled = _labelled(job) if recipe.with_ngrams else None
    with metered(job.workspace, "training", steps * recipe.training.batch_size, "sentences") as meter:
        seed, runtime = job.settings.seed, job.settings.runtime
        assignment = Assignment(recipe, shards, folder, steps, side_weights(sizes), seed, runtime, meter, labelled)
        if resumed := _distribute(distributor, assignment):
            log.info("  training: went on from the checkpoint at step %s of %s", resumed, steps)


def _labelled(job: Job) -> Location:
    folder, sentences = job.workspace.scratch / "labelled", subset.judged(job, job.tables.read("sentences"))
    rows = sample(job, sentences, "train").union(sample(job, sentences, "validation"))
    rows.select("split", "author_id", "text", "is_target").write.mode("overwrite").parquet(str(folder))
    return folder


def side_weights(sizes: dict[str, int]) -> tuple[float, float]:
    target, reference = (sum(sizes.values()) / 2 / sizes[side] for side in SIDES)
    return target, reference


def training_steps(examples: int, training: Training) -> int:
    per_epoch = math.ceil(examples / training.batch_size)
    return max(math.ceil(training.epochs * per_epoch), min(training.min_steps, MAX_EPOCHS_FOR_MIN_STEPS * per_epoch))


def _run_rank(assignment: Assignment) -> int:
    from isogloss.pipeline.training.rank import run_rank

    return run_rank(assignment)


def _distribute(distributor: Distributor, assignment: Assignment) -> int:
    # The ranks' output arrives on standard output, and holds the only word on why one failed.
    output = io.StringIO()
    try:
        with redirect_stdout(output):
            resumed = distributor.run(_run_rank, assignment)
    except RuntimeError as error:
        raise RuntimeError(f"Training failed. Its output ends with:\n{output.getvalue()[-6000:]}") from error
    log.debug("%s", output.getvalue())
    return int(resumed or 0)
