"""The `isogloss` command. Each command imports what it needs, since Spark and torch are slow to load."""

import io
import json
import logging
import os
import sys
import warnings
from collections.abc import Callable, Iterator
from enum import StrEnum
from functools import partial
from itertools import islice
from pathlib import Path
from typing import Annotated, Any

import typer

from isogloss.config import load_settings
from isogloss.errors import UserError
from isogloss.progress import log
from isogloss.report import terminal

app = typer.Typer(
    help="Find the expressions that give a group away.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
PARSED_TOGETHER = 512
DEMO_MARK = ".isogloss-demo"


class Format(StrEnum):
    table = "table"
    csv = "csv"
    json = "json"


class Benchmark(StrEnum):
    scoring = "scoring"
    inference = "inference"
    ingest = "ingest"
    pipeline = "pipeline"


class FiguresFormat(StrEnum):
    table = "table"
    json = "json"


def _set_verbosity(context: typer.Context, verbose: bool) -> None:
    # The flag may stand before or after the command's name.
    verbose = verbose or log.level == logging.DEBUG
    log.setLevel(logging.DEBUG if verbose else logging.INFO)
    if context.parent and not verbose:
        warnings.simplefilter("ignore")
        # Set in the environment, so that workers and training ranks are quiet too.
        os.environ.update(TRANSFORMERS_VERBOSITY="error", HF_HUB_VERBOSITY="error", HF_HUB_DISABLE_PROGRESS_BARS="1")
        for noisy in ("SQLQueryContextLogger", "DataFrameQueryContextLogger"):
            logging.getLogger(noisy).disabled = True


Verbose = Annotated[
    bool,
    typer.Option("--verbose", "-v", callback=_set_verbosity, help="Show the logs of Spark and the models."),
]
Config = Annotated[str, typer.Option(metavar="NAME_OR_FILE", help="A profile (laptop, paper) or a YAML file.")]
Overrides = Annotated[list[str] | None, typer.Option("--set", metavar="KEY=VALUE", help="Change one setting.")]
Out = Annotated[str, typer.Option(metavar="DIR", help="The workspace, for tables and models: a path or a URI.")]
Top = Annotated[int, typer.Option(min=1, help="Expressions to print for each side.")]


@app.callback()
def _before_any_command(verbose: Verbose = False) -> None:
    log.handlers = [logging.StreamHandler()]
    log.propagate = False


@app.command()
def run(
    out: Out,
    inputs: Annotated[
        list[str] | None, typer.Argument(metavar="[INPUT]...", help="Files, folders, patterns or URIs to add.")
    ] = None,
    only: Annotated[bool, typer.Option("--only", help="Leave out the files of earlier runs.")] = False,
    config: Config = "laptop",
    overrides: Overrides = None,
    until: Annotated[str, typer.Option(metavar="STAGE", help="Stop after this stage.")] = "scores",
    redo: Annotated[str | None, typer.Option(metavar="STAGE", help="Rerun from this stage on.")] = None,
    top: Top = 20,
    verbose: Verbose = False,
) -> None:
    """Run the main job: ingest, authors, sentences, filter, classifier, phrases, scores."""
    settings = load_settings(config, overrides or [])
    from isogloss.pipeline.queries import top_expressions
    from isogloss.pipeline.runner import run_pipeline

    job = run_pipeline(inputs or [], out, settings, until, redo, only)
    if until == "scores":
        terminal.print_top_expressions(top_expressions(job, top), settings.groups)


@app.command()
def demo(out: Out = "isogloss-demo", overrides: Overrides = None, top: Top = 20, verbose: Verbose = False) -> None:
    """Run the main job on a generated corpus."""
    settings = load_settings("demo", overrides or [])
    from isogloss.demo.generator import cached_dump
    from isogloss.pipeline.java import find_java
    from isogloss.pipeline.session import find_workspace

    find_java()
    workspace = find_workspace(out, settings)
    mark = workspace.root / DEMO_MARK
    with workspace.writing():
        if workspace.table_names() and not mark.exists():
            raise UserError(f"{workspace.root} holds tables that the demo would replace. Choose another --out.")
        mark.touch()
    dump = cached_dump(settings.seed)
    log.info("The corpus is generated, with expressions planted on both sides: %s", dump)
    run(out, [str(dump)], only=True, config="demo", overrides=overrides, top=top)


@app.command()
def crawl(
    out: Out,
    recheck: Annotated[bool, typer.Option("--recheck", help="Also forget what has been deleted on Reddit.")] = False,
    config: Config = "laptop",
    overrides: Overrides = None,
    verbose: Verbose = False,
) -> None:
    """Collect threads and authors' histories through Reddit's API. `run --out DIR` goes on from them."""
    settings = load_settings(config, overrides or [])
    from isogloss.pipeline.corpus_commands import run_crawl

    run_crawl(out, settings, recheck)


@app.command()
def forget(
    workspace: Annotated[str, typer.Argument(metavar="DIR")],
    author: Annotated[list[str] | None, typer.Option(metavar="NAME", help="A user. May be repeated.")] = None,
    comment: Annotated[list[str] | None, typer.Option(metavar="ID", help="A post. May be repeated.")] = None,
    overrides: Overrides = None,
    verbose: Verbose = False,
) -> None:
    """Erase authors or posts from a workspace, and keep them from coming back."""
    settings = load_settings(overrides=overrides or [])
    from isogloss.pipeline.corpus_commands import run_forget

    print(run_forget(workspace, settings, author or [], comment or []).in_words())


@app.command()
def sql(
    workspace: Annotated[str, typer.Argument(metavar="DIR")],
    query: str,
    output: Annotated[Format, typer.Option("--format")] = Format.table,
    overrides: Overrides = None,
    verbose: Verbose = False,
) -> None:
    """Run Spark SQL, with every table of the workspace under its name."""
    from isogloss.pipeline.queries import run_query

    names, rows = run_query(workspace, query, load_settings("laptop", overrides or []), output == Format.json)
    if output == Format.json:
        sys.stdout.writelines(f"{row}\n" for row in rows)
    else:
        (terminal.print_csv if output == Format.csv else terminal.print_table)(names, rows)


@app.command()
def bench(
    benchmark: Benchmark,
    workspace: Annotated[str | None, typer.Argument(metavar="[DIR]", help="A finished run, for real text.")] = None,
    output: Annotated[FiguresFormat, typer.Option("--format")] = FiguresFormat.table,
    size: Annotated[int | None, typer.Option(min=1, help="The sentences, rows or posts to work on.")] = None,
    expressions: Annotated[int, typer.Option(min=2, help="scoring: expressions to compare.")] = 200,
    reference_draws: Annotated[int, typer.Option(min=1, help="scoring: most textbook draws for each.")] = 1000,
    overrides: Overrides = None,
    verbose: Verbose = False,
) -> None:
    """Time a part of isogloss beside its baseline, on a workspace's text or else on generated text."""
    load_settings(overrides=overrides or [])
    from isogloss.pipeline.bench import command, overhead

    scoring = partial(command.scoring, expressions=expressions, reference_draws=reference_draws)
    runs: dict[str, Callable[..., dict[str, Any]]]
    runs = {"scoring": scoring, "inference": command.inference, "ingest": command.ingest, "pipeline": overhead.run}
    figures = runs[benchmark](workspace, overrides or [], size)
    if output == FiguresFormat.json:
        print(json.dumps(figures))
    else:
        terminal.print_table(["figure", "value"], figures.items())


def _input_lines() -> Iterator[str]:
    try:
        yield from (line.decode("utf-8-sig").rstrip("\r\n") for line in sys.stdin.buffer)
    except UnicodeDecodeError:
        raise UserError("Standard input is not UTF-8. Convert it first.") from None


@app.command()
def parse(
    pretokenized: Annotated[bool, typer.Option("--pretokenized", help="Spaces separate treebank tokens.")] = False,
    parser: Annotated[str, typer.Option(help="bundled, benepar_en3 or a folder.")] = "bundled",
    verbose: Verbose = False,
) -> None:
    """Parse the sentences on standard input: one bracketed tree a line."""
    from isogloss.models.device import choose_hardware
    from isogloss.phrases.parser import Parser, Words, bracketed
    from isogloss.phrases.tokens import tokenize

    model, lines = Parser.load(parser, choose_hardware()), _input_lines()
    while batch := list(islice(lines, 1 if sys.stdin.isatty() else PARSED_TOGETHER)):
        words = [Words.from_treebank(s.split()) if pretokenized else Words.from_tokens(tokenize(s)) for s in batch]
        print(*map(bracketed, model.parse(words)), sep="\n", flush=True)


@app.command()
def flair(
    subreddit: Annotated[str | None, typer.Option(metavar="NAME", help="Where the flairs are from.")] = None,
    config: Config = "laptop",
    verbose: Verbose = False,
) -> None:
    """Resolve the flairs on standard input. A line each: the country code or -, a tab, the reason.

    A flair may be followed by a tab and its CSS class.
    """
    from isogloss.corpus.flair import country_resolver

    resolver = country_resolver(load_settings(config).groups.flair_rules)
    for line in _input_lines():
        text, _, css_class = line.partition("\t")
        country, reason = resolver.resolve(text, subreddit, css_class)
        print(f"{country or '-'}\t{reason}")


@app.command()
def train_parser(
    gold: Annotated[Path, typer.Argument(help="A folder of checked trees. Some files are held out for scoring.")],
    out: Annotated[Path, typer.Option(metavar="DIR", help="Where to write the parser.")],
    silver: Annotated[list[Path] | None, typer.Option(metavar="DIR", help="More trees, for training only.")] = None,
    epochs: Annotated[int, typer.Option(min=1)] = 14,
    seed: int = 0,
    verbose: Verbose = False,
) -> None:
    """Train a small parser head, as the bundled one was, and print its scores as JSON."""
    from isogloss.phrases import train_parser as training

    print(json.dumps(training.train_parser(gold, silver or [], out, epochs, seed)))


def main(arguments: list[str] | None = None) -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8")
    try:
        app(arguments, prog_name="isogloss")
    except UserError as error:
        log.debug("The error's trace:", exc_info=True)
        print("isogloss:", *str(error).split(), file=sys.stderr)
        sys.exit(2)
