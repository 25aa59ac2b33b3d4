"""The two sub-models of a two-unit model, their fits to a target, and the fits' α-mean."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from duallyflat.diagrams.components import saddles
from duallyflat.diagrams.components.graphs import graph, zero_line
from duallyflat.diagrams.components.portraits import Bars, Member
from duallyflat.diagrams.components.saddles import COORDINATES, OUTCOMES, distribution_panel, saddle, shaded
from duallyflat.diagrams.core.diagram import Axis, Diagram, Panel, framing
from duallyflat.diagrams.core.formatting import agree, readout, remark, stated, written
from duallyflat.diagrams.core.marks import ABOVE, BELOW, RIGHT, Label, Marks, Point, Polyline, even_knots, xy
from duallyflat.diagrams.core.parameters import number, numbers
from duallyflat.diagrams.core.topic import Report, Topic, memoize
from duallyflat.diagrams.space.cameras import Camera, Window, window
from duallyflat.diagrams.space.space import Space
from duallyflat.diagrams.space.surfaces import Floor
from duallyflat.errors import BadInput, blame
from duallyflat.geometry import Array, Categorical
from duallyflat.geometry.curved import Ensemble, TwoUnits
from duallyflat.geometry.families.alpha import alpha_geodesic

SWING = 20  # degrees that the camera may turn
_RAREST = 1e-6
_BEHIND = 0.5  # how far the surface runs back from the origin, as a share of how far it comes forward
_TICKS = tuple((at, f"${written(at)}$") for at in (-3, -1, 1, 3, 5))
_DIPS = (0, 10, 20, 29, 50, 60, -12)
# Times that are crowded near 0 and 1, where a mixture's coordinates move fastest.
_CROWDED = 1 / (1 + np.exp(-np.sinh(np.linspace(-3.6, 3.6, 241))))


def _checked(target: Array) -> Array:
    if len(target) != 4:
        raise BadInput(f"expected four probabilities, for ++, +-, -+ and --, but got {len(target)}")
    if 0 <= min(target) < _RAREST:
        raise BadInput(f"a probability of {min(target):g} is too far out to draw; give {_RAREST:g} or more")
    return Categorical(4).validate(target)


class DropoutSubmodels(Topic):
    video_title = "Averaging sub-models"
    kappa: float = saddles.KAPPA
    target: Array = numbers(
        (0.81, 0.09, 0.09, 0.01),
        "the probabilities to fit, of the signs ++, +-, -+ and --",
        components=OUTCOMES,
        total=1,
        symbol="q",
    )
    alpha: float = number(1.0, "α, the kind of mean: −1 is arithmetic and 1 geometric", limits=(-10, 10))
    viewpoint: Camera

    def setup(self) -> None:
        with blame("target"):
            self.target = _checked(self.target)
        model = TwoUnits(self.kappa)
        self._ensemble = Ensemble(model, self.target)
        self.weights = self._ensemble.weights.sum(axis=0)
        """Each sub-model's one weight, as fitted."""
        self.fits_agree = agree(self._ensemble.members)
        self.alphas = (min(self.alpha, -3.0), max(self.alpha, 5.0))
        self.bent = self.kappa or 1.0
        """A κ at which the scene can show a bend."""

        self._fits, self._goal = model.surface(self._ensemble.weights), model.coordinates(self.target)
        legs = alpha_geodesic(self.target, self._ensemble.members[:, None], _CROWDED, -1)
        self._projections = model.coordinates(legs)
        self._held = np.vstack([*self._projections, *(self._chord(each) for each in (*self.alphas, -1, 1))])
        self._frame()

    def report(self) -> Report:
        mean = self._ensemble.mean(self.alpha)
        return {
            "gap": (TwoUnits(self.kappa).gap(mean), "θ₁₂ − κθ₁θ₂, the height of M above the model"),
            "mean": (mean, "M, the α-mean of the two fits"),
            "fits": (self._ensemble.members, "each sub-model's fit to the target"),
            "weights": (self._ensemble.weights, "the weights θ₁, θ₂ of each fit"),
        }

    def _frame(self) -> None:
        """The surface is cut off between the two fits, and the camera faces the cut, where the gap is."""
        sides = np.where(self.weights < -1e-9, -1, 1)
        least = np.maximum(0.05, 0.6 * np.abs(self._held[:, :2]).max(axis=0))
        far = np.maximum(np.abs(self.weights), least)
        # The cut moves forward if it must, so that there is surface above or below every mean shown.
        means = TwoUnits.coordinates(self._ensemble.mean(even_knots(*self.alphas)))[:, :2]
        far *= max(1, np.abs(means / far).sum(axis=1).max())
        self.corner = sides * far
        """The weights at which the sub-models leave the surface."""
        arms = self.corner * [[(1 + _BEHIND) / 4] * 2, [0.5, -0.5]]
        self._floor = Floor(self.corner * (1 - _BEHIND) / 4, arms)
        heights = saddle(self.bent, self._floor).rim[..., 2]
        z = framing(heights, self._held[:, 2], margin=0, least=0.5 * far.prod())
        azimuth = np.degrees(np.arctan2(sides[1], sides[0])) - 14
        box = ((-far[0], far[0]), (-far[1], far[1]), z)
        self.viewpoint = self.viewpoint or Camera(azimuth, 37, box, tallness=0.39)
        self._ends = (*(1.3 * self.corner).tolist(), 0.75 * (z[1] - z[0]))

    def _window(self, kappas: Sequence[float], cameras: Sequence[Camera], aspect: float) -> Window:
        rims = [saddle(kappa, self._floor).rim.reshape(-1, 3) for kappa in kappas]
        points = np.vstack([self._held[::4], np.diag(self._ends), *rims])
        return window(points, cameras, 0.06, aspect)

    @cached_property
    def _swept_window(self) -> Window:
        dips = self.dip(0, -1), self.dip(self.kappa, self.alpha)
        lowered = [self.viewpoint.turned(0, -dip) for dip in dips]
        return self._window([0, self.bent], [*self.viewpoint.orbit(0, SWING), *lowered], 1.5)

    def dip(self, kappa: float, alpha: float) -> float:
        """How many degrees the camera must sink to see the mean past the surface."""
        mean, model = TwoUnits.coordinates(self._ensemble.mean(alpha)), saddle(kappa, self._floor)
        return next((dip for dip in _DIPS if not Space(self.viewpoint.turned(0, -dip), model).hides(mean)), 0)

    @memoize
    def _chord(self, alpha: float) -> Array:
        """The α-means of the two fits, with every weighting."""
        first, second = self._ensemble.members
        return TwoUnits.coordinates(alpha_geodesic(first, second, _CROWDED, alpha))

    def diagram(
        self,
        kappa: float,
        alpha: float,
        share: float = 0.5,
        first: float = 0,
        second: float = 0,
        turn: float = 0,
        dip: float = 0,
    ) -> Diagram:
        """The mean gives a `share` of its weight to the second fit. A probe has the weights `first` and
        `second`. The camera is turned by `turn` and lowered by `dip`, in degrees."""
        model, (one, other) = TwoUnits(kappa), self._ensemble.members
        mean = alpha_geodesic(one, other, share, alpha)
        gap, probe = float(model.gap(mean)), model.surface((first, second))
        space, marks = self._fixed_marks(kappa, self.viewpoint.turned(turn, -dip))
        at = model.coordinates(mean)
        marks = marks | self._curve(space, alpha)
        marks |= {
            "probe": space.point(probe, "ring"),
            "gap": space.line([at, model.surface(at)], "gap", "bold"),
            "gap.foot": space.point(model.surface(at), role="gap", small=True),
            "mean": space.point(at, "square", "gap"),
            "gap.label": space.label("gap", [(at + model.surface(at)) / 2, model.surface(at)], "gap", RIGHT),
            "mean.label": space.label("$M$", at, "gap", BELOW if gap < 0 else ABOVE),
        }
        panels = {
            "model": self._swept_window.panel(saddles.TITLE, marks),
            "probe": self._probe_panel(*probe),
            "members": self._members_panel(alpha, share),
            "gaps": self._gaps_panel(kappa, alpha),
        }
        shown = {"kappa": kappa, "alpha": alpha, "first": first, "second": second}
        readouts = {name: readout(value, 1) for name, value in shown.items()}
        return Diagram(panels, readouts | {"gap": readout(gap, 1, signed=True)})

    @memoize
    def _fixed_marks(self, kappa: float, camera: Camera) -> tuple[Space, Marks]:
        space, marks = shaded(camera, kappa, self._floor)
        names = [f"-{name}" if end < 0 else name for end, name in zip(self._ends, COORDINATES, strict=True)]
        marks = marks | space.axes((0, 0, 0), self._ends, names)
        marks["origin"] = space.point((0, 0, 0), role="e", small=True)
        for index, fit in enumerate(self._fits):
            name, end = index + 1, np.eye(3)[index] * self.corner[index]
            # A surface that rises behind its lines leaves no room there, so then they are named in front.
            named = end if self.bent * self.corner.prod() < 0 else -_BEHIND * end
            side = ABOVE - 50 * np.sign(camera(named) - camera(-named))[0]
            marks[f"sub.{name}"] = space.line([-_BEHIND * end, end], "e")
            marks[f"sub.{name}.label"] = space.label(f"unit {name} alone", named, "e", side, "tick")
            marks[f"fits.{name}"] = space.point(fit)
            marks[f"fits.{name}.label"] = space.label(f"$p_{name}$", fit, side=BELOW, size="name")
        marks["projections"] = space.line(self._projections, "m", "thin", "dashed")
        marks["target"] = space.point(self._goal, "triangle", "m")
        marks["target.label"] = space.label("$q$", self._goal, "m", BELOW, "name")
        return space, marks

    @memoize
    def _curve(self, space: Space, alpha: float) -> Marks:
        return {"chord": space.line(self._chord(alpha))}

    @memoize
    def _probe_panel(self, *theta: float) -> Panel:
        return distribution_panel("its distribution of signs $(s_1, s_2)$", TwoUnits.from_coordinates(theta))

    @memoize
    def _members_panel(self, alpha: float, share: float) -> Panel:
        one, other = self._ensemble.members
        members = {
            "fits.1": Member(one, "muted", "$p_1$", 0),
            "goal": Member(self.target, "m", "$q$", 1),
            "mean": Member(alpha_geodesic(one, other, share, alpha), "gap", "$M$", 1),
            "fits.2": Member(other, "muted", "$p_2$", 2),
        }
        tallest = max(self.target.max(), self._ensemble.mean(self.alphas).max(), one.max(), other.max())
        return Bars(OUTCOMES, tallest).panel("chances of the four pairs of signs", members)

    def _gap(self, kappa: float, alpha: ArrayLike) -> Array:
        return TwoUnits(kappa).gap(self._ensemble.mean(alpha))

    def leaves(self, kappa: float, alpha: float) -> bool:
        """Whether the mean is off the surface by as much as a readout shows."""
        return bool(abs(self._gap(kappa, alpha)) >= 5e-4)

    @memoize
    def _gap_axis(self, *kappas: float) -> Axis:
        gaps = [self._gap(kappa, even_knots(*self.alphas)) for kappa in kappas]
        return Axis(framing(*gaps, 0, least=0.2), r"\mathrm{gap}")

    @memoize
    def _gaps(self, kappa: float) -> Marks:
        limits = framing(self.alphas, margin=0.04)
        places = xy(np.interp([0.25, 0.35, 0.8], (0, 1), limits), 0)
        return {
            "backdrop.zero": zero_line(limits, "e"),
            "backdrop.zero.label": Label("on the model", places, "e", ABOVE, "tick", backdrop=True),
            "gaps": graph(lambda alpha: self._gap(kappa, alpha), self.alphas, "gap"),
        }

    @memoize
    def _gaps_panel(self, kappa: float, alpha: float) -> Panel:
        now = xy(alpha, self._gap(kappa, alpha))
        marks: Marks = {
            **self._gaps(kappa),
            "gap": Polyline([now, now * (1, 0)], role="gap", weight="bold"),
            "mean": Point(now, "square", "gap"),
        }
        x = Axis(framing(self.alphas, margin=0.04), r"\alpha", _TICKS if np.ptp(self.alphas) < 9 else None)
        return Panel(r"\gap{the gap of each $\alpha$-mean}", x, self._gap_axis(0, self.bent), marks)

    def figure(self) -> Diagram:
        dip = self.dip(self.kappa, self.alpha)
        diagram = self.diagram(self.kappa, self.alpha, dip=dip)
        model, gaps = diagram.panels["model"], diagram.panels["gaps"]
        close_up = self._window([self.kappa], [self.viewpoint.turned(0, -dip)], 1.75)
        diagram.panels["model"] = close_up.panel(model.title, model.marks)
        diagram.panels["gaps"] = replace(gaps, y=self._gap_axis(self.kappa), aspect=1.5)
        footer = [
            stated(q=self.target),
            rf"$\kappa = {written(self.kappa)},\ \alpha = {written(self.alpha)}$",
            r"$\mathrm{gap} = \theta_{12} - \kappa\,\theta_1\theta_2 = \val{gap}$",
        ]
        without = ["probe"] if self.leaves(self.kappa, self.alpha) else ["probe", "gap"]
        return diagram.for_print("model", "gaps", without=without, footer=footer)

    def caption(self) -> str:
        return (
            "A distribution on pairs of signs has logits "
            r"$\theta_1 s_1 + \theta_2 s_2 + \theta_{12} s_1 s_2$, "
            "and the model is the shaded surface. Dropping a unit leaves one of its two thick lines, whose "
            "fits to the target $q$ are $p_1$ and $p_2$. The curve between the fits holds their weighted "
            r"$\alpha$-means, and the gap is the height of the even one, $M$, above the surface. The second "
            r"panel gives that gap for each $\alpha$. Parts behind the surface are faint or hollow."
        ) + remark(
            (self.fits_agree, "Here the two fits are one point, so every mean is that point, with no gap."),
            (not self.leaves(self.kappa, self.alpha), "Here $M$ has no gap to see."),
        )
