"""Stage 1: input files to `comments`, with the flairs that chose them and the records that were unreadable."""

from collections.abc import Callable, Iterable, Iterator
from functools import partial
from itertools import islice
from pathlib import Path

import pyarrow as pa
from pyspark.sql import DataFrame, Window
from pyspark.sql import functions as F

from isogloss.config import Groups, Settings
from isogloss.corpus.flair import SHIPPED_RULES, UNTRUSTED, load_rules
from isogloss.corpus.grouping import Grouping, layout_for
from isogloss.corpus.posts import GONE, Post, PostReader
from isogloss.errors import UserError
from isogloss.pipeline.chunks import Row
from isogloss.pipeline.meter import metered
from isogloss.pipeline.schemas import SCHEMAS, ddl
from isogloss.pipeline.stage import Job, Output, Stage
from isogloss.pipeline.tables import arrow_schema

RECORD_SCHEMA = f"{ddl('comments')}, file int, line bigint, rejected string, dropped string"
ARROW_BATCH_ROWS = 5000
TOLERATED_REJECTS = 3
NO_GROUP = "in neither group"
Records = Iterable[tuple[int, Post | str]]


def prepare(settings: Settings, inputs: list[Path]) -> list[Path]:
    if not inputs:
        raise UserError("There is no input. Name one or more files.")
    for path in inputs:
        # One record is enough to find a wrong header.
        next(_reader(settings, b"").read(path), None)
    if settings.groups.by != "flair_country":
        return inputs
    rules = settings.groups.flair_rules
    load_rules(rules)
    return [*inputs, SHIPPED_RULES, *([Path(rules).resolve()] if rules else [])]


def build(job: Job) -> Output:
    groups = job.settings.groups
    flairs, members = job.tables.frame("flairs"), None
    if groups.by_flair:
        flairs = _scan(job, "finding flair", ddl("flairs"), partial(_flair_rows, groups), DataFrame.distinct)
        members = flairs.where(F.col("resolved_to").isNotNull()).select("author_id").distinct()
    records = _scan(job, "reading", RECORD_SCHEMA, partial(_record_rows, groups), partial(_only_of, members))

    outcomes = records.groupBy("file", "rejected", "dropped").count().collect()
    _check_rejects(job, outcomes)
    posts = _each_post_once(records.where(F.coalesce("rejected", "dropped").isNull()))
    comments = _erase_deleted(posts, records).persist()
    metrics = {"rows read": sum(row["count"] for row in outcomes), "rows kept": comments.count()}
    metrics["rows rejected"] = sum(row["count"] for row in outcomes if row.rejected)
    metrics[f"dropped: {NO_GROUP}"] = sum(row["count"] for row in outcomes if row.dropped)
    metrics["dropped: duplicate"] = sum(row["count"] for row in outcomes if not (row.rejected or row.dropped))
    metrics["dropped: duplicate"] -= metrics["rows kept"]

    names = F.array(*(F.lit(str(path)) for path in job.inputs))
    rejects = records.where(F.col("rejected").isNotNull())
    rejects = rejects.select(F.get(names, "file").alias("file"), "line", F.col("rejected").alias("reason"))
    summary = "Kept {rows kept:,} of {rows read:,} posts; {rows rejected:,} unreadable.".format_map(metrics)
    tables = {"rejects": rejects, "flairs": flairs, "comments": comments}
    return Output(tables, dict(metrics), summary=summary + _unused_labels(records))


def _reader(settings: Settings, secret: bytes) -> PostReader:
    return PostReader(layout_for(settings), secret, settings.input.day_first)


def _scan(
    job: Job,
    title: str,
    columns: str,
    rows_of: Callable[[int, Records], Iterator[Row]],
    narrow: Callable[[DataFrame], DataFrame],
) -> DataFrame:
    """Read each file in a task of its own, since compressed ones cannot be split, and cache the narrowed rows."""
    paths, reader, schema = job.inputs, _reader(job.settings, job.workspace.secret()), arrow_schema(columns)
    with metered(job.workspace, title, sum(path.stat().st_size for path in paths), "MB", 10**6) as meter:

        def read(batches: Iterable[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
            for file in (file for batch in batches for file in batch["id"].to_pylist()):
                rows = rows_of(file, reader.read(paths[file], partial(meter.report, file)))
                while batch := list(islice(rows, ARROW_BATCH_ROWS)):
                    yield pa.RecordBatch.from_pylist(batch, schema)

        result = narrow(job.spark.range(len(paths), numPartitions=len(paths)).mapInArrow(read, columns)).persist()
        result.count()
    return result


def _flair_rows(groups: Groups, file: int, records: Records) -> Iterator[Row]:
    grouping = Grouping(groups)
    for _, post in records:
        if isinstance(post, Post) and post.flair and post.has_author:
            group, reason = grouping.resolve_flair(post.flair, post.subreddit)
            if reason != UNTRUSTED:
                yield post._asdict() | {"resolved_to": group, "reason": reason}


def _record_rows(groups: Groups, file: int, records: Records) -> Iterator[Row]:
    grouping = Grouping(groups)
    for line, post in records:
        if isinstance(post, str):
            yield {"file": file, "line": line, "rejected": post}
        elif groups.by_flair or grouping.side_of_label(grouping.label(post)):
            yield post._asdict() | {"file": file, "line": line, "label": grouping.label(post)}
        else:
            yield {"file": file, "dropped": NO_GROUP, "label": grouping.label(post)}


def _only_of(members: DataFrame | None, records: DataFrame) -> DataFrame:
    """Blank the posts of everyone else, leaving just enough to count them."""
    if members is None:
        return records
    marked = records.join(members.withColumn("member", F.lit(True)), "author_id", "left")
    outsider = F.col("member").isNull() & F.col("rejected").isNull()
    content = [name for name, _, _ in SCHEMAS["comments"]]
    # A deleted post has lost its author too, but must still erase the copy that an earlier file holds.
    blanked = [F.when(~outsider | F.col("body").isin(*GONE), F.col(name)).alias(name) for name in (*content, "line")]
    return marked.select(*blanked, "file", "rejected", F.when(outsider, NO_GROUP).alias("dropped"))


def _erase_deleted(posts: DataFrame, records: DataFrame) -> DataFrame:
    """A post that any file shows as deleted loses its text."""
    deleted = records.where(F.col("body").isin(*GONE)).groupBy("id", "created_at").agg(F.min("body").alias("notice"))
    return posts.join(deleted, ["id", "created_at"], "left").withColumn("body", F.coalesce("notice", "body"))


def _check_rejects(job: Job, outcomes: list) -> None:
    limit = job.settings.input.max_reject_share
    for file in sorted({row.file for row in outcomes if row.rejected}):
        rows = sum(row["count"] for row in outcomes if row.file == file)
        reasons = {row.rejected: row["count"] for row in outcomes if row.file == file and row.rejected}
        rejected = sum(reasons.values())
        if rejected > limit * rows and (rejected > TOLERATED_REJECTS or rejected == rows or limit == 0):
            raise UserError(
                f"{rejected:,} of the {rows:,} records in {job.inputs[file]} are unreadable, mostly for "
                f"'{max(reasons, key=reasons.__getitem__)}'. Mend the file, or raise input.max_reject_share."
            )


def _each_post_once(posts: DataFrame) -> DataFrame:
    """Overlapping files repeat posts, while separate exports can give one id to different posts."""
    # The same post may be edited or deleted in a later file, but its time and its parent stay.
    from_reddit = F.col("created_at").isNotNull() & F.col("parent_id").isNotNull() | F.col("id").startswith("t3_")
    sameness = F.when(from_reddit & F.col("created_at").isNotNull(), F.xxhash64("created_at", "parent_id"))
    marked = posts.repartition("id").withColumn("sameness", F.coalesce(sameness, F.xxhash64("author_id", "body")))
    versions = Window.partitionBy("id", "sameness").orderBy("file", "line")
    distinct = marked.withColumn("version", F.row_number().over(versions)).where("version = 1")
    namesake = F.row_number().over(Window.partitionBy("id").orderBy("file", "line"))
    return distinct.withColumn("id", F.when(namesake == 1, F.col("id")).otherwise(F.concat_ws("~", "id", namesake)))


def _unused_labels(records: DataFrame) -> str:
    unused = records.where(F.col("dropped").isNotNull() & F.col("label").isNotNull()).groupBy("label").count()
    commonest = unused.orderBy(F.desc("count"), "label").limit(5).collect()
    return f" In neither group: {', '.join(repr(row.label[:40]) for row in commonest)}." if commonest else ""


STAGE = Stage(
    name="ingest",
    reads=(),
    writes=("rejects", "flairs", "comments"),
    settings=("input.text_column", "input.encoding", "input.day_first", "groups.selection"),
    build=build,
    prepare=prepare,
)
