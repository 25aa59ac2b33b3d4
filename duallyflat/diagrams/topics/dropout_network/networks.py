"""Pictures of a three-class network: its wiring, and what it predicts over the plane of its inputs."""

from typing import cast

import numpy as np
from contourpy import contour_generator

from duallyflat.diagrams.core.diagram import Axis, Panel
from duallyflat.diagrams.core.marks import LEFT, RIGHT, Label, Marks, Point, Polyline, Shade, Shape, xy
from duallyflat.diagrams.core.themes import Role
from duallyflat.diagrams.space.surfaces import PACKING, unpacked
from duallyflat.geometry import Array
from duallyflat.geometry.curved.network import ForwardPass

_SHAPES: tuple[Shape, ...] = ("circle", "square", "triangle")  # of the classes
SURE = 0.8


def _wires(starts: Array, ends: Array) -> Array:
    return np.stack(np.broadcast_arrays(starts[:, None], ends), axis=-2).reshape(-1, 2, 2)


def wiring(mask: Array) -> Panel:
    """The network with the hidden units that the mask marks 0 hollow and cut off from the outputs."""
    inputs, outputs = xy(0, [0.12, -0.12]), xy(2, [0.24, 0, -0.24])
    hidden = xy(1, min(0.16, 1 / len(mask)) * ((len(mask) - 1) / 2 - np.arange(len(mask))))
    kept, dropped = hidden[mask > 0], hidden[mask == 0]
    marks: Marks = {"wiring.inputs": Point(inputs)}
    if len(dropped):
        marks["wiring.idle"] = Polyline(_wires(inputs, dropped), role="grid", weight="hair")
        marks["wiring.dropped"] = Point(dropped, role="muted", hollow=True)
    if len(kept):
        wires = np.vstack([_wires(inputs, kept), _wires(kept, outputs)])
        marks["wiring.wires"] = Polyline(wires, role="e", weight="hair")
        marks["wiring.kept"] = Point(kept, role="e")
    for index, at in enumerate(inputs, start=1):
        marks[f"wiring.x{index}"] = Label(f"$x_{index}$", at, side=LEFT)
    for index, at in enumerate(outputs):
        marks[f"wiring.class{index}"] = Point(at, _SHAPES[index])
        marks[f"wiring.p{index}"] = Label(f"$p_{index}$", at, side=RIGHT)
    return Panel("the network", Axis((-0.6, 2.6), shown=False), Axis((-0.5, 0.5), shown=False), marks)


class InputPlane:
    """The training points (count, 2), marked by class, in a square that extends at least to `reach`."""

    def __init__(self, points: Array, targets: Array, reach: float) -> None:
        self._half = 1.1 * max(np.abs(points).max(), reach)
        self._side = np.linspace(-self._half, self._half, 101)
        self._grid = xy(self._side, self._side[:, None]).reshape(-1, 2)
        self._data: Marks = {
            f"data.{label}": Point(points[targets[label] > 0], shape, "muted", small=True)
            for label, shape in enumerate(_SHAPES)
        }

    def panel(self, title: str, marks: Marks) -> Panel:
        limits = (-self._half, self._half)
        return Panel(title, Axis(limits, "x_1"), Axis(limits, "x_2"), self._data | marks, aspect=1)

    def predictions(self, w: Array, role: Role) -> Marks:
        """The borders between the likeliest classes, and a tint where none has probability `SURE`."""
        side = self._side
        log_p = ForwardPass(w, self._grid).log_p.reshape(3, len(side), len(side))
        doubt = contour_generator(side, side, log_p.max(axis=0), fill_type=PACKING)
        unsure = unpacked(doubt.filled(-2, np.log(SURE)))
        marks: Marks = {"border.doubt": Shade([unsure], role, 0.2)} if unsure else {}
        for third in range(3):
            one, other = log_p[third - 1], log_p[third - 2]
            for line in cast("list[Array]", contour_generator(side, side, one - other).lines(0)):
                ends = ForwardPass(w, line).logits
                for part in _where_positive(line, ends[third - 1] - ends[third]):
                    marks[f"border.{len(marks)}"] = Polyline(part, role=role, weight="thin")
        return marks


def _where_positive(line: Array, values: Array) -> list[Array]:
    """The parts of a polyline on which a function with these values at its points is above 0."""
    cuts = np.flatnonzero((values[:-1] > 0) != (values[1:] > 0))
    shares = values[cuts] / (values[cuts] - values[cuts + 1])
    zeros = line[cuts] + shares[:, None] * (line[cuts + 1] - line[cuts])
    doubled = np.insert(line, np.repeat(cuts + 1, 2), np.repeat(zeros, 2, axis=0), axis=0)
    return np.split(doubled, cuts + 2 + 2 * np.arange(len(cuts)))[int(values[0] <= 0) :: 2]
