"""Finds where a stage's models will run, says so, and in local mode fits the workers to the GPUs' memory."""

import json
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from typing import NamedTuple

import psutil
import pyarrow as pa

from isogloss.config.sections import Runtime
from isogloss.errors import UserError
from isogloss.pipeline.spark.gpus import seats
from isogloss.pipeline.spark.session import is_local
from isogloss.pipeline.stage import Job
from isogloss.pipeline.training.distributor import assigned_gpus
from isogloss.progress import log


class Survey(NamedTuple):
    worker: str
    # Each device, with its precision.
    devices: list[str]
    # Of each GPU.
    free_bytes: list[int]
    # Why a GPU goes unused or, if there is no device, why the settings cannot be met.
    trouble: str | None


class Placement:
    """A worker does the looking: the driver loads no torch, and on a cluster it has no GPU."""

    def __init__(self) -> None:
        self._last: Survey | None = None

    def check_training(self, job: Job) -> None:
        gpus, ranks = len(self._survey(job).free_bytes), job.settings.runtime.training_processes
        if 0 < gpus < ranks:
            raise UserError(
                f"Training needs a GPU for each of its {ranks} ranks, and there are {gpus}. "
                "Lower runtime.training_processes."
            )

    @contextmanager
    def placed(self, job: Job, title: str) -> Iterator[Job]:
        """The job to run models with. The GPUs are free again after the block."""
        found, context, runtime = self._survey(job), job.spark.sparkContext, job.settings.runtime
        if not found.free_bytes:
            whose = "" if is_local(context.master) else ", going by one executor"
            log.info("  %s: models on %s%s", title, found.devices[0], whose)
            yield job
            return
        gpus = seats.allot(found.free_bytes, context.defaultParallelism)
        shares = (f"{count} on {found.devices[gpu]}" for gpu, count in Counter(gpus).items())
        log.info("  %s: workers with models: %s", title, "; ".join(shares))
        if len(gpus) < context.defaultParallelism:
            # More tasks would wait for a seat, and each new worker leaves half a gigabyte on the GPU.
            runtime = runtime.model_copy(update={"partitions": runtime.partitions or len(gpus)})
        with seats.offered(context, gpus):
            yield replace(job, settings=job.settings.model_copy(update={"runtime": runtime}))

    def _survey(self, job: Job) -> Survey:
        """Made anew only where free memory matters."""
        if self._last and not self._last.free_bytes:
            return self._last
        context = job.spark.sparkContext
        work = partial(_answered, partial(look, job.settings.runtime, is_local(context.master)))
        (answer,) = job.spark.range(1, numPartitions=1).mapInArrow(work, "survey string").collect()
        found = Survey(*json.loads(answer.survey))
        if found.free_bytes:
            seats.end_workers(context, [found.worker])
        if not found.devices:
            raise UserError(found.trouble)
        if found.trouble and not self._last:
            log.warning("A GPU goes unused. %s", found.trouble)
        self._last = found
        return found


def _answered(question: Callable[[], Survey], batches: Iterable[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
    for _ in batches:
        yield pa.record_batch({"survey": [json.dumps(question())]})


def look(runtime: Runtime, has_machine: bool) -> Survey:
    """In a task. `has_machine` tells that all the GPUs are this job's, and not only the task's own."""
    import torch

    from isogloss.models import device

    worker, choose = seats.worker_name(psutil.Process()), partial(device.choose_hardware, device=runtime.device)
    try:
        own = choose(runtime.precision, *assigned_gpus()[:1])
    except UserError as error:
        return Survey(worker, [], [], str(error))
    trouble = device.gpu_trouble() if runtime.device in ("auto", "cuda") else None
    if not (has_machine and own.device.type == "cuda"):
        return Survey(worker, [own.in_words()], [], trouble)
    gpus = [choose(runtime.precision, number) for number in range(len(device.usable_gpus()))]
    free_bytes = [torch.cuda.mem_get_info(gpu.device)[0] for gpu in gpus]
    return Survey(worker, [gpu.in_words() for gpu in gpus], free_bytes, trouble)
