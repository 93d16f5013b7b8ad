"""Every occurrence of a run of words in a study's sentences, and who writes it. It reads them all once."""

import re
from collections.abc import Iterator

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from isogloss.config.loading import load_settings
from isogloss.config.sections import SIDES
from isogloss.corpus.cleaning import tidied
from isogloss.corpus.grouping import Grouping
from isogloss.errors import UserError
from isogloss.results import Results
from isogloss.words import RE2_TOKEN, TOKEN
from isogloss.workspace import delta
from isogloss.workspace.folder import Workspace
from isogloss.workspace.settings import remembered

MAX_CHARACTERS = 500
READ = ["sentence_id", "comment_id", "author_id", "side", "text"]
KEYS = ["side", "group", "year"]
LINE = ["left", "keyword", "right", *KEYS, "sentence_id", "author_id"]


class Concordance:
    def __init__(self, results: Results, expression: str) -> None:
        self._workspace = Workspace(results.root)
        self._groups = load_settings(remembered=remembered(self._workspace)).groups
        # Not the study's: a later run that stopped at the counts may have made the sentences for other sides.
        self.names = {side: self._groups.side(side).name for side in SIDES}
        spelled = _pattern(expression)
        pattern, settings, lines, sizes = re.compile(spelled, re.IGNORECASE), self._settings_of_posts(), [], []
        for batch in delta.batches(self._workspace.table("sentences"), READ):
            text = batch["text"].cast(pa.string())
            rows = batch.to_pandas().assign(size=pc.count_substring_regex(text, RE2_TOKEN).to_numpy())
            rows = rows.join(settings, on="comment_id")
            rows["group"] = rows.group.fillna(rows.side.map(self.names))
            sizes.append(rows.groupby(KEYS, dropna=False)["size"].sum())
            for row in rows[rows.text.str.contains(pattern)].itertuples():
                place = (row.side, row.group, row.year, row.sentence_id, row.author_id)
                lines += [(*parts, *place) for parts in _occurrences(pattern, row.text)]
        found = pd.DataFrame(lines, columns=LINE).astype({"year": "Int64"})
        self.lines = _target_first(found.sort_values(["right", "sentence_id"], key=lambda own: own.str.lower()))
        self._sizes = pd.concat(sizes).reset_index()

    def usage(self, by_year: bool = False) -> pd.DataFrame:
        """A group that never writes it has a row too. By year, posts with no time are left out."""
        keys = KEYS if by_year else KEYS[:-1]
        counts = self.lines.groupby(keys).agg(occurrences=("keyword", "size"), authors=("author_id", "nunique"))
        sizes = self._sizes.groupby(keys)["size"].sum()
        counts = counts.reindex(sizes.index, fill_value=0)
        return _target_first(counts.assign(per_million=1e6 * counts.occurrences / sizes).reset_index())

    def neighbours(self, count: int) -> pd.DataFrame:
        words = {"before": self.lines.left.map(lambda left: TOKEN.findall(left)[-1:])}
        words["after"] = self.lines.right.map(lambda right: TOKEN.findall(right)[:1])
        found = []
        for place, own in words.items():
            word = own.map("".join).astype(str).str.lower().rename("word")
            counts = pd.crosstab(word, self.lines.side).reindex(columns=list(SIDES), fill_value=0)
            counts = counts[counts.index.map(lambda own: own[:1].isalnum()).astype(bool)]
            commonest = counts.loc[counts.sum(axis=1).astype(int).nlargest(count).index]
            found.append(commonest.add_suffix("_count").rename_axis(columns=None).reset_index().assign(place=place))
        return pd.concat(found, ignore_index=True)[["place", "word", "target_count", "reference_count"]]

    def _settings_of_posts(self) -> pd.DataFrame:
        """Each post's group and year, by its id. Under flair patterns there are no groups but the sides."""
        posts = delta.read(self._workspace.table("comments"), ["id", "author_id", "label", "created_at"]).to_pandas()
        if self._groups.by == "flair_country":
            authors = delta.read(self._workspace.table("authors"), ["author_id", "country"]).to_pandas()
            group = posts.author_id.map(authors.set_index("author_id").country)
        else:
            value_of = Grouping(self._groups).value_of_label
            group = posts.label.map({label: value_of(label) for label in posts.label.dropna().unique()})
        settings = pd.DataFrame({"group": group.astype(object), "year": posts.created_at.dt.year.astype("Int64")})
        return settings.set_axis(posts.id)


def _pattern(expression: str) -> str:
    """Sentences are stored with straight quotes, composed accents and single spaces."""
    if len(expression) > MAX_CHARACTERS or not tidied(expression):
        raise UserError(f"Give a word or a run of words to look up, of at most {MAX_CHARACTERS} characters.")
    return re.escape(tidied(expression))


def _occurrences(pattern: re.Pattern[str], text: str) -> Iterator[tuple[str, str, str]]:
    """Of whole words and marks, as they are counted: "can't" holds no "can"."""
    spans = [token.span() for token in TOKEN.finditer(text)]
    ends = {end for _, end in spans}
    for start, _ in spans:
        if (found := pattern.match(text, start)) and found.end() in ends:
            yield text[:start], found[0], text[found.end() :]


def _target_first(rows: pd.DataFrame) -> pd.DataFrame:
    return rows.sort_values("side", ascending=False, kind="stable", ignore_index=True)
