"""Families with two positive parameters: gamma, beta, and pairs of weights."""

from dataclasses import replace

import numpy as np

from duallyflat.diagrams.atlases.atlas import SPREAD, Atlas, Lattice, only_within, ruled
from duallyflat.diagrams.components.portraits import Bars, Densities, Portrait
from duallyflat.diagrams.components.views import ChartDisplay
from duallyflat.diagrams.core.diagram import Interval, framing
from duallyflat.diagrams.core.marks import Curve, Forbidden, Marks, xy
from duallyflat.diagrams.core.themes import Role
from duallyflat.errors import BadInput
from duallyflat.geometry import Array, Beta, Chart, Gamma, PositiveMeasures

_LEAST, _MOST = 1e-2, 1e6


def _quadrant(chart: Chart, title: str, first: str, second: str, caption: str, speech: str) -> ChartDisplay:
    return ChartDisplay(
        "ordinary",
        chart,
        title,
        (first, second),
        rf"$({first},\,{second}) = \val{{coordinates}}$",
        caption,
        lambda x, y: only_within(x, y, (0, np.inf), (0, np.inf), "not positive"),
        edge_near=lambda points: -0.05 * points,
        speech=speech,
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
    far = 2 * min(x[0], y[0], -1)

    def outline(odds: Array) -> Array:
        """The logs of u and 1 - u, bent round out of view to meet at the far corner."""
        edge = -np.logaddexp(0, xy(-odds, odds))
        return edge + np.maximum(np.abs(odds / far) - 1, 0)[:, None] * (far - edge)

    knots = np.concatenate([[2 * far], np.linspace(far, -far, 41), [-2 * far]])
    return {"edge": Forbidden(Curve(outline, knots), "no density")}


class _PositiveAtlas(Atlas):
    grid_role: Role = "e"
    line_element = r"\mathrm{E}[(d\,\log\,p)^2]"
    area_formula = r"\det\,\nabla^2\psi"
    area_caption = r"\gap{Cells} that were equal now differ in size."
    area_speech = (
        "Follow one cell across the grid. "
        "The factor that scales its area changes from place to place, so area depends on the chart."
    )
    m_caption = r"Match the moments of their mixture: that is the \m{m-geodesic}."

    def checked(self, point: Array) -> Array:
        if not point.min() >= _LEAST or point.max() > _MOST:
            raise BadInput(
                f"({point[0]:g}, {point[1]:g}) is past the limits for drawing, {_LEAST:g} to {_MOST:g}"
            )
        return point

    def lattice(self, point: Array) -> Lattice:
        xs, ys = (ruled(0.2 * value, 1.7 * value, 8) for value in point)
        return Lattice(xs, ys, (self.grid_role, self.grid_role))

    def sites(self, point: Array) -> Array:
        return point * (1 + SPREAD / 3)


class GammaAtlas(_PositiveAtlas):
    family = Gamma()
    noun = "a gamma distribution"
    definition = r"$p(x) \propto x^{k - 1}\,e^{-\beta x}$"
    symbols = r"(k,\,\beta)"
    defaults = {
        "point": (2, 1.5),
        "p": (4, 4),
        "q": (6, 2),
        "corner_p": (1.5, 1),
        "corner_q": (5, 4),
        "trip_p": (4, 3),
        "trip_q": (6, 3),
        "off_line": (4, 4.5),
        "line_a": (1.5, 1),
        "line_b": (6, 3.5),
    }
    default_leg = 1.0

    home = _quadrant(
        family.charts["ordinary"],
        "shape and rate",
        "k",
        r"\beta",
        "A chart gives it two numbers: here, its shape and its rate.",
        speech="To find our way, we draw a grid. The shape runs across, and the rate runs up.",
    )
    expectation = ChartDisplay(
        "expectation",
        family.charts["expectation"],
        r"\m{moments $\eta$}",
        (r"\eta_1 = \mathrm{E}\,\log\,x", r"\eta_2 = \mathrm{E}\,x"),
        r"$\m{\eta} = (\mathrm{E}\,\log\,x,\ \mathrm{E}\,x) = \val{coordinates}$",
        r"Name it by its \m{moments}: the grid bends, the density does not.",
        _left_of_logarithm,
        speech="We could just as well give the averages of log x and of x, called eta. "
        "The grid bends, but the density never moves.",
    )
    natural = ChartDisplay(
        "natural",
        family.charts["natural"],
        r"\e{natural parameters $\theta$}",
        (r"\theta_1 = k - 1", r"\theta_2 = -\beta"),
        r"$\e{\theta} = (k - 1,\ {-\beta}) = \val{coordinates}$",
        r"Or name it by the \e{coefficients} of $\log\,x$ and $x$ in its exponent.",
        lambda x, y: only_within(x, y, (-1, np.inf), (-np.inf, 0), "no density"),
        edge_near=lambda points: points * (-0.05, 0.05) - (1, 0),
        speech="A third choice is theta, the two coefficients in the exponent. "
        "That only shifts the shape and flips the rate, so the grid is straight again.",
    )
    tour = (home, expectation, natural)

    def portrait(self, points: Array) -> Portrait:
        return Densities(self.family, points)


class BetaAtlas(_PositiveAtlas):
    family = Beta()
    noun = "a beta distribution"
    definition = r"$p(x) \propto x^{a - 1}\,(1 - x)^{b - 1}$"
    symbols = r"(a,\,b)"
    defaults = {
        "point": (3, 2),
        "p": (3, 7),
        "q": (8, 4),
        "corner_p": (1.5, 2),
        "corner_q": (5, 5),
        "trip_p": (3, 5),
        "trip_q": (5, 5),
        "off_line": (6, 4),
        "line_a": (3, 4),
        "line_b": (6, 6),
    }
    default_leg = 1.0

    home = _quadrant(
        family.charts["ordinary"],
        "shape parameters",
        "a",
        "b",
        "A chart gives it two numbers: here, its shape parameters.",
        speech="To find our way, we draw a grid, with one shape parameter across and the other up.",
    )
    expectation = ChartDisplay(
        "expectation",
        family.charts["expectation"],
        r"\m{moments $\eta$}",
        (r"\eta_1 = \mathrm{E}\,\log\,x", r"\eta_2 = \mathrm{E}\,\log(1 - x)"),
        r"$\m{\eta} = (\mathrm{E}\,\log\,x,\ \mathrm{E}\,\log(1 - x)) = \val{coordinates}$",
        r"Name it by its \m{moments}: the grid bends, the density does not.",
        _under_log_simplex,
        speech="We could also give the average logs of x and of one minus x, called eta. "
        "The grid bends, but the density never moves.",
    )
    natural = ChartDisplay(
        "natural",
        family.charts["natural"],
        r"\e{natural parameters $\theta$}",
        (r"\theta_1 = a - 1", r"\theta_2 = b - 1"),
        r"$\e{\theta} = (a - 1,\ b - 1) = \val{coordinates}$",
        r"Its \e{exponents} only shift the first chart, so the grid is square again.",
        lambda x, y: only_within(x, y, (-1, np.inf), (-1, np.inf), "no density"),
        edge_near=lambda points: -0.05 * points - 1,
        speech="A third choice is theta, the two powers in the density. "
        "Each is a shape parameter minus one, so the grid straightens out.",
    )
    tour = (home, expectation, natural)

    def portrait(self, points: Array) -> Portrait:
        return Densities(self.family, points)


class MeasuresAtlas(_PositiveAtlas):
    family = PositiveMeasures(2)
    noun = "a pair of weights"
    subject = "measure"
    yardstick = "how much the measure changes"
    definition = r"$\psi(\theta) = e^{\theta_1} + e^{\theta_2} = w_1 + w_2$"
    symbols = r"(w_1,\,w_2)"
    defaults = {
        "point": (3, 2),
        "p": (0.5, 3),
        "q": (4, 1),
        "corner_p": (1, 1),
        "corner_q": (3, 2),
        "trip_p": (0.5, 3),
        "trip_q": (4, 1),
        "off_line": (3, 0.7),
        "line_a": (1, 1.5),
        "line_b": (3, 3),
    }
    default_leg = -1.0
    grid_role = "m"
    area_formula = r"1/(w_1 w_2)"
    line_element = r"dw_1^2/w_1 + dw_2^2/w_2"
    e_caption = r"Average the logarithms, and you walk the \e{e-geodesic}."
    e_speech = (
        "One answer is to blend the logarithms, theta, so that each weight changes by equal factors. "
        "This is the e-geodesic."
    )
    m_caption = r"Average the weights instead: that is the \m{m-geodesic}."
    m_speech = (
        "Or blend the weights themselves, eta, so that each changes by equal amounts. "
        "This is the m-geodesic, where m stands for mixture."
    )

    home = expectation = replace(
        _quadrant(
            family.charts["expectation"],
            r"\m{weights $\eta$}",
            "w_1",
            "w_2",
            r"A chart gives it two numbers: here, the \m{weights} themselves.",
            speech="To find our way, we draw a grid, with one weight across and the other up. "
            "These coordinates are called eta.",
        ),
        key="expectation",
    )
    natural = ChartDisplay(
        "natural",
        family.charts["natural"],
        r"\e{logarithms $\theta$}",
        (r"\theta_1 = \log\,w_1", r"\theta_2 = \log\,w_2"),
        r"$\e{\theta} = (\log\,w_1,\ \log\,w_2) = \val{coordinates}$",
        r"Take \e{logarithms}: the grid stretches, the bars do not move.",
        speech="We could just as well give their logarithms, called theta. "
        "Small weights spread apart, but the pair itself is unchanged.",
    )
    tour = (home, natural)

    def portrait(self, points: Array) -> Portrait:
        return Bars(("w_1", "w_2"), float(points.max()))
