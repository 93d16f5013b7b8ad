"""Which languages can be studied, and which one a text is in."""

import re

import pycld2
import pycountry

# They put no spaces between words.
UNSPACED = ("zh", "ja", "th", "lo", "km", "my", "bo", "dz")
# Each counts as the others, since dropping one would erase a dialect's evidence. The detector has some older codes.
KINDRED = [
    {"en", "sco"},
    {"no", "nb", "nn"},
    {"bs", "hr", "sr"},
    {"id", "ms"},
    {"he", "iw"},
    {"jv", "jw"},
    {"fil", "tl"},
]
_CODES = {name: code for name, code in pycld2.LANGUAGES if name in pycld2.DETECTED_LANGUAGES}


def iso_code(given: str) -> str:
    """From a code of two or three letters, with or without a region, or from a name in English."""
    bare = re.split("[-_]", given.strip())[0].lower()
    # The detector's names are the everyday ones: "Greek" is "Modern Greek (1453-)" to ISO.
    find, everyday = pycountry.languages.get, _CODES.get(given.strip().upper(), "")
    entry = find(alpha_2=bare) or find(alpha_3=bare) or find(bibliographic=bare) or find(name=given.strip())
    entry = entry or find(alpha_2=everyday)
    if not entry:
        raise ValueError("give an ISO code such as en, es or pt")
    code = getattr(entry, "alpha_2", entry.alpha_3)
    if code in UNSPACED:
        raise ValueError(f"{entry.name} is written without spaces, and isogloss cannot cut it into words")
    if kindred(code).isdisjoint(_CODES.values()):
        raise ValueError(f"isogloss cannot tell {entry.name} from other languages; name the nearest standard one")
    return code


def name_of(code: str) -> str:
    return next(filter(None, (pycountry.languages.get(**{key: code}) for key in ("alpha_2", "alpha_3")))).name


def kindred(code: str) -> set[str]:
    return next((codes for codes in KINDRED if code in codes), {code})


def detected(text: str) -> tuple[str, str] | None:
    """The language's name and code, if the detector is sure."""
    is_reliable, _, ((name, code, *_), *_) = pycld2.detect(text, isPlainText=True)
    return (name.title(), code) if is_reliable and name != "Unknown" else None
