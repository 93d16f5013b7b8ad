"""Which expressions are scored, and on which of their occurrences."""

from typing import NamedTuple

from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from isogloss.attribution.budget import Span
from isogloss.listing import SIGNIFICANCE
from isogloss.pipeline.counting import evidence
from isogloss.pipeline.counting.runs import LONGEST_COUNTED, occurrences, run_of
from isogloss.pipeline.spark.columns import tokens
from isogloss.pipeline.stage import Job

# Of its occurrences in parsed sentences. The parser errs, and "in the" is a phrase now and then.
CONSTITUENT_SHARE = 1 / 3
# So many of the counts' list at each end get the full budget, and so does all that the evidence backs.
END = 500


class Candidates(NamedTuple):
    # With occurrences, authors, label, tagged_share and is_at_an_end.
    expressions: DataFrame
    # The evidence for all of them, and for every other counted run. Only those have a q_value.
    evidence: DataFrame


def find(job: Job, phrases: DataFrame, judged: DataFrame, sentences: DataFrame, counts: DataFrame) -> Candidates:
    """The sentences that were `judged` are tokenized, and tell whether they are `kept`."""
    scoring, saved = job.settings.scoring, job.tables.saved
    spans = phrases.join(judged.select("sentence_id", "author_id", "kept"), "sentence_id", "inner")
    parsed = spans.groupBy("expression").agg(
        F.count("*").alias("occurrences"),
        F.count_distinct("author_id").alias("authors"),
        F.mode("label", deterministic=True).alias("label"),
        F.avg(F.col("is_name").cast("double")).alias("tagged_share"),
        F.bool_or("kept").alias("is_kept"),
    )
    parsed = saved(parsed)
    if job.settings.phrases.candidates == "kept":
        chosen = parsed.where(evidence.is_frequent(scoring, F.col("occurrences"), F.col("authors")))
        all_evidence = saved(_with_uncounted(counts, saved(chosen.join(counts, "expression", "anti")), sentences))
    else:
        all_evidence = _with_uncounted(counts, saved(_longer(parsed, counts)), sentences)
        all_evidence = saved(all_evidence.where(evidence.is_frequent(scoring, evidence.uses(), evidence.users())))
        chosen = _counted(job, all_evidence, parsed, judged.join(phrases, "sentence_id", "semi"))
    chosen = chosen.select("expression", "occurrences", "authors", "label", "tagged_share")
    return Candidates(saved(with_ends(chosen, counts)), all_evidence)


def with_ends(expressions: DataFrame, counts: DataFrame) -> DataFrame:
    """Each with whether it `is_at_an_end` of the list, where users read. What was not counted may be."""
    is_middling = (F.col("q_value") >= SIGNIFICANCE) & F.col("rank").between(END + 1, counts.count() - END)
    middle = counts.where(is_middling).select("expression", F.lit(False).alias("is_at_an_end"))
    return expressions.join(middle, "expression", "left").fillna(True, "is_at_an_end")


def spans(job: Job, expressions: DataFrame, phrases: DataFrame, sentences: DataFrame) -> DataFrame:
    """The occurrences that a score is the mean over. The paper's way also gives phrases that are too rare."""
    if job.settings.phrases.candidates == "kept":
        found = phrases.join(sentences, "sentence_id", "inner")
        return found.withColumn("position", F.col("start_char")).select(*Span._fields, "position")
    return in_all(expressions, sentences)


def in_all(expressions: DataFrame, sentences: DataFrame) -> DataFrame:
    return occurrences(expressions, sentences).select(*Span._fields, "position")


def _with_uncounted(counts: DataFrame, uncounted: DataFrame, sentences: DataFrame) -> DataFrame:
    return counts.unionByName(evidence.by_side(uncounted, sentences), allowMissingColumns=True)


def _longer(parsed: DataFrame, counts: DataFrame) -> DataFrame:
    """Constituents of kept sentences that are too long to have been counted, and may be frequent."""
    words = tokens(F.col("expression"))
    longer = parsed.where(F.col("is_kept") & (F.size(words) > LONGEST_COUNTED))
    counted = counts.select(F.col("expression").alias("part"))
    for start in (F.lit(0), F.size(words) - LONGEST_COUNTED):
        part = run_of(words, start, LONGEST_COUNTED)
        # A run that ends in a mark is no expression, so it has no count to go by.
        longer = longer.join(counted, part == F.col("part"), "left")
        longer = longer.where(F.col("part").isNotNull() | part.rlike(r"^\p{P}|\p{P}$")).drop("part")
    return longer


def _counted(job: Job, runs: DataFrame, parsed: DataFrame, parsed_sentences: DataFrame) -> DataFrame:
    """Words, constituents, and runs that the evidence backs beyond what their parts explain."""
    size, phrases = F.size(tokens(F.col("expression"))), job.settings.phrases
    seen = occurrences(runs.join(parsed, "expression", "semi"), parsed_sentences).groupBy("expression").count()
    runs = runs.join(parsed, "expression", "left").join(seen, "expression", "left")
    is_phrase = F.col("occurrences") >= CONSTITUENT_SHARE * F.col("count")
    if phrases.method == "ngrams":
        is_phrase = size <= phrases.max_ngram
    chosen = runs.where((size == 1) | is_phrase | evidence.stands_out())
    return chosen.withColumns({"occurrences": evidence.uses(), "authors": evidence.users()})
