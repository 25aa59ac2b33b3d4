"""The probability triangle of two coin tosses, stood so that the binomial model is an arch."""

import numpy as np

from duallyflat.diagrams.marks import Curve, Forbidden, Label, Marks, Polyline, between
from duallyflat.diagrams.views import Plate, View
from duallyflat.geometry.coins import SHARES, Binomials

BINOMIALS = Binomials()
OUTCOMES = "$p_k$ is the chance of $k$ heads in two tosses"
MODEL = r"((1 - u)^2,\ 2u(1 - u),\ u^2)"

_TRIANGLE: Marks = {"edge": Forbidden(Polyline([(0, 0), (1, 0), (0.5, 1), (0, 0)]), "impossible")}
PLATE = Plate("tosses", SHARES, "two coin tosses", ("u = p_1/2 + p_2", "p_1"), "", "", lambda x, y: _TRIANGLE)


def up_to(height: float) -> View:
    """The whole width of the triangle, and enough of its height to hold this p₁."""
    return View(PLATE, (-0.05, 1.05), (-0.03, max(height, 0.5) + 0.12))


def arch(view: View, name: str) -> Marks:
    """The binomials."""
    places = np.clip(view.x[0] + view.size[0] * np.array([0.7, 0.3, 0.8, 0.2, 0.6, 0.4, 0.5, 0.9, 0.1]), 0, 1)
    anchors = view.at(BINOMIALS(places))
    return {
        "model": Curve(lambda u: view.at(BINOMIALS(u)), between(0, 1), role="muted"),
        "model.label": Label(name, anchors, "muted"),
    }
