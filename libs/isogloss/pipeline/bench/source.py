"""A finished workspace as the source of a benchmark's text, models and settings."""

from typing import TYPE_CHECKING

from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from isogloss.attribution.budget import Span
from isogloss.pipeline.stage import Job
from isogloss.pipeline.stages import classifier, scores
from isogloss.storage import local_folder

if TYPE_CHECKING:
    from isogloss.bench.material import Material

# A benchmark runs in one process, so a larger study is sampled.
MAX_SENTENCES = 100_000
MODEL_STAGES = ("filter", "classifier", "phrases", "scores")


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
