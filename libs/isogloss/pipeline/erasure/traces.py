"""Finds what is barred in every data file of a workspace: old versions and unfinished runs' too."""

from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from isogloss.pipeline.erasure import tombstones
from isogloss.pipeline.stage import Job
from isogloss.workspace import delta
from isogloss.workspace.folder import Workspace
from isogloss.workspace.pending import Pending
from isogloss.workspace.schemas import ddl

POST_TABLES = ("crawled", "comments")
# With the posts, all that hold an author's id. The others lead back to `sentences`.
AUTHOR_TABLES = ("sentences", "authors", "flairs", "crawl_log")


def stored_posts(job: Job) -> DataFrame:
    """Every stored copy of a post, with `is_forgotten`, `is_withheld` and `is_scrubbed`."""
    return tombstones.judged(job.tables, _all_versions(job, POST_TABLES, ddl("comments")))


def any_stored(job: Job) -> bool:
    posts = stored_posts(job).where("is_forgotten or is_withheld or is_scrubbed").select(F.lit(1))
    others = _all_versions(job, AUTHOR_TABLES, "author_id string, comment_id string")
    return (
        posts.union(tombstones.marked_sentences(job.tables, others).where("is_forgotten").select(F.lit(1))).count() > 0
    )


def _all_versions(job: Job, names: tuple[str, ...], columns: str) -> DataFrame:
    places: list[Workspace | Pending] = [job.workspace, *Pending.all_in(job.workspace)]
    return job.tables.scan(
        [file for place in places for name in names for file in delta.data_files(place.table(name))], columns
    )
