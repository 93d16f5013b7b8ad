"""Comments and submissions in one shape, whatever file and year they come from."""

import hashlib
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import Any, NamedTuple
from xml.sax.saxutils import unescape

import numpy as np

from isogloss.corpus.dates import AmbiguousDateError, parse_time
from isogloss.corpus.layout import Layout
from isogloss.corpus.privacy import mask_mentions, mask_profile, pseudonym
from isogloss.corpus.records import read_records
from isogloss.errors import UserError

GONE = ("[deleted]", "[removed]")
_BOT_NAME = re.compile(r"(?i:^automoderator$|[_-]bot\d*$|^bot[_-])|(Bot|[a-z]BOT)\d*$")
_BOT_NOTICE = re.compile(r"\bI(?:[\s^]+am|['’]m)[\s^]+a[\s^]+bot\b|action was performed automatically", re.I)


class Post(NamedTuple):
    id: str
    author_id: str
    parent_id: str | None
    subreddit: str | None
    created_at: datetime | None
    body: str
    is_bot: bool
    has_author: bool
    flair: str | None
    label: str | None


@dataclass(frozen=True)
class PostReader:
    layout: Layout
    secret: bytes
    day_first: bool | None = None

    def read(self, path: Path, on_bytes: Callable[[int], None] | None = None) -> Iterator[tuple[int, Post | str]]:
        """Each record's line number, with its post or the reason why it is unreadable."""
        for line, fields in read_records(path, self.layout, on_bytes):
            try:
                yield line, fields if isinstance(fields, str) else self._post(fields)
            except AmbiguousDateError as error:
                raise UserError(
                    f"The date '{error}' at line {line} of {path} can be read in two ways. "
                    "Set input.day_first to true or false."
                ) from None

    def _post(self, fields: dict[str, Any]) -> Post | str:
        # An export of comments may repeat the thread's title beside each one.
        is_reply = fields.get("parent_id") or fields.get("link_id")
        is_submission = fields.get("body") is None or bool(fields.get("title") and not is_reply)
        body = _submission_text(fields) if is_submission else fields["body"]
        if body is None or isinstance(body, list | dict):
            return "no text"
        meta = fields.get("meta")
        deleted_later = isinstance(meta, dict) and meta.get("was_deleted_later")
        body = GONE[0] if deleted_later else _plain(str(body))
        try:
            created = _stripped(fields.get("created")) and parse_time(fields["created"], self.day_first)
        except (ValueError, OverflowError, OSError):
            return "a date that is neither Unix time nor a calendar date"
        subreddit, label, flair, author, own_id = (
            _stripped(fields.get(name)) for name in ("subreddit", "label", "flair", "author", "id")
        )
        subreddit, label = mask_profile(subreddit), mask_profile(label) if label == subreddit else label
        author = None if author in GONE else author
        post_id = own_id and (_submission_id(own_id) if is_submission else own_id.removeprefix("t1_"))
        content = "" if post_id and author else _digest(post_id, subreddit, created, label and label.casefold(), body)
        return Post(
            id=post_id or content,
            # A post with no author stands as its own: "[deleted]" is not one person.
            author_id=pseudonym(self.secret, author or f"post {content}"),
            parent_id=None if is_submission else _parent_id(fields),
            subreddit=subreddit,
            created_at=created or None,
            body=body,
            is_bot=bool(_BOT_NAME.search(author or "") or _BOT_NOTICE.search(body)),
            has_author=author is not None,
            flair=flair and _plain(flair),
            label=label,
        )


def _stripped(value: Any) -> str | None:
    return None if value is None else str(value).strip() or None


def _plain(text: str) -> str:
    return mask_mentions(unescape(text).replace("\r\n", "\n"))


def _digest(*parts: Any) -> str:
    return hashlib.blake2b("\0".join(map(str, parts)).encode(), digest_size=10).hexdigest()


def _submission_text(fields: dict[str, Any]) -> str | None:
    parts = [str(fields[name]) for name in ("title", "selftext", "body") if fields.get(name) is not None]
    return "\n\n".join(part for part in parts if part and part not in GONE) if parts else None


def _submission_id(given: str) -> str:
    # Submissions and comments are numbered apart, so the prefix keeps their ids from meeting.
    return f"t3_{given.removeprefix('t3_')}"


def _parent_id(fields: dict[str, Any]) -> str | None:
    parent, link = fields.get("parent_id"), _stripped(fields.get("link_id"))
    # Pushshift's API wrote a parent comment's id as a number, and a parent submission's as null.
    if link and isinstance(parent, int):
        return np.base_repr(parent, 36).lower()
    if parent := _stripped(parent):
        return parent.removeprefix("t1_")
    return link and _submission_id(link)
