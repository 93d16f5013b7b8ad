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
from isogloss.words import RE2_ELISION, RE2_TOKEN, TOKEN
from isogloss.workspace import delta
from isogloss.workspace.folder import Workspace
from isogloss.workspace.settings import remembered

MAX_CHARACTERS = 500
READ = ["sentence_id", "comment_id", "author_id", "side", "text"]
POST = ["id", "author_id", "label", "created_at"]
KEYS = ["side", "group", "year"]
LINE = ["left", "keyword", "right", *KEYS, "sentence_id", "author_id"]


class Concordance:
    def __init__(self, results: Results, expression: str) -> None:
        self._workspace = Workspace(results.root)
        self._groups = load_settings(remembered=remembered(self._workspace)).groups
        # Not the study's: a later run that stopped at the counts may have made the sentences for other sides.
        self.names = {side: self._groups.side(side).name for side in SIDES}
        spelled, sized, holding = _pattern(expression), [], []
        for batch in delta.batches(self._workspace.table("sentences"), READ):
            rows = _with_plain_strings(pa.table(batch))
            spaced = pc.replace_substring_regex(rows["text"], RE2_ELISION, r"\1 \2")
            sizes = pc.count_substring_regex(spaced, RE2_TOKEN)
            sized.append(rows.select(["comment_id", "side"]).append_column("size", sizes))
            holding.append(rows.filter(pc.match_substring_regex(rows["text"], spelled, ignore_case=True)))
        settings, pattern, lines = self._settings_of_posts(), re.compile(spelled, re.IGNORECASE), []
        for row in self._named(pa.concat_tables(holding).join(settings, "comment_id")).itertuples():
            place = (row.side, row.group, row.year, row.sentence_id, row.author_id)
            lines += [(*parts, *place) for parts in _occurrences(pattern, row.text)]
        found = pd.DataFrame(lines, columns=LINE).astype({"year": "Int64"})
        self.lines = _target_first(found.sort_values(["right", "sentence_id"], key=lambda own: own.str.lower()))
        sizes = pa.concat_tables(sized).join(settings, "comment_id").group_by(KEYS).aggregate([("size", "sum")])
        self._sizes = self._named(sizes).rename(columns={"size_sum": "size"})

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

    def _settings_of_posts(self) -> pa.Table:
        """Each post's group and year. It stays in Arrow, where millions of ids take little room."""
        posts = _with_plain_strings(delta.read(self._workspace.table("comments"), POST))
        if self._groups.by == "flair_country":
            authors = _with_plain_strings(delta.read(self._workspace.table("authors"), ["author_id", "country"]))
            group = authors["country"].take(pc.index_in(posts["author_id"], authors["author_id"]))
        else:
            labels = pc.unique(posts["label"]).drop_null()
            values = pa.array(map(Grouping(self._groups).value_of_label, labels.to_pylist()), pa.string())
            group = values.take(pc.index_in(posts["label"], labels))
        return pa.table({"comment_id": posts["id"], "group": group, "year": pc.year(posts["created_at"])})

    def _named(self, rows: pa.Table) -> pd.DataFrame:
        """Under flair patterns there are no groups but the sides."""
        named = rows.to_pandas().astype({"year": "Int64"})
        return named.assign(group=named.group.where(named.group.notna(), named.side.map(self.names)))


def _pattern(expression: str) -> str:
    """Sentences are stored with straight quotes, composed accents and single spaces."""
    if len(expression) > MAX_CHARACTERS or not tidied(expression):
        raise UserError(f"Give a word or a run of words to look up, of at most {MAX_CHARACTERS} characters.")
    # In lower case, the Turkish İ is an i with a second dot.
    return re.sub("[iI]\u0307?|İ", "(?:İ|i\u0307?)", re.escape(tidied(expression)))


def _with_plain_strings(rows: pa.Table) -> pa.Table:
    """Arrow's joins and patterns take no string views."""
    return rows.cast(
        pa.schema(own.with_type(pa.string()) if own.type == pa.string_view() else own for own in rows.schema)
    )


def _occurrences(pattern: re.Pattern[str], text: str) -> Iterator[tuple[str, str, str]]:
    """Of whole words and marks, as they are counted: "can't" holds no "can"."""
    spans = [token.span() for token in TOKEN.finditer(text)]
    ends = {end for _, end in spans}
    for start, _ in spans:
        if (found := pattern.match(text, start)) and found.end() in ends:
            yield text[:start], found[0], text[found.end() :]


def _target_first(rows: pd.DataFrame) -> pd.DataFrame:
    return rows.sort_values("side", ascending=False, kind="stable", ignore_index=True)
