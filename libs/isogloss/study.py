"""A study, for notebooks and programs. Nothing here starts Spark."""

from functools import cached_property
from typing import TYPE_CHECKING

from isogloss.report.checking.marks import Checked, Markup
from isogloss.results import Results
from isogloss.workspace.access import writing
from isogloss.workspace.folder import Workspace
from isogloss.workspace.storage import Location

if TYPE_CHECKING:
    import pandas as pd

    from isogloss.report.checking.checker import Checker
    from isogloss.report.concordance import Concordance
    from isogloss.report.html.figure import Figure


class Study(Results):
    """`isogloss.mine` gives one, and `Study.at(folder)` opens one. `pairs` and `senses` are DataFrames too."""

    @property
    def expressions(self) -> "pd.DataFrame":
        """From the most typical of the target to that of the reference: the scores or, with none, the counts."""
        return self.findings().sort_values("rank", ignore_index=True)

    @property
    def groups(self) -> "pd.DataFrame":
        """What is typical of each country or value, against all the others."""
        return self.table_if_any("expression_groups").sort_values(["group", "rank"], ignore_index=True)

    def concordance(self, expression: str) -> "pd.DataFrame":
        """Every occurrence of any run of words: `left`, `keyword` and `right`, with its side, group and year."""
        return self._looked_up(expression).lines

    def usage(self, expression: str, by_year: bool = False) -> "pd.DataFrame":
        """Each group's occurrences and authors, and its rate in a million words and marks."""
        return self._looked_up(expression).usage(by_year)

    def neighbours(self, expression: str, count: int = 10) -> "pd.DataFrame":
        """The commonest words just before it and just after it, with each side's count."""
        return self._looked_up(expression).neighbours(count)

    def check(self, draft: str, to: str | None = None, markup: Markup = "text") -> Checked:
        """Mark what gives a side away in a draft. With `to`, rewrite it as that side would write it."""
        return self._checker.check(draft, to, markup)

    def plot(self, count: int = 15) -> "Figure":
        """Each side's most typical wording, as SVG. It shows itself in a notebook, and `save` writes it."""
        from isogloss.report.html.figure import figure_of

        return figure_of(self.top_expressions(count), self.names)

    def methods(self) -> str:
        """A paragraph for a paper, from the run's own settings and figures."""
        from isogloss.report.html.methods import methods_of

        return methods_of(self)

    def report(self) -> Location:
        """Write one offline page on which to explore the study, and give its path."""
        from isogloss.report.html.explorer import write_report

        # Or an erasure might end before this writes out what it had read.
        with writing(Workspace(self.require_scores().root)):
            return write_report(self)

    def _looked_up(self, expression: str) -> "Concordance":
        from isogloss.report.concordance import Concordance

        return Concordance(self, expression)

    @cached_property
    def _checker(self) -> "Checker":
        from isogloss.report.checking.checker import Checker

        return Checker(self, preload=False)

    def __repr__(self) -> str:
        return "<Study of {target} against {reference}, at {root}>".format(**self.names, root=self.root)

    def _repr_html_(self) -> str:
        from isogloss.report.html.pages import rendered

        return rendered("summary.html", study=self, figure=self.plot(10).svg, pairs=self.pairs.head(10).itertuples())
