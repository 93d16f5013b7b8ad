"""Stage 1: input files to `comments`, with the flairs that chose them and the records that were unreadable."""

from pathlib import Path

from pyspark.sql import DataFrame, Window
from pyspark.sql import functions as F

from isogloss.config import Settings
from isogloss.corpus.flair_rules import SHIPPED_RULES, load_rules
from isogloss.corpus.grouping import layout_for
from isogloss.corpus.posts import GONE, PostReader
from isogloss.corpus.selection import Dropped, Flair, Kept, Reject
from isogloss.errors import UserError
from isogloss.pipeline import scanning
from isogloss.pipeline.scanning import of_kind
from isogloss.pipeline.schemas import SCHEMAS
from isogloss.pipeline.stage import Job, Output, Stage

TOLERATED_REJECTS = 3
NO_GROUP = "in neither group"


def prepare(settings: Settings, inputs: list[Path]) -> list[Path]:
    if not inputs:
        raise UserError("There is no input. Name one or more files.")
    for path in inputs:
        # One record is enough to find a wrong header.
        next(PostReader(layout_for(settings), b"", settings.input.day_first).read(path), None)
    if settings.groups.by != "flair_country":
        return inputs
    rules = settings.groups.flair_rules
    load_rules(rules)
    return [*inputs, SHIPPED_RULES, *([Path(rules).resolve()] if rules else [])]


def build(job: Job) -> Output:
    if job.settings.groups.by_flair:
        survey = scanning.survey(job)
        flairs = of_kind(survey, Flair).select(*(name for name, _, _ in SCHEMAS["flairs"])).distinct()
        findings = survey.unionByName(scanning.posts_of_members(job, survey))
    else:
        flairs, findings = job.tables.frame("flairs"), scanning.labelled_posts(job)

    records = of_kind(findings, Kept, Dropped, Reject)
    outcomes = (
        records.groupBy("file", "kind", "reason").agg(F.sum(F.coalesce("rows", F.lit(1))).alias("rows")).collect()
    )
    _check_rejects(job, outcomes)
    kept, dropped, rejected = (
        sum(row.rows for row in outcomes if row.kind == kind.__name__) for kind in (Kept, Dropped, Reject)
    )
    comments = _erase_deleted(_each_post_once(of_kind(findings, Kept), scanning.partitions(job)), findings).persist()
    metrics = {"rows read": kept + dropped + rejected, "rows kept": comments.count(), "rows rejected": rejected}
    metrics |= {f"dropped: {NO_GROUP}": dropped, "dropped: duplicate": kept - metrics["rows kept"]}

    names = F.array(*(F.lit(str(path)) for path in job.inputs))
    rejects = of_kind(findings, Reject).select(F.get(names, "file").alias("file"), "line", "reason")
    summary = "Kept {rows kept:,} of {rows read:,} posts; {rows rejected:,} unreadable.".format_map(metrics)
    tables = {"rejects": rejects, "flairs": flairs, "comments": comments}
    return Output(tables, dict(metrics), summary=summary + _unused_labels(of_kind(findings, Dropped)))


def _erase_deleted(posts: DataFrame, findings: DataFrame) -> DataFrame:
    """A post that any file shows as deleted loses its text."""
    deleted = findings.where(F.col("body").isin(*GONE)).groupBy("id", "created_at").agg(F.min("body").alias("notice"))
    return posts.join(deleted, ["id", "created_at"], "left").withColumn("body", F.coalesce("notice", "body"))


def _check_rejects(job: Job, outcomes: list) -> None:
    limit = job.settings.input.max_reject_share
    for file in sorted({row.file for row in outcomes if row.reason}):
        rows = sum(row.rows for row in outcomes if row.file == file)
        reasons = {row.reason: row.rows for row in outcomes if row.file == file and row.reason}
        rejected = sum(reasons.values())
        if rejected > limit * rows and (rejected > TOLERATED_REJECTS or rejected == rows or limit == 0):
            raise UserError(
                f"{rejected:,} of the {rows:,} records in {job.inputs[file]} are unreadable, mostly for "
                f"'{max(reasons, key=reasons.__getitem__)}'. Mend the file, or raise input.max_reject_share."
            )


def _each_post_once(posts: DataFrame, partitions: int) -> DataFrame:
    """Overlapping files repeat posts, while separate exports can give one id to different posts."""
    # The same post may be edited or deleted in a later file, but its time and its parent stay.
    from_reddit = F.col("created_at").isNotNull() & F.col("parent_id").isNotNull() | F.col("id").startswith("t3_")
    sameness = F.when(from_reddit & F.col("created_at").isNotNull(), F.xxhash64("created_at", "parent_id"))
    marked = posts.repartition(partitions, "id").withColumn(
        "sameness", F.coalesce(sameness, F.xxhash64("author_id", "body"))
    )
    versions = Window.partitionBy("id", "sameness").orderBy("file", "line")
    distinct = marked.withColumn("version", F.row_number().over(versions)).where("version = 1")
    namesake = F.row_number().over(Window.partitionBy("id").orderBy("file", "line"))
    return distinct.withColumn("id", F.when(namesake == 1, F.col("id")).otherwise(F.concat_ws("~", "id", namesake)))


def _unused_labels(dropped: DataFrame) -> str:
    unused = dropped.where(F.col("label").isNotNull()).groupBy("label").agg(F.sum("rows").alias("rows"))
    commonest = unused.orderBy(F.desc("rows"), "label").limit(5).collect()
    return f" In neither group: {', '.join(repr(row.label[:40]) for row in commonest)}." if commonest else ""


STAGE = Stage(
    name="ingest",
    reads=(),
    writes=("rejects", "flairs", "comments"),
    settings=("input.text_column", "input.encoding", "input.day_first", "groups.selection"),
    build=build,
    prepare=prepare,
)
