"""The Spark session: local and quiet unless told otherwise."""

import logging
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import joblib
import psutil
from py4j.protocol import Py4JJavaError
from pyspark.errors import PySparkException
from pyspark.sql import SparkSession

from isogloss.config import CONF, Settings, read_yaml
from isogloss.errors import UserError
from isogloss.pipeline.java import delta_jars, find_java
from isogloss.progress import log

# Each core's worker holds its own copy of the models.
BYTES_PER_WORKER = 2 * 2**30
BYTES_FOR_DRIVER = 3 * 2**30
REQUIRED = {
    "spark.sql.extensions": "io.delta.sql.DeltaSparkSessionExtension",
    "spark.sql.catalog.spark_catalog": "org.apache.spark.sql.delta.catalog.DeltaCatalog",
    "spark.sql.session.timeZone": "UTC",
    "spark.sql.parquet.outputTimestampType": "TIMESTAMP_MICROS",
    "spark.sql.execution.arrow.pyspark.enabled": "true",
}


def start_spark(settings: Settings) -> SparkSession:
    if running := SparkSession.getActiveSession():
        return running
    jars = delta_jars(find_java())
    affordable = (psutil.virtual_memory().total - BYTES_FOR_DRIVER) // BYTES_PER_WORKER
    cores = settings.runtime.cores or max(1, min(joblib.cpu_count(), affordable))
    properties: dict[str, Any] = {
        "spark.master": f"local[{cores}]",
        "spark.sql.shuffle.partitions": str(cores),
        **read_yaml(CONF / "spark-local.yaml"),
        **settings.spark,
        **REQUIRED,
        "spark.jars": ",".join(filter(None, [*(jar.as_uri() for jar in jars), settings.spark.get("spark.jars")])),
    }
    os.environ.setdefault("PYSPARK_PYTHON", sys.executable)
    builder = SparkSession.builder.appName("isogloss").config(map=properties)
    if log.isEnabledFor(logging.DEBUG):
        return builder.getOrCreate()
    try:
        with _children_silenced():
            return builder.getOrCreate()
    except (PySparkException, Py4JJavaError) as error:
        raise UserError("Spark did not start. Check the spark settings; -v shows its own message.") from error


@contextmanager
def _children_silenced() -> Iterator[None]:
    """Processes started meanwhile, the JVM and through it the workers, keep a standard error that goes nowhere."""
    sys.stderr.flush()
    original = os.dup(2)
    with open(os.devnull, "wb") as nowhere:
        os.dup2(nowhere.fileno(), 2)
    try:
        yield
    finally:
        os.dup2(original, 2)
        os.close(original)
