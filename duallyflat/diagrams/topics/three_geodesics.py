"""The e-geodesic, the m-geodesic and the Fisher–Rao geodesic between two points."""

from dataclasses import replace
from typing import Literal

import numpy as np

from duallyflat.diagrams.atlases import FamilyTopic, family_point
from duallyflat.diagrams.components.paths import Route, label_along
from duallyflat.diagrams.components.points import named_points, stated
from duallyflat.diagrams.components.portraits import Member
from duallyflat.diagrams.components.views import View, bend, frame_all
from duallyflat.diagrams.core.diagram import Diagram, Panel
from duallyflat.diagrams.core.formatting import agree, readout, remark
from duallyflat.diagrams.core.marks import Curve, Marks, Point, even_knots
from duallyflat.diagrams.core.topic import Report, memoize
from duallyflat.geometry import Array

Path = Literal["e", "fisher", "m"]
_KINDS: dict[Path, str] = {"e": "e", "fisher": "fisher-rao", "m": "m"}
_NAMES: dict[Path, str] = {"e": "e", "fisher": "FR", "m": "m"}
LENGTHS = (
    r"\e{e-geodesic $\val{e}$}",
    r"\m{m-geodesic $\val{m}$}",
    r"\fisher{Fisher–Rao (FR) $\val{fisher}$}",
)


class ThreeGeodesics(FamilyTopic):
    p: Array = family_point("where the paths start")
    q: Array = family_point("where they end")

    def setup(self) -> None:
        atlas = self.atlas
        self.p, self.q = atlas.point("p", self.p), atlas.point("q", self.q)
        self._routes = {name: Route(atlas.family, self.p, self.q, kind) for name, kind in _KINDS.items()}
        self.paths = {name: route.path for name, route in self._routes.items()}

        self.apart = not np.array_equal(self.p, self.q)
        self.coincide = agree([path.length for path in self.paths.values()])

        visited = np.vstack([route.points for route in self._routes.values()])
        self.portrait = atlas.portrait(visited)
        visited = atlas.with_room(visited, self.p, self.q)
        itinerary = (atlas.home, atlas.natural, atlas.expectation)
        displays = {display: atlas.closer(display, visited) for display in itinerary}
        views = dict(zip(displays, frame_all(list(displays.values()), visited, margin=0.17), strict=True))
        self._itinerary = tuple(views[display] for display in itinerary)
        self.charts = {view.display.key: view for view in views.values()}

    def report(self) -> Report:
        return {
            "length_e": (self.paths["e"].length, "the Fisher length of the e-geodesic"),
            "length_m": (self.paths["m"].length, "the Fisher length of the m-geodesic"),
            "length_fisher_rao": (self.paths["fisher"].length, "the length of the shortest path"),
        }

    def bends(self, position: int) -> bool:
        """Whether the chart at this position differs from the one before it."""
        return self._itinerary[position] is not self._itinerary[position - 1]

    def diagram(self, chart: float = 0, scout: float = 0, **times: float) -> Diagram:
        """`chart` bends from the home chart to θ and on to η, and `scout` is the time on a winding path.
        Each path has two keywords: `e`, for example, is the time of its dot, and `drawn_e` is how far it has
        been drawn."""
        at = {name: times.get(name, 0.5) for name in self.paths}
        drawn = tuple(times.get(f"drawn_{name}", 1) for name in self.paths)
        dots = {name: path(np.array(at[name])) for name, path in self.paths.items()}

        def chart_panel(view: View) -> Panel:
            travellers: Marks = {
                f"dot.{name}.ring": Point(view.at(dot), "ring", name) for name, dot in dots.items()
            }
            return view.panel(self._paths(view, drawn) | self._scout(view, scout) | travellers)

        panels = {key: chart_panel(view) for key, view in self.charts.items()}
        panels |= {f"poster.{key}": _unticked(panels[key], view) for key, view in self.charts.items()}
        panels["chart"] = chart_panel(bend(self._itinerary, chart))

        if self.portrait:
            members = {"P": Member(self.p, "muted", "$P$", 0), "Q": Member(self.q, "muted", "$Q$", 4)}
            for place, (name, dot) in enumerate(dots.items(), start=1):
                members[f"dot.{name}"] = Member(dot, name, _NAMES[name], place)
            members["scout"] = Member(self._winding(np.array(scout)), "ink", "", 2)
            panels["distribution"] = self.portrait.panel(f"the {self.atlas.subject}s", members)
            panels["distribution"].marks.update(self.portrait.mixture(self.p, self.q, at["m"]))

        scale = max(path.length for path in self.paths.values())
        readouts: dict[str, str] = {name: readout(self._length(name, at[name]), scale) for name in self.paths}
        return Diagram(panels, readouts | {f"t_{name}": readout(t, 1) for name, t in at.items()})

    def _winding(self, t: Array) -> Array:
        """A path that weaves between the e- and m-geodesics, and so stays inside the family."""
        return self.atlas.family.geodesic(
            self.paths["e"](t), self.paths["m"](t), 0.8 * np.sin(2 * np.pi * t) ** 2, kind="e"
        )

    @memoize
    def _scout(self, view: View, t: float) -> Marks:
        trail = Curve(lambda t: view.at(self._winding(t)), even_knots(0, t), role="muted", weight="thin")
        return {"scout.trail": trail, "scout": Point(view.at(self._winding(np.array(t))), "ring")}

    @memoize
    def _length(self, name: Path, t: float) -> float:
        return self.paths[name].length_to(t)

    @memoize
    def _paths(self, view: View, drawn: tuple[float, ...]) -> Marks:
        marks = named_points(view, P=self.p, Q=self.q)
        reached = dict(zip(self.paths, drawn, strict=True))
        # Fisher–Rao runs between the others, so its label is placed last, in the room that theirs leave.
        order: tuple[Path, ...] = ("e", "m", "fisher")
        for name in order:
            marks |= self._path(view, name, reached[name])
        return marks

    @memoize
    def _path(self, view: View, name: Path, reached: float) -> Marks:
        route = self._routes[name]
        marks: Marks = {
            name: route.curve(view, name, reached),
            f"halfway.{name}": Point(view.at(route.path(0.5)), role=name),
            f"steps.{name}": Point(view.at(route.path(np.arange(1, 8) / 8)), role=name, small=True),
        }
        if route.path.length > 0:
            label = label_along(route.curve(view, name), view, _NAMES[name], "name")
            marks[f"{name}.label"] = replace(label, pointed=label.pointed or name == "fisher")
        return marks

    def figure(self) -> Diagram:
        diagram = replace(self.diagram(), readouts=self.diagram(e=1, m=1, fisher=1).readouts)
        footer = [
            *self.atlas.footnotes,
            stated(P=self.p, Q=self.q),
            "dots: halfway in time",
            r"lengths: e $\val{e}$, m $\val{m}$, Fisher–Rao (FR) $\val{fisher}$",
        ]
        panels = [key for key in (*self.charts, "distribution") if key in diagram.panels][:3]
        unprinted = ["steps", "mixture", "scout", *(f"dot.{name}.ring" for name in self.paths)]
        return diagram.for_print(*panels, without=unprinted, footer=footer)

    def caption(self) -> str:
        charts = "; ".join(view.display.title for view in self.charts.values())
        portrait = (
            f" The last panel shows $P$, $Q$ and the three {self.atlas.subject}s that are halfway."
            if "distribution" in self.figure().panels
            else ""
        )
        return (
            "The e-geodesic (solid), the m-geodesic (dashed) and the Fisher–Rao geodesic (FR, dotted) "
            f"run from $P$ to $Q$ in each chart ({charts}). A dot marks each path halfway in time, "
            f"and lengths are in the Fisher metric.{portrait}"
        ) + remark(
            (not self.apart, "Here $P$ is $Q$, so each path is a single point."),
            (self.coincide, "Here all three follow one track, so their lengths agree."),
        )


def _unticked(panel: Panel, view: View) -> Panel:
    """Side by side on screen, numbered axes would squeeze the paths."""
    across, up = view.display.axes or ("", "")
    return replace(panel, x=replace(panel.x, name=across, ticks=()), y=replace(panel.y, name=up, ticks=()))
