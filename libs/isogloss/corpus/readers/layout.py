"""Which of a file's columns holds which field."""

import dataclasses
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Protocol, cast

from msgspec import Struct
from msgspec.structs import asdict

from isogloss.config.sections import NO_COLUMN, YEAR
from isogloss.corpus.readers.files import InputPath
from isogloss.corpus.readers.header import folded, match_columns
from isogloss.corpus.readers.likely_columns import Sample, is_shared_title, likely_authors, likely_texts
from isogloss.errors import UserError

# The rows by which a file's columns are judged.
SAMPLE_ROWS = 100
# The fields of `groups.control` are named this, and then a number.
CONTROL = "control_"
# For each field, the column names that mean it, best first.
COLUMN_NAMES = {
    "id": ["id", "comment_id"],
    "author": [
        *("author", "username", "user", "speaker", "screen_name", "comment_author", "comment_author_name"),
        *(f"{person}.{key}" for key in ("screen_name", "username", "id", "name") for person in ("author", "user")),
        *("author_id", "user_id", "author_name"),
    ],
    "body": ["body", "full_text", "text", "comment", "sentence", "content", "comment_body", "comment_text"],
    "title": ["title"],
    "selftext": ["selftext"],
    "subreddit": ["subreddit", "subreddit.name", "subreddit_name", "comment_subreddit", "post_subreddit"],
    "created": ["created_utc", "created_at", "created", "timestamp", "date"],
    "parent_id": ["parent_id", "comment_parent_id", "reply_to", "in_reply_to_status_id", "in_reply_to_id"],
    "link_id": ["link_id"],
    "flair": ["author_flair_text", "author_flair", "flair"],
    "css_class": ["author_flair_css_class", "flair_css_class", "css_class"],
    "richtext": ["author_flair_richtext"],
}
FLAIR_FIELDS = ("flair", "css_class", "richtext")
# The key under `input` that names each field's column.
SETTINGS = {field: f"{field}_column" for field in COLUMN_NAMES} | {
    "body": "text_column",
    "created": "time_column",
    "parent_id": "parent_column",
    "link_id": "thread_column",
}
# No part of the post, but format 1 read it as one and barred forgotten posts by that reading.
THREAD_TITLE = "thread_title"
# Twitter cuts a long tweet's `text` short, and gives the whole in another column of those rows alone.
WHOLE_BODY = "whole_body"
_WHOLE_BODY_NAMES = ("extended_tweet.full_text", "note_tweet.text")
# ConvoKit files these under `meta`.
_META_FIELDS = ("subreddit", *FLAIR_FIELDS)

# A record's line number, and its fields or the reason why it cannot be read.
Record = tuple[int, dict[str, Any] | str]


class Meta(Struct, gc=False):
    """Arctic Shift's notes on a row."""

    was_deleted_later: Any = None


class PlainRow(Protocol):
    """A record with text and with the types that dumps use, which is sure to make a post."""

    id: Any
    author: str | None
    body: str | None
    title: str | None
    selftext: Any
    subreddit: str | None
    created: float | str | None
    flair: str | None
    css_class: str | None
    richtext: Any
    label: str | None
    meta: Meta | None


@dataclass(frozen=True)
class Layout:
    """What the settings say about a file's columns and its text."""

    # The column of each field that the settings name. That of `groups.column` is the field `label`.
    named: Mapping[str, str] = dataclasses.field(default_factory=dict)
    encoding: str = "utf-8-sig"
    # By a file's name or pattern.
    encodings: Mapping[str, str] = dataclasses.field(default_factory=dict)
    # Fields without which the grouping cannot work.
    required: tuple[str, ...] = ()
    # None leaves it to each post: Reddit's are, and others are not.
    markdown: bool | None = None
    # The label of a file's rows that have none of their own.
    folder_label: Callable[[InputPath], str | None] = lambda _: None

    @cached_property
    def wanted(self) -> dict[str, list[str]]:
        """For each field, the names of the columns that may hold it, best first."""
        taken = {folded(name) for field, name in self.named.items() if field in COLUMN_NAMES}
        # Where the text lies within an object, the post's other fields may lie beside it.
        beside_text = "".join(self.named.get("body", "").rpartition(".")[:2])
        wanted = {}
        for field, usual in COLUMN_NAMES.items():
            places = dict.fromkeys([beside_text, "", *["meta."] * (field in _META_FIELDS)])
            barred = taken | {folded(self.named.get("label", ""))} if field == "author" else taken
            wanted[field] = [place + name for place in places for name in usual if folded(place + name) not in barred]
        for field, name in self.named.items():
            is_absent = name.casefold() == NO_COLUMN and field in COLUMN_NAMES
            wanted[field] = [] if is_absent else [place + name for place in ("", "meta.", "speaker.", "conversation.")]
        if self.named.get("body", "text").removeprefix(beside_text) in ("text", "full_text"):
            wanted[WHOLE_BODY] = [beside_text + name for name in _WHOLE_BODY_NAMES]
        return wanted

    def match(self, names: Iterable[str]) -> dict[str, str]:
        found = match_columns(names, self.wanted)
        # Beside a comment, a title is that of the thread or the video.
        is_comment = "body" in found and any(folded(found.get(own, "")).startswith("comment") for own in ("id", "body"))
        if is_comment and "title" in found and "title" not in self.named:
            found[THREAD_TITLE] = found.pop("title")
        return found

    def columns(self, path: InputPath, sample: Sample, is_sparse: bool = False) -> dict[str, str]:
        """The file's own name for each field, once it is sure that none that matters is missing or mistaken.

        A sparse file, as a dump is, may lack a field for many rows.
        """
        found = self.match(sample)
        present = {"flair" if field in FLAIR_FIELDS else field for field in found} | set(found)
        needed = [] if "title" in found else ["body"]
        needed += [field for field in self.named if self.wanted[field] and not self._may_come_from_the_time(field)]
        if "label" in self.named and "label" not in found and self.folder_label(path):
            present.add("label")
            needed.remove("label")
        for field in needed:
            if field not in found:
                raise self._lacking(path, field, sample)
        self._check_text(path, sample, found)
        self._check_author(path, sample, found)
        self._check_title(path, sample, found)
        for field in () if is_sparse else self.required:
            if field not in present:
                raise self._lacking(path, field, sample)
        return found

    def _may_come_from_the_time(self, field: str) -> bool:
        return field.startswith(CONTROL) and self.named[field] == YEAR

    def _check_text(self, path: InputPath, sample: Sample, found: dict[str, str]) -> None:
        if "body" in self.named or ("selftext" in found and "body" not in found):
            return
        others = likely_texts(sample, found.get("body"), found.get("title"))
        if others := [name for name in others if name not in found.values()]:
            raise UserError(
                f"{path} has both '{found.get('body') or found['title']}' and '{others[0]}', and either may be the "
                f"text. Say which, as in --set 'input.text_column={others[0]}'."
            )

    def _check_author(self, path: InputPath, sample: Sample, found: dict[str, str]) -> None:
        if "author" in self.named:
            return
        chosen = found.get("author")
        if others := [name for name in likely_authors(sample, chosen) if name not in found.values()]:
            mend = f"--set 'input.author_column={others[0]}'"
            raise UserError(
                f"{path} has both '{chosen}' and '{others[0]}', and either may be the author. Say which, as in {mend}."
                if chosen
                else f"{path} has a column '{others[0]}' that may be the author. If it is, add {mend}. "
                f"If no column is, set input.author_column to {NO_COLUMN}."
            )

    def _check_title(self, path: InputPath, sample: Sample, found: dict[str, str]) -> None:
        if "title" not in self.named and {"title", "body"} <= found.keys() and is_shared_title(sample, found):
            raise UserError(
                f"{path} has the same '{found['title']}' for several authors, so it may not be their own words. "
                f"Set input.title_column to {NO_COLUMN} to leave it out, or to '{found['title']}' to read it."
            )

    def _lacking(self, path: InputPath, field: str, sample: Sample) -> UserError:
        name = self.named[field] if field in self.named and self.wanted[field] else COLUMN_NAMES[field][0]
        of_groups = "groups.column" if field == "label" else "groups.control"
        setting = f"input.{SETTINGS[field]}" if field in SETTINGS else of_groups
        # Only likely columns are shown: in a file with no header, the others could be users' names.
        likely = [own for own in sample if folded(name) in folded(own).split(".")]
        likely += likely_texts(sample, None, None) if field == "body" else []
        likely += likely_authors(sample, None) if field == "author" else []
        likely = [own for own in likely if len(own.split()) <= 3]
        mend = f"Check {setting}" if field in self.named else f"Name it with {setting}"
        mend += f" (perhaps '{likely[0]}')" if likely else ""
        mend += ", or choose another groups.by" if field in self.required and field != "label" else ""
        mend += ", or put each side's files in a folder named for its value" if field == "label" else ""
        return UserError(f"{path} has no column '{name}'. {mend}.")


def plain_fields(row: PlainRow) -> dict[str, Any]:
    return asdict(cast(Struct, row))


def with_text(fields: dict[str, Any]) -> dict[str, Any]:
    """In a table, an empty cell is an empty text and not a missing field."""
    has_text = fields.get("body") is not None or fields.get("title") or fields.get("selftext")
    return fields if has_text else fields | {"body": ""}


def sample_of(header: list[str], rows: list[list[Any]]) -> Sample:
    return {name: [cells[at] if at < len(cells) else None for cells in rows] for at, name in enumerate(header)}
