"""Any two-dimensional family, from its potential alone: the user's own, and the flat plane."""

from collections.abc import Callable, Sequence
from functools import cached_property, partial

import numpy as np

from duallyflat.diagrams.atlases.atlas import Atlas, Lattice
from duallyflat.diagrams.components.graphs import potential_formula
from duallyflat.diagrams.components.views import ChartDisplay
from duallyflat.diagrams.core.diagram import Interval
from duallyflat.diagrams.core.formatting import round_step
from duallyflat.diagrams.core.marks import Curve, Forbidden, Marks, xy
from duallyflat.errors import BadInput
from duallyflat.geometry import Array, Family
from duallyflat.geometry.numerics.arrays import Mask

_FARTHEST = 1e4  # rays in θ stop here, in units of the anchor's size
# The geodesics that the topics draw between default points.
_JOINED = (
    ("p", "q", "m"),
    ("corner_p", "corner_q", "m"),
    ("off_line", "line_a", "m"),
    ("line_a", "line_b", "m"),
    ("p", "q", "fisher-rao"),
    ("trip_p", "trip_q", "fisher-rao"),
)
_TURN = np.linspace(0, 2 * np.pi, 49)


def _round_values(centre: float, half: float) -> Array:
    step = round_step(half / 4)
    return step * np.arange(np.ceil((centre - half) / step), np.floor((centre + half) / step) + 1)


class GeneralAtlas(Atlas):
    """Its points are θ, it has no densities, and its divergence is written D_ψ."""

    noun = r"an input to $\psi$"
    spoken_noun = "an input to the potential psi"
    yardstick = r"the curvature of $\psi$"
    spoken_yardstick = "the curvature of psi"
    symbols = r"\theta"
    divergence_name = "the divergence"
    default_leg = 1.0
    area_formula = r"\det\,\nabla^2\psi"
    area_caption = r"The curvature of $\psi$ says how much each \gap{cell} is stretched."
    area_speech = (
        "Follow one cell across the grid. Its area is multiplied by the determinant of the Hessian of psi."
    )
    e_caption = r"Average the inputs $\theta$, and you walk the \e{e-geodesic}."
    e_speech = (
        "One answer is to blend the inputs, theta, at a steady rate. "
        "The path that we get is called the e-geodesic."
    )
    m_caption = r"Average the slopes $\eta = \nabla\psi$ instead: that is the \m{m-geodesic}."
    m_speech = (
        "Or blend the slopes, eta, and at each moment find the point that has those slopes. "
        "This path is called the m-geodesic."
    )

    def __init__(self, family: Family) -> None:
        self.family = family
        self._anchor: Array = getattr(family, "anchor", np.zeros(2))
        if not (family.contains(self._anchor) and np.array_equal(family.natural(self._anchor), self._anchor)):
            raise BadInput(
                f"the {family.name} family has no charts to draw; name another, or type its potential"
            )
        self.definition = potential_formula(family, r"\theta_1", r"\theta_2")
        self.footnotes = (self.definition,) if "=" in self.definition else ()
        self.home = self.natural = ChartDisplay(
            "natural",
            family.charts["natural"],
            r"\e{inputs $\theta$}",
            (r"\theta_1", r"\theta_2"),
            r"$\e{\theta} = (\theta_1,\,\theta_2) = \val{coordinates}$",
            r"A chart gives it two numbers: here, \e{$\theta$} itself.",
            partial(self._edge, self._domain_edge, "outside the domain"),
            speech="The simplest way is to give the two inputs themselves, called theta, "
            "and draw their grid.",
        )
        self.expectation = ChartDisplay(
            "expectation",
            family.charts["expectation"],
            r"\m{slopes $\eta$}",
            (r"\eta_1 = \partial_1\psi", r"\eta_2 = \partial_2\psi"),
            r"$\m{\eta} = \nabla\psi(\e{\theta}) = \val{coordinates}$",
            r"No two points share a \m{slope}, so the slopes name them too.",
            partial(self._edge, self._slope_edge, "not a slope"),
            speech="We could just as well give the two slopes of psi, called eta. "
            "Because psi is strictly convex, they tell us exactly where we are.",
        )
        self.tour = (self.natural, self.expectation)

    @cached_property
    def defaults(self) -> dict[str, tuple[float, ...]]:  # type: ignore[override]
        """Round points about the anchor, as far apart as the potential comfortably allows."""
        family, anchor = self.family, self._anchor
        point, corner_p, corner_q = self._steps(anchor, [35, 200, 330]) * [[0.4], [0.8], [0.35]]
        p, q = self._most_bowed()
        # The line is square to the way from p to q, so that its two feet part as the two geodesics do.
        foot = p + 0.7 * (q - p)
        across = family.turn(anchor + foot, q - p, np.pi / 2)
        across *= min(0.3, 0.5 * family.reach(anchor + foot, across, "e"))
        offsets = {"point": point, "p": p, "q": q, "corner_p": corner_p, "corner_q": corner_q}
        offsets |= {"trip_p": p + 0.25 * (q - p), "trip_q": p + 0.75 * (q - p)}
        offsets |= {"off_line": p, "line_a": foot, "line_b": foot + across}
        moves = np.array(list(offsets.values()))
        for _ in range(30):
            places = 1 - np.floor(np.log10(np.abs(moves).max(axis=0) / 2)).astype(int)
            for digits in places + np.arange(8)[:, None]:  # more only if two points would coincide
                rounded = (tuple(map(round, each.tolist(), digits.tolist())) for each in anchor + moves)
                points = dict(zip(offsets, rounded, strict=True))
                if all(points[start] != points[end] for start, end, _ in _JOINED):
                    break
            if all(self._joined(points[start], points[end], kind) for start, end, kind in _JOINED):
                break
            moves *= 0.7
        return points

    def _steps(self, point: Array, degrees: Sequence[float]) -> Array:
        """Steps of about one Fisher unit, or shorter if they would come near the edge."""
        steps = self.directions(point, np.radians(degrees))
        return steps * [[min(1.1, 0.7 * self.family.reach(point, step, "e"))] for step in steps]

    def _most_bowed(self) -> Array:
        """Two steps from the anchor, between whose ends the e- and m-geodesics part the most."""
        family, steps = self.family, self._steps(self._anchor, range(195, 555, 30))
        starts, ends = steps, np.roll(steps, 4, axis=0)  # a third of a turn apart
        p, q = self._anchor + starts, self._anchor + ends
        slopes = family.expectation(np.array([p, q, (p + q) / 2]))
        chord, bow = slopes[1] - slopes[0], (slopes[0] + slopes[1]) / 2 - slopes[2]
        with np.errstate(all="ignore"):
            # The area between them, in the metric, over the square of their length.
            area = np.linalg.det(np.stack([chord, bow], axis=1)) / np.sqrt(
                np.linalg.det(family.metric((p + q) / 2))
            )
            share = np.nan_to_num(np.abs(area) / (chord * (q - p)).sum(axis=1), posinf=0)
        best = share.round(3).argmax()
        return np.array(sorted([starts[best], ends[best]], key=tuple))

    def _joined(self, p: tuple[float, ...], q: tuple[float, ...], kind: str) -> bool:
        """Whether two points are moderately far apart, with a geodesic that stays in the domain."""
        try:
            self.family.path(p, q, kind)
        except BadInput:
            return False
        return bool(self.family.kl(p, q) + self.family.kl(q, p) < 6)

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
        return rf"D_\psi[{second}:{first}]"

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

    def _edge(self, outline: Callable[[Array], Array], text: str, x: Interval, y: Interval) -> Marks:
        if outline == self._slope_edge and not self._slopes_keep_rising:
            return {}
        return {"edge": Forbidden(Curve(outline, _TURN), text)}

    def _domain_edge(self, angles: Array) -> Array:
        return self._ray_ends(angles, self.family.contains, 1e13)

    def _slope_edge(self, angles: Array) -> Array:
        """The slopes at the edge of the domain, or far out where it has none."""
        return self.family.expectation(self._ray_ends(angles, self._has_slope, _FARTHEST))

    @np.errstate(all="ignore")
    def _has_slope(self, points: Array) -> Mask:
        return self.family.contains(points) & (np.abs(self.family.expectation(points)) < 1e14).all(axis=-1)

    @cached_property
    def _slopes_keep_rising(self) -> bool:
        """False if ψ stops being convex somewhere out of view: its far slopes then bound nothing."""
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
