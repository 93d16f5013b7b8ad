"""ConvoKit's corpora: a file of utterances, beside files that tell of their speakers and conversations."""

import re
from collections.abc import Iterable, Iterator
from typing import Any

import ijson

from isogloss.corpus.readers.files import InputPath, damaged
from isogloss.corpus.readers.header import folded
from isogloss.corpus.readers.json.objects import Numbered
from isogloss.corpus.readers.layout import Layout

UTTERANCES = re.compile(r"utterances\.jsonl?(\.\w+)?")
SIDE_FILES = re.compile(r"(speakers|users|conversations|corpus|index)\.json|info\..*\.jsonl")
# Each file of metadata, with what it tells of and the keys by which an utterance refers to that.
_METADATA = {
    "speakers.json": ("speaker", ("speaker", "user")),
    "users.json": ("speaker", ("speaker", "user")),
    "conversations.json": ("conversation", ("conversation_id", "root")),
}


def metadata_files(path: InputPath) -> list[InputPath]:
    beside = [path.parent / name for name in _METADATA] if UTTERANCES.fullmatch(path.name) else []
    return [file for file in beside if file.is_file()]


def with_metadata(path: InputPath, utterances: Iterable[Numbered], layout: Layout) -> Iterator[Numbered]:
    """Adds those of the speaker's and the conversation's fields that the settings name."""
    named = {folded(part) for name in layout.named.values() for part in name.split(".")}
    tables = [(*_METADATA[file.name], _named_fields(file, named)) for file in metadata_files(path) if named]
    for number, utterance in utterances:
        for owner, keys, table in tables if isinstance(utterance, dict) else ():
            fields = next((table.get(str(utterance[key]), {}) for key in keys if key in utterance), {})
            for name, value in fields.items():
                utterance[f"{owner}.{name}"] = utterance[f"{owner}.meta.{name}"] = value
        yield number, utterance


def _named_fields(file: InputPath, named: set[str]) -> dict[str, dict[str, Any]]:
    table = {}
    try:
        with file.open("rb") as stream:
            for key, entry in ijson.kvitems(stream, "", use_float=True):
                # Earlier releases of ConvoKit wrote the fields with no `meta` around them.
                meta = entry.get("meta", entry) if isinstance(entry, dict) else None
                if isinstance(meta, dict) and (own := {n: value for n, value in meta.items() if folded(n) in named}):
                    table[key] = own
    except ijson.JSONError:
        raise damaged(file, ValueError("it is not valid JSON")) from None
    return table
