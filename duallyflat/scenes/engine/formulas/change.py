"""One formula becoming another: what goes fades out, what stays slides, and then what is new comes in.

Terms keep their order, and only those that stay are there while they slide, so none ever meets another.
"""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import accumulate, combinations, groupby, pairwise

import numpy as np

from duallyflat.layout.shapes import Layer, Words
from duallyflat.scenes.engine.formulas.flights import Flight, giving_way
from duallyflat.scenes.engine.formulas.matching import Pair, matched
from duallyflat.scenes.engine.formulas.terms import SetTerm, between, eased, gap, ink, joined

_FADE, _SLIDE = 0.25, 0.6  # shares of the change
_FAR = 60  # pixels; a shorter slide takes less time
_MOST_FLIGHTS, _STAGGER = 3, 0.15


class Change:
    def __init__(self, old: Sequence[SetTerm], new: Sequence[SetTerm], flights: Iterable[Flight]) -> None:
        self._new, self.pairs = new, matched(old, new)
        self._leaving = _others(old, {i for i, _ in self.pairs})
        self._staying = [
            (joined([old[i] for i, _ in run]), joined([new[j] for _, j in run]))
            for run in _rigid(self.pairs, old, new)
        ]
        placed = {j for _, j in self.pairs}
        self._coming = _others(new, placed)
        reach = max((abs(start.x - end.x) for start, end in self._staying), default=0)
        spans = [
            _FADE * bool(self._leaving),
            _SLIDE * min(1, reach / _FAR) ** 0.5,
            _FADE * bool(self._coming),
        ]
        ends = accumulate((span / max(1, sum(spans)) for span in spans), initial=0.0)
        self._out, self._slide, self._in = pairwise(ends)
        self.flights: list[Flight] = []
        for flight in flights:
            if len(self.flights) < _MOST_FLIGHTS and placed.isdisjoint(flight.places):
                self._launch(flight, placed)

    def over(self, picture: list[Layer], progress: float) -> list[Layer]:
        """The picture's layers, and then those of the formula at a moment of the change."""
        for flight in self.flights:
            copy, opacity = flight.at(progress)
            if opacity:
                box = ink(copy)
                picture = [giving_way(layer, box, flight.label) for layer in picture]
        return [*picture, *(Layer("formula", *each) for each in self._words(progress))]

    def _words(self, progress: float) -> list[tuple[Words, float]]:
        # The eye is on the copies, so the rest of the formula waits for them.
        coming = (1 - 2 * _FADE, 1) if self.flights and not self.pairs else self._in
        out, slid, come = (eased(progress, *times) for times in (self._out, self._slide, coming))
        found = [(words, 1 - out) for words in self._leaving]
        for start, end in self._staying:
            shown = start if slid < 0.5 else end  # which may differ in colour
            found.append((between(start, replace(shown, x=end.x, y=end.y, size=end.size), slid, slid), 1))
        found += [(words, come) for words in self._coming]
        found += [flight.at(progress) for flight in self.flights]
        return [(words, opacity) for words, opacity in found if opacity]

    def _launch(self, flight: Flight, placed: set[int]) -> None:
        """They set off in turn. One that would run into other terms, whatever its turn, stays behind."""
        others, coming = self.flights, self._coming
        self._coming = _others(self._new, placed.union(*(each.places for each in (*others, flight))))
        lasting = 1 - _STAGGER * len(others)
        for turn in reversed(range(len(others) + 1)):
            flights = enumerate([*others[:turn], flight, *others[turn:]])
            self.flights = [
                each._replace(times=(_STAGGER * n, _STAGGER * n + lasting)) for n, each in flights
            ]
            if not any(map(self._collides, np.linspace(0, 1, 109).tolist())):
                return
        self.flights, self._coming = others, coming

    def _collides(self, progress: float) -> bool:
        boxes = [ink(words) for words, _ in self._words(progress)]
        return any(gap(one, other) < 0 for one, other in combinations(boxes, 2))


def _others(terms: Sequence[SetTerm], taken: set[int]) -> list[Words]:
    """The runs of terms that are not at these places."""
    runs = groupby(enumerate(terms), lambda each: each[0] in taken)
    return [joined([term for _, term in run]) for is_taken, run in runs if not is_taken]


def _rigid(pairs: list[Pair], old: Sequence[SetTerm], new: Sequence[SetTerm]) -> list[list[Pair]]:
    """The runs of neighbours that are spaced alike in both formulas, and so slide as one."""

    def step(terms: Sequence[SetTerm], index: int) -> float:
        return (terms[index].words.x - terms[index - 1].words.x) / terms[index].words.size

    runs: list[list[Pair]] = []
    for i, j in pairs:
        if runs and runs[-1][-1] == (i - 1, j - 1) and abs(step(old, i) - step(new, j)) < 0.02:
            runs[-1].append((i, j))
        else:
            runs.append([(i, j)])
    return runs
