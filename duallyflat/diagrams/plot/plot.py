"""The Plot: a family, some of its charts, and the objects that a user places in it."""

import copy
import re
import traceback
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple, Self, Unpack

import numpy as np
from numpy.typing import ArrayLike

from duallyflat.diagrams.atlases import any_atlas
from duallyflat.diagrams.atlases.atlas import Atlas
from duallyflat.diagrams.components.paths import route
from duallyflat.diagrams.components.views import ChartDisplay, View
from duallyflat.diagrams.core.diagram import Interval, Panel
from duallyflat.diagrams.core.marks import Marks, Weight
from duallyflat.diagrams.core.readers import is_frame
from duallyflat.diagrams.core.story import NewBeat, read_beat
from duallyflat.diagrams.core.table_paths import table_path
from duallyflat.diagrams.core.themes import Role
from duallyflat.diagrams.plot import arguments
from duallyflat.diagrams.plot.arguments import array_of, many_points, one_of, one_point, one_vector, positive
from duallyflat.diagrams.plot.arranging import Arranging
from duallyflat.diagrams.plot.batching import Batched
from duallyflat.diagrams.plot.framing import MARGIN, closer, family_points, framed
from duallyflat.diagrams.plot.graphing import unreserved
from duallyflat.diagrams.plot.naming import Options
from duallyflat.diagrams.plot.objects.curves import (
    Ball,
    Cells,
    GeodesicItem,
    Traced,
    pieces_inside,
    whole_line,
)
from duallyflat.diagrams.plot.objects.fields import Area, Arrows, ChartGrid, Contours
from duallyflat.diagrams.plot.objects.items import Item
from duallyflat.diagrams.plot.objects.points import (
    Included,
    Iterates,
    Marker,
    Scatter,
    Text,
    is_tangled,
    point_labels,
)
from duallyflat.diagrams.plot.objects.tangents import Angle, Arrow, Ellipses
from duallyflat.diagrams.plot.showing import Showable
from duallyflat.diagrams.tables import Dataset
from duallyflat.errors import BadInput, unknown
from duallyflat.geometry import Array, Flat

MOST_CLASSES = 30

_KIND_ROLES: dict[str, Role] = {"e": "e", "m": "m", "fisher-rao": "fisher"}
_CHART_ROLES: dict[str, Role] = {"natural": "e", "expectation": "m"}


Charts = str | Sequence[str] | Mapping[str, str] | None


class Value(NamedTuple):
    numbers: Array
    label: str
    meaning: str


class Plot(Arranging, Showable):
    """A picture of objects in a family of one or two dimensions, with a panel for each of the `charts`.

    `family` is a name, a potential as a formula or a function, or an object from `duallyflat.geometry`.
    Points are given as `geometry` takes them, whatever the charts are. A mapping as `charts` gives the chart
    of each panel by the panel's name, and with None there are only graphs.
    """

    def __init__(
        self,
        family: Any = "gaussian",
        charts: Charts = (),
        *,
        domain: Any = None,
        constants: Mapping[str, float] | None = None,
    ) -> None:
        super().__init__()
        self.atlas: Atlas = family if isinstance(family, Atlas) else any_atlas(family, domain, constants)
        self.family = self.atlas.family
        # A topic passes its atlas. The points that it derives may be more extreme than a user may give.
        self._trusts = isinstance(family, Atlas)
        self.charts = self._displays(charts)
        self.included: list[Item] = []
        self.items: dict[str, Item] = {}
        self.values: dict[str, Value] = {}
        self.rugs: dict[str, Array] = {}  # the samples under a portrait, by its name
        self.zoomed: tuple[Array, float] | None = None
        self.notes: list[str] = []
        self.beats: list[NewBeat] = []

    # Points

    def point(
        self, p: ArrayLike, label: Any = "", *, small: bool = False, **options: Unpack[Options]
    ) -> None:
        """A marker."""
        at = self._point(p, edge=True)
        self._add(Marker(self.atlas, self._style("point", label, options, "ink"), at, small))

    def points(self, points: Any, label: Any = "", *, by: Any = None, **options: Unpack[Options]) -> None:
        """Many points, one in each row. `by` gives each a class, and each class gets a look and a label.

        They may be a Dataset, or the file or data frame that one is read from. Then `by` names a column.
        """
        if table_path(points) or is_frame(points):
            points, by = Dataset(points, self.atlas, by=arguments.listed(by)), None
        if isinstance(points, Dataset):
            self._adopt(points)
            points, labels = points.cloud()
            by = labels if by is None else by
        everyone = many_points(self.family, points)
        if by is None:
            self._add(Scatter(self.atlas, self._style("points", label, options), everyone, everyone))
            return
        classes = np.asarray(arguments.listed(by))
        if classes.shape != (len(everyone),):
            raise BadInput(
                f"`by` must give a class for each of the {len(everyone)} points, not {classes.shape}"
            )
        found, members = np.unique(
            classes.astype(str) if classes.dtype == object else classes, return_inverse=True
        )
        if len(found) > MOST_CLASSES:
            raise BadInput(
                f"`by` has {len(found)} classes, and the limit is {MOST_CLASSES}; group them first"
            )
        name = self._name("points", options)
        for index, each in enumerate(found.tolist()):
            text = f"{each:g}" if isinstance(each, float) else str(each)
            word = re.sub(r"[\s.,]+", "-", text)
            member = f"{name}.{word}" + f"-{index}" * (f"{name}.{word}" in self.items)
            style = self._styled(member, f"{label or ''} {text}", options, None)
            self._add(Scatter(self.atlas, style, everyone[members == index], everyone))
        self.steps[name] = "points"

    def clusters(self, points: ArrayLike, labels: ArrayLike, **options: Unpack[Options]) -> None:
        """Points that are numbered by cluster, from 0. Each number keeps its look as the points change."""
        everyone, numbers = many_points(self.family, points), array_of(labels, "`labels`")
        if numbers.shape != (len(everyone),) or not np.isin(numbers, np.arange(MOST_CLASSES)).all():
            raise BadInput(
                f"`labels` must give each of the {len(everyone)} points a number from 0 to {MOST_CLASSES - 1}"
            )
        name = self._name("clusters", options)
        for index in range(1 + int(numbers.max(initial=0))):
            style = self._styled(f"{name}.{index}", "", options, None)
            self._add(Scatter(self.atlas, style, everyone[numbers == index], everyone))
        self.steps[name] = "clusters"

    def path(
        self,
        iterates: ArrayLike,
        label: Any = "",
        *,
        dots: bool | None = None,
        until: float | None = None,
        **options: Unpack[Options],
    ) -> None:
        """The steps of an algorithm, one point in each row. By default, long steps have `dots`.

        It is drawn `until` a step, which may be a fraction.
        """
        points = many_points(self.family, iterates, outside=True)
        last = len(points) if until is None else positive(until, "`until`")
        style = self._style("path", label, options, weight="thin" if is_tangled(points) else "main")
        self._add(Iterates(self.atlas, style, points, dots, last))

    def text(self, p: ArrayLike, text: Any, **options: Unpack[Options]) -> None:
        """Words beside a point, with no marker."""
        at = self._point(p, edge=True)
        self._add(Text(self.atlas, self._style("text", text, options, "ink"), at))

    # Curves

    def geodesic(
        self,
        p: ArrayLike,
        q: ArrayLike,
        kind: str = "e",
        label: Any = "",
        *,
        until: float = 1,
        **options: Unpack[Options],
    ) -> None:
        """The "e", "m" or "fisher-rao" geodesic from p to q. It is drawn `until` a time from 0 to 1."""
        role = _KIND_ROLES[one_of("kind of geodesic", kind, (*_KIND_ROLES,))]
        way = route(self.family, self._point(p), self._point(q), kind)
        until = positive(until, "`until`")
        self._add(GeodesicItem(self.atlas, self._style("geodesic", label, options, role), way, kind, until))

    def line(
        self, p: ArrayLike, q: ArrayLike, kind: str = "e", label: Any = "", **options: Unpack[Options]
    ) -> None:
        """The whole subfamily through p and q that is straight in θ ("e") or in η ("m")."""
        ends = [self._point(end) for end in (p, q)]
        self._line("line", Flat(self.family, np.array(ends), kind), ends, label, options)

    def bisector(
        self, p: ArrayLike, q: ArrayLike, kind: str = "m", label: Any = "", **options: Unpack[Options]
    ) -> None:
        """The points x with KL[x:p] = KL[x:q] (kind "m"), or with KL[p:x] = KL[q:x] (kind "e")."""
        ends = [self._point(end) for end in (p, q)]
        found = self.family.bisector(ends[0], ends[1], kind)
        if self.family.dim == 1:
            style = self._style("bisector", label, {"shape": "diamond", **options}, _KIND_ROLES[kind])
            self._add(Marker(self.atlas, style, found.point))
        else:
            self._line("bisector", found.line, [found.point, *ends], label, options)

    def curve(
        self,
        function: Callable[[Any], Any],
        label: Any = "",
        *,
        t: Interval = (0, 1),
        **options: Unpack[Options],
    ) -> None:
        """The points `function(t)`, for t between two numbers."""
        knots = np.linspace(*arguments.interval(t, "`t`"), 65)
        trace = Batched(function, knots[3::10], (self.family.size,))
        if not (pieces := pieces_inside(lambda t: self.family.contains(trace(t)), knots)):
            raise BadInput(
                f"the curve is outside the {self.family.name} family; give {self.family.requirement}"
            )
        self._add(Traced(self.atlas, self._style("curve", label, options), "", trace, pieces))

    def ball(
        self, centre: ArrayLike, radius: float, kind: str = "m", label: Any = "", **options: Unpack[Options]
    ) -> None:
        """All x with KL[x:centre] ("m"), KL[centre:x] ("e") or "fisher-rao" distance up to `radius`."""
        ball = self.family.ball(self._point(centre), positive(radius, "the radius"), kind)
        self._add(Ball(self.atlas, self._style("ball", label, options, _KIND_ROLES[kind], "thin"), ball))

    def cells(self, sites: ArrayLike, kind: str = "m", label: Any = "", **options: Unpack[Options]) -> None:
        """The edges of the cells of the points x with least KL[x:site] ("m") or KL[site:x] ("e")."""
        found = self.family.voronoi(many_points(self.family, sites), kind)
        _ = found.edges  # so that an error comes from this call
        self._add(Cells(self.atlas, self._style("cells", label, options, _KIND_ROLES[kind], "thin"), found))

    # In the tangent plane

    def arrow(
        self,
        p: ArrayLike,
        vector: ArrayLike,
        label: Any = "",
        *,
        length: float | None = None,
        **options: Unpack[Options],
    ) -> None:
        """A tangent vector at p: one from `geometry`, or a change of each of the point's own numbers.

        It is scaled to a Fisher `length`, if one is given.
        """
        at = self._point(p)
        checked = one_vector(self.atlas, at, vector)
        if length is not None:
            checked = checked * positive(length, "`length`") / (self.family.norm(at, checked) or 1)
        self._add(Arrow(self.atlas, self._style("arrow", label, options, "ink"), at, checked))

    def ellipse(
        self, p: ArrayLike, radius: float, label: Any = "", *, fill: bool = True, **options: Unpack[Options]
    ) -> None:
        """The tips of all steps from p whose Fisher length is `radius`. With several points, one for each."""
        given = array_of(p, "a point")
        rows = given if given.ndim > 1 else given.reshape(-1, 1) if self.family.size == 1 else [given]
        if not len(centres := np.array([self._point(each) for each in rows])):
            raise BadInput("an ellipse needs a point for its centre, and this has none")
        size = positive(radius, "the radius")
        style = self._style("ellipse", label, options, "fisher", "thin")
        self._add(Ellipses(self.atlas, style, centres, size, fill))

    def right_angle(self, p: ArrayLike, *arms: str | ArrayLike, **options: Unpack[Options]) -> None:
        """The sign of a right angle at p. Where the metric finds another angle, it shows that number instead.

        The two `arms` are names of curves or tangent vectors. By default they are the two curves through p.
        """
        at = self._point(p)
        found: list[tuple[Array, Array | None]] = []
        curves = {name: item for name, item in self.items.items() if isinstance(item, Traced | GeodesicItem)}
        for arm in arms or curves:
            if not isinstance(arm, str):
                found.append((one_vector(self.atlas, at, arm), None))
            elif arm not in curves:
                raise unknown("curve", arm, curves)
            elif through := curves[arm].arm(at):
                found.append(through)
        if len(found) != 2 or self.family.dim != 2:
            raise BadInput(
                f"a right angle needs two curves through the point in a plane, and this has {len(found)}; "
                "add the curves first, or name two of them"
            )
        if all(vector.any() for vector, _ in found):  # a curve of no length makes no angle
            self._add(Angle(self.atlas, self._style("right_angle", "", options, "ink"), at, found))

    # Over the whole view

    def contours(
        self,
        function: Callable[[Array], Any],
        label: Any = "",
        *,
        levels: int | ArrayLike = 8,
        **options: Unpack[Options],
    ) -> None:
        """Level curves of a function of a point, or in one dimension its graph. `levels` may be a count."""
        batched = self._batched(function, (1,))
        count = int(levels) if isinstance(levels, int | np.integer) else 0
        given = None if isinstance(levels, int | np.integer) else np.unique(array_of(levels, "`levels`"))
        if not 1 <= (count if given is None else len(given) * np.isfinite(given).all()) <= 200:
            raise BadInput("`levels` must be a count from 1 to 200, or a list of that many finite numbers")
        if self.family.dim == 1 and "contours" in self.steps.values():
            raise BadInput("a family of one dimension has room for the graph of only one function")
        self._add(
            Contours(
                self.atlas, self._style("contours", label, options, "muted", "hair"), batched, given, count
            )
        )

    def field(self, function: Callable[[Array], Any], label: Any = "", **options: Unpack[Options]) -> None:
        """Small arrows all over each chart, for a function that gives a tangent vector at a point."""
        batched = self._batched(function, (self.family.size, self.family.dim))
        arguments.tangent(self.atlas, samples := self._samples(), batched(samples))
        weight: Weight = "hair" if self.family.dim == 2 else "thin"
        self._add(Arrows(self.atlas, self._style("field", label, options, "muted", weight), batched))

    def region(self, function: Callable[[Array], Any], label: Any = "", **options: Unpack[Options]) -> None:
        """Shades the points for which a function is true."""
        batched = self._batched(function, (1,))
        if not np.isin(np.nan_to_num(batched(self._samples())), (0, 1)).all():
            raise BadInput("a region's function must return True or False, as `lambda p: loss(p) < 1` does")
        style = self._style("region", label, {"dash": "solid", **options}, weight="thin")
        self._add(Area(self.atlas, style, batched))

    def grid(self, chart: str | None = None, label: Any = "", **options: Unpack[Options]) -> None:
        """The coordinate lines of any chart of the family; by default, those of the first panel."""
        name = next(iter(self.charts)) if chart is None else chart
        role = _CHART_ROLES.get(self.atlas.display(name).key, "grid")
        self._add(ChartGrid(self.atlas, self._style("grid", label, options, role, "hair"), name))

    # Beside the charts

    def portrait(
        self,
        p: ArrayLike | None = None,
        label: Any = "",
        *,
        samples: ArrayLike = (),
        **options: Unpack[Options],
    ) -> None:
        """A panel that shows p as a distribution. With no p, it shows every `point`.

        Any `samples` are ticks along its x axis. Bars have no such axis, and show none.
        """
        if self.atlas.portrait(self._samples()) is None:
            raise BadInput(
                f"the points of {self.family.name} are not distributions, so they have no portrait"
            )
        members, rug = [] if p is None else [self._point(p)], array_of(samples, "`samples`")
        if rug.ndim != 1 or not np.isfinite(rug).all() or (p is None and rug.size):
            raise BadInput("`samples` must be a list of finite numbers, and go with a point")
        styled = [(self._style("portrait", label, options), at) for at in members]
        self.rugs |= {style.name: rug for style, _ in styled if rug.size}
        self.portrayed = [*(self.portrayed or ()), *styled]

    def value(
        self, name: str, value: ArrayLike, label: Any = None, *, meaning: str = "", gaps: bool = False
    ) -> None:
        r"""A result, which `data` reports. One number is also shown, and any text can quote it as \val{name}.

        It is shown after its `label`, or else its name. An empty label keeps it off the picture.
        `duallyflat list` gives its `meaning`, or else its label. With `gaps`, NaN means that there is none.
        """
        if not isinstance(name, str) or not re.fullmatch(r"\w+", name):
            raise BadInput(
                f"a value's name is one word, such as 'loss', not {name!r:.40}; the rest is its label"
            )
        numbers = array_of(value, name)
        if np.isnan(numbers).any() and not gaps:
            raise BadInput(f"the value of {name} is NaN")
        if np.asarray(value).dtype.kind in "iub" and (np.abs(numbers) < 2**53).all():  # counts stay whole
            numbers = numbers.astype(int)
        text = self._markup(name.replace("_", " ") if label is None else label)
        self.values[name] = Value(numbers, text, meaning or text)

    def note(self, text: Any) -> None:
        """A short statement under the figure."""
        self.notes.append(self._markup(text))

    def include(self, points: "ArrayLike | Plot") -> None:
        """Keeps these points in view in every chart and in the portrait, without drawing them.

        Given another Plot, it keeps that one's marks in view, and those of its graphs too.
        """
        if isinstance(points, Plot):
            self.included += [*points.items.values(), *points.included]
            self.graphs |= {name: self._graphs(name).holding(each) for name, each in points.graphs.items()}
            return
        style = self._styled("included", "", {}, "ink")
        self.included.append(Included(self.atlas, style, many_points(self.family, points)))

    def zoom(self, p: ArrayLike, factor: float) -> None:
        """Magnifies every chart about p. In `animate` it may follow the pose, which limits do not."""
        self.zoomed = self._point(p), positive(factor, "the zoom")

    def beat(
        self,
        caption: str | None = None,
        *,
        say: str | None = None,
        seconds: float | None = None,
        formula: str | None = None,
        show: str | Sequence[str] = (),
        hide: str | Sequence[str] = (),
        chart: str | Sequence[str] = (),
        move: Mapping[str, ArrayLike] | None = None,
        focus: str | Sequence[str] = (),
        trail: str | Sequence[str] = (),
    ) -> None:
        """The video's next beat, as a story's table gives it. Such beats replace the automatic ones."""
        table = {key: value for key, value in locals().items() if key != "self"}
        caller, _ = traceback.extract_stack(limit=2)
        beat = read_beat(table, f"{Path(caller.filename).name}:{caller.lineno}")
        self.beats.append(beat.reworded(self._kept))

    # For a topic that chooses its own views

    def copy(self, charts: Charts = ()) -> Self:
        """The same objects, to add to or to show in other `charts`. They are worked out only once."""
        twin = copy.copy(self)
        vars(twin).update(
            {key: copy.copy(value) for key, value in vars(self).items() if isinstance(value, dict | list)}
        )
        if charts != ():
            twin.charts = self._displays(charts)
        return twin

    def view(
        self, chart: ChartDisplay, *more: Array, margin: float = MARGIN, stretched: bool = False
    ) -> View:
        """Limits that hold all of the objects in a chart, and any `more` points.

        If they are `stretched`, the objects fill the panel, whatever that does to angles.
        """
        held = self.copy()
        if more:
            held.points(np.vstack(more))
        items = list(held.items.values())
        points = family_points(self.atlas, items)
        display = closer(self.atlas, chart, points)
        return framed(self.atlas, display, items, points, margin, stretched)

    def marks(self, view: View, *overlays: "Plot") -> Marks:
        """Points come first, so that their labels have the first choice of places.

        The `overlays` are drawn on top. Their points keep their own labels when they meet these.
        """
        markers = [item for item in self.items.values() if isinstance(item, Marker)]
        marks = point_labels(markers, view)
        for item in self.items.values():
            marks |= item.marks(view)
        for plot in overlays:
            marks |= plot.marks(view)
        return marks

    def panel(self, view: View, *overlays: "Plot") -> Panel:
        def refill(x: Interval, y: Interval) -> Marks:
            return self.panel(view.within(x, y), *overlays).marks

        return replace(view.panel(self.marks(view, *overlays)), refill=refill)

    def _displays(self, charts: Charts) -> dict[str, ChartDisplay]:
        if not isinstance(charts, Mapping | None):
            names = [charts] if isinstance(charts, str) else list(charts) or [self.atlas.home.key]
            charts = {name: name for name in names}
        return {unreserved(name): self.atlas.display(chart) for name, chart in (charts or {}).items()}

    def _point(self, p: ArrayLike, *, edge: bool = False) -> Array:
        return np.asarray(p, dtype=float) if self._trusts else one_point(self.atlas, p, edge=edge)

    def _adopt(self, data: Dataset) -> None:
        """The charts take the names of the data's outcomes."""
        ours, theirs = self.family, data.atlas.family
        if (ours.name, ours.size) != (theirs.name, theirs.size):
            raise BadInput(
                f"these are {theirs.name} points of {theirs.size} numbers; give the Plot that family"
            )
        self.atlas = data.atlas
        self.charts = {name: self.atlas.display(each.key) for name, each in self.charts.items()}
        self.notes += data.notes

    def _add(self, item: Item) -> None:
        if not self.charts:
            raise BadInput("this Plot has no chart to show that in; give it `charts`")
        self.items[item.style.name] = item

    def _line(self, kind: str, line: Flat, held: list[Array], label: Any, options: Options) -> None:
        trace, pieces = whole_line(line, held[0])
        style = self._style(kind, label, options, _KIND_ROLES[line.kind])
        self._add(Traced(self.atlas, style, line.kind, trace, pieces, np.array(held)))

    def _samples(self) -> Array:
        """Seven points near the others. No array of points or of vectors is seven wide."""
        points = family_points(self.atlas, list(self.items.values()))
        shares = np.linspace(0.05, 0.95, 7)[:, None]
        return (1 - shares) * points[0] + shares * (
            points[-1] if np.ptp(points[[0, -1]], axis=0).all() else self.atlas.typical["q"]
        )

    def _batched(self, function: Any, widths: tuple[int, ...]) -> Batched:
        return Batched(function, self._samples(), widths)
