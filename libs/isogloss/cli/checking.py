"""`isogloss check`: drafts from the command line, and their marks on standard output."""

import json
import os
import re
import sys
from contextlib import nullcontext
from dataclasses import asdict
from pathlib import Path
from typing import Annotated, NamedTuple

import typer
from rich.console import Console
from rich.text import Text

from isogloss.cli.options import Overrides, ReportFormat, Verbose, Workspace
from isogloss.cli.results import Output, open_study
from isogloss.cli.terminal import print_table, printable
from isogloss.errors import UserError
from isogloss.report.checking.marks import MAX_WITH_MARKUP, Checked, Markup, refuse_unfit
from isogloss.report.checking.prose import Prose

# All that can steer a terminal. Tabs, joiners and no-break spaces stay, since people copy the rewrite.
_CONTROLS = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")
COLOURS = {"target": "bold blue", "reference": "bold dark_orange3"}
FILE_NAME = re.compile(r"\S+\.(txt|md|markdown|rst|tex|html?|docx?|odt|rtf|pdf)", re.IGNORECASE)
MARKUPS: dict[str, Markup] = {
    **dict.fromkeys([".md", ".markdown", ".mdx", ".rmd", ".qmd"], "markdown"),
    **dict.fromkeys([".html", ".htm", ".xhtml"], "html"),
}
# UTF-8 takes up to four bytes a character.
MAX_DRAFT_BYTES = 4 * MAX_WITH_MARKUP
FOUND_MARKS = 1


class Draft(NamedTuple):
    text: str
    markup: Markup = "text"
    file: Path | None = None


def check(
    workspace: Workspace,
    text: Annotated[str | None, typer.Argument(metavar="[TEXT]", help="A draft, or - for standard input.")] = None,
    files: Annotated[
        list[Path] | None,
        typer.Option("--file", metavar="FILE", help="Text, Markdown or HTML in UTF-8. May be repeated."),
    ] = None,
    to: Annotated[str | None, typer.Option(metavar="SIDE", help="Rewrite it as this side would write it.")] = None,
    out: Annotated[Path | None, typer.Option(metavar="FILE", help="Write the rewritten draft here.")] = None,
    fail: Annotated[bool, typer.Option("--fail", help=f"Exit with {FOUND_MARKS} if anything is marked.")] = False,
    output: Output = ReportFormat.table,
    overrides: Overrides = None,
    verbose: Verbose = False,
) -> None:
    """Mark the phrases of a draft that give a side away, and offer neutral words or, with --to, a side's own."""
    if (text is None) == (not files):
        raise UserError("Give either a draft, or --file with the file that holds it.")
    drafts = list(map(_read, files)) if files else [_typed(str(text))]
    if out and len(drafts) > 1:
        raise UserError("--out takes the rewrite of one draft. Give one --file.")
    study = open_study(workspace, overrides)
    side = None if to is None else study.side_named(to)
    from isogloss.report.checking.checker import Checker

    checker, is_marked = Checker(study, preload=False), False
    for draft in drafts:
        found = checker.check(draft.text, side, draft.markup)
        is_marked |= bool(found.marks)
        if output == ReportFormat.json:
            print(json.dumps(asdict(found) | ({"file": str(draft.file)} if draft.file else {})))
        else:
            _print(found, draft.file, study.names, side, with_rewrite=len(drafts) == 1 and not out)
        if out:
            out.write_bytes((found.rewrite or found.text).encode())
    if fail and is_marked:
        raise typer.Exit(FOUND_MARKS)


def _typed(text: str) -> Draft:
    if text == "-":
        return _read(None)
    # A draft of one word may share its name with a file that has no suffix.
    if FILE_NAME.fullmatch(text) or (os.path.isfile(text) and not text.isalpha()):
        raise UserError(f"'{text}' looks like a file's name. To check what the file holds, use --file.")
    refuse_unfit(text)
    return Draft(text)


def _read(file: Path | None) -> Draft:
    with file.open("rb") if file else nullcontext(sys.stdin.buffer) as stream:
        content = stream.read(MAX_DRAFT_BYTES + 1)
    markup = MARKUPS.get(file.suffix.lower(), "text") if file else "text"
    draft = Draft(content.decode("utf-8-sig", "surrogateescape"), markup, file)
    try:
        if len(content) > MAX_DRAFT_BYTES:
            raise UserError("The draft is far over the limit of its size. Split it.")
        if b"\0" in content:
            raise UserError("The draft is not text in UTF-8. Convert it first.")
        # Its limits are met before any model is loaded.
        Prose(draft.text, markup)
    except UserError as error:
        raise UserError(f"{file}: {error}" if file else str(error)) from None
    return draft


def _shown(text: str) -> str:
    return _CONTROLS.sub(" ", text.replace("\r\n", "\n"))


def _print(found: Checked, file: Path | None, names: dict[str, str], to: str | None, with_rewrite: bool) -> None:
    if not found.marks:
        nothing = f"is unlike what {names[to]} writes" if to else "gives a side away"
        print(printable(f"Nothing in {file or 'this text'} {nothing}."))
    elif file:
        for mark in found.marks:
            offer = f" -> {mark.replacement}" if mark.replacement else ""
            phrase = " ".join(mark.phrase.split())
            print(printable(f"{file}:{mark.line}:{mark.column}: {phrase}{offer} (typical of {names[mark.side]})"))
    else:
        _print_marked(found, names, "rewritten as" if to else "neutral")
    if found.rewrite and with_rewrite:
        print(f"\nRewrite: {_shown(found.rewrite).rstrip()}")


def _print_marked(found: Checked, names: dict[str, str], replacements: str) -> None:
    console, line, cursor = Console(soft_wrap=True), Text(), 0
    coloured = sys.stdout.isatty() and console.color_system and not console.no_color
    for mark in found.marks:
        line.append(_shown(found.text[cursor : mark.start]))
        line.append(_shown(mark.phrase if coloured else f"[{mark.phrase}]"), COLOURS[mark.side])
        cursor = mark.end
    console.print(line.append(_shown(found.text[cursor:]).rstrip()), end="\n\n")
    rows = [
        [mark.phrase, names[mark.side], f"{mark.score:+.2f}", mark.counterpart or "", mark.replacement or ""]
        for mark in found.marks
    ]
    print_table(["phrase", "typical of", "score", "the other side writes", replacements], rows)
