"""The flair rules of `conf/flair.yaml`, and a user's additions to them."""

from pathlib import Path

from pydantic import Field, ValidationError

from isogloss.config.loading import CONF, read_yaml
from isogloss.config.section import Section
from isogloss.config.sections import is_country
from isogloss.corpus.flair.tokens import words_of
from isogloss.errors import UserError
from isogloss.models.hub import shipped_folder

SHIPPED_RULES = CONF / "flair.yaml"
WORLD = "world"


class FlairRules(Section):
    subreddits: dict[str, str] = Field(default={})
    filler: list[str] = Field(default=[])
    lists: list[str] = Field(default=[])
    moves: list[str] = Field(default=[])
    ambiguous: list[str] = Field(default=[])
    areas: dict[str, list[str]] = Field(default={})
    flags: dict[str, str] = Field(default={})
    css_classes: dict[str, dict[str, list[str]]] = Field(default={})
    regions_of: list[str] = Field(default=[])
    abbreviations: dict[str, list[str]] = Field(default={})
    names: dict[str, list[str]] = Field(default={})


def load_rules(extra_file: str | None) -> FlairRules:
    """The shipped rules, with the user's own added. Where both hold a name, the user's meaning wins."""
    base = _read(SHIPPED_RULES)
    if not extra_file:
        return base
    shipped = shipped_folder(extra_file)
    extra = _read(shipped / Path(extra_file).name if shipped else Path(extra_file))
    claimed = {words_of(name) for names in extra.names.values() for name in names}

    def unclaimed(names: list[str]) -> list[str]:
        return [name for name in names if words_of(name) not in claimed]

    return FlairRules(
        subreddits=base.subreddits | extra.subreddits,
        filler=unclaimed(base.filler) + extra.filler,
        lists=base.lists + extra.lists,
        moves=base.moves + extra.moves,
        ambiguous=unclaimed(base.ambiguous) + extra.ambiguous,
        areas={name: base.areas[name] for name in unclaimed(list(base.areas))} | extra.areas,
        flags=base.flags | extra.flags,
        css_classes={
            name: _joined(base.css_classes.get(name, {}), extra.css_classes.get(name, {}))
            for name in base.css_classes | extra.css_classes
        },
        regions_of=base.regions_of + extra.regions_of,
        abbreviations=_joined(base.abbreviations, extra.abbreviations),
        names=_joined({code: unclaimed(names) for code, names in base.names.items()}, extra.names),
    )


def _joined(base: dict[str, list[str]], extra: dict[str, list[str]]) -> dict[str, list[str]]:
    return {code: base.get(code, []) + extra.get(code, []) for code in base | extra}


def _read(path: Path) -> FlairRules:
    try:
        rules = FlairRules.model_validate(read_yaml(path))
    except ValidationError as error:
        problem = error.errors()[0]
        raise UserError(f"In {path}, '{problem['loc'][0]}' is wrong: {problem['msg']}.") from None
    scopes = [scope for scope in rules.subreddits.values() if scope.casefold() != WORLD]
    members = [code for codes in (*rules.areas.values(), *rules.css_classes.values()) for code in codes]
    for code in (*scopes, *members, *rules.flags.values(), *rules.regions_of, *rules.abbreviations, *rules.names):
        if not is_country(code):
            raise UserError(f"In {path}, '{code}' is not an ISO country code such as US or GB.")
    return rules
