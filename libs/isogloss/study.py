"""A finished workspace, read without Spark."""

import json
import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

from isogloss.config.loading import load_settings
from isogloss.config.sections import SIDES, Settings
from isogloss.errors import UserError
from isogloss.progress import log
from isogloss.workspace.addresses import locate, storage_errors
from isogloss.workspace.folder import ERASING_FILE
from isogloss.workspace.storage import Location, written

if TYPE_CHECKING:
    import pandas as pd

FORMAT_VERSION = 1
FORMAT_PROPERTY = "isogloss.formatVersion"
ORIGIN_PROPERTY = "isogloss.origin"
STUDY_FILE = "study.json"
# Those that shape the models and scores. Spark's are left out, since they may hold keys.
RECORDED_SECTIONS = ("sentences", "filter", "classifier", "phrases", "scoring", "findings")
# They may name a folder, from the working directory.
MODEL_KEYS = ("filter.encoder", "classifier.encoder", "scoring.sampler", "findings.encoder")


def check_format(table: str, properties: Mapping[str, str]) -> None:
    if int(properties.get(FORMAT_PROPERTY, 0)) > FORMAT_VERSION:
        raise UserError(
            f"The table {table} has format version {properties[FORMAT_PROPERTY]}, "
            f"and this isogloss knows {FORMAT_VERSION}. Upgrade isogloss."
        )


def record_study(
    root: Location, settings: Settings, origins: Mapping[str, Mapping[str, Any]], metrics: list[dict[str, Any]]
) -> None:
    """Later runs may stop early, and leave the scores among newer tables. This tells what they came from."""
    used = {f"{section}.{key}": value for section in RECORDED_SECTIONS for key, value in settings.get(section).items()}
    used |= {key: settings.get(key) for key in ("seed", "runtime.precision")}
    used |= {key: str(Path(used[key]).resolve()) for key in MODEL_KEYS if used[key] and Path(used[key]).is_dir()}
    content = {
        "names": {side: settings.groups.side(side).name for side in SIDES},
        "settings": used,
        "makings": {table: _making(origin) for table, origin in origins.items()},
        "metrics": metrics,
    }
    with written(root / STUDY_FILE) as file:
        file.write_text(json.dumps(content, indent=1), encoding="utf-8")


def _making(origin: Mapping[str, Any]) -> list[Any]:
    return [origin.get("fingerprint"), origin.get("training_run")]


@dataclass(frozen=True)
class Study:
    root: Location
    # Of the two sides.
    names: dict[str, str]
    # The settings of the run that made the scores, as `--set` takes them.
    overrides: list[str]
    # That run's figures, by stage and name.
    metrics: dict[tuple[str, str], float]
    makings: dict[str, list[Any]]

    @classmethod
    def at(cls, location: "str | Location") -> "Study":
        root = locate(str(location))
        with storage_errors(str(root)):
            if not (root / STUDY_FILE).is_file():
                raise UserError(f"{root} holds no finished run. Give the --out folder of one that reached scores.")
            if (root / ERASING_FILE).exists():
                raise UserError(f"An erasure in {root} was cut short. Run `isogloss forget` again first.")
            content = json.loads((root / STUDY_FILE).read_text(encoding="utf-8"))
        used = [f"{key}={'null' if value is None else value}" for key, value in content["settings"].items()]
        metrics = {(row["stage"], row["name"]): row["value"] for row in content["metrics"]}
        study = cls(root, content["names"], used, metrics, content["makings"])
        if study.is_stale:
            log.warning("The scores are stale: they rest on text that has been forgotten. `isogloss run` renews them.")
        return study

    def require_unchanged(self, *tables: str) -> None:
        for table in tables:
            if _making(self.origin(table)) != self.makings[table]:
                raise UserError(f"A later run changed {table} and stopped before the scores. Run it to the end.")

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
        options = {}
        if endpoint := os.environ.get("AWS_ENDPOINT_URL_S3") or os.environ.get("AWS_ENDPOINT_URL"):
            options = {"aws_endpoint_url": endpoint, "allow_http": str(endpoint.startswith("http://")).lower()}
        with storage_errors(str(folder)):
            uri = folder.as_uri() if isinstance(folder, Path) else str(folder)
            table = DeltaTable(uri, storage_options=options if uri.startswith("s3") else None)
        check_format(name, table.metadata().configuration)
        return table
