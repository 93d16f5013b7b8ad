"""Models on the executors, each loaded once a worker. Only executors import this."""

import gc
from functools import lru_cache
from typing import Any

import torch

from isogloss.attribution.budget import Options
from isogloss.attribution.patterns import Sampler
from isogloss.attribution.soc import load_sampler
from isogloss.config.sections import Runtime
from isogloss.models.classifier import SentenceClassifier
from isogloss.models.device import Hardware, choose_hardware
from isogloss.models.embedding import Embedder, SpanEncoder
from isogloss.models.entailment import Entailment
from isogloss.models.inference import Predictor
from isogloss.pipeline.spark.gpus import seats
from isogloss.pipeline.spark.shards import shard_rows
from isogloss.pipeline.training.distributor import assigned_gpus
from isogloss.workspace.storage import Location, local_folder, stamp_of


def task_hardware(runtime: Runtime) -> Hardware:
    """On the GPU that a cluster has assigned to the task or, in local mode, that of this worker's seat."""
    gpu = next(iter(assigned_gpus()), None) or seats.take(_unload) or 0
    hardware = choose_hardware(runtime.precision, gpu, runtime.device)
    if hardware.device.type == "cuda":
        # Libraries that name no device would otherwise take memory on the first.
        torch.cuda.set_device(hardware.device)
    return hardware


def _unload() -> None:
    for loader in (_predictor, _parser, _sampler, _span_encoder):
        loader.cache_clear()
    gc.collect()
    torch.cuda.empty_cache()


@lru_cache(maxsize=1)
def _predictor(folder: Location, stamp: str, hardware: Hardware, batch_tokens: int | None) -> Predictor:
    return Predictor(SentenceClassifier.load(local_folder(folder)), hardware, batch_tokens)


def predictor(folder: Location, runtime: Runtime, batch_tokens: int | None = None) -> Predictor:
    # A worker outlives its stage, and the parser is large.
    _parser.cache_clear()
    _span_encoder.cache_clear()
    return _predictor(folder, stamp_of(folder), task_hardware(runtime), batch_tokens)


@lru_cache(maxsize=1)
def _parser(name: str, hardware: Hardware) -> Any:
    from isogloss.phrases.parser import Parser

    return Parser.load(name, hardware)


def parser(name: str, runtime: Runtime) -> Any:
    return _parser(name, task_hardware(runtime))


@lru_cache(maxsize=1)
def _sampler(options: Options, hardware: Hardware, bigrams: "Location | None") -> Sampler | None:
    counts = {row["expression"]: row["uses"] for row in shard_rows(bigrams)} if bigrams else {}
    return load_sampler(options, hardware, counts)


def sampler(options: Options, runtime: Runtime, bigrams: "Location | None") -> Sampler | None:
    """`bigrams` is a folder of the counts that such a sampler needs. Its name is never used again."""
    return _sampler(options, task_hardware(runtime), bigrams)


_span_encoder = lru_cache(maxsize=1)(SpanEncoder)


def span_encoder(name: str, runtime: Runtime, share_of_layers: float = 1) -> SpanEncoder:
    return _span_encoder(name, task_hardware(runtime), share_of_layers)


def entailment(name: str, runtime: Runtime) -> Entailment:
    _span_encoder.cache_clear()
    return Entailment(name, task_hardware(runtime))


def embedder(name: str) -> Embedder:
    """In fp32, so that no spelling hangs on rounding. Its texts are a few words each."""
    return Embedder(name, Hardware(torch.device("cpu"), torch.float32))
