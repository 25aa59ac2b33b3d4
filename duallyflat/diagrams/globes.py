"""The globe, its map of latitude and longitude, and the charts that rays from its poles make."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from duallyflat.diagrams.angles import degrees
from duallyflat.diagrams.cameras import Camera, Window
from duallyflat.diagrams.diagram import Axis, Panel
from duallyflat.diagrams.marks import (
    ABOVE,
    BELOW,
    Curve,
    Grid,
    Label,
    Marks,
    Point,
    Polyline,
    Shade,
    Shape,
    between,
    xy,
)
from duallyflat.diagrams.numbers import readout
from duallyflat.diagrams.space import Space
from duallyflat.diagrams.surfaces import TURN, Sphere
from duallyflat.diagrams.themes import Role
from duallyflat.diagrams.topic import reused
from duallyflat.geometry import sphere
from duallyflat.geometry.arrays import Array, column, vector

GLOBE = Sphere()
OVERLAP = 60  # each chart stops at this latitude, short of its own pole
WIDEST = float(sphere.radius(OVERLAP, 1))

_BALL = Space(Camera(0, 0), GLOBE).body("globe")  # all but its mesh looks the same from any side
_AROUND = np.degrees(TURN)
_MERIDIANS, _PARALLELS = np.arange(-150.0, 180, 30), np.arange(-60.0, 90, 30)


def _on_plane(points: Array) -> Array:
    return vector(points[..., 0], points[..., 1], 0)


def _joining(starts: Array, ends: Array) -> Array:
    return np.stack(np.broadcast_arrays(starts, ends), axis=1)


@reused
def globe(space: Space) -> Marks:
    marks = _BALL | {"globe.mesh": space.line(GLOBE.mesh, "grid", "hair")}
    marks["dateline"] = space.line(sphere.position(np.linspace(-90, 90, 49), 180), "gap", "thin")
    for chart in CHARTS:
        marks[f"poles.{chart.key}"] = space.point((0, 0, chart.pole), small=True)
        side = ABOVE if chart.pole > 0 else BELOW
        marks[f"poles.{chart.key}.label"] = space.label(f"${chart.letter}$", (0, 0, chart.pole), side=side)
    return marks


def globe_window(reach: float, elevation: float) -> Window:
    """Room for the globe, and for the equator's plane out to the radius `reach`."""
    across, up = np.hypot(0.6, [reach, reach * np.sin(np.radians(elevation))])
    across, up = max(across, 1.25), max(up, 1.2 + 0.1 * reach)
    return Window((-across, across), (-up, up))


def plane(camera: Camera, radius: float, role: Role) -> Shade:
    """The part of the equator's plane, out to a radius, that the globe does not hide."""

    def skirt(radius: float) -> Array:
        edge = radius * camera(sphere.position(0, camera.azimuth + _AROUND))
        return edge / column(np.where(np.cos(TURN) < 0, np.minimum(np.hypot(*edge.T), 1), 1))

    return Shade([[skirt(radius), skirt(1)[::-1]]] if radius > 1 else [], role, base=0.1)


@reused
def overlap(space: Space) -> Marks:
    height = float(sphere.position(OVERLAP, 0)[2])
    marks: Marks = {"overlap": Shade([GLOBE.zone(-height, height, space.camera)], "fisher", base=0.13)}
    for chart in CHARTS:
        edge = sphere.position(chart.pole * OVERLAP, _AROUND)
        marks[f"overlap.{chart.key}"] = space.line(edge, chart.role, "thin")
    return marks


_MAP: Marks = {
    "backdrop.meridians": Polyline(xy(column(_MERIDIANS), [-90, 90]), role="grid", weight="hair"),
    "backdrop.parallels": Polyline(xy([-180, 180], column(range(-90, 91, 30))), role="grid", weight="hair"),
    "dateline": Polyline(xy([[-180], [180]], [-90, 90]), role="gap", weight="thin"),
    "torn": Polyline(xy([-180, 180], 90), role="cross"),
    "torn.label": Label("all of this edge is $N$", (0, 90), "cross", ABOVE),
}


def flat_map(latitude: float, longitude: float, trail: float) -> Panel:
    """A point on the map, with the `trail` of so many degrees that it left on its way east."""
    at = xy(sphere.wrapped(longitude), latitude)
    west = at[0] - trail
    spans = [(max(west, -180), at[0]), *([(west + 360, 180)] if west < -180 else [])]
    marks: Marks = {"P": Point(at), "P.label": Label("$P$", at, side=BELOW, size="name")}
    marks["trail"] = Polyline(xy(spans, latitude))
    x, y = (
        Axis(limits, rf"\mathrm{{{name}}}", tuple((tick, f"${degrees(tick)}$") for tick in ticks))
        for name, limits, ticks in (
            ("longitude", (-192, 192), range(-180, 181, 90)),
            ("latitude", (-100, 135), range(-90, 91, 90)),
        )
    )
    return Panel("", x, y, _MAP | marks, 384 / 235)


@dataclass(frozen=True, eq=False)
class Stereographic:
    """The chart that projects from one pole. A `cap` is a latitude counted toward that pole."""

    key: str
    pole: int
    role: Role
    shape: Shape

    @property
    def letter(self) -> str:
        return self.key[0].upper()

    @reused
    def unrolled(self, space: Space, cap: float) -> Marks:
        """The globe up to a cap, the rays through the edge of that, and where they land."""
        edge, rays = self.pole * cap, _MERIDIANS[::2] + 30
        reach, source = float(sphere.radius(cap, 1)), np.array([0, 0, self.pole])
        circles = sphere.stereographic(column(np.minimum(_PARALLELS[cap + 30 > _PARALLELS], cap)), _AROUND, 1)
        spokes = column([0, reach]) * sphere.heading(column([*_MERIDIANS, 180]))
        pierced, landed = sphere.position(edge, rays), _on_plane(reach * sphere.heading(rays))
        spots = np.vstack([pierced, landed])
        behind = GLOBE.hides(spots, space.camera)
        low, high = sorted([-2.0 * self.pole, float(pierced[0, 2])])
        marks: Marks = {
            "covered": Shade([GLOBE.zone(low, high, space.camera)], self.role, base=0.2),
            "plane": plane(space.camera, reach, self.role),
            "circles": space.line(_on_plane(circles), self.role, "hair"),
            "spokes": space.line(_on_plane(spokes), self.role, "hair"),
            "edge": space.line(sphere.position(edge, _AROUND), self.role, dash="solid"),
            "image": space.line(_on_plane(reach * sphere.heading(_AROUND)), self.role, "thin"),
            "rays.inside": Polyline(space.camera(_joining(source, pierced)), weight="hair"),
            "rays": space.line(_joining(pierced, landed if reach > 1 else pierced), "ink", "thin"),
            "spots": Point(space.camera(spots[~behind]), small=True),
            "spots.behind": Point(space.camera(spots[behind]), small=True, hollow=True),
        }
        return {f"unrolled.{self.key}.{name}": mark for name, mark in marks.items()}

    def ray(self, space: Space, latitude: float, longitude: float, reach: float) -> Marks:
        """From the pole through a point to the plane. Inside the globe it is thinner, as if through glass."""
        radius = float(sphere.radius(latitude, self.pole))
        if np.isinf(radius):
            return {}
        name, at = f"rays.{self.key}", sphere.position(latitude, longitude)
        marks: Marks = {
            name: Polyline(space.camera([np.array([0, 0, self.pole]), at]), role=self.role, weight="thin")
        }
        landed = _on_plane(radius * sphere.heading(longitude))
        if radius > 1:
            end = at + (landed - at) * min(
                1, 2 * WIDEST / radius
            )  # a ray that is nearly level runs off the panel
            marks[f"{name}.outside"] = space.line([at, end], self.role, dash="solid")
        if radius <= reach:
            spot = space.camera(landed)
            marks[f"{name}.image"] = Point(spot, self.shape, self.role)
            marks[f"radius.{self.key}"] = Polyline([np.zeros(2), spot], role=self.role, weight="thin")
            marks[f"radius.{self.key}.label"] = Label(f"$r_{self.letter}$", spot, self.role, BELOW)
        return marks

    def panel(self, latitude: float, longitude: float, trail: float) -> Panel:
        """The chart seen from above, with a point and the `trail` that it left on its way east."""
        marks = dict(self._grid)
        if self.pole * latitude <= OVERLAP:
            at = sphere.stereographic(latitude, longitude, self.pole)
            marks["trail"] = Curve(
                lambda each: sphere.stereographic(latitude, each, self.pole),
                between(longitude - trail, longitude),
            )
            marks["radius"] = Polyline([np.zeros(2), at], role=self.role, dash="solid")
            marks["P"] = Point(at, self.shape, self.role)
            marks["P.label"] = Label("$P$", at, side=longitude, size="name")
        else:
            marks["P.label"] = Label("$P$ is outside", (0, -0.55 * WIDEST), side=BELOW)
        limits = Axis((-1.05 * WIDEST, 1.05 * WIDEST), shown=False)
        radius = rf"$r_{self.letter} = {readout(sphere.radius(latitude, self.pole))}$"
        return Panel(
            rf"\{self.role}{{from ${self.letter}$: {radius}}}", limits, limits, self._names | marks, 1
        )

    @cached_property
    def _grid(self) -> Marks:
        def parallel(longitude: Array, cap: Array) -> Array:
            return sphere.stereographic(cap, longitude, 1)

        spokes = column([0, WIDEST]) * sphere.heading(column(_MERIDIANS))
        outer, inner = (parallel(_AROUND, np.array(cap)) for cap in (OVERLAP, -OVERLAP))
        turn = between(0, 360)
        return {
            "overlap": Shade([[outer, inner[::-1]]], "fisher", base=0.14),
            "backdrop.parallels": Grid(parallel, turn, _PARALLELS[:-1], role="grid", weight="hair"),
            "backdrop.meridians": Polyline(spokes, role="grid", weight="hair"),
            "backdrop.edge": Grid(parallel, turn, _PARALLELS[-1:], role=self.role, weight="thin"),
            "backdrop.equator": Grid(parallel, turn, np.zeros(1), role="muted", weight="thin"),
            "dateline": Polyline([(0, 0), (-WIDEST, 0)], role="gap", weight="thin"),
        }

    @cached_property
    def _names(self) -> Marks:
        edge = WIDEST * sphere.heading([45, 135, -45, -135])
        return {
            "dateline.label": Label("date line", xy([-2.7, -2.4], 0), "gap", ABOVE, "tick"),
            "backdrop.edge.label": Label(f"${degrees(OVERLAP)}${self.letter}", edge, self.role, 45, "tick"),
            "backdrop.equator.label": Label("equator", sphere.heading([90, -90]), "muted", ABOVE, "tick"),
        }


CHARTS = Stereographic("north", 1, "e", "square"), Stereographic("south", -1, "m", "triangle")
