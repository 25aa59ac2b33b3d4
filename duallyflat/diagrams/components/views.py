"""A family's charts as panels, and close-ups of them."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, lru_cache

import numpy as np

from duallyflat.diagrams.components.directions import bearing
from duallyflat.diagrams.core.diagram import Axis, Interval, Panel, at_aspect, framing
from duallyflat.diagrams.core.marks import Marks
from duallyflat.geometry import Array, Chart, Euclidean, Family
from duallyflat.geometry.numerics.arrays import Mask

WHOLE_ASPECT = 1.14


@dataclass(frozen=True, eq=False)
class ChartDisplay:
    """How one chart is shown: its notation, its edge, and the part of it that must stay in view."""

    key: str
    chart: Chart
    title: str
    axes: tuple[str, str] | None = None  # a symbol for each coordinate
    formula: str = ""  # what the coordinates are, as mathematics without dollars
    backdrop: Callable[[Interval, Interval], Marks] = lambda x, y: {}  # marks that fill the given limits
    axis_formulas: tuple[str, str] = ("", "")  # what each symbol stands for, if its axis should say
    edge_near: Callable[[Array], Array] | None = None  # given points, coordinates on the edge beside them
    whole: tuple[Interval, Interval] | None = None  # the limits of a bounded chart, at WHOLE_ASPECT
    base_ticks: tuple[tuple[float, str], ...] | None = None  # for a chart with no axes but a bottom edge
    isotropy: float | None = None  # the scale of y over that of x at which right angles look right
    columns: list[int] = field(default_factory=lambda: [0, 1])  # which of the chart's coordinates are shown
    inverse: Callable[[Array], Array] | None = None  # of `at`, if that is not the chart's own
    outline: Array | None = None  # the family's edge, if the backdrop does not shade what is beyond it
    family: Family | None = None  # whose points it shows, if no atlas has its chart

    @property
    def definition(self) -> str:
        """The formula as text."""
        return f"${self.formula}$"

    @cached_property
    def axis_names(self) -> list[str]:
        pairs = zip(self.axes or ("", ""), self.axis_formulas, strict=True)
        return [f"{symbol} = {formula}" if formula else symbol for symbol, formula in pairs]

    def at(self, points: Array) -> Array:
        return self.chart(points)[..., self.columns]

    def push(self, point: Array, vectors: Array) -> Array:
        """Tangent vectors at a point, in this chart's components."""
        return vectors @ self.chart.jacobian(point)[self.columns].T

    def presence(self, magnified: float) -> float:
        """The opacity of its axes. A bounded chart's only axis is its own edge, which a close-up loses."""
        return 1.0 if self.whole is None else float(np.clip(1 - 12 * (magnified - 1), 0, 1))

    def points_at(self, family: Family, coordinates: Array) -> Array:
        """The inverse of `at`. It does not raise for coordinates that no point has."""
        if self.chart is family.charts["expectation"]:
            return family.with_expectation(coordinates)
        return (self.inverse or self.chart.inverse)(coordinates)


_PLANE = Euclidean(2)
FLAT_PLANE = ChartDisplay("plane", _PLANE.charts["natural"], "the flat plane", family=_PLANE)


@dataclass(frozen=True, eq=False)
class View:
    """A chart's display, with limits for both axes."""

    display: ChartDisplay
    x: Interval
    y: Interval
    aspect: float | None = None

    def at(self, points: Array) -> Array:
        return self.display.at(points)

    def push(self, point: Array, vectors: Array) -> Array:
        return self.display.push(point, vectors)

    def panel(self, marks: Marks) -> Panel:
        names, shown, ticks = self.display.axis_names, self.display.axes is not None, self.display.base_ticks
        symbols = self.display.axes or ("", "")
        x = Axis(self.x, names[0], ticks, shown or bool(ticks), symbol=symbols[0])
        y = Axis(self.y, names[1], shown=shown, symbol=symbols[1])
        return Panel(
            self.display.title, x, y, marks | self.backdrop, self.aspect, refill=self._refill, view=self
        )

    def _refill(self, x: Interval, y: Interval) -> Marks:
        return self.within(x, y).backdrop

    def within(self, x: Interval, y: Interval) -> "View":
        return _view(self.display, x, y, self.aspect)

    @property
    def ends(self) -> tuple["View", ...]:
        """The plain views that it lies between, the nearer first."""
        return (self,)

    @property
    def bent(self) -> float:
        """How far it is from the nearer of its `ends`, from 0 to 0.5."""
        return 0.0

    def shows(self, coordinates: Array) -> Mask:
        """Whether each pair of coordinates is within the limits, to a thousandth of the view."""
        return np.abs((coordinates - self.origin) / self.size - 0.5).max(axis=-1) < 0.501

    def bearing(self, start: Array, end: Array) -> float:
        """The direction from one pair of coordinates to another on the page, in degrees."""
        return bearing((end - start) / self.size)

    @property
    def origin(self) -> Array:
        return np.array([self.x[0], self.y[0]])

    @property
    def size(self) -> Array:
        return np.array([self.x[1], self.y[1]]) - self.origin

    @cached_property
    def backdrop(self) -> Marks:
        return {
            f"backdrop.{self.display.key}.{name}": replace(mark, backdrop=True)
            for name, mark in self.display.backdrop(self.x, self.y).items()
        }


# Objects remember their marks by the view, so the same limits give the same one.
_view = lru_cache(maxsize=32)(View)


@dataclass(frozen=True, eq=False)
class Zoom(View):
    """A view that is `magnified` so many times from the usual one."""

    magnified: float = 1.0

    def panel(self, marks: Marks) -> Panel:
        return replace(super().panel(marks), shifts=True).faded(self.display.presence(self.magnified))


@lru_cache(maxsize=4)
def zoom(route: tuple[View, ...], position: float) -> Zoom:
    """The view at a fractional position along a route of ever closer views of one display."""
    index = min(int(position), len(route) - 2)
    wide, close, fraction = route[index], route[index + 1], position - index
    # The size changes by equal factors, about a point that stays where it is on the page.
    ratio = float(close.size[0] / wide.size[0])
    share = fraction if abs(ratio - 1) < 1e-6 else (ratio**fraction - 1) / (ratio - 1)
    x, y = (1 - share) * np.array([wide.x, wide.y]) + share * np.array([close.x, close.y])
    return Zoom(wide.display, tuple(x), tuple(y), wide.aspect, float(route[0].size[0] / (x[1] - x[0])))


def close_up(view: View, held: Array, margin: float = 0.14) -> View:
    """A view of the same shape that just holds some coordinates."""
    held = held.reshape(-1, 2)
    size = view.size * (np.ptp(held, axis=0) / view.size).max()
    x, y = (framing(held[:, axis], margin=margin, least=size[axis]) for axis in (0, 1))
    return View(view.display, x, y, view.aspect)


def frame(
    display: ChartDisplay,
    points: Array,
    *,
    aspect: float | None = None,
    margin: float = 0.14,
    edge: bool = False,
) -> View:
    """A view that holds the points, and the nearby `edge` of the chart if asked."""
    held = display.at(points).reshape(-1, 2)
    if edge and display.edge_near:
        held = np.vstack([held, display.edge_near(points).reshape(-1, 2)])
    return holding(display, held, aspect=aspect, margin=margin)


def holding(display: ChartDisplay, held: Array, *, aspect: float | None = None, margin: float = 0.14) -> View:
    """A view that holds some coordinates, of shape (n, 2), which need not be those of points."""
    if display.whole is not None:
        return View(display, *display.whole, WHOLE_ASPECT)
    x, y = framing(held[:, 0], margin=margin), framing(held[:, 1], margin=margin)
    if aspect and display.isotropy:
        x, y = at_aspect(x, y, aspect * display.isotropy)
    return View(display, x, y, aspect)


def shared_aspect(displays: Sequence[ChartDisplay]) -> float | None:
    """For views that bend into each other: if shape matters in one of them, all take a fixed aspect."""
    return WHOLE_ASPECT if any(display.whole is not None for display in displays) else None
