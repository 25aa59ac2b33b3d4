"""The part of a flat line around some of its points, measured by one of the family's coordinates."""

import numpy as np

from duallyflat.diagrams.atlases.atlas import Atlas
from duallyflat.diagrams.components.views import View, frame
from duallyflat.diagrams.core.marks import Curve
from duallyflat.geometry import Array, Flat

_ASPECT = 1.25
_FAR = 300  # the sum of both orders of divergence, from the nearest foot to where the line stops


class Stretch:
    """It runs about `margin`, in Fisher length, past the outer `feet`. Its `view` also holds `others`."""

    def __init__(self, atlas: Atlas, line: Flat, feet: list[Array], margin: float, others: Array) -> None:
        family = atlas.family
        self.trace, times, points = line.walk(feet[0])
        with np.errstate(all="ignore"):
            apart = np.min([family.kl(foot, points) + family.kl(points, foot) for foot in feet], axis=0)
        self._far_times = _spanning(times, apart <= _FAR)
        # A short way in the metric can be a long way on the page, and dwarf the rest.
        roomy = frame(atlas.home, others, aspect=_ASPECT, margin=0.45)
        reach = margin * np.where(roomy.shows(roomy.at(points)), 1, 0.6 if atlas.home.isotropy else 0.4)
        near = _spanning(times, apart <= reach**2)
        self.times = np.union1d(near, np.linspace(near[0], near[-1], 101))
        self.points = self.trace(self.times)

        held = np.vstack([self.points, others])
        display = atlas.closer(atlas.home, held)
        # Across a line that runs along an axis, right angles look right at any scales.
        extent = np.ptp(display.at(self.points), axis=0)
        self.view = frame(display, held, aspect=_ASPECT if display.isotropy else None, margin=0.08)
        if display.whole is None and extent.min() < 1e-9 * extent.max():
            wide = frame(display, others, margin=0.2)
            self.view = View(
                display, *((wide.x, self.view.y) if extent[0] < extent[1] else (self.view.x, wide.y))
            )
        self._choose_coordinate(atlas, held)

    def _choose_coordinate(self, atlas: Atlas, held: Array) -> None:
        """Take the coordinate that changes most evenly along the line as it looks in the view."""
        self._displays = [display for display in (atlas.natural, atlas.expectation) if display.axes]
        names = [*atlas.coordinates, *(name for display in self._displays for name in display.axes or ())]
        steps = np.hypot(*np.diff(self.view.at(self.points) / self.view.size, axis=0).T)
        seen = steps > 1e-4 * steps.max()
        extents = np.maximum(np.ptp(self._coordinates(held), axis=0), 1e-300)
        rates = (np.diff(self._coordinates(self.points), axis=0) / extents)[seen] / steps[seen, None]
        evenness = np.maximum(rates.min(axis=0), -rates.max(axis=0))
        # The points' own parameters are the more familiar, and come first.
        evenness[held.shape[1] :] /= 5
        self._column = int(evenness.argmax())
        self.name = names[self._column]
        if rates[0, self._column] < 0:
            self.times, self.points = self.times[::-1], self.points[::-1]
        self.places = np.maximum.accumulate(self.place(self.points))

    def _coordinates(self, points: Array) -> Array:
        return np.concatenate([points, *(display.at(points) for display in self._displays)], axis=-1)

    def place(self, points: Array) -> Array:
        return self._coordinates(points)[..., self._column]

    def at(self, place: float) -> Array:
        """A point of the line, exactly on it and very near this place."""
        return self.trace(np.asarray(np.interp(place, self.places, self.times)))

    def curve(self) -> Curve:
        """The line, running on out of the view."""
        knots = np.union1d(self._far_times[::4], [*self._far_times[-1:], *self.times[::8]])
        return Curve(lambda t: self.view.at(self.trace(t)), knots, role="muted")


def _spanning(times: Array, chosen: Array) -> Array:
    """The times from the first chosen one to the last."""
    first, last = np.flatnonzero(chosen)[[0, -1]]
    return times[first : last + 1]
