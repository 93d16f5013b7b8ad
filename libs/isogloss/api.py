"""`isogloss.mine`: the whole job in one call."""

import json
import logging
import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, nullcontext
from typing import TYPE_CHECKING, Any, Literal

from isogloss.config.loading import load_settings
from isogloss.corpus.privacy import MaskingFormatter, mask_paths
from isogloss.errors import UserError
from isogloss.progress import log
from isogloss.study import Study
from isogloss.workspace.settings import settings_for

if TYPE_CHECKING:
    from pyspark.sql import SparkSession

Values = str | int | Sequence[str | int]


def mine(
    data: Any,
    *,
    text: str | None = None,
    group: str | None = None,
    target: Values | None = None,
    reference: Values | None = None,
    author: str | None = None,
    control: str | Sequence[str] | None = None,
    language: str | None = None,
    out: "str | os.PathLike[str]" = "isogloss-study",
    until: Literal["counts", "scores"] = "scores",
    config: "str | os.PathLike[str]" = "laptop",
    settings: Mapping[str, Any] | None = None,
    spark: "SparkSession | None" = None,
) -> Study:
    """Find the expressions that tell two groups' texts apart. A second call redoes only what has changed.

    Args:
        data: A pandas, Polars or Spark DataFrame with a text in each row, or one or more paths. A DataFrame replaces
            that of an earlier call, and files join those of earlier calls.
        text: The column of the text, unless it has a usual name.
        group: The column that says which group a text is of. Without it, `config` says how texts are grouped.
        target: The value or values of `group` that you ask about.
        reference: Those that they are set against.
        author: The column of the author, unless it has a usual name; or "none". Only a keyed hash of each is stored.
        control: One column or several to hold fixed, such as what a review is about.
        language: The ISO code of the texts' language, unless it is English.
        out: The workspace: a folder that is new, empty, or of an earlier call.
        until: "counts" gives a first list, with no model.
        config: A profile, or a file of settings.
        settings: Changes to those, by dotted key: `{"scoring.min_count": 10}`.
        spark: The session to work on. By default that of `data`, the active one, or else one for this call alone.

    Raises:
        UserError: For a mistake in the data or the arguments. It names the cause and the mend.
    """
    from isogloss.pipeline import hosting
    from isogloss.pipeline.runner import run_pipeline
    from isogloss.pipeline.spark.session import find_workspace

    if until not in ("counts", "scores"):
        raise UserError(f"until is '{until}', and must be counts or scores.")
    if group is not None and (target is None or reference is None):
        raise UserError(f"Give target= and reference=: the values of '{group}' that make each side.")
    given: dict[str, Any] = {
        "language": language,
        "input.text_column": text,
        "input.author_column": author,
        "groups.control": _listed(control),
    }
    given |= {} if group is None else {"groups.by": "column", "groups.column": group}
    given |= {"groups.target.values": _listed(target), "groups.reference.values": _listed(reference)}
    changes = {key: value for key, value in given.items() if value is not None} | dict(settings or {})
    overrides = [f"{key}={_as_typed(value)}" for key, value in changes.items()]
    workspace = find_workspace(os.fspath(out), load_settings(os.fspath(config), overrides))
    chosen, paths = settings_for(workspace, os.fspath(config), overrides), _paths(data)
    with (
        _names_masked(),
        _progress_shown(),
        hosting.borrowed_spark(spark, data) as session,
        nullcontext() if paths else hosting.as_files(data, workspace) as frame,
    ):
        run_pipeline([frame] if frame else paths, os.fspath(out), chosen, until, only=bool(frame), spark=session)
    return Study.at(workspace.root) if until == "scores" else Study.of_counts(workspace.root)


def _as_typed(value: Any) -> str:
    """As `--set` takes it."""
    return json.dumps(value, ensure_ascii=False) if isinstance(value, list | tuple | dict | None) else str(value)


def _listed(values: Values | None) -> Any:
    if values is None:
        return None
    return list(map(str, values)) if isinstance(values, Iterable) and not isinstance(values, str) else [str(values)]


def _paths(data: Any) -> list[str]:
    """Empty for a DataFrame."""
    given = data if isinstance(data, list | tuple) else [data]
    return list(map(os.fspath, given)) if all(isinstance(one, str | os.PathLike) for one in given) else []


@contextmanager
def _names_masked() -> Iterator[None]:
    """A file may be named after a user."""
    try:
        yield
    except UserError as error:
        raise UserError(mask_paths(str(error))) from None


@contextmanager
def _progress_shown() -> Iterator[None]:
    """On standard error, unless the user has set up logging."""
    if log.hasHandlers():
        yield
        return
    handler, level = logging.StreamHandler(), log.level
    handler.setFormatter(MaskingFormatter())
    log.addHandler(handler)
    log.setLevel(level or logging.INFO)
    try:
        yield
    finally:
        log.removeHandler(handler)
        log.setLevel(level)
