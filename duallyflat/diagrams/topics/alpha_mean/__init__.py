"""The α-mean of some distributions, in the triangle and in the α-chart."""

from collections.abc import Callable
from dataclasses import replace
from functools import cached_property
from itertools import combinations
from typing import Any

import numpy as np

from duallyflat.diagrams.atlases.categorical import TRIANGLE_CORNERS, CategoricalAtlas
from duallyflat.diagrams.components.directions import bearing
from duallyflat.diagrams.components.paths import ODDS
from duallyflat.diagrams.components.portraits import Bars, Member
from duallyflat.diagrams.components.views import WHOLE_ASPECT, frame
from duallyflat.diagrams.core.diagram import Axis, Diagram, Panel, at_aspect, framing
from duallyflat.diagrams.core.formatting import agree, readout, remark, written, written_point
from duallyflat.diagrams.core.marks import BELOW, Curve, Grid, Label, Marks, Point, Polyline, even_knots, xy
from duallyflat.diagrams.core.parameters import Points, number, numbers, rows
from duallyflat.diagrams.core.topic import Report, Topic, memoize
from duallyflat.diagrams.topics.alpha_mean.binomial_means import one_mean, three_means
from duallyflat.diagrams.topics.alpha_mean.ensembles import (
    ARITHMETIC,
    GEOMETRIC,
    HARMONIC,
    LANDMARKS,
    MOST_CLASSES,
    MOST_MEMBERS,
    Members,
    landmark,
    with_mean,
)
from duallyflat.diagrams.topics.alpha_mean.rivals import Rivals
from duallyflat.geometry import Array, alpha_chart, alpha_geodesic, alpha_mean
from duallyflat.geometry.families.alpha import AlphaPool
from duallyflat.geometry.numerics.stable import softmax

POWER_MEAN, POWER = r"(\mathrm{\Sigma}_k\,w_k P_k^{\,s})^{1/s}", r"s = (1 - \alpha)/2"

ToPlane = Callable[[Array], Array]  # from distributions to a panel's coordinates

_ATLAS = CategoricalAtlas()
_FAMILY = _ATLAS.family
_MEMBERS = ((0.9, 0.02, 0.08), (0.02, 0.84, 0.14))
_BARS = Bars(_ATLAS.coordinates, 1)
_RIM = 0.003 + 0.991 * np.vstack([np.eye(3), (1 - np.eye(3)) / 2])  # near the corners and the sides
_GRID_CHANCES = np.array([0.2, 0.4, 0.6, 0.8])
_GRID_ODDS = np.array([-30, -12, -7, -4, -2, 0, 2, 4, 7, 12, 30.0])
_MOST_NAMED, _MOST_SPOKES, _MOST_STATED = 4, 8, 60


class AlphaMean(Topic):
    members: Points = rows(
        _MEMBERS,
        f'2 to {MOST_MEMBERS} distributions, as in "0.8,0.1,0.1; 0.1,0.3,0.6"; '
        f"of up to {MOST_CLASSES} classes, the three likeliest are drawn",
        components=lambda topic: [f"p_{index}" for index in range(len(topic.members[0]))],
        total=1,
    )
    weights: Array = numbers(None, "one for each member, in any unit; equal if left out")
    alpha: float = number(0.0, "-1 is arithmetic, 1 geometric and 3 harmonic", limits=(-10, 10))

    def setup(self) -> None:
        alpha, ensemble = self.alpha, Members(self.members, self.weights)
        self.ensemble, self.members, self.weights = ensemble, ensemble.members, ensemble.weights
        self._pool = AlphaPool(ensemble.members, ensemble.shares, alpha)
        self._members = ensemble.shown(ensemble.members)
        self._is_pair = len(self._members) == 2
        self._alphas = even_knots(min(alpha, ARITHMETIC), max(alpha, HARMONIC))

        held = np.vstack([self._members, self._means(self._alphas)])
        held = _ATLAS.with_room(held, *self._members[:_MOST_SPOKES])
        display = _ATLAS.closer(_ATLAS.home, held)
        if not ensemble.is_whole:
            title = "$p_0, p_1, p_2$: classes {}, {}, {}, rescaled".format(*ensemble.classes)
            display = replace(display, title=title)
        self._view = frame(display, held)

    @property
    def params(self) -> dict[str, Any]:
        """A caption states every parameter, and has no room for a long table."""
        count, classes = self.ensemble.members.shape
        if count * classes <= _MOST_STATED:
            return super().params
        weights = "equal" if self.given.get("weights") is None else "as given"
        return super().params | {"members": f"{count} distributions on {classes} classes", "weights": weights}

    def report(self) -> Report:
        return {
            "mean": (self._pool.mean, "M, the α-mean of the members"),
            "divergence": (self._pool.least, "the weighted mean of the α-divergences from the members to M"),
            "classes": (self.ensemble.classes, "the three classes that are drawn, counted from 0"),
        }

    def _means(self, alphas: Array) -> Array:
        """The means over the three drawn classes. The others change only the total, so they are merged."""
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
            side = bearing(spot - spots.mean(axis=0))
            marks[f"members.label{index}"] = Label(f"$P_{index + 1}$", spot, side=side)
        return marks

    def _path(self, at: ToPlane, alphas: Array) -> Curve:
        return Curve(lambda alpha: at(self._means(alpha)), alphas, role="gap", weight="thin")

    @cached_property
    def _classics(self) -> Array:
        return self._means(np.array(list(LANDMARKS)))

    @property
    def means_agree(self) -> bool:
        return agree(self._classics)

    @property
    def geodesics_agree(self) -> bool:
        """A geodesic has one track for all α if two classes keep their ratio from end to end."""
        ends = self._joined(self._classics[0])
        return all(any(map(agree, combinations(start / end, 2))) for start, end in ends)

    def _fan(self, at: ToPlane) -> Marks:
        """The geodesics of the three classic means if there is room, or else the path of all the means."""
        if not self._is_pair:
            return {"fan": self._path(at, self._alphas[::3])}
        return {
            f"fan.{name}": replace(
                _geodesics(at, self._members[None], alpha), role=role, weight="thin", dash=dash
            )
            for alpha, (name, role, dash) in LANDMARKS.items()
        }

    @cached_property
    def _landmarks(self) -> Marks:
        """The three classic means. Their labels are placed after the triangle's own, and before M's."""
        marks = dict(self._view.panel({}).marks)
        for alpha, mean in zip(LANDMARKS, self._classics, strict=True):
            marks |= landmark(alpha, LANDMARKS[alpha][0], self._view.at(mean))
        return marks

    @cached_property
    def _still(self) -> Marks:
        at = self._view.at
        return self._named(at(self._members)) | self._fan(at) | {"grid": _grid(at)}

    @memoize
    def _averaged(self, alpha: float, pooled: float, close: bool = False) -> tuple[dict[str, Panel], Array]:
        """The panels that follow α, and the mean. Until it is fully `pooled`, it favours the first member."""
        view, mean = self._view, self._means(np.asarray(alpha))
        if pooled < 1:
            mean = alpha_geodesic(self._members[0], mean, pooled, alpha)
        ends = self._joined(mean)
        sides = replace(_geodesics(view.at, ends, alpha), weight="main" if len(ends) <= 3 else "thin")
        moving: Marks = {"sides": sides, "trail": self._path(view.at, np.linspace(ARITHMETIC, alpha, 9))}
        panels = {
            "triangle": view.panel(self._landmarks | with_mean(view.at(mean), self._still | moving)),
            "chart": self._own_chart(alpha, mean, ends, sides, close),
            "bars": _BARS.panel(r"the mean \gap{$M$}", {"bars": Member(mean, "gap", "")}),
        }
        return panels, mean

    def _own_chart(self, alpha: float, mean: Array, ends: Array, sides: Grid, close: bool) -> Panel:
        """The α-chart, which keeps the members in view. With `close`, it zooms in if they are crowded."""
        at = _chart(alpha)
        spots = at(self._members)
        marks = self._named(spots) | self._fan(at)
        marks |= {"sides": Polyline(at(ends), weight=sides.weight), "grid": _grid(at)}
        if alpha != GEOMETRIC:
            centre = TRIANGLE_CORNERS.mean(axis=0)
            edge = centre + (TRIANGLE_CORNERS[[0, 1, 2, 0]] - centre) * 2 / (1 - alpha)
            marks["backdrop.edge"] = Polyline(edge, role="muted", weight="thin", backdrop=True)
        held = np.vstack([spots, at(_RIM)]) if self._view.display.whole else spots
        if close and np.ptp(spots, axis=0).max() < 0.5 * np.ptp(held, axis=0).max():
            held = np.vstack([spots, at(self._classics)])
        least = 0.0 if np.ptp(held, axis=0).max() > 1e-11 else 1.0
        x, y = (framing(each, margin=0.12, least=least) for each in held.T)
        x, y = at_aspect(x, y, WHOLE_ASPECT)
        axes = Axis(x, shown=False), Axis(y, shown=False)
        return Panel(r"the $\alpha$-chart", *axes, with_mean(at(mean), marks, BELOW), WHOLE_ASPECT)

    @cached_property
    def _rivals(self) -> Rivals:
        return Rivals(self.ensemble, self._pool, self.alpha, self._view)

    def diagram(
        self,
        alpha: float = ARITHMETIC,
        pooled: float = 0,
        heading: float = 20,
        step: float = -0.9,
        model_alpha: float = GEOMETRIC,
        model_weight: float = 0.1,
    ) -> Diagram:
        """A rival Q is a `step` from the mean along a `heading`. The model has its own α and weights."""
        panels, _ = self._averaged(alpha, pooled)
        rival, costs, cost = self._rivals.at(heading, step)
        triangle = replace(panels["triangle"], marks=panels["triangle"].marks | rival)
        model, differ = one_mean(model_alpha, model_weight)
        readouts = {
            "alpha": rf"\num{{{alpha:z.2f}}}",
            "cost": cost,
            "model_alpha": rf"\num{{{model_alpha:z.2f}}}",
            "differ": readout(differ, 1),
        }
        return Diagram(panels | {"triangle": triangle, "costs": costs, "model": model}, readouts)

    def figure(self) -> Diagram:
        panels, mean = self._averaged(self.alpha, 1, close=True)
        chart = replace(panels["chart"], title=rf"the $\alpha$-chart at $\alpha = {written(self.alpha)}$")
        diagram = Diagram(panels | {"chart": chart, "model": three_means()})
        footer = [
            r"$M \propto \mathrm{\Pi}_k\,P_k^{\,w_k}$"
            if self.alpha == GEOMETRIC
            else rf"$M \propto {POWER_MEAN}$, ${POWER}$",
            rf"$\alpha = {written(self.alpha)}$",
            f"$M = {written_point(mean, 3)}$"
            + ("" if self.ensemble.is_whole else " within the three classes"),
        ]
        return diagram.for_print("triangle", "chart", "model", without=["trail", "grid"], footer=footer)

    def caption(self) -> str:
        thin = "on their own geodesics" if self._is_pair else r"on the path that $M$ takes as $\alpha$ varies"
        return (
            r"The first panel shows the $\alpha$-mean $M$ (square) of the members, and their arithmetic, "
            rf"geometric and harmonic means ($\alpha = -1$, $1$ and $3$) {thin}. The other lines from the "
            r"members are $\alpha$-geodesics, which are straight in the second panel. The third has "
            r"the $\alpha$-means of two members of the binomial model, for all weights: only at $\alpha = 1$ "
            "do they stay on it."
        ) + remark((self.means_agree, r"In the first two panels, every $\alpha$ gives the same mean."))


def _chart(alpha: float) -> ToPlane:
    chart = alpha_chart(_FAMILY, alpha)
    return lambda points: chart(points) @ TRIANGLE_CORNERS[1:]


def _geodesics(at: ToPlane, ends: Array, alpha: float) -> Grid:
    def trace(odds: Array, index: Array) -> Array:
        return at(alpha_mean(ends[index.astype(int)], softmax(xy(0, odds)), alpha))

    return Grid(trace, ODDS, np.arange(len(ends), dtype=float))


def _grid(at: ToPlane) -> Grid:
    """Lines on which one probability is fixed, traced by the log-odds of the other two."""

    def trace(odds: Array, level: Array) -> Array:
        chance, outcome = np.divmod(level.astype(int), 3)
        fixed = _GRID_CHANCES[chance, None]
        points = np.hstack([fixed, (1 - fixed) * softmax(xy(0, odds))])
        return at(np.take_along_axis(points, (np.arange(3) - outcome[:, None]) % 3, axis=1))

    return Grid(trace, _GRID_ODDS, np.arange(3.0 * len(_GRID_CHANCES)), role="grid", weight="hair")
