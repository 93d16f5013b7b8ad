"""Stage 7: the phrases of those sentences that the choice of candidates needs."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any

from pyspark.sql import DataFrame, Window
from pyspark.sql import functions as F

from isogloss.config.sections import Settings
from isogloss.errors import UserError
from isogloss.languages import language_of
from isogloss.phrases.locate import fetch_parser, parser_folder
from isogloss.pipeline.counting.evidence import uses, z_score
from isogloss.pipeline.counting.runs import LONGEST_COUNTED, occurrences, tokenized
from isogloss.pipeline.spark.chunks import Row, Work, map_chunks
from isogloss.pipeline.spark.shipping import ship
from isogloss.pipeline.stage import Job, Output, Stage, own_model_files
from isogloss.pipeline.stages.classifier import kept_sentences
from isogloss.pipeline.training import subset
from isogloss.workspace.schemas import ddl

SENTENCES_FOR_A_RUN = 2
SENTENCES_TO_CHOOSE_FROM = 30
PARSING = Work("finding phrases", "sentences", key=("sentence_id",), schema=ddl("phrases"), resumes=True)


def prepare(settings: Settings) -> list[Path]:
    if settings.phrases.method != "parser":
        return []
    if not language_of(settings.language).has_parser and settings.phrases.parser.startswith(("bundled", "benepar_en")):
        raise UserError(f"The parser '{settings.phrases.parser}' reads English only. Set phrases.method to counts.")
    fetch_parser(settings.phrases.parser)
    return own_model_files(str(parser_folder(settings.phrases.parser)))


def watches(job: Job) -> dict[str, Any]:
    """The paper's way needs no counts, and takes hours to repeat."""
    return job.identities("expression_counts") if job.settings.phrases.candidates == "counts" else {}


def build(job: Job, sentences: DataFrame, filtered: DataFrame) -> Output:
    if job.settings.phrases.method == "counts":
        summary = "Nothing is parsed: the phrases come from the counts."
        return Output({"phrases": job.tables.frame("phrases")}, {"phrases": 0, "sentences": 0}, summary=summary)
    if job.settings.phrases.method == "parser":
        for name, folder in fetch_parser(job.settings.phrases.parser).items():
            ship(job, name, folder)
    sentences = subset.judged(job, sentences)
    chosen = kept_sentences(sentences, filtered)
    if job.settings.phrases.candidates == "counts":
        chosen = sentences.join(job.tables.saved(_needed(job, sentences, filtered)), "sentence_id", "semi")
    phrases = map_chunks(job, chosen.select("sentence_id", "text"), PARSING, partial(phrase_rows, job.settings))
    count, parsed = phrases.agg(F.count("*"), F.count_distinct("sentence_id")).collect()[0]
    summary = f"{count:,} phrases in {parsed:,} sentences."
    return Output({"phrases": phrases}, {"phrases": count, "sentences": parsed}, summary=summary)


def _needed(job: Job, sentences: DataFrame, filtered: DataFrame) -> DataFrame:
    """A few short sentences for each counted run, as far as the limit allows. Those that lean most come first."""
    most, counts = job.settings.phrases.max_sentences, job.tables.read("expression_counts")
    runs = counts.withColumn("priority", F.abs(z_score())).orderBy(F.desc("priority"), "expression").limit(most)
    runs = job.tables.saved(runs.select("expression", "priority", subset.expected_uses(job, uses()).alias("uses")))
    found = occurrences(runs, tokenized(sentences.join(filtered.select("sentence_id", "kept"), "sentence_id", "inner")))
    found = found.join(F.broadcast(runs), "expression", "inner")
    found = found.where(F.pmod(job.shuffled("parsing", "sentence_id"), F.col("uses")) < SENTENCES_TO_CHOOSE_FROM)
    # The longest runs may be parts of longer constituents, which are looked for in kept sentences.
    may_be_longer = (F.col("length") == LONGEST_COUNTED) & F.col("kept")
    order = Window.partitionBy("expression").orderBy(may_be_longer.desc(), "token_count", "sentence_id")
    chosen = found.withColumn("place", F.dense_rank().over(order)).where(F.col("place") <= SENTENCES_FOR_A_RUN)
    # A run's second sentence matters less than its first.
    merits = chosen.groupBy("sentence_id").agg(F.max(F.col("priority") / F.sqrt("place")).alias("merit"))
    return merits.orderBy(F.desc("merit"), "sentence_id").limit(most)


def phrase_rows(settings: Settings, rows: list[Row]) -> Iterator[Row]:
    from isogloss.phrases.spans import ngram_phrases, tree_phrases, with_cores
    from isogloss.pipeline.spark import worker_models

    texts = [row["text"] for row in rows]
    if settings.phrases.method == "parser":
        parser = worker_models.parser(settings.phrases.parser, settings.runtime)
        found = map(tree_phrases, texts, *parser.parse_texts(texts))
        if settings.phrases.candidates == "counts":
            found = map(partial(with_cores, language=language_of(settings.language)), texts, found)
    else:
        found = map(partial(ngram_phrases, max_words=settings.phrases.max_ngram), texts)
    for row, phrases in zip(rows, found, strict=True):
        for phrase in phrases:
            yield {"sentence_id": row["sentence_id"], **phrase._asdict()}


STAGE = Stage(
    name="phrases",
    reads=("sentences", "filtered_sentences"),
    writes=("phrases",),
    settings=("phrases", "language", "seed", "runtime.precision"),
    build=build,
    prepare=prepare,
    watches=watches,
    revision=2,
)
