"""A beam over sets of moves. It weighs the black box's margin against edits, awkwardness and the cues that are left."""

import math
from collections.abc import Iterable, Sequence
from itertools import islice

import numpy as np

from isogloss.counterfactual.black_box.queries import BlackBox
from isogloss.counterfactual.methods.guided.cues import Cue
from isogloss.counterfactual.methods.guided.moves import Move
from isogloss.counterfactual.methods.guided.sentence import Span, changed
from isogloss.counterfactual.text import Text, word_edits

Moves = frozenset[Move]
# The costs, in a unit of about one cue that still speaks for the old label.
NO_FLIP = 3.0
SHORTFALL = 4.0
EDITS, EDITS_POWER = 0.33, 0.8
ADJACENT = 0.6
# If the whole text is in clauses that still speak for the old label.
LEFTOVER = 2.0
TURNED_CUE = 0.25
# As shares of the target: the margin of a clause that speaks for a label, and one that ends the search.
SURE, ENOUGH = 0.7, 0.88
MAX_MOVES = 12
BEAM_WIDTH = 2
PLANNING_WIDTH = 6


class Beam:
    def __init__(
        self, text: Text, span: Span, cues: Sequence[Cue], clauses: Sequence[Span], box: BlackBox, target: float
    ) -> None:
        """The black box is shown only this span of the text, and these clauses. A margin of `target` is enough."""
        self.text, self.span, self._cues, self._clauses, self._box, self._target = (
            text,
            span,
            cues,
            clauses,
            box,
            target,
        )
        self.margins: dict[Moves, float] = {}
        # The clauses that still speak for the old label on their own, each with its cost.
        self._leftovers: dict[Moves, dict[Span, float]] = {}
        self._moves: dict[Move, float] = {}
        self._edits: dict[Move, int] = {}
        # What each move added to the margin when it was last tried.
        self._gains: dict[Move, float] = {}
        self.attempt([frozenset()])

    def add(self, moves: Iterable[Move]) -> None:
        original, plain = self.text.original, self.text.without_markup
        for move in moves:
            if all(original[start:end] == plain[start:end] for start, end, _ in move.changes):
                covered = [cue.weight for cue in self._cues if move.reach[0] <= cue.span[0] < move.reach[1]]
                for_old, for_new = sum(max(0, own) for own in covered), sum(max(0, -own) for own in covered)
                worth = (1 + TURNED_CUE) * for_old - 2 * for_new if move.turns else for_old - for_new
                self._moves[move] = move.awkwardness - worth
                self._edits[move] = sum(word_edits(original[start:end], new) for start, end, new in move.changes)

    def spelled(self, moves: Moves, span: Span | None = None) -> str:
        return changed(self.text, (change for move in moves for change in move.changes), span or self.span)

    def edits(self, moves: Moves) -> int:
        return sum(self._edits[move] for move in moves)

    def prior(self, moves: Moves) -> float:
        """The part of the cost that takes no query."""
        written = [change for move in moves for change in move.changes if change.new]
        repeated = len(written) - len({change.new for change in written})
        # Each word was fitted to the old neighbour.
        adjacent = len({change.end + 1 for change in written} & {change.start for change in written})
        own = math.fsum(self._moves[move] for move in moves)
        return own + EDITS * self.edits(moves) ** EDITS_POWER + repeated + ADJACENT * adjacent

    def cost(self, moves: Moves) -> float:
        return self._hope(moves, self.margins[moves]) + sum(self._leftovers.get(moves, {}).values())

    def _hope(self, moves: Moves, margin: float) -> float:
        return self.prior(moves) + SHORTFALL * max(0, 1 - margin / self._target) + NO_FLIP * (margin <= 0)

    def ranked(self, checked: int = BEAM_WIDTH) -> list[Moves]:
        """The best first. So many of the best have had their clauses asked about."""
        while True:
            ranked = sorted(self.margins, key=self.cost)
            due = [own for own in ranked[:checked] if own not in self._leftovers]
            if not due or not self._clauses or self._box.is_spent:
                return ranked
            clauses = [self.spelled(own, span) for own in due for span in self._clauses]
            margins = self._box.flip_margins(clauses).reshape(len(due), -1)
            length = sum(end - start for start, end in self._clauses)
            for own, row in zip(due, margins, strict=True):
                self._leftovers[own] = {
                    span: LEFTOVER * (span[1] - span[0]) / length
                    for span, margin in zip(self._clauses, row, strict=True)
                    if -np.inf < margin < -SURE * self._target
                }

    def leftovers(self, moves: Moves) -> list[Span]:
        return list(self._leftovers.get(moves, {}))

    @property
    def is_satisfied(self) -> bool:
        best = self.ranked()[0]
        return (
            self.margins[best] >= ENOUGH * self._target and sum(self._leftovers.get(best, {}).values()) < LEFTOVER / 4
        )

    def attempt(self, candidates: Sequence[Moves]) -> None:
        self.margins.update(zip(candidates, self._box.flip_margins(candidates, self.spelled), strict=True))

    def plan(self, queries: int) -> None:
        """Try the sets that look best before any query."""
        level: list[Moves] = [frozenset()]
        found: dict[Moves, float] = {}
        for _ in range(MAX_MOVES):
            grown = {own | {move}: None for own in level for move in self._moves if self._suits(own, move)}
            priors = {own: self.prior(own) for own in grown}
            level = sorted(priors, key=priors.__getitem__)[:PLANNING_WIDTH]
            found |= {own: priors[own] for own in level}
        self.attempt(sorted(found, key=found.__getitem__)[:queries])

    def _suits(self, moves: Moves, move: Move) -> bool:
        return self._moves[move] < 0 and not any(_overlap(move, own) for own in moves)

    def step(self, queries: int) -> bool:
        """Try the best sets with a move more, less or exchanged. Tells whether any was left to try."""
        ranked = self.ranked()
        hopes: dict[Moves, tuple[float, Moves, Move | None]] = {}
        for state in (own for own in ranked[:BEAM_WIDTH] if np.isfinite(self.margins[own])):
            margin = self.margins[state]
            near: list[tuple[Moves, Move | None, float]] = [(state - {move}, None, margin) for move in sorted(state)]
            for move in self._moves if len(state) < MAX_MOVES else ():
                kept = frozenset(own for own in state if not _overlap(own, move))
                # A move that has not been tried may do all that is wanted.
                near.append((kept | {move}, move, margin + self._gains.get(move, np.inf)))
            for moves, added, hoped in near:
                if moves not in self.margins:
                    left = self._leftovers.get(state, {}).items()
                    untouched = sum(cost for span, cost in left if not (added and _meet(added.reach, span)))
                    hopes.setdefault(moves, (self._hope(moves, hoped) + untouched, state, added))
        best = self.cost(ranked[0])
        chosen = list(
            islice((own for own in sorted(hopes, key=lambda own: hopes[own][0]) if hopes[own][0] < best), queries)
        )
        self.attempt(chosen)
        for moves in chosen:
            _, state, added = hopes[moves]
            if added:
                self._gains[added] = self.margins[moves] - self.margins[state]
        return bool(chosen)


def _overlap(move: Move, other: Move) -> bool:
    (start, end), (other_start, other_end) = move.reach, other.reach
    # Two cuts that touch would each count on what the other takes away.
    if start == end or other_start == other_end or not (move.turns or other.turns):
        return start <= other_end + 1 and other_start <= end + 1
    return _meet(move.reach, other.reach)


def _meet(span: Span, other: Span) -> bool:
    return span[0] < other[1] and other[0] < span[1]
