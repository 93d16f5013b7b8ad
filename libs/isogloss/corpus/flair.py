"""Flair to country. Precision comes first: every word of a flair must be accounted for."""

import re
from functools import cache
from pathlib import Path
from typing import NamedTuple

import pycountry
from pydantic import Field, ValidationError

from isogloss.config import CONF, Section, read_yaml
from isogloss.corpus.gazetteer import Place, build_gazetteer, words_of
from isogloss.errors import UserError

SHIPPED_RULES = CONF / "flair.yaml"
WORLD = "world"
SEVERAL_GROUPS = "names more than one group"
UNTRUSTED = "subreddit is not trusted"
MAX_NAME_WORDS = 8
_FLAG = re.compile(
    r":flag[-_]([a-z]{2})(?:[-_]\w+)?:|([\U0001F1E6-\U0001F1FF]{2})|\U0001F3F4([\U000E0061-\U000E007A]{2})",
    re.I,
)
_MOVE = re.compile(r"->|=>|[>→➡⇒✈]")


class Resolution(NamedTuple):
    group: str | None
    reason: str


class FlairRules(Section):
    subreddits: dict[str, str] = Field(default={})
    filler: list[str] = Field(default=[])
    ambiguous: list[str] = Field(default=[])
    names: dict[str, list[str]] = Field(default={})


def load_rules(extra_file: str | None) -> FlairRules:
    """The shipped rules, with the user's own added."""
    base = FlairRules.model_validate(read_yaml(SHIPPED_RULES))
    try:
        extra = FlairRules.model_validate(read_yaml(Path(extra_file)) if extra_file else {})
    except ValidationError as error:
        problem = error.errors()[0]
        raise UserError(f"In {extra_file}, '{problem['loc'][0]}' is wrong: {problem['msg']}.") from None
    for code in {*extra.names, *extra.subreddits.values()} - {WORLD}:
        if not pycountry.countries.get(alpha_2=code):
            raise UserError(f"In {extra_file}, '{code}' is not an ISO country code such as US or GB.")
    return FlairRules(
        subreddits=base.subreddits | extra.subreddits,
        filler=base.filler + extra.filler,
        ambiguous=base.ambiguous + extra.ambiguous,
        names={code: base.names.get(code, []) + extra.names.get(code, []) for code in base.names | extra.names},
    )


def subreddit_key(name: str) -> str:
    return name.strip().casefold().removeprefix("/").removeprefix("r/")


class CountryResolver:
    def __init__(self, rules: FlairRules) -> None:
        self._scopes = {subreddit_key(name): scope.upper() for name, scope in rules.subreddits.items()}
        self._filler = {word for phrase in rules.filler for word in words_of(phrase)}
        self._places = build_gazetteer(rules.names, rules.ambiguous)

    def resolve(self, flair: str, subreddit: str | None) -> Resolution:
        """With no subreddit, the flair is read in the scope of the whole world."""
        scope = WORLD if subreddit is None else self._scopes.get(subreddit_key(subreddit))
        if scope is None:
            return Resolution(None, UNTRUSTED)
        words = words_of(_FLAG.sub(" ", flair))
        places, other_words = self._find_places(words)
        places += _flags(flair)
        if not places:
            return Resolution(None, "no place named")
        shared = frozenset.intersection(*(place.possible for place in places))
        sure = [place.possible for place in places if place.likely]
        if sure and not frozenset.intersection(*sure):
            return Resolution(None, SEVERAL_GROUPS)
        if other_words or words[:1] == ("and",) or _MOVE.search(flair):
            return Resolution(None, "says more than a place")
        # "ME" and "HI" are states, while "me" and "hi" are just words.
        deliberate = flair.isupper() or any(len(word) > 3 for word in words)
        if deliberate and scope in shared and any(scope in place.state_of for place in places):
            return Resolution(scope, "a state of the subreddit's country")
        countries = shared & frozenset().union(*(place.likely for place in places))
        if len(places) == 1 and len(countries) > 1:
            # "Georgia": among countries the country is meant, and within a scope the local place.
            local = countries & {scope}
            countries = local or (countries - places[0].state_of if places[0].state_of else countries)
        # "London" in r/canada may well be the one in Ontario.
        if len(countries) == 1 and (scope in countries or scope not in shared):
            return Resolution(min(countries), "names one country")
        return Resolution(None, "the place is ambiguous")

    def _find_places(self, words: tuple[str, ...]) -> tuple[list[Place], int]:
        """Longest names first, so that New England is not England. Also counts the words left over."""
        places, other_words, start = [], 0, 0
        while start < len(words):
            ends = range(min(start + MAX_NAME_WORDS, len(words)), start, -1)
            end = next((end for end in ends if words[start:end] in self._places), start + 1)
            name = words[start:end]
            if not set(name) <= self._filler:
                # "in" is Indiana only at the end; elsewhere it tells of residence.
                if name in self._places and (name != ("in",) or (start and end == len(words))):
                    places.append(self._places[name])
                else:
                    other_words += 1
            start = end
        return places, other_words


def _flags(flair: str) -> list[Place]:
    places = []
    for code, emoji, tags in _FLAG.findall(flair):
        letters = code or "".join(chr(ord(c) - (0x1F1A5 if emoji else 0xE0000)) for c in emoji or tags)
        if country := pycountry.countries.get(alpha_2=letters):
            codes = frozenset({country.alpha_2})
            places.append(Place(codes, codes, frozenset()))
    return places


@cache
def country_resolver(extra_file: str | None) -> CountryResolver:
    return CountryResolver(load_rules(extra_file))
