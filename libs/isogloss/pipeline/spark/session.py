"""The Spark session: local and quiet, unless spark-submit or the settings say otherwise."""

import logging
import os
import re
import signal
import sys
import threading
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import joblib
import platformdirs
import psutil
from py4j.protocol import Py4JJavaError
from pyspark import SparkConf, SparkContext
from pyspark.errors import PySparkException
from pyspark.sql import SparkSession

from isogloss.config.loading import CONF, read_yaml
from isogloss.config.sections import Settings
from isogloss.errors import UserError
from isogloss.models.hub import SHIPPED_MODELS
from isogloss.pipeline.spark.jars import delta_jars, find_java, s3_jars
from isogloss.progress import log
from isogloss.workspace.folder import Workspace
from isogloss.workspace.storage import s3

# Each core's worker holds its own copy of the models.
BYTES_PER_WORKER = 2 * 2**30
BYTES_FOR_DRIVER = 3 * 2**30
DELTA_EXTENSION = "io.delta.sql.DeltaSparkSessionExtension"
DEFAULTS = {
    "spark.app.name": "isogloss",
    # Noting the Python line behind every column costs several calls to the JVM each.
    "spark.python.sql.dataFrameDebugging.enabled": "false",
    # oneDNN, and torch's layer over it, each keep a kernel for 1,024 shapes. Parsing would pin half a gigabyte.
    "spark.executorEnv.ONEDNN_PRIMITIVE_CACHE_CAPACITY": "96",
    "spark.executorEnv.LRU_CACHE_CAPACITY": "96",
}
# In local mode. From this size on, the JVM's optimising compiler saves more time than it takes.
LARGE_INPUT_BYTES = 50 * 10**6
# At its usual thresholds it would spend its time on the planner, and not on the loops over rows.
OPTIMISING = (
    "-XX:ReservedCodeCacheSize=256m -XX:Tier4InvocationThreshold=200000 -XX:Tier4MinInvocationThreshold=50000 "
    "-XX:Tier4CompileThreshold=300000 -XX:Tier4BackEdgeThreshold=400000"
)
JAVA_OPTIONS = "spark.driver.extraJavaOptions"
SQL_SETTINGS = {
    "spark.sql.session.timeZone": "UTC",
    "spark.sql.parquet.outputTimestampType": "TIMESTAMP_MICROS",
    "spark.sql.execution.arrow.pyspark.enabled": "true",
    # Where a platform has turned them on, a post's old text would stay in a file that is still in use.
    "spark.databricks.delta.merge.deletionVectors.persistent": "false",
}
REQUIRED = SQL_SETTINGS | {"spark.sql.catalog.spark_catalog": "org.apache.spark.sql.delta.catalog.DeltaCatalog"}


def is_local(master: str | None) -> bool:
    return master is None or master.partition("[")[0] == "local"


def affordable_cores(bytes_per_worker: int) -> int:
    return max(1, min(joblib.cpu_count(), (psutil.virtual_memory().total - BYTES_FOR_DRIVER) // bytes_per_worker))


def find_workspace(location: str, settings: Settings) -> Workspace:
    """Before Spark starts, so that a wrong address or key is told of at once."""
    s3.export_properties(_submitted_properties() | settings.spark, location)
    return Workspace.at(location)


def start_spark(settings: Settings, workspace: Workspace | None = None, input_bytes: int = 0) -> SparkSession:
    """The `spark` settings overrule what spark-submit was given, and that overrules the defaults for local mode."""
    if running := SparkSession.getActiveSession():
        return running
    java, properties = find_java(), _submitted_properties() | settings.spark
    ivy_settings = properties.get("spark.jars.ivySettings")
    jars = [] if _submitted_with(DELTA_EXTENSION) else delta_jars(java, ivy_settings)
    if workspace and str(workspace.root).startswith(s3.SCHEMES):
        properties = s3.default_properties() | properties
        jars += [] if _submitted_with(s3.FILE_SYSTEM) else s3_jars(java, ivy_settings)
    _hand_to_submitted_jvm(jars)
    if is_local(properties.get("spark.master")):
        cores = settings.runtime.cores or affordable_cores(BYTES_PER_WORKER)
        sized = {"spark.master": f"local[{cores}]", "spark.sql.shuffle.partitions": str(cores)}
        # Spark would leave this empty folder wherever it is started.
        sized["spark.sql.warehouse.dir"] = str(platformdirs.user_cache_path("isogloss") / "warehouse")
        local = read_yaml(CONF / "spark-local.yaml")
        if input_bytes >= LARGE_INPUT_BYTES:
            local[JAVA_OPTIONS] = OPTIMISING + " -XX:+UseParallelGC" * (not _names_a_collector(properties))
        properties = sized | local | properties
    elif workspace:
        properties[f"spark.executorEnv.{SHIPPED_MODELS}"] = str(workspace.pretrained)
    added = {"spark.jars": [jar.as_uri() for jar in jars], "spark.sql.extensions": [DELTA_EXTENSION]}
    for key, own in added.items():
        properties[key] = ",".join(dict.fromkeys(filter(None, [*own, *properties.get(key, "").split(",")])))
    properties = DEFAULTS | properties | REQUIRED
    os.environ.setdefault("PYSPARK_PYTHON", sys.executable)
    if settings.runtime.device == "mps":
        # MPS lacks a few of the operations. Workers and ranks inherit this.
        os.environ.setdefault("PYTORCH_ENABLE_MPS_FALLBACK", "1")
    with _interrupts_left_alone():
        spark = _started(SparkSession.builder.config(map=properties))
    share_keys(spark, [workspace and workspace.root])
    return spark


def _names_a_collector(properties: dict[str, Any]) -> bool:
    """Java does not start with two."""
    return any(re.search(r"-XX:\+Use\w+GC\b", str(value)) for value in [*os.environ.values(), *properties.values()])


def guest_session(host: SparkSession) -> SparkSession:
    """On a user's Spark, with SQL settings of its own."""
    if type(host).__module__.startswith("pyspark.sql.connect"):
        raise UserError("This is a Spark Connect session, which has no SparkContext to train in. Use a classic one.")
    guest = host.newSession()
    if is_local(host.sparkContext.master):
        guest.conf.set("spark.sql.shuffle.partitions", str(host.sparkContext.defaultParallelism))
    for key, value in SQL_SETTINGS.items():
        guest.conf.set(key, value)
    try:
        guest.range(1, numPartitions=1).mapInArrow(_with_isogloss, "id bigint").collect()
    except (PySparkException, Py4JJavaError) as error:
        raise UserError(
            f"This Spark session's workers, which run {host.sparkContext.pythonExec}, cannot load isogloss. "
            f"Set PYSPARK_PYTHON to a Python that has it, such as {sys.executable}, before the session starts."
        ) from error
    return guest


def _with_isogloss(batches: Iterator[Any]) -> Iterator[Any]:
    """A worker finds this by its name, and so must have the package."""
    return batches


def share_keys(spark: SparkSession, locations: Iterable[object]) -> None:
    """Only if the workers need them. Files and roles are each machine's own, so only addresses and keys travel."""
    if any(str(location).startswith(s3.SCHEMES) for location in locations):
        names = [*s3.VARIABLES.values(), "AWS_ENDPOINT_URL_S3", "AWS_REGION", "AWS_EC2_METADATA_DISABLED"]
        # This goes with each task, and unlike spark.executorEnv into no page, log or pod's spec.
        spark.sparkContext.environment.update({name: os.environ[name] for name in names if name in os.environ})


def _started(builder: SparkSession.Builder) -> SparkSession:
    if log.isEnabledFor(logging.DEBUG):
        return builder.getOrCreate()
    try:
        with _children_silenced():
            return builder.getOrCreate()
    except (PySparkException, Py4JJavaError) as error:
        raise UserError("Spark did not start. Check the spark settings; -v shows its own message.") from error


def _submitted_jvm() -> Any:
    """Under spark-submit the JVM runs already."""
    if "PYSPARK_GATEWAY_PORT" not in os.environ:
        return None
    SparkContext._ensure_initialized()
    return SparkContext._jvm


def _submitted_properties() -> dict[str, Any]:
    return dict(SparkConf().getAll()) if _submitted_jvm() else {}


def _submitted_with(java_class: str) -> bool:
    jvm = _submitted_jvm()
    return jvm is not None and jvm.org.apache.spark.util.Utils.classIsLoadable(java_class)


def _hand_to_submitted_jvm(jars: list[Path]) -> None:
    if jvm := _submitted_jvm():
        for jar in jars:
            jvm.Thread.currentThread().getContextClassLoader().addURL(jvm.java.net.URL(jar.as_uri()))


@contextmanager
def _interrupts_left_alone() -> Iterator[None]:
    """Spark's handler of Ctrl-C calls the JVM from within the call that it cuts off, and fails with a long trace."""
    before = signal.getsignal(signal.SIGINT)
    yield
    if threading.current_thread() is threading.main_thread():
        signal.signal(signal.SIGINT, before)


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
