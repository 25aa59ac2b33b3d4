"""The surface that best fits one target, as a penalty on its bend grows."""

from dataclasses import replace
from functools import cache

import numpy as np

from duallyflat.diagrams.components.saddles import saddle, shaded
from duallyflat.diagrams.core.diagram import Axis, Panel, framing
from duallyflat.diagrams.core.formatting import readout
from duallyflat.diagrams.core.marks import LEFT, Curve, Label, Marks, Point, even_knots, xy
from duallyflat.diagrams.core.topic import memoize
from duallyflat.diagrams.space.cameras import Camera, Window, window
from duallyflat.diagrams.space.surfaces import Floor
from duallyflat.geometry import Array
from duallyflat.geometry.curved import Flattened, TwoUnits
from duallyflat.geometry.curved.bending import Flattening

TARGET = (0.7, 0.1, 0.1, 0.1)
SWING = 14  # degrees that the camera may turn either way

# The target and its fits have θ₁ = θ₂, so the camera sees that diagonal of the surface from the side.
_FLOOR = Floor(np.zeros(2), np.array([[0.78, 0.78], [0.36, -0.36]]))
_DIAGONAL = _FLOOR.at(np.linspace(-1, 1, 49), 0)
_PRESSED = _FLOOR.at(-0.86, 0)  # where an arrow shows how far the penalty has pushed the surface down
_CAMERA = Camera(-55, 20, tallness=1.05)
_GOAL = TwoUnits.coordinates(TARGET)


@cache
def fits() -> Flattening:
    return Flattening(TARGET)


@memoize
def best(penalty: float) -> Flattened:
    return fits()(penalty)


def _exact() -> Array:
    """The surface's diagonal with no penalty."""
    return TwoUnits(best(0).kappa).surface(_DIAGONAL)


@memoize
def _window(swing: float, *penalties: float) -> Window:
    rims = [saddle(float(best(penalty).kappa), _FLOOR).rim.reshape(-1, 3) for penalty in penalties]
    return window(np.vstack([_exact(), *rims]), _CAMERA.orbit(-swing, swing), margin=0.06)


@memoize
def surface_panel(penalty: float, turn: float | None = None) -> Panel:
    """With a `turn` of the camera, it keeps room for any turn and any penalty."""
    fit = best(penalty)
    model, exact = TwoUnits(fit.kappa), _exact()
    space, marks = shaded(_CAMERA.turned(turn or 0), float(fit.kappa), _FLOOR)
    at = model.surface(fit.weights)
    marks = marks | {
        "fit.skyline": space.line(model.surface(_DIAGONAL), "e"),
        "fit": space.point(at, "square"),
        "fit.target": space.point(_GOAL, "triangle", "m"),
        "fit.target.label": space.label("target $q$", _GOAL, "m", 150),
        "fit.label": space.label("fit $p$", at, side=45),
        "exact": space.line(exact, "muted", "thin", "dashed"),
        "exact.label": space.label("no penalty", exact[[-2, -4, -6]], "muted", LEFT, "tick"),
    }
    top, pressed = TwoUnits(best(0).kappa).surface(_PRESSED), model.surface(_PRESSED)
    costs = {
        "exact.miss": space.line([_GOAL, at], "gap", "bold"),
        "exact.miss.label": space.label("KL", (_GOAL + at) / 2, "gap", 45, "tick"),
        "exact.push": space.arrow(top, pressed),
        "exact.push.label": space.label(r"penalty $\mu$", [top, (top + pressed) / 2], side=30, size="tick"),
    }
    # They have no length until there is a penalty.
    if opacity := min(1.0, float(top[2] - pressed[2]) / 0.15):
        marks |= {name: replace(mark, opacity=opacity) for name, mark in costs.items()}
    view = _window(0, penalty) if turn is None else _window(SWING, 0, 1)
    return view.panel(r"\e{the best surface for $q$}", marks)


@memoize
def _path(strongest: float) -> Marks:
    flat_from = fits().flat_from
    knots = np.append(flat_from * even_knots(0, 1) ** 2, strongest)
    return {
        "path": Curve(lambda penalty: xy(penalty, fits()(penalty).kappa), knots, role="e"),
        "flat": Point((flat_from, 0), role="e", small=True),
        "flat.label": Label(f"flat from\n${readout(flat_from)}$", (flat_from, 0), "e", 70, "tick"),
    }


@memoize
def path_panel(penalty: float, strongest: float) -> Panel:
    """The best κ, for penalties up to the `strongest`."""
    marks = _path(strongest) | {"path.now": Point(xy(penalty, best(penalty).kappa), "square")}
    x = Axis(framing(0, strongest, margin=0.05), r"\mathrm{penalty}\ \mu")
    return Panel(r"\e{the best $\kappa$}", x, Axis(framing(0, best(0).kappa, margin=0.07)), marks)
