"""Sets each score among the evidence: who uses the expression, and what kind of thing it is."""

from functools import partial

import pandas as pd
from pyspark.sql import DataFrame, Window
from pyspark.sql import functions as F

from isogloss.corpus.grouping import Grouping
from isogloss.languages import language_of
from isogloss.languages.language import Language
from isogloss.pipeline.counting import usage
from isogloss.pipeline.counting.apriori import counted_runs
from isogloss.pipeline.counting.evidence import by_side, users
from isogloss.pipeline.spark.chunks import map_whole
from isogloss.pipeline.stage import Job, counts_by, looked_up
from isogloss.pipeline.training import subset
from isogloss.workspace.schemas import columns, ddl

EXAMPLES, AUTHORS_OF_A_COUNTERPART = 3, 3
EVIDENCE = "lean double, lean_error double, excess double, z_score double, is_name boolean, is_counted boolean"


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
    return rows.drop("comment_id", "split", "label")


def terms_of(job: Job, scores: DataFrame, evidence: DataFrame, used: DataFrame, sentences: DataFrame) -> DataFrame:
    """Every counted run, scored phrase and word that may be a counterpart, with its evidence."""
    rows = evidence
    # In a large corpus, such words are slips of the finger.
    if subset.drawn_share(job) == 1:
        rows = rows.unionByName(_rare_words(job, evidence, sentences), allowMissingColumns=True)
    rows = rows.drop("lean", "rank", "kind", "core").join(scores, "expression", "full")
    rows = rows.join(usage.busiest_places(used, sentences), "expression", "left")
    schema = ", ".join([*(f"{name} {kind}" for name, kind in rows.dtypes), EVIDENCE])
    return job.tables.saved(map_whole(rows, schema, partial(_with_evidence, language_of(job.settings.language))))


def _rare_words(job: Job, evidence: DataFrame, sentences: DataFrame) -> DataFrame:
    """Too rare to be listed, a word may still be what a side writes in place of a frequent one."""
    scoring = job.settings.scoring
    least = max(scoring.min_authors, AUTHORS_OF_A_COUNTERPART)
    words = counted_runs(sentences, [least], scoring.max_runs, job.tables).rows.select("expression")
    return by_side(job.tables.saved(words.join(evidence, "expression", "anti")), sentences).where(users() >= least)


def _with_evidence(language: Language, rows: pd.DataFrame) -> pd.DataFrame:
    from isogloss.findings.terms import with_evidence

    return with_evidence(rows, language).reset_index()


def annotated(job: Job, terms: DataFrame, pairs: DataFrame) -> DataFrame:
    """The table of scores."""
    listed = pairs.select(*columns("expression_pairs")).toArrow().to_pandas()
    annotate = partial(_annotated, listed, job.settings.findings.masked_model, language_of(job.settings.language))
    return job.tables.saved(map_whole(terms, ddl("expression_scores"), annotate))


def _annotated(pairs: pd.DataFrame, vectors: str, language: Language, terms: pd.DataFrame) -> pd.DataFrame:
    from isogloss.findings.annotation import annotate

    return annotate(terms.set_index("expression").sort_index(), pairs, vectors, language).reset_index()


def examples(scored: DataFrame, scores: DataFrame) -> DataFrame:
    """From the strongest occurrence down to the median one."""
    rows = scored.join(scores.select("expression", F.signum("score").alias("direction")), "expression", "inner")
    own = Window.partitionBy("expression")
    strongest_first = own.orderBy(F.desc(F.col("score") * F.col("direction")), "sentence_id", "start_char")
    step = F.greatest(F.lit(1), F.floor(F.count("*").over(own) / (2 * (EXAMPLES - 1))))
    placed = rows.withColumn("steps", (F.row_number().over(strongest_first) - 1) / step)
    return placed.where(F.col("steps").isin(*range(EXAMPLES)))
