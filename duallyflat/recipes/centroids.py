"""Four ways to average some points of a family."""

from copy import deepcopy
from typing import Any

import numpy as np

from duallyflat.geometry import Array
from duallyflat.scenes import moves
from duallyflat.scenes.moves import Script, arrange, beat, draw, formula, sentence, show, sweep, trailing
from duallyflat.topics import BadInput, DataTopic, Plot, PlotTopic, number, written_point

SIDES = {"m": ("expectation", r"\eta"), "e": ("natural", r"\theta")}  # the chart of each plain average
LOOKS: dict[str, tuple[str, Any, Any]] = {  # each kind's label, role and shape
    "m": ("m", "m", "square"),
    "e": ("e", "e", "circle"),
    "jeffreys": ("Jeffreys", "gap", "triangle"),
    "fisher-rao": ("Fisher–Rao", "fisher", "diamond"),
}
SAMPLES = {  # the four centroids part only when the points are far apart
    "gaussian": [(-2.8, 1), (-1.3, 1.5), (2.3, 1), (2.6, 1.7)],
    "categorical": [(0.87, 0.01, 0.12), (0.52, 0.02, 0.46), (0.01, 0.61, 0.38), (0.02, 0.84, 0.14)],
    "gamma": [(2, 4), (5, 6), (4, 1), (7, 2)],
    "beta": [(1.5, 6), (3, 8), (5, 1), (8, 3)],
    "positive-measures": [(0.1, 4), (1, 6), (6, 0.1), (7, 2)],
}


class Centroids(DataTopic, PlotTopic):
    """Averaging the expectation parameters gives one centroid, and averaging the natural ones another."""

    video_title = "Four centroids"

    radius: float = number(None, "the divergence within a ball about each of the m- and e-centroids", (0, 10))

    def sample(self, atlas: Any) -> Any:
        return SAMPLES.get(atlas.key) or atlas.around([(-1.5, -0.6), (-0.9, 0.9), (0.3, -1.5), (1.5, 0.6)])

    def setup(self) -> None:
        data, family, points, weights = self.data, self.data.family, self.data.points, self.data.weights
        self.charts, self.filmed = self.atlas.charts("ordinary", "expectation", "natural"), data.rows(2000)
        self.orders = {"m": self.atlas.divergence("x", "c"), "e": self.atlas.divergence("c", "x")}
        groups = data.groups
        if groups.max() >= 30 or not np.bincount(groups, weights).all():
            raise BadInput("by: there may be up to 30 classes, and each needs some weight above 0")
        most = max(64, 256 // int(groups.max() + 1))  # geodesics to solve for each class
        self.is_rough = bool(family.solves_geodesics and np.bincount(groups).max() > most)
        self.found = found = {k: family.centroids(points, groups, weights, k, most=most) for k in LOOKS}
        self.has = {kind: ~np.isnan(data.shown(found[kind])[:, 0]) for kind in LOOKS}
        # One class has its centroids named: that in which they are farthest apart.
        gaps = np.nan_to_num(family.kl(found["m"], found["e"]))
        self.named = int(np.lexsort(np.array([gaps, *self.has.values()]))[-1])
        if self.radius is None:
            spread = np.nansum(weights * family.kl(points, found["m"][groups]))
            self.radius = float(f"{min(0.04 * spread, 1):.1g}") * bool(spread > 1e-12)
        self.has_balls = bool(self.radius and data.is_faithful and family.contains(found["m"]).any())
        is_inside = family.contains(np.vstack([points, found["m"], found["e"]])).all()
        self.has_spokes = bool(len(points) <= 8 and data.is_faithful and is_inside)
        self.has_densities = self.has_spokes and self.atlas.key in ("gaussian", "gamma", "beta")
        lost = " or ".join(LOOKS[kind][0] for kind in LOOKS if not self.has[kind].all())
        cause = "exact zeros leave" if family.on_edge(points).any() else "the search finds"
        self.missing = lost and f"{cause} no {lost} centroid" + " for some or all classes" * bool(
            groups.any()
        )

    def _plot(self, points: Array, labels: Any, found: dict[str, Array], size: float = 1) -> Plot:
        plot = Plot(self.atlas, self.charts)
        look: Any = {"role": "ink" if len(points) <= 30 else "muted"} if labels is None else {"by": labels}
        plot.points(points, name="points", **look)
        for kind, (label, role, shape) in LOOKS.items():
            text = "FR" if kind == "fisher-rao" else label  # it lies among the others, with little room
            for row, at in enumerate(self.data.shown(found[kind])):
                if not np.isnan(at).any():
                    plot.point(at, text * (row == self.named), name=f"{kind}.{row}", role=role, shape=shape)
                if self.has_balls and kind in ("m", "e") and plot.family.contains(at):
                    plot.ball(at, size**2 * self.radius, kind, name=f"ball.{kind}.{row}", crop=True)
        return plot

    def _add_spokes(self, plot: Plot, kind: str, **options: Any) -> None:
        for row, x in enumerate(self.data.points if self.has_spokes and kind in SIDES else ()):
            centre = self.found[kind][self.data.groups[row]]
            plot.geodesic(x, centre, kind, name=f"spokes.{kind}.{row}", weight="hair", **options)

    def draw(self) -> Plot:
        plot, data = self._plot(*self.data.cloud(), self.found), self.data
        for kind, (chart, _) in SIDES.items():
            self._add_spokes(plot, kind, only=self.atlas.charts(chart)[0])
        for kind, found in self.found.items():
            meaning = f"the {LOOKS[kind][0]} centroid; with `by`, a row for each class in sorted order"
            meaning += "; approximate for so many points" * (self.is_rough and kind == "fisher-rao")
            value = found[0] if data.labels is None else found
            plot.value(kind.replace("-", "_"), value, meaning=meaning, gaps=True)
            if kind in SIDES and found.size <= 3 and self.has[kind].all():
                plot.note(rf"\{kind}{{{kind} at ${written_point(found[0], 3)}$}}")
        balls = f"balls of radius ${self.radius:g}$" * self.has_balls
        for note in filter(
            None, [balls, self.missing, "Fisher–Rao is approximate" * self.is_rough, *data.notes]
        ):
            plot.note(note)
        return plot

    def animate(self, to_m: float = 0, to_e: float = 0, closer: float = 0, size: float = 1) -> Plot:
        """The points go `to_m` or `to_e` of the way to that centroid, and the balls have this `size`.

        `closer` is as `to_e`, but Jeffreys' centroid follows too.
        """
        data, family, rows, found = self.data, self.data.family, self.filmed, deepcopy(self.found)
        points, groups, weights = data.points[rows], data.groups[rows], data.weights[rows] + 1e-300
        if (to_e := to_e or closer) or to_m:
            kind, other = ("e", "m") if to_e else ("m", "e")
            points = family.geodesic(points, found[kind][groups], to_e or to_m, kind)
            for each in (other, "jeffreys") if closer else (other,):
                found[each][np.unique(groups)] = family.centroids(points, groups, weights, each)
        plot = self._plot(data.shown(points), data.cloud(len(points))[1], found, size)
        for row, x in enumerate(points if self.has_densities else ()):
            plot.portrait(x, name=f"points.portrait.{row}", role="muted", weight="hair", dash="solid")
        for kind, (label, role, _) in LOOKS.items():
            self._add_spokes(plot, kind)
            if self.atlas.has_distributions and self.has[kind].all():
                plot.portrait(data.shown(found[kind][self.named]), label, name=f"{kind}.portrait", role=role)
        return plot

    def caption(self) -> str:
        m, e, each = *self.orders.values(), " of each class" * bool(self.data.groups.any())
        return (
            f"Over the points $x${each}, the m-centroid $c$ (square) has the least mean ${m}$, and the "
            f"e-centroid (circle) the least mean ${e}$. Jeffreys' (triangle) has the least sum of the two, "
            "and Fisher–Rao's (FR, diamond) the least mean squared distance."
            + " Thin lines are m- and e-geodesics, each in the chart where it is straight." * self.has_spokes
            + " Each shaded ball bounds the divergence that its centroid minimises." * self.has_balls
            + " Fisher–Rao's is approximate, since neighbouring points were merged for it." * self.is_rough
            + self.data.remarks
        )

    def script(self) -> Script:
        atlas, orders, shown, count = self.atlas, self.orders, len(self.filmed), len(self.data.points)
        moving = [kind for kind in SIDES if self.data.family.contains(self.found[kind]).all()]
        wide = arrange("chart", "portrait", widths=(6, 5)) if atlas.has_distributions else arrange("chart")
        yield beat(
            f"What is the average of {'each class' if self.data.groups.any() else 'these points'}?"
            + f" We draw {shown} of {count}." * (shown < count),
            wide if self.has_densities else arrange("chart"),
            show("points"),
            say=f"Each point is {atlas.spoken_noun}. We want one point that stands for many.",
        )
        for kind in (kind for kind in SIDES if self.has[kind].any()):
            (chart, symbol), spokes = SIDES[kind], [f"spokes.{kind}"] * self.has_spokes
            there, back = (sweep(2.3, linear=False, **{f"to_{kind}": t}) for t in (0.97, 0))
            yield beat(
                rf"The plain average in $\{kind}{{{symbol}}}$ is the \{kind}{{{kind}-centroid}}.",
                formula(rf"$c$ minimises the mean of $\{kind}{{{orders[kind]}}}$"),
                [sweep(2.5, chart=self.charts.index(atlas.charts(chart)[0])), draw(*spokes)],
                [there, sentence(2), show(kind), back] if kind in moving else [sentence(2), show(kind)],
                moves.hide(*spokes),
                say=f"Take the plain average of the {chart} parameters. That is the {kind}-centroid.",
            )
        if self.missing:
            yield beat(f"Here {self.missing}.", sweep(2, chart=0), say=f"Here {self.missing}.")
        elif len(moving) == 2:
            yield beat(
                "The two agree for close points, and can part as those spread.",
                formula(rf"$\m{{{orders['m']}}} \approx \e{{{orders['e']}}}$ when $x$ is near $c$"),
                [sweep(2.5, chart=0), *wide, sentence(2), trailing(sweep(3, to_e=0.9), "m")],
                [sentence(3), trailing(sweep(3, to_e=0), "m")],
                say="Now compare the two centroids. Draw the points together, and they agree. "
                "Spread the points, and they can part.",
            )
        if self.has_balls:
            yield beat(
                "Each order of the divergence has its own kind of ball.",
                moves.jump(size=0.05),
                formula(rf"$\m{{{orders['m']} \leq r}} \qquad \e{{{orders['e']} \leq r}}$"),
                [show("ball", seconds=0.2), sweep(2.5, size=3), sweep(2, size=1)],
                say="The points within some divergence of a centroid form a ball, one for each order.",
            )
        both, squared = (" + ".join(orders.values()), "both orders"), ("d(x, c)^2", "squared distances")
        for kind, (loss, words) in ("jeffreys", both), ("fisher-rao", squared):
            label, role, _ = LOOKS[kind]
            follows = kind == "jeffreys" and len(moving) == 2 and not self.missing
            if self.has[kind].any():
                yield beat(
                    rf"The \{role}{{{label} centroid}} has the least sum of {words}.",
                    formula(rf"$c$ minimises the mean of $\{role}{{{loss}}}$"),
                    [
                        moves.hide(*["points.portrait"] * self.has_densities),
                        show(kind, seconds=1),
                        sentence(2),
                    ],
                    [moves.focus(kind, "points", *SIDES), sweep(2, closer=0.6), sweep(2, closer=0)]
                    if follows
                    else (),
                    say=f"The {label} centroid is symmetric. It has the least sum of {words}.",
                )
