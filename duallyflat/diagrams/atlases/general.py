"""Any two-dimensional family, from its potential alone: the user's own, and the flat plane."""

from collections.abc import Callable
from functools import cached_property

import numpy as np

from duallyflat.diagrams.atlases.atlas import Atlas, Lattice
from duallyflat.diagrams.atlases.sample_points import anchor_of, sample_points
from duallyflat.diagrams.components.potentials import POTENTIAL_NAME, footnotes_of, potential_formula
from duallyflat.diagrams.components.views import ChartDisplay
from duallyflat.diagrams.core.diagram import Interval
from duallyflat.diagrams.core.formatting import round_step
from duallyflat.diagrams.core.marks import Curve, Forbidden, Marks, xy
from duallyflat.errors import BadInput
from duallyflat.geometry import Array, Euclidean, Family
from duallyflat.geometry.numerics.arrays import Mask

_FARTHEST = 1e4  # rays in θ stop here, in units of the anchor's size
_TURN = np.linspace(0, 2 * np.pi, 49)


def _round_values(centre: float, half: float) -> Array:
    """Evenly spaced round numbers within `half` of the centre."""
    step = round_step(half / 4)
    return step * np.arange(np.ceil((centre - half) / step), np.floor((centre + half) / step) + 1)


class GeneralAtlas(Atlas):
    """Its points are θ, it has no densities, and its divergence is written D_ψ."""

    key = "general"
    has_distributions = False
    noun = r"an input to $\psi$"
    spoken_noun = "an input to the potential $ψ$"
    yardstick = r"the curvature of $\psi$"
    divergence_name = "the divergence"
    coordinates = (r"\theta_1", r"\theta_2")
    divergence_symbol = r"D_\psi"

    def __init__(self, family: Family) -> None:
        self.family = family
        self._anchor = anchor_of(family)
        if not (family.contains(self._anchor) and np.array_equal(family.natural(self._anchor), self._anchor)):
            raise BadInput(
                f"the {family.name} family has no charts to draw; name another, or type its potential"
            )
        formula = potential_formula(family, *self.coordinates)
        self.definition, self.footnotes = formula or POTENTIAL_NAME, footnotes_of(family, formula)
        self.home = self.natural = ChartDisplay(
            "natural",
            family.charts["natural"],
            r"\e{inputs $\theta$}",
            (r"\theta_1", r"\theta_2"),
            r"\e{\theta} = (\theta_1,\,\theta_2)",
            self._outside_domain,
            isotropy=1 if isinstance(family, Euclidean) else None,
        )
        self.expectation = ChartDisplay(
            "expectation",
            family.charts["expectation"],
            r"\m{slopes $\eta$}",
            (r"\eta_1", r"\eta_2"),
            r"\m{\eta} = \nabla\psi(\e{\theta})",
            self._outside_slopes,
            axis_formulas=(r"\partial_1\psi", r"\partial_2\psi"),
        )
        self.displays = (self.natural, self.expectation)

    @property
    def symbols(self) -> str:
        return r"\theta"

    @cached_property
    def typical(self) -> dict[str, tuple[float, ...]]:  # type: ignore[override]
        points = sample_points(self)
        return {"point": points.single, "p": points.bowed[0], "q": points.bowed[1]}

    def checked(self, point: Array) -> Array:
        point = self.family.validate(point)
        unit = np.diag(self.family.metric(point)) ** -0.5  # the steps of Fisher length 1
        if (unit < 1e-9 * np.abs(point)).any() or not 1e-30 < unit.min() <= unit.max() < 1e30:
            raise BadInput(
                f"ψ is too steep or too flat to draw at ({point[0]:g}, {point[1]:g}); move the point"
            )
        return point

    def divergence(self, first: str, second: str) -> str:
        # KL[P:Q] is the height at Q above the tangent at P, so the order is reversed.
        return super().divergence(second, first)

    def lattice(self, point: Array) -> Lattice:
        reach = np.minimum(
            1.1 / np.sqrt(np.diag(self.family.metric(point))), 3 * np.maximum(1, np.abs(point))
        )
        corners = np.array([[1, 1], [1, -1], [-1, 1], [-1, -1], [1, 0], [-1, 0], [0, 1], [0, -1]])
        for sides in (corners[4:6], corners[6:], corners):
            # Each axis first, so that one near wall does not shrink the grid along it too.
            share = min(1, *(0.7 * self.family.reach(point, side * reach, "e") for side in sides))
            reach = np.where(sides.any(axis=0), share * reach, reach)
        for halves in reach * 0.8 ** np.arange(60)[:, None]:
            xs, ys = map(_round_values, point, halves)
            # A norm's metric may be infinite on an axis or at the origin, which round values would hit.
            nodes = xy(xs[:, None], ys)
            if self.family.contains(nodes).all() and np.isfinite(self.family.metric(nodes)).all():
                break
        self.family.require_convex(
            xy(np.linspace(xs[0], xs[-1], 60)[:, None], np.linspace(ys[0], ys[-1], 60))
        )
        return Lattice(xs, ys, ("e", "e"))

    def _outside_domain(self, x: Interval, y: Interval) -> Marks:
        if isinstance(self.family, Euclidean):
            return {}
        edge = Curve(lambda angles: self._ray_ends(angles, self.family.contains, 1e13), _TURN)
        return {"edge": Forbidden(edge, "outside the domain")}

    def _outside_slopes(self, x: Interval, y: Interval) -> Marks:
        if isinstance(self.family, Euclidean):
            return {}

        def edge(angles: Array) -> Array:
            """The slopes at the edge of the domain, or far out where it has none."""
            return self.family.expectation(self._ray_ends(angles, self._has_slope, _FARTHEST))

        return {"edge": Forbidden(Curve(edge, _TURN), "not a slope")} if self._slopes_keep_rising else {}

    @np.errstate(all="ignore")
    def _has_slope(self, points: Array) -> Mask:
        return self.family.contains(points) & (np.abs(self.family.expectation(points)) < 1e14).all(axis=-1)

    @cached_property
    def _slopes_keep_rising(self) -> bool:
        """False if ψ stops being convex somewhere out of view: its far slopes are then not the edge of η."""
        rays = self._ray_ends(_TURN, self._has_slope, _FARTHEST) - self._anchor
        shares = np.geomspace(1e-5, 1, 120)[:, None, None]
        rises = (self.family.expectation(self._anchor + shares * rays) * rays).sum(axis=-1)
        return bool((np.diff(rises, axis=0) >= -1e-6 * (np.abs(rises[1:]) + np.abs(rays).sum(axis=-1))).all())

    def _ray_ends(self, angles: Array, allowed: Callable[[Array], Mask], farthest: float) -> Array:
        """The last allowed point on each ray from the anchor, by bisecting the log of its distance."""
        rays = xy(np.cos(angles), np.sin(angles)) * max(1, *np.abs(self._anchor))
        inside, width = np.full(len(angles), -30.0), 30 + np.log(farthest)
        for _ in range(36):
            width /= 2
            inside += width * allowed(self._anchor + np.exp(inside + width)[:, None] * rays)
        return self._anchor + np.exp(inside)[:, None] * rays
