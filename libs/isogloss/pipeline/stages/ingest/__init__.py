"""Stage 1: input files and crawled posts to `comments`. Rows that the tables already hold are not read again."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from pyspark.sql import DataFrame, Row
from pyspark.sql import functions as F

from isogloss.config.sections import SIDES, Settings
from isogloss.corpus.flair.resolver import subreddit_key
from isogloss.corpus.flair.rules import SHIPPED_RULES, load_rules
from isogloss.corpus.former_posts import FormerPost
from isogloss.corpus.grouping import layout_for
from isogloss.corpus.readers.encodings import how_to_state
from isogloss.corpus.readers.layout import SETTINGS
from isogloss.corpus.readers.records import encoding_of
from isogloss.corpus.readers.text import UNDECODABLE
from isogloss.corpus.selection import Dropped, Flair, Kept, Reject
from isogloss.errors import UserError
from isogloss.pipeline import flairs, merging
from isogloss.pipeline.erasure import tombstones
from isogloss.pipeline.merging import DUPLICATE, FORGOTTEN, KEPT, NO_GROUP, OUTCOMES, REJECTED, is_gone
from isogloss.pipeline.sources import CRAWL, HOLDERS, Source
from isogloss.pipeline.spark.shipping import ship
from isogloss.pipeline.stage import Job, Output, Stage, counts_by
from isogloss.pipeline.stages.ingest import scanning, sparing
from isogloss.pipeline.stages.ingest.scanning import of_kind
from isogloss.pipeline.stages.ingest.summary import missing_authors, unused_labels, why_nothing_is_kept
from isogloss.progress import log
from isogloss.workspace.schemas import columns
from isogloss.workspace.stamps import digest
from isogloss.workspace.storage import remove
from isogloss.workspace.storage.addresses import locate

TOLERATED_REJECTS = 3


def prepare(settings: Settings) -> list[Path]:
    if settings.groups.by != "flair_country":
        return []
    rules = settings.groups.flair_rules
    load_rules(rules)
    return [SHIPPED_RULES, *([Path(rules).resolve()] if rules else [])]


def watches(job: Job) -> dict[str, Any]:
    files = {source.name: [source.key, source.size is None] for source in job.inputs}
    return files | job.identities("crawled", "forgotten")


def build(job: Job) -> Output:
    if job.settings.groups.by == "flair_country" and (rules := job.settings.groups.flair_rules):
        ship(job, rules, rules)
    _clear_index(job)
    held = [source for source in job.inputs if source.counts is not None]
    surveyed = scanning.survey(job, [source for source in job.inputs if source.by_flair and source not in held])
    seen = _flairs(job, held, surveyed)
    members = seen.where(F.col("resolved_to").isNotNull())

    newcomers = _newcomers(job, members)
    outdated = _outdated(job, held, members if newcomers is None else newcomers)
    # Where a file's stored rows are all that its earlier members have, only the newcomers' are read.
    topped_up = [source for source in outdated if newcomers is not None and _is_stored_whole(source)]
    reused = [source for source in held if source not in outdated or source.size is None]
    unread = [source for source in job.inputs if source not in reused and source not in topped_up]
    found = scanning.posts(job, unread, members, topped_up, newcomers)
    # Under flair grouping the survey finds the rejects, and it is not repeated.
    earlier = _stored(job, "rejects", [source for source in held if source.by_flair or source in reused], "file")
    fresh = of_kind(surveyed.unionByName(found), Reject).select(F.col("source").alias("file"), "line", "reason")
    rejects = earlier.unionByName(fresh)
    posts = _judged(job, reused + topped_up, found, members)

    tallies = posts.groupBy("source", "outcome", sparing.unchanged_in().alias("file"))
    tallied = tallies.agg(F.count("*").alias("rows"), F.bit_xor(sparing.content("comments")).alias("sum")).collect()
    counts = _counts(job, reused, topped_up, tallied, found, rejects)
    for source in job.inputs:
        if source not in held:
            _check_rejects(job, source, counts[source.name], rejects)
    missed = [source.name for source in outdated if source.size is None]
    if missed:
        log.info("ingest: %s is gone, so its stored rows stay, and no more could be taken.", ", ".join(missed))
    records = {source.name: source.record(dict(counts[source.name]), source.name in missed) for source in job.inputs}
    total = sum(counts.values(), Counter())
    metrics = {"rows read": total.total(), "rows kept": total[KEPT], "rows rejected": total[REJECTED]}
    metrics |= {f"dropped: {name.replace('_', ' ')}": total[name] for name in (NO_GROUP, DUPLICATE, FORGOTTEN)}
    summary = "Kept {rows kept:,} of {rows read:,} posts; {rows rejected:,} unreadable.".format_map(metrics)
    summary += f" Read {len(job.inputs) - len(reused):,} of {len(job.inputs):,} files." if held else ""
    notes = (
        [unused_labels(of_kind(found, Dropped)), missing_authors(job)]
        if total[KEPT]
        else [why_nothing_is_kept(job, total)]
    )
    rows = [{"source": name, "rows_read": own.total(), **own} for name, own in counts.items()]
    checksum, unchanged = 0, Counter[str | None]()
    for tally in (tally for tally in tallied if tally.outcome == KEPT):
        checksum ^= tally.sum
        unchanged[tally.file] += tally.rows
    comments = sparing.beside_whole_files(job, posts.where(F.col("outcome") == KEPT), unchanged)
    of_flairs = seen.select(sparing.content("flairs").alias("content")).distinct().agg(F.bit_xor("content"))
    return Output(
        {"inputs": rows, "rejects": rejects, "flairs": seen, "comments": comments},
        dict(metrics),
        summary=" ".join(filter(None, [summary, *notes])),
        sources=records,
        # No metric, since it depends on what earlier runs left.
        timings={"files read": len(job.inputs) - len(reused)},
        content=digest(checksum, of_flairs.collect()[0][0]),
    )


def _clear_index(job: Job) -> None:
    keys = {source.key for source in job.inputs}
    keys |= {record["key"] for record in job.tables.origin("comments").sources.values()}
    for file in job.workspace.index_files():
        if file.stem not in keys:
            remove(file)


def _stored(job: Job, table: str, sources: Sequence[Source], column: str = "source") -> DataFrame:
    if not sources:
        return job.tables.frame(table)
    return job.tables.read(table).where(F.col(column).isin([source.name for source in sources]))


def _flairs(job: Job, held: list[Source], surveyed: DataFrame) -> DataFrame:
    if not job.settings.groups.by_flair:
        return job.tables.frame("flairs")
    sightings = flairs.crawled_sightings(job)
    for more in (_stored(job, "flairs", held), of_kind(surveyed, Flair)):
        sightings = sightings.unionByName(more.select(*flairs.SIGHTING))
    return job.tables.saved(flairs.resolved(job, tombstones.without_authors(job.tables, sightings)))


def _newcomers(job: Job, members: DataFrame) -> DataFrame | None:
    """The members whose posts have not been fetched, if the tables tell."""
    # After a run that died between the two tables, `flairs` does not tell whose posts were fetched.
    if (
        not job.tables.state("flairs")
        or job.tables.origin("flairs").fingerprint != job.tables.origin("comments").fingerprint
    ):
        return None
    earlier = job.tables.read("flairs").where(F.col("resolved_to").isNotNull())
    return job.tables.saved(members.join(earlier, "author_id", "left_anti"))


def _is_stored_whole(source: Source) -> bool:
    counts = source.counts or {}
    return source.by_flair and source.size is not None and not (source.missed or counts[DUPLICATE] or counts[FORGOTTEN])


def _outdated(job: Job, held: list[Source], newcomers: DataFrame) -> list[Source]:
    """The files that have wanted rows beyond their stored ones."""
    before = job.tables.origin("comments")
    # A row that gave way to a copy in a file that is now changed or left out is needed after all.
    lost_a_file = bool(set(before.sources) - {source.name for source in held})
    outdated = [source for source in held if source.missed or (lost_a_file and (source.counts or {})[DUPLICATE])]
    others = [source for source in held if source.by_flair and source not in outdated]
    return outdated + scanning.holding(job, others, newcomers)


def _judged(job: Job, reused: list[Source], found: DataFrame, members: DataFrame) -> DataFrame:
    """Every post that is stored, newly read or crawled, with its `outcome`."""
    groups = job.settings.groups
    crawled = job.tables.read_or_empty("crawled").withColumns(
        {"source": F.lit(CRAWL), "line": F.lit(None), "is_markdown": F.lit(True), "control": F.lit(None)}
    )
    places = [subreddit_key(value) for side in SIDES for value in groups.side(side).values if groups.by == "subreddit"]
    crawled = crawled.withColumn("label", F.when(F.lower("subreddit").isin(places), F.col("subreddit")))
    stored, crawled = sparing.marked_comments(job), crawled.select(*columns("comments"))
    if job.tables.state("crawled"):
        crawled = crawled.join(stored.where(F.col("source") == CRAWL).select("id", *sparing.MARKS), "id", "left")
    posts = stored.where(F.col("source").isin([source.name for source in reused]))
    posts = with_markdown_known(posts).withColumn("id", merging.given_id())
    for more in (of_kind(found, Kept).select(*columns("comments")), crawled):
        posts = posts.unionByName(more, allowMissingColumns=True)

    # Few posts have a copy or a notice. With those listed first, the text of the others is never shuffled.
    indexed = scanning.indexed_deletions(job)
    tangled = job.tables.saved(merging.tangled_ids(posts, indexed))
    kinds = counts_by(tangled, "is_repeated")
    deletions = posts.where(is_gone()).select("id", "created_at", "body").unionByName(indexed)
    deletions = job.tables.saved(merging.among(deletions, tangled)) if kinds else indexed.limit(0)
    posts = merging.without_deleted_text(posts, deletions)
    known = job.tables.saved(members.select("author_id").distinct()).withColumn("is_member", F.lit(True))
    is_wanted = F.col("is_member").isNotNull()
    is_wanted |= F.col("source").isin([source.name for source in job.inputs if not source.by_flair])
    is_wanted |= (F.col("source") == CRAWL) & F.col("label").isNotNull()
    posts = posts.join(known, "author_id", "left").withColumn("is_wanted", is_wanted)
    posts = _with_formerly_forgotten(job, tombstones.marked(job.tables, posts), of_kind(found, FormerPost))
    has_copies = True in kinds
    judged = merging.with_outcomes(posts, tangled.where("is_repeated") if has_copies else None)
    judged = judged.select(*columns("comments"), *sparing.MARKS, "outcome")
    # Without copies or erasures it is hardly more than a reading of saved rows.
    return job.tables.saved(judged) if has_copies or job.tables.state("forgotten") else judged


def _with_formerly_forgotten(job: Job, posts: DataFrame, formers: DataFrame) -> DataFrame:
    if not job.tables.state("forgotten"):
        return posts
    barred = tombstones.formerly_barred(job.tables, formers).select("source", "line").distinct()
    posts = posts.join(barred.withColumn("was_forgotten", F.lit(True)), ["source", "line"], "left")
    return posts.withColumn("is_forgotten", F.col("is_forgotten") | F.col("was_forgotten").isNotNull())


def with_markdown_known(comments: DataFrame) -> DataFrame:
    """Rows stored by format 1 do not say whether they are Markdown. Those with Reddit's marks are."""
    is_reddits = F.col("subreddit").isNotNull() | F.col("parent_id").startswith("t3_") | merging.from_reddit()
    return comments.withColumn("is_markdown", F.coalesce("is_markdown", is_reddits, F.lit(False)))


def _counts(
    job: Job, reused: list[Source], topped_up: list[Source], of_posts: list[Row], found: DataFrame, rejects: DataFrame
) -> dict[str, Counter[str]]:
    """For each source, how many of its records met each outcome."""
    records = of_kind(found, Dropped).select("source", F.lit(NO_GROUP).alias("outcome"), "rows")
    records = records.union(rejects.select("file", F.lit(REJECTED), F.lit(1)))
    counts = {source.name: Counter(dict.fromkeys(OUTCOMES, 0)) for source in job.inputs}
    for tally in of_posts + records.groupBy("source", "outcome").agg(F.sum("rows").alias("rows")).collect():
        counts.setdefault(tally.source, Counter(dict.fromkeys(OUTCOMES, 0)))[tally.outcome] += tally.rows
    for source in reused + topped_up:
        own, earlier = counts[source.name], Counter(source.counts)
        if source in topped_up:
            # The reader took the stored posts for other people's.
            own[NO_GROUP] -= earlier[KEPT]
        else:
            own.update({outcome: earlier[outcome] for outcome in (NO_GROUP, DUPLICATE)})
        # The rest were erased, at an earlier ingest or since.
        own[FORGOTTEN] += earlier.total() - own.total()
    return counts


def _check_rejects(job: Job, source: Source, counts: Counter[str], rejects: DataFrame) -> None:
    limit, rejected, rows = job.settings.input.max_reject_share, counts[REJECTED], counts.total()
    if rejected > limit * rows and (rejected > TOLERATED_REJECTS or rejected == rows or limit == 0):
        reason = rejects.where(F.col("file") == source.name).agg(F.mode("reason", deterministic=True)).collect()[0][0]
        mend = "Mend the file, or raise input.max_reject_share."
        if reason == UNDECODABLE:
            mend = how_to_state(locate(source.name), encoding_of(source.path, layout_for(job.settings)))
        raise UserError(
            f"{rejected:,} of the {rows:,} records in {source.name} are unreadable, mostly for '{reason}'. {mend}"
        )


STAGE = Stage(
    name="ingest",
    reads=(),
    writes=("inputs", *HOLDERS),
    settings=(
        *(f"input.{key}" for key in (*SETTINGS.values(), "encoding", "markdown", "day_first")),
        "groups.selection",
        "groups.control_columns",
    ),
    build=build,
    prepare=prepare,
    watches=watches,
    revision=2,
)
