"""What several commands take."""

import logging
import os
import sys
import warnings
from collections.abc import Iterator
from enum import StrEnum
from typing import Annotated

import typer

from isogloss.errors import UserError
from isogloss.progress import log


class Format(StrEnum):
    table = "table"
    csv = "csv"
    json = "json"


class ReportFormat(StrEnum):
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
OwnConfig = Annotated[
    str | None,
    typer.Option(
        "--config",
        metavar="NAME_OR_FILE",
        help="A profile or a YAML file, in place of the stored settings.",
    ),
]
Overrides = Annotated[list[str] | None, typer.Option("--set", metavar="KEY=VALUE", help="Change one setting.")]
Out = Annotated[str, typer.Option(metavar="DIR", help="The workspace, for tables and models: a path or a URI.")]
Workspace = Annotated[str, typer.Argument(metavar="DIR")]


def input_lines() -> Iterator[str]:
    try:
        yield from (line.decode("utf-8-sig").rstrip("\r\n") for line in sys.stdin.buffer)
    except UnicodeDecodeError:
        raise UserError("Standard input is not UTF-8. Convert it first.") from None
