"""Random rows of a finished workspace, for the benchmarks."""

from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from isogloss.attribution.budget import Span
from isogloss.pipeline.stage import Job
from isogloss.pipeline.stages import scores


def sampled_posts(job: Job, count: int) -> DataFrame:
    """Random posts of the two sides, in the shape of a labelled file."""
    sides = job.tables.read("authors").where(F.col("side").isNotNull()).select("author_id", "side")
    posts = job.tables.read("comments").where("not is_bot").join(sides, "author_id", "inner")
    chosen = posts.orderBy(job.shuffled("benchmark", "id")).limit(count)
    return chosen.select("id", F.col("author_id").alias("author"), "parent_id", "subreddit", "body", "side")


def sampled_spans(job: Job, most: int) -> tuple[list[Span], int]:
    """The phrases of that many parsed sentences, and how many such sentences there are."""
    phrases, sentences = job.tables.read("phrases"), job.tables.read("sentences")
    parsed = sentences.join(phrases, "sentence_id", "left_semi")
    chosen = parsed.orderBy(job.shuffled("benchmark", "sentence_id")).limit(most)
    # Joined here, since a copy of the text beside each phrase would not fit in Spark's driver.
    texts = {row.sentence_id: (row.author_id, row.sentence_id, row.text) for row in chosen.collect()}
    places = phrases.join(chosen, "sentence_id", "left_semi").select(*scores.PLACE, "expression").toArrow()
    rows = sorted(zip(*(column.to_pylist() for column in places.columns), strict=True))
    spans = [Span(expression, *texts[sentence], start, end) for sentence, start, end, expression in rows]
    return spans, parsed.count()
