"""The part of an acceleration that leaves the model measures its bend, and a penalty on that flattens it."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from duallyflat.diagrams.angles import degrees
from duallyflat.diagrams.cameras import Camera, Window, window
from duallyflat.diagrams.diagram import Axis, Diagram, Panel, framing
from duallyflat.diagrams.marks import ABOVE, Corner, Curve, Label, Marks, Point, Polyline, between, xy
from duallyflat.diagrams.numbers import readout, vector, written
from duallyflat.diagrams.parameters import Parameter, numbers
from duallyflat.diagrams.ranges import ranged
from duallyflat.diagrams.saddles import KAPPA, SURFACE, compass, outward, saddle, shaded
from duallyflat.diagrams.surfaces import Floor
from duallyflat.diagrams.themes import Role
from duallyflat.diagrams.topic import Topic, reused
from duallyflat.errors import BadInput
from duallyflat.geometry.arrays import Array, column
from duallyflat.geometry.curved import Flattened, TwoUnits
from duallyflat.geometry.curved.bending import Bend, Flattening

ORDER = 76

SWING = 14  # degrees that the camera may turn either way
TARGET = (0.7, 0.1, 0.1, 0.1)
LOSS = r"\mathrm{KL}[\m{q} : p] + \mu\,\|L\|"
_FARTHEST = 1.0
_RADIUS, _SPEED, _STEERING = 1.0, 0.8, 0.7  # of the patch, and of the weights along the curve
_ALONG = np.linspace(-1, 1, 97)
_ANGLES = Axis(
    (0, 180), r"\mathrm{direction\ of}\ v", tuple((at, rf"${degrees(at)}$") for at in (0, 90, 180))
)
_FIT_FLOOR = Floor.circle(1.15)
_FIT_CAMERA = Camera(-62, 22, tallness=0.62)


def _heading(angle: ArrayLike) -> Array:
    return xy(np.cos(np.radians(angle)), np.sin(np.radians(angle)))


class SecondFundamentalForm(Topic):
    parameters = {
        "kappa": KAPPA,
        "penalty": ranged(0.0, 1.0, "μ, the weight of ‖L‖ in a fit that is free to choose its own κ"),
        "point": Parameter(numbers, "the two weights at which the bend is measured, each from -1 to 1"),
    }

    def __init__(self, kappa: float = 1.0, penalty: float = 0.05, point: Sequence[float] = (0, 0)) -> None:
        if len(point) != 2 or np.abs(point).max() > _FARTHEST:
            raise BadInput("point: expected two weights from -1 to 1, as in 0.4,0.3")
        self.kappa, self.penalty, self.point = kappa, penalty, np.array(point, dtype=float)
        self.params = {"kappa": kappa, "penalty": penalty, "point": self.point}
        self.bent = kappa if abs(kappa) >= 0.25 else 1.0
        """A κ at which the scene can show a bend."""
        self.kappas = (self.bent, -0.5 * float(np.sign(self.bent)), kappa)
        self.angle = 45.0 if self.bent > 0 else 135.0
        """A direction in which the surface curves upward."""
        self._floor = Floor(self.point, _RADIUS * np.eye(2), disc=True)

    @cached_property
    def flattening(self) -> Flattening:
        return Flattening(TARGET)

    @cached_property
    def values(self) -> dict[str, ArrayLike]:  # type: ignore[override]
        bend, fit = self._bend(self.kappa), self._fit(self.penalty)
        return {
            "norm": bend.norm,
            "gauss_curvature": bend.gauss_curvature,
            **{f"fitted_{name}": value for name, value in fit._asdict().items()},
            "flat_from": self.flattening.flat_from,
        }

    @reused
    def _bend(self, kappa: float) -> Bend:
        return Bend(kappa, self.point)

    @reused
    def _fit(self, penalty: float) -> Flattened:
        return self.flattening(penalty)

    def diagram(
        self,
        kappa: float,
        angle: float,
        penalty: float,
        steer: float = 1,
        travel: float = 0,
        traced: float = 180,
        turn: float = 0,
        fit_turn: float = 0,
    ) -> Diagram:
        """The curve passes the point at `angle` degrees, and `steer`s left by up to 1. A dot has made its
        `travel` from -1 to 1. The bend is `traced` up to so many degrees. Each camera has made a turn."""
        bend, fit = self._bend(kappa), self._fit(penalty)
        split = self._split(kappa, angle, steer, travel, turn) | self._compass(turn, self._roomy)
        fitted = self._fitted(penalty, fit_turn) | compass(_FIT_CAMERA.turned(fit_turn), self._fit_window)
        panels = {
            "split": self._roomy.panel(rf"\e{{the model ${SURFACE}$}}", split),
            "bends": self._bends_panel(kappa, angle, traced),
            "fit": self._fit_window.panel(r"\e{the best surface}", fitted),
            "path": self._path_panel(penalty),
        }
        shown: dict[str, ArrayLike] = {"kappa": kappa, "norm": bend.norm, "bend": bend.along(_heading(angle))}
        shown |= {"penalty": penalty, "fitted_kappa": fit.kappa, "fitted_norm": fit.norm, "kl": fit.kl}
        readouts = {name: readout(value, 1) for name, value in shown.items()}
        return Diagram(panels, readouts | {"gauss": readout(bend.gauss_curvature, 1, signed=True)})

    # An acceleration at the point

    def _arrows(self, kappa: float, angle: float, steer: float) -> Array:
        """The point; then the tips of the velocity, the tangent part, the normal part and their sum."""
        bend, velocity = self._bend(kappa), _SPEED * _heading(angle)
        tangent, normal = bend.acceleration(velocity, steer * _STEERING * _heading(angle + 90))
        arrows = np.array([np.zeros(3), bend.lifted(velocity), tangent, normal, tangent + normal])
        return TwoUnits(kappa).surface(self.point) + arrows

    def _held(self, kappas: Sequence[float], angles: Sequence[float], steers: Sequence[float]) -> Array:
        tips = [self._arrows(k, angle, steer) for k in kappas for angle in angles for steer in steers]
        return np.vstack([*tips, *(saddle(kappa, self._floor).rim[0] for kappa in kappas)])

    @cached_property
    def _camera(self) -> Camera:
        """It sees the curve from the side, and from the side that the tangent plane faces."""
        x, y = (framing(each, least=2 * _RADIUS, margin=0) for each in self.point)
        z = framing(self._held([self.bent], [self.angle], [1])[:, 2], margin=0, least=2 * _RADIUS)
        uphill = self.bent * self.point[::-1]
        azimuth = min(self.angle - 65, self.angle + 115, key=lambda each: round(uphill @ _heading(each), 6))
        return Camera(azimuth, 24, (x, y, z))

    @cached_property
    def _roomy(self) -> Window:
        held = self._held(self.kappas, np.arange(0, 181, 22.5).tolist(), [-1, 1])
        return window(held, self._camera.orbit(-SWING, SWING), margin=0.04, aspect=1.35)

    def _compass(self, turn: float, view: Window) -> Marks:
        """On the side toward which the surface rises, where there is room under it."""
        rightward = self.bent * self.point[::-1] @ self._camera.frame[0, :2]
        return compass(self._camera.turned(turn), view, left=bool(rightward < 0))

    @reused
    def _sheet(self, kappa: float, turn: float) -> Marks:
        space, marks = shaded(self._camera.turned(turn), kappa, self._floor)
        at, arms = TwoUnits(kappa).surface(self.point), self._bend(kappa).lifted(0.62 * _RADIUS * np.eye(2))
        sheet = space.plane("plane", at, arms, "muted")
        del sheet["plane.mesh"]
        return marks | sheet

    @reused
    def _split(self, kappa: float, angle: float, steer: float, travel: float, turn: float) -> Marks:
        space, _ = shaded(self._camera.turned(turn), kappa, self._floor)
        velocity, steering = _SPEED * _heading(angle), steer * _STEERING * _heading(angle + 90)
        # The time at which the curve reaches the rim.
        last = _RADIUS * np.sqrt(2 / (_SPEED**2 + np.hypot(_SPEED**2, _RADIUS * steer * _STEERING)))
        t = column(last * np.append(_ALONG, travel))
        *curve, dot = TwoUnits(kappa).surface(self.point + t * velocity + t**2 / 2 * steering)
        at, ahead, tangent, normal, whole = self._arrows(kappa, angle, steer)
        marks: Marks = {
            **self._sheet(kappa, turn),
            "curve": space.line(curve, "ink", "thin"),
            "parts.box": space.line([[tangent, whole], [normal, whole]], "muted", "thin", "dashed"),
            "parts.corner": Corner(space.camera(at), space.camera([tangent, normal]) - space.camera(at)),
        }
        arrows: dict[str, tuple[Array, Role, str]] = {
            "parts.normal": (normal, "gap", "$L(v, v)$" if kappa else "$L(v, v) = 0$"),
            "acceleration": (whole, "cross", "$a$"),
            "parts.tangent": (tangent, "fisher", r"$a_{\mathrm{tan}}$"),
            "velocity": (ahead, "ink", "$v$"),
        }
        for name, (tip, role, text) in arrows.items():
            marks[name] = space.arrow(at, tip, role)
            marks[f"{name}.label"] = space.label(
                text, tip, role, outward(space.camera(tip) - space.camera(at))
            )
        return marks | {"dot": space.point(dot)}

    @cached_property
    def _bend_axis(self) -> Axis:
        kappas = np.linspace(min(self.kappas), max(self.kappas), 9)
        return Axis((0, 1.25 * float(TwoUnits(kappas).at(self.point + 0 * column(kappas)).norm().max())))

    @reused
    def _bends(self, kappa: float, traced: float) -> Marks:
        bend = self._bend(kappa)
        knots = np.union1d(between(0, traced), min(90, traced))
        return {
            "bends": Curve(lambda angle: xy(angle, bend.along(_heading(angle))), knots, role="gap"),
            "norm": Polyline(xy([0, 180], bend.norm), weight="thin", dash="dashed"),
            "norm.label": Label(r"$\|L\|$", xy(90, bend.norm), side=ABOVE),
        }

    @reused
    def _bends_panel(self, kappa: float, angle: float, traced: float) -> Panel:
        now = Point(xy(angle, self._bend(kappa).along(_heading(angle))), "ring", "gap")
        marks = self._bends(kappa, traced) | {"bends.now": now}
        return Panel(r"\gap{the bend $\|L(v, v)\|\,/\,\|v\|^2$}", _ANGLES, self._bend_axis, marks)

    # A fit under the penalty

    @cached_property
    def _fit_window(self) -> Window:
        return self._fit_view([0, float(self._fit(0).kappa)], SWING)

    def _fit_view(self, kappas: Sequence[float], swing: float) -> Window:
        rims = [saddle(kappa, _FIT_FLOOR).rim.reshape(-1, 3) for kappa in kappas]
        return window(np.vstack(rims), _FIT_CAMERA.orbit(-swing, swing), margin=0.1, aspect=1.3)

    @reused
    def _fitted(self, penalty: float, turn: float) -> Marks:
        fit, goal = self._fit(penalty), TwoUnits.coordinates(TARGET)
        space, marks = shaded(_FIT_CAMERA.turned(turn), float(fit.kappa), _FIT_FLOOR)
        at, foot = TwoUnits(fit.kappa).surface([fit.weights, goal[:2]])
        return marks | {
            "fit.drop": space.line([goal, foot], "muted", "thin", "dashed"),
            "fit.foot": space.point(foot, role="muted", small=True),
            "fit": space.point(at, "square"),
            "fit.target": space.point(goal, "triangle", "m"),
            "fit.target.label": space.label("$q$", goal, "m", 135, "name"),
            "fit.label": space.label("$p$", at, side=-45, size="name"),
        }

    @cached_property
    def strongest(self) -> float:
        """The largest penalty that is shown."""
        return max(1.3 * self.flattening.flat_from, self.penalty)

    @cached_property
    def _path(self) -> Marks:
        flat_from = self.flattening.flat_from
        knots = np.append(flat_from * between(0, 1) ** 2, self.strongest)
        curve = Curve(lambda penalty: xy(penalty, self.flattening(penalty).kappa), knots, role="e")
        return {
            "path": curve,
            "flat": Point((flat_from, 0), role="e", small=True),
            "flat.label": Label(f"flat from\n${readout(flat_from)}$", (flat_from, 0), "e", 70, "tick"),
        }

    @reused
    def _path_panel(self, penalty: float) -> Panel:
        marks = self._path | {"path.now": Point(xy(penalty, self._fit(penalty).kappa), "square")}
        x = Axis(framing(0, self.strongest, margin=0.05), r"\mathrm{penalty}\ \mu")
        return Panel(r"\e{the best $\kappa$}", x, Axis(framing(0, self._fit(0).kappa, margin=0.07)), marks)

    def figure(self) -> Diagram:
        diagram = self.diagram(self.kappa, self.angle, self.penalty)
        split, fit = diagram.panels["split"], diagram.panels["fit"]
        view = window(self._held([self.kappa], [self.angle], [1]), [self._camera], 0.07, aspect=1.3)
        diagram.panels["split"] = view.panel(split.title, split.marks | self._compass(0, view))
        view = self._fit_view([float(self._fit(self.penalty).kappa)], 0)
        diagram.panels["fit"] = view.panel(fit.title, self._fitted(self.penalty, 0))
        footer = [
            rf"$\kappa = {written(self.kappa)}$, at ${vector(self.point)}$:"
            r" $\|L\| = \val{norm},\ K = \val{gauss}$",
            rf"best at $\mu = {written(self.penalty)}$:"
            r" $\kappa = \val{fitted_kappa},\ \mathrm{KL}[q : p] = \val{kl}$",
        ]
        return diagram.for_print("split", "fit", "path", footer=footer)

    def caption(self) -> str:
        return (
            r"A curve in the model has velocity $v$ and acceleration $a$, under the e-connection. "
            "That splits into "
            r"$a_{\mathrm{tan}}$ in the "
            r"tangent plane and $L(v, v)$, normal to it in the Fisher metric. $\|L\|$ is the greatest length "
            "of $L(v, v)$ for a unit $v$, and $K$ is the Gauss curvature. The other panels minimise "
            r"$\mathrm{KL}[q : p] + \mu \|L\|$ over the point $p$ and $\kappa$, "
            "for $q = (0.7, 0.1, 0.1, 0.1)$."
        )
