"""A finished workspace, read without Spark."""

import json
import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

from isogloss.config.loading import load_settings
from isogloss.config.sections import SIDES, Settings
from isogloss.corpus.inputs import locate, reaching
from isogloss.errors import UserError
from isogloss.storage import Location, written

if TYPE_CHECKING:
    import pandas as pd

FORMAT_VERSION = 1
FORMAT_PROPERTY = "isogloss.formatVersion"
ORIGIN_PROPERTY = "isogloss.origin"
STUDY_FILE = "study.json"
# Exists from the start of an erasure to its end.
ERASING_FILE = ".isogloss-erasing"
# Those that shape the models and scores. Spark's are left out, since they may hold keys.
RECORDED_SECTIONS = ("sentences", "filter", "classifier", "phrases", "scoring", "findings")


def check_format(table: str, properties: Mapping[str, str]) -> None:
    if int(properties.get(FORMAT_PROPERTY, 0)) > FORMAT_VERSION:
        raise UserError(
            f"The table {table} has format version {properties[FORMAT_PROPERTY]}, "
            f"and this isogloss knows {FORMAT_VERSION}. Upgrade isogloss."
        )


def record_study(root: Location, settings: Settings) -> None:
    used = {f"{section}.{key}": value for section in RECORDED_SECTIONS for key, value in settings.get(section).items()}
    used |= {key: settings.get(key) for key in ("seed", "runtime.precision")}
    content = {"names": {side: settings.groups.side(side).name for side in SIDES}, "settings": used}
    with written(root / STUDY_FILE) as file:
        file.write_text(json.dumps(content, indent=1), encoding="utf-8")


@dataclass(frozen=True)
class Study:
    root: Location
    # Of the two sides.
    names: dict[str, str]
    # The settings of the run that made the scores, as `--set` takes them.
    overrides: list[str]

    @classmethod
    def at(cls, location: "str | Location") -> "Study":
        root = locate(str(location))
        with reaching(str(root)):
            if not (root / STUDY_FILE).is_file():
                raise UserError(f"{root} holds no finished run. Give the --out folder of one that reached scores.")
            if (root / ERASING_FILE).exists():
                raise UserError(f"An erasure in {root} was cut short. Run `isogloss forget` again first.")
            content = json.loads((root / STUDY_FILE).read_text(encoding="utf-8"))
        used = [f"{key}={'null' if value is None else value}" for key, value in content["settings"].items()]
        return cls(root, content["names"], used)

    def settings(self, overrides: Sequence[str] = ()) -> Settings:
        return load_settings(overrides=[*self.overrides, *overrides])

    def table(self, name: str, columns: list[str] | None = None) -> "pd.DataFrame":
        """The whole table in memory, so not for those that grow with the corpus."""
        import pyarrow as pa

        return pa.table(self._delta(name).scan(columns)).to_pandas()

    def origin(self, name: str) -> dict[str, Any]:
        return json.loads(self._delta(name).metadata().configuration.get(ORIGIN_PROPERTY, "{}"))

    @property
    def is_stale(self) -> bool:
        return bool(self.origin("expression_scores").get("stale_since"))

    def _delta(self, name: str) -> Any:
        from deltalake import DeltaTable

        folder = self.root / "tables" / name
        # delta-rs wants to be told that a store's plain http address is meant.
        options = {"allow_http": "true"} if os.environ.get("AWS_ENDPOINT_URL", "").startswith("http://") else None
        with reaching(str(folder)):
            table = DeltaTable(folder.as_uri() if isinstance(folder, Path) else str(folder), storage_options=options)
        check_format(name, table.metadata().configuration)
        return table
