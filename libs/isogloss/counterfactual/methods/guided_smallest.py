"""The smallest flip: a beam over fluent word edits, led by what the black box answers."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import cache, partial
from itertools import islice
from pathlib import Path

import numpy as np

from isogloss.counterfactual.black_box.queries import BlackBox, Clock, NoCounterfactual, OutOfBudget
from isogloss.counterfactual.methods import sedc
from isogloss.counterfactual.methods.proposals import LATER_STRIDE, Proposer, trigger_words
from isogloss.counterfactual.resources.fluency import LanguageModel
from isogloss.counterfactual.resources.tools import Tools
from isogloss.counterfactual.resources.vocabulary import is_english_only
from isogloss.counterfactual.resources.wordnet import open_wordnet, wordnet_folder
from isogloss.counterfactual.search import Method, Search
from isogloss.counterfactual.text import Edit, Text, word_edits
from isogloss.languages import ENGLISH
from isogloss.progress import log

Edits = tuple[Edit, ...]
PLACES_PER_ROUND = 3
ROUNDS_BEFORE_PROBING = 2
BEAM_WIDTH = 2
EXTENSIONS = 6
MAX_EDITS = 40
MAX_IDLE_TURNS = 3
# A longer text is first narrowed down by occluding whole stretches.
MAX_OCCLUDED = 64
STRETCHES = 16
FINALISTS = 6
# From a text in a language that no model knows.
MOST_REMOVED = 3
JUDGED_CHARACTERS = 150


def load(tools: Tools, trained: Path | None) -> Method:
    folder, model = wordnet_folder(tools.settings.wordnet, fetch=False), tools.masked_words()
    wordnet, judge = open_wordnet(folder) if folder else None, tools.language_model(tools.settings.fluency_model)
    proposer = cache(lambda language: Proposer(model, wordnet if language == ENGLISH else None, language))
    proposer(tools.language)
    advised: set[str] = set()

    def method(text: Text, seed: int, clock: Clock) -> Search:
        language = text.language
        if language != ENGLISH and (is_english_only(model.words) or not proposer(language).common_words):
            advice = (
                f"the masked model does not know the text's language ({language}), so only a few words can be removed. "
                "Set counterfactuals.masked_model to one that does, such as "
                "distilbert/distilbert-base-multilingual-cased"
            )
            if language not in advised:
                log.info("Note: %s.", advice)
                advised.add(language)
            return partial(_by_removal, text, sedc.load(tools, None)(text, seed, clock), advice)
        return partial(_search, text, proposer(language), judge if language == ENGLISH else None)

    return method


def _by_removal(text: Text, search: Search, advice: str, box: BlackBox) -> Iterator[str]:
    with suppress(OutOfBudget):
        for flip in search(box):
            if word_edits(text.original, flip) <= MOST_REMOVED:
                yield flip
                return
    raise NoCounterfactual(advice)


def _search(text: Text, proposer: Proposer, judge: LanguageModel | None, box: BlackBox) -> Iterator[str]:
    beam = _Beam(text, box)
    with suppress(OutOfBudget):
        any(beam.flips for _ in _steps(beam, proposer))
    if not beam.flips:
        return
    yield text.edited(beam.shortest_flips()[0])
    beam.undo_needless_edits()
    finalists = [text.edited(edits) for edits in beam.shortest_flips()[:FINALISTS]]
    yield from finalists[::-1]
    if judge and len(finalists) > 1:
        box.clock.check()
        around = _surroundings(text, [edit for edits in beam.shortest_flips()[:FINALISTS] for edit in edits])
        losses = judge.losses([finalist[around] for finalist in finalists])
        yield from (finalists[at] for at in np.argsort(losses, kind="stable")[::-1])


def _surroundings(text: Text, edits: Sequence[Edit]) -> slice:
    """Of a long text, only this part needs judging."""
    starts = [start for start, _ in text.spans] + [len(text.original)]
    changed = [starts[edit.position] for edit in edits]
    return slice(max(0, min(changed) - JUDGED_CHARACTERS), max(changed) + JUDGED_CHARACTERS)


def _steps(beam: "_Beam", proposer: Proposer) -> Iterator[None]:
    """From the cheap and fluent to the dear and blunt, pausing wherever a flip would be enough."""
    text = beam.text
    ranked = _ranked_places(beam)
    rounds = [ranked[start : start + PLACES_PER_ROUND] for start in range(0, len(ranked), PLACES_PER_ROUND)]

    def edit_in_context(chosen: list[list[int]]) -> Iterator[None]:
        for places in chosen:
            beam.measure(proposer.in_context(text, beam.best, places))
            yield
            for _ in range(2):
                beam.grow()
                yield

    yield from edit_in_context(rounds[:ROUNDS_BEFORE_PROBING])
    # No word that suits "see you at home" makes it spam, so the black box is asked which words do.
    bag, words = trigger_words(proposer.common_words, text.edited(beam.best), beam.box)
    beam.measure(proposer.placed(text, beam.best, ranked, words))
    yield
    while beam.grow():
        yield
    yield from edit_in_context(rounds[ROUNDS_BEFORE_PROBING:])
    # Where no one edit shows a gain, as with labels alone, take all at once and leave the rest to undoing.
    added = tuple(Edit(len(text.words), word, inserts=True) for word in dict.fromkeys([*words, *bag]))
    removed = tuple(Edit(position, "") for position in ranked)
    beam.attempt([added, *(removed[:count] + extra for count in range(1, len(ranked) + 1) for extra in ((), added))])
    yield
    # The beam is stuck, so its own edits may now give way to rarer words.
    idle_turns = 0
    for turn in range(1, LATER_STRIDE if ranked else 0):
        gained = False
        for places in rounds:
            gained |= beam.climb(proposer.in_context(text, beam.best, places, turn))
            yield
        if (idle_turns := 0 if gained else idle_turns + 1) == MAX_IDLE_TURNS:
            return


def _ranked_places(beam: "_Beam") -> list[int]:
    """The words whose removal gives the highest flip margin, first."""
    places = list(range(len(beam.text.words)))
    while len(places) > MAX_OCCLUDED:
        stretches = [stretch.tolist() for stretch in np.array_split(places, STRETCHES)]
        margins = beam.box.flip_margins(
            [[Edit(place, "") for place in stretch] for stretch in stretches], beam.text.edited
        )
        kept = np.argsort(-margins, kind="stable")[: max(STRETCHES // 4, MAX_OCCLUDED // len(stretches[0]))]
        places = sorted(place for index in kept for place in stretches[index])
    beam.measure([Edit(place, "") for place in places])
    return sorted(places, key=lambda place: -beam.gains[Edit(place, "")])


def _with(edits: Edits, edit: Edit) -> Edits:
    """A word can be replaced only once, so the new edit takes the place of an earlier one."""
    return (*(old for old in edits if edit.inserts or old.inserts or old.position != edit.position), edit)


def _is_new(edit: Edit, edits: Edits) -> bool:
    """It neither takes another edit's place nor adds the same word again."""
    return len(_with(edits, edit)) > len(edits) and not (edit.word and any(old.word == edit.word for old in edits))


class _Beam:
    def __init__(self, text: Text, box: BlackBox) -> None:
        self.text, self.box = text, box
        # What each edit added to the margin when it was last tried.
        self.gains: dict[Edit, float] = {}
        self.flips: dict[Edits, float] = {}
        self._margins: dict[Edits, float] = {(): box.flip_margins([text.original])[0]}
        self._states: list[Edits] = [()]

    @property
    def best(self) -> Edits:
        return self._states[0]

    def attempt(self, candidates: Sequence[Edits]) -> np.ndarray:
        margins = self.box.flip_margins(candidates, self.text.edited)
        self._margins.update(zip(candidates, margins, strict=True))
        self.flips.update((edits, margin) for edits, margin in zip(candidates, margins, strict=True) if margin > 0)
        return margins

    def measure(self, edits: Sequence[Edit]) -> None:
        margins = self.attempt([_with(self.best, edit) for edit in edits])
        self.gains.update(zip(edits, margins - self._margins[self.best], strict=True))

    def grow(self) -> bool:
        """Add one edit to each state, and keep those of highest margin. Tells whether another call may gain more."""
        promising = sorted((edit for edit in self.gains if self.gains[edit] > 0), key=lambda edit: -self.gains[edit])
        pairs = [
            (state, edit)
            for state in self._states
            if len(state) < MAX_EDITS
            for edit in islice((edit for edit in promising if _is_new(edit, state)), EXTENSIONS)
        ]
        grown = [_with(state, edit) for state, edit in pairs]
        before, margins = self._margins[self.best], self.attempt(grown)
        for (state, edit), margin in zip(pairs, margins, strict=True):
            if state == self.best:
                self.gains[edit] = margin - before
        if not grown or margins.max() <= before:
            # The edits that failed have lost their promise, so the next call tries others.
            return any(state == self.best for state, _ in pairs)
        distinct = {frozenset(edits): edits for edits in grown}.values()
        self._states = sorted(distinct, key=lambda edits: -self._margins[edits])[:BEAM_WIDTH]
        return True

    def climb(self, edits: Sequence[Edit]) -> bool:
        """Take the best of these edits, if it gains anything."""
        self.measure(edits)
        edit = max(edits, key=self.gains.__getitem__)
        if gained := bool(self.gains[edit] > 0):
            self._states = [_with(self.best, edit)]
        return gained

    def shortest_flips(self) -> list[Edits]:
        """In the order found, which puts the likelier words first."""
        fewest = min(map(len, self.flips))
        return [edits for edits in self.flips if len(edits) == fewest]

    def undo_needless_edits(self) -> None:
        while len(edits := max(self.shortest_flips(), key=self.flips.__getitem__)) > 1 and not self.box.is_spent:
            margins = self.attempt([edits[:index] + edits[index + 1 :] for index in range(len(edits))])
            spare = [edits[index] for index in np.argsort(-margins, kind="stable") if margins[index] > 0]
            if len(spare) > 1 and not self.box.is_spent:
                # Several at once, or a long list would cost its square.
                self.attempt([tuple(e for e in edits if e not in spare[:n]) for n in range(2, len(spare) + 1)])
            if len(self.shortest_flips()[0]) == len(edits):
                return
