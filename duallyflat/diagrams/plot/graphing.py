"""The calls of a Plot that draw on plain axes, beside its charts."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, Unpack

import numpy as np
from numpy.typing import ArrayLike

from duallyflat.diagrams.core.diagram import Interval, Panel
from duallyflat.diagrams.core.marks import Weight, xy
from duallyflat.diagrams.plot import arguments
from duallyflat.diagrams.plot.arguments import array_of
from duallyflat.diagrams.plot.batching import Batched
from duallyflat.diagrams.plot.graphs import Bar, Exact, Graphs, Spots, Steps
from duallyflat.diagrams.plot.naming import Naming, Options
from duallyflat.diagrams.plot.objects.items import subdivided
from duallyflat.diagrams.plot.objects.points import is_tangled
from duallyflat.errors import BadInput
from duallyflat.geometry import Array
from duallyflat.geometry.numerics.arrays import apply


class Graphing(Naming):
    _trusts: bool  # whether its functions are known to take arrays

    def __init__(self) -> None:
        super().__init__()
        self.graphs: dict[str, Graphs] = {}
        self.fixed: dict[str, tuple[Interval | None, Interval | None]] = {}  # limits, by panel
        self.shared: dict[str, tuple[str, ...]] = {}  # for a graph's panel, all that have its limits

    def graph(
        self,
        x: ArrayLike,
        y: ArrayLike | None = None,
        label: Any = "",
        *,
        panel: str = "graph",
        title: Any = "",
        xlabel: Any = "",
        ylabel: Any = "",
        log: bool = False,
        until: float | None = None,
        **options: Unpack[Options],
    ) -> None:
        """A graph of y against x, or of one list against 0, 1, 2, ... Those in one `panel` share axes.

        It is drawn `until` a step: its points count from 0, and a fraction lies between two.
        """
        last = np.inf if until is None else arguments.positive(until, "`until`")
        old, points = self._graphs(panel), arguments.graph_points(x, y)
        if log and not (points[:, 1] > 0).any():
            raise BadInput("a logarithmic axis needs values above 0, and this graph has none")
        weight: Weight = "thin" if is_tangled(points[:, 1:]) else "main"
        self.graphs[panel] = old.plus(
            Steps(self._style("graph", label, options, weight=weight), points, last)
        )
        self.axes(title, xlabel, ylabel, panel=panel, log=log)

    def graph_curve(
        self,
        function: Callable[[Any], Any],
        label: Any = "",
        *,
        over: ArrayLike = (0, 1),
        until: float | None = None,
        fill: bool = False,
        through: ArrayLike = (),
        panel: str = "graph",
        **options: Unpack[Options],
    ) -> None:
        """The exact graph of a function `over` an interval, or several. It is drawn `until` some argument.

        The function gives a height, or for a parametric curve both x and y. `fill` shades what is under a
        graph, or inside a parametric curve. It passes `through` any arguments given, such as those of spikes.
        """
        old, spans = self._graphs(panel), arguments.intervals(over, "`over`")
        knots = np.linspace(spans[:, 0], spans[:, 1], 7 + 58 // len(spans), axis=1)
        musts = array_of(through, "`through`").ravel()
        musts = musts[np.isfinite(musts)]
        knots = np.sort(np.hstack([knots, np.clip(musts, spans[:, :1], spans[:, 1:])]))
        is_trusted = self._trusts or isinstance(function, _Rim)
        batched = function if is_trusted else Batched(function, subdivided(spans[0], 8)[1:-1], (1, 2))
        last = np.inf if until is None else arguments.number(until, "`until`")

        def trace(t: Array) -> Array:
            values = batched(t).reshape(len(t), -1)
            return values if values.shape[1] == 2 else xy(t, values[:, 0])

        if not np.isfinite(points := trace(knots.ravel())).all(axis=1).any():
            raise BadInput("the function has no finite value there; give another interval as `over`")
        floor = 0 if fill and np.size(batched(knots[0, :1])) == 1 else None
        style = self._style("graph", label, options)
        self.graphs[panel] = old.plus(Exact(style, points, trace, knots, musts, last, fill, floor))

    def graph_ellipse(
        self,
        centre: ArrayLike,
        covariance: ArrayLike,
        label: Any = "",
        *,
        fill: bool = False,
        panel: str = "graph",
        **options: Unpack[Options],
    ) -> None:
        """The points one standard deviation from a centre. Lists of both give several ellipses."""
        rim = _Rim(*arguments.ellipses(centre, covariance))
        spans = 2 * np.arange(len(rim.centres))[:, None] + (0, 1)
        self.graph_curve(rim, label, over=spans, fill=fill, panel=panel, **options)
        self.axes(panel=panel, equal=True)

    def graph_point(
        self,
        x: ArrayLike,
        y: ArrayLike,
        label: Any = "",
        *,
        small: bool = False,
        panel: str = "graph",
        **options: Unpack[Options],
    ) -> None:
        """A marker on a graph's axes. Two lists give several, and the label goes beside the last."""
        old, points = self._graphs(panel), arguments.graph_points(x, y, least=0)
        self.graphs[panel] = old.plus(Spots(self._style("graph_point", label, options, "ink"), points, small))

    def graph_bar(
        self, x: float, y: ArrayLike, label: Any = "", *, panel: str = "graph", **options: Unpack[Options]
    ) -> None:
        """An upright bar at x, which measures the gap between the two heights y."""
        if (heights := array_of(y, "y")).shape != (2,) or not np.isfinite(heights).all():
            raise BadInput(f"a bar runs between two finite heights, not {y!r:.40}")
        old, points = self._graphs(panel), xy(arguments.number(x, "x"), heights)
        self.graphs[panel] = old.plus(Bar(self._style("graph_bar", label, options, "gap"), points))

    def axes(
        self,
        title: Any = "",
        xlabel: Any = "",
        ylabel: Any = "",
        *,
        panel: str = "graph",
        log: bool = False,
        ticks: Mapping[float, Any] | None = None,
        counts: bool = False,
        equal: bool = False,
    ) -> None:
        """Names a graph's panel. `ticks` gives words for places on x, and `counts` keeps to whole numbers.

        With `equal`, both axes have one scale.
        """
        old = self._graphs(panel)
        self.graphs[panel] = Graphs(
            self._markup(title) or old.title,
            self._markup(xlabel) or old.x_name,
            self._markup(ylabel) or old.y_name,
            log or old.log,
            old.ticks if ticks is None else arguments.ticks(ticks, self._markup),
            counts or old.counts,
            equal or old.equal,
            old.series,
            old.unseen,
        )

    def share(self, *panels: str) -> None:
        """Gives the panels of these graphs the same limits, which hold the marks of them all."""
        group = {other for name in panels for other in self.shared.get(name, (name,))}
        names = tuple(arguments.one_of("graph", name, (*self.graphs,)) for name in sorted(group, key=str))
        self.shared |= dict.fromkeys(names, names)

    def graph_axes(self, panel: str) -> Panel:
        """A graph's panel, with no marks."""
        group = self.shared.get(panel, ())
        fixed = next((self.fixed[name] for name in (panel, *group) if name in self.fixed), ())
        return self.graphs[panel].holding(*(self.graphs[name] for name in group)).axes(*fixed)

    def graph_panel(self, *overlays: "Graphing", panel: str = "graph") -> Panel:
        """Its graphs and those of the `overlays`, on its own axes."""
        more = (each for plot in overlays for each in plot._graphs(panel).series)
        return self.graphs[panel].plus(*more).panel(*self.fixed.get(panel, ()))

    def _graphs(self, panel: str) -> Graphs:
        return self.graphs.get(unreserved(panel, *self.charts), Graphs())


@dataclass(frozen=True, eq=False)
class _Rim:
    """The ellipse numbered k is traced as t goes from 2k to 2k + 1."""

    centres: Array
    factors: Array

    def __call__(self, t: Array) -> Array:
        index, angle = np.asarray(t // 2, dtype=int), 2 * np.pi * (t % 2)
        return self.centres[index] + apply(self.factors[index], xy(np.cos(angle), np.sin(angle)))


def unreserved(panel: str, *taken: str) -> str:
    if panel in (*taken, "chart", "portrait"):
        raise BadInput(f"another panel is called {panel!r}; give this one another name")
    return panel
