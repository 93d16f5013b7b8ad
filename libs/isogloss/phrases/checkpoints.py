"""Parser folders: benepar's own format, and a head alone over a frozen hub encoder."""

import json
from pathlib import Path
from typing import Any

import torch
from safetensors.torch import load_file, save_file
from transformers import AutoConfig, AutoModel

from isogloss.errors import UserError
from isogloss.models.hub import model_folder
from isogloss.phrases.benepar_adapter import build_chart_parser
from isogloss.phrases.locate import BENEPAR_WEIGHTS, HEAD_WEIGHTS

ENCODER_PREFIX = "pretrained_model."


def head_over_frozen_encoder(config: dict[str, Any]) -> Any:
    folder = model_folder(config["benepar"]["hparams"]["pretrained_model"])
    encoder = AutoModel.from_pretrained(folder, num_hidden_layers=config["encoder_layers"])
    return build_chart_parser(config["benepar"], encoder.requires_grad_(False), folder)


def load_chart_parser(folder: Path) -> Any:
    config = json.loads((folder / "config.json").read_text(encoding="utf-8"))
    if (folder / HEAD_WEIGHTS).is_file():
        parser = head_over_frozen_encoder(config)
        encoder = parser.pretrained_model.state_dict(prefix=ENCODER_PREFIX)
        weights = encoder | load_file(folder / HEAD_WEIGHTS)
    else:
        encoder = AutoModel.from_config(AutoConfig.from_pretrained(folder))
        parser = build_chart_parser(config["benepar"], encoder, str(folder))
        weights = torch.load(folder / BENEPAR_WEIGHTS, map_location="cpu", weights_only=True)
        # transformers 4 stored this constant among the weights of BERT-style encoders.
        weights.pop(f"{ENCODER_PREFIX}embeddings.position_ids", None)
    parser.load_state_dict(weights)
    return parser.eval()


def check_may_save(folder: Path) -> None:
    """Saving replaces config.json, which anywhere but beside a head is someone else's."""
    if not folder.exists() or (folder / HEAD_WEIGHTS).is_file():
        return
    if not folder.is_dir() or any(folder.iterdir()):
        raise UserError(
            f"{folder} is neither an empty folder nor one that train-parser wrote. Give --out a new folder."
        )


def save_head(parser: Any, config: dict[str, Any], folder: Path) -> None:
    head = {
        name: weight.to("cpu", torch.float16).contiguous()
        for name, weight in parser.state_dict().items()
        if not name.startswith(ENCODER_PREFIX)
    }
    folder.mkdir(parents=True, exist_ok=True)
    save_file(head, folder / HEAD_WEIGHTS)
    (folder / "config.json").write_text(json.dumps(config, indent=1) + "\n", encoding="utf-8")
