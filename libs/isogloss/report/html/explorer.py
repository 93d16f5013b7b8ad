"""The expressions as one HTML file that fetches nothing."""

from typing import Any

import pandas as pd

from isogloss.listing import SIGNIFICANCE, top_expressions
from isogloss.report.html import packing
from isogloss.report.html.figure import bars_of, figure_of
from isogloss.report.html.methods import methods_of
from isogloss.report.html.pages import write_page
from isogloss.results import Results
from isogloss.workspace.storage import Location

# The examples get what the expressions leave of this.
DATA_BYTES = 14 * 10**6
SHOWN_WITHOUT_SCRIPT = 50
SHOWN_AS_BEST, SHOWN_IN_THE_FIGURE, SHOWN_NAMES = 10, 15, 12
# Of the pairs, and a quarter as many of the words with senses.
SHOWN_AT_FIRST = 12
MODEL_FIGURES = {
    "filter": {
        "test neutral share": ("Filter: sentences called neutral", ".1%"),
        "test accuracy": ("Filter: right on the rest", ".1%"),
        "test balanced accuracy of internationality alone": ("Internationality alone: balanced accuracy", ".1%"),
    },
    "classifier": {
        "test AUC": ("Classifier: AUC", ".3f"),
        "test AUC of tf-idf": ("tf-idf baseline: AUC", ".3f"),
        "test balanced accuracy": ("Classifier: balanced accuracy", ".1%"),
        "test balanced accuracy of tf-idf": ("tf-idf baseline: balanced accuracy", ".1%"),
        "p-value against chance": ("Classifier: p-value against chance", ".2g"),
    },
}


def write_report(study: Results) -> Location:
    scores = study.table("expression_scores").drop_duplicates("expression").set_index("expression").sort_values("rank")
    data = packing.expression_columns(scores) | {
        "countries": packing.countries(study.table("expression_usage"), scores.index, study.names),
    }
    expressions = packing.packed(data)
    examples = packing.example_blocks(study.table("expression_examples"), scores, DATA_BYTES - len(expressions))
    metrics = study.metrics
    findings = scores.reset_index() if study.found_difference else study.findings()
    return write_page(
        "page/index.html",
        study.root / "report" / "index.html",
        names=study.names,
        is_stale=study.is_stale,
        count=len(scores),
        constants={"names": study.names, "kinds": packing.KINDS, "block": packing.BLOCK, "significance": SIGNIFICANCE},
        expressions=expressions,
        examples=examples,
        tops=_tops(findings, SHOWN_WITHOUT_SCRIPT, are_names=False),
        top_names=_tops(findings, SHOWN_NAMES, are_names=True),
        bars=bars_of(top_expressions(findings, SHOWN_AS_BEST)),
        figure=figure_of(top_expressions(findings, SHOWN_IN_THE_FIGURE), study.names).svg,
        methods=methods_of(study),
        controls=study.controls,
        pairs=study.pairs.to_dict("records"),
        senses=[own.to_dict("records") for _, own in study.senses.groupby("expression", sort=False)],
        shown_at_first=SHOWN_AT_FIRST,
        funnel=_funnel(metrics, scores, study.names),
        figures=[
            (title, format(metrics[stage, name], form))
            for stage, own in MODEL_FIGURES.items()
            for name, (title, form) in own.items()
            if (stage, name) in metrics
        ],
    )


def _tops(findings: pd.DataFrame, count: int, are_names: bool) -> dict[str, list[str]]:
    """Only the sides that have any. Names are given without their figures, so only backed ones."""
    rows = findings[findings.q_value < SIGNIFICANCE] if are_names else findings
    return {side: own.expression.tolist() for side, own in top_expressions(rows, count, are_names).items() if len(own)}


def _funnel(metrics: dict[tuple[str, str], float], scores: pd.DataFrame, names: dict[str, str]) -> list[dict[str, Any]]:
    """For posts, sentences and expressions: how many each step left, by side where known, and why others went."""

    def figure(stage: str, name: str) -> int:
        return int(metrics.get((stage, name), 0))

    def dropped(stage: str) -> dict[str, int]:
        reasons = {name: int(n) for (own, name), n in metrics.items() if own == stage and name.startswith("dropped: ")}
        return {name.removeprefix("dropped: "): n for name, n in sorted(reasons.items(), key=lambda r: -r[1]) if n}

    def by_side(stage: str, name: str) -> dict[str, int]:
        return {side: figure(stage, f"{side} {name}") for side in names}

    def leaning(rows: pd.DataFrame) -> dict[str, int]:
        return {"target": int((rows.typicality > 0).sum()), "reference": int((rows.typicality <= 0).sum())}

    posts = {"read": {"": figure("ingest", "rows read")}, "kept": {"": figure("ingest", "rows kept")}}
    sentences = {"usable": by_side("sentences", "sentences")}
    if ("filter", "target sentences judged") in metrics and by_side("filter", "sentences judged") != sentences[
        "usable"
    ]:
        sentences["chosen for the models"] = by_side("filter", "sentences judged")
    sentences["kept by the filter"] = by_side("filter", "sentences kept")
    backed = scores[scores.q_value < SIGNIFICANCE]
    expressions = {"scored": {"": len(scores)}, f"with q under {SIGNIFICANCE}": leaning(backed)}
    unreadable = {"unreadable": rejected} if (rejected := figure("ingest", "rows rejected")) else {}
    return [
        {"unit": "Comments", "steps": posts, "dropped": dropped("ingest") | unreadable},
        {"unit": "Sentences", "steps": sentences, "dropped": dropped("sentences")},
        {"unit": "Expressions", "steps": expressions, "dropped": {}},
    ]
