"""Submitted to a cluster with pretend GPUs. Prints the devices that ranks and inference tasks choose."""

import json
import os
from unittest.mock import patch

from pyspark import TaskContext

from isogloss.config.loading import load_settings
from isogloss.errors import UserError
from isogloss.pipeline.spark.session import start_spark
from isogloss.pipeline.training import distributor

settings = load_settings(overrides=["runtime.precision=fp32"])


def rank():
    from torch import distributed

    from isogloss.pipeline.training.rank import rank_hardware

    with patch("torch.cuda.is_available", lambda: True):
        own = [os.environ["CUDA_VISIBLE_DEVICES"], str(rank_hardware("fp32").device)]
    distributed.init_process_group("gloo")
    everyones = [None, None]
    distributed.all_gather_object(everyones, own)
    return everyones


def task(_):
    from isogloss.pipeline.spark.worker_models import task_hardware

    (assigned,) = TaskContext.get().resources()["gpu"].addresses
    with patch("torch.cuda.is_available", lambda: True):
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
