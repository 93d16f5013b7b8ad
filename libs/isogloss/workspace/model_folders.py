"""The folders under `models/`. Others may stand beside them, and other files in them."""

from collections.abc import Collection

from isogloss.workspace.storage import Location, named, remove, remove_written, unfinished_in

# A digest of all that shapes the model. A second model of the same digest ends in -2.
MODEL_NAME = r"[0-9a-f]{16}(-2)?"
# In a model's folder, once text that it learned from has been forgotten.
STALE_FILE = "STALE"
# Under models/: the classifier that `evaluate` trains without the filter.
ABLATION = "no_filter"
CHECKPOINT_FILE = "checkpoint.pt"


def checkpoint_of(model: Location) -> Location:
    return model.with_suffix(".training") / CHECKPOINT_FILE


def remove_model(folder: Location) -> None:
    remove_written(folder, STALE_FILE, CHECKPOINT_FILE)


def remove_models(shelf: Location, keep: Collection[str | None] = ()) -> None:
    """Unfinished ones too."""
    for folder in named(shelf, rf"{MODEL_NAME}(\.training)?"):
        if folder.name not in keep:
            remove_model(folder)
    for folder in unfinished_in(shelf):
        remove(folder)
