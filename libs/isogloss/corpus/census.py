"""What the first rows of the input hold, for telling early, and in words, why a side would be empty."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import Any

from isogloss.config.sections import SIDES, Groups, Settings
from isogloss.corpus.grouping import Grouping, layout_for
from isogloss.corpus.posts import author_name, flair_of, place_and_label
from isogloss.corpus.readers.files import InputPath, kind_of
from isogloss.corpus.readers.layout import FLAIR_FIELDS, SAMPLE_ROWS, Layout
from isogloss.corpus.readers.records import read_blocks

# Over all files. Reading so many takes a second or two.
MAX_ROWS = 100_000
VALUES_SHOWN = 8
SHOWN_CHARACTERS = 40


def first_authors(path: InputPath, layout: Layout) -> set[str]:
    authors = (fields.get("author") for fields in islice(_fields(path, layout), SAMPLE_ROWS))
    return {str(author).strip() for author in authors if author is not None}


class Census:
    """Reads until both sides are seen, the files end or there have been MAX_ROWS rows."""

    def __init__(self, settings: Settings, paths: Sequence[InputPath]) -> None:
        self._groups, self._grouping = settings.groups, Grouping(settings.groups)
        self.rows = 0
        self.missing = list(SIDES)
        # Whether any row would be kept. By country, those of countries on neither side are.
        self.keeps_any = False
        self._labels: Counter[str] = Counter()
        self._flairs: Counter[str] = Counter()
        self._untrusted: Counter[str] = Counter()
        self._has_authors = False
        self._has_text_files = any(kind_of(path) == "text" for path in paths)
        self.is_whole = all(self._read(path, layout_for(settings)) for path in paths)

    def seen(self) -> str:
        """What the rows hold where the grouping looks."""
        groups, parts = self._groups, []
        if self._labels:
            what = {"subreddit": "subreddits", "column": "values"}.get(groups.by, "groups")
            parts.append(f"the {what} seen are {_commonest(self._labels)}")
        if self._has_text_files and groups.by != "subreddit":
            parts.append("a text file's group is its name, or its folder's")
        if self._flairs:
            parts.append(f"the flairs that name no group are {_commonest(self._flairs)}")
        if self._untrusted:
            mend = "groups.flair_rules" if groups.by == "flair_country" else "groups.subreddits"
            parts.append(f"flair is not trusted in {_commonest(self._untrusted)} (see {mend})")
        if parts or not self.rows:
            return "; ".join(parts) or "there is no readable row"
        if not groups.by_flair:
            return f"no row has a {'subreddit' if groups.by == 'subreddit' else 'value in that column'}"
        if not self._has_authors:
            return "no row has an author, which grouping by flair needs (see input.author_column)"
        return "no row has flair (see input.flair_column)"

    def _read(self, path: InputPath, layout: Layout) -> bool:
        """Whether it was read to its end."""
        label_of_all = self._grouping.label_of_file(path) if kind_of(path) == "text" else None
        folder_label = layout.folder_label(path)
        for fields in _fields(path, layout):
            if self.rows >= MAX_ROWS or not self.missing:
                return False
            self.rows += 1
            own_label = folder_label if fields.get("label") in (None, "") else fields["label"]
            subreddit, label = place_and_label(fields.get("subreddit"), label_of_all or own_label)
            if self._groups.by_flair and not label_of_all:
                self._count_flair(fields, subreddit)
            else:
                self._count(self._grouping.label(subreddit, label))
            # The rest of a text file has the same label.
            if label_of_all and self._groups.by != "subreddit":
                break
        return True

    def _count(self, label: str | None) -> None:
        if label and label not in self._labels:
            self.keeps_any |= self._grouping.wants(label)
            self._see(self._grouping.side_of_label(label))
        self._labels.update([label] if label else [])

    def _count_flair(self, fields: dict[str, Any], subreddit: str | None) -> None:
        author = author_name(fields.get("author"))
        self._has_authors |= author is not None
        text, css_class = flair_of(author, *map(fields.get, FLAIR_FIELDS))
        if not (author and (shown := text or css_class)):
            return
        if not self._grouping.trusts(subreddit):
            self._untrusted[subreddit or "posts with no subreddit"] += 1
        elif not (group := self._grouping.resolve_flair(text, subreddit, css_class).group):
            self._flairs[shown] += 1
        elif self._groups.by == "flair_country":
            self._count(group)
        else:
            self.keeps_any = True
            self._labels[self._groups.side(group).name] += 1
            self._see(group)

    def _see(self, side: str | None) -> None:
        self.missing = [own for own in self.missing if own != side]


def empty_side(groups: Groups, side: str, detail: str = "") -> str:
    values = ", ".join(groups.side(side).values)
    cause = {
        "flair_country": f"no flair in a trusted subreddit names {values}",
        "flair_pattern": f"no flair matches {values}",
        "subreddit": f"no post is from the subreddits {values}",
        "column": f"no row has {values} in the column '{groups.column}'",
    }[groups.by]
    return f"The {side} side ({groups.side(side).name}) is empty: {cause}{detail}. Check groups.by and groups.{side}."


def _fields(path: InputPath, layout: Layout) -> Iterator[dict[str, Any]]:
    for block in read_blocks(path, layout):
        for record in filter(None, map(block.record, range(len(block)))):
            if not isinstance(record[1], str):
                yield record[1]


def _commonest(counts: Counter[str]) -> str:
    # repr keeps control characters off the terminal.
    shown = ", ".join(repr(value[:SHOWN_CHARACTERS]) for value, _ in counts.most_common(VALUES_SHOWN))
    return shown + (f" and {len(counts) - VALUES_SHOWN:,} more" if len(counts) > VALUES_SHOWN else "")
