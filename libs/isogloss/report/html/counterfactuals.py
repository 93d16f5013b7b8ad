"""The counterfactual benchmark as one HTML file, with no script and nothing to fetch."""

from typing import Any

import numpy as np
import pandas as pd

from isogloss.counterfactual.catalog import METHODS, STAND_IN
from isogloss.counterfactual.summary import MEASURES
from isogloss.counterfactual.text import word_diff
from isogloss.nulls import nan_to_none
from isogloss.report.html.pages import write_page
from isogloss.workspace.storage import Location

TITLES = dict(zip(MEASURES, ["Word edits", "Sentence-BERT distance", "Language-model loss"], strict=True))
SIGNIFICANCE = 0.05
EXAMPLES = 3
MAX_EXAMPLE_CHARACTERS = 600


def write_report(folder: Location, rows: pd.DataFrame, summary: pd.DataFrame, comparisons: pd.DataFrame) -> Location:
    methods = [method for method in METHODS if method in set(summary.method)]
    pairs = []
    for (dataset, black_box), cells in summary.groupby(["dataset", "black_box"]):
        own, tests = (
            table[(table.dataset == dataset) & (table.black_box == black_box)] for table in (rows, comparisons)
        )
        figures = nan_to_none(cells).set_index("method").to_dict("index")
        pairs.append(
            {
                "dataset": dataset,
                "black_box": black_box,
                "accuracy": next(iter(figures.values()))["black_box_accuracy"],
                "cells": figures,
                "plots": [_plot(own[own.flipped], tests, measure, methods) for measure in MEASURES],
                "examples": _examples(own, methods),
                "failures": own.groupby(["method", "failure"]).size().nlargest(12).items(),
            }
        )
    page = "counterfactuals.html"
    return write_page(page, folder / page, methods=methods, pairs=pairs, stand_in=STAND_IN)


def _plot(flips: pd.DataFrame, tests: pd.DataFrame, measure: str, methods: list[str]) -> dict[str, Any]:
    """Each method's 5th, 25th, 50th, 75th and 95th percentile, and whether it differs from the lowest mean."""
    values = {method: flips[measure][flips.method == method].dropna() for method in methods}
    values = {method: own for method, own in values.items() if len(own)}
    best = min(values, key=lambda method: values[method].mean(), default=None)
    significant = tests[(tests.measure == measure) & (tests.p_value < SIGNIFICANCE)]
    differing = {
        *significant.method[significant.other_method == best],
        *significant.other_method[significant.method == best],
    }
    boxes = {method: np.percentile(own, [5, 25, 50, 75, 95]).tolist() for method, own in values.items()}
    top = max((box[-1] for box in boxes.values()), default=0) or 1
    return {"title": TITLES[measure], "boxes": boxes, "top": top, "best": best, "differing": differing}


def _examples(rows: pd.DataFrame, methods: list[str]) -> list[dict[str, Any]]:
    """The first texts, whatever came of them."""
    examples = []
    short = rows[rows.text.str.len() <= MAX_EXAMPLE_CHARACTERS]
    for text_id in sorted(set(short.text_id))[:EXAMPLES]:
        own = {row.method: row for row in short[short.text_id == text_id].itertuples()}
        results = [
            (
                method,
                own[method],
                word_diff(own[method].text, own[method].counterfactual) if own[method].flipped else [],
            )
            for method in methods
            if method in own
        ]
        label = next((row.label for row in own.values() if row.label), None)
        examples.append({"text": results[0][1].text, "label": label, "results": results})
    return examples
