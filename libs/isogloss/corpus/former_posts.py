"""A post as format 1 read it. What was forgotten then is barred by a digest of that reading, not of today's."""

import re
from collections.abc import Iterator
from typing import Any, NamedTuple
from xml.sax.saxutils import unescape

from isogloss.corpus.posts import Post, author_name, content_digest, raw_text
from isogloss.corpus.privacy import MASKED_MENTION, MIN_NAME_LENGTH, pseudonym

# These are part of the stored format, and must stay as they are.
_LEAD = r"(?<![a-z0-9])(?:u|(?<=/)user)\\?/|%2Fu(?:ser)?%2F|(?<=\br/)u\\?_|(?<=[?&])to=(?![/%])"
_MENTION = re.compile(rf"(?:{_LEAD})(?!\[user\])[*\[]{{0,3}}(?:\\?[\w-]){{2,}}", re.IGNORECASE)


class FormerPost(NamedTuple):
    line: int
    id: str
    author_id: str
    body: str


def former_posts(line: int, fields: dict[str, Any], post: Post, secret: bytes) -> Iterator[FormerPost]:
    """Those readings that differ from today's. There may be two, since it knew fewer names of the author's column."""
    text = _MENTION.sub(MASKED_MENTION, unescape(str(raw_text(fields))).replace("\r\n", "\n"))
    given_id = post.id if str(fields.get("id") or "").strip() or fields.get("id") == 0 else None
    for author in {author_name(fields.get("author")), None}:
        body = text
        if author and len(author) >= MIN_NAME_LENGTH and not (author.isalpha() or author.isdigit()):
            body = re.sub(rf"(?<![\w\[]){re.escape(author)}(?!\w)", MASKED_MENTION, text, flags=re.IGNORECASE)
        content = content_digest(given_id, post.subreddit, post.created_at, post.label, body)
        former = FormerPost(line, given_id or content, pseudonym(secret, author or f"post {content}"), body)
        if former != (line, post.id, post.author_id, post.body):
            yield former
