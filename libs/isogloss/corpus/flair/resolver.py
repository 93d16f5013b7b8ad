"""Flair to country. Precision comes first: every word of a flair must be accounted for."""

import re
from dataclasses import dataclass, field
from functools import cache
from typing import Literal, NamedTuple

from isogloss.config.sections import is_country
from isogloss.corpus.flair.gazetteer import Gazetteer, Name, Place
from isogloss.corpus.flair.rules import WORLD, FlairRules, load_rules
from isogloss.corpus.flair.tokens import Token, tokens_of, words_of

SEVERAL_GROUPS = "names more than one group"
UNTRUSTED = "subreddit is not trusted"
AMBIGUOUS = "the place is ambiguous"
NO_PLACE = "no place named"
MAX_NAME_WORDS = 8
# A region after its country's code, as in DE-BY, or a flag, as in flag-de.
_CODED_CLASS = re.compile(r"([A-Z]{2})-[A-Z\d]{1,4}|flag[-_]([a-z]{2})(?:[-_]\w+)?")
Role = Literal["filler", "list", "move", "doubt"]


class Resolution(NamedTuple):
    group: str | None
    reason: str


@dataclass
class Reading:
    """A flair cut at each sign of a list or a move: "Paris, Texas" is one part, and "Paris / Texas" is two."""

    parts: list[list[Place]] = field(default_factory=lambda: [[]])
    moves: bool = False
    says_more: bool = False


def subreddit_key(name: str) -> str:
    return name.strip().casefold().removeprefix("/").removeprefix("r/")


class CountryResolver:
    def __init__(self, rules: FlairRules) -> None:
        self._scopes = {subreddit_key(name): scope.upper() for name, scope in rules.subreddits.items()}
        self._flags = {letters.upper(): code.upper() for letters, code in rules.flags.items()}
        self._gazetteer = Gazetteer(rules)
        self._classes: dict[str, dict[str, str]] = {}
        for subreddit, countries in rules.css_classes.items():
            listed = {name.casefold(): code.upper() for code, names in countries.items() for name in names}
            self._classes.setdefault(subreddit_key(subreddit), {}).update(listed)
        phrases: dict[Role, list[str]] = {"filler": rules.filler, "list": rules.lists, "move": rules.moves}
        self._roles = {words_of(phrase): role for role in phrases for phrase in phrases[role]}

    def resolve(self, flair: str, subreddit: str | None, css_class: str | None = None) -> Resolution:
        """With no subreddit, the flair is read in the scope of the whole world."""
        scope = WORLD.upper() if subreddit is None else self._scopes.get(subreddit_key(subreddit))
        if scope is None:
            return Resolution(None, UNTRUSTED)
        reading = self._read(tokens_of(flair))
        by_text = _judge(reading, scope)
        shown = {self._country_of_class(name, subreddit, scope) for name in (css_class or "").split()}
        return _with_classes(by_text, reading, {country for country in shown if country})

    def _country_of_class(self, name: str, subreddit: str | None, scope: str) -> str | None:
        listed = self._classes.get(subreddit_key(subreddit or ""), {})
        if name.casefold() in listed:
            return listed[name.casefold()]
        if coded := _CODED_CLASS.fullmatch(name):
            letters = (coded[1] or coded[2]).upper()
            # In a subreddit of the US, flag-ca may be California's.
            local = self._gazetteer.abbreviated(letters.lower())
            flag = None if letters != scope and local and scope in local.local else self._flag(letters)
            return flag.country if isinstance(flag, Place) else None
        # A subreddit with a list has codes of its own: in r/europe, ROMA is Romania. And "orange" is a colour.
        return None if listed else _judge(self._read(tokens_of(name)), WORLD.upper()).group

    def _read(self, tokens: list[Token]) -> Reading:
        reading, start, after_place = Reading(), 0, False
        while start < len(tokens):
            meaning, end = self._meaning(tokens, start, after_place)
            part = reading.parts[-1]
            if isinstance(meaning, Place):
                address = _address(part[-1], meaning, tokens[start]) if after_place else None
                if address:
                    part.pop()
                part.append(address or meaning)
            elif meaning == "doubt":
                reading.says_more = True
            elif meaning != "filler":
                reading.moves |= meaning == "move"
                # "-->" and ", now in" are one step each.
                if part or len(reading.parts) == 1:
                    reading.parts.append([])
            start, after_place = end, isinstance(meaning, Place)
        return reading

    def _meaning(self, tokens: list[Token], start: int, after_place: bool) -> tuple[Place | Role, int]:
        """What begins at `start`, and where it ends. The longest name wins, so that New England is not England."""
        token = tokens[start]
        if token.kind == "flag":
            return self._flag(token.text), start + 1
        if token.kind != "word":
            return token.kind, start + 1
        words = _run_of_words(tokens[start : start + MAX_NAME_WORDS])
        for length in range(len(words), 1, -1):
            if meaning := self._phrase(words[:length]):
                return meaning, start + length
        role, name = self._roles.get(words[:1]), self._gazetteer.named(words[:1])
        # "ME" and "HI" are states, while "me" and "hi" are words unless a place comes first.
        code = self._gazetteer.abbreviated(token.text) if token.capitals or (after_place and not name) else None
        # "IN" and "OR" are states only where they lead to nothing.
        following = tokens[start + 1 : start + 2]
        leads_on = any(after.kind == "flag" or (after.kind == "word" and not after.gap) for after in following)
        if role and not (code and code.holds and not leads_on and (token.capitals or token.gap == ",")):
            return role, start + 1
        return code or name or "doubt", start + 1

    def _phrase(self, words: Name) -> Place | Role | None:
        place = self._gazetteer.named(words)
        # Somewhere there is a district called North East, but the words are far more often a direction.
        if place and not place.likely and all(self._roles.get((word,)) == "filler" for word in words):
            place = None
        return self._roles.get(words) or place

    def _flag(self, letters: str) -> Place | Role:
        code = self._flags.get(letters, letters)
        if is_country(code):
            return Place(likely={code}, possible={code}, country=code)
        area = self._gazetteer.named((letters.casefold(),))
        return area if area and area.is_area else "doubt"


def _run_of_words(tokens: list[Token]) -> Name:
    """The leading words that could be one name."""
    words = [tokens[0].text]
    for token in tokens[1:]:
        if token.kind != "word" or token.gap not in ("", "-", ".", "_", "(", "'", "’"):
            break
        words.append(token.text)
    return tuple(words)


def _address(town: Place, region: Place, token: Token) -> Place | None:
    """One place for "London, Ontario", when the second name does hold a town of the first."""
    if token.gap not in ("", ",", "(", ".,"):
        return None
    countries = {division[:2] for division in town.within & region.holds}
    if region.country and not region.holds and (token.gap or token.kind == "flag"):
        countries = town.addressed & region.likely
    if not countries:
        return None
    # "Ontario, CA" is a city of California, and a province with its country's code.
    if region.country in town.likely and not region.likely:
        countries.add(str(region.country))
    return Place(likely=countries, local=countries, possible=countries)


def _country_of(part: list[Place], scope: str) -> str | None:
    countries = set.intersection(*(place.likely or place.possible for place in part))
    could_be_local = all(scope in place.possible for place in part)
    if could_be_local and any(scope in place.local for place in part):
        # "DE" is Delaware in r/AskAnAmerican, but "Berlin, DE" is still German.
        if scope in countries or all(scope in place.local for place in part):
            return scope
        return None
    # "London" in r/canada may well be the one in Ontario.
    if not any(place.likely for place in part) or (could_be_local and countries != {scope}):
        return None
    if len(countries) > 1 and scope == WORLD.upper():
        # Among countries, "Georgia" is the country.
        countries &= {place.country for place in part if place.likely}
    return min(countries) if len(countries) == 1 else None


def _judge(reading: Reading, scope: str) -> Resolution:
    parts = [part for part in reading.parts if part]
    places = [place for part in parts for place in part]
    if not places:
        return Resolution(None, NO_PLACE)
    answers = [_country_of(part, scope) for part in parts]
    countries = {answer for answer in answers if answer}
    sure = [place.possible for place in places if place.likely]
    if len(countries) > 1 or (sure and not set.intersection(*sure)):
        return Resolution(None, SEVERAL_GROUPS)
    if reading.moves and not reading.parts[0]:
        return Resolution(None, "tells only of residence")
    if reading.says_more or len(parts) < len(reading.parts):
        return Resolution(None, "says more than a place")
    if not countries:
        return Resolution(None, AMBIGUOUS)
    (country,) = countries
    unsettled = [place for part, answer in zip(parts, answers, strict=True) if not answer for place in part]
    if not all(_agrees(place, country, reading.moves) for place in unsettled) or _may_be_abroad(parts, country):
        return Resolution(None, AMBIGUOUS)
    by_scope = country == scope and all(place.likely != {country} for place in places)
    return Resolution(country, "a place in the subreddit's country" if by_scope else "names one country")


def _with_classes(by_text: Resolution, reading: Reading, countries: set[str]) -> Resolution:
    """A CSS class shows a flag beside the text. It decides only what the text leaves open."""
    if not countries or countries == {by_text.group}:
        return by_text
    if by_text.group or len(countries) > 1:
        return Resolution(None, SEVERAL_GROUPS)
    (country,) = countries
    fits = all(country in place.possible for part in reading.parts for place in part)
    is_open = by_text.reason == NO_PLACE or (by_text.reason == AMBIGUOUS and not reading.moves)
    return Resolution(country, "its CSS class names one country") if is_open and fits else by_text


def _agrees(place: Place, country: str, moves: bool) -> bool:
    """A vague part adds nothing to "England / Europe", but it is the origin in "EU -> UK"."""
    return place.possible == {country} or (place.is_area and country in place.possible and not moves)


def _may_be_abroad(parts: list[list[Place]], country: str) -> bool:
    """Beside a state, "CA" is another state. Beside a whole country, as in "CA -> USA", it may be Canada."""
    alone = [part[0] for part in parts if len(part) == 1]
    whole = any(place.country == country for place in alone)
    return whole and any(place.country not in (None, country) for place in alone)


@cache
def country_resolver(extra_file: str | None) -> CountryResolver:
    return CountryResolver(load_rules(extra_file))
