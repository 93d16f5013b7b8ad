"""A run inside a user's process: on their Spark if they have one, and from their DataFrame if they give one."""

import re
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
from pyspark.errors import PySparkRuntimeError
from pyspark.sql import DataFrame, SparkSession

from isogloss.errors import UserError
from isogloss.pipeline.spark.session import guest_session
from isogloss.pipeline.training.distributor import local_trainings
from isogloss.workspace import access, delta
from isogloss.workspace.folder import Workspace
from isogloss.workspace.storage import OWN_PREFIX, locks, make_folder, remove


@contextmanager
def borrowed_spark(given: SparkSession | None, data: Any) -> Iterator[SparkSession | None]:
    """None where the user has no session. One that the run then starts is stopped after it."""
    before = _running()
    host = given or (data.sparkSession if isinstance(data, DataFrame) else before)
    try:
        guest = host and guest_session(host)
        with _stoppable(host):
            yield guest
    finally:
        if before:
            # Making a DataFrame makes its session the active one. That is how the guest became it.
            before.createDataFrame([], "id int")
        elif own := _running():
            own.stop()


@contextmanager
def _stoppable(host: SparkSession | None) -> Iterator[None]:
    """A run that loses its workspace's lease stops its own jobs and training, and none of the user's."""
    tag, others = f"isogloss-{uuid.uuid4().hex}", set(local_trainings())

    def stop() -> None:
        if host:
            host.sparkContext.cancelJobsWithTag(tag)
        elif own := _running():
            own.sparkContext.cancelAllJobs()
        for training in set(local_trainings()) - others:
            training.terminate()

    if host:
        host.sparkContext.addJobTag(tag)
    try:
        with locks.on_loss(stop):
            yield
    finally:
        if host:
            host.sparkContext.removeJobTag(tag)


def _running() -> SparkSession | None:
    """In this thread or another."""
    with suppress(PySparkRuntimeError):
        return SparkSession.active()
    return None


@contextmanager
def as_files(frame: Any, workspace: Workspace) -> Iterator[str]:
    """A folder of Parquet with the frame's rows. It holds users' names, so it lasts only until ingest has read it."""
    access.check_usable(workspace)
    access.check_no_open_erasure(workspace)
    state = delta.state_of(workspace.table("comments"))
    if any(f"/{OWN_PREFIX}" not in name for name in (state.origin.sources if state else ())):
        raise UserError(f"{workspace.root} has posts from files, which a DataFrame would replace. Change out=.")
    folder = workspace.scratch / uuid.uuid4().hex
    try:
        if isinstance(frame, DataFrame):
            frame.write.parquet(str(folder))
        else:
            rows = _as_arrow(frame)
            make_folder(folder)
            with (folder / "rows.parquet").open("wb") as file:
                pq.write_table(rows, file)
        yield str(folder)
    except UserError as error:
        raise UserError(re.sub(rf"{re.escape(str(folder))}\S*\.parquet", "The DataFrame", str(error))) from error
    finally:
        remove(folder)


def _as_arrow(frame: Any) -> pa.Table:
    if isinstance(frame, pd.DataFrame):
        levels = [name for name in frame.index.names if name is not None and name not in frame.columns]
        frame = frame.reset_index(levels) if levels else frame
        rows = pa.table([_column(values) for _, values in frame.items()], list(map(str, frame.columns)))
    elif hasattr(frame, "collect_schema"):
        rows = frame.lazy().collect().to_arrow()
    else:
        raise UserError(f"The data is a {type(frame).__name__}. Give a pandas, Polars or Spark DataFrame, or paths.")
    if len(set(rows.column_names)) < rows.num_columns:
        raise UserError("The DataFrame has two columns of one name. Rename one.")
    if not len(rows):
        raise UserError("The DataFrame has no rows.")
    return rows


def _column(values: pd.Series) -> pa.Array:
    """Python's objects may mix types, and hold half an emoji. Arrow's cannot."""
    try:
        return pa.array(values, from_pandas=True)
    except (pa.ArrowException, TypeError, OverflowError, UnicodeError):
        texts = values.astype(object).map(lambda value: str(value).encode(errors="replace").decode(), "ignore")
        return pa.array(texts, pa.string(), from_pandas=True)
