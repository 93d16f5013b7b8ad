"""The `isogloss` command. Each command imports what it needs, since Spark and torch are slow to load."""

import io
import logging
import sys

import typer

from isogloss.cli import checking, counterfactuals, language, mining, results
from isogloss.cli.endings import MaskingFormatter, one_line_endings
from isogloss.cli.options import Verbose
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
    *(results.report, checking.check, results.evaluate, results.sql),
    *(counterfactuals.explain, counterfactuals.counterfactuals),
    *(language.parse, language.flair, language.train_parser),
):
    app.command()(command)


@app.callback()
def _before_any_command(verbose: Verbose = False) -> None:
    log.handlers = [logging.StreamHandler()]
    log.handlers[0].setFormatter(MaskingFormatter())
    log.propagate = False


def main(arguments: list[str] | None = None) -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8")
    with one_line_endings():
        app(arguments, prog_name="isogloss")
