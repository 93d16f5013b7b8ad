"""Random rows of a finished workspace, for the benchmarks."""

from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from isogloss.attribution.budget import Allocation, Span
from isogloss.pipeline.counting.runs import tokenized
from isogloss.pipeline.stage import Job
from isogloss.pipeline.stages.scores import candidates, scoring


def sampled_posts(job: Job, count: int) -> DataFrame:
    """Random posts of the two sides, in the shape of a labelled file."""
    sides = job.tables.read("authors").where(F.col("side").isNotNull()).select("author_id", "side")
    posts = job.tables.read("comments").where("not is_bot").join(sides, "author_id", "inner")
    chosen = posts.orderBy(job.shuffled("benchmark", "id")).limit(count)
    return chosen.select("id", F.col("author_id").alias("author"), "parent_id", "subreddit", "body", "side")


def sampled_texts(job: Job, count: int) -> list[str]:
    chosen = job.tables.read("sentences").orderBy(job.shuffled("benchmark", "sentence_id")).limit(count)
    return [row.text for row in chosen.collect()]


def sampled_spans(job: Job, most: int) -> tuple[list[Span], int]:
    """What there is to score in that many sentences, and how many there are to choose from."""
    phrases, sentences = job.tables.read("phrases"), job.tables.read("sentences")
    if job.settings.phrases.candidates == "kept":
        sentences = sentences.join(phrases, "sentence_id", "semi")
    chosen = sentences.orderBy(job.shuffled("benchmark", "sentence_id")).limit(most)
    # Joined here, since a copy of the text beside each phrase would not fit in Spark's driver.
    texts = {row.sentence_id: (row.author_id, row.sentence_id, row.text) for row in chosen.collect()}
    found = candidates.spans(job, job.tables.read("expression_scores"), phrases, tokenized(chosen))
    places = found.select(*scoring.PLACE, "expression").toArrow()
    rows = sorted(zip(*(column.to_pylist() for column in places.columns), strict=True))
    spans = [Span(expression, *texts[sentence], start, end) for sentence, start, end, expression in rows]
    return spans, sentences.count()


def scored_expressions(job: Job) -> DataFrame:
    """With `occurrences`, `q_value` and `is_at_an_end`."""
    table = job.tables.read("expression_scores").select("expression", "occurrences", "q_value")
    return candidates.with_ends(table, job.tables.read_or_empty("expression_counts"))


def allocations(job: Job) -> list[Allocation]:
    """All that the run scored."""
    expressions, sentences = scored_expressions(job), tokenized(job.tables.read("sentences"))
    spans = candidates.spans(job, expressions, job.tables.read("phrases"), sentences)
    return list(map(scoring.allocation_of, scoring.allocations(job, spans, expressions).toArrow().to_pylist()))
