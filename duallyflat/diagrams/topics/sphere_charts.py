"""No single chart covers a sphere, but two that overlap do, and the reciprocal of the radius joins them."""

import math

import numpy as np

from duallyflat.diagrams.angles import degrees
from duallyflat.diagrams.cameras import Camera
from duallyflat.diagrams.diagram import Diagram
from duallyflat.diagrams.globes import (
    CHARTS,
    GLOBE,
    OVERLAP,
    WIDEST,
    flat_map,
    globe,
    globe_window,
    overlap,
    plane,
)
from duallyflat.diagrams.marks import Marks
from duallyflat.diagrams.numbers import readout, written
from duallyflat.diagrams.ranges import ranged
from duallyflat.diagrams.space import Space
from duallyflat.diagrams.topic import Topic, reused
from duallyflat.geometry import sphere

ORDER = 5

ELEVATION = 20
PRODUCT = r"$\e{r_N}\,\m{r_S} = \e{\val{north}} \times \m{\val{south}} = \val{product}$"
SIDEWAYS = 66  # how far west of the point the camera stands, to see its rays from the side


class SphereCharts(Topic):
    parameters = {
        "latitude": ranged(-90.0, 90.0, "of the marked point, in degrees north"),
        "longitude": ranged(-180.0, 360.0, "of the marked point, in degrees east"),
    }

    def __init__(self, latitude: float = 30, longitude: float = -150) -> None:
        self.latitude, self.longitude = latitude, sphere.wrapped(longitude)
        self.params = {"latitude": latitude, "longitude": longitude}
        radii = {f"radius_{chart.key}": float(sphere.radius(latitude, chart.pole)) for chart in CHARTS}
        self.values = dict(radii)

        # How much of the equator's plane it takes to show where the point's rays land.
        self.reach = max(1.6, *(1.06 * radius for radius in radii.values() if radius <= WIDEST))
        at_a_pole = "a pole is the centre of one chart, and is not in the other"
        self.product = PRODUCT if abs(latitude) < 90 else at_a_pole

    def diagram(
        self,
        latitude: float,
        longitude: float,
        facing: float,
        elevation: float = ELEVATION,
        reach: float = 1,
        trail: float = 0,
        **caps: float,
    ) -> Diagram:
        """The camera is `facing` a longitude, and shows the equator's plane out to `reach`. The point has
        left a `trail` of so many degrees. `north` or `south` unrolls that chart up to a latitude."""
        space, at = Space(Camera(facing, elevation), GLOBE), sphere.position(latitude, longitude)
        marks: Marks = {"P": space.point(at), "P.label": space.label("$P$", at, side=45, size="name")}
        marks |= globe(space)
        if trail:
            marks["trail"] = space.line(sphere.position(latitude, longitude - np.linspace(trail, 0, 97)))
        unrolling = [(chart, caps[chart.key]) for chart in CHARTS if caps.get(chart.key, -90) > -90]
        for chart, cap in unrolling:
            marks |= chart.unrolled(space, cap)
        if reach > 1 and not unrolling:
            marks |= overlap(space) | _equatorial_plane(space, reach)
            for chart in CHARTS:
                marks |= chart.ray(space, latitude, longitude, reach)

        panels = {
            "globe": globe_window(reach, elevation).panel("", marks),
            "map": flat_map(latitude, longitude, trail),
        } | {chart.key: chart.panel(latitude, longitude, trail) for chart in CHARTS}
        radii = {chart.key: float(sphere.radius(latitude, chart.pole)) for chart in CHARTS}
        readouts = {key: readout(radius) for key, radius in radii.items()}
        readouts |= {f"cap_{key}": degrees(cap if key == "north" else -cap, 1) for key, cap in caps.items()}
        readouts |= {f"edge_{key}": readout(sphere.radius(cap, 1), 1) for key, cap in caps.items()}
        readouts |= {"latitude": degrees(latitude, 1), "longitude": degrees(sphere.wrapped(longitude), 1)}
        if abs(latitude) < 90:
            readouts["product"] = readout(math.prod(radii.values()))
        return Diagram(panels, readouts)

    def figure(self) -> Diagram:
        diagram = self.diagram(self.latitude, self.longitude, self.longitude - SIDEWAYS, reach=self.reach)
        north, east = (rf"${written(angle)}^{{\circ}}$" for angle in (self.latitude, self.longitude))
        footer = [f"$P$: latitude {north}, longitude {east}", self.product]
        return diagram.for_print("globe", "north", "south", without=["trail"], footer=footer)

    def caption(self) -> str:
        return (
            "Rays from the poles $N$ and $S$ through $P$ meet the plane of the equator at the square and the "
            "triangle, at radii $r_N$ and $r_S$. The two discs are the charts that such rays make. "
            f"Each stops at latitude {OVERLAP} degrees on the side of its own pole, and the tinted band is "
            "in both. Longitude jumps at the date line, but neither chart is cut there."
        )


@reused
def _equatorial_plane(space: Space, reach: float) -> Marks:
    edge = reach * sphere.position(0, np.linspace(0, 360, 129))
    return {"plane": plane(space.camera, reach, "muted"), "plane.edge": space.line(edge, "grid", "hair")}
