"""What to train, as the driver hands it to the ranks."""

from dataclasses import dataclass

from isogloss.config.sections import Runtime, Training
from isogloss.pipeline.spark.meter import Meter
from isogloss.workspace.storage import Location


@dataclass(frozen=True)
class Recipe:
    encoder: str
    training: Training
    # Whether `encoder` is a trained model of ours, whose head is taken over too.
    continues: bool = False
    layers: int | None = None
    use_internationality: bool = False
    alpha: float | None = None
    binary_share: float = 0
    most_hidden: float = 0
    # Whether a linear model is added at the end.
    with_ngrams: bool = False


@dataclass(frozen=True)
class Assignment:
    """All that a rank needs. It runs in a new interpreter, with no Spark session."""

    recipe: Recipe
    examples: Location
    folder: Location
    steps: int
    side_weights: tuple[float, float]
    seed: int
    runtime: Runtime
    meter: Meter
    # For the linear model: a folder of training and validation sentences.
    labelled: "Location | None" = None
