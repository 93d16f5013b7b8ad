"""A gold list: expressions, each with the side that it is known to belong to."""

import unicodedata

import pandas as pd

from isogloss.config.sections import SIDES
from isogloss.corpus.readers.header import HEADER_SEARCH_LINES, find_header
from isogloss.corpus.readers.small_tables import MAX_BYTES, decoded, filled_rows
from isogloss.errors import UserError
from isogloss.progress import log
from isogloss.workspace.storage.addresses import locate, storage_errors

COLUMNS = ("expression", "side")


def read_gold(name: str, side_names: dict[str, str], encoding: str) -> pd.Series:
    """Whether each expression is the target's. A side is `target`, `reference`, or the study's name for one."""
    path = locate(name)
    with storage_errors(name):
        if not path.is_file():
            raise UserError(f"The gold list {path} is not a file. Check the path.")
        if path.stat().st_size > MAX_BYTES:
            raise UserError(f"{path} is larger than {MAX_BYTES // 10**6} MB. Give a shorter list.")
        rows = filled_rows(path, decoded(path, encoding))
    header = find_header((cells for _, cells in rows[:HEADER_SEARCH_LINES]), {column: [column] for column in COLUMNS})
    if len(header.positions) < len(COLUMNS):
        raise UserError(f"{path} needs a header with the columns 'expression' and 'side'.")
    header.check_unique(path)
    positions = [header.positions[column] for column in COLUMNS]
    sides = {_side_key(own): side for side, own in side_names.items()} | {side: side for side in SIDES}

    found = set()
    for line, cells in rows[header.row + 1 :]:
        expression, side = (_plain(cells[at]) if at < len(cells) else "" for at in positions)
        if (expression, side) == COLUMNS:
            continue
        if not expression or _side_key(side) not in sides:
            raise UserError(
                f"Line {line} of {path} has the expression {expression[:40]!r} and the side {side[:40]!r}. "
                f"Give an expression, and one of: {', '.join(sides)}."
            )
        found.add((expression, sides[_side_key(side)] == "target"))
    gold = pd.DataFrame(sorted(found), columns=["expression", "is_target"]).set_index("expression").is_target
    if (on_both := gold.index.duplicated(keep=False)).any():
        log.info("%s: passing over %s expressions that are on both sides", path.name, on_both.sum() // 2)
    return gold[~on_both].astype(bool)


def _plain(cell: str) -> str:
    """As the table spells expressions."""
    return " ".join(unicodedata.normalize("NFC", cell).lower().replace("’", "'").split())


def _side_key(name: str) -> str:
    return _plain(unicodedata.normalize("NFKC", name)).replace(".", "")
