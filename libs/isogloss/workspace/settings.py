"""The settings that a workspace remembers from one command to the next."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from isogloss.config.loading import load_settings
from isogloss.config.sections import Settings
from isogloss.workspace import access, migrations
from isogloss.workspace.folder import Workspace
from isogloss.workspace.marker import read_marker

# They may name a file or a folder, from the working directory.
PATH_KEYS = (
    *("groups.flair_rules", "filter.encoder", "classifier.encoder"),
    *("phrases.parser", "scoring.sampler", "findings.encoder", "findings.masked_model", "findings.entailment_model"),
)
# Spark's properties may hold keys, and the counterfactual benchmark is a job of its own.
NOT_REMEMBERED = {"spark", "counterfactuals"}


def remembered(workspace: Workspace) -> dict[str, Any] | None:
    access.reading(workspace)
    if marker := read_marker(workspace):
        return marker["settings"]
    return migrations.recorded_settings(workspace) if migrations.has_own_tables(workspace) else None


def settings_for(workspace: Workspace, config: str | None, overrides: Sequence[str]) -> Settings:
    """With no `config`, the overrides apply to the workspace's own settings."""
    own = None if config else remembered(workspace)
    settings = load_settings(config or "laptop", overrides, own)
    paths = {key: Path(name) for key in PATH_KEYS if (name := settings.get(key)) and name != "bundled"}
    anchored = [f"{key}={path.resolve()}" for key, path in paths.items() if path.exists()]
    return load_settings(config or "laptop", [*overrides, *anchored], own) if anchored else settings


def to_remember(settings: Settings) -> dict[str, Any]:
    return settings.model_dump(mode="json", exclude=NOT_REMEMBERED)
