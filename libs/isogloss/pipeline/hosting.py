"""A run inside a user's process: on their Spark if they have one, and from their DataFrame if they give one."""

import re
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import pandas as pd
from pyspark.sql import DataFrame, SparkSession

from isogloss.errors import UserError
from isogloss.pipeline.spark.session import guest_session
from isogloss.workspace import access, delta
from isogloss.workspace.folder import Workspace
from isogloss.workspace.storage import make_folder, remove

FRAME_PREFIX = "frame-"


@contextmanager
def borrowed_spark(given: SparkSession | None, data: Any) -> Iterator[SparkSession | None]:
    """None where the user has no session. One that the run then starts is stopped after it."""
    host = given or (data.sparkSession if isinstance(data, DataFrame) else SparkSession.getActiveSession())
    try:
        yield host and guest_session(host)
    finally:
        if host is None and (own := SparkSession.getActiveSession()):
            own.stop()


@contextmanager
def as_files(frame: Any, workspace: Workspace) -> Iterator[str]:
    """A folder of Parquet with the frame's rows. It holds users' names, so it lasts only until ingest has read it."""
    access.check_usable(workspace)
    state = delta.state_of(workspace.table("comments"))
    if any(not re.search(rf"/{FRAME_PREFIX}\w+/", name) for name in (state.origin.sources if state else ())):
        raise UserError(f"{workspace.root} has posts from files, which a DataFrame would replace. Change out=.")
    folder = workspace.scratch / f"{FRAME_PREFIX}{uuid.uuid4().hex}"
    try:
        if isinstance(frame, DataFrame):
            frame.write.parquet(str(folder))
        else:
            rows = _as_pandas(frame)
            make_folder(folder)
            with (folder / "rows.parquet").open("wb") as file:
                rows.to_parquet(file, index=False)
        yield str(folder)
    finally:
        remove(folder)


def _as_pandas(frame: Any) -> pd.DataFrame:
    """A column of Python objects may mix types, which Parquet cannot."""
    frame = frame.collect() if hasattr(frame, "collect_schema") and hasattr(frame, "collect") else frame
    frame = frame.to_pandas() if hasattr(frame, "to_pandas") else frame
    if not isinstance(frame, pd.DataFrame):
        raise UserError(f"The data is a {type(frame).__name__}. Give a pandas, Polars or Spark DataFrame, or paths.")
    frame = frame.reset_index(drop=not any(frame.index.names)).rename(columns=str)
    if frame.empty or frame.columns.has_duplicates:
        raise UserError("The DataFrame has no rows." if frame.empty else "The DataFrame has two columns of one name.")
    return frame.astype(dict.fromkeys(frame.select_dtypes(["object", "category"]).columns, "string"))
