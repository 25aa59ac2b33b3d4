"""A globe, and its stereographic charts from the two poles."""

import math

import numpy as np

from duallyflat.diagrams.core.diagram import Diagram
from duallyflat.diagrams.core.formatting import degrees, readout, written
from duallyflat.diagrams.core.marks import Marks, Point
from duallyflat.diagrams.core.parameters import number
from duallyflat.diagrams.core.topic import Report, Topic
from duallyflat.diagrams.space.cameras import Camera
from duallyflat.diagrams.space.space import Space
from duallyflat.diagrams.topics.sphere_charts.globes import GLOBE, cut, flat_map, globe, globe_window
from duallyflat.diagrams.topics.sphere_charts.stereographic import CHARTS, OVERLAP, WIDEST, overlap
from duallyflat.geometry import sphere

ELEVATION = 20
PRODUCT = r"$\e{r_N}\,\m{r_S} = \e{\val{north}} \times \m{\val{south}} = \val{product}$"
SIDEWAYS = 66  # how far west of the point the camera stands, to see its rays from the side


class SphereCharts(Topic):
    video_title = "A sphere needs two charts"
    latitude: float = number(30, "of the marked point, in degrees north", limits=(-90, 90))
    longitude: float = number(-150, "of the marked point, in degrees east", limits=(-180, 360), wraps=True)

    def setup(self) -> None:
        self.meridian = sphere.wrapped(self.longitude)  # from -180 to 180
        self._radii = radii = {chart.key: float(sphere.radius(self.latitude, chart.pole)) for chart in CHARTS}

        # How far out to look, on the equator's plane and in the charts, to see where the point lands.
        self.aside = max(1, *(radius for radius in radii.values() if radius <= WIDEST))
        close = 1.27 * max(radii.values())
        self.shown = max(close, 1.6) if close < 0.85 * WIDEST else WIDEST
        at_a_pole = "a pole is the centre of one chart, and is not in the other"
        self.product = PRODUCT if abs(self.latitude) < 90 else at_a_pole

    def report(self) -> Report:
        return {
            f"radius_{key}": (radius, f"the point's radius in the chart made from the {key} pole")
            for key, radius in self._radii.items()
        }

    def diagram(
        self,
        latitude: float,
        longitude: float,
        facing: float,
        elevation: float = ELEVATION,
        reach: float = 1,
        aside: float = 0,
        shown: float = WIDEST,
        trail: float = 0,
        **caps: float,
    ) -> Diagram:
        """The camera is `facing` a longitude, with room for the equator's plane out to `reach`. Given room
        `aside`, the globe is cut open to show the point's rays. The charts are `shown` out to a radius.
        The point has left a trail `trail` degrees long. `north` or `south` unrolls a chart to a latitude."""
        space, at = Space(Camera(facing, elevation), GLOBE), sphere.position(latitude, longitude)
        marks: Marks = {
            "P": space.point(at),
            "P.label": space.label("$P$", at, side=45 if latitude >= 0 else -45, size="name"),
        }
        marks |= globe(space)
        if trail:
            marks["trail"] = space.line(sphere.position(latitude, longitude - np.linspace(trail, 0, 97)))
        for chart in CHARTS:
            if (cap := caps.get(chart.key, -90)) > -90:
                marks |= chart.unrolled(space, cap)
        if aside:
            marks |= overlap(space, longitude) | cut(space, longitude)
            marks["P"] = Point(space.camera(at))
            # The shorter radius lies on the longer.
            for chart in CHARTS if latitude > 0 else CHARTS[::-1]:
                marks |= chart.ray(space, latitude, longitude, aside)

        panels = {
            "globe": globe_window(reach, aside, elevation).panel("", marks),
            "map": flat_map(latitude, longitude, trail),
        } | {chart.key: chart.panel(latitude, longitude, trail, shown) for chart in CHARTS}
        radii = {chart.key: float(sphere.radius(latitude, chart.pole)) for chart in CHARTS}
        readouts = {key: readout(radius) for key, radius in radii.items()}
        readouts |= {f"cap_{key}": degrees(cap if key == "north" else -cap, 1) for key, cap in caps.items()}
        readouts |= {f"edge_{key}": readout(sphere.radius(cap, 1), 1) for key, cap in caps.items()}
        readouts |= {"latitude": degrees(latitude, 1), "longitude": degrees(sphere.wrapped(longitude), 1)}
        if abs(latitude) < 90:
            readouts["product"] = readout(math.prod(radii.values()))
        return Diagram(panels, readouts)

    def figure(self) -> Diagram:
        facing = self.meridian - SIDEWAYS
        diagram = self.diagram(self.latitude, self.meridian, facing, aside=self.aside, shown=self.shown)
        # The equator is named once, in the chart where the parallel through P leaves room outside it.
        del diagram.panels["north" if self.latitude > 0 else "south"].marks["equator.label"]
        north, east = (
            rf"${written(abs(angle))}^{{\circ}}${letters[int(angle < 0)]}"
            for angle, letters in ((self.latitude, "NS"), (self.meridian, "EW"))
        )
        footer = [f"$P$: {north}, {east}", self.product]
        return diagram.for_print("globe", "north", "south", without=["trail", "dateline"], footer=footer)

    def caption(self) -> str:
        far, near = CHARTS if self.latitude > 0 else CHARTS[::-1]
        discs = f"The two discs {'are' if self.shown == WIDEST else 'are the middles of'} the charts"
        ray = f"ray from ${near.letter}$ through $P$ meets the plane of the equator at the {near.shape}"
        if abs(self.latitude) == 90:
            drawn = (
                f"a meridian, and $P$ is the pole ${far.letter}$. The {ray}, in the centre; there is no ray "
                f"from ${far.letter}$ to itself. {discs} that such rays make, and $P$ is in only one."
            )
        elif abs(self.latitude) > OVERLAP:
            drawn = (
                f"the meridian of $P$. The {ray}, at radius $r_{near.letter}$, and the ray from "
                f"${far.letter}$ meets it at $r_{far.letter}$, beyond the edge of its chart. "
                f"{discs} that such rays make, and only one has the parallel through $P$."
            )
        else:
            drawn = (
                "the meridian of $P$. Rays from the poles $N$ and $S$ through $P$ meet the plane of the "
                "equator at the square and the triangle, at radii $r_N$ and $r_S$. "
                f"{discs} that such rays make, with the parallel through $P$."
            )
        return (
            f"The globe is cut open along {drawn} Each chart stops at latitude {OVERLAP} degrees on the "
            "side of its own pole, and the tinted band is in both."
        )
