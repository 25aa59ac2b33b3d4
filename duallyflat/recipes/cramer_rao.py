"""Maximum-likelihood estimates from repeated experiments, beside the Cramér–Rao bound."""

import numpy as np

from duallyflat.geometry import Array, Estimates, Experiments
from duallyflat.scenes import moves
from duallyflat.scenes.moves import Move, Script, arrange, beat, draw, formula, hide, sentence, show, sweep
from duallyflat.topics import BadInput, Plot, PlotTopic, choice, family_point, integer, stated

SHARE = 0.95  # of the estimates that the ellipse holds, as N grows
WATCHED = 6  # experiments that the video shows one by one
TICKS = (5, 20, 80, 320, 1280)
EXACT = r"$\mathrm{Cov}\,\m{\hat\eta} = \nabla^2\psi\,/\,N$"
BOUND = r"$\mathrm{Cov} \succeq \fisher{G^{-1}}/N$"
FLAWS = {  # a caption and a speech on small samples, by whether the family is the categorical one
    False: (r"they are biased: their \cross{mean} misses $P$", "The estimate is wrong even on average"),
    True: (r"they can land on the edge, yet the \cross{mean} is unbiased", "An outcome may go unseen"),
}


class CramerRao(PlotTopic):
    """Estimates from repeated samples fill the inverse Fisher ellipse, and shrink with it."""

    video_title = "The Cramér–Rao bound"

    family: str = choice("gaussian", "one with distributions", ("gaussian", "categorical", "gamma", "beta"))
    point: Array = family_point("the true distribution", symbol="P")
    samples: int = integer(20, "how many each experiment draws", (2, 5000), symbol="N")
    experiments: int = integer(400, "how many estimates there are", (20, 1000))
    seed: int = integer(0, "chooses the samples", (0, 9999))

    def setup(self) -> None:
        self.atlas = atlas = Plot(self.family).atlas
        self.point = atlas.point("point", self.point)
        if self.family == "beta" and self.point[1] < 0.3:
            raise BadInput("point: with b under 0.3, many samples round to 1; raise it, or swap a and b")
        self.runs = Experiments(atlas.family, self.point, self.experiments, self.seed)
        self.found = self.runs.estimates(self.samples)
        self.charts = atlas.charts("ordinary", "expectation", "natural")
        self.is_die = self.family == "categorical"
        self.few, self.many = min(5, self.samples), max(320, self.samples)
        self.still = Plot(atlas, self.charts)
        self.still.point(self.point, "$P$", name="P")
        self._add_graph(self.still)

    def _add_graph(self, plot: Plot) -> None:
        """Both axes are logarithmic, so the bound is a straight line."""
        sizes = np.unique(np.clip(5 * 2.0 ** np.arange(-2, 11), self.few, self.many))
        found, x = [self.runs.estimates(size) for size in sizes], np.log2(sizes)
        least, ticks = [each.least_error for each in found], {np.log2(n): f"${n}$" for n in TICKS}
        eta, theta = ([each.error(chart) for each in found] for chart in ("expectation", "natural"))
        plot.axes("error and bound", "$N$", "r.m.s. Fisher length", log=True, ticks=ticks)
        plot.limits("graph", x=(x[0] - 0.3, x[-1] + 0.3), y=(0.7 * min(least + eta), 5 * least[0]))
        plot.graph(x, least, r"$\sqrt{2/N}$", name="graph.bound", role="fisher", side=225)
        plot.graph_point(x, eta, r"$\hat\eta$", name="graph.eta", role="m", small=True, side="above")
        plot.graph(x, theta, r"$\hat\theta$", name="graph.theta", role="e", weight="thin", side=45)

    def _plot(self, found: Estimates, shown: int) -> Plot:
        plot = self.still.copy()
        plot.points(found.points[:shown], name="estimates", role="gap")
        plot.ellipse(self.point, found.radius(SHARE), name="ellipse", fill=False, weight="main", dash="solid")
        return plot

    def draw(self) -> Plot:
        plot, found, home = self._plot(self.found, self.experiments), self.found, self.charts[0]
        for suffix, chart, where in ("", home, "the first chart"), ("_eta", "expectation", "η"):
            bound = self.runs.family.cramer_rao(self.point, self.samples, chart)
            plot.value(f"bound{suffix}", bound, meaning=f"the inverse Fisher matrix over N, in {where}")
            plot.value(f"covariance{suffix}", found.covariance(chart), meaning=f"the estimates', in {where}")
        inside = [found.inside(SHARE, chart) for chart in self.charts]
        plot.value("bias", found.mean - self.point, meaning="the mean estimate less the true point")
        plot.value("inside", inside, meaning="the share of the estimates in the ellipse, in each chart")
        plot.value("on_edge", found.on_edge, "", meaning="how many estimates have a probability of 0")
        plot.value("missing", found.missing, "", meaning="how many experiments have no estimate")
        plot.note(f"{stated(P=self.point)}, ${self.experiments}$ estimates from $N = {self.samples}$")
        names = {"ordinary": self.atlas.symbols, "expectation": r"\eta", "natural": r"\theta"}
        shares = (f"{x:.0%} in ${names[chart]}$" for x, chart in zip(inside, self.charts, strict=True))
        plot.note(f"the {SHARE:.0%} ellipse holds {', '.join(shares)}")
        for text in _lost(found.on_edge, found.missing):
            plot.note(text)
        return plot

    def animate(self, more: float = 0, zoom: float = 0, done: float = 1) -> Plot:
        """N has doubled `more` times, the view suits `zoom` doublings, and some experiments are `done`."""
        size = max(self.few, self.samples * 2**more)
        moving, found = self.runs.estimates(size), self.runs.estimates(round(size))
        plot = self._plot(moving, round(done))
        plot.zoom(self.point, 2 ** (zoom / 2))
        plot.include(self.plot)
        plot.portrait(self.point, "$P$", name="truth", role="ink")
        samples = self.runs.samples(self.samples)[min(round(done), WATCHED) - 1]
        if not np.isnan(fit := self.runs.family.fit_or_nan(samples)).any():
            plot.point(fit, r"$\hat P$", name="fit.point", role="gap", shape="ring")
            plot.portrait(fit, r"$\hat P$", samples=samples, name="fit", role="gap", dash="solid")
        plot.include(self.found.points[:WATCHED])
        plot.point(moving.mean, name="mean", shape="diamond", role="cross")
        plot.graph_point(np.log2(size), moving.least_error, name="graph.now", role="fisher", shape="ring")
        counts = {"n": round(size), "done": round(done), "on_edge": found.on_edge, "missing": found.missing}
        counts |= {f"in_{chart}": round(100 * found.inside(SHARE, chart)) for chart in self.charts}
        for name, count in counts.items():
            plot.value(name, count, "")
        return plot

    def caption(self) -> str:
        return (
            "Each dot is the maximum-likelihood estimate from $N$ samples of $P$. The ellipse is that of the "
            f"inverse Fisher matrix over $N$, scaled to hold {SHARE:.0%} of them as $N$ grows. In $\\eta$ "
            "the estimate is unbiased and its covariance is exactly that bound; elsewhere this holds only "
            r"in the limit. The graph has the root-mean-square error in $\eta$ (markers) and in $\theta$ "
            "(solid, where it is finite), measured by the metric at $P$, beside the bound (dotted)."
            + " Equal estimates share a dot, and one on the edge has no finite logits."
            * self.is_die
        )

    def script(self) -> Script:
        few, usual, many = (np.log2(n / self.samples) for n in (self.few, min(20, self.samples), self.many))
        home, scarce = self.charts[0], self.runs.estimates(self.few)
        lost = _lost(scarce.on_edge and r"\val{on_edge}", scarce.missing and r"\val{missing}")

        def tally(*laws: str, chart: str = "") -> list[Move]:
            """The share inside depends on the chart, so it is left out of a bend."""
            inside = [rf"$\val{{in_{chart}}}$% inside"] if chart else []
            return formula(r"$\qquad$".join([*laws, r"$N = \val{n}$", *inside, *lost]))

        yield beat(
            r"Draw $N$ samples from $P$, and fit an \gap{estimate} to them.",
            arrange("chart", "portrait", widths=(6, 5)),
            show("P", "truth"),
            formula(r"$N = \val{n}$"),
            [sentence(2), draw("fit.samples", seconds=1.5), show("fit", seconds=1)],
            say="Here is a distribution, $P$. Draw some samples from it, and find the likeliest fit to them.",
        )
        yield beat(
            r"Repeat the experiment, and the \gap{estimates} form a cloud.",
            formula(r"$N = \val{n}\qquad$ experiments: $\val{done}$"),
            [show("estimates", seconds=0.1), sweep(3.5, done=WATCHED, linear=True)],
            [sentence(2), *moves.morph(hide("fit"), arrange("chart")), sweep(3, done=self.experiments)],
            say="Other samples give another estimate. Do it again and again, and they form a cloud.",
        )
        yield beat(
            rf"For large $N$, the \fisher{{inverse Fisher ellipse}} holds {SHARE:.0%} of them.",
            [draw("ellipse", seconds=1.5), sentence(2), *tally(chart=home)],
            say="The metric predicts the cloud. For large $N$, this ellipse holds nearly all of it.",
        )
        flaw, told = FLAWS[self.is_die]
        yield beat(
            rf"With few samples, {flaw}.",
            [*tally(chart=home), show("mean"), sweep(3.5, more=few, zoom=few)],
            [sentence(2), moves.focus("mean", "P", "ellipse")],
            say=f"With few samples the prediction is rough. {told}.",
        )
        yield beat(
            r"Four times the samples make the \fisher{ellipse} half as wide.",
            [*tally(chart=home), *moves.morph(hide("mean"), arrange("chart", "graph", widths=(6, 5)))],
            [draw("graph"), sentence(2), sweep(5, more=many)],
            say="Now let each experiment go on drawing. The ellipse shrinks as one over the root of $N$.",
        )
        yield beat(
            r"In $\m{\eta}$, the covariance is exactly the bound, for every $N$.",
            [*tally(EXACT), sweep(1.5, more=usual, zoom=usual)],
            [sweep(2.5, chart=self.charts.index("expectation")), *tally(EXACT, chart="expectation")],
            say="In the expectation parameters the estimate is a plain average, and meets the bound exactly.",
        )
        last = self.charts[-1] if "natural" in self.charts else home  # which is then θ, but for a shift
        yield beat(
            r"In other charts, the cloud fits the \fisher{ellipse} only as $N$ grows.",
            [*tally(), sweep(2.5, chart=self.charts.index(last)), *tally(chart=last)],
            [sentence(2), sweep(4, more=many, zoom=many)],
            say="Another chart bends the cloud. But add samples and zoom in, and the bend fades away.",
        )
        yield beat(
            r"No unbiased estimate scatters less than the \fisher{Fisher metric} allows.",
            [*tally(BOUND), sweep(3, more=0, zoom=0, chart=0), sentence(2), *tally(BOUND, chart=home)],
            say="No unbiased estimate can have a smaller covariance. That is the Cramér–Rao bound.",
        )


def _lost(on_edge: int | str, missing: int | str) -> list[str]:
    counts = {"on the edge": on_edge, "with no estimate": missing}
    return [f"${count}$ {words}" for words, count in counts.items() if count]
