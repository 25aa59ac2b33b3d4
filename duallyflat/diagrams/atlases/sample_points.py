"""Round points that show a potential's geometry, for a family that has no table of its own."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from duallyflat.diagrams.atlases.atlas import Atlas
from duallyflat.diagrams.core.topic import memoize
from duallyflat.errors import BadInput
from duallyflat.geometry import Array, Family

Theta = tuple[float, ...]
Pair = tuple[Theta, Theta]


class SamplePoints(NamedTuple):
    """They are scaled and rounded together, so all pictures of one potential show the same region."""

    single: Theta
    bowed: Pair  # the ends between which the e- and m-geodesics part the most
    middle: Pair  # the middle half of the segment between those ends
    crossing: Pair  # on a line that crosses that segment at a right angle
    oblique: Pair  # one far from the anchor and one near it, with room on every side

    def geodesics(self) -> list[tuple[Theta, Theta, str]]:
        """Those that must stay in the domain, each as its ends and its kind."""
        mixed = (self.bowed, self.oblique, (self.bowed[0], self.crossing[0]), self.crossing)
        return [(*ends, "m") for ends in mixed] + [
            (*ends, "fisher-rao") for ends in (self.bowed, self.middle)
        ]


def anchor_of(family: Family) -> Array:
    """A θ well inside the domain: the one that a typed potential has found, or else the origin."""
    return getattr(family, "anchor", np.zeros(2))


@memoize
def sample_points(atlas: Atlas) -> SamplePoints:
    """Round values of θ about the anchor, as far apart as the potential comfortably allows."""
    family, anchor = atlas.family, anchor_of(atlas.family)
    single, far, near = _steps(atlas, [35, 200, 330]) * [[0.4], [0.8], [0.35]]
    p, q = _most_bowed(atlas)
    foot = p + 0.7 * (q - p)
    across = family.turn(anchor + foot, q - p, np.pi / 2)
    across *= min(0.3, 0.5 * family.reach(anchor + foot, across, "e"))
    offsets = np.array([single, p, q, p + 0.25 * (q - p), p + 0.75 * (q - p), foot, foot + across, far, near])
    for _ in range(30):
        places = 1 - np.floor(np.log10(np.abs(offsets).max(axis=0) / 2)).astype(int)
        for digits in places + np.arange(8)[:, None]:  # more only if two points would coincide
            first, *rest = (tuple(map(round, each.tolist(), digits.tolist())) for each in anchor + offsets)
            points = SamplePoints(first, *zip(rest[::2], rest[1::2], strict=True))
            if all(start != end for start, end, _ in points.geodesics()):
                break
        if all(_joined(family, *geodesic) for geodesic in points.geodesics()):
            break
        offsets *= 0.7
    return points


def _steps(atlas: Atlas, degrees: Sequence[float]) -> Array:
    """Steps from the anchor of about one Fisher unit, or shorter if they would come near the edge."""
    anchor = anchor_of(atlas.family)
    steps = atlas.directions(anchor, np.radians(degrees))
    return steps * [[min(1.1, 0.7 * atlas.family.reach(anchor, step, "e"))] for step in steps]


def _most_bowed(atlas: Atlas) -> Array:
    """Two steps from the anchor, between whose ends the e- and m-geodesics part the most."""
    family, starts = atlas.family, _steps(atlas, range(195, 555, 30))
    ends = np.roll(starts, 4, axis=0)  # a third of a turn apart
    p, q = anchor_of(family) + starts, anchor_of(family) + ends
    slopes = family.expectation(np.array([p, q, (p + q) / 2]))
    chord, bow = slopes[1] - slopes[0], (slopes[0] + slopes[1]) / 2 - slopes[2]
    with np.errstate(all="ignore"):
        # The area between them, in the metric, over the square of their length.
        area = np.linalg.det(np.stack([chord, bow], axis=1))
        area /= np.sqrt(np.linalg.det(family.metric((p + q) / 2)))
        share = np.nan_to_num(np.abs(area) / (chord * (q - p)).sum(axis=1), posinf=0)
    best = share.round(3).argmax()
    return np.array(sorted([starts[best], ends[best]], key=tuple))


def _joined(family: Family, p: Theta, q: Theta, kind: str) -> bool:
    """Whether two points are moderately far apart, with a geodesic that stays in the domain."""
    try:
        family.path(p, q, kind)
    except BadInput:
        return False
    return bool(family.kl(p, q) + family.kl(q, p) < 6)
