"""A Hessian measures lengths only if it curves up in every direction: a bowl, not a trough or a saddle."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property

import numpy as np

from duallyflat.diagrams.angles import degrees
from duallyflat.diagrams.cameras import Camera, window
from duallyflat.diagrams.diagram import Axis, Diagram, Panel, framing
from duallyflat.diagrams.marks import (
    ABOVE,
    BELOW,
    Curve,
    Grid,
    Label,
    Marks,
    Point,
    Polyline,
    Region,
    Shape,
    between,
    xy,
)
from duallyflat.diagrams.numbers import readout, vector
from duallyflat.diagrams.parameters import Parameter, numbers
from duallyflat.diagrams.space import Space
from duallyflat.diagrams.surfaces import Floor, Graph
from duallyflat.diagrams.topic import Topic, reused
from duallyflat.errors import BadInput
from duallyflat.geometry.arrays import Array, column
from duallyflat.geometry.quadratic import QuadraticForm

ORDER = 16

SWING = 40  # degrees that the camera may turn either way
EIGENVALUES = r"$\lambda_1 = \val{first},\ \lambda_2 = \val{second}$"
FORM, CURVATURE = r"d^{\mathrm{T}}Hd", r"u^{\mathrm{T}}Hu"
_SMALLEST = 1e-12
_RIM = 1.3  # the length of the steps at the edge of the surface, when it is a bowl
_SHAPES: tuple[Shape, Shape] = ("square", "triangle")
_ACROSS = np.linspace(-1, 1, 65)
_ANGLES = Axis(
    (0, 180), r"\mathrm{direction\ of}\ u", tuple((at, rf"${degrees(at)}$") for at in (0, 90, 180))
)


class Hessian(Topic):
    parameters = {"matrix": Parameter(numbers, "a, b, c: the symmetric matrix H with rows (a, b) and (b, c)")}

    def __init__(self, matrix: Sequence[float] = (2.6, -0.8, 1.4)) -> None:
        if len(matrix) != 3:
            raise BadInput(f"matrix: expected the three entries a, b, c, as in 2,1,3, but got {len(matrix)}")
        if 0 < np.abs(matrix).max() < _SMALLEST:
            raise BadInput(f"matrix: every entry is below {_SMALLEST:g}, too small to draw; scale it up")
        self.form = QuadraticForm.of(*matrix)
        self.params = {"matrix": np.array(matrix, dtype=float)}
        self.values = {"eigenvalues": self.form.eigenvalues, "eigenvectors": self.form.directions}

        # The bowl that a scene deforms: the user's own, if it is one and is not too narrow to see.
        sizes = np.abs(self.form.eigenvalues)
        self._scale = float(sizes.max()) or 1.0
        self.bowl = np.where(sizes < self._scale / 25, self._scale / 3, sizes)
        self._arms = _RIM / np.sqrt(self.bowl)
        self._floor = Floor(np.zeros(2), column(self._arms) * self.form.directions, disc=True)
        self._reach = reach = float(self._arms.max())
        rim = _RIM**2 / 2
        box = ((-reach, reach), (-reach, reach), (-rim, rim))
        self._camera = Camera(np.degrees(self.form.angle) - 125, 24, box, tallness=0.9)
        own, bowl, saddle = (
            self._graph(replace(self.form, eigenvalues=(first, second))).nodes[::3, ::3]
            for first, second in np.array([self.form.eigenvalues, self.bowl, self.bowl * (-1, 1)])
        )
        orbit = self._camera.orbit(-SWING, SWING)
        self._windows = [window(each, orbit, 0.05, aspect=1) for each in (own, [own, bowl, saddle])]
        self.is_bowl = bool(np.array_equal(self.bowl, self.form.eigenvalues))

    def _graph(self, form: QuadraticForm) -> Graph:
        return Graph(lambda steps: form(steps) / 2, self._floor)

    def diagram(
        self,
        first: float,
        second: float,
        angle: float = 0,
        traced: float = 180,
        turn: float = 0,
        room: float = 0,
        plane: float = 0,
    ) -> Diagram:
        """`first` and `second` are the eigenvalues. The direction u is at `angle` degrees, and its curvature
        has been `traced` up to so many. The camera has made a `turn`, and `room` for a bowl and a saddle.
        The tangent `plane` reaches that share of the way to the rim."""
        form = replace(self.form, eigenvalues=(first, second))
        u = xy(np.cos(np.radians(angle)), np.sin(np.radians(angle)))
        curvature = float(form(u))
        panels = {
            "surface": self._surface(form, u, turn, room, plane),
            "steps": self._steps(form),
            "curvature": self._curvature(form, angle, curvature, traced),
        }
        shown = dict(zip("abc", form.matrix[np.triu_indices(2)], strict=True))
        shown |= {"first": first, "second": second, "curvature": curvature}
        return Diagram(panels, {name: readout(value, self._scale) for name, value in shown.items()})

    def _surface(self, form: QuadraticForm, u: Array, turn: float, room: float, plane: float) -> Panel:
        space, graph, marks = self._body(form, turn)
        edge = u / np.hypot(*(form.directions @ u / self._arms))
        cut = graph.above(column(_ACROSS) * edge)
        marks = marks | {"slice": space.line(cut, "gap"), "slice.label": space.label("$u$", cut[-1], "gap")}
        if plane:
            marks |= space.plane(
                "tangent", (0, 0, 0), np.pad(plane * self._floor.arms, ((0, 0), (0, 1))), "muted"
            )
        view = self._windows[0].toward(self._windows[1], room)
        return view.panel(rf"$\frac{{1}}{{2}}\,{FORM}$: a {form.shape}", marks)

    @reused
    def _body(self, form: QuadraticForm, turn: float) -> tuple[Space, Graph, Marks]:
        graph = self._graph(form)
        space = Space(self._camera.turned(turn), graph)
        marks = space.body("surface", "e")
        sections = graph.above(column(_ACROSS) * self._floor.arms[:, None])
        for index, ends in enumerate(sections[:, [0, -1]]):
            marks[f"eigen.{index}.section"] = space.line(sections[index], "ink", "thin")
            marks |= {f"eigen.{index}.{n}": space.point(end, _SHAPES[index]) for n, end in enumerate(ends)}
            marks[f"eigen.{index}.label"] = space.label(rf"$\lambda_{index + 1}$", ends)
        if len(half := form.unit_steps(_ACROSS, self._arms)):
            marks["unit"] = space.line(graph.above([half, -half]), "fisher", dash="solid")
        return space, graph, marks

    @reused
    def _steps(self, form: QuadraticForm) -> Panel:
        half, far = 1.1 * self._reach, np.full(2, 2 * self._reach)
        marks = dict(self._axes)
        if len(form.unit_steps([0], far)):
            sides = np.array([1.0, -1.0])
            marks["unit"] = Grid(
                lambda t, side: column(side) * form.unit_steps(t, far),
                between(-1, 1),
                sides,
                role="fisher",
                dash="solid",
            )
        for index, (value, direction) in enumerate(zip(form.eigenvalues, form.directions, strict=True)):
            name = f"eigen.{index}"
            # The axis of the ellipse, or as much of it as there is room for.
            tip = -direction / np.sqrt(max(value, far[0] ** -2))
            marks[f"{name}.axis"] = Polyline([-tip, tip], weight="thin")
            if value * self._reach**2 > 1:
                marks[name] = Point([tip, -tip], _SHAPES[index])
                marks[f"{name}.label"] = Label(rf"$\lambda_{index + 1}$", [tip, -tip])
        if form.falling:
            fan = np.linspace(*form.falling, 9)
            wedge = np.vstack([(0, 0), far * xy(np.cos(fan), np.sin(fan))])
            marks["falling"] = Region(Polyline([wedge, -wedge], role="cross"), edged=False)
        limits = Axis((-half, half), shown=False)
        steps = "steps" if max(form.eigenvalues) > 0 else "no steps"
        return Panel(rf"\fisher{{{steps} with ${FORM} = 1$}}", limits, limits, marks, aspect=1)

    @cached_property
    def _axes(self) -> Marks:
        tips = 1.1 * self._reach * np.eye(2)
        marks: Marks = {
            "backdrop.axes": Polyline(np.stack([-tips, tips], axis=1), role="grid", weight="hair")
        }
        for index, tip in enumerate(0.93 * tips, start=1):
            marks[f"backdrop.axes.{index}"] = Label(f"$d_{index}$", tip, "muted", size="tick")
        return marks

    def _curvature(self, form: QuadraticForm, angle: float, curvature: float, traced: float) -> Panel:
        limits = framing(self.form.eigenvalues, self.bowl, -self.bowl[0], margin=0.17)
        marks = self._profile(form, traced) | {"slice": Point(xy(angle, curvature), "ring", "gap")}
        return Panel(rf"\gap{{curvature ${CURVATURE}$}}", _ANGLES, Axis(limits), marks, aspect=1)

    @reused
    def _profile(self, form: QuadraticForm, traced: float) -> Marks:
        def trace(angle: Array) -> Array:
            return xy(angle, form.curvature(np.radians(angle)))

        marks: Marks = {
            "backdrop.zero": Polyline(xy([0, 180], 0), role="grid", weight="thin"),
            "profile": Curve(trace, between(0, traced), role="gap"),
        }
        if form.falling:
            spans = np.degrees(np.linspace(*form.falling, 33)) - column([0, 180, 360, -180])
            dips = trace(spans.ravel()).reshape(len(spans), -1, 2)
            marks["falling"] = Region(Polyline(dips, role="cross"), edged=False, floor=0)
        for index, value in enumerate(form.eigenvalues):
            at = xy((np.degrees(form.angle) + 90 * index) % 180, value)
            side = ABOVE if value == max(form.eigenvalues) else BELOW
            marks[f"eigen.{index}"] = Point(at, _SHAPES[index])
            marks[f"eigen.{index}.label"] = Label(rf"$\lambda_{index + 1}$", at, side=side)
        return marks

    def figure(self) -> Diagram:
        footer = [rf"$H$: $(a,\,b,\,c) = {vector(self.params['matrix'])}$", f"eigenvalues {EIGENVALUES}"]
        footer += [r"half-axes $1/\sqrt{\lambda}$"] if self.form.shape == "bowl" else []
        footer += ["shaded: negative"] if self.form.falling else []
        diagram = self.diagram(*self.form.eigenvalues)
        space, graph, _ = self._body(self.form, 0)
        surface, close_up = diagram.panels["surface"], window(graph.nodes, [space.camera], 0.09, aspect=1.2)
        diagram.panels["surface"] = close_up.panel(surface.title, surface.marks)
        return diagram.for_print(*diagram.panels, without=["slice"], footer=footer)

    def caption(self) -> str:
        return (
            f"The matrix $H$ has rows $(a, b)$ and $(b, c)$, and its graph is a {self.form.shape}. "
            "The thick curve on it and in the second panel joins any steps $d$ of length 1. Squares and "
            "triangles mark the eigen-directions. The last panel gives the curvature along each unit "
            "vector $u$; its extremes are the eigenvalues. Directions in which it is negative are shaded."
        )
