"""Encodings are stated, never guessed. A file that plainly is not in the stated one is refused."""

import codecs
import re
from collections.abc import Iterator, Mapping
from itertools import chain
from pathlib import PurePosixPath

from isogloss.corpus.privacy import mask_paths
from isogloss.corpus.readers.files import InputPath
from isogloss.errors import UserError

# Another encoding's bytes may spell a character of UTF-8 by chance, but not so many and nothing else.
CONVINCING_CHARACTERS = 100
START_BYTES = 4096


def own_encoding(path: InputPath, encodings: Mapping[str, str]) -> str | None:
    """The one stated for this file. Its very name comes before a pattern, and a longer pattern before a shorter."""
    own = PurePosixPath(str(path).casefold())
    fitting = [key for key in encodings if key.casefold() == own.name or own.match(key.casefold())]
    return encodings[max(fitting, key=lambda key: (key.casefold() == own.name, len(key), key))] if fitting else None


def contradicts(encoding: str, chunks: Iterator[bytes]) -> bool:
    """Whether decoding these bytes could give garbage and no error."""
    first = next(chunks, b"")
    start, name = first[:START_BYTES], codecs.lookup(encoding).name
    if name.startswith(("utf-16", "utf-32")):
        return bool(start) and not re.search(r"[ \n]", start.decode(encoding, "replace"))
    is_wide = len(re.findall(rb"[^\0]\0", start)) > len(start) / 5
    if is_wide or start.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return True
    return not name.startswith("utf-8") and _is_utf8_beyond_ascii(chain([first], chunks))


def wrong_encoding(path: InputPath, encoding: str) -> UserError:
    return UserError(f"{path} is not {encoding.removesuffix('-sig')} text. {how_to_state(path, encoding)}")


def how_to_state(path: InputPath, encoding: str) -> str:
    is_typable = not re.search(r"[=\[']", mask_paths(path.name))
    key = path.name if is_typable else f"*{path.suffix}"
    mend = "Save it as UTF-8, or state" if encoding.startswith("utf-8") else "State"
    return (
        f"{mend} this file's encoding (utf-8, cp1252, utf-16, utf-16-le, ...) with "
        f"--set 'input.encodings.{key}=ENCODING'. input.encoding is for all tables and text files."
    )


def _is_utf8_beyond_ascii(chunks: Iterator[bytes]) -> bool:
    characters = 0
    try:
        for text in codecs.iterdecode(chunks, "utf-8"):
            characters += len(text) - len(text.encode("ascii", "ignore"))
            if characters >= CONVINCING_CHARACTERS:
                break
    except UnicodeDecodeError:
        return False
    return characters > 0
