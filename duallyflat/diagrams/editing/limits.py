"""Gives a panel the author's limits."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from duallyflat.diagrams.core.diagram import Interval, Panel, at_aspect
from duallyflat.diagrams.editing.matching import Match
from duallyflat.errors import BadInput
from duallyflat.geometry import Array

_TALLEST, _WIDEST = 0.6, 2.6  # aspects; beyond them a panel would be a strip


def limited(panel: Panel, found: Sequence[Match], limits: Mapping[str, Interval]) -> Panel:
    """A panel that bends goes from the limits of one chart to those of the next."""
    own = np.array([panel.x.limits, panel.y.limits])
    wanted, aspect = own, panel.aspect
    for match in found:
        if not (keys := {f"{name}.{axis}": axis for name in match.names for axis in "xy"}).keys() & limits:
            continue
        given = {axis: _placed(limits[key], key, panel) for key, axis in keys.items() if key in limits}
        view = match.view
        usual = np.array([view.x, view.y]) if view else own
        has_axes = view.display.axes is not None if view else panel.x.shown and panel.y.shown
        new, shape = _in_shape(usual, given, panel.aspect, has_axes)
        if len(found) == 1 and match.share == 1:  # with no rounding error
            wanted, aspect = new, shape
        else:
            wanted = wanted + match.share * (new - usual) * (np.diff(own) / np.diff(usual))
            aspect = aspect and shape and panel.aspect and aspect + match.share * (shape - panel.aspect)
    if wanted is own:
        return panel
    (left, right), (bottom, top) = wanted.tolist()
    changed = replace(panel.within((left, right), (bottom, top)), aspect=aspect)
    # Such an axis is the family's own edge, so it cannot move with the bottom of the panel.
    is_adrift = panel.view and panel.view.display.base_ticks and bottom != panel.y.limits[0]
    return replace(changed, x=replace(changed.x, shown=False)) if is_adrift else changed


def _placed(limits: Interval, key: str, panel: Panel) -> Interval:
    if not getattr(panel, key[-1]).log:
        return limits
    if limits[0] <= 0:
        raise BadInput(f"limits: {key}: a logarithmic axis cannot reach {limits[0]:g}; give limits above 0")
    return math.log10(limits[0]), math.log10(limits[1])


def _in_shape(
    usual: Array, given: Mapping[str, Interval], aspect: float | None, has_axes: bool
) -> tuple[Array, float | None]:
    """Where shape matters, the panel's changes so that the two scales keep their ratio.

    Short of a strip, a panel with axes is stretched, as its ticks then say. One without them shows more.
    """
    x, y = given.get("x", tuple(usual[0])), given.get("y", tuple(usual[1]))
    if not aspect:
        return np.array([x, y]), None
    scales = np.ptp(usual[0]) / np.ptp(usual[1]) / aspect
    true = float(np.ptp(x) / np.ptp(y) / scales)
    shape = min(max(true, min(_TALLEST, aspect)), max(_WIDEST, aspect))
    return np.array([x, y] if has_axes or shape == true else at_aspect(x, y, shape * scales)), shape
