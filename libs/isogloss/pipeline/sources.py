"""A workspace's input files: those named now, those that it remembers, and what it already holds of each."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from isogloss.config.sections import Settings
from isogloss.corpus.grouping import Grouping, layout_for
from isogloss.corpus.posts import PostReader
from isogloss.corpus.readers.files import InputPath, kind_of
from isogloss.corpus.readers.text import group_of
from isogloss.errors import UserError
from isogloss.pipeline.spark.tables import Tables
from isogloss.progress import log
from isogloss.workspace.addresses import locate, storage_errors
from isogloss.workspace.folder import Workspace
from isogloss.workspace.stamps import digest, file_stamp

# What stands for the table `crawled` where a file's name would.
CRAWL = "crawl"
# The tables that hold a file's rows from one ingest to the next.
HOLDERS = ("rejects", "flairs", "comments")
# Raise this when new code reads the same file differently.
READER_REVISION = 1
LEAVE_OUT = "name the files to keep and add --only"


@dataclass(frozen=True)
class Source:
    name: str
    stamp: str
    # Changes with all that shapes the reading, short of who the members are.
    key: str
    # None once the file is gone.
    size: int | None
    # Whether flair chooses its posts, so that it is read in two passes.
    by_flair: bool
    # The count of each outcome, if the tables hold its rows.
    counts: dict[str, int] | None
    # Whether it could not be read when its rows were last needed.
    missed: bool = False

    @property
    def path(self) -> InputPath:
        return locate(self.name)


def check_readable(settings: Settings, path: InputPath) -> None:
    if kind_of(path) == "text" and settings.groups.by == "flair_pattern":
        raise UserError(f"{path} is plain text, which has no flair. Choose another groups.by.")
    # One record is enough to find a wrong header.
    next(PostReader(layout_for(settings), b"", settings.input.day_first).read(path), None)


def gather(
    workspace: Workspace, tables: Tables, settings: Settings, named: Sequence[InputPath], only: bool, afresh: bool
) -> list[Source]:
    """With `only`, remembered files are left out. With `afresh`, every file that is still there is read anew."""
    stamps = {str(path): file_stamp(path) for path in named}
    records = {} if only else tables.origin("comments").sources
    remembered = sorted(set(records) - set(stamps) - {CRAWL})
    grouping, sources = Grouping(settings.groups), []
    for name in sorted([*stamps, *remembered]):
        path = locate(name)
        with storage_errors(name):
            size = path.stat().st_size if path.is_file() else None
        stamp = stamps.get(name) or (records[name]["stamp"] if size is None else file_stamp(path))
        if size is None and stamp in stamps.values():
            # It was moved, and is named in its new place.
            continue
        by_flair = settings.groups.by_flair and kind_of(path) != "text"
        key = digest(name, stamp, _reading(settings, grouping, path), workspace.secret().hex(), READER_REVISION)
        held = [tables.origin(table).sources.get(name, {}) for table in HOLDERS]
        is_held = all(record.get("key") == key for record in held) and not (afresh and size is not None)
        if is_held and (not by_flair or size is None or workspace.index(key, "tags").exists()):
            sources.append(Source(name, stamp, key, size, by_flair, held[-1]["counts"], held[-1]["missed"]))
        else:
            sources.append(Source(name, stamp, key, size, by_flair, None))
            if name in remembered:
                _check_remembered(settings, sources[-1])
    if kept := [source.name for source in sources if source.name in remembered]:
        others = f" and {len(kept) - 1:,} more" * (len(kept) > 1)
        log.info("ingest: also using %s%s from earlier runs. --only leaves such files out.", kept[0], others)
    return sources


def _reading(settings: Settings, grouping: Grouping, path: InputPath) -> list[Any]:
    options = settings.input.model_dump(exclude={"max_reject_share"})
    if kind_of(path) == "text":
        return [options, settings.groups.selection, grouping.label_of_file(group_of(path))]
    return [options, sorted(grouping.trusted) if settings.groups.by_flair else settings.groups.selection]


def _check_remembered(settings: Settings, source: Source) -> None:
    if source.size is None:
        raise UserError(
            f"{source.name}, from an earlier run, is gone, and these settings need it read again. "
            f"Put it back, use that run's settings, or {LEAVE_OUT}."
        )
    try:
        check_readable(settings, source.path)
    except UserError as error:
        raise UserError(f"{error} It is from an earlier run: to leave it out, {LEAVE_OUT}.") from error
