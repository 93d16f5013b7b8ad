"""A profile or a file, its `extends` chain and `--set` overrides, merged into checked settings."""

import difflib
from collections.abc import Sequence
from importlib import resources
from pathlib import Path
from typing import Any, get_args

import yaml
from pydantic import ValidationError

from isogloss.config.sections import Settings
from isogloss.errors import UserError

CONF = Path(str(resources.files("isogloss.conf")))
PROFILES = ("laptop", "paper", "demo")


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
    merged = _merge(_merge(_read_chain(config, Path(), ()), remembered or {}), _parse_overrides(overrides))
    try:
        return Settings.model_validate(merged)
    except ValidationError as error:
        raise UserError(_explain(error.errors()[0])) from None


def store_settings(config: str | None, overrides: Sequence[str]) -> Settings:
    """Enough to reach a workspace. The other overrides may make sense only over the settings that it remembers."""
    usable = [given for given in overrides if config or given.lstrip().startswith("spark")]
    return load_settings(config or "laptop", usable)


def _read_chain(name: str, folder: Path, seen: tuple[Path, ...]) -> dict[str, Any]:
    name = name.lower() if name.lower() in PROFILES else name
    path = CONF / f"{name}.yaml" if name in PROFILES else (folder / name).resolve()
    if not path.is_file():
        raise UserError(f"'{name}' is neither a settings file nor a profile ({', '.join(PROFILES)}).")
    if path in seen:
        raise UserError(f"{path} extends itself. Remove the loop from 'extends'.")
    content = read_yaml(path)
    if name == "laptop":
        return _merge({}, content)
    parent = _read_chain(str(content.pop("extends", "laptop")), path.parent, (*seen, path))
    return _merge(parent, content)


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
