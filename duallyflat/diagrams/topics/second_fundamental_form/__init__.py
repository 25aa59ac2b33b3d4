"""The second fundamental form L of the two-unit model, and fits with a penalty on it."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from duallyflat.diagrams.components.directions import bearing, direction_axis, unit_vector
from duallyflat.diagrams.components.saddles import KAPPA, TITLE, compass, saddle, shaded
from duallyflat.diagrams.core.diagram import Axis, Diagram, Panel, framing
from duallyflat.diagrams.core.formatting import readout, remark, written, written_point
from duallyflat.diagrams.core.marks import ABOVE, Corner, Curve, Label, Marks, Point, Polyline, even_knots, xy
from duallyflat.diagrams.core.parameters import number, numbers
from duallyflat.diagrams.core.themes import Role
from duallyflat.diagrams.core.topic import Report, Topic, memoize
from duallyflat.diagrams.space.cameras import Camera, Window, window
from duallyflat.diagrams.space.surfaces import CORNERS, Floor
from duallyflat.diagrams.topics.second_fundamental_form import flattening
from duallyflat.diagrams.topics.second_fundamental_form.flattening import SWING, best, fits
from duallyflat.errors import BadInput
from duallyflat.geometry.curved import TwoUnits
from duallyflat.geometry.curved.bending import Bend
from duallyflat.geometry.numerics.arrays import Array, column

LOSS = r"\mathrm{KL}[\m{q} : p] + \mu\,\|L\|"
_FARTHEST = 1.0
_RADIUS, _SPEED, _STEERING = 0.85, 1.1, 0.95  # of the patch, and of the weights along the curve
_ALONG = np.linspace(-1, 1, 97)
_ANGLES = direction_axis("v")


class SecondFundamentalForm(Topic):
    video_title = "The second fundamental form"
    kappa: float = KAPPA
    penalty: float = number(
        0.05, "μ, the weight of ‖L‖ in a fit that is free to choose its own κ", limits=(0, 1), symbol=r"\mu"
    )
    point: Array = numbers(
        (0, 0),
        "θ₁, θ₂, the weights at which the bend is measured, each from -1 to 1",
        (r"\theta_1", r"\theta_2"),
    )
    viewpoint: Camera

    def setup(self) -> None:
        if len(self.point) != 2 or np.abs(self.point).max() > _FARTHEST:
            raise BadInput("point: expected two weights from -1 to 1, as in 0.4,0.3")
        self.bent = self.kappa if abs(self.kappa) >= 0.25 else 1.0
        """A κ at which the scene can show a bend."""
        self.kappas = (self.bent, -0.5 * float(np.sign(self.bent)), self.kappa)
        self.angle = 45.0 if self.bent > 0 else 135.0
        """A direction in which the surface curves upward."""
        self._floor = Floor(self.point, _RADIUS * np.eye(2), disc=True)
        self.viewpoint = self.viewpoint or self._best_camera()

    def report(self) -> Report:
        bend, fit = self._bend(self.kappa), best(self.penalty)
        return {
            "norm": (bend.norm, "‖L‖ at the point"),
            "gauss_curvature": (bend.gauss_curvature, "K, the Gauss curvature at the point"),
            "fitted_weights": (fit.weights, "the weights of the best fit under the penalty"),
            "fitted_kappa": (fit.kappa, "its κ"),
            "fitted_kl": (fit.kl, "the divergence from the target to it"),
            "fitted_norm": (fit.norm, "‖L‖ there"),
            "flat_from": (fits().flat_from, "the penalty from which the best κ is exactly 0"),
        }

    @memoize
    def _bend(self, kappa: float) -> Bend:
        return Bend(kappa, self.point)

    def diagram(
        self,
        kappa: float,
        angle: float,
        penalty: float,
        steer: float = 1,
        travel: float = 0,
        traced: float = 180,
        turn: float = 0,
        wide: float = 0,
        fit_turn: float = 0,
    ) -> Diagram:
        """The curve passes the point at `angle` degrees, and bends left by `steer`, from -1 to 1. `travel`,
        from -1 to 1, moves a dot along it. The bend is graphed up to `traced` degrees. `turn` and `fit_turn`
        turn the two cameras, and `wide`, from 0 to 1, zooms the first one out."""
        view = Window.toward(*self._windows, wide)
        split = self._split(kappa, angle, steer, travel, turn) | self._compass(turn, view)
        panels = {
            "split": view.panel(TITLE, split),
            "bends": self._bends_panel(kappa, angle, traced),
            "fit": flattening.surface_panel(penalty, fit_turn),
            "path": self._path_panel(penalty),
        }
        return Diagram(panels, self._readouts(kappa, angle, penalty))

    def _readouts(self, kappa: float, angle: float, penalty: float) -> dict[str, str]:
        bend, fit = self._bend(kappa), best(penalty)
        along = bend.along(unit_vector(angle))
        shown: dict[str, ArrayLike] = {"kappa": kappa, "norm": bend.norm, "bend": along}
        shown |= {"penalty": penalty, "fitted_kappa": fit.kappa, "fitted_norm": fit.norm, "kl": fit.kl}
        readouts = {name: readout(value, 1) for name, value in shown.items()}
        return readouts | {"gauss": readout(bend.gauss_curvature, 1, signed=True)}

    def _arrows(self, kappa: float, angle: float, steer: float) -> Array:
        """The point; then the tips of the velocity, the tangent part, the normal part and their sum."""
        bend, velocity = self._bend(kappa), _SPEED * unit_vector(angle)
        tangent, normal = bend.acceleration(velocity, steer * _STEERING * unit_vector(angle + 90))
        arrows = np.array([np.zeros(3), bend.lifted(velocity), tangent, normal, tangent + normal])
        return TwoUnits(kappa).surface(self.point) + arrows

    def _held(self, kappas: Sequence[float], angles: Sequence[float], steers: Sequence[float]) -> Array:
        tips = [self._arrows(k, angle, steer) for k in kappas for angle in angles for steer in steers]
        rims = [saddle(kappa, self._floor).rim[0] for kappa in kappas]
        return np.vstack([*tips, *map(self._corners, kappas), *rims])

    def _best_camera(self) -> Camera:
        """Of four cameras that see the curve from the side, the one that best spreads the arrows apart."""
        x, y = (framing(each, least=2 * _RADIUS, margin=0) for each in self.point)
        z = framing(self._held([self.bent], [self.angle], [1])[:, 2], margin=0, least=2 * _RADIUS)
        arrows = self._arrows(self.bent, self.angle, 1)

        def spread(camera: Camera) -> float:
            velocity, tangent, normal, whole = camera(arrows[1:]) - camera(arrows[0])
            facing, *areas = np.linalg.det([[velocity, tangent], [tangent, normal], [velocity, whole]])
            return float(facing * np.abs(np.prod(areas)))

        cameras = [Camera(self.angle + by, 21, (x, y, z), tallness=0.68) for by in (-120, -60, 60, 120)]
        # Two tie at the origin. The first is favoured, so that a small move of the point keeps the view.
        return cameras[np.argmax(np.multiply([2.5, 1, 1, 1], list(map(spread, cameras))))]

    @cached_property
    def _windows(self) -> tuple[Window, Window]:
        """One for steering, and a wider one for every direction and κ."""
        rim = saddle(self.bent, self._floor).rim  # a turn can bring either half of it to the edge
        steered = np.vstack([self._held([self.bent], [self.angle], [-1, 1]), *rim])
        turned = self._held(self.kappas, np.arange(0, 181, 22.5).tolist(), [0])
        close = window(steered, self.viewpoint.orbit(-SWING, SWING), 0.05, aspect=2)
        return close, window(turned, [self.viewpoint], 0.07, aspect=1.4)

    def _compass(self, turn: float, view: Window) -> Marks:
        """The axes go on the side toward which the surface rises, where there is room under it."""
        rightward = self.bent * self.point[::-1] @ self.viewpoint.frame[0, :2]
        return compass(self.viewpoint.turned(turn), view, left=bool(rightward < 0))

    @memoize
    def _sheet(self, kappa: float, turn: float) -> Marks:
        space, marks = shaded(self.viewpoint.turned(turn), kappa, self._floor)
        sheet = space.plane("plane", *self._plane(kappa), "fisher")
        del sheet["plane.mesh"]
        corners = space.camera(self._corners(kappa))
        left, lowest = corners[corners.argmin(axis=0)]
        edge = left + column([0.6, 0.4, 0.8, 0]) * (lowest - left)
        return marks | sheet | {"plane.label": Label("tangent plane", edge, "fisher", 240, "tick")}

    def _plane(self, kappa: float) -> tuple[Array, Array]:
        """The centre and arms of the piece of the tangent plane that is drawn."""
        arms = column([0.65, 1]) * unit_vector([self.angle, self.angle + 90])
        return TwoUnits(kappa).surface(self.point), self._bend(kappa).lifted(arms)

    def _corners(self, kappa: float) -> Array:
        centre, arms = self._plane(kappa)
        return centre + CORNERS @ arms

    @memoize
    def _split(self, kappa: float, angle: float, steer: float, travel: float, turn: float) -> Marks:
        space, _ = shaded(self.viewpoint.turned(turn), kappa, self._floor)
        velocity, steering = _SPEED * unit_vector(angle), steer * _STEERING * unit_vector(angle + 90)
        # The time at which the curve reaches the rim.
        last = _RADIUS * np.sqrt(2 / (_SPEED**2 + np.hypot(_SPEED**2, _RADIUS * steer * _STEERING)))
        t = column(last * np.append(_ALONG, travel))
        *curve, dot = TwoUnits(kappa).surface(self.point + t * velocity + t**2 / 2 * steering)
        at, ahead, tangent, normal, whole = self._arrows(kappa, angle, steer)
        marks: Marks = {
            "curve": space.line(curve, "ink", "thin"),
            "parts.box": space.line([[tangent, whole], [normal, whole]], "muted", "thin", "dashed"),
            "parts.corner": Corner(space.camera(at), space.camera([tangent, normal]) - space.camera(at)),
        }
        arrows: dict[str, tuple[Array, Role, str]] = {
            "parts.normal": (normal, "gap", "$L(v, v)$" if kappa else "$L(v, v) = 0$"),
            "acceleration": (whole, "ink", "$a$"),
            "parts.tangent": (tangent, "fisher", r"$a_{\mathrm{tan}}$"),
            "velocity": (ahead, "ink", "$v$"),
        }
        for name, (tip, role, text) in arrows.items():
            arrow, ends = space.arrow(at, tip, role), space.camera([at, tip])
            # A tangent arrow grazes the surface, and hiding its lower side would only break it up.
            whole_length = replace(arrow, seen=[ends], hidden=[], head_hidden=False)
            marks[name] = whole_length if name in ("velocity", "parts.tangent") else arrow
            marks[f"{name}.label"] = Label(text, ends[1], role, round(bearing(ends[1] - ends[0])))
        return marks | self._sheet(kappa, turn) | {"dot": space.point(dot)}

    @cached_property
    def _bend_axis(self) -> Axis:
        kappas = np.linspace(min(self.kappas), max(self.kappas), 9)
        return Axis((0, 1.25 * float(TwoUnits(kappas).at(self.point + 0 * column(kappas)).norm().max())))

    @memoize
    def _bends(self, kappa: float, traced: float) -> Marks:
        bend = self._bend(kappa)
        knots = np.union1d(even_knots(0, traced), min(90, traced))
        return {
            "bends": Curve(lambda angle: xy(angle, bend.along(unit_vector(angle))), knots, role="gap"),
            "norm": Polyline(xy([0, 180], bend.norm), weight="thin", dash="dashed"),
            "norm.label": Label(r"$\|L\|$", xy(90, bend.norm), side=ABOVE),
        }

    @memoize
    def _bends_panel(self, kappa: float, angle: float, traced: float) -> Panel:
        now = Point(xy(angle, self._bend(kappa).along(unit_vector(angle))), "ring", "gap")
        marks = self._bends(kappa, traced) | {"bends.now": now}
        return Panel(r"\gap{the bend $\|L(v, v)\|\,/\,\|v\|^2$}", _ANGLES, self._bend_axis, marks)

    def _path_panel(self, penalty: float) -> Panel:
        return flattening.path_panel(penalty, max(1.3 * fits().flat_from, self.penalty))

    def figure(self) -> Diagram:
        view = window(self._held([self.kappa], [self.angle], [1]), [self.viewpoint], 0.06, aspect=1.45)
        split = self._split(self.kappa, self.angle, 1, 0, 0)
        panels = {
            "split": view.panel(TITLE, split),
            "fit": flattening.surface_panel(self.penalty),
            "path": replace(self._path_panel(self.penalty), aspect=1.15),
        }
        diagram = Diagram(panels, self._readouts(self.kappa, self.angle, self.penalty))
        footer = [
            rf"$\kappa = {written(self.kappa)}$, at ${written_point(self.point)}$:"
            r" $\|L\| = \val{norm},\ K = \val{gauss}$",
            rf"best at $\mu = {written(self.penalty)}$:"
            r" $\kappa = \val{fitted_kappa},\ \mathrm{KL}[q : p] = \val{kl}$",
        ]
        return diagram.for_print("split", "fit", "path", footer=footer)

    def caption(self) -> str:
        return (
            r"A curve in the model has velocity $v$ and acceleration $a$, under the e-connection. That "
            r"splits into $a_{\mathrm{tan}}$ in the tangent plane and $L(v, v)$, normal to it in the Fisher "
            r"metric. $\|L\|$ is the greatest length of $L(v, v)$ for a unit $v$, and $K$ is the Gauss "
            r"curvature. The other panels minimise $\mathrm{KL}[q : p] + \mu \|L\|$ over the point $p$ and "
            r"$\kappa$, for $q = (0.7, 0.1, 0.1, 0.1)$. The thick line on that surface has "
            r"$\theta_1 = \theta_2$. With no penalty it is the dashed one, which passes through $q$. "
            r"The penalty presses it flatter, so that the fit $p$ misses $q$."
        ) + remark((self.kappa == 0, "In the first panel the model is a plane, so $L$ is zero."))
