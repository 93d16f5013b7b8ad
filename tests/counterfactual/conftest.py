from functools import cache

import pytest

from isogloss.config.loading import load_settings
from isogloss.counterfactual import catalog
from isogloss.counterfactual.methods import polyjuice_stand_in
from isogloss.counterfactual.resources.tools import Tools
from isogloss.counterfactual.search import carry_out, plan
from reviews import TEXTS, sentiment
from support import CPU_FP32, WORDNET
from tiny_models import tiny_bert, tiny_gpt2


@pytest.fixture(scope="session")
def tools(tmp_path_factory):
    """Only the masked model is a real one."""
    bert = tiny_bert(tmp_path_factory.mktemp("bert"), TEXTS)
    gpt2 = tiny_gpt2(tmp_path_factory.mktemp("gpt2"), TEXTS)
    chosen = {"encoder": bert, "transformer": bert, "fluency_model": gpt2, "wordnet": WORDNET}
    chosen |= {"stand_in_steps": 100, "vae_steps": 40, "gan_steps": 60}
    settings = load_settings(overrides=[f"counterfactuals.{key}={value}" for key, value in chosen.items()])
    return Tools(settings.counterfactuals, CPU_FP32, 0)


@pytest.fixture(scope="session")
def trained(tools, tmp_path_factory):
    @cache
    def folder(name):
        if not catalog.METHODS[name].trained_for:
            return None
        made = tmp_path_factory.mktemp(name)
        with pytest.MonkeyPatch.context() as patch:
            # The tiny model starts from nothing.
            patch.setattr(polyjuice_stand_in, "LEARNING_RATE", 1e-2)
            catalog.module_of(name).train(TEXTS, sentiment, tools, made)
        return made

    return folder


@pytest.fixture(scope="session")
def search(tools, trained):
    method = cache(lambda name: catalog.load_method(name, tools, trained(name)))
    planned = cache(lambda name, text, turn: plan(method(name), text, 0, 120))

    def run(name, text, predict, queries=2000, turn=0):
        return carry_out(planned(name, text, turn), predict, queries, 120)

    return run
