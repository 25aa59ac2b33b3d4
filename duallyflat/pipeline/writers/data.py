"""Topics as plain data, for the `data` command and the formats json and csv."""

import json
import math
from itertools import zip_longest
from pathlib import Path
from typing import Any

import numpy as np

from duallyflat.diagrams.core.diagram import Panel
from duallyflat.diagrams.core.marks import (
    Corner,
    Curve,
    Grid,
    Label,
    Mark,
    Point,
    Polyline,
    ProjectedLines,
    Region,
    xy,
)
from duallyflat.diagrams.core.topic import Topic
from duallyflat.diagrams.series import Series
from duallyflat.diagrams.sources import heading
from duallyflat.layout.lines import exact_parts
from duallyflat.layout.shapes import Box, Viewport
from duallyflat.layout.style import VIDEO

_FRAME = Box(0, 0, 1920, 1080)


def as_json(subject: Topic | Series) -> str:
    """The topic's numbers and the marks of its figure, in chart coordinates, as JSON."""
    series = Series.of(subject)
    reports = [
        {
            "params": topic.params,
            "values": topic.values,
            "panels": {key: _panel(panel) for key, panel in figure.panels.items()},
        }
        for topic, figure in zip(series.topics, series.diagrams, strict=True)
    ]
    whole = {
        "topic": heading(type(series.topics[0])).name,
        **({"each": reports} if series.each else reports[0]),
    }
    return json.dumps(jsonable(whole), allow_nan=False) + "\n"


def as_csv(subject: Topic | Series) -> str:
    """The marks of `as_json` as CSV: two columns for each, with nan between its lines and after its end."""
    columns: dict[str, list[float]] = {}
    series = Series.of(subject)
    figures = zip(series.prefixes, series.diagrams, strict=True)
    panels = {prefix + key: panel for prefix, figure in figures for key, panel in figure.panels.items()}
    for key, panel in panels.items():
        for mark, found in _panel(panel)["marks"].items():
            lines = found["lines"] if "lines" in found else [found["points"]]
            rows = [row for line in lines for row in ((math.nan, math.nan), *line.tolist())][1:]
            columns |= {f"{key}.{mark}.{axis}": [row[i] + 0.0 for row in rows] for i, axis in enumerate("xy")}
    table = [columns, *zip_longest(*columns.values(), fillvalue=math.nan)]
    return "".join(",".join(map(str, row)) + "\n" for row in table)


def _panel(panel: Panel) -> dict[str, Any]:
    view = Viewport(panel.x.limits, panel.y.limits, _FRAME)
    axes = {
        name: {"name": axis.name, "limits": axis.limits} for name, axis in (("x", panel.x), ("y", panel.y))
    }
    hidden = {
        f"{name}.hidden": ProjectedLines(mark.hidden, role=mark.role)
        for name, mark in panel.marks.items()
        if isinstance(mark, ProjectedLines)
    }
    # A label is reported only if it stands for itself, as text or an angle does.
    wanted = {n: m for n, m in (panel.marks | hidden).items() if not (isinstance(m, Label) and "." in n)}
    marks = {name: found for name, mark in wanted.items() if (found := _mark(mark, view))}
    if panel.y.log:
        axes["y"]["limits"] = tuple(10**limit for limit in panel.y.limits)
        for found in marks.values():
            if "lines" in found:
                found["lines"] = [xy(line[:, 0], 10 ** line[:, 1]) for line in found["lines"]]
            else:
                found["points"] = xy(found["points"][:, 0], 10 ** found["points"][:, 1])
    return {**axes, "marks": marks}


def _mark(mark: Mark, view: Viewport) -> dict[str, Any] | None:
    match mark:
        case Point():
            points = np.reshape(mark.at, (-1, 2)).astype(float)  # NaN for one that is off the chart
            return {"role": mark.role, "points": points[~np.isnan(points[:, 0])]}
        case Corner():
            return {"role": "ink", "points": np.reshape(mark.at, (1, 2))}
        case Label():
            return {"role": mark.role, "points": np.reshape(mark.anchors, (-1, 2))[:1].astype(float)}
        case ProjectedLines():
            lines = [
                part for line in mark.seen for part in exact_parts(Polyline(line), view, VIDEO.tolerance)
            ]
            return {"role": mark.role, "lines": lines} if lines else None
        case Region():
            return _mark(mark.outline, view)
        case Curve() | Grid() | Polyline():
            return {"role": mark.role, "lines": exact_parts(mark, view, VIDEO.tolerance)}
    return None


def jsonable(value: Any) -> Any:
    """The value without NumPy's types, and with null for what is not finite."""
    match value:
        case dict():
            return {key: jsonable(item) for key, item in value.items()}
        case np.ndarray() | np.generic():
            return jsonable(value.tolist())
        case list() | tuple():
            return [jsonable(item) for item in value]
        case float():
            return value + 0.0 if math.isfinite(value) else None
        case Path():
            return str(value)
    return value
