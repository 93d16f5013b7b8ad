"""Sets each score among the evidence: who uses the expression, and what kind of thing it is."""

from functools import partial

import pandas as pd
from pyspark.sql import DataFrame, Window
from pyspark.sql import functions as F

from isogloss.config.sections import Findings
from isogloss.corpus.grouping import Grouping
from isogloss.listing import SIGNIFICANCE
from isogloss.models.hub import model_folder
from isogloss.pipeline.counting import usage
from isogloss.pipeline.spark.chunks import map_whole
from isogloss.pipeline.spark.shipping import ship
from isogloss.pipeline.stage import Job, counts_by, looked_up
from isogloss.workspace.schemas import ddl

EXAMPLES = 3


def in_setting(job: Job, sentences: DataFrame, comments: DataFrame, authors: DataFrame) -> DataFrame:
    """Each sentence with its country, subreddit and day."""
    groups = job.settings.groups
    posts = comments.select(F.col("id").alias("comment_id"), "subreddit", F.to_date("created_at").alias("day"), "label")
    rows = sentences.join(posts, "comment_id", "left")
    if groups.by == "flair_country":
        rows = rows.join(authors.select("author_id", "country"), "author_id", "left")
    elif groups.by == "flair_pattern":
        rows = rows.withColumn("country", F.col("side"))
    else:
        grouping = Grouping(groups)
        values = {label: grouping.value_of_label(label) for label in counts_by(posts, "label")}
        rows = rows.withColumn("country", looked_up("label", values))
    return rows.select("sentence_id", "author_id", "side", "text", "kept", "country", "subreddit", "day")


def describe(
    job: Job, scores: DataFrame, scored: DataFrame, evidence: DataFrame, sentences: DataFrame
) -> tuple[dict[str, DataFrame], dict[str, float]]:
    """The stage's tables and figures, from the expressions' `scores` and their `scored` occurrences."""
    models = job.settings.findings
    for name in (models.encoder, models.word_vectors):
        ship(job, name, model_folder(name))
    used = usage.by_author_and_place(scores, sentences)
    terms = evidence.drop("lean", "rank", "kind", "core").join(scores, "expression", "full")
    terms = terms.join(usage.busiest_places(used, sentences), "expression", "left")
    table = map_whole(terms, ddl("expression_scores"), partial(_annotated, models)).persist()
    tables = {
        "expression_usage": usage.by_country(used, sentences),
        "expression_examples": _examples(scored, scores),
        "expression_scores": table,
    }
    return tables, {f"expressions with q under {SIGNIFICANCE}": table.where(F.col("q_value") < SIGNIFICANCE).count()}


def _annotated(models: Findings, terms: pd.DataFrame) -> pd.DataFrame:
    from isogloss.findings.annotation import annotate

    return annotate(terms.set_index("expression").sort_index(), models.encoder, models.word_vectors).reset_index()


def _examples(scored: DataFrame, scores: DataFrame) -> DataFrame:
    """From the strongest occurrence down to the median one."""
    rows = scored.join(scores.select("expression", F.signum("score").alias("direction")), "expression", "inner")
    own = Window.partitionBy("expression")
    strongest_first = own.orderBy(F.desc(F.col("score") * F.col("direction")), "sentence_id", "start_char")
    step = F.greatest(F.lit(1), F.floor(F.count("*").over(own) / (2 * (EXAMPLES - 1))))
    placed = rows.withColumn("steps", (F.row_number().over(strongest_first) - 1) / step)
    return placed.where(F.col("steps").isin(*range(EXAMPLES)))
