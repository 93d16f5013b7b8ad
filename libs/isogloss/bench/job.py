"""`bench job`: the whole job's CPU time, in plain passes of an encoder through the corpus."""

import time
from collections.abc import Sequence
from tempfile import TemporaryDirectory
from typing import Any

from isogloss.bench.processes import Usage, apart
from isogloss.config.loading import load_settings
from isogloss.config.sections import Settings
from isogloss.demo.generator import cached_dump
from isogloss.errors import UserError
from isogloss.models.hub import model_folder
from isogloss.pipeline import samples
from isogloss.pipeline.runner import run_pipeline, with_inputs
from isogloss.pipeline.spark.session import find_workspace
from isogloss.pipeline.stage import Job
from isogloss.workspace.settings import settings_for

# The unit stays the same whatever the settings are.
ENCODER = "sentence-transformers/all-MiniLM-L6-v2"
SAMPLE = 4000
BATCH = 32


def run(location: str | None, overrides: Sequence[str], sample: int | None = None) -> dict[str, Any]:
    """The workspace's files are run afresh, in fp32, into a folder that is then deleted."""
    overrides = ["runtime.precision=fp32", *overrides]
    settings, inputs = _study(location, overrides) if location else _demo(overrides)
    with TemporaryDirectory() as folder:
        counts = apart(_job, inputs, f"{folder}/counts", settings, "counts", sample or SAMPLE)
        # On both sides of the job, so that a machine whose speed drifts favours neither.
        before = apart(_plain_seconds, counts["texts"])
        whole = apart(_job, inputs, f"{folder}/whole", settings, "scores", 0)
        one_pass = (before + apart(_plain_seconds, counts["texts"])) / 2 * counts["sentences"] / len(counts["texts"])
    return {
        "text": "the workspace's" if location else "generated",
        "precision": settings.runtime.precision,
        "sentences": whole["sentences"],
        "expressions": whole["expressions"],
        "pass_timed_on": len(counts["texts"]),
        "pass_cpu_seconds": one_pass,
        "cpu_seconds": whole["cpu_seconds"],
        "seconds": whole["seconds"],
        "passes": whole["cpu_seconds"] / one_pass,
        "counts_cpu_seconds": counts["cpu_seconds"],
        "counts_passes": counts["cpu_seconds"] / one_pass,
        **{f"{kind}_mb": max(peak, counts["peak_mb"][kind]) for kind, peak in whole["peak_mb"].items()},
        **{f"{stage}_seconds": seconds for stage, seconds in whole["stages"].items()},
    }


def _demo(overrides: Sequence[str]) -> tuple[Settings, list[str]]:
    settings = load_settings("demo", overrides)
    return settings, [str(cached_dump(settings.seed))]


def _study(location: str, overrides: Sequence[str]) -> tuple[Settings, list[str]]:
    workspace = find_workspace(location, load_settings(overrides=[o for o in overrides if o.startswith("spark")]))
    if not workspace.has_table("comments"):
        raise UserError(f"{workspace.root} holds no run. Give the --out folder of one.")
    if workspace.has_table("forgotten"):
        raise UserError("This benchmark would read again what the workspace has forgotten. Use another workspace.")
    own = settings_for(workspace, None, [])
    sources = with_inputs(Job.on(workspace, own)).inputs
    if not sources or any(source.size is None for source in sources) or workspace.has_table("crawled"):
        raise UserError(
            "This benchmark runs the workspace's input files again, so all its posts must be in such files."
        )
    return settings_for(workspace, None, overrides), [source.address for source in sources]


def _job(inputs: list[str], out: str, settings: Settings, until: str, sample: int) -> dict[str, Any]:
    with Usage() as usage:
        started = time.perf_counter()
        job = run_pipeline(inputs, out, settings, until)
        seconds = time.perf_counter() - started
    return {
        "cpu_seconds": usage.cpu_seconds,
        "seconds": seconds,
        "peak_mb": usage.peak_mb,
        "stages": {row.stage: row.seconds for row in job.tables.read("runs").orderBy("started_at").collect()},
        "sentences": job.tables.read("sentences").count(),
        "expressions": int(job.tables.origin("expression_scores").metrics.get("expressions", 0)),
        "texts": samples.sampled_texts(job, sample),
    }


def _plain_seconds(texts: list[str]) -> float:
    """transformers' own forward pass. On one thread it takes the least CPU time."""
    import torch
    from transformers import AutoModel, AutoTokenizer

    torch.set_num_threads(1)
    folder = model_folder(ENCODER)
    model, tokenizer = AutoModel.from_pretrained(folder, dtype=torch.float32), AutoTokenizer.from_pretrained(folder)
    ids = sorted(tokenizer(texts, truncation=True, max_length=128)["input_ids"], key=len)
    batches = [
        tokenizer.pad({"input_ids": ids[at : at + BATCH]}, return_tensors="pt") for at in range(0, len(ids), BATCH)
    ]
    with torch.inference_mode():
        model(**batches[0])
        started = time.process_time()
        for batch in batches:
            model(**batch)
        return time.process_time() - started
