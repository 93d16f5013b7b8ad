"""The file that marks a folder as a workspace, and remembers its settings."""

import json
from typing import Any

from isogloss.errors import UserError
from isogloss.workspace.folder import Workspace
from isogloss.workspace.formats import FORMAT_VERSION, check_format
from isogloss.workspace.storage import text_of


def marker_text(settings: dict[str, Any] | None) -> str:
    return json.dumps({"format": FORMAT_VERSION, "settings": settings}, indent=1)


def read_marker(workspace: Workspace) -> dict[str, Any] | None:
    if (text := text_of(workspace.marker)) is None:
        return None
    try:
        content = json.loads(text)
        check_format(f"The workspace {workspace.root}", content["format"])
    except (ValueError, LookupError, TypeError):
        raise UserError(f"{workspace.marker} is damaged. Delete it, and give --config to the next run.") from None
    return content
