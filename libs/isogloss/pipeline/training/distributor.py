"""Spark's TorchDistributor, with the checks and the tidiness that a shared cluster needs."""

import logging
import os
import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from typing import Any

import psutil
from pyspark import TaskContext
from pyspark.ml.torch.distributor import TorchDistributor
from pyspark.sql import SparkSession

from isogloss.errors import UserError
from isogloss.pipeline.spark.session import is_local
from isogloss.progress import log

VISIBLE_GPUS = "CUDA_VISIBLE_DEVICES"
LAUNCHER = "pyspark.ml.torch.torch_run_process_wrapper"
# Executors register close together, so after this long without a new one the cluster is taken as complete.
QUIET_SECONDS = 15
FIRST_EXECUTOR_SECONDS = 120


def assigned_gpus() -> list[int]:
    """This task's GPUs, numbered among the visible ones. Spark does not hide the others from it."""
    context = TaskContext.get()
    gpus = context.resources().get("gpu") if context else None
    return list(map(int, gpus.addresses)) if gpus else []


def local_trainings() -> Iterator[psutil.Process]:
    """The children of this process that run ranks. Each ends its ranks when it is terminated."""
    for child in psutil.Process().children():
        with suppress(psutil.Error):
            if LAUNCHER in child.cmdline():
                yield child


class Distributor(TorchDistributor):
    def __init__(self, spark: SparkSession, ranks: int) -> None:
        local = is_local(spark.sparkContext.master)
        # In local mode the ranks see the machine's GPUs without Spark's help.
        gpus = "0" if local else str(spark.conf.get("spark.task.resource.gpu.amount", "0"))
        if not gpus.isdecimal() or ranks % max(int(gpus), 1):
            raise UserError(
                f"Training needs whole GPUs, one for each of its {ranks} ranks, and a task has {gpus}. "
                "Set spark.task.resource.gpu.amount to 1."
            )
        super().__init__(ranks, local, use_gpu=int(gpus) > 0)
        self.logger.setLevel(logging.INFO if log.isEnabledFor(logging.DEBUG) else logging.ERROR)
        if not local:
            _check_slots(spark, self.num_tasks)

    def _get_spark_task_function(self, *arguments: Any, **options: Any) -> Callable[..., Any]:
        return partial(_on_assigned_gpus, super()._get_spark_task_function(*arguments, **options))


def _on_assigned_gpus(task: Callable[[Any], Iterator[Any]], batches: Any) -> Iterator[Any]:
    """TorchDistributor sets the variable only if it is unset, and leaves it to the worker's later tasks."""
    before = os.environ.pop(VISIBLE_GPUS, None)
    os.environ[VISIBLE_GPUS] = ",".join(before.split(",")[gpu] if before else str(gpu) for gpu in assigned_gpus())
    try:
        yield from task(batches)
    finally:
        del os.environ[VISIBLE_GPUS]
        if before is not None:
            os.environ[VISIBLE_GPUS] = before


def _check_slots(spark: SparkSession, tasks: int) -> None:
    """All ranks must run at once. Spark itself would try for ten minutes before saying so."""
    if str(spark.conf.get("spark.dynamicAllocation.enabled", "false")).lower() == "true":
        raise UserError("Training needs all its executors at once. Set spark.dynamicAllocation.enabled to false.")
    context: Any = spark.sparkContext
    cluster = context._jsc.sc()
    while (slots := cluster.maxNumConcurrentTasks(cluster.resourceProfileManager().defaultResourceProfile())) < tasks:
        if time.time() > _complete_at(context):
            raise UserError(
                f"Training needs {tasks} tasks to run at once, and the executors have room for {slots}. "
                "Lower runtime.training_processes, or add executors."
            )
        time.sleep(1)


def _complete_at(context: Any) -> float:
    listed = context._jsc.sc().statusStore().executorList(False)
    executors = [listed.apply(index) for index in range(listed.size())]
    joined = [executor.addTime().getTime() / 1000 for executor in executors if executor.id() != "driver"]
    return max(joined) + QUIET_SECONDS if joined else context.startTime / 1000 + FIRST_EXECUTOR_SECONDS
