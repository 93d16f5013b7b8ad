"""A stage's work until its run ends well. It changes no table, and a later run can take it up."""

import json
from dataclasses import asdict, dataclass
from typing import Any, NamedTuple

from isogloss.workspace.delta import Origin
from isogloss.workspace.folder import Workspace
from isogloss.workspace.storage import Location, named, remove, text_of, write_text


class Result(NamedTuple):
    origin: Origin
    summary: str
    # For the table `runs`.
    run: dict[str, Any]


@dataclass(frozen=True)
class Pending:
    workspace: Workspace
    stage: str
    fingerprint: str

    @classmethod
    def all_in(cls, workspace: Workspace) -> list["Pending"]:
        return [cls(workspace, *folder.name.split("-")) for folder in named(workspace.pending, r"[a-z]+-[0-9a-f]{16}")]

    @property
    def folder(self) -> Location:
        return self.workspace.pending / f"{self.stage}-{self.fingerprint}"

    @property
    def chunks(self) -> Location:
        """What the stage has computed so far."""
        return self.folder / "chunks"

    def table(self, name: str) -> Location:
        return self.folder / "tables" / name

    def begin(self, afresh: bool) -> None:
        remove(self._result_file)
        if afresh:
            remove(self.folder)
        write_text(self._result_file, "")

    def finish(self, result: Result) -> None:
        write_text(self._result_file, json.dumps(result._asdict() | {"origin": asdict(result.origin)}))
        remove(self.chunks)

    def result(self) -> Result | None:
        if not (text := text_of(self._result_file)):
            return None
        content = json.loads(text)
        return Result(**content | {"origin": Origin(**content["origin"])})

    @property
    def _result_file(self) -> Location:
        """Empty while the stage is under way."""
        return self.folder / "result.json"
