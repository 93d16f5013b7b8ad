"""The parser and the flair resolver on their own."""

import json
import sys
from itertools import islice
from pathlib import Path
from typing import Annotated

import typer

from isogloss.cli.options import Config, Verbose, input_lines
from isogloss.config.loading import load_settings

PARSED_TOGETHER = 512


def parse(
    pretokenized: Annotated[bool, typer.Option("--pretokenized", help="Spaces separate treebank tokens.")] = False,
    parser: Annotated[str, typer.Option(help="bundled, benepar_en3 or a folder.")] = "bundled",
    verbose: Verbose = False,
) -> None:
    """Parse the sentences on standard input: one bracketed tree a line."""
    from isogloss.models.device import choose_hardware
    from isogloss.phrases.parser import Parser, Words, bracketed

    model, lines = Parser.load(parser, choose_hardware()), input_lines()
    while batch := list(islice(lines, 1 if sys.stdin.isatty() else PARSED_TOGETHER)):
        if pretokenized:
            trees = model.parse([Words.from_treebank(line.split()) for line in batch])
        else:
            trees = model.parse_texts(batch)[1]
        print(*map(bracketed, trees), sep="\n", flush=True)


def flair(
    subreddit: Annotated[str | None, typer.Option(metavar="NAME", help="Where the flairs are from.")] = None,
    config: Config = "laptop",
    verbose: Verbose = False,
) -> None:
    """Resolve the flairs on standard input. A line each: the country code or -, a tab, the reason.

    A flair may be followed by a tab and its CSS class.
    """
    from isogloss.corpus.flair.resolver import country_resolver

    resolver = country_resolver(load_settings(config).groups.flair_rules)
    for line in input_lines():
        text, _, css_class = line.partition("\t")
        country, reason = resolver.resolve(text, subreddit, css_class)
        print(f"{country or '-'}\t{reason}")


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
