"""Submitted to a cluster with pretend GPUs. Prints the devices that ranks and inference tasks choose."""

import json
import os
import sys
from pathlib import Path

from pyspark import TaskContext, cloudpickle

from isogloss.config.loading import load_settings
from isogloss.errors import UserError
from isogloss.pipeline.spark.session import start_spark
from isogloss.pipeline.training import distributor

sys.path.append(str(Path(__file__).parents[1]))
import pretend_gpus
from pretend_gpus import T4, pretended

cloudpickle.register_pickle_by_value(pretend_gpus)
settings = load_settings(overrides=["runtime.precision=fp32"])


def rank():
    from torch import distributed

    from isogloss.pipeline.training.rank import rank_hardware

    with pretended(T4):
        own = [os.environ["CUDA_VISIBLE_DEVICES"], str(rank_hardware("fp32").device)]
    distributed.init_process_group("gloo")
    everyones = [None, None]
    distributed.all_gather_object(everyones, own)
    return everyones


def task(_):
    from isogloss.pipeline.spark.worker_models import task_hardware

    (assigned,) = TaskContext.get().resources()["gpu"].addresses
    with pretended(*[T4] * 6):
        return assigned, os.environ.get("CUDA_VISIBLE_DEVICES"), str(task_hardware(settings.runtime).device)


spark = start_spark(settings)
seen = {"ranks": distributor.Distributor(spark, 2).run(rank)}
schema = "assigned string, visible string, device string"


def tasks(batches):
    import pyarrow as pa

    for _ in batches:
        columns = [pa.array([value], pa.string()) for value in task(None)]
        yield pa.RecordBatch.from_arrays(columns, ["assigned", "visible", "device"])


seen["tasks"] = spark.range(8, numPartitions=8).mapInArrow(tasks, schema).collect()
try:
    distributor.Distributor(spark, 3)
except UserError as error:
    seen["refusal"] = str(error)
print("seen:", json.dumps(seen))
