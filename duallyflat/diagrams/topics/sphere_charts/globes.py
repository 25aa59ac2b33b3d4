"""The globe, whole or cut open, and its map of latitude and longitude."""

import numpy as np

from duallyflat.diagrams.core.diagram import Axis, Panel
from duallyflat.diagrams.core.formatting import degrees
from duallyflat.diagrams.core.marks import ABOVE, BELOW, LEFT, Label, Marks, Point, Polyline, Shade, xy
from duallyflat.diagrams.core.topic import memoize
from duallyflat.diagrams.space.cameras import Camera, Window
from duallyflat.diagrams.space.space import Space
from duallyflat.diagrams.space.surfaces import TURN, Sphere
from duallyflat.geometry import sphere
from duallyflat.geometry.numerics.arrays import column

GLOBE = Sphere()
AROUND = np.degrees(TURN)
MERIDIANS, PARALLELS = np.arange(-180.0, 180, 30), np.arange(-60.0, 90, 30)
WEDGE = 88  # degrees of longitude that are cut out

_POLE_TO_POLE = np.linspace(-90, 90, 61)
_POLES = {"north": ("$N$", 1, ABOVE), "south": ("$S$", -1, BELOW)}
# These look the same from any side. They are no heavier than hairs, so that a cut can cover them.
_BALL: Marks = {
    "globe.shade": Shade(GLOBE.shading(Camera(0, 0))),
    "globe.outline": Polyline(sphere.heading(AROUND), role="muted", weight="hair"),
}


@memoize
def globe(space: Space) -> Marks:
    marks = _BALL | {"globe.mesh": space.line(GLOBE.mesh, "grid", "hair", behind=False)}
    marks["dateline"] = space.line(sphere.position(_POLE_TO_POLE, 180), "gap", "thin")
    for key, (name, height, side) in _POLES.items():
        marks[f"poles.{key}"] = space.point((0, 0, height), small=True)
        marks[f"poles.{key}.label"] = space.label(name, (0, 0, height), side=side)
    return marks


@memoize
def cut(space: Space, longitude: float) -> Marks:
    """The two faces left by taking out a wedge west of a meridian. The camera must look into it."""
    arcs = sphere.position(_POLE_TO_POLE, [[longitude], [longitude - WEDGE]])
    east, west = seen = space.camera(arcs)
    middle = len(_POLE_TO_POLE) // 2
    # Where the arcs have gone over the horizon, the wedge takes a notch out of the outline.
    beyond = arcs @ space.camera.toward < 0
    gone = seen / column(np.where(beyond, np.linalg.norm(seen, axis=-1) / 1.02, 1))
    return {
        "cut.blank": Shade([[np.vstack([gone[0], gone[1, ::-1]])]], "background", 1),
        "cut.east": Shade([[np.vstack([east, east[0]])]], base=0.04),
        "cut.west": Shade([[np.vstack([west, west[0]])]], base=0.16),
        "cut.arcs": Polyline(seen, role="muted", weight="thin"),
        "cut.axis": Polyline(east[[0, -1]], role="muted", weight="thin"),
        "cut.equator": Polyline([west[middle], (0, 0), east[middle]], role="muted", weight="thin"),
        "cut.poles": Point(east[[0, -1]], small=True),
    }


def globe_window(reach: float, aside: float, elevation: float) -> Window:
    """Room for the equator's plane out to the radius `reach`, and out to `aside` on the right."""
    across, up = np.hypot(0.6, [reach, reach * np.sin(np.radians(elevation))])
    up = max(up, 1.2 + 0.1 * reach)
    return Window((-across, max(across, aside + 0.25)), (-up, up))


_MAP_AXES = Axis((-240, 212), shown=False), Axis((-142, 125), shown=False)
_MAP_MERIDIANS = xy(column([*MERIDIANS, 180]), [-90, 90])
_MAP_PARALLELS = xy([-180, 180], column([-90, *PARALLELS, 90]))
_MAP: Marks = {
    "backdrop.meridians": Polyline(_MAP_MERIDIANS, role="grid", weight="hair", backdrop=True),
    "backdrop.parallels": Polyline(_MAP_PARALLELS, role="grid", weight="hair", backdrop=True),
    **{
        f"backdrop.x{x}": Label(f"${degrees(x)}$", (x, -97), "muted", BELOW, "tick", backdrop=True)
        for x in (-180, 0, 180)
    },
    **{
        f"backdrop.y{y}": Label(f"${degrees(y)}$", (-180, y), "muted", LEFT, "tick", backdrop=True)
        for y in (-90, 0, 90)
    },
    "backdrop.longitude": Label("longitude", (0, -112), side=BELOW, backdrop=True),
    "backdrop.latitude": Label("latitude", (-190, 97), side=ABOVE, backdrop=True),
    "dateline": Polyline(xy([[-180], [180]], [-90, 90]), role="gap", weight="thin"),
    "torn": Polyline(xy([-180, 180], 90), role="cross"),
    "torn.label": Label("all of this edge is $N$", (0, 90), "cross", ABOVE),
}


def flat_map(latitude: float, longitude: float, trail: float) -> Panel:
    """A point on the map, with the trail, `trail` degrees long, that it left on its way east."""
    at = xy(sphere.wrapped(longitude), latitude)
    west = at[0] - trail
    spans = [(max(west, -180), at[0]), *([(west + 360, 180)] if west < -180 else [])]
    marks: Marks = {"P": Point(at), "P.label": Label("$P$", at, side=BELOW, size="name")}
    marks["trail"] = Polyline(xy(spans, latitude))
    return Panel("", *_MAP_AXES, _MAP | marks, aspect=1.4)
