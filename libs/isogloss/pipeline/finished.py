"""A finished workspace, opened under the settings that made it."""

from collections.abc import Sequence

from isogloss.config.loading import load_settings
from isogloss.pipeline.spark.session import find_workspace
from isogloss.pipeline.stage import Job
from isogloss.results import Results


def open_finished(location: str, overrides: Sequence[str]) -> tuple[Job, list[str]]:
    """Also those settings as overrides, with the given ones last."""
    study = Results.at(find_workspace(location, load_settings(overrides=overrides)).root).require_scores()
    return job_of(study, overrides), [*study.overrides, *overrides]


def job_of(study: Results, overrides: Sequence[str]) -> Job:
    settings = study.settings(overrides)
    workspace = find_workspace(str(study.root), settings)
    return Job.on(workspace, settings)
