"""All that is particular to a language. English has rules of its own, and the others have what libraries know."""

from functools import cache

from isogloss.languages.english import English
from isogloss.languages.language import Language

ENGLISH = "en"


@cache
def language_of(code: str) -> Language:
    return English(code) if code == ENGLISH else Language(code)
