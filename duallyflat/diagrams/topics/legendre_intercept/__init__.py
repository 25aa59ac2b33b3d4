"""A convex function with one tangent, beside its Legendre dual."""

from functools import partial

import numpy as np

from duallyflat.diagrams.components.graphs import along, graph, height_mark, line_through, stretch_where
from duallyflat.diagrams.components.potentials import PotentialTopic, usual_span
from duallyflat.diagrams.core.diagram import Axis, Diagram, Interval, Panel, framing
from duallyflat.diagrams.core.formatting import readout, written
from duallyflat.diagrams.core.marks import (
    ABOVE,
    BELOW,
    LEFT,
    RIGHT,
    Curve,
    Label,
    Marks,
    Point,
    Polyline,
    Region,
    even_knots,
    xy,
)
from duallyflat.diagrams.core.parameters import number
from duallyflat.diagrams.core.themes import Role
from duallyflat.diagrams.core.topic import Report, memoize
from duallyflat.diagrams.topics.legendre_intercept.limits import Limits, limits_of, tail_points, usual_theta
from duallyflat.geometry import Array


class LegendreIntercept(PotentialTopic):
    video_title = "The Legendre transform"
    theta: float = number(None, "θ, where the tangent touches")

    def setup(self) -> None:
        psi = self.psi
        low, high = usual_span(psi)
        theta = usual_theta(psi) if self.theta is None else self.theta
        self.theta = theta = self.checked_point("theta", theta)

        self.sweep = (min(low, theta), max(high, theta))
        rolled = np.linspace(*self.sweep, 101)
        heights, slopes, duals = psi.value(rolled), psi.slope(rolled), psi.dual_at(rolled)
        whole = limits_of(psi, self.sweep, rolled)
        # The scene also shows the line ηx above θ.
        y = framing(heights, -duals, 0, theta * psi.slope(theta))
        self._limits = whole._replace(y=y)
        self._span = self.drawable(whole.x, theta)
        self._roomy_dual_y = framing(duals, -heights, 0)
        swept = {"theta": rolled, "slope": slopes, "dual": duals, "psi": heights, "pairing": rolled * slopes}
        self._scales = {name: np.abs(values).max() for name, values in swept.items()}
        self._slopes = framing(slopes, margin=0)

        slope = psi.slope(theta)
        self.trials = stretch_where(lambda x: (y[0] < slope * x) & (slope * x < y[1]), self.sweep, theta)
        # Curvatures are compared away from any place where ψ'' is 0, since ψ*'' is infinite there.
        bends = psi.curvature(rolled)
        clear = rolled[bends > 0.15 * bends.max()]
        bends = psi.curvature(clear)
        self.sharpest, self.gentlest = float(clear[bends.argmax()]), float(clear[bends.argmin()])

    def report(self) -> Report:
        return {
            "slope": (self.psi.slope(self.theta), "η, the slope of the tangent"),
            "intercept": (-self.psi.dual_at(self.theta), "the height of the tangent at 0"),
            "dual": (self.psi.dual_at(self.theta), "ψ*(η), which is minus the intercept"),
        }

    def diagram(
        self, theta: float, trial: float, traced: float = 0, lift: float = 0, back: float = 0, room: float = 0
    ) -> Diagram:
        """`traced` is how much of the sweep ψ* has been drawn for; from 1 to 2 it runs on past both ends.
        `back` is how much of ψ has been drawn from ψ*.
        `lift` slides the tangent up to the origin, `trial` is where it is compared with ψ, and `room`
        opens the dual panel to show its own intercepts."""
        low, high = np.add(self._limits.dual_y, room * np.subtract(self._roomy_dual_y, self._limits.dual_y))
        return self._diagram(self._limits._replace(dual_y=(low, high)), theta, traced, lift, trial, back)

    def _diagram(
        self, limits: Limits, theta: float, traced: float, lift: float, trial: float, back: float
    ) -> Diagram:
        psi, (x, y, dual_x, dual_y) = self.psi, limits
        height, slope, dual = float(psi.value(theta)), float(psi.slope(theta)), float(psi.dual_at(theta))
        rise = dual - float(psi.bregman(trial, theta))
        bend = float(psi.curvature(theta))
        dual_bend = 1 / bend if bend > 0 else np.inf

        spots = np.linspace(*self.trials, 5)[[4, 3, 0, 1, 2]]
        tangent = _tangent("tangent", theta, height, slope, (x, y), "m", r"slope $\eta$")
        primal = self._graph(back, x, y) | tangent
        primal |= _intercept("intercept", -dual, "m", r"$-\psi^*(\eta)$", theta)
        foot, top = xy(trial, trial * slope - rise), xy(trial, trial * slope)
        side = RIGHT if theta > 0 else LEFT
        primal |= {
            "intercept.word": Label("intercept", along(xy(0, 0), xy(0, -dual)), "m", side),
            "lifted.label": Label(r"$\eta x$", xy(spots, slope * spots + (lift - 1) * dual), "m", BELOW),
            "lifted": line_through(0, (lift - 1) * dual, slope, x, "m", "thin"),
            "rise": height_mark(trial, foot[1], top[1], "gap"),
            "rise.trial": Label("$x$", foot, "gap", ABOVE if rise < 0 else BELOW),
            "rise.label": Label(r"$\eta x - \psi(x)$", along(foot, top), "gap"),
            "bend": _osculating(theta, height, slope, bend, self._span, y),
            "returned": height_mark(theta, 0, height, "e"),
        }
        primal["graph.label"] = primal.pop("graph.label")  # it has the most room, so it is placed last
        tangent = _tangent("dual_tangent", slope, dual, theta, (dual_x, dual_y), "e", r"slope $\theta$")
        image = self._dual_graph(traced, dual_x, dual_y) | tangent
        image |= _intercept("dual_intercept", -height, "e", r"$-\psi(\theta)$", slope)
        image |= {
            "height": height_mark(slope, 0, dual, "m"),
            "image": Point((slope, dual), "square"),
            "height.label": Label(r"$\psi^*(\eta)$", along(xy(slope, 0), xy(slope, dual)), "m", LEFT),
            "bend": _osculating(slope, dual, theta, dual_bend, self._slopes, dual_y),
        }
        dual_axes = Axis(dual_x, r"\eta"), Axis(dual_y, r"\psi^*")

        def refill(key: str, x: Interval, y: Interval) -> Marks:
            other = limits._replace(x=x, y=y) if key == "primal" else limits._replace(dual_x=x, dual_y=y)
            return self._diagram(other, theta, traced, lift, trial, back).panels[key].marks

        axes = Axis(x, r"\theta"), Axis(y, r"\psi")
        panels = {
            "primal": Panel(self.psi_title, *axes, primal, refill=partial(refill, "primal")),
            "dual": Panel(
                r"\m{the dual $\psi^*(\eta)$}", *dual_axes, image, shifts=True, refill=partial(refill, "dual")
            ),
        }
        numbers = {"theta": theta, "slope": slope, "dual": dual, "psi": height, "pairing": theta * slope}
        readouts = {name: readout(value, self._scales[name]) for name, value in numbers.items()}
        readouts |= {
            "intercept": readout(-dual, self._scales["dual"]),
            "rise": readout(rise, self._scales["dual"]),
            "bend": readout(bend, float(psi.curvature(self.sharpest))),
            "dual_bend": readout(dual_bend, 1 / float(psi.curvature(self.gentlest))),
        }
        return Diagram(panels, readouts)

    def _up_to(self, fraction: float) -> Interval:
        return self.sweep[0], self.sweep[0] + fraction * (self.sweep[1] - self.sweep[0])

    @memoize
    def _graph(self, back: float, x: Interval, y: Interval) -> Marks:
        psi, span = self.psi, self._span if x == self._limits.x else self.drawable(x, self.theta)
        spots = np.linspace(*self.sweep, 7)[[0, 1, 6, 5, 2]]
        return _zero_lines(x, y) | {
            "graph": graph(psi.value, span, "e"),
            "graph.label": Label(r"$\psi$", xy(spots, psi.value(spots)), "e", ABOVE, "name"),
            "again": graph(psi.value, self._up_to(back), "e", "bold"),
        }

    @memoize
    def _tails(self, slopes: Interval) -> list[Array]:
        low, high = self.sweep
        step = (high - low) / 100
        return [tail_points(self.psi, low, -step, slopes), tail_points(self.psi, high, step, slopes)]

    @memoize
    def _dual_graph(self, traced: float, x: Interval, y: Interval) -> Marks:
        def dual(theta: Array) -> Array:
            return xy(self.psi.slope(theta), self.psi.dual_at(theta))

        tails = [
            np.interp(max(traced - 1, 0) * np.arange(len(tail)), np.arange(len(tail)), tail)
            for tail in self._tails(x)
        ]
        swept = even_knots(*self._up_to(min(traced, 1)))
        knots = np.sort(np.concatenate([swept, *tails])) if traced > 1 else swept
        spots = dual(np.linspace(*self.sweep, 7)[[2, 1, 3, 4, 0]])
        return _zero_lines(x, y) | {
            "dual": Curve(dual, knots, role="m"),
            "dual.label": Label(r"$\psi^*$", spots, "m", BELOW, "name"),
        }

    def figure(self) -> Diagram:
        footer = [
            *self.footnotes,
            rf"$\e{{\theta = {written(self.theta)}}}$",
            rf"$\m{{\eta = \psi'(\theta) = {readout(self.values['slope'])}}}$",
            rf"$\m{{\psi^*(\eta) = \eta\theta - \psi(\theta) = {readout(self.values['dual'])}}}$",
        ]
        unprinted = ["lifted", "rise", "bend", "returned", "again", "dual_intercept", "intercept.word"]
        limits = limits_of(self.psi, self.sweep, np.array(self.theta))
        diagram = self._diagram(limits, self.theta, 2, 0, self.theta, 0)
        return diagram.for_print("primal", "dual", without=unprinted, footer=footer)

    def caption(self) -> str:
        if not self.psi.distributions:
            return self._panels_described()
        return (
            rf"{self._panels_described()} Here $\psi$ is the log-normaliser of the {self.psi.distributions} "
            r"distributions, so its slope $\eta$ is their mean."
        )

    def _panels_described(self) -> str:
        if abs(float(self.psi.dual_at(self.theta))) < 1e-12 * self._scales["dual"]:
            return (
                r"In the first panel, the tangent (thin) to $\psi$ (solid) at $\theta$ has slope $\eta$ "
                r"and passes through the origin. So in the second, the dual $\psi^*$ (dashed) is zero "
                r"at $\eta$, where its own tangent has slope $\theta$."
            )
        return (
            r"In the first panel, the tangent (thin) to $\psi$ (solid) at $\theta$ has slope $\eta$, "
            r"and the bar marks its intercept, $-\psi^*(\eta)$. In the second, the bar marks the height "
            r"of the dual $\psi^*$ (dashed) at $\eta$, where its own tangent has slope $\theta$."
        )


def _zero_lines(x: Interval, y: Interval) -> Marks:
    return {"backdrop.zero": Polyline([xy(x, 0), xy(0, y)], role="grid", weight="thin", backdrop=True)}


def _tangent(
    name: str, x: float, y: float, slope: float, limits: tuple[Interval, Interval], role: Role, text: str
) -> Marks:
    """A tangent, and a triangle under it that shows its slope. A flatter one gets a longer triangle."""
    (left, right), (bottom, top) = limits
    steepness = abs(slope) * (right - left) / (top - bottom) + 1e-9
    # On the dual, the triangle runs uphill, clear of the height that is marked at the same point.
    uphill = role == "e"
    across = (right - x if uphill == (slope >= 0) else x - left) / (right - left)
    upward = (top - y if uphill else y - bottom) / (top - bottom)
    share = min(0.15 / np.sqrt(steepness), 0.24, 0.85 * across, min(0.28, 0.85 * upward) / steepness)
    run = share * (right - left) * (1 if slope >= 0 else -1)
    start = xy(x, y) if uphill else xy(x - run, y - slope * run)
    corner, end = start + xy(run, 0), start + xy(run, slope * run)
    anchors = [corner, (start + corner) / 2, xy(x, y)]
    return {
        name: line_through(x, y, slope, limits[0], weight="thin"),
        f"{name}.slope": Polyline([start, corner, end], role=role, weight="thin"),
        f"{name}.point": Point((x, y), "circle" if role == "m" else "square"),
        f"{name}.slope.label": Label(text, anchors, role, 315 if slope >= 0 else 225),
    }


def _intercept(name: str, height: float, role: Role, text: str, touch: float) -> Marks:
    return {
        name: height_mark(0, 0, height, role),
        f"{name}.point": Point((0, height), role=role, small=True),
        f"{name}.label": Label(text, along(xy(0, 0), xy(0, height)), role, RIGHT if touch > 0 else LEFT),
    }


def _osculating(x: float, y: float, slope: float, bend: float, across: Interval, upward: Interval) -> Region:
    """The wedges between a tangent and the parabola that bends as the graph does at (x, y).

    They stop where the graph does, at the ends of `across`.
    """
    bend = min(bend, 1e200)
    reach = min(0.3 * (across[1] - across[0]), np.sqrt(0.3 * (upward[1] - upward[0]) / max(bend, 1e-200)))

    def outline(t: Array) -> Array:
        """Up from the tangent for t below -1, along the parabola, and down again above 1."""
        step = np.clip(reach * np.clip(t, -1, 1), across[0] - x, across[1] - x)
        return xy(x + step, y + slope * step + 0.5 * bend * step**2 * np.minimum(1, 2 - abs(t)))

    return Region(Curve(outline, np.linspace(-2, 2, 17), role="fisher", weight="thin"))
