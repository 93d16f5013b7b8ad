"""The four ways in which a post can say which group its author is in."""

import re
from functools import lru_cache

from isogloss.config import SIDES, Groups, Settings
from isogloss.corpus.flair import SEVERAL_GROUPS, UNTRUSTED, Resolution, country_resolver, subreddit_key
from isogloss.corpus.layout import COLUMN_NAMES, Layout
from isogloss.errors import UserError

REQUIRED_FIELDS = {
    "flair_country": ("author", "flair", "subreddit"),
    "flair_pattern": ("author", "flair"),
    "subreddit": ("subreddit",),
    "column": ("label",),
}


def layout_for(settings: Settings) -> Layout:
    groups = settings.groups
    if groups.column and groups.column.strip().casefold() in COLUMN_NAMES["author"]:
        raise UserError("groups.column names the authors, and isogloss compares groups only. Choose another.")
    return Layout(settings.input.text_column, groups.column, settings.input.encoding, REQUIRED_FIELDS[groups.by])


class Grouping:
    def __init__(self, groups: Groups) -> None:
        self._groups = groups
        self._fold = subreddit_key if groups.by == "subreddit" else lambda label: label.strip().casefold()
        self._sides = {self._fold(value): side for side in SIDES for value in groups.side(side).values}
        self.resolve_flair = lru_cache(maxsize=100_000)(self._resolve_flair)

    def label(self, subreddit: str | None, column_value: str | None) -> str | None:
        return subreddit if self._groups.by == "subreddit" else column_value

    def trusts(self, subreddit: str | None) -> bool:
        """Whether flair counts there at all."""
        return self._resolve_flair("", subreddit).reason != UNTRUSTED

    def side_of_label(self, label: str | None) -> str | None:
        return self._sides.get(self._fold(label or ""))

    def _resolve_flair(self, flair: str, subreddit: str | None) -> Resolution:
        """The group is a country under `flair_country`, and a side under `flair_pattern`."""
        groups = self._groups
        if groups.by == "flair_country":
            return country_resolver(groups.flair_rules).resolve(flair, subreddit or "")
        if groups.subreddits and subreddit_key(subreddit or "") not in map(subreddit_key, groups.subreddits):
            return Resolution(None, UNTRUSTED)
        sides = [side for side in SIDES if any(re.search(p, flair) for p in groups.side(side).values)]
        if len(sides) == 1:
            return Resolution(sides[0], "matches a pattern")
        return Resolution(None, SEVERAL_GROUPS if sides else "matches no pattern")
