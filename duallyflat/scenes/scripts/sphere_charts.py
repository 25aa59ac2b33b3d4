"""Latitude and longitude tear the globe; rays from each pole unroll it into two charts that do not."""

from duallyflat.diagrams.core.formatting import degrees
from duallyflat.diagrams.topics import sphere_charts
from duallyflat.diagrams.topics.sphere_charts import ELEVATION, PRODUCT, SIDEWAYS
from duallyflat.diagrams.topics.sphere_charts.stereographic import OVERLAP, WIDEST
from duallyflat.geometry import sphere
from duallyflat.scenes.engine.diagram_scene import DiagramScene
from duallyflat.scenes.moves import (
    Script,
    arrange,
    beat,
    focus,
    formula,
    hide,
    jump,
    morph,
    sentence,
    show,
    sweep,
    trailing,
)

_PLACE = r"latitude $\val{latitude}$, longitude $\val{longitude}$"
_FROM_NORTH = r"latitude $\val{cap_north}$ lands at radius $\e{r_N = \val{edge_north}}$"
_FROM_SOUTH = r"latitude $\val{cap_south}$ lands at radius $\m{r_S = \val{edge_south}}$"
_NEAR_POLE = 74  # a latitude that lands about twice as far out as the chart's edge
_CLOSE_UP = 2.2  # the radius of a chart that holds a point at 30°


class SphereCharts(DiagramScene[sphere_charts.SphereCharts]):
    topic_name = "sphere-charts"

    @classmethod
    def pose(cls, topic: sphere_charts.SphereCharts) -> dict[str, float]:
        place = {"latitude": topic.latitude, "longitude": topic.meridian, "facing": topic.meridian - 80}
        return place | {"north": -90, "south": -90}

    @classmethod
    def script(cls, topic: sphere_charts.SphereCharts) -> Script:
        east = topic.meridian
        back = east % 360  # the shorter way from the date line
        home = {"latitude": topic.latitude, "longitude": back, "facing": back - SIDEWAYS}

        yield beat(
            "Latitude and longitude give a point two numbers: a chart.",
            show("globe", "poles", "P", seconds=0),
            arrange("globe", "map", widths=(4, 5)),
            sweep(2.5, facing=east - 15),
            sentence(2),
            formula(_PLACE),
            say="How do we say where a point is on a sphere? "
            "Two numbers will do, and they place it on a flat map.",
        )
        yield beat(
            r"But at the \gap{date line}, a small step makes the longitude jump.",
            formula(_PLACE),
            show("dateline", "trail", seconds=0.3),
            trailing(sweep(1.2 + abs(150 - east) / 250, latitude=30, longitude=150, facing=170), "P"),
            sentence(2),
            sweep(3, longitude=210, trail=60),
            say="Now walk east, across the date line. "
            "On the globe nothing happens, but on the map we leap from one side to the other.",
        )
        yield beat(
            "And near a pole, a tiny loop runs through every longitude.",
            formula(_PLACE),
            sweep(1.3, latitude=82, elevation=45, trail=0),
            sentence(2),
            show("torn", seconds=0.3),
            focus("P", "trail", "torn", "poles.north"),
            sweep(3, longitude=210 + 360, trail=360),
            say="The pole is worse. "
            "A short stroll around it crosses the entire map, whose top edge is really a single point.",
        )
        yield beat(
            r"Instead, cast rays from the \e{north pole} onto the equator's plane.",
            morph(hide("P", "trail", "dateline"), arrange("globe")),
            jump(latitude=30, longitude=140, trail=0),
            show("unrolled", seconds=0),
            sentence(2),
            formula(_FROM_NORTH),
            sweep(2.4, north=0, elevation=ELEVATION, facing=150),
            sentence(3),
            sweep(3, north=OVERLAP, reach=WIDEST, elevation=25, facing=125),
            say="So try another way. Draw a ray from the north pole through each point, "
            "and mark where it meets the plane of the equator. The sphere unrolls in one piece.",
        )
        yield beat(
            r"That misses a cap, so cast rays from the \m{south pole} too.",
            formula(_FROM_NORTH),
            sweep(1.8, north=_NEAR_POLE, reach=float(sphere.radius(_NEAR_POLE, 1))),
            sweep(1.8, north=-90, reach=1, elevation=-ELEVATION),
            sentence(2),
            formula(_FROM_SOUTH),
            sweep(1.5, south=0, facing=110),
            sweep(2.2, south=OVERLAP, reach=WIDEST, elevation=-25, facing=80),
            say="Points near that pole fly off toward infinity, so we stop short of it. "
            "Rays from the south pole pick up what we left out.",
        )
        yield beat(
            r"Together they cover the globe, with no jump at the \gap{date line}.",
            sweep(1.5, south=-90, reach=1, elevation=ELEVATION, facing=160),
            show("P", "rim", "equator", "dateline", "trail", seconds=0.3),
            arrange("north", "globe", "south"),
            formula(_PLACE),
            hide("rim", seconds=0.2),
            sweep(1, shown=_CLOSE_UP),
            sentence(2),
            sweep(3, longitude=220, trail=80, facing=190),
            say="Now we have two flat discs, and every point is on at least one. "
            "Cross the date line again, and both images glide smoothly on.",
        )
        yield beat(
            rf"They \fisher{{overlap}} between $\pm{degrees(OVERLAP)}$, where the two radii multiply to 1.",
            morph(hide("trail", "dateline"), jump(trail=0, aside=1), arrange("globe"), seconds=1.2),
            sweep(1, facing=220 - SIDEWAYS, aside=2.8),
            show("overlap", "cut", "rays", "radius", "parallel"),
            sentence(2),
            formula(PRODUCT),
            sweep(1.4, latitude=50),
            sentence(3),
            sweep(3.2, latitude=-50),
            say="Cut the globe open. A point in this band has a place on both discs. "
            "As it moves, one radius shrinks while the other grows, and their product is always one.",
        )
        yield beat(
            r"Two charts, joined smoothly by $r \mapsto 1/r$: that is a manifold.",
            formula(topic.product),
            sweep(2, aside=topic.aside, shown=topic.shown, linear=False, **home),
            sentence(2),
            morph(show("rim"), arrange("north", "globe", "south", widths=(2.3, 1.4 + topic.aside, 2.3))),
            say="So to change charts, keep the direction and invert the radius. "
            "A space covered by charts that fit smoothly together is called a manifold.",
        )
