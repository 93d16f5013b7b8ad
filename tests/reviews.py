"""The generated reviews, and black boxes for them."""

import numpy as np

from isogloss.config.counterfactuals import DataSet
from isogloss.config.loading import load_settings
from isogloss.counterfactual.data.datasets import load_split
from isogloss.counterfactual.text import tokens

SPLIT = load_split("generated", DataSet(path=None), load_settings())
TEXTS = [text for text, _ in SPLIT.train]
WEIGHTS = dict.fromkeys(["great", "lovely", "excellent", "wonderful", "good", "perfect"], 2.0)
WEIGHTS |= dict.fromkeys(["awful", "dull", "terrible", "poor", "bad", "boring"], -2.0)


def linear(weights, bias):
    def predict(texts):
        return 1 / (1 + np.exp(-np.clip([bias + sum(weights.get(w, 0) for w in tokens(t)) for t in texts], -30, 30)))

    return predict


sentiment = linear(WEIGHTS, -0.5)
