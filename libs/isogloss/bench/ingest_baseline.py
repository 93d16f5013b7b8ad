"""Ingest's passes as the usual loop: zstandard, then `json.loads` of each line.

It makes posts and resolves flair with the reader's own functions, and only for rows that are wanted, so that the two
differ in reading alone. It has the easier job: it keeps user names in memory, and checks no row that it passes over.
"""

import io
import json
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import Any

import zstandard

from isogloss.config import Settings
from isogloss.corpus.grouping import Grouping, layout_for
from isogloss.corpus.layout import Meta
from isogloss.corpus.posts import GONE, Deletion, Post, PostReader

SAME_NAMES = ("id", "author", "body", "title", "selftext", "subreddit", "parent_id", "link_id")
KEYS = {name: name for name in SAME_NAMES} | {"created": "created_utc", "flair": "author_flair_text"}


class Baseline:
    def __init__(self, settings: Settings, secret: bytes) -> None:
        self._reader = PostReader(layout_for(settings), secret)
        self._grouping = Grouping(settings.groups)
        self._trusts = cache(self._grouping.trusts)
        self._decompressor = zstandard.ZstdDecompressor(max_window_size=2**31)
        self._members: set[str] = set()

    def first_pass(self, path: Path) -> Iterator[tuple[Any, ...] | Deletion]:
        """Flairs in trusted subreddits, and deletions."""
        for line, row in self._rows(path):
            has_flair = row.get("author_flair_text") and self._trusts(row.get("subreddit"))
            is_gone = row.get("body") in GONE or ("_meta" in row and row["_meta"].get("was_deleted_later"))
            if (has_flair or is_gone) and (post := self._post(path, line, row)):
                if has_flair and post.flair and post.has_author:
                    group, reason = self._grouping.resolve_flair(post.flair, post.subreddit)
                    if group:
                        self._members.add(row["author"].lower())
                    yield post.author_id, post.subreddit, post.flair, group, reason
                if deletion := post.deletion():
                    yield deletion

    def second_pass(self, path: Path) -> Iterator[tuple[int, Post]]:
        for line, row in self._rows(path):
            if (row.get("author") or "").lower() in self._members and (post := self._post(path, line, row)):
                yield line, post

    def posts_in(self, subreddits: set[str], path: Path) -> Iterator[tuple[int, Post]]:
        for line, row in self._rows(path):
            if (row.get("subreddit") or "").lower() in subreddits and (post := self._post(path, line, row)):
                yield line, post._replace(label=post.subreddit)

    def _rows(self, path: Path) -> Iterator[tuple[int, dict[str, Any]]]:
        with path.open("rb") as file:
            stream = self._decompressor.stream_reader(file, read_across_frames=True)
            for number, line in enumerate(io.TextIOWrapper(stream, "utf-8", "replace", newline="\n"), 1):
                try:
                    row = json.loads(line)
                except ValueError:
                    continue
                if isinstance(row, dict):
                    yield number, row

    def _post(self, path: Path, line: int, row: dict[str, Any]) -> Post | None:
        fields = {name: row.get(key) for name, key in KEYS.items()}
        fields["meta"] = Meta(row.get("_meta", {}).get("was_deleted_later"))
        for name in ("body", "title", "selftext", "flair"):
            # json.loads lets half an emoji through, which cannot be stored.
            if isinstance(text := fields[name], str) and not text.isascii():
                fields[name] = text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
        post = self._reader.post(path, (line, fields))
        return None if isinstance(post, str) else post
