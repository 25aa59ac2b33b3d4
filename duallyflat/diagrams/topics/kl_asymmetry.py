"""Two Gaussians, and the integrand of their KL divergence in each order."""

from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from duallyflat.diagrams.atlases.gaussian import GaussianAtlas
from duallyflat.diagrams.components.graphs import zero_line
from duallyflat.diagrams.core.diagram import Axis, Diagram, Interval, Panel, framing
from duallyflat.diagrams.core.formatting import readout, remark, stated
from duallyflat.diagrams.core.marks import ABOVE, BELOW, Curve, Label, Marks, Point, Polyline, Region, xy
from duallyflat.diagrams.core.parameters import numbers
from duallyflat.diagrams.core.topic import Report, Topic, memoize
from duallyflat.diagrams.plot import Plot
from duallyflat.geometry import Array
from duallyflat.geometry.integrand import Integrand

NARROW, WIDE = 0.6, 1.6  # the widths that a scene gives q, as multiples of p's
BOTH_ORDERS = r"$\mathrm{KL}[p:q] = \gap{\val{pq}}$", r"$\mathrm{KL}[q:p] = \gap{\val{qp}}$"

_ATLAS = GaussianAtlas()
_FAMILY = _ATLAS.family
_WIDTHS = np.concatenate([[-9, -7, -5.5], np.linspace(-4.5, 4.5, 91), [5.5, 7, 9]])  # knots, about a mean

Bell = tuple[float, float]


class Scales(NamedTuple):
    """A panel has the densities at their true height, and the integrand below them on a `zero` of its own."""

    x: Interval
    y: Interval
    zero: float
    magnified: float  # the height of an integrand of 1


class KlAsymmetry(Topic):
    video_title = "KL is not symmetric"
    p: Array = numbers((0, 1), "the first Gaussian, as μ, σ", _ATLAS.coordinates)
    q: Array = numbers((1, NARROW), "the second", _ATLAS.coordinates)

    def setup(self) -> None:
        self.p, self.q = _ATLAS.point("p", self.p), _ATLAS.point("q", self.q)
        # The side of p on which a scene's q does most of its moving.
        self.side = -1.0 if self.q[0] < self.p[0] else 1.0
        self.scales = _scales(self.p, [self.q], 3.4)

    def report(self) -> Report:
        forward, reverse = _FAMILY.kl(self.p, self.q), _FAMILY.kl(self.q, self.p)
        return {"kl_pq": (forward, "KL[p:q]"), "kl_qp": (reverse, "KL[q:p]")}

    def _moved(self, shift: float, width: float) -> Array:
        return self.p[0] * np.array([1, 0]) + self.p[1] * np.array([shift, width])

    @memoize
    def _swept(self, narrowest: float) -> Scales:
        """The scales hold still until q is narrower than usual, and then give way to it."""
        poses = [(self.side, narrowest), (self.side, WIDE), (-self.side, 1), (1.5 * self.side, 1)]
        return _scales(self.p, [self._moved(*pose) for pose in poses], 2.9)

    def diagram(self, shift: float = 0, width: float = 1, own: float = 0, swapped: float = 1) -> Diagram:
        """q is p moved by `shift` and given a `width`, both in p's widths, or with `own` the given q.
        Until it is `swapped`, the second panel is a copy of the first."""
        q = self.q if own else self._moved(shift, width)
        scales = self.scales if own else self._swept(min(width, NARROW))
        bells: dict[str, Bell] = {"p": tuple(self.p), "q": tuple(q)}
        forward, reverse = Integrand(self.p, q), Integrand(q, self.p)
        x, y, curves = self._profiles
        dots: Marks = {"profile.dots": Point(xy(q[1], [forward.total, reverse.total]), role="gap")}
        first = _order_panel(bells, "p", "q", forward, scales)
        panels = {
            "pq": first,
            "qp": _order_panel(bells, "q", "p", reverse, scales) if swapped else first,
            "widths": Panel("both orders, as the width changes", x, y, curves | dots),
        }
        scale = None if own else 1
        above, below = forward.parts
        amounts = {"pq": forward.total, "qp": reverse.total, "above": above, "below": below}
        return Diagram(panels, {name: readout(amount, scale) for name, amount in amounts.items()})

    @cached_property
    def _profiles(self) -> tuple[Axis, Axis, Marks]:
        """Both orders for every width of q, at a mean that is one of p's widths away."""
        p, mean = self.p, self._moved(self.side, 1)[0]
        widths, shown = (0.4 * p[1], 2 * p[1]), (0.0, 2.2)
        marks: Marks = {
            "profile.equal": Polyline(xy(p[1], shown), role="muted", weight="thin"),
            "profile.equal.label": Label(r"$\sigma_q = \sigma_p$", (p[1], 0.9 * shown[1]), "muted", 0),
        }

        def forward(width: Array) -> Array:
            return _FAMILY.kl(p, xy(mean, width))

        def reverse(width: Array) -> Array:
            return _FAMILY.kl(xy(mean, width), p)

        plot = Plot(_ATLAS)
        plot.graph_curve(forward, r"$\mathrm{KL}[p:q]$", over=widths, name="profile.pq", role="gap")
        plot.graph_curve(
            reverse, r"$\mathrm{KL}[q:p]$", over=widths, name="profile.qp", role="gap", dash="dashed"
        )
        plot.limits("graph", x=widths, y=shown)
        return Axis(widths, r"\sigma_q"), Axis(shown), {**marks, **plot.graph_panel().marks}

    def figure(self) -> Diagram:
        footer = [*BOTH_ORDERS, f"${_ATLAS.symbols}$: {stated(p=self.p, q=self.q)}"]
        return self.diagram(own=1).for_print("pq", "qp", footer=footer)

    def caption(self) -> str:
        return (
            "Each panel shows the densities $p$ (solid) and $q$ (dashed) above the integrand of one order "
            "of KL, whose weight is the shaded density. The divergence is the area above the line less the "
            "area below it. Dots mark the peaks, and both panels have the same scales."
        ) + remark(
            (np.array_equal(self.p, self.q), "Here $p$ is $q$, so both orders are zero."),
            (self.p[1] == self.q[1], "Here the widths are equal, so the two orders agree."),
        )


def _knots(bell: Bell | Array, x: Interval) -> Array:
    """Close together under the bell, so that a narrow peak cannot slip between two samples."""
    inner = bell[0] + bell[1] * _WIDTHS
    return np.concatenate([x[:1], inner[(x[0] < inner) & (inner < x[1])], x[1:]])


def _scales(p: Array, qs: list[Array], widths: float) -> Scales:
    """Room for both orders of p with any of the qs, out to `widths` standard deviations from each mean."""
    bells = np.array([p, *qs])
    x = framing(bells[:, :1] + bells[:, 1:] * (-widths, widths), margin=0)
    heights = [Integrand(*pair)(_knots(pair[0], x)) for q in qs for pair in ((p, q), (q, p))]
    peak = float(_FAMILY.density(bells, bells[:, 0]).max())
    low, high = float(np.min(np.concatenate(heights))), float(np.max(np.concatenate(heights)))
    high = high if high > 0 else peak
    span = high - low
    # The integrand's whole range is a little taller than the tallest bell.
    magnified = 1.22 * peak / span
    zero = -magnified * (high + 0.08 * span)
    return Scales(x, (zero + magnified * (low - 0.27 * span), 1.24 * peak), zero, magnified)


def _order_panel(
    bells: dict[str, Bell], first: str, second: str, integrand: Integrand, scales: Scales
) -> Panel:
    """One order of KL: both densities, with the first one shaded, above the signed integrand."""
    marks = _zero_lines(scales) | _lobes(integrand, bells[first], scales, first, second)
    if len(crossings := integrand.crossings):
        plumbs = xy(crossings[:, None], xy(scales.zero, _FAMILY.density(bells[first], crossings)))
        marks["integrand.crossings"] = Polyline(plumbs, role="grid", weight="hair", dash="dashed")
    for name, bell in bells.items():
        marks |= _density(name, bell, scales, name == first)
    title = rf"$\mathrm{{KL}}[{first}:{second}]$: weighted by ${first}$"

    def refill(x: Interval, y: Interval) -> Marks:
        return _order_panel(bells, first, second, integrand, scales._replace(x=x)).marks

    return Panel(title, Axis(scales.x, "x"), Axis(scales.y, shown=False), marks, refill=refill)


@memoize
def _zero_lines(scales: Scales) -> Marks:
    return {
        "backdrop.floor": zero_line(scales.x, "grid"),
        "integrand.zero": Polyline(xy(scales.x, scales.zero), role="grid", weight="thin"),
    }


@memoize
def _density(name: str, bell: Bell, scales: Scales, shaded: bool) -> Marks:
    def trace(x: Array) -> Array:
        return xy(x, _FAMILY.density(bell, x))

    curve = Curve(trace, _knots(bell, scales.x), dash="solid" if name == "p" else "dashed")
    spots = trace(bell[0] + bell[1] * np.array([0, -0.7, 0.7]))
    return {
        name: Region(curve, floor=0) if shaded else curve,
        f"{name}.peak": Point(spots[0]),
        f"{name}.label": Label(f"${name}$", spots, side=ABOVE, size="name"),
    }


def _lobes(integrand: Integrand, weight: Bell, scales: Scales, first: str, second: str) -> Marks:
    """The integrand, cut where the densities cross, so that each piece has one sign."""
    x, marks = scales.x, Marks()
    cuts = [x[0], *(at for at in integrand.crossings if x[0] < at < x[1]), x[1]]

    def trace(x: Array) -> Array:
        return xy(x, scales.zero + scales.magnified * integrand(x))

    for index, piece in enumerate(pairwise(cuts)):
        inner = _knots(weight, piece)
        below = integrand(inner).sum() < 0
        curve = Curve(trace, inner, role="cross" if below else "gap")
        marks[f"integrand.lobe{index}"] = Region(curve, floor=scales.zero)

    points = trace(_knots(weight, x))
    top = points[:, 1].argmax() if integrand.total else len(points) // 2
    bottom = points[:, 1].argmin()
    # The name goes on the flank that faces away from the negative part.
    away, side = (-7, 135) if top < bottom else (7, 45)
    flank = points[np.clip([top + away, top], 0, len(points) - 1)]
    marks["integrand.label"] = Label(rf"${first}\,\log({first}/{second})$", flank, "gap", side)
    if points[bottom, 1] < scales.zero:
        marks["integrand.negative"] = Label(f"${first} < {second}$", points[bottom], "cross", BELOW)
    return marks
