"""Runs one benchmark, on a finished workspace or else on generated data."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Any

from isogloss.config.loading import load_settings
from isogloss.findings.intervals import t_interval
from isogloss.listing import SIGNIFICANCE
from isogloss.pipeline import samples
from isogloss.pipeline.finished import open_finished
from isogloss.pipeline.stage import Job
from isogloss.pipeline.stages import classifier
from isogloss.pipeline.stages.scores import scoring as scoring_stage
from isogloss.progress import progress
from isogloss.words import BIGRAMS
from isogloss.workspace.storage import local_folder

if TYPE_CHECKING:
    from isogloss.bench.material import Material

INGEST_BODIES = 50_000
# A benchmark runs in one process, so a larger study is sampled.
MAX_SENTENCES = 50_000


def ingest(location: str | None, overrides: Sequence[str], rows: int | None) -> dict[str, Any]:
    from isogloss.bench import ingest

    rows = rows or ingest.DEFAULT_ROWS
    if location and Path(location).is_file():
        return {"text": "the dump's"} | ingest.run(Path(location), rows)
    if location:
        job, _ = open_finished(location, overrides)
        bodies = [post.body for post in samples.sampled_posts(job, INGEST_BODIES).collect()]
        return {"text": "the workspace's, in generated rows"} | ingest.run(rows=rows, texts=bodies)
    return {"text": "generated"} | ingest.run(rows=rows)


def inference(location: str | None, overrides: Sequence[str], sentences: int | None) -> dict[str, Any]:
    from isogloss.bench import inference

    with TemporaryDirectory() as folder:
        return inference.run(_material(location, overrides, None, Path(folder)), sentences)


def scoring(
    location: str | None, overrides: Sequence[str], sentences: int | None, expressions: int, reference_draws: int
) -> dict[str, Any]:
    from isogloss.bench import scoring

    with TemporaryDirectory() as folder:
        material = _material(location, overrides, sentences, Path(folder))
        return scoring.run(material, expressions, reference_draws, progress, t_interval)


def _material(location: str | None, overrides: Sequence[str], sentences: int | None, folder: Path) -> "Material":
    from isogloss.bench.material import GENERATED_SENTENCES, generated

    if location:
        return _workspace_material(open_finished(location, overrides)[0], sentences or MAX_SENTENCES)
    settings = load_settings(overrides=overrides)
    material = generated(folder, sentences or GENERATED_SENTENCES)
    options, runtime = scoring_stage.options(settings), settings.runtime
    material.description["sampler"] = options.sampler
    return replace(material, options=options, precision=runtime.precision, batch_tokens=runtime.batch_tokens)


def _workspace_material(job: Job, most: int) -> "Material":
    from isogloss.bench.material import Material

    spans, sentences = samples.sampled_spans(job, most)
    sampled = f"a random {most:,} of " if sentences > most else ""
    settings, expressions = job.settings, samples.scored_expressions(job).toArrow().to_pandas()
    return Material(
        {
            "text": f"{sampled}the workspace's sentences",
            "classifier": "the workspace's",
            "sampler": settings.scoring.sampler,
        },
        spans,
        local_folder(job.model_behind(classifier.STAGE)),
        scoring_stage.options(settings),
        settings.runtime.precision,
        settings.runtime.batch_tokens,
        dict(map(tuple, scoring_stage.bigram_counts(job).collect())) if settings.scoring.sampler == BIGRAMS else {},
        frozenset(expressions.expression[~expressions.is_at_an_end]),
        frozenset(expressions.expression[expressions.q_value < SIGNIFICANCE]),
    )
