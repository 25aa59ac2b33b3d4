"""The two-unit model as a surface in (θ₁, θ₂, θ₁₂)."""

import numpy as np

from duallyflat.diagrams.components.directions import bearing
from duallyflat.diagrams.components.portraits import Bars, Member
from duallyflat.diagrams.core.diagram import Panel
from duallyflat.diagrams.core.marks import Label, Marks, Polyline
from duallyflat.diagrams.core.parameters import number
from duallyflat.diagrams.core.topic import memoize
from duallyflat.diagrams.space.cameras import Camera, Window
from duallyflat.diagrams.space.space import Space
from duallyflat.diagrams.space.surfaces import Floor, Graph
from duallyflat.geometry import Array

KAPPA = number(1.0, "κ, the bend of the model", limits=(-3, 3))
KEEP = number(0.5, "ρ, the probability that dropout keeps a unit", limits=(0.1, 1), symbol=r"\rho")
COORDINATES = (r"\theta_1", r"\theta_2", r"\theta_{12}")
TITLE = r"\e{the model $\theta_{12} = \kappa\,\theta_1\theta_2$}"
DISTRIBUTION = r"p(s_1, s_2) \propto \exp(\theta_1 s_1 + \theta_2 s_2 + \theta_{12}\,s_1 s_2)"
OUTCOMES = ("{+}{+}", "{+}{-}", "{-}{+}", "{-}{-}")


def distribution_panel(title: str, p: Array) -> Panel:
    return Bars(OUTCOMES, 1).panel(title, {"bars": Member(p, "ink", "")})


@memoize
def saddle(kappa: float, floor: Floor) -> Graph:
    return Graph(lambda w: kappa * w[..., 0] * w[..., 1], floor)


@memoize
def compass(camera: Camera, view: Window, left: bool = False) -> Marks:
    """Three short axes in a lower corner of a panel, for a picture that is busy at its origin."""
    size = 0.11 * (view.y[1] - view.y[0])
    origin = np.array([view.x[0] + 2 * size if left else view.x[1] - 2 * size, view.y[0] + 1.3 * size])
    arms = size * camera.frame[:2].T
    marks: Marks = {"axes": Polyline(origin + arms[:, None] * [[0], [1]], role="muted", weight="thin")}
    for index, (name, arm) in enumerate(zip(COORDINATES, arms, strict=True)):
        marks[f"axes.{index}"] = Label(f"${name}$", origin + arm, "muted", round(bearing(arm)), "tick")
    return marks


@memoize
def shaded(camera: Camera, kappa: float, floor: Floor) -> tuple[Space, Marks]:
    space = Space(camera, saddle(kappa, floor))
    return space, space.body("surface", "e")
