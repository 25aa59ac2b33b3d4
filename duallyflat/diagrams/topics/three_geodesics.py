"""The e-geodesic, the m-geodesic and the Fisher–Rao geodesic between two points."""

from bisect import bisect_left
from contextlib import suppress
from dataclasses import replace
from functools import cached_property
from typing import Literal

import numpy as np

from duallyflat.diagrams.atlases import FamilyTopic, family_point
from duallyflat.diagrams.components.bending import bend, same_shape
from duallyflat.diagrams.components.paths import Route, route
from duallyflat.diagrams.components.portraits import Member, Portrait
from duallyflat.diagrams.components.views import View, frame
from duallyflat.diagrams.core.diagram import Diagram, Panel
from duallyflat.diagrams.core.formatting import agree, readout, remark, stated
from duallyflat.diagrams.core.topic import Report, memoize
from duallyflat.diagrams.plot import Plot, named_points
from duallyflat.errors import BadInput
from duallyflat.geometry import Array

Path = Literal["e", "fisher", "m"]
_KINDS: dict[Path, str] = {"e": "e", "fisher": "fisher-rao", "m": "m"}
# Fisher–Rao runs between the others, so its label is placed last, in the room that theirs leave.
_NAMES: dict[Path, str] = {"e": "e", "m": "m", "fisher": "FR"}
_WIDE = 1.3  # the paths part widely when the longest is so many times the shortest
_PULLS = [*1.8 * 0.85 ** np.arange(31), 0.0]  # the Fisher distances by which a scene may pull an end outward


class ThreeGeodesics(FamilyTopic):
    video_title = "Three kinds of straight line"
    p: Array = family_point("where the paths start", symbol="P")
    q: Array = family_point("where they end", symbol="Q")

    def setup(self) -> None:
        atlas = self.atlas
        self.p, self.q = atlas.point("p", self.p), atlas.point("q", self.q)
        routes = self._routes(self.p, self.q)
        self.paths = {name: each.path for name, each in routes.items()}
        self.apart = not np.array_equal(self.p, self.q)
        self.coincide = agree([path.length for path in self.paths.values()])
        self.part_widely = _part_widely(routes)
        visited = _visited(routes)
        atlas.family.require_convex(visited)
        self.portrait = atlas.portrait(visited)

        self._ends = named_points(atlas, P=self.p, Q=self.q)
        displays = (atlas.home, atlas.natural, atlas.expectation)
        views = same_shape([self._ends.view(each, visited, margin=0.2, stretched=True) for each in displays])
        self.charts = {view.display.key: view for view in views}
        self._itinerary = tuple(self.charts[display.key] for display in displays)
        self._sheet = atlas.sheet(self.p)

    def report(self) -> Report:
        return {
            "length_e": (self.paths["e"].length, "the Fisher length of the e-geodesic"),
            "length_m": (self.paths["m"].length, "the Fisher length of the m-geodesic"),
            "length_fisher_rao": (self.paths["fisher"].length, "the length of the shortest path"),
        }

    def bends(self, position: int) -> bool:
        """Whether the chart at this position differs from the one before it."""
        return self._itinerary[position] is not self._itinerary[position - 1]

    def _routes(self, p: Array, q: Array) -> dict[Path, Route]:
        return {name: route(self.atlas.family, p, q, kind) for name, kind in _KINDS.items()}

    @cached_property
    def _pulls(self) -> list[Array]:
        """The steps that take P and Q outward on their Fisher–Rao geodesic, until the paths part widely."""
        pulls = [self._pull(self.p, self.q), self._pull(self.q, self.p)]
        found = [0 * each for each in pulls]
        with suppress(BadInput):  # farther out, a path leaves the family
            for share in (0.2, 0.4, 0.6, 0.8, 1):
                steps = [share * each for each in pulls]
                routes = self._routes(*self._ends_after(steps))
                self.atlas.family.require_convex(_visited(routes))
                found = steps
                if _part_widely(routes):
                    break
        return found

    def _pull(self, end: Array, other: Array) -> Array:
        """The longest step away from the other end that stays clear of the family's edge."""
        family = self.atlas.family
        inward = family.velocity(end, other, "fisher-rao")
        outward = -inward / family.norm(end, inward)

        def fits(distance: float) -> bool:
            with suppress(BadInput):
                self.atlas.point("end", family.follow(end, outward, 1.15 * distance, "fisher-rao"))
                return True
            return False

        return np.asarray(outward * _PULLS[bisect_left(_PULLS[:-1], True, key=fits)])

    def _ends_after(self, steps: list[Array]) -> list[Array]:
        ends = zip((self.p, self.q), steps, strict=True)
        return [self.atlas.family.follow(end, step, 1, "fisher-rao") for end, step in ends]

    @memoize
    def _pulled(self, share: float) -> dict[Path, Route]:
        ends = self._ends_after([share * each for each in self._pulls]) if share else [self.p, self.q]
        return self._routes(*ends)

    def diagram(self, chart: float = 0, scout: float = 0, pulled: float = 0, **times: float) -> Diagram:
        """`chart` bends from the home chart to θ and on to η, `scout` is the time on a winding path, and
        `pulled` takes the ends apart.
        Each path has two keywords: `e`, for example, is the time of its dot, and `drawn_e` is how far it has
        been drawn."""
        at = {name: times.get(name, 0.5) for name in self.paths}
        routes = self._pulled(pulled)
        p, q = routes["e"].ends
        dots = {name: each.path(np.array(at[name])) for name, each in routes.items()}
        travellers = Plot(self.atlas)
        for name, dot in dots.items():
            travellers.point(dot, name=f"dot.{name}.ring", shape="ring", role=name)
        paths = [self._path(name, times.get(f"drawn_{name}", 1), pulled) for name in _NAMES]
        view: View = bend(self._itinerary, chart, self._sheet)
        ends = named_points(self.atlas, P=p, Q=q) if pulled else self._ends
        view = _widened(view, _visited(routes)) if pulled else view
        panels = self._stills | {"chart": ends.panel(view, *paths, self._scout(scout), travellers)}

        if self.portrait:
            members = {"P": Member(p, "muted", "$P$", 0), "Q": Member(q, "muted", "$Q$", 4)}
            for place, (name, dot) in enumerate(dots.items(), start=1):
                members[f"dot.{name}"] = Member(dot, name, _NAMES[name], place)
                members[f"midway.{name}"] = Member(routes[name].path(0.5), name, _NAMES[name], place)
            members["scout"] = Member(self._winding(np.array(scout)), "ink", "", 2)
            panels["distribution"] = self._distribution(self.portrait, members, pulled)
            panels["distribution"].marks.update(self.portrait.mixture(p, q, at["m"]))

        scale = max(each.path.length for each in routes.values())
        readouts: dict[str, str] = {name: readout(self._length(name, at[name], pulled), scale) for name in at}
        return Diagram(panels, readouts | {f"t_{name}": readout(t, 1) for name, t in at.items()})

    def _distribution(self, portrait: Portrait, members: dict[str, Member], pulled: float) -> Panel:
        """Its limits ease to those that the farthest ends need."""
        panel = portrait.panel(f"the {self.atlas.subject}s", members)
        if not pulled:
            return panel
        near = np.array([panel.x.limits, panel.y.limits])
        x, y = map(tuple, near + pulled * (self._farthest_limits - near))
        return panel.within(x, y)

    @cached_property
    def _farthest_limits(self) -> Array:
        portrait = self.atlas.portrait(_visited(self._pulled(1)))
        assert portrait
        panel = portrait.panel("", {"Q": Member(self.q, "muted", "", 4)})
        return np.array([panel.x.limits, panel.y.limits])

    def _winding(self, t: Array) -> Array:
        """A path that weaves between the e- and m-geodesics, and so stays inside the family."""
        return self.atlas.family.geodesic(
            self.paths["e"](t), self.paths["m"](t), 0.8 * np.sin(2 * np.pi * t) ** 2, kind="e"
        )

    @memoize
    def _scout(self, t: float) -> Plot:
        plot, trail = Plot(self.atlas), self._winding(np.linspace(0, t, 160))
        plot.path(trail, name="scout.trail", role="muted", weight="thin", dots=False)
        plot.point(trail[-1], name="scout", shape="ring")
        return plot

    @memoize
    def _length(self, name: Path, t: float, pulled: float) -> float:
        return self._pulled(pulled)[name].path.length_to(t)

    @memoize
    def _path(self, name: Path, drawn: float, pulled: float) -> Plot:
        plot, own = Plot(self.atlas), self._pulled(pulled)[name]
        (p, q), path = own.ends, own.path
        plot.geodesic(p, q, _KINDS[name], _NAMES[name], until=drawn, name=name, leader=name == "fisher")
        plot.point(path(0.5), name=f"halfway.{name}", role=name)
        plot.points(path(np.arange(1, 8) / 8), name=f"steps.{name}", role=name)
        return plot

    @cached_property
    def _stills(self) -> dict[str, Panel]:
        panels, paths = {}, [self._path(name, 1, 0) for name in _NAMES]
        for key, view in self.charts.items():
            panel = self._ends.panel(view, *paths)
            panels[key] = replace(panel, spare=view.display in self.atlas.redundant)
            # Side by side on screen, numbered axes would squeeze the paths.
            across, up = view.display.axes or ("", "")
            x, y = replace(panel.x, name=across, ticks=()), replace(panel.y, name=up, ticks=())
            panels[f"poster.{key}"] = replace(panel, x=x, y=y)
        return panels

    def figure(self) -> Diagram:
        diagram = replace(self.diagram(), readouts=self.diagram(e=1, m=1, fisher=1).readouts)
        footer = [
            *self.atlas.footnotes,
            stated(P=self.p, Q=self.q),
            "dots: halfway in time",
            r"lengths: e $\val{e}$, m $\val{m}$, Fisher–Rao (FR) $\val{fisher}$",
        ]
        panels = [key for key in (*self.charts, "distribution") if key in diagram.panels][:3]
        return diagram.for_print(*panels, without=["steps", "mixture", "scout", "midway"], footer=footer)

    def caption(self) -> str:
        charts = "; ".join(self._stills[key].title for key in self.charts if not self._stills[key].spare)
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


def _visited(routes: dict[Path, Route]) -> Array:
    return np.vstack([each.points for each in routes.values()])


def _part_widely(routes: dict[Path, Route]) -> bool:
    return max(routes["e"].path.length, routes["m"].path.length) > _WIDE * routes["fisher"].path.length


def _widened(view: View, points: Array) -> View:
    """Its margin is less than the view's own, so the limits do not jump as the ends start to move."""
    needed = frame(view.display, points, margin=0.16)
    x, y = ((min(a[0], b[0]), max(a[1], b[1])) for a, b in ((view.x, needed.x), (view.y, needed.y)))
    return replace(view, x=x, y=y)
