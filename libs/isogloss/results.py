"""What a run has left in a workspace, read without Spark."""

import json
import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Self

from isogloss import listing
from isogloss.config.loading import load_settings
from isogloss.config.sections import SIDES, Settings
from isogloss.errors import UserError
from isogloss.progress import log
from isogloss.workspace import access, delta
from isogloss.workspace.delta import Origin
from isogloss.workspace.folder import Workspace
from isogloss.workspace.migrations import FORMAT_1_METHOD
from isogloss.workspace.schemas import columns
from isogloss.workspace.settings import remembered
from isogloss.workspace.storage import Location, text_of
from isogloss.workspace.storage.addresses import locate, storage_errors

if TYPE_CHECKING:
    import pandas as pd

# Those that shape the models and scores. Spark's are left out, since they may hold keys.
RECORDED_SECTIONS = ("sentences", "filter", "classifier", "phrases", "scoring", "findings")
CHANCE_METRIC = "p-value against chance"
CONTROL_METRIC = "control: "
CHANCE_LEVEL = 0.01


def beats_chance(p_value: float) -> bool:
    return p_value < CHANCE_LEVEL


def study_text(settings: Settings, origins: Mapping[str, Origin], metrics: list[dict[str, Any]]) -> str:
    """Later runs may stop early, and leave the scores among newer tables. This tells what they came from."""
    used = {f"{section}.{key}": value for section in RECORDED_SECTIONS for key, value in settings.get(section).items()}
    used |= {key: settings.get(key) for key in ("seed", "language", "runtime.precision")}
    content = {
        "names": {side: settings.groups.side(side).name for side in SIDES},
        "settings": used,
        "makings": {table: _provenance(origin) for table, origin in origins.items()},
        "metrics": metrics,
    }
    return json.dumps(content, indent=1)


def _provenance(origin: Origin) -> list[str | None]:
    return [origin.fingerprint, origin.training_run]


def _readable(location: "str | Location") -> Workspace:
    workspace = Workspace(locate(str(location)))
    access.reading(workspace)
    access.check_no_open_erasure(workspace)
    return workspace


@dataclass(frozen=True, repr=False)
class Results:
    root: Location
    # Of the two sides.
    names: dict[str, str]
    # The settings of the run that made the scores, as `--set` takes them.
    overrides: list[str]
    # That run's figures, by stage and name.
    metrics: dict[tuple[str, str], float]
    # For each stage's table, the fingerprint and the training run that the scores came from.
    provenance: dict[str, list[Any]]

    @classmethod
    def of_counts(cls, location: "str | Location") -> Self:
        """As far as the stage `counts`, whatever an earlier run has scored."""
        workspace = _readable(location)
        if not (workspace.has_table("expression_counts") and (stored := remembered(workspace))):
            raise UserError(f"{workspace.root} holds no finished run. Give the --out folder of one.")
        settings = load_settings(remembered=stored)
        tables = ("sentences", "expression_counts")
        origins = {name: state.origin for name in tables if (state := delta.state_of(workspace.table(name)))}
        metrics = delta.read(workspace.table("metrics")).to_pylist()
        return cls._of(workspace.root, study_text(settings, origins, metrics))

    @classmethod
    def at(cls, location: "str | Location") -> Self:
        """The latest run that reached the scores or, with none, the counts."""
        workspace = _readable(location)
        with storage_errors(str(workspace.root)):
            text = text_of(workspace.study_file)
        return cls._of(workspace.root, text) if text else cls.of_counts(location)

    @classmethod
    def _of(cls, root: Location, text: str) -> Self:
        content = json.loads(text)
        settings = FORMAT_1_METHOD | content["settings"]
        used = [f"{key}={'null' if value is None else value}" for key, value in settings.items()]
        metrics = {(row["stage"], row["name"]): row["value"] for row in content["metrics"]}
        results = cls(root, content["names"], used, metrics, content["makings"])
        if results.is_stale:
            log.warning("The scores are stale: they rest on text that has been forgotten. `isogloss run` renews them.")
        return results

    @property
    def has_scores(self) -> bool:
        return "expression_scores" in self.provenance

    def require_scores(self) -> Self:
        if not self.has_scores:
            raise UserError(f"{self.root} holds no finished run, only counts. Run it on to the scores.")
        return self

    def side_named(self, name: str) -> str:
        """target or reference, from that word or from the side's name."""
        for side, own in self.names.items():
            if name.strip().casefold() in (side, own.casefold()):
                return side
        choices = " or ".join(f"{side} ({own})" for side, own in self.names.items())
        raise UserError(f"There is no side '{name}'. Choose {choices}.")

    def require_unchanged(self, *tables: str) -> None:
        for table in tables:
            if _provenance(self.origin(table)) == self.provenance[table]:
                continue
            if table == "expression_scores" or not self.has_scores:
                raise UserError(f"A later run has replaced this study in {self.root}. Give each its own folder.")
            raise UserError(f"A later run changed {table} and stopped before the scores. Run it to the end.")

    def settings(self, overrides: Sequence[str] = ()) -> Settings:
        return load_settings(overrides=[*self.overrides, *overrides])

    def table(self, name: str, columns: list[str] | None = None) -> "pd.DataFrame":
        """The whole table in memory, so not for those that grow with the corpus."""
        self._require_own()
        return delta.read(Workspace(self.root).table(name), columns).to_pandas()

    def table_if_any(self, name: str) -> "pd.DataFrame":
        """For a table of the stage `scores` that a study of format 1 lacks."""
        import pandas as pd

        is_there = self.has_scores and Workspace(self.root).has_table(name)
        return self.table(name) if is_there else pd.DataFrame(columns=columns(name))

    def origin(self, name: str) -> Origin:
        if not (state := delta.state_of(Workspace(self.root).table(name))):
            raise UserError(f"{self.root} has lost its table {name}. `isogloss run` makes it again.")
        return state.origin

    @property
    def has_counts(self) -> bool:
        """A study of format 1 has none."""
        return "expression_counts" in self.provenance

    @property
    def controls(self) -> list[str]:
        """What was held fixed."""
        return [name.removeprefix(CONTROL_METRIC) for _, name in self.metrics if name.startswith(CONTROL_METRIC)]

    @property
    def is_stale(self) -> bool:
        return bool(self.origin("expression_scores" if self.has_scores else "expression_counts").stale_since)

    @property
    def found_difference(self) -> bool:
        return self.has_scores and beats_chance(self.metrics["classifier", CHANCE_METRIC])

    def top_expressions(self, count: int, names: bool = False) -> dict[str, "pd.DataFrame"]:
        """The most typical wording of each side, or its names. With a classifier at chance, what the counts back."""
        return listing.top_expressions(self.leading(count), count, names)

    def counts(self) -> "pd.DataFrame":
        self.require_unchanged("expression_counts")
        return self.table("expression_counts")

    @property
    def pairs(self) -> "pd.DataFrame":
        """What each side writes in place of the other's expression, the best pair first."""
        return self.table_if_any("expression_pairs").sort_values("rank", ignore_index=True)

    @property
    def senses(self) -> "pd.DataFrame":
        """The words whose senses lean apart, the surest first, each from the target's sense to the reference's."""
        order = {"q_value": True, "expression": True, "lean": False}
        senses = self.table_if_any("expression_senses")
        return senses.sort_values([*order], ascending=[*order.values()], ignore_index=True)

    def findings(self) -> "pd.DataFrame":
        name, below = self._findings_table()
        return self.table(name).loc[lambda own: ~(own.q_value >= below)]

    def leading(self, count: int) -> "pd.DataFrame":
        """Enough of the findings for so many of each side's wordings and names. The rest are never all in memory."""
        import pandas as pd

        name, below = self._findings_table()
        self._require_own()
        kept = []
        for batch in delta.batches(Workspace(self.root).table(name)):
            rows = batch.to_pandas().loc[lambda own: ~(own.q_value >= below)]
            kept += [own for names in (False, True) for own in listing.top_expressions(rows, count, names).values()]
        return pd.concat(kept, ignore_index=True) if kept else self.findings()

    def _findings_table(self) -> tuple[str, float]:
        """With the q-value that its findings are below."""
        if self.found_difference or not self.has_counts:
            return "expression_scores", math.inf
        self.require_unchanged("expression_counts")
        return "expression_counts", listing.SIGNIFICANCE if self.has_scores else math.inf

    def _require_own(self) -> None:
        self.require_unchanged("expression_scores" if self.has_scores else "expression_counts")
