"""From what the user names (files, folders, patterns and URIs) to the files to read."""

import glob
import re
from collections.abc import Iterator, Sequence
from pathlib import Path

from isogloss.corpus.privacy import mask_paths
from isogloss.corpus.readers.files import InputPath, kind_of
from isogloss.corpus.readers.json import convokit
from isogloss.errors import UserError
from isogloss.progress import log
from isogloss.workspace.folder import SECRET_FILE
from isogloss.workspace.storage.addresses import locate, storage_errors

KINDS_IN_WORDS = "dumps, or .json, .ndjson, .csv, .tsv, .xlsx, .parquet or .txt files"
# The whole name, or a word of it that is in capitals or means nothing else: not licenseplates.txt or my_notice.txt.
NON_DATA_FILES = re.compile(
    r"^(?i:licen[cs]es?|notice|copying|changelog)(\.|$)"
    r"|(?<![A-Za-z])(LICEN[CS]E|NOTICE|COPYING|CHANGELOG|(?i:readme|(check|md5|sha\d+)sums?))(?![A-Za-z])"
)


def find_inputs(names: Sequence[str]) -> list[InputPath]:
    """Each file once, in an order that does not depend on how they were given."""
    found: dict[str, InputPath] = {}
    for name in names:
        path = locate(name)
        with storage_errors(name):
            found |= {str(file): file for file in _files_at(path)}
    corpora = {file.parent for file in found.values() if convokit.UTTERANCES.fullmatch(file.name)}
    files = [found[name] for name in sorted(found)]
    return [file for file in files if not (file.parent in corpora and convokit.SIDE_FILES.fullmatch(file.name))]


def _files_at(path: InputPath) -> list[InputPath]:
    if path.is_file():
        if kind_of(path) is None:
            raise UserError(f"{path} is of no known kind. Give {KINDS_IN_WORDS}.")
        return [path]
    matches: list[InputPath] = list(path.iterdir()) if path.is_dir() else _matching(path)
    files = [file for match in matches for file in _walk(match)]
    wanted = [file for file in files if kind_of(file) and not _is_about_data(file)]
    if not wanted:
        raise UserError(f"{path} holds no input. Give {KINDS_IN_WORDS}.")
    if others := sorted(mask_paths(file.name) for file in set(files) - set(wanted)):
        log.info("ingest: passing over %s%s", ", ".join(others[:5]), " and more" * (len(others) > 5))
    return [locate(str(file)) for file in wanted]


def _is_about_data(file: InputPath) -> bool:
    # A dump or a table is data whatever its name: there is an r/changelog.
    return file.suffix.lower() in ("", ".txt") and bool(NON_DATA_FILES.search(file.name))


def _matching(pattern: InputPath) -> list[InputPath]:
    if not glob.has_magic(str(pattern)):
        raise UserError(f"The input file {pattern} does not exist. Check the path.")
    if isinstance(pattern, Path):
        return list(map(Path, glob.glob(str(pattern), recursive=True)))
    return [pattern.with_segments(f"{pattern.protocol}://{match}") for match in pattern.fs.glob(pattern.path)]


def _walk(path: InputPath) -> Iterator[InputPath]:
    if path.name == "_delta_log":
        raise UserError(f"{path.parent} is a Delta table, whose folder holds old rows too. Export it as Parquet.")
    # Hidden files, what Spark and Hadoop leave beside their output, and Excel's lock on an open workbook.
    if path.name.startswith((".", "_", "~$")):
        return
    if not path.is_dir():
        yield path
    elif not (path / SECRET_FILE).exists():
        for entry in path.iterdir():
            yield from _walk(entry)
