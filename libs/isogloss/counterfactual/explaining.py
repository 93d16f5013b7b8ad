"""Counterfactuals for any classifier, with no Spark."""

from collections.abc import Sequence
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from isogloss.config.loading import load_settings
from isogloss.config.sections import Settings
from isogloss.counterfactual import catalog
from isogloss.counterfactual.black_box.loading import Transformer, load_classifier
from isogloss.counterfactual.black_box.patience import Caller
from isogloss.counterfactual.black_box.queries import BlackBoxFailure
from isogloss.counterfactual.data.datasets import without
from isogloss.counterfactual.resources.tools import Tools
from isogloss.counterfactual.resources.vocabulary import language_of_text
from isogloss.counterfactual.search import Explanation, carry_out, plan
from isogloss.errors import UserError
from isogloss.models.device import choose_hardware
from isogloss.progress import log


class Explainer:
    """Loads or trains a method once, for many texts."""

    def __init__(
        self,
        model: Any,
        method: str = "guided",
        training_texts: Sequence[str] = (),
        settings: Settings | None = None,
    ) -> None:
        self.method, self._settings = catalog.method_name(method), settings or load_settings()
        if self.method == catalog.PEOPLE:
            raise UserError(f"'{method}' stands for a data set's own edits, and so only for the benchmark.")
        is_trained = catalog.METHODS[self.method].trained_for is not None
        if is_trained and not training_texts:
            raise UserError(f"{self.method} learns from texts like those to explain. Give some with --data.")
        hardware = choose_hardware(self._settings.runtime.precision, device=self._settings.runtime.device)
        self._predict = load_classifier(model, hardware)
        catalog.fetch_for(self.method, self._settings.counterfactuals)
        # Our own forward pass cannot hang, and torch does not like to be left in a thread at exit.
        self._caller = None if isinstance(self._predict, Transformer) else Caller()
        tools = Tools(self._settings.counterfactuals, hardware, self._settings.seed, self._settings.language)
        with TemporaryDirectory(prefix="isogloss-") as folder:
            if is_trained:
                log.info("%s: training on %s texts", self.method, f"{len(training_texts):,}")
                try:
                    catalog.module_of(self.method).train(training_texts, self._predict, tools, Path(folder))
                except BlackBoxFailure as error:
                    raise UserError(f"Cannot train {self.method}: {error}") from error
            self._method = catalog.load_method(self.method, tools, Path(folder) if is_trained else None)

    def __call__(self, text: str) -> Explanation:
        budgets = self._settings.counterfactuals
        language = language_of_text(text, self._settings.language)
        planned = plan(self._method, text, self._settings.seed, budgets.max_seconds, language)
        return carry_out(planned, self._predict, budgets.max_queries, budgets.max_seconds, budgets.count, self._caller)


def explain(
    text: str, model: Any, method: str = "guided", training_texts: Sequence[str] = (), **settings: Any
) -> Explanation:
    """A text close to `text` that the model labels differently. `settings` are keys of `counterfactuals`."""
    overrides = [f"counterfactuals.{key}={'null' if value is None else value}" for key, value in settings.items()]
    return Explainer(model, method, without(training_texts, [text]), load_settings(overrides=overrides))(text)
