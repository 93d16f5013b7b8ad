"""The methods by name, and what each needs. Importing this loads no model library."""

import importlib
import os
import shutil
from dataclasses import dataclass
from pathlib import Path
from types import ModuleType
from typing import TYPE_CHECKING, Literal

from isogloss.config.counterfactuals import Counterfactuals
from isogloss.counterfactual.black_box.queries import Clock, NoCounterfactual
from isogloss.counterfactual.search import Method, Search
from isogloss.counterfactual.text import Text
from isogloss.errors import UserError
from isogloss.languages import ENGLISH
from isogloss.models.hub import model_folder, sampler_folder
from isogloss.phrases.locate import fetch_parser

if TYPE_CHECKING:
    from isogloss.counterfactual.resources.tools import Tools

STAND_IN = "polyjuice-stand-in"
# No method, but the edits that come with a data set.
PEOPLE = "people"
TRAINED_BLACK_BOXES = ("forest", "mlp", "distilbert")
MODEL_SETTINGS = (
    "encoder",
    "masked_model",
    "fluency_model",
    "polyjuice",
    "transformer",
    "judging_model",
    "judging_encoder",
    "label_judge",
    "grammar_judge",
)


@dataclass(frozen=True)
class Kind:
    # The keys of `counterfactuals` that shape its results.
    settings: tuple[str, ...] = ()
    parses: bool = False
    # What it is trained once for.
    trained_for: Literal["job", "dataset", "black box"] | None = None
    # Raise this when new code gives other results, so that workspaces are brought up to date.
    revision: int = 1
    is_english_only: bool = False


METHODS = {
    "sedc": Kind(),
    "growing-net": Kind(("wordnet",), parses=True, revision=2, is_english_only=True),
    "growing-language": Kind(("encoder",), parses=True, is_english_only=True),
    "polyjuice": Kind(("polyjuice", "fluency_model"), parses=True, is_english_only=True),
    STAND_IN: Kind(("fluency_model", "stand_in_steps"), parses=True, trained_for="job", is_english_only=True),
    "xspells": Kind(("vae_steps",), trained_for="dataset"),
    "cfgan": Kind(("encoder", "gan_steps"), trained_for="black box"),
    "guided": Kind(("masked_model", "fluency_model", "encoder", "wordnet"), parses=True, revision=2),
    "guided-smallest": Kind(("masked_model", "fluency_model", "wordnet")),
    "pwws": Kind(("textattack_python",), is_english_only=True),
    PEOPLE: Kind(),
}


def method_name(typed: str) -> str:
    if (name := typed.strip().lower().replace("_", "-")) not in METHODS:
        raise UserError(f"There is no method '{typed}'. The methods are: {', '.join(METHODS)}.")
    return name


def module_of(method: str) -> ModuleType:
    return importlib.import_module(f"{__package__}.methods.{method.replace('-', '_')}")


def load_method(name: str, tools: "Tools", trained: Path | None) -> Method:
    method = module_of(name).load(tools, trained)

    def in_english(text: Text, seed: int, clock: Clock) -> Search:
        if text.language != ENGLISH:
            raise NoCounterfactual(
                f"{name} writes English, and the text is in '{text.language}'. Use the method guided"
            )
        return method(text, seed, clock)

    return in_english if METHODS[name].is_english_only else method


def fetch(keys: tuple[str, ...], settings: Counterfactuals) -> dict[str, Path]:
    """Download the models that these settings name. Gives each one's folder."""
    names = {key: getattr(settings, key) for key in keys if key in MODEL_SETTINGS and getattr(settings, key)}
    return {
        name: Path(sampler_folder(name, f"counterfactuals.{key}") if key == "masked_model" else model_folder(name))
        for key, name in names.items()
    }


def fetch_for(method: str, settings: Counterfactuals) -> dict[str, Path]:
    """All that a method reads besides its training."""
    kind = METHODS[method]
    if method == "pwws" and not shutil.which(os.path.expanduser(settings.textattack_python or "")):
        raise UserError("pwws needs TextAttack. Set counterfactuals.textattack_python to a Python that has it.")
    try:
        folders = fetch(kind.settings, settings) | (fetch_parser("bundled") if kind.parses else {})
    except UserError as error:
        raise UserError(f"{error} {STAND_IN} needs no such model." if method == "polyjuice" else str(error)) from error
    if method == "polyjuice" and (folders[settings.polyjuice] / STAND_IN).exists():
        raise UserError(f"{settings.polyjuice} holds a stand-in, whose rows must say so. Use the method {STAND_IN}.")
    if "wordnet" in kind.settings:
        from isogloss.counterfactual.resources.wordnet import WORDNET, wordnet_folder

        folder = wordnet_folder(settings.wordnet, fetch=method == "growing-net")
        folders |= {WORDNET: folder} if folder else {}
    return folders
