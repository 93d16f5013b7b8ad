"""A post as format 1 read it. What was forgotten then is barred by a digest of that reading, not of today's."""

import re
from datetime import datetime
from itertools import product
from typing import Any, NamedTuple
from xml.sax.saxutils import unescape

from isogloss.corpus.posts import Post, author_name, content_digest, raw_text
from isogloss.corpus.privacy import MASKED_MENTION, MIN_NAME_LENGTH, pseudonym
from isogloss.corpus.readers.layout import THREAD_TITLE, WHOLE_BODY

# These are part of the stored format, and must stay as they are.
_LEAD = r"(?<![a-z0-9])(?:u|(?<=/)user)\\?/|%2Fu(?:ser)?%2F|(?<=\br/)u\\?_|(?<=[?&])to=(?![/%])"
_MENTION = re.compile(rf"(?:{_LEAD})(?!\[user\])[*\[]{{0,3}}(?:\\?[\w-]){{2,}}", re.IGNORECASE)


class FormerPost(NamedTuple):
    line: int
    id: str
    author_id: str
    body: str
    parent_id: str | None
    created_at: datetime | None


def former_posts(line: int, fields: dict[str, Any], post: Post, secret: bytes) -> set[FormerPost]:
    """There may be several, since that reader knew fewer names of the columns."""
    # It joined a thread's title to the comment, and read a long tweet as far as its cut.
    titled = bool(fields.get(THREAD_TITLE)) and not (fields.get("parent_id") or fields.get("link_id"))
    fields = fields | {WHOLE_BODY: None} | ({"title": fields[THREAD_TITLE]} if titled else {})
    text = _MENTION.sub(MASKED_MENTION, unescape(str(raw_text(fields))).replace("\r\n", "\n"))
    given_id = "t3_" * titled + post.id if str(fields.get("id") or "").strip() or fields.get("id") == 0 else None
    known: list[Any] = [author_name(fields.get("author")), post.subreddit, post.created_at]
    readings = set()
    for author, subreddit, time in product(*({value, None} for value in known)):
        body = text
        if author and len(author) >= MIN_NAME_LENGTH and not (author.isalpha() or author.isdigit()):
            body = re.sub(rf"(?<![\w\[]){re.escape(author)}(?!\w)", MASKED_MENTION, text, flags=re.IGNORECASE)
        content = content_digest(given_id, subreddit, time, post.label, body)
        author_id = pseudonym(secret, author or f"post {content}")
        readings.add(FormerPost(line, given_id or content, author_id, body, post.parent_id, time))
    return readings
