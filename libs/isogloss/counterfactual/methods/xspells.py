"""xSPELLS (Lampridis et al. 2022): neighbours in an autoencoder's space, sorted by a decision tree."""

from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path

import numpy as np
import torch
from sklearn.tree import DecisionTreeClassifier

from isogloss.counterfactual.black_box.answers import Predict
from isogloss.counterfactual.black_box.queries import BlackBox, Clock
from isogloss.counterfactual.methods.vae import END, Autoencoder, train_autoencoder
from isogloss.counterfactual.resources.tools import Tools
from isogloss.counterfactual.search import Method, Search
from isogloss.counterfactual.text import Text
from isogloss.models.batching import pad

NEIGHBOURS = 200
# The noise's standard deviations, spread evenly. They double in each further round.
NOISE = (0.25, 4.0)
MAX_ROUNDS = 5
MIN_LEAF_SHARE = 0.0025


def train(texts: Sequence[str], predict: Predict | None, tools: Tools, folder: Path) -> None:
    train_autoencoder(texts, tools, folder)


def load(tools: Tools, trained: Path | None) -> Method:
    assert trained
    model, device = Autoencoder.load(trained).to(tools.hardware.device), tools.hardware.device

    @torch.inference_mode()
    def method(text: Text, seed: int, clock: Clock) -> Search:
        centre = model.encode(*pad([model.ids(text.original)], END, device))[0]
        generator, found = torch.Generator().manual_seed(seed), dict[str, np.ndarray]()
        for attempt in range(MAX_ROUNDS):
            if (wanted := NEIGHBOURS - len(found)) <= 0:
                break
            clock.check()
            spreads = torch.linspace(*NOISE, max(wanted, 20))[:, None] * 2**attempt
            shifts = spreads * torch.randn(len(spreads), centre.shape[1], generator=generator)
            for decoding, shift in zip(model.decode(centre + shifts.to(device)), shifts.numpy(), strict=True):
                found.setdefault(decoding, shift)
        return partial(_search, list(found)[:NEIGHBOURS], np.array(list(found.values())[:NEIGHBOURS]), seed)

    return method


def _search(decodings: list[str], shifts: np.ndarray, seed: int, box: BlackBox) -> Iterator[str]:
    flips, distances = box.flip_margins(decodings) > 0, np.linalg.norm(shifts, axis=1)
    tree = DecisionTreeClassifier(min_weight_fraction_leaf=MIN_LEAF_SHARE, class_weight="balanced", random_state=seed)
    tree.fit(shifts, flips, sample_weight=np.exp(-((distances / np.median(distances)) ** 2) / 2))
    if (chosen := (tree.predict(shifts) & flips).nonzero()[0]).size:
        yield decodings[chosen[distances[chosen].argmin()]]
