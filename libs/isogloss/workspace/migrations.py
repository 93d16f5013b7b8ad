"""From format 1, which had no marker, no stored settings and no manifests, to format 2.

Its tables need no step here: a column that a table lacks reads as null until the table is next written.
"""

import json
import re
from pathlib import Path
from typing import Any

from isogloss.config.sections import SIDES
from isogloss.workspace import delta
from isogloss.workspace.folder import Workspace
from isogloss.workspace.formats import FORMAT_PROPERTY
from isogloss.workspace.marker import marker_text
from isogloss.workspace.model_folders import ABLATION, MODEL_NAME
from isogloss.workspace.schemas import SCHEMAS
from isogloss.workspace.storage import (
    MANIFEST_FILE,
    OWN_PREFIX,
    entries,
    named,
    remove,
    stamp_of,
    text_of,
    write_manifest,
    write_text,
)

# All that format 1 put in a model's folder.
MODEL_FILES = (
    r"((generation_|tokenizer_)?config|tokenizer|special_tokens_map|added_tokens|vocab|head|facts|gan|words)\.json"
    r"|(model|gan|vae|head)\.safetensors|(vocab|merges)\.txt|head\.pt|model\.joblib|(pytorch|benepar)_model\.bin"
    r"|(spiece|sentencepiece\.bpe)\.model"
)
SHELVES = ("filter", "classifier", ABLATION, "counterfactuals")
# The keys of `runs.settings` that no settings file has.
SELECTION, CONTROL_COLUMNS = "groups.selection", "groups.control_columns"
# Settings that format 1 lacked, with the values under which a run does what it did.
FORMAT_1_METHOD = {
    **dict.fromkeys(["filter.layers", "filter.embedding_rate", "classifier.embedding_rate", "scoring.middle_budget"]),
    "filter.max_sentences": None,
    "classifier.with_ngrams": False,
    "groups.control": "none",
    "phrases.candidates": "kept",
}
FORMAT_1_ENCODER = "sentence-transformers/all-MiniLM-L6-v2"
# Those of its defaults that have changed.
FORMAT_1_DEFAULTS = {
    "filter.learning_rate": 1.5e-4,
    "filter.binary_share": 0.5,
    "classifier.epochs": 1,
    "scoring.min_count": 10,
    "scoring.sampler": "distilbert/distilbert-base-uncased",
}


def has_own_tables(workspace: Workspace) -> bool:
    names = (name for name in workspace.table_names() if name in SCHEMAS)
    return any(FORMAT_PROPERTY in delta.properties(workspace.table(name)) for name in names)


def migrate(workspace: Workspace) -> None:
    """The marker comes last, so a migration that is cut short is done again."""
    shelves = [workspace.models / shelf for shelf in SHELVES]
    models = [folder for shelf in shelves for folder in named(shelf, MODEL_NAME)]
    for folder in [*models, *filter(stamp_of, entries(workspace.pretrained))]:
        if not (folder / MANIFEST_FILE).exists():
            write_manifest(folder, (file.name for file in named(folder, MODEL_FILES)))
    # What killed runs left, under the names of that format. It may hold text, which no erasure would find.
    left = [workspace.root / f"{OWN_PREFIX}chunks", *named(workspace.report, r"index\.[0-9a-f]{32}")]
    for shelf in shelves:
        checkpoints = named(shelf, rf"{MODEL_NAME}\.training")
        left += [file for folder in checkpoints for file in named(folder, r"checkpoint\.[0-9a-f]{32}")]
    for path in left:
        remove(path)
    write_text(workspace.marker, marker_text(recorded_settings(workspace)))


def recorded_settings(workspace: Workspace) -> dict[str, Any] | None:
    """Put together from each stage's last row in `runs`, which has the keys that the stage depends on."""
    if not workspace.has_table("runs"):
        return None
    rows = sorted(delta.read(workspace.table("runs")).to_pylist(), key=lambda row: row["started_at"])
    failed = {row["run_id"] for row in rows if row["status"] != "done"}
    # A good run builds on what failed ones finished before it. Those that failed after the last good one were slips.
    last = max((at for at, row in enumerate(rows) if row["run_id"] not in failed), default=len(rows))
    rows = [row for row in rows[: last + 1] if row["status"] == "done"]
    flat: dict[str, Any] = {}
    for row in rows:
        used = json.loads(row["settings"])
        if SELECTION in used:
            used |= _groups(used.pop(SELECTION), json.loads(row["inputs"]))
        flat |= {key: value for key, value in used.items() if key != CONTROL_COLUMNS}
    study = json.loads(text_of(workspace.study_file) or "{}")
    # There the folders of the user's own models have their full paths.
    paths = {key: value for key, value in study.get("settings", {}).items() if re.search("encoder|sampler", key)}
    settings: dict[str, Any] = {}
    for key, value in flat.items():
        _put(settings, key, value)
    _settle_method(settings)
    for key, path in paths.items():
        section, name = key.split(".")
        if path and Path(str(settings.get(section, {}).get(name))).name == Path(path).name:
            settings[section][name] = path
    for side in SIDES:
        if side in settings.get("groups", {}) and study and _sides_are_the_studys(workspace, study):
            settings["groups"][side]["name"] = study["names"][side]
    return settings or None


def _settle_method(settings: dict[str, Any]) -> None:
    """A study on the default encoder follows the defaults. One on another keeps the method that it was set up for."""
    if settings.get("filter", {}).get("encoder", FORMAT_1_ENCODER) != FORMAT_1_ENCODER:
        for key, value in FORMAT_1_METHOD.items():
            _put(settings, key, value)
        return
    for key, value in FORMAT_1_DEFAULTS.items():
        section, name = key.split(".")
        if settings.get(section, {}).get(name) == value:
            del settings[section][name]


def _groups(selection: list[Any], inputs: dict[str, Any]) -> dict[str, Any]:
    by, column, subreddits, values = selection
    # The shipped rules, and then the user's.
    rules = [name for name in inputs["files"] if name.lower().endswith((".yaml", ".yml"))][1:]
    groups = {"by": by, "column": column, "subreddits": subreddits, "flair_rules": next(iter(rules), None)}
    groups |= {f"{side}.values": own for side, own in zip(SIDES, values, strict=False)}
    return {f"groups.{key}": value for key, value in groups.items()}


def _sides_are_the_studys(workspace: Workspace, study: dict[str, Any]) -> bool:
    state = delta.state_of(workspace.table("authors"))
    return state is not None and state.origin.fingerprint == study["makings"]["authors"][0]


def _put(settings: dict[str, Any], dotted_key: str, value: Any) -> None:
    *sections, last = dotted_key.split(".")
    for section in sections:
        settings = settings.setdefault(section, {})
    settings[last] = value
