"""Our own method: a grammatical edit that changes what the text says, and so the black box's label."""

from collections.abc import Iterator
from pathlib import Path

from lemminflect import getAllLemmas, getInflection

from isogloss.counterfactual.black_box.queries import BlackBox, Clock
from isogloss.counterfactual.methods import guided_smallest
from isogloss.counterfactual.methods.guided.opposites import Opposites
from isogloss.counterfactual.methods.guided.rewriting import Rewriter
from isogloss.counterfactual.methods.guided.wording import Wording
from isogloss.counterfactual.resources.syntax import analyser
from isogloss.counterfactual.resources.tools import Tools
from isogloss.counterfactual.resources.wordnet import open_wordnet, wordnet_folder
from isogloss.counterfactual.search import Method, Search
from isogloss.counterfactual.text import Text
from isogloss.languages import ENGLISH


def load(tools: Tools, trained: Path | None) -> Method:
    smallest = guided_smallest.load(tools, trained)
    if tools.language != ENGLISH:
        return smallest
    folder, model = wordnet_folder(tools.settings.wordnet, fetch=False), tools.masked_words()
    opposites = Opposites(tools.embedder(tools.settings.encoder), model)
    wording = Wording(model, opposites, open_wordnet(folder) if folder else None)
    fluency = tools.language_model(tools.settings.fluency_model)
    rewrite = Rewriter(analyser(tools.hardware).parser, opposites, wording, fluency)
    # lemminflect reads its tables on first use, which must not count as a text's time.
    getAllLemmas("was")
    getInflection("be", "VBD")

    def method(text: Text, seed: int, clock: Clock) -> Search:
        fall_back = smallest(text, seed, clock)

        def search(box: BlackBox) -> Iterator[str]:
            flip = None
            for flip in rewrite(Text(text.original, keeps_addresses=True), box):
                yield flip
            if flip is None:
                yield from fall_back(box)

        return search if text.language == ENGLISH else fall_back

    return method
