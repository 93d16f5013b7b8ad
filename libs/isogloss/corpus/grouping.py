"""The four ways in which a post can say which group its author is in."""

import re
import unicodedata
from functools import lru_cache

from isogloss.config.sections import SIDES, Groups, Settings, is_country
from isogloss.corpus.flair.resolver import SEVERAL_GROUPS, UNTRUSTED, Resolution, country_resolver, subreddit_key
from isogloss.corpus.flair.rules import load_rules
from isogloss.corpus.readers.layout import COLUMN_NAMES, Layout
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


def _folded_label(label: str) -> str:
    return unicodedata.normalize("NFKC", label).strip().casefold()


class Grouping:
    def __init__(self, groups: Groups) -> None:
        self._groups = groups
        self._fold = subreddit_key if groups.by == "subreddit" else _folded_label
        self._sides = {self._fold(value): side for side in SIDES for value in groups.side(side).values}
        self._values = {self._fold(value): value for side in SIDES for value in groups.side(side).values}
        named = load_rules(groups.flair_rules).subreddits if groups.by == "flair_country" else groups.subreddits
        # The subreddits in which flair counts. With none, it counts everywhere.
        self.trusted = frozenset(map(subreddit_key, named))
        self.resolve_flair = lru_cache(maxsize=100_000)(self._resolve_flair)

    def label(self, subreddit: str | None, column_value: str | None) -> str | None:
        return subreddit if self._groups.by == "subreddit" else column_value

    def label_of_file(self, name: str) -> str:
        """A text file named UK counts as GB, unless a side asks for UK itself."""
        if self._groups.by == "subreddit" or self.side_of_label(name):
            return name
        words = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).upper()
        return country_resolver(self._groups.flair_rules).resolve(words, None).group or name

    def trusts(self, subreddit: str | None) -> bool:
        return not self.trusted or subreddit_key(subreddit or "") in self.trusted

    def wants(self, label: str | None) -> bool:
        """By country, every known country is kept, whatever the sides."""
        return is_country(label or "") if self._groups.by == "flair_country" else bool(self.side_of_label(label))

    def side_of_label(self, label: str | None) -> str | None:
        return self._sides.get(self._fold(label or ""))

    def value_of_label(self, label: str | None) -> str | None:
        """As the settings spell it."""
        return self._values.get(self._fold(label or ""))

    def _resolve_flair(self, flair: str | None, subreddit: str | None, css_class: str | None) -> Resolution:
        """The group is a country under `flair_country`, and a side under `flair_pattern`."""
        groups = self._groups
        if not self.trusts(subreddit):
            return Resolution(None, UNTRUSTED)
        if groups.by == "flair_country":
            return country_resolver(groups.flair_rules).resolve(flair or "", subreddit, css_class)
        shown = flair or css_class or ""
        sides = [side for side in SIDES if any(re.search(p, shown) for p in groups.side(side).values)]
        if len(sides) == 1:
            return Resolution(sides[0], "matches a pattern")
        return Resolution(None, SEVERAL_GROUPS if sides else "matches no pattern")
