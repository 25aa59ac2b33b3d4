"""How the graphs of ψ and ψ* are framed, and which tangent is shown by default."""

from typing import NamedTuple

import numpy as np

from duallyflat.diagrams.components.potentials import is_named, rounded, stepped, usual_span
from duallyflat.diagrams.core.diagram import Interval, framing
from duallyflat.geometry import Array, Potential

_USUAL_THETAS = {"quadratic": 1.4, "softplus": 1.2, "neglog": 0.8, "xlogx": 1.6, "exp": 1.5, "quartic": 0.8}
_USUAL_THETAS |= {"bernoulli": 1.2, "poisson": 1.5, "exponential": -0.8}


class Limits(NamedTuple):
    """The limits of the graphs of ψ and ψ*."""

    x: Interval
    y: Interval
    dual_x: Interval
    dual_y: Interval


def limits_of(psi: Potential, span: Interval, touching: Array) -> Limits:
    """Limits that hold both graphs over the span, and the intercepts of the tangents at `touching`."""
    shown = np.linspace(*span, 101)
    return Limits(
        framing(shown, 0, margin=0.1),
        framing(psi.value(shown), -psi.dual_at(touching), 0),
        framing(psi.slope(shown), 0, margin=0.14),
        framing(psi.dual_at(shown), 0, margin=0.16),
    )


def usual_theta(psi: Potential) -> float:
    """A θ whose tangent has a tall intercept and a visible slope, away from both graphs' vertical axes."""
    if is_named(psi):
        return _USUAL_THETAS[psi.name]
    span = usual_span(psi)

    def merit(theta: float) -> float:
        x, y, dual_x, dual_y = np.ptp(limits_of(psi, span, np.array(theta)), axis=1)
        slope, dual = abs(psi.slope(theta)), abs(psi.dual_at(theta))
        return float(min(dual / y, dual / dual_y, abs(theta) / x, 1.5 * slope / dual_x, 0.7 * slope * x / y))

    # A tie goes to the one on the right.
    return max((rounded(x, span) for x in np.linspace(*span, 21)[-3:1:-1]), key=lambda x: round(merit(x), 6))


@np.errstate(all="ignore")
def tail_points(psi: Potential, start: float, step: float, slopes: Interval) -> Array:
    """Ever longer steps from `start`, until the slope leaves its limits or ψ can be followed no further."""
    path = [start]
    for count in range(18):
        x = stepped(psi, path[-1], step * 1.5**count)
        rising = (psi.slope(x) - psi.slope(path[-1])) * step > 0 < psi.curvature(x)
        if not (rising and abs(psi.dual_at(x)) < 1e200 and slopes[0] < psi.slope(path[-1]) < slopes[1]):
            break
        path.append(x)
    return np.array(path)
