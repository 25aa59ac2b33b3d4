"""Edits that are made in a Plot itself, so that its limits, its caption and its video follow from them."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import wraps
from typing import Any

from duallyflat.diagrams.core.edits import Edits
from duallyflat.diagrams.core.topic import Topic
from duallyflat.diagrams.editing import overlay
from duallyflat.diagrams.plot import Plot, PlotTopic


def with_edited_plots(original: type[Topic], edits: Edits) -> type[Topic]:
    """A PlotTopic's subclass has the names of the overlay's marks as `overlaid`. Others have no Plots."""
    if not issubclass(original, PlotTopic):
        return original

    def edited(draw: Callable[..., Plot]) -> Callable[..., Plot]:
        @wraps(draw)
        def method(topic: Any, /, **pose: float) -> Plot:
            # One of a topic's Plots may be made from another, which must not have the edits yet.
            unedited = vars(topic).setdefault("_unedited_plots", object.__new__(original))
            unedited.__dict__ = vars(topic)
            if not isinstance(own := draw(unedited, **pose), Plot):
                return own  # which the topic refuses
            plot = own.copy()
            plot._is_verbatim = bool(edits.notation)
            if edits.overlay:
                vars(topic).setdefault("plot", own)  # for its report
                values = {name: value.numbers[()] for name, value in own.values.items()}
                plot._prefix = f"{overlay.GROUP}."  # so its marks have the same names in all of them
                overlay.run(edits.overlay, plot, lambda: overlay.numbers_of(topic) | pose | values)
                vars(topic).setdefault("overlaid", [name for name in plot.steps if name not in own.steps])
            _rename(plot, dict(edits.labels))
            _fix_limits(plot, dict(edits.limits))
            return plot

        return method

    methods = {name: edited(method) for name in ("draw", "animate") if (method := getattr(original, name))}
    found: Any = type(original.__name__, (original,), methods | {"__module__": original.__module__})
    found.parameters = original.parameters
    return found


def _rename(plot: Plot, labels: Mapping[str, Any]) -> None:
    def renamed(item: Any) -> Any:
        name = item.style.name
        text = labels.get(f"{name}.label.text", labels.get(f"{name}.text"))
        # A label is taken away only later, so that its name can still be checked.
        return replace(item, style=item.style._replace(label=plot._markup(text))) if text else item

    plot.items = {name: renamed(item) for name, item in plot.items.items()}
    plot.graphs = {
        key: replace(each, series=(*map(renamed, each.series),)) for key, each in plot.graphs.items()
    }


def _fix_limits(plot: Plot, limits: Mapping[str, Any]) -> None:
    """Grids and contours are then chosen for them. A bounded chart has all of those in any case."""
    for number, (key, display) in enumerate(plot.charts.items(), 1):
        x, y = (limits.get(f"{key}.{axis}", limits.get(f"{number}.{axis}")) for axis in "xy")
        if (x or y) and display.whole is None:
            old_x, old_y = plot.fixed.get(key, (None, None))
            plot.fixed[key] = x or old_x, y or old_y
