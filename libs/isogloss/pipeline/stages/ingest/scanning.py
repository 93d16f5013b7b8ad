"""Runs the reader over the input files on the executors, and spreads what it finds over the cores."""

import heapq
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import lru_cache, partial
from itertools import islice

import pyarrow as pa
import pyarrow.parquet as pq
from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from isogloss.corpus.posts import Deletion
from isogloss.corpus.readers.records import OnBytes
from isogloss.corpus.selection import Extract, Kept, Selector
from isogloss.corpus.tags import Members
from isogloss.errors import UserError
from isogloss.pipeline.sources import Source, bytes_of
from isogloss.pipeline.spark.chunks import MAX_DEFAULT_PARTITIONS, Row
from isogloss.pipeline.spark.meter import metered
from isogloss.pipeline.spark.shards import shard_rows
from isogloss.pipeline.spark.tables import arrow_schema
from isogloss.pipeline.stage import Job
from isogloss.workspace.schemas import ddl
from isogloss.workspace.storage import Location, written

# The fields of every kind of extract. `kind` is the name of its class.
EXTRACTS = (
    f"kind string, {ddl('comments')}, flair string, css_class string, author_tag bigint, reason string, rows bigint"
)
DELETIONS = "id string, created_at timestamp, body string"
ARROW_BATCH_ROWS = 5000
INPUT_BYTES_PER_PARTITION = 32 * 2**20
Find = Callable[[Selector, Source, OnBytes], Iterator[Extract]]


def survey(job: Job, sources: Sequence[Source]) -> DataFrame:
    """Flairs and rejects. Each file's tags and deletions go to the workspace's index, for this run and later ones."""
    workspace, schema = job.workspace, arrow_schema(DELETIONS)

    def find(selector: Selector, source: Source, on_bytes: OnBytes) -> Iterator[Extract]:
        extracts = selector.survey(source.path, workspace.index(source.key, "tags"), on_bytes)
        with written(workspace.index(source.key, "deletions")) as file, pq.ParquetWriter(file, schema) as writer:
            while batch := list(islice(extracts, ARROW_BATCH_ROWS)):
                if deletions := [found._asdict() for found in batch if isinstance(found, Deletion)]:
                    writer.write_batch(pa.RecordBatch.from_pylist(deletions, schema))
                yield from (found for found in batch if not isinstance(found, Deletion))

    return _scan(job, "finding flair", sources, find)


def indexed_deletions(job: Job) -> DataFrame:
    files = [job.workspace.index(source.key, "deletions") for source in job.inputs if source.by_flair]
    return job.spark.read.schema(DELETIONS).parquet(*(str(file) for file in files if file.exists()))


def holding(job: Job, sources: Sequence[Source], authors: DataFrame) -> list[Source]:
    """The files in which these authors may have posts, going by the index alone."""
    if not sources or authors.isEmpty():
        return []
    members, workspace = _shared(job, authors), job.workspace

    def may_hold(place: int) -> bool:
        tags = workspace.index(sources[place].key, "tags")
        return not tags.exists() or members().may_be_in(tags)

    def find(batches: Iterable[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
        return (batch.filter(list(map(may_hold, batch["id"].to_pylist()))) for batch in batches)

    places = job.spark.range(len(sources), numPartitions=min(len(sources), partitions(job)))
    return [sources[place] for (place,) in places.mapInArrow(find, "id bigint").collect()]


def posts(
    job: Job, sources: Sequence[Source], authors: DataFrame, topped_up: Sequence[Source], newcomers: DataFrame | None
) -> DataFrame:
    """The posts of these authors, or those with a wanted label, with a count of the others.

    Of the files that are `topped_up`, only the posts of the `newcomers`.
    """
    workspace, by_flair = job.workspace, [source for source in sources if source.by_flair]
    wanted: dict[str, Callable[[], Members]] = {}
    for own, people in [(by_flair, authors), (topped_up, newcomers)]:
        if own and people is not None:
            wanted |= dict.fromkeys((source.key for source in own), _shared(job, people))

    def find(selector: Selector, source: Source, on_bytes: OnBytes) -> Iterator[Extract]:
        if members := wanted.get(source.key):
            return selector.posts_of(members(), source.path, workspace.index(source.key, "tags"), on_bytes)
        return selector.labelled(source.path, on_bytes)

    return _scan(job, "reading", sorted([*sources, *topped_up], key=lambda source: source.name), find)


def of_kind(extracts: DataFrame, *kinds: type) -> DataFrame:
    return extracts.where(F.col("kind").isin(*(kind.__name__ for kind in kinds)))


def partitions(job: Job) -> int:
    """At least one for each core, however few the files are."""
    by_size = min(bytes_of(job.inputs) // INPUT_BYTES_PER_PARTITION, MAX_DEFAULT_PARTITIONS)
    return job.settings.runtime.partitions or max(job.spark.sparkContext.defaultParallelism, by_size)


def _shared(job: Job, authors: DataFrame) -> Callable[[], Members]:
    folder = job.tables.spilled(authors.select("author_id", "author_tag").distinct())
    return partial(_read_members, job.workspace.secret(), folder)


@lru_cache(maxsize=2)
def _read_members(secret: bytes, folder: Location) -> Members:
    return Members(secret, ((row["author_id"], row["author_tag"]) for row in shard_rows(folder)))


def _scan(job: Job, title: str, sources: Sequence[Source], find: Find) -> DataFrame:
    """Read each file whole in one task, since compressed ones cannot be split, and save the extracts."""
    settings, secret, schema = job.settings, job.workspace.secret(), arrow_schema(EXTRACTS)
    if not sources:
        return job.spark.createDataFrame(schema.empty_table())
    has_forgotten = job.tables.state("forgotten") is not None
    tasks = _packed(sources, partitions(job))
    with metered(job.workspace, title, bytes_of(sources), "MB", 10**6) as meter:

        def report(task: int, in_earlier_files: int, in_this_file: int) -> None:
            meter.report(task, in_earlier_files + in_this_file)

        def read(batches: Iterable[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
            selector = Selector(settings, secret, has_forgotten)
            for task in (task for batch in batches for task in batch["id"].to_pylist()):
                done = 0
                for source in tasks[task]:
                    rows = map(partial(_row, source), find(selector, source, partial(report, task, done)))
                    try:
                        while batch := list(islice(rows, ARROW_BATCH_ROWS)):
                            yield pa.RecordBatch.from_pylist(batch, schema)
                    except UserError as error:
                        raise UserError(str(error).replace(source.address, source.name)) from None
                    done += source.size or 0

        found = job.spark.range(len(tasks), numPartitions=len(tasks)).mapInArrow(read, EXTRACTS)
        # Saved as it was read, one huge file would be one partition, and every later query would start on one core.
        if len(tasks) < partitions(job):
            found = found.repartition(partitions(job), "id", "author_id", "line")
        return job.tables.saved(found)


def _packed(sources: Sequence[Source], count: int) -> list[list[Source]]:
    """Each task's files, with about as many bytes in each. Starting a task costs more than reading a small file."""
    tasks: list[tuple[int, int, list[Source]]] = [(0, task, []) for task in range(min(count, len(sources)))]
    for source in sorted(sources, key=lambda source: -(source.size or 0)):
        size, task, own = tasks[0]
        heapq.heapreplace(tasks, (size + (source.size or 1), task, [*own, source]))
    return [own for _, _, own in sorted(tasks, reverse=True)]


def _row(source: Source, extract: Extract) -> Row:
    fields = extract.post._asdict() | {"line": extract.line} if isinstance(extract, Kept) else extract._asdict()
    return fields | {"kind": type(extract).__name__, "source": source.name}
