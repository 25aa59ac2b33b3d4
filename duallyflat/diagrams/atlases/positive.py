"""Families with two positive parameters: gamma, beta, and pairs of weights."""

import numpy as np

from duallyflat.diagrams.atlases.atlas import SPREAD, Atlas, Lattice, only_within, ruled
from duallyflat.diagrams.components.portraits import Bars, Densities, Portrait
from duallyflat.diagrams.components.views import ChartDisplay
from duallyflat.diagrams.core.diagram import Interval, framing
from duallyflat.diagrams.core.marks import Curve, Forbidden, Marks, xy
from duallyflat.diagrams.core.themes import Role
from duallyflat.errors import BadInput
from duallyflat.geometry import Array, Beta, Family, Gamma, PositiveMeasures

_LEAST, _MOST = 1e-2, 1e6  # of either parameter


def _quadrant(family: Family, key: str, title: str, axes: tuple[str, str]) -> ChartDisplay:
    return ChartDisplay(
        key,
        family.charts[key],
        title,
        axes,
        rf"({axes[0]},\,{axes[1]})",
        lambda x, y: only_within(x, y, (0, np.inf), (0, np.inf), "not positive"),
        edge_near=lambda points: -0.05 * points,
    )


def _left_of_logarithm(x: Interval, y: Interval) -> Marks:
    """Jensen's inequality: the mean of log x is less than the log of the mean."""
    left, top = framing(x, margin=1)[0], framing(y, margin=1)[1]
    start = min(left, np.log(top) - 1)

    def outline(t: Array) -> Array:
        """Up the curve for t below 1, then back across the top, out of view."""
        along = start + np.minimum(t, 1) * (np.log(top) - start)
        return xy(along + np.maximum(t - 1, 0) * (start - along), np.exp(along))

    return {"edge": Forbidden(Curve(outline, np.append(np.linspace(0, 1, 25), 2)), "no density")}


def _under_log_simplex(x: Interval, y: Interval) -> Marks:
    """Jensen's inequality: the geometric means of x and 1 - x sum to less than 1."""
    far = 2 * min(x[0], y[0], -1)

    def outline(odds: Array) -> Array:
        """The logs of u and 1 - u, bent round out of view to meet at the far corner."""
        edge = -np.logaddexp(0, xy(-odds, odds))
        return edge + np.maximum(np.abs(odds / far) - 1, 0)[:, None] * (far - edge)

    knots = np.concatenate([[2 * far], np.linspace(far, -far, 41), [-2 * far]])
    return {"edge": Forbidden(Curve(outline, knots), "no density")}


class _PositiveAtlas(Atlas):
    grid_role: Role = "e"
    chequered = True
    line_element = r"\mathrm{E}[(\mathit{d}\,\log\,p)^2]"

    def checked(self, point: Array) -> Array:
        if not point.min() >= _LEAST or point.max() > _MOST:
            raise BadInput(
                f"({point[0]:g}, {point[1]:g}) is past the limits for drawing, {_LEAST:g} to {_MOST:g}"
            )
        return point

    def lattice(self, point: Array) -> Lattice:
        xs, ys = (ruled(0.35 * value, 1.75 * value, 4) for value in point)
        return Lattice(xs, ys, (self.grid_role, self.grid_role), self.chequered)

    def sites(self, point: Array) -> Array:
        return point * (1 + SPREAD / 3)


class GammaAtlas(_PositiveAtlas):
    key = "gamma"
    family = Gamma()
    noun = "a gamma distribution"
    definition = r"$p(x) \propto x^{k - 1}\,e^{-\beta x}$"
    coordinates = ("k", r"\beta")
    typical = {"point": (2, 1.5), "p": (4, 4), "q": (6, 2)}

    home = _quadrant(family, "ordinary", "shape and rate", coordinates)
    expectation = ChartDisplay(
        "expectation",
        family.charts["expectation"],
        r"\m{moments $\eta$}",
        (r"\eta_1", r"\eta_2"),
        r"\m{\eta} = (\mathrm{E}\,\log\,x,\ \mathrm{E}\,x)",
        _left_of_logarithm,
        axis_formulas=(r"\mathrm{E}\,\log\,x", r"\mathrm{E}\,x"),
    )
    natural = ChartDisplay(
        "natural",
        family.charts["natural"],
        r"\e{natural parameters $\theta$}",
        (r"\theta_1", r"\theta_2"),
        r"\e{\theta} = (k - 1,\ {-\beta})",
        lambda x, y: only_within(x, y, (-1, np.inf), (-np.inf, 0), "no density"),
        axis_formulas=("k - 1", r"-\beta"),
        edge_near=lambda points: points * (-0.05, 0.05) - (1, 0),
    )
    displays = (home, expectation, natural)
    redundant = (natural,)

    def portrait(self, points: Array) -> Portrait:
        return Densities(self.family, points)


class BetaAtlas(_PositiveAtlas):
    key = "beta"
    family = Beta()
    noun = "a beta distribution"
    definition = r"$p(x) \propto x^{a - 1}\,(1 - x)^{b - 1}$"
    coordinates = ("a", "b")
    typical = {"point": (3, 2), "p": (3, 7), "q": (8, 4)}

    home = _quadrant(family, "ordinary", "shape parameters", coordinates)
    expectation = ChartDisplay(
        "expectation",
        family.charts["expectation"],
        r"\m{moments $\eta$}",
        (r"\eta_1", r"\eta_2"),
        r"\m{\eta} = (\mathrm{E}\,\log\,x,\ \mathrm{E}\,\log(1 - x))",
        _under_log_simplex,
        axis_formulas=(r"\mathrm{E}\,\log\,x", r"\mathrm{E}\,\log(1 - x)"),
    )
    natural = ChartDisplay(
        "natural",
        family.charts["natural"],
        r"\e{natural parameters $\theta$}",
        (r"\theta_1", r"\theta_2"),
        r"\e{\theta} = (a - 1,\ b - 1)",
        lambda x, y: only_within(x, y, (-1, np.inf), (-1, np.inf), "no density"),
        axis_formulas=("a - 1", "b - 1"),
        edge_near=lambda points: -0.05 * points - 1,
    )
    displays = (home, expectation, natural)
    redundant = (natural,)

    def portrait(self, points: Array) -> Portrait:
        return Densities(self.family, points)


class MeasuresAtlas(_PositiveAtlas):
    key = "positive-measures"
    family = PositiveMeasures(2)
    noun = "a pair of weights"
    has_distributions = False
    subject = "measure"
    yardstick = "how much the measure changes"
    definition = r"$\psi(\theta) = e^{\theta_1} + e^{\theta_2} = w_1 + w_2$"
    coordinates = ("w_1", "w_2")
    typical = {"point": (3, 2), "p": (0.5, 3), "q": (4, 1)}
    grid_role = "m"
    chequered = False
    line_element = r"\mathit{d}w_1^2/w_1 + \mathit{d}w_2^2/w_2"

    home = expectation = _quadrant(family, "expectation", r"\m{weights $\eta$}", coordinates)
    natural = ChartDisplay(
        "natural",
        family.charts["natural"],
        r"\e{logarithms $\theta$}",
        (r"\theta_1", r"\theta_2"),
        r"\e{\theta} = (\log\,w_1,\ \log\,w_2)",
        axis_formulas=(r"\log\,w_1", r"\log\,w_2"),
    )
    displays = (home, natural)

    def portrait(self, points: Array) -> Portrait:
        return Bars(self.coordinates, float(points.max()))
