"""Each post's sentences, and what cleaning dropped of it. A post is cleaned once, and not again in later runs."""

from functools import partial
from importlib.metadata import version

import numpy as np
import pyarrow as pa
from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from isogloss.config.sections import Sentences
from isogloss.corpus.cleaning import BOT, Piece, split_post, wording_of
from isogloss.pipeline.counting.tokens import Tokens
from isogloss.pipeline.spark.carryover import Carryover
from isogloss.pipeline.spark.chunks import Work, mapped_batches
from isogloss.pipeline.spark.columns import row_hash
from isogloss.pipeline.spark.tables import arrow_schema
from isogloss.pipeline.stage import Job, counts_by
from isogloss.workspace.stamps import digest
from isogloss.workspace.storage import Location

# Raise this when new code cleans a post differently.
REVISION = 1
LIBRARIES = ("markdown-it-py", "pycld2", "sentencex")
OF_POST = "comment_id string, author_id string, side string, stratum bigint, known bigint"
OF_BODY = ("body", "is_bot", "is_markdown")
OF_PIECE = "place int, text string, dropped string, language string, wording bigint, token_count int"
# `post` is a hash of all that went in.
CLEANING = Work("cleaning", "posts", key=("comment_id",), schema=f"{OF_POST}, post bigint, {OF_PIECE}")


def pieces_of(job: Job, posts: DataFrame) -> DataFrame:
    limits, language, given = job.settings.sentences, job.settings.language, arrow_schema(OF_POST).names
    posts = posts.select(*given, row_hash(*given, *OF_BODY).alias("post"), *OF_BODY)
    # A user's edit may have doubled a post, and its copies could not be told apart later.
    edits = [state.edited_version for name in ("comments", "authors") if (state := job.tables.state(name))]
    key = digest(REVISION, limits.min_words, limits.max_words, language, edits, *map(version, LIBRARIES))
    carryover = Carryover(job, "sentences", key)
    if files := carryover.parts.get("pieces", []):
        cleaned = job.tables.scan(files, CLEANING.schema).where("place = 0").select("post", F.lit(True).alias("was"))
        both = posts.select("post", F.lit(True).alias("stays")).join(cleaned.hint("shuffle_hash"), "post", "full")
        changes = job.tables.saved(both.where("was is null or stays is null"))
        files = _without(job, carryover, files, changes.where("was").select("post"))
        posts = job.tables.saved(posts.join(changes.where("was is null"), "post", "semi"))
    if not (files and posts.isEmpty()):
        with mapped_batches(job, posts, CLEANING, partial(_clean, limits, language)) as pieces:
            files = [*files, *carryover.write(pieces)]
    carryover.keep({"pieces": files})
    return job.tables.scan(files, CLEANING.schema)


def _without(job: Job, carryover: Carryover, files: list[Location], gone: DataFrame) -> list[Location]:
    """The files that hold posts which are gone or changed are written anew."""
    pieces = job.tables.scan(files, CLEANING.schema).select("post", F.col("_metadata.file_name").alias("file"))
    if not (spoiled := counts_by(pieces.join(gone, "post", "semi"), "file")):
        return files
    mended = job.tables.scan([file for file in files if file.name in spoiled], CLEANING.schema)
    return [*(file for file in files if file.name not in spoiled), *carryover.write(mended.join(gone, "post", "anti"))]


def _clean(limits: Sentences, language: str, posts: pa.RecordBatch) -> pa.RecordBatch:
    found = [
        [Piece(None, BOT)] if is_bot else split_post(body, limits.min_words, limits.max_words, is_markdown, language)
        for body, is_bot, is_markdown in zip(*posts.select(OF_BODY).to_pydict().values(), strict=True)
    ]
    places = [place for pieces in found for place in range(len(pieces))]
    texts, reasons, languages = zip(*(piece for pieces in found for piece in pieces), strict=True)
    wordings, written = [text and wording_of(text) for text in texts], pa.array(texts, pa.string())
    owners = posts.select([*arrow_schema(OF_POST).names, "post"]).take(
        np.repeat(np.arange(len(found)), list(map(len, found)))
    )
    own = [places, written, reasons, languages, wordings, Tokens(written).sizes.astype(np.int32)]
    return pa.record_batch([*owners.columns, *own], arrow_schema(CLEANING.schema))
