"""Counterfactuals for single texts, and their benchmark."""

import json
from dataclasses import asdict
from typing import Annotated

import typer

from isogloss.cli import terminal
from isogloss.cli.options import Config, Out, Overrides, ReportFormat, Verbose, input_lines
from isogloss.config.counterfactuals import DataSet
from isogloss.config.loading import load_settings
from isogloss.progress import log

SHOWN = {
    "flip_rate": "flipped",
    "judge_agreement": "judge agrees",
    "grammatical_rate": "grammatical",
    "median_word_edits": "word edits",
    "median_added_lm_loss": "added loss",
    "median_queries": "queries",
    "mean_seconds": "seconds",
}


def explain(
    texts: Annotated[list[str], typer.Argument(metavar="TEXT...", help="- reads a text a line from standard input.")],
    model: Annotated[str, typer.Option("--model", metavar="MODEL", help="A hub id, a folder or module:callable.")],
    method: Annotated[str, typer.Option(metavar="NAME", help="guided-smallest finds the smallest flip.")] = "guided",
    count: Annotated[int | None, typer.Option(metavar="N", help="Give up to N different counterfactuals.")] = None,
    data: Annotated[str | None, typer.Option(metavar="DATASET", help="What xspells and cfgan learn from.")] = None,
    output: Annotated[ReportFormat, typer.Option("--format")] = ReportFormat.table,
    config: Config = "laptop",
    overrides: Overrides = None,
    verbose: Verbose = False,
) -> None:
    """Find a small edit of each text that changes a classifier's label. Starts no Spark."""
    settings = load_settings(config, [*(overrides or []), *[f"counterfactuals.count={count}"] * (count is not None)])
    from isogloss.counterfactual.catalog import method_name
    from isogloss.counterfactual.data.datasets import load_examples, without

    method, texts = method_name(method), list(input_lines()) if texts == ["-"] else texts
    dataset = settings.counterfactuals.datasets.get(data or "") or DataSet(path=data)
    examples = load_examples(data, dataset, settings) if data else []
    from isogloss.cli.explanations import print_explanation
    from isogloss.counterfactual.explaining import Explainer

    explainer = Explainer(model, method, without((example.text for example in examples), texts), settings)
    for found in map(explainer, texts):
        if output == ReportFormat.json:
            print(json.dumps(asdict(found) | {"flipped": found.flipped, "method": method}), flush=True)
        else:
            print_explanation(method, found)


def counterfactuals(
    out: Out,
    datasets: Annotated[
        list[str] | None,
        typer.Argument(metavar="[DATASET]...", help="Labelled CSV or TSV files, or folders with one file a class."),
    ] = None,
    redo: Annotated[bool, typer.Option("--redo", help="Train and search anew, though nothing has changed.")] = False,
    config: Config = "laptop",
    overrides: Overrides = None,
    verbose: Verbose = False,
) -> None:
    """Benchmark counterfactual methods against black boxes. With no data set, on a small generated one."""
    settings = load_settings(config, overrides or [])
    from isogloss.pipeline.counterfactuals.job import run_benchmark
    from isogloss.report.html.counterfactuals import write_report

    folder, rows, summary, comparisons = run_benchmark(datasets or [], out, settings, redo)
    shown = summary[["dataset", "black_box", "method", *SHOWN]].rename(columns=SHOWN).round(2)
    terminal.print_table(list(shown.columns), shown.astype(object).fillna("").to_numpy())
    if settings.counterfactuals.label_judge and ((summary.judged_texts == 0) & (summary.flip_rate > 0)).any():
        log.info("Where the judge has no figure, tell it what the labels mean: see the data set's `label_words`.")
    log.info("The report: %s", write_report(folder, rows, summary, comparisons))
