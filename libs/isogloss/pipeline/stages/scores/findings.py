"""Sets each score among the evidence: who uses the expression, and what kind of thing it is."""

from collections.abc import Iterable, Iterator

import pyarrow as pa
from pyspark.sql import DataFrame, Window
from pyspark.sql import functions as F

from isogloss.corpus.grouping import Grouping
from isogloss.findings.evidence import LONGEST_COUNTED, SIGNIFICANCE
from isogloss.models.hub import model_folder
from isogloss.pipeline import usage
from isogloss.pipeline.spark.shipping import ship
from isogloss.pipeline.spark.tables import arrow_schema
from isogloss.pipeline.stage import Job, counts_by, looked_up
from isogloss.workspace.schemas import ddl

# A counterpart may be too rare for the table, so these words are counted as well.
MIN_VOCABULARY_COUNT = 3
MAX_VOCABULARY = 100_000
EXAMPLES = 3


def in_setting(job: Job, sentences: DataFrame, comments: DataFrame, authors: DataFrame) -> DataFrame:
    """Tokenized sentences, each with its country, subreddit and day."""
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
    return usage.tokenized(rows).select("author_id", "side", "country", "subreddit", "day", "words")


def describe(
    job: Job, scores: DataFrame, scored: DataFrame, sentences: DataFrame
) -> tuple[dict[str, DataFrame], dict[str, float]]:
    """The stage's tables and figures, from the expressions' `scores` and their `scored` occurrences."""
    sentences = sentences.persist()
    words = usage.vocabulary(sentences, MIN_VOCABULARY_COUNT, MAX_VOCABULARY)
    used = usage.uses(scores.select("expression").union(words), sentences).persist()
    listed = used.join(scores, "expression", "left_semi")
    counts = usage.by_side(used, sentences).join(usage.busiest_places(listed, sentences), "expression", "left")
    sequences = usage.frequent_sequences(sentences, job.settings.scoring.min_count, LONGEST_COUNTED)
    table = _annotated(job, counts.join(scores, "expression", "full"), sequences).persist()
    tables = {
        "expression_usage": usage.by_country(listed, sentences),
        "expression_examples": _examples(scored, scores),
        "expression_scores": table,
    }
    significant = table.where(F.col("q_value") < SIGNIFICANCE).count()
    return tables, {"frequent word sequences": sequences, f"expressions with q under {SIGNIFICANCE}": significant}


def _annotated(job: Job, terms: DataFrame, sequences: int) -> DataFrame:
    """In one task, since every expression is set beside all others. They are far fewer than the sentences."""
    encoder, schema = job.settings.findings.encoder, arrow_schema(ddl("expression_scores"))
    ship(job, encoder, model_folder(encoder))

    def run(batches: Iterable[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
        from isogloss.findings.annotation import annotate

        rows = pa.Table.from_batches(list(batches)).to_pandas().set_index("expression").sort_index()
        found = annotate(rows, sequences, encoder).reset_index()
        yield from pa.Table.from_pandas(found, schema, preserve_index=False).to_batches()

    return terms.repartition(1).mapInArrow(run, ddl("expression_scores"))


def _examples(scored: DataFrame, scores: DataFrame) -> DataFrame:
    """From the strongest occurrence down to the median one."""
    rows = scored.join(scores.select("expression", F.signum("score").alias("direction")), "expression", "inner")
    own = Window.partitionBy("expression")
    strongest_first = own.orderBy(F.desc(F.col("score") * F.col("direction")), "sentence_id", "start_char")
    step = F.greatest(F.lit(1), F.floor(F.count("*").over(own) / (2 * (EXAMPLES - 1))))
    placed = rows.withColumn("steps", (F.row_number().over(strongest_first) - 1) / step)
    return placed.where(F.col("steps").isin(*range(EXAMPLES)))
