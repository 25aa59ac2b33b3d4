"""A convex function, one of its tangents, and the gap between them."""

from functools import cached_property

import numpy as np

from duallyflat.diagrams.components.graphs import (
    along,
    graph,
    height_mark,
    line_through,
    stretch_where,
    zero_line,
)
from duallyflat.diagrams.components.potentials import PotentialTopic, is_named, rounded, stepped, usual_span
from duallyflat.diagrams.core.diagram import Axis, Diagram, Interval, Panel, framing
from duallyflat.diagrams.core.formatting import readout, written
from duallyflat.diagrams.core.marks import ABOVE, BELOW, LEFT, RIGHT, Label, Marks, Point, xy
from duallyflat.diagrams.core.parameters import number
from duallyflat.diagrams.core.topic import Report, memoize
from duallyflat.geometry import Potential
from duallyflat.geometry.numerics.arrays import Array, Mask

_WIDER = 3.5  # how far a scene zooms out to show that the gap is no parabola
# A base and a probe. The first two bases are a fair coin and a mean of 1.
_POINTS = {"bernoulli": (0.0, 3.0), "poisson": (0.0, 1.5), "exponential": (-0.6, -2.0)}

GAP, REVERSE_GAP = r"D_\psi[\theta:\theta_0]", r"D_\psi[\theta_0:\theta]"
KL, REVERSE_KL = r"\mathrm{KL}[p_0:p]", r"\mathrm{KL}[p:p_0]"
PARABOLA = r"\frac{1}{2}\psi''(\theta_0)\,(\theta-\theta_0)^2"


class TangentGap(PotentialTopic):
    video_title = "The gap above the tangent"
    base: float = number(None, "θ₀, where the tangent touches", symbol=r"\theta_0")
    probe: float = number(None, "θ, where the height is measured", symbol=r"\theta")

    def setup(self) -> None:
        psi, base, probe = self.psi, self.base, self.probe
        usual = _usual_points(psi)
        if (probe is None and base == usual[1]) or (base is None and probe == usual[0]):
            usual = usual[::-1]  # the point that was left out must differ from the one that was given
        self.base = self.checked_point("base", usual[0] if base is None else base)
        self.probe = self.checked_point("probe", usual[1] if probe is None else probe)
        self.has_parabola = bool(psi.curvature(self.base) > 0)
        self._frame_the_points()

    def report(self) -> Report:
        return {
            "gap": (self.psi.bregman(self.probe, self.base), "the height of ψ at θ above its tangent at θ₀"),
            "reverse_gap": (self.psi.bregman(self.base, self.probe), "the same with θ and θ₀ swapped"),
            "metric": (self.psi.curvature(self.base), "the second derivative of ψ at θ₀"),
        }

    def _frame_the_points(self) -> None:
        psi, base = self.psi, self.base
        # A probe next to the base shows no curve and no gap, so a point farther off sets the scale.
        stride = min(2.0, 2 * (base - psi.domain[0]), 2 * (psi.domain[1] - base))
        if not is_named(psi):
            stride = min(stride, float(np.ptp(usual_span(psi))))
        self.far = self.probe
        if abs(self.probe - base) < 0.15 * stride:
            self.far = stepped(psi, base, stride if self.probe >= base else -stride)
        ends = np.array([base, self.far])
        low, high = framing(ends, margin=0.6)
        self._x = (max(low, psi.domain[0]), min(high, psi.domain[1]))
        self._span = self.drawable(self._x, base)

        gaps = psi.bregman(ends[::-1], ends)
        self._largest_gap = float(gaps.max())
        self._y = framing(psi.value(ends), psi.value(ends) - gaps[::-1], margin=0.22)

        def in_view(x: Array) -> Mask:
            gap, height = psi.bregman(x, base), psi.value(x)
            return (gap < 1.35 * gaps[0]) & (height < self._y[1]) & (height - gap > self._y[0])

        self.sweep = stretch_where(in_view, framing(self._span, margin=-0.08), base)
        self.closest = self._where_parabola_fits()

    def _where_parabola_fits(self) -> float:
        """The fraction of the way from the base to the probe at which the two agree to about 1%."""
        fractions = 0.5 ** np.arange(3, 11)
        points = self.base + fractions * (self.far - self.base)
        gaps = self.psi.bregman(points, self.base)
        fits = np.abs(gaps - self.parabola(points, self.base)) <= 0.01 * gaps
        return float(fractions[fits.argmax()])

    @cached_property
    def needs_wider_view(self) -> bool:
        """Whether the gap looks like its parabola already, and parts from it only in a wider view."""
        if not self.has_parabola or np.isfinite(self.psi.domain).any():
            return False
        points = self.base + np.array([1, _WIDER]) * (self.far - self.base)
        with np.errstate(all="ignore"):
            near, far = self.psi.bregman(points, self.base) / self.parabola(points, self.base)
        return bool(abs(near - 1) < 0.15 and far < 0.75)

    def parabola(self, x: Array | float, base: float) -> Array:
        return 0.5 * self.psi.curvature(base) * (x - base) ** 2

    def diagram(
        self, base: float, probe: float, swap: float = 1, compare: float = 0, zoom: float = 0, back: float = 0
    ) -> Diagram:
        """`swap` rolls a second tangent from the base to the probe, `compare` carries its gap beside
        the first, and `zoom` closes in on the base, taking the probe along. `back` widens the view."""
        psi, shrink = self.psi, self.closest**zoom
        probe = (1 - shrink) * base + shrink * probe
        scale = max(self._largest_gap, float(psi.bregman(probe, base)))
        return self._diagram(base, probe, swap, compare, shrink * _WIDER**back, scale)

    def _diagram(
        self, base: float, probe: float, swap: float, compare: float, shrink: float, scale: float
    ) -> Diagram:
        psi = self.psi
        touch = (1 - swap) * base + swap * probe
        gap, reverse = psi.bregman(probe, base), psi.bregman(base, touch)
        parabola = self.parabola(probe, base)

        def marks(x: Interval, y: Interval) -> Marks:
            return self._graph(x) | self._tangent(base, x) | self._gaps(base, probe, touch, compare, x)

        axes = Axis(self._x, r"\theta"), Axis(self._y, r"\psi")
        panels = {
            "graph": Panel(self.psi_title, *axes, marks(self._x, self._y), refill=marks),
            "heights": self._heights(base, probe, shrink),
        }
        readouts = {
            "gap": readout(gap, scale),
            "reverse_gap": readout(reverse, scale),
            "metric": readout(psi.curvature(base), float(psi.curvature(np.array(self.sweep)).max())),
            "ratio": readout(gap / parabola if parabola > 0 else np.inf, 1),
        }
        return Diagram(panels, readouts)

    @memoize
    def _graph(self, x: Interval) -> Marks:
        spots = np.linspace(*self.sweep, 5)[[4, 0, 3, 1, 2]]
        return {
            "graph": graph(self.psi.value, self.drawable(x, self.base), "e"),
            "graph.label": Label(r"$\psi$", xy(spots, self.psi.value(spots)), "e", ABOVE, "name"),
        }

    @memoize
    def _tangent(self, base: float, x: Interval) -> Marks:
        height, slope = float(self.psi.value(base)), float(self.psi.slope(base))
        spots = np.linspace(*x, 9)[[7, 1, 6, 2, 5, 3]]
        return {
            "tangent": line_through(base, height, slope, x, weight="thin"),
            "base": Point((base, height)),
            "base.label": Label(r"base $\theta_0$", (base, height), side=120),
            "tangent.label": Label("tangent", xy(spots, height + slope * (spots - base)), side=BELOW),
        }

    def _gaps(self, base: float, probe: float, touch: float, compare: float, x: Interval) -> Marks:
        psi = self.psi
        top = xy(probe, psi.value(probe))
        foot = top - xy(0, psi.bregman(probe, base))
        reverse = float(psi.bregman(base, touch))
        reverse_top = xy(base, psi.value(base))
        reverse_foot = reverse_top - (0, reverse)
        side, way = (RIGHT, 1) if probe >= base else (LEFT, -1)
        beside = foot - (0.045 * (self._x[1] - self._x[0]) * way, 0)
        if beside[1] + reverse > self._y[1]:  # too tall to stand there, it hangs from the curve
            beside[1] = top[1] - reverse
        copy = reverse_foot + compare * (beside - reverse_foot)
        height, slope = float(psi.value(touch)), float(psi.slope(touch))
        return {
            "swapped.tangent": line_through(touch, height, slope, x, "muted", "thin"),
            "gap": height_mark(probe, foot[1], top[1], "gap"),
            "swapped.gap": height_mark(base, reverse_foot[1], reverse_top[1], "gap"),
            "copy": height_mark(copy[0], copy[1], copy[1] + reverse, "muted"),
            "probe": Point(top, "square"),
            "probe.label": Label(r"probe $\theta$", top, side=120),
            "gap.label": Label(f"${GAP}$", along(foot, top), "gap", side),
            "swapped.label": Label(f"${REVERSE_GAP}$", along(reverse_foot, reverse_top), "gap", side),
        }

    def _heights(self, base: float, probe: float, shrink: float) -> Panel:
        """The gap alone, as a function of the probe."""
        psi = self.psi
        low, high = x = self._x
        if shrink != 1:
            x = base + shrink * (low - base), base + shrink * (high - base)
        tallest = 1.45 * float(psi.bregman(self.base + shrink * (self.far - self.base), self.base))
        gap = float(psi.bregman(probe, base))
        marks: Marks = {
            "gap": height_mark(probe, 0, gap, "gap"),
            "base": Point((base, 0)),
            "probe": Point((probe, gap), "square"),
        }
        axes = Axis(x, r"\theta"), Axis(framing(0, tallest, margin=0.06), r"D_\psi")

        def profiles(x: Interval, y: Interval) -> Marks:
            return self._profiles(base, x, tallest)

        marks = profiles(x, axes[1].limits) | marks
        return Panel("height above the tangent", *axes, marks, shifts=True, refill=profiles)

    @memoize
    def _profiles(self, base: float, limits: Interval, tallest: float) -> Marks:
        span = max(limits[0], self._span[0]), min(limits[1], self._span[1])
        if limits[0] < self._x[0] or limits[1] > self._x[1]:
            span = self.drawable(limits, base)

        def gap(x: Array) -> Array:
            return self.psi.bregman(x, base)

        def parabola(x: Array) -> Array:
            return self.parabola(x, base)

        low, high = stretch_where(lambda x: np.maximum(gap(x), parabola(x)) < tallest, span, base)
        spots = np.linspace(low, high, 11)[[1, 9, 2, 8, 0, 10]]
        name = "parabola" if self.psi.curvature(base) > 0 else r"$\psi'' = 0$"
        return {
            "backdrop.zero": zero_line(limits),
            "profile": graph(gap, span, "gap"),
            "parabola": graph(parabola, limits, "fisher"),
            "profile.label": Label(f"${GAP}$", xy(spots, gap(spots)), "gap"),
            "parabola.label": Label(name, xy(spots, parabola(spots)), "fisher"),
        }

    def figure(self) -> Diagram:
        # A probe close to the base gets a close-up; otherwise this is 1.
        step = abs(self.probe - self.base)
        shrink = max(step / abs(self.far - self.base), 1e-6) if step else 1
        diagram = self._diagram(self.base, self.probe, 1, 0, shrink, float(np.asarray(self.values["gap"])))
        gap, reverse = GAP, REVERSE_GAP
        if self.psi.distributions:
            gap, reverse = f"{gap} = {KL}", f"{reverse} = {REVERSE_KL}"
        footer = [
            *self.footnotes,
            rf"$\theta_0 = {written(self.base)},\ \theta = {written(self.probe)}$",
            rf"$\gap{{{gap} = \val{{gap}}}}$",
            rf"$\gap{{{reverse} = \val{{reverse_gap}}}}$",
            rf"$\fisher{{\psi''(\theta_0) = {readout(self.values['metric'])}}}$",
        ]
        unprinted = ["copy"] if self.probe != self.base else ["copy", "gap", "swapped", "probe"]
        return diagram.for_print("graph", "heights", without=unprinted, footer=footer)

    def caption(self) -> str:
        bars = (
            rf"The bar at the probe $\theta$ (square) is ${GAP}$, and the bar at the base, "
            rf"above the tangent at the probe, is ${REVERSE_GAP}$."
            if self.probe != self.base
            else r"The probe $\theta$ is at the base, so the divergence is zero."
        )
        dotted = (
            r"the parabola with the same curvature $\psi''(\theta_0)$ at the base (dotted)."
            if self.has_parabola
            else r"a level line (dotted) in place of a parabola, since $\psi''(\theta_0) = 0$."
        )
        meaning = (
            rf" Here $\psi$ is the log-normaliser of the {self.psi.distributions} distributions. "
            rf"With $p_0$ at the base and $p$ at the probe, ${GAP} = {KL}$, "
            r"and $\psi''$ is the Fisher information."
            if self.psi.distributions
            else ""
        )
        return (
            rf"The first panel shows $\psi$ and its tangent (thin) at the base $\theta_0$ (circle). {bars} "
            rf"The second panel shows ${GAP}$ as the probe moves (solid), and {dotted}{meaning}"
        )


def _usual_points(psi: Potential) -> tuple[float, float]:
    """A base and a probe. A typed ψ may grow so fast that they must be closer together."""
    (low, high), anchor = psi.domain, psi.anchor
    base = -0.4 if low < -0.4 < high else anchor - min(0.4, 0.4 * (anchor - low))
    probe = 2.0 if low < 2 < high else anchor + min(2, 0.8 * (high - anchor))
    if is_named(psi):
        return _POINTS.get(psi.name, (base, probe))
    low, high = span = usual_span(psi)
    base, probe = rounded(max(base, anchor - 0.6 * (anchor - low)), span), rounded(min(probe, high), span)
    near = framing(span, margin=0.25)
    if abs(probe - base) > 0.15 * (high - low) and near[0] < min(base, probe) < max(base, probe) < near[1]:
        return base, probe
    # The familiar points do not suit a ψ that bends somewhere else, such as left of 0.
    return rounded(anchor - 0.3 * (anchor - low), span), rounded(anchor + 0.85 * (high - anchor), span)
