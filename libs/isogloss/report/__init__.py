"""What people see of the results: the HTML report, the evaluation and `check`. No Spark."""

from typing import Any

__all__ = ["Checker", "check"]


def __getattr__(name: str) -> Any:
    # On first use, since most commands need no torch.
    if name not in __all__:
        raise AttributeError(name)
    from isogloss.report.checking import checker

    return getattr(checker, name)
