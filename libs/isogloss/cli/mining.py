"""The main job, and the commands around its workspace."""

import json
from collections.abc import Callable
from enum import StrEnum
from functools import partial
from pathlib import Path
from typing import Annotated, Any

import typer

from isogloss.cli import lists, terminal
from isogloss.cli.options import Out, Overrides, OwnConfig, ReportFormat, Verbose, Workspace
from isogloss.config.loading import load_settings, store_settings
from isogloss.config.sections import Settings
from isogloss.errors import UserError
from isogloss.progress import log
from isogloss.results import Results
from isogloss.workspace.access import writing
from isogloss.workspace.settings import settings_for

DEMO_MARK = ".isogloss-demo"
Top = Annotated[int, typer.Option(min=1, help="Expressions to print for each side.")]


class Benchmark(StrEnum):
    scoring = "scoring"
    inference = "inference"
    ingest = "ingest"
    pipeline = "pipeline"
    job = "job"
    scale = "scale"


def _settings(out: str, config: str | None, overrides: list[str] | None) -> Settings:
    """The workspace's own, unless `config` is given."""
    from isogloss.pipeline.spark.session import find_workspace

    return settings_for(find_workspace(out, store_settings(config, overrides or [])), config, overrides or [])


def run(
    out: Out,
    inputs: Annotated[
        list[str] | None, typer.Argument(metavar="[INPUT]...", help="Files, folders, patterns or URIs to add.")
    ] = None,
    only: Annotated[bool, typer.Option("--only", help="Leave out the files of earlier runs.")] = False,
    config: OwnConfig = None,
    overrides: Overrides = None,
    until: Annotated[str, typer.Option(metavar="STAGE", help="Stop after this stage.")] = "scores",
    redo: Annotated[str | None, typer.Option(metavar="STAGE", help="Rerun from this stage on.")] = None,
    top: Top = 20,
    verbose: Verbose = False,
) -> None:
    """Run the main job: ingest, authors, sentences, counts, filter, classifier, phrases, scores."""
    settings = _settings(out, config, overrides)
    from isogloss.pipeline.runner import run_pipeline

    job = run_pipeline(inputs or [], out, settings, until, redo, only)
    if until == "scores":
        lists.print_study(Results.at(job.workspace.root), top)
    elif until == "counts":
        lists.print_counts(Results.of_counts(job.workspace.root), top)


def demo(out: Out = "isogloss-demo", overrides: Overrides = None, top: Top = 20, verbose: Verbose = False) -> None:
    """Run the main job on a generated corpus."""
    settings = load_settings("demo", overrides or [])
    from isogloss.demo.generator import cached_dump
    from isogloss.pipeline.spark.jars import find_java
    from isogloss.pipeline.spark.session import find_workspace

    find_java()
    workspace = find_workspace(out, settings)
    mark = workspace.root / DEMO_MARK
    with writing(workspace):
        if workspace.table_names() and not mark.exists():
            raise UserError(f"{workspace.root} holds tables that the demo would replace. Choose another --out.")
        mark.touch()
    dump = cached_dump(settings.seed)
    log.info("The corpus is generated, with expressions planted on both sides: %s", dump)
    run(out, [str(dump)], only=True, config="demo", overrides=overrides, top=top)


def crawl(
    out: Out,
    recheck: Annotated[bool, typer.Option("--recheck", help="Also forget what has been deleted on Reddit.")] = False,
    config: OwnConfig = None,
    overrides: Overrides = None,
    verbose: Verbose = False,
) -> None:
    """Collect threads and authors' histories through Reddit's API. `run --out DIR` goes on from them."""
    settings = _settings(out, config, overrides)
    from isogloss.pipeline.corpus_commands import run_crawl

    run_crawl(out, settings, recheck)


def forget(
    workspace: Workspace,
    author: Annotated[list[str] | None, typer.Option(metavar="NAME", help="A user. May be repeated.")] = None,
    comment: Annotated[list[str] | None, typer.Option(metavar="ID", help="A post. May be repeated.")] = None,
    overrides: Overrides = None,
    verbose: Verbose = False,
) -> None:
    """Erase authors or posts from a workspace, and keep them from coming back."""
    settings = _settings(workspace, None, overrides)
    from isogloss.pipeline.corpus_commands import run_forget

    print(run_forget(workspace, settings, author or [], comment or []).in_words())


def bench(
    benchmark: Benchmark,
    workspace: Annotated[
        str | None, typer.Argument(metavar="[DIR]", help="A finished run; for scale, comments.")
    ] = None,
    output: Annotated[ReportFormat, typer.Option("--format")] = ReportFormat.table,
    size: Annotated[int | None, typer.Option(min=1, help="The sentences, rows or posts to work on.")] = None,
    expressions: Annotated[int, typer.Option(min=2, help="scoring: expressions to compare.")] = 200,
    reference_draws: Annotated[int, typer.Option(min=1, help="scoring: most textbook draws for each.")] = 1000,
    until: Annotated[str, typer.Option(metavar="STAGE", help="scale: the last stage to run.")] = "scores",
    keep: Annotated[Path | None, typer.Option(metavar="DIR", help="scale: keep the dumps and studies here.")] = None,
    month: Annotated[bool, typer.Option("--month", help="scale: also time adding the last month.")] = False,
    workers: Annotated[bool, typer.Option("--workers", help="scale: also time one core against two.")] = False,
    overrides: Overrides = None,
    verbose: Verbose = False,
) -> None:
    """Time a part of isogloss beside its baseline, on a workspace's text or else on generated text."""
    load_settings(overrides=overrides or [])
    from isogloss.bench import command, job, overhead, scale

    scoring = partial(command.scoring, expressions=expressions, reference_draws=reference_draws)
    runs: dict[str, Callable[..., dict[str, Any]]]
    runs = {"scoring": scoring, "inference": command.inference, "ingest": command.ingest}
    runs |= {"pipeline": overhead.run, "job": job.run}
    runs["scale"] = partial(scale.run, until=until, keep=keep, month=month, workers=workers)
    figures = runs[benchmark](workspace, overrides or [], size)
    if output == ReportFormat.json:
        print(json.dumps(figures))
    else:
        terminal.print_table(["figure", "value"], figures.items())
