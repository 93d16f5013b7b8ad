"""A finished workspace as the source of a benchmark's text, models and settings."""

import json
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from isogloss.attribution.budget import Span
from isogloss.config import load_settings
from isogloss.errors import UserError
from isogloss.pipeline.session import find_workspace, start_spark
from isogloss.pipeline.stage import Job
from isogloss.pipeline.stages import classifier, scores
from isogloss.pipeline.tables import Tables
from isogloss.storage import local_folder

if TYPE_CHECKING:
    from isogloss.bench.material import Material

# A benchmark runs in one process, so a larger study is sampled.
MAX_SENTENCES = 100_000
MODEL_STAGES = ("filter", "classifier", "phrases", "scores")


def open_finished(location: str, overrides: Sequence[str]) -> tuple[Job, list[str]]:
    """The workspace under the settings that made it, and those settings as overrides, with the given ones last."""
    given = load_settings(overrides=overrides)
    workspace = find_workspace(location, given)
    if "expression_scores" not in workspace.table_names():
        raise UserError(f"{workspace.root} holds no finished run. Give the --out folder of one, or no folder.")
    spark = start_spark(given, workspace)
    tables = Tables(spark, workspace)
    tables.state("runs")
    done = tables.read("runs").where((F.col("status") == "done") & F.col("stage").isin("sentences", *MODEL_STAGES))
    used: dict[str, Any] = {}
    for run in done.orderBy("started_at").select("settings").collect():
        used |= json.loads(run.settings)
    recorded = [f"{key}={'null' if value is None else value}" for key, value in _flat(used).items()]
    changes = [*recorded, *overrides]
    return Job(spark, load_settings(overrides=changes), workspace, tables, []), changes


def _flat(settings: dict[str, Any]) -> dict[str, Any]:
    flat = {key: value for key, value in settings.items() if not isinstance(value, dict)}
    sections = {name: section for name, section in settings.items() if isinstance(section, dict)}
    return flat | {f"{name}.{key}": value for name, section in sections.items() for key, value in section.items()}


def material(job: Job, most: int) -> "Material":
    from isogloss.bench.material import Material

    phrases, sentences = job.tables.read("phrases"), job.tables.read("sentences")
    parsed = sentences.join(phrases, "sentence_id", "left_semi")
    chosen = parsed.orderBy(job.shuffled("benchmark", "sentence_id")).limit(most)
    # Joined here, since a copy of the text beside each phrase would not fit in Spark's driver.
    texts = {row.sentence_id: (row.author_id, row.sentence_id, row.text) for row in chosen.collect()}
    places = phrases.join(chosen, "sentence_id", "left_semi").select(*scores.PLACE, "expression").toArrow()
    rows = sorted(zip(*(column.to_pylist() for column in places.columns), strict=True))
    spans = [Span(expression, *texts[sentence], start, end) for sentence, start, end, expression in rows]
    sampled = f"a random {most:,} of " if parsed.count() > most else ""
    settings = job.settings
    return Material(
        {
            "text": f"{sampled}the workspace's kept sentences",
            "classifier": "the workspace's",
            "sampler": settings.scoring.sampler,
        },
        spans,
        local_folder(job.model_behind(classifier.STAGE)),
        scores.options(settings),
        settings.runtime.precision,
        settings.runtime.batch_tokens,
    )


def sampled_posts(job: Job, count: int) -> DataFrame:
    """Random posts of the two sides, in the shape of a labelled file."""
    sides = job.tables.read("authors").where(F.col("side").isNotNull()).select("author_id", "side")
    posts = job.tables.read("comments").where("not is_bot").join(sides, "author_id", "inner")
    chosen = posts.orderBy(job.shuffled("benchmark", "id")).limit(count)
    return chosen.select("id", F.col("author_id").alias("author"), "parent_id", "body", "side")
