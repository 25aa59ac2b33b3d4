"""The two flat kinds of geodesic, and a way to trace any geodesic to its very ends."""

from functools import cached_property, lru_cache
from typing import Literal

import numpy as np

from duallyflat.geometry import Array, Family

Kind = Literal["e", "m"]
KINDS: tuple[Kind, Kind] = ("e", "m")

_FAR_ODDS = np.array([4, 5.5, 7.5, 10, 14, 19, 26, 36, 50, 70, 100, 150, 250, 700])
ODDS = np.concatenate([-_FAR_ODDS[::-1], np.linspace(-3, 3, 19), _FAR_ODDS])


def other_kind(kind: Kind) -> Kind:
    return "e" if kind == "m" else "m"


class Route:
    """A geodesic, traced by the log-odds of its time.

    Between very unequal points, an e- or m-geodesic does all its moving within 1e-16 of one end.
    Log-odds, counted from the nearer end, resolve that where the time itself cannot.
    """

    def __init__(self, family: Family, p: Array, q: Array, kind: str) -> None:
        self.ends = np.array([p, q])
        self.path = family.path(p, q, kind)
        self._back = None if kind == "fisher-rao" else family.path(q, p, kind)

    @cached_property
    def points(self) -> Array:
        return self.at_odds(ODDS)

    @cached_property
    def fine(self) -> Array:
        """Points that are close enough together to stand for the curve."""
        return self.at_odds(np.interp(np.arange(0, len(ODDS) - 0.9, 0.25), np.arange(len(ODDS)), ODDS))

    def at_odds(self, odds: Array) -> Array:
        from_nearer_end = 1 / (1 + np.exp(np.abs(odds)))
        late = odds > 0
        if self._back is None:
            return self.path(np.where(late, 1 - from_nearer_end, from_nearer_end))
        points = np.empty((len(odds), self.ends.shape[1]))
        points[~late], points[late] = self.path(from_nearer_end[~late]), self._back(from_nearer_end[late])
        return points


def route(family: Family, p: Array, q: Array, kind: str) -> Route:
    """One that was solved for a recent frame is not solved again."""
    return _route(family, tuple(p), tuple(q), kind)


@lru_cache(maxsize=64)
def _route(family: Family, p: tuple[float, ...], q: tuple[float, ...], kind: str) -> Route:
    return Route(family, np.array(p), np.array(q), kind)
