"""The part of a flat line around some of its points, measured by one of the family's coordinates."""

from itertools import product

import numpy as np

from duallyflat.diagrams.components.paths import Kind
from duallyflat.diagrams.plot import Plot
from duallyflat.errors import BadInput
from duallyflat.geometry import Array, Flat


class Stretch:
    """It runs about `margin`, in Fisher length, past the outer `feet`. Its `view` also holds the plot."""

    def __init__(
        self, plot: Plot, line: Flat, p: Array, feet: dict[Kind, Array], margin: float, preferred: int | None
    ) -> None:
        atlas, family = plot.atlas, plot.family
        self.trace, times, points = line.walk(next(iter(feet.values())))
        with np.errstate(all="ignore"):
            apart = np.min([family.kl(q, points) + family.kl(points, q) for q in feet.values()], axis=0)
        # A short way in the metric can be a long way on the page, and dwarf the rest.
        roomy = plot.view(atlas.home, margin=0.55)
        fits = roomy.shows(roomy.at(points)) | bool(atlas.home.whole)
        reach = np.where(fits, 1, 0.6 if atlas.home.isotropy else 0.4)
        while True:
            first, last = np.flatnonzero(apart <= (margin * reach) ** 2)[[0, -1]]
            try:  # the geodesics to its ends may leave a typed domain
                for start, end in product((p, feet["e"]), points[[first, last]]):
                    family.path(start, end, "m")
                break
            except BadInput:
                if (margin := margin / 2) < 0.05:
                    raise
        self.times = np.union1d(times[first : last + 1], np.linspace(times[first], times[last], 101))
        self.points = self.trace(self.times)
        # A line along an axis meets its legs squarely at any scales, and needs room behind it for names.
        extent = np.ptp(roomy.at(self.points), axis=0)
        is_square = bool(extent.min() < 1e-9 * extent.max())
        stretched = is_square or not atlas.home.isotropy
        self.view = plot.view(atlas.home, self.points, margin=0.26 if is_square else 0.1, stretched=stretched)
        self._displays = [display for display in (atlas.natural, atlas.expectation) if display.axes]
        names = [*atlas.coordinates, *(name for display in self._displays for name in display.axes or ())]
        held = np.vstack([self.points, *(item.held() for item in plot.items.values())])
        self.column = self._evenest(held, preferred)
        self.name = names[self.column]
        if self.place(self.points[0]) > self.place(self.points[-1]):
            self.times, self.points = self.times[::-1], self.points[::-1]
        self.places = np.maximum.accumulate(self.place(self.points))

    def _evenest(self, held: Array, preferred: int | None) -> int:
        """The coordinate that changes most evenly along the line as it looks, or a preferred one."""
        steps = np.hypot(*np.diff(self.view.at(self.points) / self.view.size, axis=0).T)
        seen = steps > 1e-4 * steps.max()
        extents = np.maximum(np.ptp(self._coordinates(held), axis=0), 1e-300)
        rates = (np.diff(self._coordinates(self.points), axis=0) / extents)[seen] / steps[seen, None]
        evenness = np.maximum(rates.min(axis=0), -rates.max(axis=0))
        # The points' own parameters are the more familiar, and come first.
        evenness[held.shape[1] :] /= 5
        if preferred is not None and evenness[preferred] > 0.2 * evenness.max() > 0:
            return preferred
        return int(evenness.argmax())

    def _coordinates(self, points: Array) -> Array:
        return np.concatenate([points, *(display.at(points) for display in self._displays)], axis=-1)

    def place(self, points: Array) -> Array:
        return self._coordinates(points)[..., self.column]

    def at(self, place: float) -> Array:
        """A point of the line, exactly on it and very near this place."""
        return self.trace(np.asarray(np.interp(place, self.places, self.times)))
