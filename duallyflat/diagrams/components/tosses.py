"""Two charts of two coin tosses, in both of which the binomial model is an arch."""

import numpy as np

from duallyflat.diagrams.components.views import ChartDisplay, View
from duallyflat.diagrams.core.diagram import Interval
from duallyflat.diagrams.core.marks import Curve, Forbidden, Label, Marks, Polyline, even_knots
from duallyflat.diagrams.core.themes import Role
from duallyflat.geometry import Array
from duallyflat.geometry.coins import CONFORMAL, SHARES, TOSSES, Binomials

BINOMIALS = Binomials()
OUTCOMES = "$p_k$ is the chance of $k$ heads in two tosses"
MODEL = r"((1 - u)^2,\ 2u(1 - u),\ u^2)"

_TRIANGLE: Marks = {"edge": Forbidden(Polyline([(0, 0), (1, 0), (0.5, 1), (0, 0)]), "impossible")}
DISPLAY = ChartDisplay(
    "tosses",
    SHARES,
    "two coin tosses",
    ("u", "p_1"),
    backdrop=lambda x, y: _TRIANGLE,
    axis_formulas=("p_1/2 + p_2", ""),
    family=TOSSES,
)


def _rim(t: Array) -> Array:
    """Once round the edge of the family, by way of its corners, as t goes from 0 to 3."""
    roots = np.stack([np.interp(t, range(4), np.eye(3)[k, [0, 2, 1, 0]]) for k in range(3)], axis=-1)
    return CONFORMAL(roots**2 / (roots**2).sum(axis=-1, keepdims=True))


_RADIUS = float(CONFORMAL((0, 0, 1))[0])
_BULGED: Marks = {"edge": Forbidden(Curve(_rim, even_knots(0, 3)), "impossible")}
_TRUE_ANGLES = ChartDisplay(
    "conformal",
    CONFORMAL,
    "two coin tosses, with true angles",
    backdrop=lambda x, y: _BULGED,
    base_ticks=((-_RADIUS, "$p_0 = 1$"), (_RADIUS, "$p_2 = 1$")),
    family=TOSSES,
)


def with_true_angles(p: Array) -> View:
    """The semicircle of binomials, and enough above it to hold a point."""
    width, height = 2.3 * _RADIUS, max(1.5 * _RADIUS, CONFORMAL(p)[1] + 0.3 * _RADIUS)
    return View(_TRUE_ANGLES, (-width / 2, width / 2), (0, height), width / height)


def up_to(height: float) -> View:
    """The whole width of the triangle, and enough of it to show p₁ up to this height."""
    return View(DISPLAY, (-0.05, 1.05), (-0.03, max(height, 0.5) + 0.12))


def arch(view: View, name: str, named_at: Interval = (0, 1), role: Role = "muted") -> Marks:
    """The binomials, with their name beside some range of u."""
    places = np.interp([0.7, 0.3, 0.8, 0.2, 0.6, 0.4, 0.5, 0.9, 0.1], (0, 1), named_at).clip(0, 1)
    return {
        "model": Curve(lambda u: view.at(BINOMIALS(u)), even_knots(0, 1), role=role),
        "model.label": Label(name, view.at(BINOMIALS(places)), role),
    }
