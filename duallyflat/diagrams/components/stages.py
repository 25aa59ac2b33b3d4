"""Which part of a convex function of one variable shows its character, and how it and its dual are framed."""

import math
from typing import NamedTuple

import numpy as np

from duallyflat.diagrams.components.graphs import stepped, stretch_where
from duallyflat.diagrams.core.diagram import Interval, framing
from duallyflat.geometry import POTENTIALS, Array, Potential

# For each named potential, the range of θ, and a θ with a plain intercept.
_STAGES = {
    "quadratic": ((-1.8, 1.8), 1.4),
    "softplus": ((-2.5, 2.5), 1.2),
    "neglog": ((0.35, 3.0), 0.8),
    "xlogx": ((0.15, 2.2), 1.6),
    "exp": ((-1.8, 1.8), 1.5),
    "quartic": ((-1.0, 1.0), 0.8),
}
_SHARPEST = 8  # times the curvature at the anchor; past it, the slopes would dwarf all others


class Frames(NamedTuple):
    """The limits of the graphs of ψ and ψ*."""

    x: Interval
    y: Interval
    dual_x: Interval
    dual_y: Interval


def is_named(psi: Potential) -> bool:
    return psi is POTENTIALS.get(psi.name)


def stage(psi: Potential) -> Interval:
    if is_named(psi):
        return _STAGES[psi.name][0]
    # A stride over which the slope changes noticeably, and no more.
    bend = psi.curvature(psi.anchor)
    stride = float(np.clip(1.5 / np.sqrt(bend), 1e-6, 2.5))
    if (turning := float(abs(psi.slope(psi.anchor)) / bend)) > 8 * stride:
        stride = turning  # over less, a stretched ψ such as exp(x/100) would look straight
    low, high = (stepped(psi, stepped(psi, psi.anchor, step), step / 5) for step in (-stride, stride))
    with np.errstate(all="ignore"):
        return stretch_where(lambda x: psi.curvature(x) <= _SHARPEST * bend, (low, high), psi.anchor)


def rounded(x: float, span: Interval) -> float:
    """With no more digits than tell it from others in the span."""
    return round(float(x), 1 - math.floor(math.log10(span[1] - span[0]) + 0.1)) + 0.0


def frames(psi: Potential, span: Interval, touching: Array) -> Frames:
    """They hold the span of both graphs, and the intercepts of tangents `touching` at some points."""
    shown = np.linspace(*span, 101)
    return Frames(
        framing(shown, 0, margin=0.1),
        framing(psi.value(shown), -psi.dual_at(touching), 0),
        framing(psi.slope(shown), 0, margin=0.14),
        framing(psi.dual_at(shown), 0, margin=0.16),
    )


def telling_point(psi: Potential) -> float:
    """A θ whose tangent has a tall intercept and a plain slope, clear of the vertical axis in both graphs."""
    if is_named(psi):
        return _STAGES[psi.name][1]
    span = stage(psi)

    def merit(theta: float) -> float:
        x, y, dual_x, dual_y = np.ptp(frames(psi, span, np.array(theta)), axis=1)
        slope, dual = abs(psi.slope(theta)), abs(psi.dual_at(theta))
        return float(min(dual / y, dual / dual_y, abs(theta) / x, 1.5 * slope / dual_x, 0.7 * slope * x / y))

    # Of two that are as good, the one on the right.
    return max((rounded(x, span) for x in np.linspace(*span, 21)[-3:1:-1]), key=lambda x: round(merit(x), 6))


@np.errstate(all="ignore")
def outward(psi: Potential, start: float, step: float, slopes: Interval) -> Array:
    """Ever longer steps from `start`, until the slope leaves its limits or ψ can be followed no further."""
    path = [start]
    for count in range(18):
        x = stepped(psi, path[-1], step * 1.5**count)
        rising = (psi.slope(x) - psi.slope(path[-1])) * step > 0 < psi.curvature(x)
        if not (rising and abs(psi.dual_at(x)) < 1e200 and slopes[0] < psi.slope(path[-1]) < slopes[1]):
            break
        path.append(x)
    return np.array(path)
