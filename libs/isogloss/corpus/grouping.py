"""The four ways in which a post can say which group its author is in."""

import re
from contextlib import suppress
from dataclasses import replace
from functools import lru_cache

import pycountry

from isogloss.config.sections import SIDES, Groups, Settings, is_country
from isogloss.corpus.flair.resolver import SEVERAL_GROUPS, UNTRUSTED, Resolution, country_resolver, subreddit_key
from isogloss.corpus.flair.rules import load_rules
from isogloss.corpus.posts import folded_value
from isogloss.corpus.privacy import mask_paths
from isogloss.corpus.readers.files import InputPath
from isogloss.corpus.readers.header import folded
from isogloss.corpus.readers.layout import COLUMN_NAMES, CONTROL, SETTINGS, Layout
from isogloss.corpus.readers.text import group_of
from isogloss.errors import UserError

REQUIRED_FIELDS = {
    "flair_country": ("author", "flair", "subreddit"),
    "flair_pattern": ("author", "flair"),
    "subreddit": ("subreddit",),
    "column": ("label",),
}


def layout_for(settings: Settings) -> Layout:
    groups, options = settings.groups, settings.input
    given = {field: getattr(options, key) for field, key in SETTINGS.items()} | {"label": groups.column}
    # A `speaker` may as well be native or not.
    authors = [options.author_column] if options.author_column else set(COLUMN_NAMES["author"]) - {"speaker"}
    if groups.column and folded(groups.column) in map(folded, authors):
        raise UserError("groups.column names the authors, and isogloss compares groups only. Choose another.")
    named = {field: name for field, name in given.items() if name}
    named |= {f"{CONTROL}{number}": name for number, name in enumerate(groups.control_columns)}
    layout = Layout(named, options.encoding, options.encodings, REQUIRED_FIELDS[groups.by], options.markdown)
    return replace(layout, folder_label=Grouping(groups).label_of_folder) if groups.by == "column" else layout


def _is_countrys_name(name: str) -> bool:
    try:
        return not name.isdigit() and bool(pycountry.countries.lookup(re.sub(r"[_-]", " ", name)))
    except LookupError:
        return False


class Grouping:
    def __init__(self, groups: Groups) -> None:
        self._groups = groups
        self._fold = subreddit_key if groups.by == "subreddit" else folded_value
        self._sides = {self._fold(value): side for side in SIDES for value in groups.side(side).values}
        self._values = {self._fold(value): value for side in SIDES for value in groups.side(side).values}
        named = load_rules(groups.flair_rules).subreddits if groups.by == "flair_country" else groups.subreddits
        # The subreddits in which flair counts. With none, it counts everywhere.
        self.trusted = frozenset(map(subreddit_key, named))
        self.resolve_flair = lru_cache(maxsize=100_000)(self._resolve_flair)
        self._is_one_of_several = lru_cache(maxsize=10_000)(self._has_group_beside)

    def label(self, subreddit: str | None, column_value: str | None) -> str | None:
        return subreddit if self._groups.by == "subreddit" else column_value

    def label_of_file(self, path: InputPath) -> str:
        """A text file's group: its folder's, where there is a folder for each group, or else its own name's."""
        if label := self.label_of_folder(path):
            return label
        own, folder_name = group_of(path), path.parent.name
        # A folder on its own must be plain about it: `reading` is also a town.
        is_plain = self.side_of_label(folder_name) or folder_name.upper() == "UK" or _is_countrys_name(folder_name)
        return self._group_named(own) or (is_plain and self._group_named(folder_name)) or mask_paths(own)

    def label_of_folder(self, path: InputPath) -> str | None:
        """Only where folders side by side are named for groups."""
        for folder in path.parents:
            if self._is_one_of_several(folder):
                return self._group_named(folder.name)
        return None

    def _has_group_beside(self, folder: InputPath) -> bool:
        if not (group := self._group_named(folder.name)):
            return False
        with suppress(OSError):
            others = {self._group_named(other.name) for other in folder.parent.iterdir() if other.is_dir()}
            return bool(others - {None, group}) and any(map(self.side_of_label, others))
        return False

    def _group_named(self, name: str) -> str | None:
        if self._groups.by == "flair_country" and is_country(name):
            return name.upper()
        label = self.label_of_name(name)
        return label if self.side_of_label(label) or (self._groups.by != "subreddit" and is_country(label)) else None

    def label_of_name(self, name: str) -> str:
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
