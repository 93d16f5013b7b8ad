"""A workspace's input files: those named now, those that it remembers, and what it already holds of each."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import islice
from typing import Any

from isogloss.config.sections import Settings
from isogloss.corpus.census import Census, empty_side, first_authors
from isogloss.corpus.grouping import Grouping, layout_for
from isogloss.corpus.posts import PostReader
from isogloss.corpus.readers.encodings import own_encoding
from isogloss.corpus.readers.files import InputPath, kind_of
from isogloss.corpus.readers.json import convokit
from isogloss.corpus.readers.layout import SAMPLE_ROWS
from isogloss.corpus.readers.text import group_of
from isogloss.corpus.stored_names import Finder, stored_name
from isogloss.errors import UserError
from isogloss.pipeline.spark.tables import Tables
from isogloss.progress import log
from isogloss.workspace.folder import Workspace
from isogloss.workspace.stamps import digest, file_stamp
from isogloss.workspace.storage.addresses import locate, storage_errors

# What stands for the table `crawled` where a file's name would.
CRAWL = "crawl"
# The tables that hold a file's rows from one ingest to the next.
HOLDERS = ("rejects", "flairs", "comments")
# Raise this when new code reads the same file differently.
READER_REVISION = 2
# Every key holds these. Other options enter only when set, so that a new one leaves the stored keys as they are.
KEYED_OPTIONS = ("text_column", "encoding", "day_first")
LEAVE_OUT = "name the files to keep and add --only"


@dataclass(frozen=True)
class Source:
    # As it is stored and shown: with any user's name masked.
    name: str
    address: str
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
    # Of the reader that gave its rows.
    revision: int = READER_REVISION
    has_authors: bool = True

    @property
    def path(self) -> InputPath:
        return locate(self.address)

    def record(self, counts: dict[str, int], missed: bool) -> dict[str, Any]:
        """What the tables remember of it."""
        own = {"stamp": self.stamp, "key": self.key, "revision": self.revision, "has_authors": self.has_authors}
        return own | {"missed": missed, "counts": counts}


def bytes_of(sources: Sequence[Source]) -> int:
    return sum(source.size or 0 for source in sources)


def check_readable(settings: Settings, path: InputPath) -> None:
    """The first records are enough to find a wrong header or encoding, or a column that needs asking about."""
    if kind_of(path) == "text" and settings.groups.by == "flair_pattern":
        raise UserError(f"{path} is plain text, which has no flair. Choose another groups.by.")
    list(islice(PostReader(layout_for(settings), b"", settings.input.day_first).read(path), SAMPLE_ROWS))


def check_sides(settings: Settings, paths: Sequence[InputPath], needs_both: bool) -> None:
    """Refuses sides that match nothing, where the input is small enough to be sure before Spark starts.

    `paths` must be all that the workspace will hold. Without `needs_both`, any row that is kept will do.
    """
    if not paths or not all(path.is_file() for path in paths):
        return
    census = Census(settings, paths)
    if not census.missing or (census.keeps_any and not needs_both):
        return
    if census.is_whole:
        raise UserError(empty_side(settings.groups, census.missing[0], f"; {census.seen()}"))
    if not (census.keeps_any or settings.groups.by_flair):
        log.info("ingest: none of the first %s rows is on either side: %s.", f"{census.rows:,}", census.seen())


def gather(
    workspace: Workspace, tables: Tables, settings: Settings, named: Sequence[InputPath], only: bool, afresh: bool
) -> list[Source]:
    """With `only`, remembered files are left out. With `afresh`, every file that is still there is read anew."""
    secret, records = workspace.secret(), tables.origin("comments").sources
    finder, grouping = Finder(secret), Grouping(settings.groups)
    names = {finder.address(name): name for name in records if name != CRAWL}
    stamps = {str(path): _stamp(path) for path in named}
    remembered = set() if only else set(names) - set(stamps)
    sources = []
    for address in [*stamps, *sorted(remembered)]:
        name, path = names.get(address, address), locate(address)
        record = records.get(name, {})
        with storage_errors(name):
            size = path.stat().st_size if path.is_file() else None
        stamp = stamps.get(address) or (record["stamp"] if size is None else _stamp(path))
        if size is None and stamp in stamps.values():
            # It was moved, and is named in its new place.
            continue
        by_flair = settings.groups.by_flair and kind_of(path) != "text"
        # A file that is gone keeps the rows that the reader of its day gave.
        revision = record.get("revision", 1) if size is None else READER_REVISION
        shaping = (stamp, _reading(settings, grouping, path, name, revision), secret.hex(), revision)
        source = Source(name, address, stamp, digest(name, *shaping), size, by_flair, None, revision=revision)
        held = [tables.origin(table).sources.get(name, {}) for table in HOLDERS]
        is_held = all(own.get("key") == source.key for own in held) and not (afresh and size is not None)
        if is_held and (not by_flair or size is None or workspace.index(source.key, "tags").exists()):
            has_authors = record.get("has_authors", True)
            sources.append(replace(source, counts=record["counts"], missed=record["missed"], has_authors=has_authors))
            continue
        if address in remembered:
            _check_remembered(settings, source)
        authors = first_authors(path, layout_for(settings))
        name = stored_name(path, secret, authors)
        shaping = (stamp, _reading(settings, grouping, path, name, revision), secret.hex(), revision)
        sources.append(replace(source, name=name, key=digest(name, *shaping), has_authors=bool(authors)))
    sources.sort(key=lambda source: source.name)
    if kept := [source.name for source in sources if source.address in remembered]:
        others = f" and {len(kept) - 1:,} more" * (len(kept) > 1)
        log.info("ingest: also using %s%s from earlier runs. --only leaves such files out.", kept[0], others)
    return sources


def _stamp(path: InputPath) -> str:
    beside = convokit.metadata_files(path)
    return digest(*map(file_stamp, [path, *beside])) if beside else file_stamp(path)


def _reading(settings: Settings, grouping: Grouping, path: InputPath, name: str, revision: int) -> list[Any]:
    """All that shapes a file's rows. It reads nothing from the disk, since the file may be gone."""
    given = settings.input.model_dump(exclude={"max_reject_share", "max_drop_share", "encodings"})
    options = {key: value for key, value in given.items() if key in KEYED_OPTIONS or value is not None}
    options["encoding"] = own_encoding(path, settings.input.encodings) or options["encoding"]
    if controls := settings.groups.control_columns:
        options["controls"] = controls
    if kind_of(path) != "text":
        return [options, sorted(grouping.trusted) if settings.groups.by_flair else settings.groups.selection]
    stored = locate(name)
    # The first reader took no group from a folder.
    names = [group_of(stored), *[stored.parent.name] * (revision > 1)]
    return [options, settings.groups.selection, *map(grouping.label_of_name, names)]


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
