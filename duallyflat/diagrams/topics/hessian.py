"""The quadratic form of a symmetric matrix, as a surface and along each direction."""

from dataclasses import replace
from functools import cached_property

import numpy as np

from duallyflat.diagrams.components.directions import direction_axis, unit_vector
from duallyflat.diagrams.components.graphs import graph, zero_line
from duallyflat.diagrams.core.diagram import Axis, Diagram, Panel
from duallyflat.diagrams.core.formatting import agree, readout, written_point
from duallyflat.diagrams.core.marks import (
    ABOVE,
    BELOW,
    Grid,
    Label,
    Marks,
    Point,
    Polyline,
    Shade,
    Shape,
    even_knots,
    xy,
)
from duallyflat.diagrams.core.parameters import numbers
from duallyflat.diagrams.core.topic import Report, Topic, memoize
from duallyflat.diagrams.space.cameras import Camera, window
from duallyflat.diagrams.space.space import Space
from duallyflat.diagrams.space.surfaces import CORNERS, Floor, Graph
from duallyflat.errors import BadInput
from duallyflat.geometry.numerics.arrays import Array, column
from duallyflat.geometry.quadratic import QuadraticForm

ENDWISE = -20  # the camera's turn that looks into the open end of a trough or a saddle
EIGENVALUES = r"$\lambda_1 = \val{first},\ \lambda_2 = \val{second}$"
FORM, CURVATURE = r"d^{\mathrm{T}}Hd", r"u^{\mathrm{T}}Hu"
_CLOSED = ("bowl", "hill")  # the shapes that have a level rim
_SMALLEST = 1e-12
_RIM = 1.3  # the length of the steps at the edge of the surface, when it is a bowl
_SHAPES: tuple[Shape, Shape] = ("square", "triangle")
_NAMES = (r"$\lambda_1$", r"$\lambda_2$")
_ACROSS = np.linspace(-1, 1, 65)
_ANGLES = direction_axis("u")


def _wedges(start: float, stop: float, half: float) -> Marks:
    """The steps between two angles, and their opposites, out to the sides of a square."""
    fan = np.linspace(start, stop, 129)
    rays = xy(np.cos(fan), np.sin(fan))
    ends = half * rays / column(np.abs(rays).max(axis=1))
    wedge = np.vstack([(0, 0), ends, (0, 0)])
    marks: Marks = {"falling.shade": Shade([[wedge, -wedge]], "cross", 0.08)}
    if stop - start < 3.14:
        marks["falling"] = Polyline(ends[[0, -1], None] * [[-1], [1]], role="cross", weight="hair")
    inside = 0.8 * ends[[40, 88, 64]]
    return marks | {"falling.label": Label("negative", [*inside, *-inside], "cross", size="tick")}


class Hessian(Topic):
    video_title = "Bowl, trough, saddle"
    matrix: Array = numbers(
        (2.6, -0.8, 1.4), "a, b, c: the symmetric matrix H with rows (a, b) and (b, c)", ("a", "b", "c")
    )
    viewpoint: Camera

    def setup(self) -> None:
        matrix = self.matrix
        if len(matrix) != 3:
            raise BadInput(f"matrix: expected the three entries a, b, c, as in 2,1,3, but got {len(matrix)}")
        if 0 < np.abs(matrix).max() < _SMALLEST:
            raise BadInput(f"matrix: every entry is below {_SMALLEST:g}, too small to draw; scale it up")
        self.form = QuadraticForm.of(*matrix.tolist())

        self.is_round = agree(self.form.eigenvalues)
        # The bowl that a scene deforms: the user's own, if it is one and is not too narrow to see.
        sizes = np.abs(self.form.eigenvalues)
        self._scale = float(sizes.max()) or 1.0
        self.bowl = np.where(sizes < self._scale / 25, self._scale / 3, sizes)
        self._arms = _RIM / np.sqrt(self.bowl)
        self._reach = reach = float(self._arms.max())
        rim = _RIM**2 / 2
        box = ((-reach, reach), (-reach, reach), (-rim, rim))
        self.viewpoint = self.viewpoint or Camera(np.degrees(self.form.angle) - 128, 26, box, tallness=0.8)
        self.turn = 0 if self.form.shape in _CLOSED else ENDWISE

    def report(self) -> Report:
        return {
            "eigenvalues": (self.form.eigenvalues, "λ₁, λ₂, the eigenvalues of H"),
            "eigenvectors": (self.form.directions, "a unit eigenvector for each"),
        }

    @memoize
    def _graph(self, form: QuadraticForm) -> Graph:
        """A bowl is cut off at a level rim. As it flattens, that rim opens out into two straight edges."""
        shares = np.abs(form.eigenvalues) / self.bowl
        disc = float(shares.min()) if form.shape in _CLOSED else 0
        floor = Floor(np.zeros(2), column(self._arms) * form.directions, disc)
        return Graph(lambda steps: form(steps) / 2, floor)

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
        is graphed up to `traced` degrees. The camera has turned by `turn`. `room`, from 0 to 1, extends the
        graph to hold a saddle's curvatures. The tangent `plane` reaches that share of the way to the rim."""
        form = replace(self.form, eigenvalues=(first, second))
        u = unit_vector(angle)
        curvature = float(form(u))
        panels = {
            "surface": self._surface(form, u, turn, plane),
            "steps": self._steps(form),
            "curvature": self._curvature(form, angle, curvature, traced, room),
        }
        shown = dict(zip("abc", form.matrix[np.triu_indices(2)], strict=True))
        shown |= {"first": first, "second": second, "curvature": curvature}
        return Diagram(panels, {name: readout(value, self._scale) for name, value in shown.items()})

    def _surface(self, form: QuadraticForm, u: Array, turn: float, plane: float) -> Panel:
        (space, marks), surface = self._body(form, turn), self._graph(form)
        edge = u * surface.floor.crossing(np.zeros(2), u)[1]
        cut = surface.above(column(_ACROSS) * edge)
        marks = marks | {"slice": space.line(cut, "gap"), "slice.label": space.label("$u$", cut[-1], "gap")}
        arms = np.pad(plane * surface.floor.arms, ((0, 0), (0, 1)))
        if plane:
            marks |= space.plane("tangent", (0, 0, 0), arms, "muted", under=min(form.eigenvalues) >= 0)
        view = window(np.vstack([*surface.nodes, CORNERS @ arms]), [space.camera], 0.085, aspect=1.25 + plane)
        return view.panel(rf"$\frac{{1}}{{2}}\,{FORM}$: a {form.shape}", marks)

    @memoize
    def _body(self, form: QuadraticForm, turn: float) -> tuple[Space, Marks]:
        surface = self._graph(form)
        space = Space(self.viewpoint.turned(turn), surface)
        marks = space.body("surface", "e")
        sections = surface.above(column(_ACROSS) * surface.floor.arms[:, None])
        # Each name goes at the end that is on the outline, and outside it.
        named = sections[[0, 1], [0, 0 if form.eigenvalues[1] < 0 else -1]]
        sides = 215, 315 if form.eigenvalues[1] < 0 else 110
        for index, ends in enumerate(sections[:, [0, -1]]):
            marks[f"eigen.{index}.section"] = space.line(sections[index], "ink", "thin")
            marks |= {f"eigen.{index}.{n}": space.point(end, _SHAPES[index]) for n, end in enumerate(ends)}
            marks[f"eigen.{index}.label"] = space.label(_NAMES[index], named[index], side=sides[index])
        if form.eigenvalues[1] * self._arms[1] ** 2 > 1:
            half = form.unit_steps(np.linspace(-1, 1, 161), 1.42 * self._arms)
            half = half[(np.abs(half @ form.directions.T) <= self._arms).all(axis=1)]
            marks["unit"] = space.line(surface.above([half, -half]), "fisher", dash="solid")
        return space, marks

    @memoize
    def _steps(self, form: QuadraticForm) -> Panel:
        half, far = 1.1 * self._reach, np.full(2, 2 * self._reach)

        def unit(t: Array, side: Array) -> Array:
            return column(side) * form.unit_steps(t, far)

        marks = dict(self._axes)
        if len(form.unit_steps([0], far)):
            marks["unit"] = Grid(unit, even_knots(-1, 1), np.array([1.0, -1.0]), role="fisher", dash="solid")
        for index, (value, direction) in enumerate(zip(form.eigenvalues, form.directions, strict=True)):
            name = f"eigen.{index}"
            # The axis of the ellipse, or as much of it as there is room for.
            tip = -direction / np.sqrt(max(value, far[0] ** -2))
            marks[f"{name}.axis"] = Polyline([-tip, tip], weight="thin")
            if value * self._reach**2 > 1:
                marks[name] = Point([tip, -tip], _SHAPES[index])
                marks[f"{name}.label"] = Label(_NAMES[index], [tip, -tip])
        if form.falling:
            marks |= _wedges(*form.falling, half)
        limits = Axis((-half, half), shown=False)
        steps = "steps" if max(form.eigenvalues) > 0 else "no steps"
        return Panel(rf"\fisher{{{steps} with ${FORM} = 1$}}", limits, limits, marks, aspect=1)

    @cached_property
    def _axes(self) -> Marks:
        tips = 1.1 * self._reach * np.eye(2)
        lines = np.stack([-tips, tips], axis=1)
        marks: Marks = {"backdrop.axes": Polyline(lines, role="grid", weight="hair", backdrop=True)}
        for index, tip in enumerate(0.93 * tips, start=1):
            marks[f"backdrop.axes.{index}"] = Label(f"$d_{index}$", tip, "muted", size="tick", backdrop=True)
        return marks

    def _curvature(
        self, form: QuadraticForm, angle: float, curvature: float, traced: float, room: float
    ) -> Panel:
        own = np.array(self.form.eigenvalues)
        low, high = own + room * (np.array([min(own[0], -self.bowl[0]), max(self.bowl)]) - own)
        # Zero stays in view, and there is room for a name beyond each eigenvalue.
        pad = 0.17 * max(high - low, self._scale)
        limits = (min(low - pad, -0.3 * pad), max(high + pad, 0.3 * pad))
        marks = self._profile(form, traced) | {"slice": Point(xy(angle, curvature), "ring", "gap")}
        return Panel(rf"\gap{{curvature ${CURVATURE}$}}", _ANGLES, Axis(limits), marks, aspect=1)

    @memoize
    def _profile(self, form: QuadraticForm, traced: float) -> Marks:
        profile = graph(lambda angle: form.curvature(np.radians(angle)), (0, traced), "gap")
        marks: Marks = {"backdrop.zero": zero_line((0, 180), "grid"), "profile": profile}
        if form.falling:
            dips = np.vstack(
                [(0, 0), np.minimum(profile.trace(np.arange(181.0)), (180, 0)), (180, 0), (0, 0)]
            )
            marks["falling"] = Shade([[dips]], "cross", 0.12)
        for index, value in enumerate(form.eigenvalues):
            at = xy((np.degrees(form.angle) + 90 * index) % 180, value)
            side = ABOVE if value == max(form.eigenvalues) else BELOW
            marks[f"eigen.{index}"] = Point(at, _SHAPES[index])
            marks[f"eigen.{index}.label"] = Label(_NAMES[index], at, side=side)
        return marks

    def figure(self) -> Diagram:
        footer = [rf"$H$: $(a,\,b,\,c) = {written_point(self.matrix)}$", EIGENVALUES]
        diagram = self.diagram(*self.form.eigenvalues, turn=self.turn)
        return diagram.for_print(*diagram.panels, without=["slice"], footer=footer)

    def caption(self) -> str:
        least, greatest = self.form.eigenvalues
        steps = (
            "The thick curve on it and in the second panel joins any steps $d$ of length 1."
            if greatest > 0
            else "No step $d$ has length 1."
        )
        marked = "the eigen-directions"
        if self.is_round:
            marked = "two eigen-directions, as here every direction is one"
        if greatest > 0:
            where = "" if least > 0 else r" where $\lambda > 0$"
            marked += rf"; a half-axis is $1/\sqrt{{\lambda}}$ long{where}"
        extremes = "it is always the one eigenvalue" if self.is_round else "its extremes are the eigenvalues"
        return (
            f"The matrix $H$ has rows $(a, b)$ and $(b, c)$, and its graph is a {self.form.shape}. "
            f"{steps} Squares and triangles mark {marked}. The last panel gives the curvature along each "
            f"unit vector $u$; {extremes}. Directions in which it is negative are shaded."
        )
