"""Where a parser's files are. Importing this loads no model library."""

import json
from pathlib import Path

from isogloss.errors import UserError
from isogloss.models.hub import model_folder, proxy_advice, shipped_folder

BUNDLED = Path(__file__).parent / "bundled"
HEAD_WEIGHTS = "head.safetensors"
BENEPAR_WEIGHTS = "benepar_model.bin"


def parser_folder(name: str) -> Path:
    """The folder of `bundled`, of a path, or of one of benepar's models, which is downloaded once."""
    if name == "bundled":
        return BUNDLED
    if shipped := shipped_folder(name):
        return shipped
    if name.startswith("benepar_") and not Path(name).exists():
        return _published_folder(name)
    if not any((Path(name) / weights).is_file() for weights in (HEAD_WEIGHTS, BENEPAR_WEIGHTS)):
        raise UserError(
            f"The parser '{name}' is not a folder with {BENEPAR_WEIGHTS} or {HEAD_WEIGHTS}. "
            "Use 'bundled', 'benepar_en3' or such a folder."
        )
    return Path(name)


def _published_folder(name: str) -> Path:
    from benepar.integrations.downloader import download, locate_model

    try:
        return Path(locate_model(name))
    except LookupError:
        if not download(name, quiet=True):
            raise UserError(
                f"The parser '{name}' could not be downloaded. "
                f"Set phrases.parser to a folder that holds it, or to 'bundled'.{proxy_advice()}"
            ) from None
        return Path(locate_model(name))


def fetch_parser(name: str) -> dict[str, Path]:
    """Download whatever the parser lacks. Gives the folder of each of its parts that the package does not carry."""
    folder = parser_folder(name)
    parts = {} if folder == BUNDLED else {name: folder}
    if (folder / HEAD_WEIGHTS).is_file():
        config = json.loads((folder / "config.json").read_text(encoding="utf-8"))
        encoder = config["benepar"]["hparams"]["pretrained_model"]
        parts[encoder] = Path(model_folder(encoder))
    return parts
