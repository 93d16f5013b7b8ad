"""The version of what a workspace stores. Raise it once between releases, and migrate in `migrations`."""

from isogloss.errors import UserError

FORMAT_VERSION = 2
FORMAT_PROPERTY = "isogloss.formatVersion"


def check_format(what: str, version: int) -> None:
    if version > FORMAT_VERSION:
        raise UserError(
            f"{what} has format version {version}, and this isogloss knows {FORMAT_VERSION}. Upgrade isogloss."
        )
