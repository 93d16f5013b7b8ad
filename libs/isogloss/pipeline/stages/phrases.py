"""Stage 6: the candidate phrases of every kept sentence."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path

from pyspark.sql import DataFrame

from isogloss.config.sections import Settings
from isogloss.phrases.locate import fetch_parser, parser_folder
from isogloss.pipeline.spark.chunks import Row, Work, map_chunks
from isogloss.pipeline.spark.shipping import ship
from isogloss.pipeline.stage import Job, Output, Stage, own_model_files
from isogloss.pipeline.stages.classifier import kept_sentences
from isogloss.workspace.schemas import ddl

PARSING = Work("finding phrases", "sentences", key=("sentence_id",), schema=ddl("phrases"), resumes=True)


def prepare(settings: Settings) -> list[Path]:
    if settings.phrases.method != "parser":
        return []
    fetch_parser(settings.phrases.parser)
    return own_model_files(str(parser_folder(settings.phrases.parser)))


def build(job: Job, sentences: DataFrame, filtered: DataFrame) -> Output:
    if job.settings.phrases.method == "parser":
        for name, folder in fetch_parser(job.settings.phrases.parser).items():
            ship(job, name, folder)
    kept = kept_sentences(sentences, filtered).select("sentence_id", "text")
    phrases = map_chunks(job, kept, PARSING, partial(phrase_rows, job.settings))
    count = phrases.count()
    return Output({"phrases": phrases}, {"phrases": count}, summary=f"{count:,} phrases.")


def phrase_rows(settings: Settings, rows: list[Row]) -> Iterator[Row]:
    from isogloss.phrases.parser import Words
    from isogloss.phrases.spans import ngram_phrases, tree_phrases
    from isogloss.phrases.tokens import tokenize
    from isogloss.pipeline.spark import worker_models

    texts = [row["text"] for row in rows]
    if settings.phrases.method == "parser":
        tokens = list(map(tokenize, texts))
        parser = worker_models.parser(settings.phrases.parser, settings.runtime)
        found = map(tree_phrases, texts, tokens, parser.parse(list(map(Words.from_tokens, tokens))))
    else:
        found = map(partial(ngram_phrases, max_words=settings.phrases.max_ngram), texts)
    for row, phrases in zip(rows, found, strict=True):
        for phrase in phrases:
            yield {"sentence_id": row["sentence_id"], **phrase._asdict()}


STAGE = Stage(
    name="phrases",
    reads=("sentences", "filtered_sentences"),
    writes=("phrases",),
    settings=("phrases", "runtime.precision"),
    build=build,
    prepare=prepare,
)
