"""The Pythagorean split as bars."""

from collections.abc import Sequence

import numpy as np

from duallyflat.diagrams.components.graphs import along, zero_line
from duallyflat.diagrams.components.triangles import PythagoreanSplit
from duallyflat.diagrams.core.diagram import Axis, Interval, Panel
from duallyflat.diagrams.core.formatting import readout
from duallyflat.diagrams.core.marks import LEFT, RIGHT, Label, Marks, Polyline, Region, xy
from duallyflat.diagrams.core.themes import Role


def stacked_bars(title: str, split: PythagoreanSplit, names: Sequence[str], tallest: float) -> Panel:
    """The two legs stacked beside the direct divergence, on one scale from zero."""
    first, both, direct = split.first, split.first + split.second, split.direct
    left, right = (-0.32, -0.02), (0.02, 0.32)  # narrow, to leave room for names in a long notation
    marks: Marks = {"backdrop.floor": zero_line((-0.4, 0.4))}

    def bar(name: str, x: Interval, y: Interval, role: Role, text: str) -> None:
        corners = xy(np.array(x)[[0, 1, 1, 0, 0]], np.array(y)[[0, 0, 1, 1, 0]])
        outline = Polyline(corners, role=role, weight="thin")
        marks[f"bar.{name}"] = Region(outline, "hatched" if role == "cross" else "tint")
        edge, side = (x[0], LEFT) if x == left else (x[1], RIGHT)
        marks[f"bar.{name}.label"] = Label(text, along(xy(edge, y[0]), xy(edge, y[1])), role, side)

    bar("first", left, (0, first), split.kinds[0], f"${names[0]}$\n${readout(first, tallest)}$")
    bar("second", left, (first, both), split.kinds[1], f"${names[1]}$\n${readout(split.second, tallest)}$")
    bar("direct", right, (0, direct), "gap", f"${names[2]}$\n${readout(direct, tallest)}$")
    if not split.is_right and split.leftover != 0:
        # The leftover tops up whichever column falls short.
        text = f"leftover\n${readout(split.leftover, tallest, signed=True)}$"
        bar("leftover", left if split.leftover > 0 else right, (both, direct), "cross", text)
    marks["bar.direct.level"] = Polyline(xy([left[0], right[1]], direct), role="gap", weight="thin")
    return Panel(
        title, Axis((-1, 1), shown=False), Axis((-0.05 * tallest, 1.06 * tallest), shown=False), marks
    )
