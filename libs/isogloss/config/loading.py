"""A profile or a file, its `extends` chain and `--set` overrides, merged into checked settings."""

import difflib
from collections.abc import Iterator, Sequence
from functools import reduce
from importlib import resources
from operator import itemgetter
from pathlib import Path
from typing import Any, get_args

import yaml
from pydantic import ValidationError

from isogloss.config.sections import Settings
from isogloss.errors import UserError
from isogloss.languages import ENGLISH

CONF = Path(str(resources.files("isogloss.conf")))
PROFILES = ("laptop", "paper", "demo")
OTHER_LANGUAGES = "other_languages"


def read_yaml(path: Path) -> dict[str, Any]:
    """A mapping whose scalars are all strings, so that NO stays Norway. pydantic gives them their types."""
    try:
        content = yaml.load(path.read_bytes(), yaml.BaseLoader) or {}
    except OSError as error:
        raise UserError(f"Cannot read {path}: {error.strerror}. Check the path.") from None
    except (yaml.YAMLError, RecursionError) as error:
        raise UserError(f"{path} is not valid YAML: {error}") from None
    if not isinstance(content, dict):
        raise UserError(f"{path} must hold 'key: value' lines.")
    return content


def load_settings(
    config: str = "laptop", overrides: Sequence[str] = (), remembered: dict[str, Any] | None = None
) -> Settings:
    """What a workspace has `remembered` stands over the profile or file, and under the overrides."""
    changes, chain = _parse_overrides(overrides), list(_read_chain(config, Path(), ()))

    def merged(is_english: bool, own: dict[str, Any]) -> Settings:
        try:
            return Settings.model_validate(reduce(_merge, [_for_language(chain, is_english), own, changes]))
        except ValidationError as error:
            raise UserError(_explain(error.errors()[0])) from None

    settings = merged(True, remembered or {})
    is_english, was_english = settings.language == ENGLISH, (remembered or {}).get("language", ENGLISH) == ENGLISH
    if remembered and is_english != was_english:
        return merged(is_english, _without_defaults(remembered, was_english))
    return settings if is_english else merged(False, remembered or {})


def _for_language(chain: list[dict[str, Any]], is_english: bool) -> dict[str, Any]:
    merged: dict[str, Any] = {}
    for content in chain:
        merged = _merge(merged, {key: value for key, value in content.items() if key != OTHER_LANGUAGES})
        if not is_english and isinstance(others := content.get(OTHER_LANGUAGES), dict):
            merged = _merge(merged, others)
    return merged


def _without_defaults(remembered: dict[str, Any], was_english: bool) -> dict[str, Any]:
    """Models that a profile chose for the old language give way to the new one's. The user's own choices stay."""

    def standing(profile: str) -> tuple[float, dict[str, Any]]:
        """The share of the profile's choices that the workspace has, and what takes their place."""
        chain = list(_read_chain(profile, Path(), ()))
        old, new = (_for_language(chain, is_english) for is_english in (was_english, not was_english))
        chosen = {
            (name, key) for content in chain for name, own in content.get(OTHER_LANGUAGES, {}).items() for key in own
        }
        kept = [(name, key) for name, key in chosen if remembered.get(name, {}).get(key) == old[name][key]]
        return len(kept) / len(chosen), reduce(_merge, ({name: {key: new[name][key]}} for name, key in kept), {})

    return _merge(remembered, max(map(standing, PROFILES), key=itemgetter(0))[1])


def store_settings(config: str | None, overrides: Sequence[str]) -> Settings:
    """Enough to reach a workspace. The other overrides may make sense only over the settings that it remembers."""
    usable = [given for given in overrides if config or given.lstrip().startswith("spark")]
    return load_settings(config or "laptop", usable)


def _read_chain(name: str, folder: Path, seen: tuple[Path, ...]) -> Iterator[dict[str, Any]]:
    """From the default profile on."""
    name = name.lower() if name.lower() in PROFILES else name
    path = CONF / f"{name}.yaml" if name in PROFILES else (folder / name).resolve()
    if not path.is_file():
        raise UserError(f"'{name}' is neither a settings file nor a profile ({', '.join(PROFILES)}).")
    if path in seen:
        raise UserError(f"{path} extends itself. Remove the loop from 'extends'.")
    content = read_yaml(path)
    if name != "laptop":
        yield from _read_chain(str(content.pop("extends", "laptop")), path.parent, (*seen, path))
    yield content


def _parse_overrides(overrides: Sequence[str]) -> dict[str, Any]:
    parsed: dict[str, Any] = {}
    for override in overrides:
        key, equals, text = (part.strip() for part in override.partition("="))
        if not (key and equals):
            raise UserError(f"--set needs key=value, not '{override}'.")
        try:
            value = yaml.load(text, yaml.BaseLoader) if text.startswith(("[", "{")) else text
        except yaml.YAMLError as error:
            raise UserError(f"The value of --set {key} is not valid YAML: {error}") from None
        node = parsed
        *sections, last = ["spark", key] if key.startswith("spark.") else key.split(".")
        for section in sections:
            if not isinstance(node := node.setdefault(section, {}), dict):
                raise UserError(f"--set gives '{section}' both a value and keys. Remove one.")
        node[last] = value
    return parsed


def _merge(base: dict[str, Any], changes: dict[str, Any]) -> dict[str, Any]:
    merged = dict(base)
    if "values" in changes:
        # A side with new members must not keep the old side's name.
        merged.pop("name", None)
    if "by" in merged and changes.get("by", merged["by"]) != merged["by"]:
        # These belong to the old way of grouping.
        merged |= {"column": None, "subreddits": []}
    for key, value in changes.items():
        inherited = merged.get(key)
        if isinstance(value, dict):
            merged[key] = _merge(inherited if isinstance(inherited, dict) else {}, value)
        elif value != "" or not isinstance(inherited, dict):
            merged[key] = None if value in ("null", "~", "") else value
    return merged


def _explain(problem: Any) -> str:
    key = ".".join(map(str, problem["loc"]))
    if problem["type"] != "extra_forbidden":
        given = f" (it is '{problem['input']}')" if isinstance(problem["input"], str) else ""
        return f"Setting '{key}': {problem['msg'].removeprefix('Value error, ')}{given}."
    section: Any = Settings
    for name in problem["loc"][:-1]:
        # Below a mapping of names, the next key is the user's own.
        section = get_args(section)[1] if get_args(section) else section.model_fields[name].annotation
    known = list(section.model_fields)
    close = difflib.get_close_matches(str(problem["loc"][-1]), known, n=1)
    mend = f"Did you mean '{close[0]}'?" if close else f"The keys there are: {', '.join(known)}."
    return f"Unknown setting '{key}'. {mend}"
