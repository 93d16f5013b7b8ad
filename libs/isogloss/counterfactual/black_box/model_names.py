"""What the name of a user's classifier stands for. Importing this loads no model library."""

import importlib.util
import json
import os
import re
import sys
from pathlib import Path

from isogloss.errors import UserError
from isogloss.models.hub import model_folder, shipped_folder
from isogloss.workspace.storage import entries, local_folder, located, stamp_of

SKLEARN_FILE = "model.joblib"
OWN_HEAD_FILE = "head.json"
_CALLABLE = re.compile(r"[\w.]+:[\w.]+")


def module_file(name: str) -> Path | None:
    """For `module:callable`, the module's file. The current folder counts, as it does for `python -m`."""
    if not _CALLABLE.fullmatch(name):
        return None
    if os.getcwd() not in sys.path:
        sys.path.append(os.getcwd())
    module = name.partition(":")[0]
    try:
        found = importlib.util.find_spec(module)
    except (ImportError, ValueError):
        found = None
    if not (found and found.origin):
        raise UserError(f"There is no module '{module}' in this folder or on PYTHONPATH. Give it without .py.")
    return Path(found.origin)


def classifier_folder(name: str) -> Path:
    """Of a workspace's classifier, a saved model or a model on the hub."""
    if shipped := shipped_folder(name):
        return shipped
    if (models := located(name) / "models" / "classifier").is_dir():
        whole = [folder for folder in entries(models) if stamp_of(folder)]
        if len(whole) != 1:
            raise UserError(f"The run in {name} is unfinished. Run it as far as the classifier.")
        return local_folder(whole[0])
    if any(Path(name, file).is_file() for file in (SKLEARN_FILE, OWN_HEAD_FILE)):
        return Path(name)
    folder = Path(model_folder(name))
    kinds = json.loads((folder / "config.json").read_text(encoding="utf-8")).get("architectures") or []
    if not any(kind.endswith("SequenceClassification") for kind in kinds):
        # It would load all the same, under a random head.
        raise UserError(f"'{name}' is not a text classifier. Name one that has been fine-tuned.")
    return folder
