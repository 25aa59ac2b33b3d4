"""Each α averages distributions its own way, and a model that holds the α-geodesics holds the means."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cached_property

import numpy as np

from duallyflat.diagrams.atlases.categorical import CategoricalAtlas
from duallyflat.diagrams.diagram import Axis, Diagram, Interval, Panel, at_aspect, framing
from duallyflat.diagrams.ensembles import MOST_CLASSES, MOST_MEMBERS, Ensemble
from duallyflat.diagrams.feet import rider
from duallyflat.diagrams.marks import (
    ABOVE,
    BELOW,
    Curve,
    Grid,
    Label,
    Marks,
    Point,
    Polyline,
    Weight,
    between,
    xy,
)
from duallyflat.diagrams.numbers import readout, vector, written
from duallyflat.diagrams.parameters import Parameter, numbers, rows
from duallyflat.diagrams.paths import ODDS
from duallyflat.diagrams.portraits import Bars, Member
from duallyflat.diagrams.ranges import ranged
from duallyflat.diagrams.themes import Role
from duallyflat.diagrams.topic import Topic, reused
from duallyflat.diagrams.tosses import BINOMIALS, arch, up_to
from duallyflat.diagrams.views import WHOLE_ASPECT, frame
from duallyflat.geometry import Array, alpha_chart, alpha_geodesic, alpha_mean
from duallyflat.geometry.alpha import AlphaPool
from duallyflat.geometry.stable import softmax

ORDER = 70

ARITHMETIC, GEOMETRIC, HARMONIC = -1.0, 1.0, 3.0
POWER_MEAN, POWER = r"(\Sigma_k\,w_k P_k^{\,s})^{1/s}", r"s = (1 - \alpha)/2"

_ATLAS = CategoricalAtlas()
_FAMILY = _ATLAS.family
_CORNERS = _FAMILY.charts["triangle"](np.eye(3))
_MEMBERS = ((0.9, 0.02, 0.08), (0.02, 0.84, 0.14))
_LANDMARKS: dict[float, tuple[str, Role]] = {
    ARITHMETIC: ("arithmetic", "m"),
    GEOMETRIC: ("geometric", "e"),
    HARMONIC: ("harmonic", "muted"),
}
_TAILS, _HEADS = BINOMIALS([0.15, 0.85])  # two members of the model
_MODEL_VIEW = up_to(0.78)
_MODEL = arch(_MODEL_VIEW, "model") | {"pair": Point(_MODEL_VIEW.at(np.array([_TAILS, _HEADS])))}
_BARS = Bars(("p_0", "p_1", "p_2"), 1)
_RIM = 0.003 + 0.991 * np.vstack([np.eye(3), (1 - np.eye(3)) / 2])  # near the corners and the sides
_GRID_CHANCES = np.array([0.2, 0.4, 0.6, 0.8])
_GRID_ODDS = np.array([-30, -12, -7, -4, -2, 0, 2, 4, 7, 12, 30.0])
_LARGEST_ALPHA = 10.0
_MOST_NAMED, _MOST_SPOKES, _MOST_STATED = 4, 8, 60


class AlphaMean(Topic):
    parameters = {
        "members": Parameter(
            rows,
            f'2 to {MOST_MEMBERS} distributions, as in "0.8,0.1,0.1; 0.1,0.3,0.6"; '
            f"of up to {MOST_CLASSES} classes, the three likeliest are drawn",
        ),
        "weights": Parameter(numbers, "one for each member, in any unit; equal if left out"),
        "alpha": ranged(-_LARGEST_ALPHA, _LARGEST_ALPHA, "-1 is arithmetic, 1 geometric and 3 harmonic"),
    }

    def __init__(
        self,
        members: Sequence[Sequence[float]] = _MEMBERS,
        weights: Sequence[float] | None = None,
        alpha: float = 0.0,
    ) -> None:
        self.alpha, self.ensemble = alpha, (ensemble := Ensemble(members, weights))
        self._pool = AlphaPool(ensemble.members, ensemble.shares, alpha)
        self._members = ensemble.shown(ensemble.members)
        self._alphas = between(min(alpha, ARITHMETIC), max(alpha, HARMONIC))

        # A caption states every parameter, and has no room for a long table.
        count, classes = ensemble.members.shape
        is_short = count * classes <= _MOST_STATED
        self.params = {
            "members": ensemble.members if is_short else f"{count} distributions on {classes} classes",
            "weights": ensemble.weights if is_short else "equal" if weights is None else "as given",
            "alpha": alpha,
        }
        self.values = {"mean": self._pool.mean, "divergence": self._pool.least, "classes": ensemble.classes}

        held = np.vstack([self._members, self._means(self._alphas)])
        held = _ATLAS.with_room(held, *self._members[:_MOST_SPOKES])
        plate = _ATLAS.closer(_ATLAS.home, held)
        if not ensemble.is_whole:
            plate = replace(
                plate, title="$p_0, p_1, p_2$: classes {}, {}, {}, rescaled".format(*ensemble.classes)
            )
        self._view = frame(plate, held)

    def _means(self, alphas: Array) -> Array:
        """As drawn. The other classes would change only the total, so they are left out of the work."""
        members, shares = self.ensemble.members[:, self.ensemble.classes], self.ensemble.shares
        # With the rest as a fourth class, each member still sums to 1.
        rest = np.maximum(1 - members.sum(axis=1), members.min(axis=1) * 1e-20)
        means = alpha_mean(np.column_stack([members, rest]), shares, alphas)[..., :3]
        return means / means.sum(axis=-1, keepdims=True)

    def _joined(self, mean: Array) -> Array:
        """The ends of the geodesics to draw: the sides between a few members, or spokes to the heaviest."""
        members = self._members
        if len(members) <= 3:
            return members[np.transpose(np.triu_indices(len(members), 1))]
        heaviest = members[np.argsort(-self.ensemble.shares, kind="stable")[:_MOST_SPOKES]]
        return np.stack(np.broadcast_arrays(mean, heaviest), axis=1)

    def _named(self, spots: Array) -> Marks:
        marks: Marks = {"members": Point(spots, small=len(spots) > _MOST_NAMED)}
        for index, spot in enumerate(spots if len(spots) <= _MOST_NAMED else ()):
            across, up = spot - spots.mean(axis=0)
            marks[f"members.label{index}"] = Label(
                f"$P_{index + 1}$", spot, side=np.degrees(np.arctan2(up, across))
            )
        return marks

    def _landmark(self, alpha: float) -> Array:
        return self._view.at(self._means(np.asarray(alpha)))

    def _path(self, alphas: Array) -> Curve:
        return Curve(lambda alpha: self._view.at(self._means(alpha)), alphas, role="gap", weight="thin")

    @cached_property
    def _still(self) -> Marks:
        view = self._view
        marks = self._named(view.at(self._members))
        marks["path"] = self._path(self._alphas[::3])
        marks["grid"] = _grid(view.at)
        for alpha, (name, role) in _LANDMARKS.items():
            spot = self._landmark(alpha)
            marks[f"{name}.point"] = Point(spot, role=role, small=True)
            marks[f"{name}.label"] = Label(name, spot, role, size="tick")
        return marks

    @reused
    def _averaged(self, alpha: float, pooled: float) -> tuple[dict[str, Panel], Array]:
        """The panels that follow α, and the mean. Until it is fully `pooled`, it favours the first member."""
        view, mean = self._view, self._means(np.asarray(alpha))
        if pooled < 1:
            mean = alpha_geodesic(self._members[0], mean, pooled, alpha)
        ends = self._joined(mean)
        weight: Weight = "main" if len(ends) <= 3 else "thin"

        def geodesics(odds: Array, index: Array) -> Array:
            return view.at(alpha_mean(ends[index.astype(int)], softmax(xy(0, odds)), alpha))

        moving: Marks = {
            "sides": Grid(geodesics, ODDS, np.arange(len(ends), dtype=float), weight=weight),
            "trail": self._path(np.linspace(ARITHMETIC, alpha, 9)),
        }
        panels = {
            "triangle": view.panel(_with_mean(view.at(mean), self._still | moving)),
            "chart": self._own_chart(alpha, mean, ends, weight),
            "bars": _BARS.panel(r"the mean \gap{$M$}", {"bars": Member(mean, "gap", "")}),
        }
        return panels, mean

    def _own_chart(self, alpha: float, mean: Array, ends: Array, weight: Weight) -> Panel:
        """It has no axes, and keeps the members in view as α stretches it."""
        chart = alpha_chart(_FAMILY, alpha)

        def at(points: Array) -> Array:
            return chart(points) @ _CORNERS[1:]

        spots = at(self._members)
        marks: Marks = self._named(spots) | {"sides": Polyline(at(ends), weight=weight), "grid": _grid(at)}
        if alpha != GEOMETRIC:
            centre = _CORNERS.mean(axis=0)
            edge = centre + (_CORNERS[[0, 1, 2, 0]] - centre) * 2 / (1 - alpha)
            marks["backdrop.edge"] = Polyline(edge, role="muted", weight="thin")
        held = np.vstack([spots, at(_RIM)]) if self._view.plate.whole else spots
        least = 0.0 if np.ptp(held, axis=0).max() > 1e-11 else 1.0
        x, y = (framing(each, margin=0.12, least=least) for each in held.T)
        x, y = at_aspect(x, y, WHOLE_ASPECT)
        axes = Axis(x, shown=False), Axis(y, shown=False)
        return Panel(r"the $\alpha$-chart", *axes, _with_mean(at(mean), marks), WHOLE_ASPECT)

    @cached_property
    def _reach(self) -> float:
        """How far, in centred logits, a rival goes from the mean: about as far as the members are."""
        centred = _FAMILY.charts["centred"]
        apart = np.hypot(*(centred(self._members) - centred(self.ensemble.shown(self._pool.mean))).T).max()
        return float(min(1.5 / max(1, abs(self.alpha) / 2), 0.6 * apart if apart > 1e-9 else np.inf))

    def _rivals(self, heading: float, steps: Array) -> Array:
        """Points of an e-geodesic through the mean, which moves the logits of the drawn classes."""
        push = np.zeros_like(self._pool.mean)
        push[self.ensemble.classes] = np.sqrt(2 / 3) * np.cos(np.radians(heading - np.array([210, 330, 90])))
        return softmax(np.log(self._pool.mean) + self._reach * np.multiply.outer(steps, push))

    @cached_property
    def _costs(self) -> Interval:
        ends = [self._rivals(heading, np.array([-1.0, 1.0])) for heading in range(0, 180, 15)]
        return framing(self._pool.divergence(np.vstack(ends)), self._pool.least, margin=0.2)

    @reused
    def _rivalry(self, heading: float, step: float) -> tuple[Marks, Panel, float]:
        def spots(steps: Array) -> Array:
            return self._view.at(self.ensemble.shown(self._rivals(heading, steps)))

        def costs(steps: Array) -> Array:
            return xy(steps, self._pool.divergence(self._rivals(heading, steps)))

        here, knots = np.asarray(step), between(-1, 1)
        on_triangle = rider(spots(here), "Q") | {"Q.line": Curve(spots, knots, role="e")}
        least = xy(0, self._pool.least)
        marks = _with_mean(least, {"Q": Point(costs(here), "ring"), "Q.graph": Curve(costs, knots, role="e")})
        axis = Axis((-1.1, 1.1), r"Q\ \mathrm{along\ the\ line}", ())
        title = r"the weighted $\alpha$-divergence"
        return on_triangle, Panel(title, axis, Axis(self._costs), marks), costs(here)[1]

    def diagram(
        self,
        alpha: float,
        pooled: float,
        heading: float,
        step: float,
        model_alpha: float,
        model_weight: float,
    ) -> Diagram:
        """A rival Q is a `step` from the mean along a `heading`. The model has its own α and weights."""
        panels, _ = self._averaged(alpha, pooled)
        rival, costs, cost = self._rivalry(heading, step)
        triangle = replace(panels["triangle"], marks=panels["triangle"].marks | rival)
        model, differ = _on_the_model(model_alpha, model_weight)
        readouts = {
            "alpha": rf"\num{{{alpha:z.2f}}}",
            "cost": readout(cost, self._costs[1]),
            "model_alpha": rf"\num{{{model_alpha:z.2f}}}",
            "differ": readout(differ, 1),
        }
        return Diagram(panels | {"triangle": triangle, "costs": costs, "model": model}, readouts)

    def figure(self) -> Diagram:
        panels, mean = self._averaged(self.alpha, 1)
        marks, on_triangle = dict(_MODEL), dict(panels["triangle"].marks)
        for alpha, (name, role) in _LANDMARKS.items():
            middle = _MODEL_VIEW.at(alpha_geodesic(_TAILS, _HEADS, 0.5, alpha))
            marks[name] = replace(
                _across_the_model(alpha), role=role, weight="thin" if role == "muted" else "main"
            )
            marks[f"{name}.point"] = Point(middle, role=role, small=True)
            side = BELOW if alpha == ARITHMETIC else ABOVE
            text = rf"$\alpha = {written(alpha)}$"
            marks[f"{name}.label"] = Label(text, middle, role, side, "tick")
            on_triangle[f"{name}.label"] = Label(
                f"${written(alpha)}$", self._landmark(alpha), role, size="tick"
            )
        triangle = replace(panels["triangle"], marks=on_triangle)
        model = replace(_MODEL_VIEW.panel(marks), title="means of two binomials")
        footer = [
            r"$M \propto \Pi_k\,P_k^{\,w_k}$"
            if self.alpha == GEOMETRIC
            else rf"$M \propto {POWER_MEAN}$, ${POWER}$",
            rf"$\alpha = {written(self.alpha)}$",
            f"$M = {vector(mean, 3)}$" + ("" if self.ensemble.is_whole else " within the three classes"),
        ]
        return Diagram(panels | {"triangle": triangle, "model": model}).for_print(
            "triangle", "chart", "model", without=["trail"], footer=footer
        )

    def caption(self) -> str:
        return (
            r"In the first panel, the $\alpha$-mean $M$ (square) of the members lies on the "
            r"thin path that it follows as $\alpha$ varies, past $-1$, $1$ and $3$. The lines from "
            r"the members are $\alpha$-geodesics, which are straight in the second panel; both have one grid "
            r"of equal probabilities. The third has the $\alpha$-means of two members of the binomial "
            r"model, for all weights: only at $\alpha = 1$ do they stay on it."
        )


def _with_mean(spot: Array, marks: Marks) -> Marks:
    """Its label chooses a place first, and its marker is painted last."""
    label: Marks = {"mean.label": Label("$M$", spot, "gap", size="name")}
    return label | marks | {"mean": Point(spot, "square", "gap")}


def _grid(at: Callable[[Array], Array]) -> Grid:
    """Lines on which one probability is fixed, traced by the log-odds of the other two."""

    def trace(odds: Array, level: Array) -> Array:
        chance, outcome = np.divmod(level.astype(int), 3)
        fixed = _GRID_CHANCES[chance, None]
        points = np.hstack([fixed, (1 - fixed) * softmax(xy(0, odds))])
        return at(np.take_along_axis(points, (np.arange(3) - outcome[:, None]) % 3, axis=1))

    return Grid(trace, _GRID_ODDS, np.arange(3.0 * len(_GRID_CHANCES)), role="grid", weight="hair")


@reused
def _across_the_model(alpha: float) -> Curve:
    return Curve(lambda t: _MODEL_VIEW.at(alpha_geodesic(_TAILS, _HEADS, t, alpha)), role="gap")


@reused
def _on_the_model(alpha: float, weight: float) -> tuple[Panel, float]:
    mean = alpha_geodesic(_TAILS, _HEADS, weight, alpha)
    marks = _with_mean(_MODEL_VIEW.at(mean), _MODEL | {"means": _across_the_model(alpha)})
    return _MODEL_VIEW.panel(marks), mean[1]
