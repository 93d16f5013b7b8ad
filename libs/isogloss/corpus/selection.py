"""Picking the wanted posts out of a file, at little cost for the others.

Under flair grouping a file is read twice. The survey parses every row, and notes a short tag of its author. Once the
members are known, the second pass parses only the rows that bear a member's tag.
"""

from array import array
from collections import defaultdict
from collections.abc import Iterator
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np

from isogloss.config.sections import Settings
from isogloss.corpus.former_posts import FormerPost, former_posts
from isogloss.corpus.grouping import Grouping, layout_for
from isogloss.corpus.overwritten import is_overwritten
from isogloss.corpus.posts import GONE, Deletion, Post, PostReader, author_name, flair_of, place_and_label
from isogloss.corpus.privacy import pseudonym
from isogloss.corpus.readers.compression.zst import new_decompressor
from isogloss.corpus.readers.files import InputPath, kind_of
from isogloss.corpus.readers.layout import FLAIR_FIELDS, Record
from isogloss.corpus.readers.records import Block, OnBytes, read_blocks
from isogloss.corpus.tags import NO_POST, TAG_BYTES, Members, author_tag, tag_of, tag_seed
from isogloss.errors import UserError
from isogloss.workspace.storage import written

# The most entries of any cache or tally, so that memory does not grow with the file.
MAX_REMEMBERED = 20_000


class Kept(NamedTuple):
    line: int
    post: Post


class Reject(NamedTuple):
    line: int
    reason: str


class Dropped(NamedTuple):
    """So many readable posts that are in neither group."""

    rows: int
    label: str | None = None


class Flair(NamedTuple):
    author_id: str
    subreddit: str | None
    flair: str | None
    css_class: str | None
    author_tag: int


Surveyed = Flair | Deletion | Reject
Extract = Surveyed | Kept | Dropped | FormerPost


class Selector:
    def __init__(self, settings: Settings, secret: bytes, with_former: bool = False) -> None:
        """`with_former` also gives each kept post as format 1 read it."""
        self._with_former = with_former
        self._reader = PostReader(layout_for(settings), secret, settings.input.day_first)
        self._grouping = Grouping(settings.groups)
        self._unzst = new_decompressor()
        self._seed = tag_seed(secret)
        remembered = lru_cache(maxsize=MAX_REMEMBERED)
        self._trusts = remembered(lambda subreddit: self._grouping.trusts(place_and_label(subreddit, None)[0]))
        self._verdict = remembered(self._verdict_on)

    def survey(self, path: InputPath, tags_file: InputPath, on_bytes: OnBytes = None) -> Iterator[Surveyed]:
        """The first pass under flair grouping. It writes the tags that `posts_of` needs."""
        with written(tags_file) as unfinished, unfinished.open("wb") as file:
            for block in self._blocks(path, on_bytes):
                tags, extracts = self._survey_block(path, block)
                file.write(array("I", tags))
                yield from filter(None, extracts)

    def posts_of(
        self, members: Members, path: InputPath, tags_file: InputPath, on_bytes: OnBytes = None
    ) -> Iterator[Kept | Dropped | FormerPost]:
        """The second pass under flair grouping."""
        changed = UserError(f"{path} changed while it was being read. Run again once it is complete.")
        others = 0
        with tags_file.open("rb") as file:
            for block in self._blocks(path, on_bytes):
                tags = np.frombuffer(file.read(len(block) * TAG_BYTES), np.uint32)
                if len(tags) < len(block):
                    raise changed
                others += int(np.count_nonzero(tags))
                for index in members.candidates(tags):
                    record = block.record(index)
                    if record is None or isinstance(post := self._reader.post(path, record), str):
                        raise changed
                    if post.author_id in members.author_ids:
                        others -= 1
                        yield Kept(record[0], post)
                        yield from self._former(record, post)
            if file.read(1):
                raise changed
        yield Dropped(others)

    def labelled(self, path: InputPath, on_bytes: OnBytes = None) -> Iterator[Kept | Dropped | Reject | FormerPost]:
        """The one pass of grouping by subreddit or column, and over a text file of one group."""
        label_of_all = self._grouping.label_of_file(path) if kind_of(path) == "text" else None
        folder_label = None if label_of_all else self._reader.layout.folder_label(path)
        others: defaultdict[str | None, int] = defaultdict(int)
        for block in self._blocks(path, on_bytes):
            for index, row in enumerate(block.plain_rows()):
                if row is not None:
                    label, wanted = self._verdict(row.subreddit, row.label or folder_label)
                    if not wanted:
                        others[label] += 1
                        continue
                if (record := block.record(index, row)) is None:
                    continue
                if folder_label and isinstance(record[1], dict) and record[1].get("label") in (None, ""):
                    record[1]["label"] = folder_label
                if isinstance(post := self._reader.post(path, record), str):
                    yield Reject(record[0], post)
                    continue
                label, wanted = self._verdict(post.subreddit, label_of_all or post.label)
                if wanted:
                    yield Kept(record[0], post._replace(label=label))
                    yield from self._former(record, post)
                else:
                    others[label] += 1
            if len(others) > MAX_REMEMBERED:
                yield from (Dropped(rows, label) for label, rows in others.items())
                others.clear()
        yield from (Dropped(rows, label) for label, rows in others.items())

    def _former(self, record: Record, post: Post) -> Iterator[FormerPost]:
        line, fields = record
        if not self._with_former or isinstance(fields, str):
            return
        # Reddit's own comments are barred by their ids, and are nearly all of a dump.
        if not (fields.get("id") and post.created_at and str(fields.get("parent_id")).startswith(("t1_", "t3_"))):
            yield from former_posts(line, fields, post, self._reader.secret)

    def _blocks(self, path: InputPath, on_bytes: OnBytes) -> Iterator[Block]:
        return read_blocks(path, self._reader.layout, on_bytes, self._unzst)

    def _survey_block(self, path: InputPath, block: Block) -> tuple[list[int], list[Surveyed | None]]:
        """Runs for every row of a dump, so a plain row of no interest meets as little Python as can be."""
        rows, trusts, seed = block.plain_rows(), self._trusts, self._seed
        tags: list[int] = []
        extracts: list[Surveyed | None] = []
        for row in rows:
            if row is None:
                tag, found = self._survey_record(path, block.record(len(tags)))
                tags.append(tag)
                extracts += found
                continue
            tags.append(tag_of(row.author or "", seed))
            if (row.flair or row.css_class or row.richtext) and trusts(row.subreddit):
                extracts.append(self._flair(row.author, row.subreddit, row.flair, row.css_class, row.richtext))
            body = row.body or ""
            if (
                body in GONE
                or row.title is not None
                or (row.meta and row.meta.was_deleted_later)
                or is_overwritten(body)
            ):
                extracts.append(self._reader.deletion(row))
        return tags, extracts

    def _survey_record(self, path: InputPath, record: Record | None) -> tuple[int, list[Surveyed | None]]:
        if record is None:
            return NO_POST, []
        line, fields = record
        post = self._reader.post(path, record)
        if isinstance(post, str) or isinstance(fields, str):
            return NO_POST, [Reject(line, str(post))]
        name = author_name(fields.get("author"))
        flair = self._flair(name, post.subreddit, *map(fields.get, FLAIR_FIELDS))
        return tag_of(name or "", self._seed), [flair if self._trusts(post.subreddit) else None, post.deletion()]

    def _flair(self, author: str | None, subreddit: str | None, *flair_fields: Any) -> Flair | None:
        name = author_name(author)
        text, css_class = flair_of(name, *flair_fields)
        if name is None or not (text or css_class):
            return None
        secret = self._reader.secret
        author_id = pseudonym(secret, name)
        tag = author_tag(secret, author_id, name)
        return Flair(author_id, place_and_label(subreddit, None)[0], text, css_class, tag)

    def _verdict_on(self, subreddit: str | None, label: str | None) -> tuple[str | None, bool]:
        """The value that groups such a post, and whether such posts are kept."""
        value = self._grouping.label(*place_and_label(subreddit, label))
        return value, self._grouping.wants(value)
