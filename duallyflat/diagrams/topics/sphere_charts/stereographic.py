"""The two charts that rays from the globe's poles make, in space and seen from above."""

from dataclasses import dataclass
from functools import partial

import numpy as np

from duallyflat.diagrams.core.diagram import Axis, Panel, within
from duallyflat.diagrams.core.formatting import degrees, readout
from duallyflat.diagrams.core.marks import (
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
    even_knots,
)
from duallyflat.diagrams.core.themes import Role
from duallyflat.diagrams.core.topic import memoize
from duallyflat.diagrams.space.cameras import Camera
from duallyflat.diagrams.space.space import Space
from duallyflat.diagrams.topics.sphere_charts.globes import AROUND, GLOBE, MERIDIANS, PARALLELS, WEDGE
from duallyflat.geometry import sphere
from duallyflat.geometry.numerics.arrays import Array, column, stacked

OVERLAP = 60  # each chart stops at this latitude, short of its own pole
WIDEST = float(sphere.radius(OVERLAP, 1))


def _on_plane(points: Array) -> Array:
    return stacked(points[..., 0], points[..., 1], 0)


def _joining(starts: Array, ends: Array) -> Array:
    return np.stack(np.broadcast_arrays(starts, ends), axis=1)


def _circle(longitude: Array, radius: Array | float) -> Array:
    return column(radius) * sphere.heading(longitude)


def _skirt(camera: Camera, radius: float) -> Array:
    """A circle of the equator's plane, bent round the globe where it would go behind."""
    edge = radius * camera(sphere.position(0, camera.azimuth + AROUND))
    behind = np.abs(AROUND - 180) < 90
    return edge / column(np.where(behind, np.minimum(np.hypot(*edge.T), 1), 1))


@memoize
def overlap(space: Space, longitude: float) -> Marks:
    """The band that is in both charts, on a globe that is cut open at a longitude."""
    height = float(sphere.position(OVERLAP, 0)[2])
    marks: Marks = {"overlap": Shade([GLOBE.zone(-height, height, space.camera)], "fisher", base=0.16)}
    for chart in CHARTS:
        edge = sphere.position(chart.pole * OVERLAP, longitude + np.linspace(0, 360 - WEDGE, 73))
        marks[f"overlap.{chart.key}"] = space.line(edge, chart.role, "thin", behind=False)
    return marks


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

    @memoize
    def unrolled(self, space: Space, cap: float) -> Marks:
        """The globe up to a cap, the rays through the edge of that, and where they land."""
        edge, rays = self.pole * cap, MERIDIANS[::2]
        reach, source = float(sphere.radius(cap, 1)), np.array([0, 0, self.pole])
        circles = sphere.stereographic(column(np.minimum(PARALLELS[cap + 30 > PARALLELS], cap)), AROUND, 1)
        spokes = column([0, reach]) * sphere.heading(column(MERIDIANS))
        pierced, landed = sphere.position(edge, rays), _on_plane(reach * sphere.heading(rays))
        spots = np.vstack([pierced, landed])
        behind = GLOBE.hides(spots, space.camera)
        low, high = sorted([-2.0 * self.pole, float(pierced[0, 2])])
        plane = [_skirt(space.camera, reach), _skirt(space.camera, 1)[::-1]]
        marks: Marks = {
            "covered": Shade([GLOBE.zone(low, high, space.camera)], self.role, base=0.2),
            "plane": Shade([plane] if reach > 1 else [], self.role, base=0.1),
            "circles": space.line(_on_plane(circles), self.role, "hair"),
            "spokes": space.line(_on_plane(spokes), self.role, "hair"),
            "edge": space.line(sphere.position(edge, AROUND), self.role, dash="solid"),
            "image": space.line(_on_plane(reach * sphere.heading(AROUND)), self.role, "thin"),
            "rays.inside": Polyline(space.camera(_joining(source, pierced)), weight="hair"),
            "rays": space.line(_joining(pierced, landed if reach > 1 else pierced), "ink", "thin"),
            "spots": Point(space.camera(spots[~behind]), small=True),
            "spots.behind": Point(space.camera(spots[behind]), small=True, hollow=True),
        }
        return within(f"unrolled.{self.key}", marks)

    def ray(self, space: Space, latitude: float, longitude: float, reach: float) -> Marks:
        """From the pole through a point to the plane, which is in view out to `reach`. Nothing hides it."""
        radius = float(sphere.radius(latitude, self.pole))
        if np.isinf(radius):
            return {}
        source, at = space.camera([np.array([0, 0, self.pole]), sphere.position(latitude, longitude)])
        landed = space.camera(_on_plane(_circle(np.array(longitude), radius)))
        # A ray that is nearly level runs off the panel.
        end = at if radius < 1 else at + (landed - at) * min(1, 2 * WIDEST / radius)
        name = f"rays.{self.key}"
        marks: Marks = {name: Polyline([source, end], role=self.role, weight="thin")}
        if radius <= reach:
            marks[f"{name}.radius"] = Polyline([np.zeros(2), landed], role=self.role, dash="solid")
            marks[f"{name}.image"] = Point(landed, self.shape, self.role)
            side = 300 if radius > 1 else 90 + self.pole * 150
            marks[f"{name}.label"] = Label(f"$r_{self.letter}$", landed, self.role, side, "name")
        return marks

    def panel(self, latitude: float, longitude: float, trail: float, shown: float) -> Panel:
        """The chart out to the radius `shown`, with a point and the `trail` that it left on its way east."""
        marks = dict(self._disc(shown))
        radius = float(sphere.radius(latitude, self.pole))
        if self.pole * latitude <= OVERLAP:
            at = sphere.stereographic(latitude, longitude, self.pole)
            marks["trail"] = Curve(partial(_circle, radius=radius), even_knots(longitude - trail, longitude))
            marks["parallel"] = self._parallel(radius)
            marks["radius"] = Polyline([np.zeros(2), at], role=self.role, dash="solid")
            marks["P"] = Point(at, self.shape, self.role)
            marks["P.label"] = Label("$P$", at, side=longitude, size="name")
        else:
            marks["P.label"] = Label("$P$ is outside", (0, -0.55 * shown), side=BELOW)
        axis = Axis((-1.08 * shown, 1.08 * shown), shown=False)
        title = rf"\{self.role}{{from ${self.letter}$: $r_{self.letter} = {readout(radius)}$}}"
        return Panel(title, axis, axis, marks, aspect=1.0)

    @memoize
    def _parallel(self, radius: float) -> Curve:
        return Curve(lambda each: _circle(each, radius), even_knots(0, 360), role=self.role, weight="thin")

    @memoize
    def _disc(self, shown: float) -> Marks:
        """Short of the rim, the meridians stick out to show that the chart goes on."""
        turn, inner = even_knots(0, 360), 1 / WIDEST
        spokes = _circle(column(MERIDIANS), np.array([inner, min(1.07 * shown, WIDEST)]))
        marks: Marks = {
            "overlap": Shade([[_circle(AROUND, shown), _circle(-AROUND, inner)]], "fisher", base=0.12),
            "backdrop.parallels": Grid(
                _circle, turn, np.array([inner, shown]), role="grid", weight="hair", backdrop=True
            ),
            "backdrop.meridians": Polyline(spokes, role="grid", weight="hair", backdrop=True),
            "equator": Grid(_circle, turn, np.ones(1), role="muted", weight="thin"),
            "equator.label": Label("equator", sphere.heading([90, -90]), "muted", ABOVE, "tick"),
            "dateline": Polyline([(0, 0), (-shown, 0)], role="gap", weight="thin"),
        }
        if shown >= WIDEST:
            corners = _circle(np.array([45, 135, -45, -135]), WIDEST)
            marks["rim"] = Grid(_circle, turn, np.array([WIDEST]), role=self.role, weight="thin")
            marks["rim.label"] = Label(f"${degrees(OVERLAP)}${self.letter}", corners, self.role, 45, "tick")
        return marks


CHARTS = Stereographic("north", 1, "e", "square"), Stereographic("south", -1, "m", "triangle")
