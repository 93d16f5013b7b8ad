"""The `isogloss` command. Each command imports what it needs, since Spark and torch are slow to load."""

import io
import logging
import sys
from importlib.metadata import version
from typing import Annotated

import typer

from isogloss.cli import checking, concordance, counterfactuals, language, mining, results
from isogloss.cli.endings import one_line_endings
from isogloss.cli.options import Verbose
from isogloss.corpus.privacy import MaskingFormatter
from isogloss.progress import log

app = typer.Typer(
    help="Find the expressions that give a group away.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
for command in (
    *(mining.run, mining.demo, mining.crawl, mining.forget, mining.bench),
    *(results.report, concordance.lookup, checking.check, results.evaluate, results.sql),
    *(counterfactuals.explain, counterfactuals.counterfactuals),
    *(language.parse, language.flair, language.train_parser),
):
    app.command()(command)


def _print_version(is_asked: bool) -> None:
    if is_asked:
        print("isogloss", version("isogloss"))
        raise typer.Exit


@app.callback()
def _before_any_command(
    verbose: Verbose = False,
    _: Annotated[bool, typer.Option("--version", callback=_print_version, help="Print the version.")] = False,
) -> None:
    log.handlers = [logging.StreamHandler()]
    log.handlers[0].setFormatter(MaskingFormatter())
    log.propagate = False


def main(arguments: list[str] | None = None) -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8")
    with one_line_endings():
        app(arguments, prog_name="isogloss")
