"""The commands that read a finished workspace."""

import json
import sys
from typing import Annotated

import typer

from isogloss.cli import terminal
from isogloss.cli.options import Format, Overrides, ReportFormat, Verbose, Workspace
from isogloss.config.loading import CONF, load_settings
from isogloss.errors import UserError
from isogloss.study import Study

SAVED_QUERIES = {path.stem: path for path in sorted((CONF / "queries").glob("*.sql"))}
# Not scoring.min_count, or a study could hide its misses by raising that.
JUDGED_USES = 12
Output = Annotated[ReportFormat, typer.Option("--format")]


def open_study(location: str, overrides: list[str] | None) -> Study:
    from isogloss.workspace.storage.s3 import export_properties

    export_properties(load_settings(overrides=overrides or []).spark, location)
    return Study.at(location)


def report(workspace: Workspace, overrides: Overrides = None, verbose: Verbose = False) -> None:
    """Write DIR/report/index.html, one offline file in which to explore the expressions."""
    print(open_study(workspace, overrides).report())


def evaluate(
    workspace: Workspace,
    gold: Annotated[str, typer.Option(metavar="FILE", help="CSV or TSV with the columns expression and side.")],
    k: Annotated[int, typer.Option("--k", min=1, help="For precision at k.")] = 20,
    min_count: Annotated[int, typer.Option(min=1, help="Judge on the expressions with so many uses.")] = JUDGED_USES,
    ablation: Annotated[bool, typer.Option(help="Train a classifier with no filter, once, to compare.")] = True,
    output: Output = ReportFormat.table,
    overrides: Overrides = None,
    verbose: Verbose = False,
) -> None:
    """Set the ranking beside log-odds, plain occlusion and the no-filter ablation, on a gold list."""
    from isogloss.cli.evaluation import print_evaluation
    from isogloss.pipeline.finished import job_of
    from isogloss.pipeline.rivals import frequent_among, rival_scores
    from isogloss.report.evaluation import rankings
    from isogloss.report.evaluation.gold import read_gold

    study = open_study(workspace, overrides).require_scores()
    study.require_unchanged("sentences", "test_predictions", "phrases")
    settings = study.settings(overrides or [])
    listed = read_gold(gold, study.names, settings.input.encoding)
    job = job_of(study, overrides or [])
    frequent = frequent_among(job, listed.index.tolist(), min_count)
    scores = study.table("expression_scores", ["expression", "rank", "score"])
    counts = study.counts() if study.has_counts else None
    rows = rankings.matched(listed, frequent, scores, counts)
    results = rankings.evaluate(rows.join(rival_scores(job, rows.index.tolist(), ablation)), k, settings.seed)
    found, coverage = int(rows["rank"].notna().sum()), rankings.coverage(rows)
    if output == ReportFormat.json:
        sizes = {"listed": len(listed), "frequent": len(rows), "found": found}
        print(json.dumps(sizes | {"coverage": coverage, "auc": results[0]["auc"], "results": results}))
    else:
        shares = " and ".join(f"{coverage[side]:.1%} of {name}'s" for side, name in study.names.items())
        print(f"Of the list's {len(listed):,} expressions, {len(rows):,} have {min_count} uses or more.")
        print(f"The table has {found:,} of them: {shares}. What a ranking lacks counts as its worst mistake.")
        print_evaluation(results, study.names)


def sql(
    workspace: Workspace,
    query: Annotated[str | None, typer.Argument(metavar="[QUERY]")] = None,
    saved: Annotated[str | None, typer.Option(metavar="NAME", help=f"One of: {', '.join(SAVED_QUERIES)}.")] = None,
    parameters: Annotated[
        list[str] | None, typer.Option("--param", metavar="NAME=TEXT", help="The value of :NAME in the query.")
    ] = None,
    write: Annotated[bool, typer.Option("--write", help="Allow a statement that changes something.")] = False,
    output: Annotated[Format, typer.Option("--format")] = Format.table,
    overrides: Overrides = None,
    verbose: Verbose = False,
) -> None:
    """Run Spark SQL, with every table of the workspace under its name. Without --write it only reads."""
    if (query is None) == (saved is None) or (saved is not None and saved not in SAVED_QUERIES):
        raise UserError(f"Give either a query, or --saved with one of: {', '.join(SAVED_QUERIES)}.")
    if wrong := [given for given in parameters or [] if "=" not in given]:
        raise UserError(f"--param needs name=text, not '{wrong[0]}'.")
    values = dict(given.split("=", 1) for given in parameters or [])
    text = SAVED_QUERIES[saved].read_text(encoding="utf-8") if saved else str(query)
    if saved and ":expression" in text and "expression" not in values:
        raise UserError(f"The saved query {saved} needs --param expression=...")
    from isogloss.pipeline.queries import run_query
    from isogloss.pipeline.spark import class_archive

    settings = load_settings(overrides=overrides or [])
    archive = class_archive.archive_path()
    settings = class_archive.with_archive(settings, archive)
    # One row more than is shown tells that there are others.
    limit = terminal.MAX_TABLE_ROWS + 1 if output == Format.table else None
    names, rows = run_query(workspace, text, values, settings, output == Format.json, write, limit)
    if output == Format.json:
        sys.stdout.writelines(f"{row}\n" for row in rows)
    else:
        (terminal.print_csv if output == Format.csv else terminal.print_table)(names, rows)
    class_archive.request(archive)
