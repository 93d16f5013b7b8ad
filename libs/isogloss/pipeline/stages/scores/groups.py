"""Each country or value against all the others, since a side may be a mixture."""

from functools import partial, reduce

import pandas as pd
from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from isogloss.languages import language_of
from isogloss.languages.language import Language
from isogloss.pipeline.counting.evidence import by_group
from isogloss.pipeline.spark.chunks import map_whole
from isogloss.pipeline.stage import Job
from isogloss.progress import log
from isogloss.workspace.schemas import ddl

# Each group costs a tally of every occurrence.
MIN_AUTHORS, MOST_GROUPS = 20, 20


def ranked(job: Job, terms: DataFrame, sentences: DataFrame) -> DataFrame:
    """The scored expressions that lean to each group, by the counts alone, without the folded ones."""
    # An author may have written under several values, and is of their commonest.
    people = sentences.groupBy("author_id").agg(F.mode("country", deterministic=True).alias("country"))
    people = job.tables.saved(people)
    sentences = sentences.drop("country").join(people, "author_id", "inner")
    sizes = people.groupBy("country").agg(F.count("*").alias("authors")).dropna()
    largest = sizes.where(F.col("authors") >= MIN_AUTHORS).orderBy(F.desc("authors"), "country").collect()
    if len(largest) > MOST_GROUPS:
        log.info("  expression_groups has the %s largest of the %s groups.", MOST_GROUPS, len(largest))
    if not (groups := [group for group, _ in largest[:MOST_GROUPS]]):
        return job.tables.frame("expression_groups")
    counts = job.tables.saved(by_group(terms.where(F.col("score").isNotNull()), sentences, "country", groups))
    rank = partial(_ranked, language_of(job.settings.language))
    tables = (map_whole(counts.where(F.col("group") == group), ddl("expression_groups"), rank) for group in groups)
    return reduce(DataFrame.unionByName, tables)


def _ranked(language: Language, counts: pd.DataFrame) -> pd.DataFrame:
    from isogloss.findings.counted import annotate_counts

    table = annotate_counts(counts.set_index("expression").sort_index(), language)
    table = table[(table.lean > 0) & (table.core == table.index)]
    figures = {"rank": table["rank"].rank(), "authors": table.target_authors, "other_authors": table.reference_authors}
    return table.assign(**figures).reset_index()
