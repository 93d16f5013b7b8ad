"""Runs the reader over the input files on the executors, and spreads what it finds over the cores."""

import uuid
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from itertools import islice
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from isogloss.corpus.records import OnBytes
from isogloss.corpus.selection import Finding, Flair, Kept, Members, Selector
from isogloss.pipeline.chunks import MAX_DEFAULT_PARTITIONS, Row
from isogloss.pipeline.meter import metered
from isogloss.pipeline.schemas import ddl
from isogloss.pipeline.stage import Job
from isogloss.pipeline.tables import arrow_schema

# The fields of every kind of finding. `kind` is the name of its class.
FINDINGS = (
    f"kind string, file int, line bigint, {ddl('comments')}, "
    "flair string, resolved_to string, reason string, tag bigint, rows bigint"
)
ARROW_BATCH_ROWS = 5000
INPUT_BYTES_PER_PARTITION = 128 * 2**20


def survey(job: Job) -> DataFrame:
    """Flairs, deletions and rejects."""
    paths, scratch = job.inputs, job.workspace.scratch

    def find(selector: Selector, file: int, on_bytes: OnBytes) -> Iterator[Finding]:
        return selector.survey(paths[file], _tags_file(scratch, file), on_bytes)

    return _scan(job, "finding flair", find)


def posts_of_members(job: Job, surveyed: DataFrame) -> DataFrame:
    """The posts of everyone whose flair resolved, and a count of the others."""
    paths, scratch = job.inputs, job.workspace.scratch
    # The executors write this and read it, since the driver may not hold it.
    folder = scratch / f"members-{uuid.uuid4().hex}"
    resolved = of_kind(surveyed, Flair).where(F.col("resolved_to").isNotNull())
    resolved.select("author_id", "tag").distinct().write.parquet(str(folder))

    def find(selector: Selector, file: int, on_bytes: OnBytes) -> Iterator[Finding]:
        table = pq.read_table(folder, use_threads=False)
        members = Members(table["author_id"].to_pylist(), table["tag"].to_pylist())
        return selector.posts_of(members, paths[file], _tags_file(scratch, file), on_bytes)

    return _scan(job, "reading", find)


def labelled_posts(job: Job) -> DataFrame:
    """The posts with a side's label, counts of the other labels, and rejects."""
    paths = job.inputs
    return _scan(job, "reading", lambda selector, file, on_bytes: selector.labelled(paths[file], on_bytes))


def of_kind(findings: DataFrame, *kinds: type) -> DataFrame:
    return findings.where(F.col("kind").isin(*(kind.__name__ for kind in kinds)))


def partitions(job: Job) -> int:
    """At least one for each core, however few the files are."""
    by_size = min(_input_bytes(job) // INPUT_BYTES_PER_PARTITION, MAX_DEFAULT_PARTITIONS)
    return job.settings.runtime.partitions or max(job.spark.sparkContext.defaultParallelism, by_size)


def _scan(job: Job, title: str, find: Callable[[Selector, int, OnBytes], Iterator[Finding]]) -> DataFrame:
    """Read each file in a task of its own, since compressed ones cannot be split, and cache the findings."""
    settings, secret, schema = job.settings, job.workspace.secret(), arrow_schema(FINDINGS)
    with metered(job.workspace, title, _input_bytes(job), "MB", 10**6) as meter:

        def read(batches: Iterable[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
            selector = Selector(settings, secret)
            for file in (file for batch in batches for file in batch["id"].to_pylist()):
                rows = map(partial(_row, file), find(selector, file, partial(meter.report, file)))
                while batch := list(islice(rows, ARROW_BATCH_ROWS)):
                    yield pa.RecordBatch.from_pylist(batch, schema)

        found = job.spark.range(len(job.inputs), numPartitions=len(job.inputs)).mapInArrow(read, FINDINGS)
        # Cached as it was read, one huge file would be one partition, and every later query would start on one core.
        result = found.repartition(partitions(job), "id", "author_id", "line").persist()
        result.count()
    return result


def _row(file: int, finding: Finding) -> Row:
    fields = finding.post._asdict() | {"line": finding.line} if isinstance(finding, Kept) else finding._asdict()
    return fields | {"kind": type(finding).__name__, "file": file}


def _tags_file(scratch: Path, file: int) -> Path:
    return scratch / f"tags-{file}"


def _input_bytes(job: Job) -> int:
    return sum(path.stat().st_size for path in job.inputs)
