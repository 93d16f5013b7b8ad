"""Which of a file's columns holds which field."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, Protocol, cast

from msgspec import Struct
from msgspec.structs import asdict

from isogloss.corpus.readers.files import InputPath
from isogloss.errors import UserError

HEADER_SEARCH_LINES = 30
# For each field, the column names that mean it, best first.
COLUMN_NAMES = {
    "id": ["id", "comment_id"],
    "author": ["author", "username", "user"],
    "body": ["body", "text", "comment", "sentence", "content"],
    "title": ["title"],
    "selftext": ["selftext"],
    "subreddit": ["subreddit"],
    "created": ["created_utc", "created_at", "created", "timestamp", "date"],
    "parent_id": ["parent_id"],
    "link_id": ["link_id"],
    "flair": ["author_flair_text", "author_flair", "flair"],
    "css_class": ["author_flair_css_class", "flair_css_class", "css_class"],
    "richtext": ["author_flair_richtext"],
}
FLAIR_FIELDS = ("flair", "css_class", "richtext")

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
    """What the settings say about a file's columns."""

    text_column: str | None = None
    label_column: str | None = None
    encoding: str = "utf-8-sig"
    # Fields without which the grouping cannot work.
    required: tuple[str, ...] = ()

    def wanted(self) -> dict[str, list[str]]:
        chosen = {"body": self.text_column, "label": self.label_column}
        return COLUMN_NAMES | {field: [name] for field, name in chosen.items() if name}

    def match(self, names: Iterable[str]) -> dict[str, str]:
        """The file's own name for each field that it has."""
        present = {folded(name): name for name in names}
        candidates = {field: list(map(folded, wanted)) for field, wanted in self.wanted().items()}
        found = {field: [present[n] for n in wanted if n in present] for field, wanted in candidates.items()}
        return {field: names[0] for field, names in found.items() if names}

    def missing(self, columns: dict[str, str]) -> list[str]:
        is_submissions = "title" in columns and not self.text_column
        needed = self.required if is_submissions else ("body", *self.required)
        present = {"flair" if field in FLAIR_FIELDS else field for field in columns}
        return [field for field in needed if field not in present]

    def complaint(self, path: InputPath, field: str) -> UserError:
        mend = {"body": "Name the text's column with input.text_column", "label": "Check groups.column"}
        advice = mend.get(field, "Add it, or choose another groups.by")
        return UserError(f"{path} has no column '{self.wanted()[field][0]}'. {advice}.")


def plain_fields(row: PlainRow) -> dict[str, Any]:
    return asdict(cast(Struct, row))


def with_text(fields: dict[str, Any]) -> dict[str, Any]:
    """In a table, an empty cell is an empty text and not a missing field."""
    return fields if fields.get("body") is not None or fields.get("title") else fields | {"body": ""}


def folded(name: str) -> str:
    return re.sub(r"[\s_-]+", "_", name.strip("\ufeff \t\xa0").casefold())
