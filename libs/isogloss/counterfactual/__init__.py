"""Counterfactual explanations: the methods, the black boxes and the measures. No Spark."""

from typing import Any

__all__ = ["Explainer", "explain"]


def __getattr__(name: str) -> Any:
    # On first use, since Spark's driver imports this package and needs no torch.
    if name not in __all__:
        raise AttributeError(name)
    from isogloss.counterfactual import explaining

    return getattr(explaining, name)
