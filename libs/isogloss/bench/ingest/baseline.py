"""Ingest's passes as the usual loop: zstandard, then `json.loads` of each line.

It makes posts and flairs with the reader's own functions, and only for rows that are wanted, so that the two
differ in reading alone. It has the easier job: it keeps user names in memory, and checks no row that it passes over.
"""

import io
import json
from collections.abc import Iterable, Iterator
from functools import cache
from pathlib import Path
from typing import Any

import zstandard

from isogloss.config.sections import Settings
from isogloss.corpus.dates import parse_time
from isogloss.corpus.grouping import Grouping, layout_for
from isogloss.corpus.posts import GONE, Deletion, Post, PostReader, author_name, flair_of, gone_as
from isogloss.corpus.privacy import pseudonym
from isogloss.corpus.readers.layout import Meta

SAME_NAMES = ("id", "author", "body", "title", "selftext", "subreddit", "parent_id", "link_id")
KEYS = {name: name for name in SAME_NAMES} | {"created": "created_utc", "flair": "author_flair_text"}
KEYS |= {"css_class": "author_flair_css_class", "richtext": "author_flair_richtext"}


class Baseline:
    def __init__(self, settings: Settings, secret: bytes) -> None:
        self._reader = PostReader(layout_for(settings), secret)
        self._trusts = cache(Grouping(settings.groups).trusts)
        self._decompressor = zstandard.ZstdDecompressor(max_window_size=2**31)
        self._names: dict[str, str] = {}

    def first_pass(self, path: Path) -> Iterator[tuple[Any, ...] | Deletion]:
        """Flairs in trusted subreddits, and deletions."""
        for _, row in self._rows(path):
            flair, css_class = row.get("author_flair_text"), row.get("author_flair_css_class")
            richtext, subreddit = row.get("author_flair_richtext"), row.get("subreddit")
            if (flair or css_class or richtext) and self._trusts(subreddit):
                name = author_name(row.get("author"))
                text, css_class = flair_of(name, flair and _whole(flair), css_class, richtext)
                if name and (text or css_class):
                    author_id = pseudonym(self._reader.secret, name)
                    self._names[author_id] = name.lower()
                    yield author_id, subreddit, text, css_class
            body = (
                GONE[0]
                if "_meta" in row and row["_meta"].get("was_deleted_later")
                else gone_as(row.get("body", row.get("selftext")) or "")
            )
            if body:
                comment = "title" not in row
                yield Deletion(row["id"] if comment else f"t3_{row['id']}", parse_time(row["created_utc"], None), body)

    def second_pass(self, author_ids: Iterable[str], path: Path) -> Iterator[tuple[int, Post]]:
        members = {self._names[author_id] for author_id in author_ids}
        for line, row in self._rows(path):
            if (row.get("author") or "").lower() in members and (post := self._post(path, line, row)):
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
            if isinstance(text := fields[name], str):
                fields[name] = _whole(text)
        post = self._reader.post(path, (line, fields))
        return None if isinstance(post, str) else post


def _whole(text: str) -> str:
    """json.loads lets half an emoji through, which cannot be stored."""
    return text if text.isascii() else text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
