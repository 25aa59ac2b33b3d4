"""The flat subfamilies that a user can name, and the feet of a point on one."""

import numpy as np

from duallyflat.diagrams.atlases.atlas import Atlas
from duallyflat.diagrams.atlases.sample_points import sample_points
from duallyflat.diagrams.components.feet import coincide
from duallyflat.diagrams.components.paths import Kind, other_kind
from duallyflat.diagrams.core.formatting import written_point
from duallyflat.diagrams.core.parameters import Points
from duallyflat.errors import BadInput, blame
from duallyflat.geometry import Array, Flat

FLATNESS: dict[str, tuple[Kind, ...]] = {
    "zero-mean": ("e", "m"),
    "unit-width": ("e",),
    "e-line": ("e",),
    "m-line": ("m",),
}
_EQUATIONS = {"zero-mean": r"\mu = 0", "unit-width": r"\sigma = 1"}
# The default point to project, and two points of the line: by the subfamily's name, or else by family.
_USUAL: dict[str, tuple[tuple[float, ...], ...]] = {
    "zero-mean": ((1.5, 1), (0, 1), (0, 2)),
    "unit-width": ((1.5, 2), (0, 1), (1, 1)),
    "gaussian": ((1.5, 1), (-0.5, 1), (0, 1.5)),
    "categorical": ((0.25, 0.7, 0.05), (0.75, 0.15, 0.1), (0.1, 0.2, 0.7)),
    "gamma": ((4, 4.5), (1.5, 1), (6, 3.5)),
    "beta": ((6, 4), (3, 4), (6, 6)),
    "positive-measures": ((3, 0.7), (1, 1.5), (3, 3)),
}


def _usual_points(atlas: Atlas, name: str) -> tuple[tuple[float, ...], ...]:
    if listed := _USUAL.get(name) or _USUAL.get(atlas.key):
        return listed
    # From this point, the two feet part as the e- and m-geodesics between the bowed pair do.
    points = sample_points(atlas)
    return points.bowed[0], *points.crossing


def _is_straight_both_ways(atlas: Atlas, point: Array, tangent: Array) -> bool:
    """Whether the e-geodesic along a tangent is an m-geodesic too, as every line of the flat plane is."""
    family = atlas.family
    unit = tangent / family.norm(point, tangent)
    along = family.follow(point, unit, atlas.clearance(point, 1) * np.array([-1, -0.4, 0.4, 1]), "e")
    heading = family.velocity(point, along, "m")
    aside = family.inner(point, heading, family.turn(point, unit, np.pi / 2))
    return bool((np.abs(aside) < 1e-9 * family.norm(point, heading)).all())


class NamedSubfamily:
    """A `line` that is flat in one or both ways. A Gaussian one with a name has an `equation`."""

    def __init__(self, atlas: Atlas, name: str | None, through: Points) -> None:
        self._family = family = atlas.family
        self.name = name or ("zero-mean" if atlas.key == "gaussian" and not len(through) else "e-line")
        named, self.equation = FLATNESS[self.name], _EQUATIONS.get(self.name)
        # The projection to which the Pythagorean theorem applies comes first.
        self.kinds = (other_kind(named[0]), named[0])

        if self.equation and atlas.key != "gaussian":
            raise BadInput(f"subfamily: only Gaussians have {self.name}; choose e-line or m-line")
        if self.equation and len(through):
            raise BadInput(f"through: {self.name} takes no points; choose e-line or m-line")
        if len(through) == 1 and len(through[0]) == 2 * family.size:
            through = np.reshape(through, (2, -1))
        if len(through) not in (0, 2):
            raise BadInput(f"through: a line needs two points, not {len(through)}; put ';' between them")
        self.usual_point, *usual = _usual_points(atlas, self.name)
        points = through if len(through) else usual
        self.through = np.array([atlas.point("through", point) for point in points])
        with blame("through"):
            self.line = Flat(family, self.through, named[0])
        both_ways = _is_straight_both_ways(atlas, self.through[0], self.line.tangent(self.through[0]))
        self.flatness = self.kinds[::-1] if both_ways else named

    @property
    def definition(self) -> str:
        if self.equation:
            return f"$S$: ${self.equation}$"
        first, second = (written_point(point, 3) for point in self.through)
        return f"$S$: {self.name} through ${first}$, ${second}$"

    def feet(self, p: Array) -> dict[Kind, Array]:
        """Both projections of p. Points that differ only by rounding error are made equal."""
        first, second = self.kinds
        foot = self.line.project(p, first)
        if coincide(self._family, p, foot):
            return {first: p, second: p}
        other = Flat(self._family, self.through, FLATNESS[self.name][-1]).project(p, second)
        return {first: foot, second: foot if coincide(self._family, foot, other) else other}
