"""Find the expressions that give a group away."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from isogloss.api import mine
    from isogloss.errors import UserError
    from isogloss.study import Study

__all__ = ["Study", "UserError", "mine"]
_MODULES = {"Study": "study", "UserError": "errors", "mine": "api"}


def __getattr__(name: str) -> object:
    # On first use, so that the import is instant.
    if name == "__version__":
        return import_module("importlib.metadata").version(__name__)
    if name not in _MODULES:
        raise AttributeError(f"module '{__name__}' has no attribute '{name}'")
    return getattr(import_module(f"{__name__}.{_MODULES[name]}"), name)


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
