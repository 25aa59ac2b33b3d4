"""Spreads metric ellipses of one Fisher radius over a family's home chart, so that none of them meet."""

from dataclasses import replace

import numpy as np

from duallyflat.diagrams.atlases.atlas import Atlas
from duallyflat.diagrams.core.marks import xy
from duallyflat.geometry import Array

_WIDEST = 0.42  # a Fisher radius; any wider, and an ellipse is no longer a small neighbourhood
_FLATTEST = 0.03  # the metric at a site over the metric at the point, in any direction
_TURN = np.linspace(0, 2 * np.pi, 97)
_CIRCLE = xy(np.cos(_TURN), np.sin(_TURN))


class Packing:
    """Ellipses about a point and about `sites` around it. They stay apart up to the radius `room`."""

    def __init__(self, atlas: Atlas, point: Array) -> None:
        family, sites = atlas.family, atlas.sites(point)
        sites = sites[family.contains(sites)]
        # Where a typed ψ is all but flat, one huge ellipse would leave no room for the others.
        growth = np.linalg.eigvals(np.linalg.solve(family.metric(point), family.metric(sites))).real
        centres = np.vstack([point, sites[growth.min(axis=-1) > _FLATTEST]])
        display = atlas.closer(atlas.home, centres)
        # At equal scales, and not those at which the ellipses would be circles.
        self.display = replace(display, isotropy=1) if display.isotropy else display

        axes = [atlas.directions(centre, np.array([0, np.pi / 2])) for centre in centres]
        rims = _CIRCLE @ np.array(list(map(atlas.change, centres, axes)))
        touching = _touching(display.at(centres), _CIRCLE @ np.array(list(map(display.push, centres, axes))))
        self.room = float(0.95 * touching[1:, 1:].min(initial=_WIDEST / 0.95))
        while not family.contains(point + 1.2 * self.room * rims[0]).all():
            self.room *= 0.9
        clear = (touching[0] > self.room) & family.contains(centres[:, None] + self.room * rims).all(axis=-1)
        self.sites = centres[clear][1:]


def _touching(centres: Array, rims: Array) -> Array:
    """For each pair of ellipses in a plane, about the factor by which both can grow before they touch."""
    # Two convex shapes are apart if their shadows are, along some direction. Scaling evens out the axes.
    normals = _CIRCLE / np.abs(rims[0]).max(axis=0)
    shadows, places = (rims @ normals.T).max(axis=1), centres @ normals.T
    radii = ((places[:, None] - places) / (shadows[:, None] + shadows)).max(axis=-1)
    return np.where(np.eye(len(centres), dtype=bool), np.inf, radii)
