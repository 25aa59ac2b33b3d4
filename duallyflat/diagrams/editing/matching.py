"""An author names the panels of a figure. This finds which of them a panel of its scene stands for."""

from typing import NamedTuple

import numpy as np

from duallyflat.diagrams.components.bending import RouteView
from duallyflat.diagrams.components.views import View, Zoom
from duallyflat.diagrams.core.diagram import Diagram, Panel


class Match(NamedTuple):
    """A panel that bends has one for each of its two charts, the nearer first."""

    names: tuple[str, ...]  # that the author may call it by; a later one wins
    view: View | None
    share: float  # how far the limits for those names hold, from 0 to 1


def matches(key: str, panel: Panel, figure: Diagram) -> list[Match]:
    view = panel.view
    if isinstance(view, RouteView):
        shares = zip(view.ends, (1 - view.bent, view.bent), strict=False)
        return [Match(_names(_showing(end, key, figure), figure), end, share) for end, share in shares]
    printed = figure.panels.get(key)
    if view and not (printed and _has_chart(printed, view)):
        names = _names(_showing(view, key, figure), figure) + (key,) * (printed is None)
    elif printed is None:
        names = (key,)
    else:
        names = _names(key, figure) if view or panel.has_axes_of(printed) else ()
    return [Match(names, view, _unmagnified(panel, printed))]


def _names(key: str | None, figure: Diagram) -> tuple[str, ...]:
    if key is None:
        return ()
    return (str(figure.numbered.index(key) + 1), key) if key in figure.numbered else (key,)


def _has_chart(panel: Panel, view: View) -> bool:
    own = panel.view and panel.view.display
    return bool(own) and (own.chart, own.columns) == (view.display.chart, view.display.columns)


def _showing(view: View, key: str, figure: Diagram) -> str | None:
    """The figure's panel with this chart. If it has several, that of the same name or limits."""
    found = {name: each.view for name, each in figure.panels.items() if _has_chart(each, view)}
    return max(found, key=lambda n: (n == key, (found[n].x, found[n].y) == (view.x, view.y)), default=None)


def _unmagnified(panel: Panel, printed: Panel | None) -> float:
    """A close-up lets go of the author's limits, or it would never come closer."""
    if isinstance(panel.view, Zoom):
        return float(np.clip(1 - np.log2(panel.view.magnified), 0, 1))
    if panel.shifts and printed:  # its limits may be a little unlike the figure's from the start
        return float(np.clip(2 - np.log2(np.ptp(printed.x.limits) / np.ptp(panel.x.limits)), 0, 1))
    return 1
