"""The α-mean of some distributions, in the triangle and in the α-chart."""

from collections.abc import Callable
from dataclasses import replace
from functools import cached_property
from itertools import combinations
from typing import Any, cast

import numpy as np

from duallyflat.diagrams.atlases.categorical import TRIANGLE_CORNERS, CategoricalAtlas
from duallyflat.diagrams.components.paths import ODDS
from duallyflat.diagrams.components.portraits import Member, Portrait
from duallyflat.diagrams.components.views import WHOLE_ASPECT, ChartDisplay, View, frame
from duallyflat.diagrams.core.diagram import Axis, Diagram, Panel, at_aspect, framing
from duallyflat.diagrams.core.formatting import agree, readout, remark, written, written_point
from duallyflat.diagrams.core.marks import BELOW, Curve, Grid, Marks, Polyline, even_knots, xy
from duallyflat.diagrams.core.parameters import number, table
from duallyflat.diagrams.core.topic import Report, Topic, memoize
from duallyflat.diagrams.tables.topic import options_of, table_options
from duallyflat.diagrams.topics.alpha_mean.binomial_means import one_mean, three_means
from duallyflat.diagrams.topics.alpha_mean.crowds import MOST_FILMED, Crowd, spoke_ends
from duallyflat.diagrams.topics.alpha_mean.ensembles import (
    ARITHMETIC,
    GEOMETRIC,
    HARMONIC,
    LANDMARKS,
    Members,
    landmark,
    with_mean,
)
from duallyflat.diagrams.topics.alpha_mean.rivals import Rivals
from duallyflat.errors import BadInput, blame
from duallyflat.geometry import Array, Chart, alpha_chart, alpha_geodesic, alpha_mean
from duallyflat.geometry.families.alpha import AlphaMeans, AlphaPool
from duallyflat.geometry.numerics.stable import softmax

POWER_MEAN, POWER = r"(\mathrm{\Sigma}_k\,w_k P_k^{\,s})^{1/s}", r"s = (1 - \alpha)/2"

ToPlane = Callable[[Array], Array]  # from distributions to a panel's coordinates

_MEMBERS = ((0.9, 0.02, 0.08), (0.02, 0.84, 0.14))
_RIM = 0.003 + 0.991 * np.vstack([np.eye(3), (1 - np.eye(3)) / 2])  # near the corners and the sides
_GRID_CHANCES = np.array([0.2, 0.4, 0.6, 0.8])
_GRID_ODDS = np.array([-30, -12, -7, -4, -2, 0, 2, 4, 7, 12, 30.0])
_BELOW_GEOMETRIC = 0.7  # how far α is swept if a member has a probability of 0
_RAREST = 1e-50  # a member with a rarer class is given no room of its own


class AlphaMean(Topic):
    video_title = r"The $\alpha$-mean"
    members: Any = table(
        _MEMBERS,
        'distributions on 3 or more classes: a CSV, TSV or .npy file, or as in "0.8,0.1,0.1; 0.1,0.3,0.6"',
        components=lambda topic: [f"p_{index}" for index in range(topic.ensemble.family.size)],
        total=1,
    )
    weights, by, columns, classes = table_options("cat, dog, fox")
    alpha: float = number(0.0, "-1 is arithmetic, 1 geometric and 3 harmonic", limits=(-10, 10))

    def setup(self) -> None:
        alpha = self.alpha
        self.ensemble = ensemble = Members(self.members, **options_of(self))
        if ensemble.is_stated_in_full:
            self.members = ensemble.points
            self.weights = np.ones(len(ensemble.points)) if self.weights is None else self.weights
        with blame("alpha"):
            self._pool = AlphaPool(ensemble.points, ensemble.weights, alpha)
        if not self._pool.mean[ensemble.drawn].any():
            raise BadInput("classes: at this alpha the mean gives these three no probability; choose others")
        self._means = AlphaMeans(ensemble.points[:, ensemble.drawn], ensemble.weights)
        self._crowd, self._spokes = Crowd(ensemble), spoke_ends(ensemble)
        self._members = self._crowd.points
        self._is_pair = len(ensemble.points) == len(self._members) == 2

        self.has_zeros = not ensemble.points[:, ensemble.drawn].all()
        self.landmarks = {ARITHMETIC: LANDMARKS[ARITHMETIC]} if self.has_zeros else LANDMARKS
        self.has_chart = self._is_charted(alpha)
        self.highest = max(_BELOW_GEOMETRIC if self.has_zeros else HARMONIC, alpha * self.has_chart)
        self._alphas = even_knots(min(alpha, ARITHMETIC), self.highest)

        atlas, held = ensemble.atlas, np.vstack([self._members, self._means(self._alphas)])
        if len(ends := self._spokes[self._spokes.min(axis=1) > _RAREST]):
            held = np.vstack([held, atlas.with_room(ends, *ends)])
        display = atlas.closer(atlas.home, held)
        self._view = frame(replace(display, title=ensemble.classes.summary or display.title), held)
        self._bars = cast(Portrait, atlas.portrait(held))

    @property
    def params(self) -> dict[str, Any]:
        return self.ensemble.stated(super().params)

    def report(self) -> Report:
        return {
            "mean": (self._pool.mean, "M, the α-mean of the members"),
            "divergence": (self._pool.least, "the weighted mean of the α-divergences from the members to M"),
            "classes": (self.ensemble.drawn, "the three classes that are drawn, counted from 0"),
        }

    @cached_property
    def filmed(self) -> Crowd:
        return Crowd(self.ensemble, MOST_FILMED)

    def _is_charted(self, alpha: float) -> bool:
        """From α = 1 on, a 0 is infinitely far away, and no geodesic reaches it."""
        return alpha < GEOMETRIC or not self.has_zeros

    def _joined(self, mean: Array) -> Array:
        """The ends of the geodesics to draw: the sides between a few members, or spokes to some of many."""
        if 2 <= len(self._members) <= 3:
            return self._members[np.transpose(np.triu_indices(len(self._members), 1))]
        return np.stack(np.broadcast_arrays(mean, self._spokes), axis=1)

    def _path(self, at: ToPlane, alphas: Array) -> Curve:
        return Curve(lambda alpha: at(self._means(alpha)), alphas, role="gap", weight="thin")

    @cached_property
    def _classics(self) -> Array:
        return self._means(np.array(list(self.landmarks)))

    @property
    def means_agree(self) -> bool:
        return agree(self._means(self._alphas))

    @property
    def geodesics_agree(self) -> bool:
        """A geodesic has one track for all α if two classes keep their ratio from end to end."""
        ends = self._joined(self._classics[0])
        pairs = [*combinations(range(3), 2)]
        return all(any(agree([p[i] * q[j], p[j] * q[i]]) for i, j in pairs) for p, q in ends)

    def _fan(self, at: ToPlane) -> Marks:
        """The geodesics of the three classic means if there is room, or else the path of all the means."""
        if not self._is_pair:
            return {"fan": self._path(at, self._alphas[::3])}
        return {
            f"fan.{name}": replace(
                _geodesics(at, self._members[None], alpha), role=role, weight="thin", dash=dash
            )
            for alpha, (name, role, dash) in self.landmarks.items()
        }

    @cached_property
    def _landmarks(self) -> Marks:
        """The three classic means. Their labels are placed after the triangle's own, and before M's."""
        marks = dict(self._view.panel({}).marks)
        for alpha, mean in zip(self.landmarks, self._classics, strict=True):
            marks |= landmark(alpha, LANDMARKS[alpha][0], self._view.at(mean))
        return marks

    @memoize
    def _still(self, crowd: Crowd) -> Marks:
        at = self._view.at
        return crowd.marks(self._view) | self._fan(at) | {"grid": _grid(at)}

    @memoize
    def _averaged(
        self, alpha: float, pooled: float, in_print: bool = False
    ) -> tuple[dict[str, Panel], Array]:
        """The panels that follow α, and the mean. Until it is fully `pooled`, it favours the first member."""
        view, mean = self._view, self._means(np.asarray(alpha))
        crowd = self._crowd if in_print else self.filmed
        if pooled < 1:
            mean = alpha_geodesic(self._members[0], mean, pooled, alpha)
        ends = self._joined(mean)
        sides = replace(
            _geodesics(view.at, ends, alpha), weight="main" if len(self._members) <= 3 else "thin"
        )
        is_charted = self._is_charted(alpha)
        moving: Marks = {"sides": sides} if is_charted else {}
        moving["trail"] = self._path(view.at, np.linspace(ARITHMETIC, alpha, 9))
        panels = {
            "triangle": view.panel(self._landmarks | with_mean(view.at(mean), self._still(crowd) | moving)),
            "bars": self._bars.panel(
                rf"the mean \gap{{$M$}}{self._within}", {"bars": Member(mean, "gap", "")}
            ),
        }
        if is_charted:
            panels["chart"] = self._own_chart(alpha, mean, ends, sides, crowd, close=in_print)
        return panels, mean

    @property
    def _within(self) -> str:
        return " within the three classes" * self.ensemble.classes.omits

    def _own_chart(
        self, alpha: float, mean: Array, ends: Array, sides: Grid, crowd: Crowd, close: bool
    ) -> Panel:
        """The α-chart, which keeps the members in view. With `close`, it zooms in if they are crowded."""
        at = _chart(alpha)
        spots, marks = at(crowd.points), self._fan(at)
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
        view = View(ChartDisplay("alpha", cast(Chart, at), r"the $\alpha$-chart"), x, y, WHOLE_ASPECT)
        marks = with_mean(at(mean), crowd.marks(view, labelled=False) | marks, BELOW)
        return Panel(view.display.title, Axis(x, shown=False), Axis(y, shown=False), marks, WHOLE_ASPECT)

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
        panels, mean = self._averaged(self.alpha, 1, in_print=True)
        shown = {"triangle": panels["triangle"]}
        if self.has_chart:
            title = rf"the $\alpha$-chart at $\alpha = {written(self.alpha)}$"
            shown["chart"] = replace(panels["chart"], title=title)
        diagram = Diagram(shown | {"model": three_means()})
        footer = [
            r"$M \propto \mathrm{\Pi}_k\,P_k^{\,w_k}$"
            if self.alpha == GEOMETRIC
            else rf"$M \propto {POWER_MEAN}$, ${POWER}$",
            rf"$\alpha = {written(self.alpha)}$",
            f"$M = {written_point(mean, 3)}${self._within}",
            *self.ensemble.notes,
        ]
        return diagram.for_print(*diagram.panels, without=["trail", "grid"], footer=footer)

    def caption(self) -> str:
        ensemble = self.ensemble
        members = "members" if ensemble.is_stated_in_full else f"{len(ensemble.points)} members"
        means = r"arithmetic, geometric and harmonic means ($\alpha = -1$, $1$ and $3$)"
        thin = "on their own geodesics"
        if self.has_zeros:
            means, thin = r"arithmetic mean ($\alpha = -1$)", "on its own geodesic"
        thin = thin if self._is_pair else r"on the path that $M$ takes as $\alpha$ varies"
        lines = (
            r"The other lines from the members are $\alpha$-geodesics, "
            "which are straight in the second panel."
        )
        zeros = r"Some members have a probability of 0, so the $\alpha$-chart exists only below $\alpha = 1$."
        return (
            rf"The first panel shows the $\alpha$-mean $M$ (square) of the {members}, "
            f"and their {means} {thin}. "
            + (f"{lines} The third" if self.has_chart else "The second")
            + r" has the $\alpha$-means of two members of the binomial model, for all weights: "
            r"only at $\alpha = 1$ do they stay on it."
            + remark(
                (self.has_zeros, zeros),
                (self.means_agree, r"In the first two panels, every $\alpha$ gives the same mean."),
            )
            + ensemble.remarks
        )


def _chart(alpha: float) -> ToPlane:
    chart = alpha_chart(CategoricalAtlas.family, alpha)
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
