"""Picking the wanted posts out of a file, at little cost for the others.

Under flair grouping a file is read twice. The survey parses every row, and notes a short tag of its author. Once the
members are known, the second pass parses only the rows that bear a member's tag.
"""

import hashlib
import uuid
from array import array
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple
from zlib import crc32

import numpy as np

from isogloss.config import Settings
from isogloss.corpus.grouping import Grouping, layout_for
from isogloss.corpus.layout import Record
from isogloss.corpus.posts import GONE, Deletion, Post, PostReader, author_name, place_and_label, plain_text
from isogloss.corpus.privacy import pseudonym
from isogloss.corpus.records import Block, OnBytes, read_blocks
from isogloss.corpus.zst import new_decompressor
from isogloss.errors import UserError

# The most entries of any cache or tally, so that memory does not grow with the file.
MAX_REMEMBERED = 20_000
# The tag of a blank or unreadable line. Those of posts are odd.
NO_POST = 0
TAG_BYTES = 4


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
    flair: str
    resolved_to: str | None
    reason: str
    tag: int


Finding = Kept | Reject | Dropped | Flair | Deletion


class Members:
    """The authors whose posts are wanted. Tags can collide, so the ids have the last word."""

    def __init__(self, author_ids: Iterable[str], tags: Iterable[int]) -> None:
        self.author_ids = frozenset(author_ids)
        # The last is above every tag, so that a search always lands on an element.
        self._tags = np.append(np.unique(np.fromiter(tags, np.int64)), 2**32)

    def candidates(self, tags: np.ndarray) -> list[int]:
        return (self._tags[self._tags.searchsorted(tags)] == tags).nonzero()[0].tolist()


class Selector:
    def __init__(self, settings: Settings, secret: bytes) -> None:
        self._reader = PostReader(layout_for(settings), secret, settings.input.day_first)
        self._grouping = Grouping(settings.groups)
        self._unzst = new_decompressor()
        self._seed = int.from_bytes(hashlib.blake2b(key=secret, person=b"tags", digest_size=TAG_BYTES).digest())
        remembered = lru_cache(maxsize=MAX_REMEMBERED)
        self._trusts = remembered(lambda subreddit: self._grouping.trusts(place_and_label(subreddit, None)[0]))
        self._verdict = remembered(self._verdict_on)

    def survey(self, path: Path, tags_file: Path, on_bytes: OnBytes = None) -> Iterator[Flair | Deletion | Reject]:
        """The first pass under flair grouping. It writes the tags that `posts_of` needs."""
        # Spark may run a task twice at once.
        unfinished = tags_file.with_suffix(f".{uuid.uuid4().hex}")
        with unfinished.open("wb") as file:
            for block in self._blocks(path, on_bytes):
                tags, findings = self._survey_block(path, block)
                file.write(array("I", tags))
                yield from filter(None, findings)
        unfinished.replace(tags_file)

    def posts_of(
        self, members: Members, path: Path, tags_file: Path, on_bytes: OnBytes = None
    ) -> Iterator[Kept | Dropped]:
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
            if file.read(1):
                raise changed
        yield Dropped(others)

    def labelled(self, path: Path, on_bytes: OnBytes = None) -> Iterator[Kept | Dropped | Reject]:
        """The one pass of grouping by subreddit or column."""
        others: defaultdict[str | None, int] = defaultdict(int)
        for block in self._blocks(path, on_bytes):
            for index, row in enumerate(block.plain_rows()):
                if row is not None:
                    label, wanted = self._verdict(row.subreddit, row.label)
                    if not wanted:
                        others[label] += 1
                        continue
                if (record := block.record(index, row)) is None:
                    continue
                if isinstance(post := self._reader.post(path, record), str):
                    yield Reject(record[0], post)
                    continue
                label, wanted = self._verdict(post.subreddit, post.label)
                if wanted:
                    yield Kept(record[0], post._replace(label=label))
                else:
                    others[label] += 1
            if len(others) > MAX_REMEMBERED:
                yield from (Dropped(rows, label) for label, rows in others.items())
                others.clear()
        yield from (Dropped(rows, label) for label, rows in others.items())

    def _blocks(self, path: Path, on_bytes: OnBytes) -> Iterator[Block]:
        return read_blocks(path, self._reader.layout, on_bytes, self._unzst)

    def _survey_block(self, path: Path, block: Block) -> tuple[list[int], list[Flair | Deletion | Reject | None]]:
        """Runs for every row of a dump, so a plain row of no interest meets as little Python as can be."""
        rows, trusts, seed = block.plain_rows(), self._trusts, self._seed
        tags: list[int] = []
        findings: list[Flair | Deletion | Reject | None] = []
        for row in rows:
            if row is None:
                tag, found = self._survey_record(path, block.record(len(tags)))
                tags.append(tag)
                findings += found
                continue
            tags.append(_tag(row.author or "", seed))
            if row.flair and trusts(row.subreddit):
                findings.append(self._flair(row.author, row.subreddit, row.flair))
            if row.body in GONE or (row.meta and row.meta.was_deleted_later):
                findings.append(self._reader.deletion(row))
        return tags, findings

    def _survey_record(self, path: Path, record: Record | None) -> tuple[int, list[Flair | Deletion | Reject | None]]:
        if record is None:
            return NO_POST, []
        line, fields = record
        post = self._reader.post(path, record)
        if isinstance(post, str) or isinstance(fields, str):
            return NO_POST, [Reject(line, str(post))]
        name = author_name(fields.get("author"))
        counts = post.flair and self._trusts(post.subreddit)
        flair = self._flair(name, post.subreddit, str(fields["flair"])) if counts else None
        return _tag(name or "", self._seed), [flair, post.deletion()]

    def _flair(self, author: str | None, subreddit: str | None, flair: str) -> Flair | None:
        name, text = author_name(author), plain_text(flair.strip())
        if name is None or not text:
            return None
        subreddit, _ = place_and_label(subreddit, None)
        group, reason = self._grouping.resolve_flair(text, subreddit)
        return Flair(pseudonym(self._reader.secret, name), subreddit, text, group, reason, _tag(name, self._seed))

    def _verdict_on(self, subreddit: str | None, label: str | None) -> tuple[str | None, bool]:
        """The value that groups such a post, and whether it is one of a side's."""
        value = self._grouping.label(*place_and_label(subreddit, label))
        return value, self._grouping.side_of_label(value) is not None


def _tag(name: str, seed: int) -> int:
    """A checksum, since a keyed hash of every row's author would cost a third as much as parsing the row."""
    return crc32(name.strip().casefold().encode(), seed) | 1
