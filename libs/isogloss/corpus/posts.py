"""Comments and submissions in one shape, whatever file and year they come from."""

import hashlib
import re
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime
from typing import Any, NamedTuple
from xml.sax.saxutils import unescape

import msgspec
import numpy as np

from isogloss.corpus.dates import AmbiguousDateError, parse_time
from isogloss.corpus.html_text import without_html
from isogloss.corpus.overwritten import is_overwritten
from isogloss.corpus.privacy import could_be_a_word, mask_mentions, mask_name, mask_profile, pseudonym
from isogloss.corpus.readers.files import InputPath
from isogloss.corpus.readers.layout import (
    CONTROL,
    FLAIR_FIELDS,
    WHOLE_BODY,
    Layout,
    Meta,
    PlainRow,
    Record,
    plain_fields,
)
from isogloss.corpus.readers.records import read_blocks
from isogloss.errors import UserError

GONE = ("[deleted]", "[removed]", "[ Removed by Reddit ]")
_BOT_NAME = re.compile(r"(?i:^automoderator$|[_-]bot\d*$|^bot[_-])|(Bot|[a-z]BOT)\d*$")
_BOT_NOTICE = re.compile(r"\bI(?:[\s^]+am|['’]m)[\s^]+a[\s^]+bot\b|action was performed automatically", re.I)


class Deletion(NamedTuple):
    """What it takes to erase the copy of a post that another file holds."""

    id: str
    created_at: datetime | None
    body: str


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
    css_class: str | None
    label: str | None
    is_markdown: bool = True
    thread_id: str | None = None
    control: str | None = None

    def deletion(self) -> Deletion | None:
        return Deletion(self.id, self.created_at, self.body) if self.body in GONE else None


@dataclass(frozen=True)
class PostReader:
    layout: Layout
    secret: bytes
    day_first: bool | None = None

    def read(self, path: InputPath) -> Iterator[tuple[int, Post | str]]:
        """Each record's line number, with its post or the reason why it is unreadable."""
        for block in read_blocks(path, self.layout):
            for record in filter(None, map(block.record, range(len(block)))):
                yield record[0], self.post(path, record)

    def post(self, path: InputPath, record: Record) -> Post | str:
        line, fields = record
        try:
            return fields if isinstance(fields, str) else self.from_fields(fields)
        except AmbiguousDateError as error:
            raise UserError(
                f"The date '{error}' at line {line} of {path} can be read in two ways. "
                "Set input.day_first to true or false."
            ) from None

    def deletion(self, row: PlainRow) -> Deletion | None:
        """As the row's post would tell it. Dumps hold millions, so a comment's is made without the post."""
        gone = GONE[0] if _is_deleted_later(row.meta) else gone_as(row.body or "")
        if not (gone or (row.title is not None and (row.title in GONE or gone_as(str(row.selftext))))):
            return None
        comment_id = row.title is None and (_identifier(row.id) or "").removeprefix("t1_")
        # Only the whole row can tell whether a post with no subreddit is Reddit's.
        if not (comment_id and (row.subreddit or row.body in GONE)):
            post = self.from_fields(plain_fields(row))
            return None if isinstance(post, str) else post.deletion()
        return Deletion(comment_id, parse_time(row.created, self.day_first), gone) if gone else None

    def from_fields(self, fields: dict[str, Any]) -> Post | str:
        get = fields.get
        is_submission, body = _is_submission(fields), raw_text(fields)
        if body is None or isinstance(body, (list, dict)):
            return "no text"
        if isinstance(get("author"), (list, dict)):
            return "an author that is not one name"
        is_reddits = _is_from_reddit(fields)
        is_markdown = is_reddits if self.layout.markdown is None else self.layout.markdown
        gone = GONE[0] if _is_deleted_later(get("meta")) else gone_as(str(body), is_reddits and not is_submission)
        body = gone or plain_text(str(body), is_markdown)
        created = parse_time(get("created"), self.day_first)
        subreddit, label = place_and_label(get("subreddit"), get("label"))
        author, own_id = author_name(get("author")), _identifier(get("id"))
        flair, css_class = flair_of(author, *map(get, FLAIR_FIELDS))
        # A signature is masked, unless the name could as well be a word or a number.
        if author and not gone and not could_be_a_word(author):
            body = mask_name(body, author)
        post_id = own_id and (_submission_id(own_id) if is_submission else own_id.removeprefix("t1_"))
        # A time that cannot be read still tells two posts apart.
        time = created or _stripped(get("created"))
        content = "" if post_id and author else content_digest(post_id, subreddit, time, label, body)
        thread = _identifier(get("link_id")) or (own_id if is_submission else None)
        return Post(
            id=post_id or content,
            # A post with no author stands as its own: "[deleted]" is not one person.
            author_id=pseudonym(self.secret, author or f"post {content}"),
            parent_id=None if is_submission else _parent_id(fields),
            subreddit=subreddit,
            created_at=created,
            body=body,
            is_bot=_is_bot(author or "", body),
            has_author=author is not None,
            flair=flair,
            css_class=css_class,
            label=label,
            is_markdown=is_markdown,
            thread_id=thread and _submission_id(thread),
            control=self._control(fields),
        )

    def _control(self, fields: dict[str, Any]) -> str | None:
        """Hashed, since a column may hold anything, names too."""
        names = (name for name in self.layout.named if name.startswith(CONTROL))
        values = [folded_value(_stripped(fields.get(name)) or "") for name in names]
        return ",".join(value and pseudonym(self.secret, f"{CONTROL} {value}") for value in values) or None


def folded_value(value: str) -> str:
    """pandas writes a column of whole numbers as 1.0 once one is missing."""
    return re.sub(r"^([+-]?\d+)(\.0+|,00?)$", r"\1", unicodedata.normalize("NFKC", value).strip().casefold())


def raw_text(fields: dict[str, Any]) -> Any:
    return _submission_text(fields) if _is_submission(fields) else fields.get(WHOLE_BODY) or fields["body"]


def _is_submission(fields: dict[str, Any]) -> bool:
    # An export of comments may repeat the thread's title beside each one.
    get = fields.get
    return get("body") is None or bool(get("title") and not (get("parent_id") or get("link_id")))


def gone_as(text: str, may_be_overwritten: bool = True) -> str | None:
    """The mark that stands for a text which is deleted, removed or overwritten."""
    return text if text in GONE else GONE[0] if may_be_overwritten and is_overwritten(text) else None


def _is_from_reddit(fields: dict[str, Any]) -> bool:
    if fields.get("subreddit") or fields.get("selftext") is not None:
        return True
    return any(str(fields.get(name)).startswith(("t1_", "t3_")) for name in ("id", "parent_id", "link_id"))


def author_name(value: Any) -> str | None:
    name = _stripped(value)
    return None if name in GONE else name


def flair_of(author: str | None, text: Any, css_class: Any, richtext: Any) -> tuple[str | None, str | None]:
    """The text and the class, as they are stored. Rich text stands in where there is no plain one."""
    text = _stripped(text) or (_stripped(_spelled_out(richtext)) if richtext else None)
    text, css_class = (part and mask_name(plain_text(part), author) for part in (text, _stripped(css_class)))
    return text, css_class


def _spelled_out(richtext: Any) -> str:
    """Each part's words, or its emoji's :code:. A table holds the parts as JSON."""
    try:
        parts = msgspec.json.decode(richtext) if isinstance(richtext, str) else richtext
        return "".join(part.get("t") or part.get("a") or "" for part in parts)
    except (msgspec.DecodeError, RecursionError, AttributeError, TypeError):
        return ""


def place_and_label(subreddit: Any, label: Any) -> tuple[str | None, str | None]:
    """Both as they are stored. A label that repeats a profile's subreddit would name its owner too."""
    subreddit, label = _stripped(subreddit), _stripped(label)
    masked = mask_profile(subreddit)
    return masked, masked if label == subreddit else label


def plain_text(text: str, is_markdown: bool = True) -> str:
    """Reddit's dumps escape &, < and >. Other sites' exports hold HTML, which can hide a mention."""
    text = (unescape(text) if "&" in text else text) if is_markdown else without_html(text)
    return mask_mentions(text.replace("\r\n", "\n"))


def _stripped(value: Any) -> str | None:
    return None if value is None else str(value).strip() or None


def _identifier(value: Any) -> str | None:
    """pandas writes a column of whole numbers as 1.0 once one is missing, as a first post's parent is."""
    text = _stripped(value)
    return text[:-2] if text and text.endswith(".0") and text[:-2].isdigit() else text


def _is_deleted_later(meta: Any) -> bool:
    return isinstance(meta, Meta) and bool(meta.was_deleted_later)


def _is_bot(author: str, body: str) -> bool:
    # The patterns are slow, and cannot match without these letters.
    name, text = author.lower(), body.lower()
    if ("bot" in name or "automod" in name) and _BOT_NAME.search(author):
        return True
    return ("bot" in text or "performed" in text) and bool(_BOT_NOTICE.search(body))


def content_digest(
    post_id: str | None, subreddit: str | None, time: datetime | str | None, label: str | None, body: str
) -> str:
    """Stands for the id or the author that a post lacks."""
    parts = (post_id, subreddit, time, label and label.casefold(), body)
    return hashlib.blake2b("\0".join(map(str, parts)).encode(), digest_size=10).hexdigest()


def _submission_text(fields: dict[str, Any]) -> str | None:
    parts = {name: str(fields[name]) for name in ("title", "selftext", "body") if fields.get(name) is not None}
    # A title cannot be edited, so no tool has overwritten it.
    marks = (gone_as(text, name != "title" and _is_from_reddit(fields)) for name, text in parts.items())
    # Reddit goes on showing a deleted submission's title, but it is deleted content too.
    return next(filter(None, marks), "\n\n".join(filter(None, parts.values()))) if parts else None


def _submission_id(given: str) -> str:
    # Submissions and comments are numbered apart, so the prefix keeps their ids from meeting.
    return f"t3_{given.removeprefix('t3_')}"


def _parent_id(fields: dict[str, Any]) -> str | None:
    parent, link = fields.get("parent_id"), _stripped(fields.get("link_id"))
    # Pushshift's API wrote a parent comment's id as a number, and a parent submission's as null.
    if link and isinstance(parent, int):
        return np.base_repr(parent, 36).lower()
    if parent := _identifier(parent):
        return parent.removeprefix("t1_")
    return link and _submission_id(link)
