"""Gaussians: the half-plane of (μ, σ), the moments and the natural parameters."""

import numpy as np

from duallyflat.diagrams.atlases.atlas import Atlas, Lattice, only_within, ruled
from duallyflat.diagrams.components.portraits import Densities, Portrait
from duallyflat.diagrams.components.views import ChartDisplay
from duallyflat.diagrams.core.diagram import Interval, framing
from duallyflat.diagrams.core.marks import Curve, Forbidden, Marks, even_knots, xy
from duallyflat.errors import BadInput
from duallyflat.geometry import Array, Gaussian

_ANY, _POSITIVE, _NEGATIVE = (-np.inf, np.inf), (0, np.inf), (-np.inf, 0)
_NONE = "no Gaussians"
_NARROWEST, _NARROWEST_SHARE = 1e-12, 1e-10  # the least σ, and the least σ over |μ|


def _above_parabola(x: Interval, y: Interval) -> Marks:
    # The parabola, continued out of view until it closes above the panel.
    reach = 2 * max(abs(x[0]), abs(x[1]), np.sqrt(abs(y[1])))
    knots = np.concatenate([[-reach], even_knots(*framing(x, margin=0.01)), [reach]])
    return {"edge": Forbidden(Curve(lambda t: xy(t, t * t), knots), _NONE)}


class GaussianAtlas(Atlas):
    key = "gaussian"
    family = Gaussian()
    noun = "a Gaussian"
    definition = r"$p(x) \propto \exp(-(x - \mu)^2/(2\sigma^2))$"
    coordinates = (r"\mu", r"\sigma")
    typical = {"point": (1, 2), "p": (0, 1), "q": (1.5, 1.5)}

    home = ChartDisplay(
        "ordinary",
        family.charts["ordinary"],
        "mean and width",
        (r"\mu", r"\sigma"),
        r"(\mu,\,\sigma)",
        lambda x, y: only_within(x, y, _ANY, _POSITIVE, _NONE),
        edge_near=lambda points: xy(points[..., 0], -0.05 * points[..., 1]),
        isotropy=np.sqrt(2),
    )
    expectation = ChartDisplay(
        "expectation",
        family.charts["expectation"],
        r"\m{moments $\eta$}",
        (r"\eta_1", r"\eta_2"),
        r"\m{\eta} = (\mu,\ \mu^2 + \sigma^2)",
        _above_parabola,
        axis_formulas=(r"\mu", r"\mu^2 + \sigma^2"),
        edge_near=lambda points: xy(points[..., 0], points[..., 0] ** 2 - 0.1 * points[..., 1] ** 2),
    )
    natural = ChartDisplay(
        "natural",
        family.charts["natural"],
        r"\e{natural parameters $\theta$}",
        (r"\theta_1", r"\theta_2"),
        r"\e{\theta} = (\mu/\sigma^2,\ {-1}/(2\sigma^2))",
        lambda x, y: only_within(x, y, _ANY, _NEGATIVE, _NONE),
        axis_formulas=(r"\mu/\sigma^2", r"-1/(2\sigma^2)"),
        edge_near=lambda points: xy(points[..., 0], 0.03) / points[..., 1:] ** 2,
    )
    displays = (home, expectation, natural)
    line_element = r"(\mathit{d}\mu^2 + 2\,\mathit{d}\sigma^2)/\sigma^2"

    def checked(self, point: Array) -> Array:
        least = max(_NARROWEST, _NARROWEST_SHARE * abs(point[0]))
        if point[1] < least:
            raise BadInput(f"σ = {point[1]:g} is too narrow to draw at this mean; the limit is {least:g}")
        return point

    def lattice(self, point: Array) -> Lattice:
        mean, width = point
        # Lines of equal μ belong to the η grid, and lines of equal σ to the θ grid.
        return Lattice(ruled(mean - width, mean + width, 8), ruled(0.25 * width, 1.75 * width, 6), ("m", "e"))

    def sites(self, point: Array) -> Array:
        # Each row is half as high as the one above it, and twice as crowded.
        counts = {2: 2, 1: 3, 1 / 2: 7, 1 / 4: 15, 1 / 8: 29}
        rows = [width * xy(np.arange(count) - (count - 1) / 2, 1) for width, count in counts.items()]
        return (point[0], 0) + point[1] * np.vstack(rows)

    def portrait(self, points: Array) -> Portrait:
        return Densities(self.family, points)
