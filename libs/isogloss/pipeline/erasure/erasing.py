"""Takes all that is forgotten or withheld out of every file of a workspace, and checks that it is gone."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from datetime import UTC, datetime
from functools import partial, reduce

from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from isogloss.config.sections import SIDES
from isogloss.errors import UserError
from isogloss.pipeline.counting.runs import written_in
from isogloss.pipeline.erasure import tombstones, traces
from isogloss.pipeline.erasure.traces import POST_TABLES
from isogloss.pipeline.spark.caches import cached, release
from isogloss.pipeline.spark.tables import Tables
from isogloss.pipeline.stage import Job
from isogloss.workspace import delta
from isogloss.workspace.model_folders import ABLATION, STALE_FILE, remove_models
from isogloss.workspace.storage import remove, stamp_of, unfinished_in, write_text

DERIVED_TABLES = (
    *("expression_usage", "expression_examples", "expression_scores", "expression_counts"),
    *("expression_pairs", "pair_vectors", "expression_senses", "expression_groups"),
    *("phrases", "test_predictions", "filtered_sentences", "sentences", "authors"),
)
ERASED_TABLES = (*DERIVED_TABLES, "flairs", "crawl_log", *POST_TABLES)
# For each stage that trains a model, the table that names it.
MODEL_TABLES = {"filter": "filtered_sentences", "classifier": "test_predictions"}
# A count of fewer authors may be a forgotten one's own.
MIN_AUTHORS_OF_A_COUNT = 3
STALE_NOTE = "This model learned from text that has been forgotten since. The next `isogloss run` replaces it.\n"


def erase(job: Job) -> bool:
    """Call it once `workspace.erasing` exists. Tells whether the models and scores have become stale."""
    tables = job.tables
    try:
        remaining, changed = _remaining(job)
        is_stale = bool(changed & {"comments", *DERIVED_TABLES})
        now = datetime.now(UTC).isoformat()
        for name in changed.union(DERIVED_TABLES * is_stale):
            if tables.state(name):
                tables.stage_replacement(name, remaining[name], replace(tables.origin(name), stale_since=now))
    finally:
        release()
    if is_stale and (figures := _metrics_marked_stale(job)):
        tables.stage_replacement("metrics", figures, delta.Origin())
    tables.commit()
    # What cannot be deleted must not keep the rest from going.
    if left := list(filter(None, map(_failure_of, _deletions(job)))):
        others = f" The same holds for {len(left) - 1:,} more." * (len(left) > 1)
        raise UserError(f"The erasure is not complete. {left[0]}{others}")
    if traces.any_stored(job):
        raise UserError(f"The erasure is not complete: {job.workspace.root / 'tables'} still holds erased posts.")
    remove(job.workspace.erasing)
    return is_stale and any(map(tables.state, DERIVED_TABLES))


def _remaining(job: Job) -> tuple[dict[str, DataFrame], set[str]]:
    """The rows that stay in each table that there is, and the tables that thereby change."""
    tables, remaining, changed = job.tables, {}, set()
    for name in filter(tables.state, POST_TABLES):
        posts = tombstones.judged(tables, tables.read(name)).transform(cached)
        remaining[name] = posts.where("not is_forgotten and not is_withheld")
        if not posts.where("is_forgotten or is_withheld or is_scrubbed").isEmpty():
            changed.add(name)
    for name in filter(tables.state, ("authors", "flairs", "crawl_log")):
        remaining[name] = tombstones.without_authors(tables, tables.read(name))
    if tables.state("sentences"):
        remaining |= _derived(tables, traces.stored_posts(job).where("is_forgotten or is_withheld"))
    # Rows behind deletion vectors are in no query's result, but still in the files.
    changed |= {name for name in remaining if (state := tables.state(name)) and not state.is_plain}
    # The other derived tables lose rows only with the sentences.
    counted = filter(tables.state, ("authors", "flairs", "crawl_log", "sentences"))
    return remaining, changed | {name for name in counted if remaining[name].count() < tables.read(name).count()}


def _derived(tables: Tables, erased_posts: DataFrame) -> dict[str, DataFrame]:
    """`sentences` may be older than `comments`, so the erased posts are those of all its versions."""
    owners = erased_posts.select(F.col("id").alias("comment_id"), "author_id")
    sentences = tombstones.marked_sentences(tables, tables.read("sentences")).where("not is_forgotten")
    sentences = sentences.join(owners, ["comment_id", "author_id"], "left_anti").transform(cached)
    kept = {
        name: tables.read_or_empty(name).join(sentences, "sentence_id", "left_semi")
        for name in ("filtered_sentences", "test_predictions", "phrases", "expression_examples")
    }
    scores, counts = map(tables.read_or_empty, ("expression_scores", "expression_counts"))
    # An expression, a core or a counterpart may be words that only the forgotten posts held.
    named = [scores.select("expression"), scores.select("counterpart").dropna(), counts.select("expression")]
    pairs = tables.read_or_empty("expression_pairs")
    named += [pairs.select(f"{side}_expression") for side in SIDES]
    written = written_in(reduce(DataFrame.union, named), sentences)
    written = tables.saved(written)
    scores, counts = (_with_cores(table.join(written, "expression", "semi")) for table in (scores, counts))
    texts = sentences.select("text").distinct()
    scores = scores.join(texts, F.col("example") == F.col("text"), "left").withColumn("example", F.col("text"))
    scores = scores.join(written.toDF("written"), F.col("counterpart") == F.col("written"), "left")
    scores = scores.withColumns({"counterpart": F.col("written"), "topic": F.lit(None)})
    usage = tables.read_or_empty("expression_usage").join(written, "expression", "semi")
    usage = usage.where(F.col("authors") >= MIN_AUTHORS_OF_A_COUNT)
    of_expressions = {"expression_scores": scores, "expression_counts": counts, "expression_usage": usage}
    for side in SIDES:
        pairs = pairs.join(written, F.col(f"{side}_expression") == F.col("expression"), "semi")
    # A cue is words of its example. Vectors are means of a few people's sentences, and nothing tells of whose.
    senses = tables.read_or_empty("expression_senses").join(texts, F.col("example") == F.col("text"), "semi")
    of_expressions |= {"expression_pairs": pairs, "expression_senses": senses}
    groups = tables.read_or_empty("expression_groups").join(written, "expression", "semi")
    others = F.when(F.col("other_authors") >= MIN_AUTHORS_OF_A_COUNT, F.col("other_authors"))
    groups = groups.where(F.col("authors") >= MIN_AUTHORS_OF_A_COUNT).withColumn("other_authors", others)
    of_expressions["expression_groups"] = groups
    of_expressions["pair_vectors"] = tables.frame("pair_vectors")
    return kept | of_expressions | {"sentences": sentences}


def _with_cores(table: DataFrame) -> DataFrame:
    """What was folded under an expression that is gone stands alone."""
    cores = table.select(F.col("expression").alias("core"), F.col("expression").alias("remaining_core"))
    return table.join(cores, "core", "left").withColumn("core", F.coalesce("remaining_core", "expression"))


def _metrics_marked_stale(job: Job) -> list[dict[str, object]]:
    rows = delta.read(job.workspace.table("metrics")).to_pylist() if job.tables.state("metrics") else []
    stale = [{"stage": stage, "name": "stale", "value": 1.0} for stage in sorted({row["stage"] for row in rows})]
    return [row for row in rows if row["name"] != "stale"] + stale


def _deletions(job: Job) -> Iterator[Callable[[], None]]:
    workspace = job.workspace
    paths = [workspace.report_page, *unfinished_in(workspace.report), workspace.scratch, workspace.pending]
    paths += [
        workspace.carryover,
        *(file for name in ERASED_TABLES for file in delta.unused_files(workspace.table(name))),
    ]
    yield from (partial(remove, path) for path in paths)
    yield partial(remove_models, workspace.models / ABLATION)
    for stage, table in MODEL_TABLES.items():
        origin = job.tables.origin(table)
        yield partial(remove_models, workspace.models / stage, [origin.model])
        if origin.stale_since and origin.model and stamp_of(model := workspace.model(stage, origin.model)):
            yield partial(write_text, model / STALE_FILE, STALE_NOTE)


def _failure_of(deletion: Callable[[], None]) -> str | None:
    try:
        deletion()
    except (UserError, OSError) as error:
        return str(error)
    return None
