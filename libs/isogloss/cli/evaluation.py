"""The results of `evaluate` on standard output."""

from typing import Any

from isogloss.cli.terminal import print_table
from isogloss.report.evaluation.rankings import MEASURES, RANKINGS


def print_evaluation(results: list[dict[str, Any]], names: dict[str, str]) -> None:
    def with_interval(result: dict[str, Any], measure: str, form: str) -> str:
        if result[f"{measure}_low"] is None:
            return format(result[measure], form)
        value, low, high = (format(result[measure + end], form) for end in ("", "_low", "_high"))
        return f"{value} ({low} to {high})"

    for band in dict.fromkeys(result["occurrences"] for result in results):
        own = [result for result in results if result["occurrences"] == band]
        which = "" if band == "all" else f" with {band} occurrences"
        print(f"\n{own[0]['target']} target and {own[0]['reference']} reference expressions{which}; 95% intervals")
        precisions = [f"precision at {own[0]['k']}: {name}" for name in names.values()]
        rows = [
            [
                RANKINGS[result["ranking"]] + f" ({result['unscored']} missing)" * bool(result["unscored"]),
                with_interval(result, "auc", ".3f"),
                with_interval(result, "auc_behind_rank", "+.3f") if result["ranking"] != "rank" else "",
                *(with_interval(result, measure, ".2f") for measure in MEASURES[1:]),
            ]
            for result in own
        ]
        print_table(["ranking", "AUC", "behind rank by", *precisions], rows)
