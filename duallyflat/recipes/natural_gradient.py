"""Plain, natural and mirror descent on one loss, in each of a family's charts."""

from typing import Any

import numpy as np

from duallyflat import topics
from duallyflat.geometry import Array, Descent, KLLoss, loss_of, stable_rate
from duallyflat.scenes import moves
from duallyflat.scenes.moves import Script, arrange, beat, draw, formula, hide, jump, sentence, show, sweep
from duallyflat.topics import BadInput, FamilyTopic, Plot, PlotTopic, family_point, integer, number, stated

EXAMPLES: dict[str, Any] = {  # a start, a target, a rate and steps at which the routes part and all descend
    "gaussian": ((-1.2, 1), (0.8, 0.9), 0.05, 100),
    "categorical": ((0.25, 0.1, 0.65), (0.15, 0.75, 0.1), 0.025, 160),
    "gamma": ((0.4, 0.4), (1.1, 0.8), 0.1, 60),
    "beta": ((0.5, 0.6), (1.3, 0.8), 0.1, 60),
    "positive-measures": ((0.3, 3), (2.5, 1), 0.1, 60),
}
NAMES = {"ordinary": "ordinary", "natural": "theta", "expectation": "eta"}  # of charts, in marks and values
LOOKS: Any = {"ordinary": ("gap", "dotted"), "theta": ("e", "dash-dot"), "eta": ("m", "dashed")}
NATURAL: Any = {"role": "fisher", "dash": "solid"}


class NaturalGradient(PlotTopic, FamilyTopic):
    """Plain gradient descent depends on the chart, but the natural gradient's flow does not."""

    video_title = "The natural gradient"

    start: Array = family_point("where every descent starts", "x_0")
    target: Array = family_point("where a KL loss is least; with a formula, only a point to mark", "x^*")
    rate: float = number(None, "the learning rate of every method", limits=(1e-9, 2), symbol="r")
    steps: int = integer(None, "how many steps each method takes", limits=(1, 2000))
    loss: str = topics.formula("forward", "a formula in the first chart's x and y", ("forward", "reverse"))

    def setup(self) -> None:
        atlas, family = self.atlas, self.atlas.family
        self.charts = {NAMES[chart]: chart for chart in atlas.charts("ordinary", "natural", "expectation")}
        self.dual = NAMES[atlas.charts("natural")[0]]  # θ, or a chart that only shifts and flips it
        self.symbols = {"ordinary": f"${atlas.symbols}$", "theta": r"$\theta$", "eta": r"$\eta$"}
        ends = family.geodesic(atlas.typical["p"], atlas.typical["q"], [0.25, 0.75], "e")
        start, target, rate, steps = EXAMPLES.get(atlas.key) or (*ends, stable_rate(family, ends), 80)
        self.rate, self.steps = self.rate or rate, self.steps or steps
        self.start = x = atlas.point("start", start if self.start is None else self.start)
        goal = atlas.point("target", target if self.target is None else self.target)
        with topics.blame("loss"):
            self.f = f = loss_of(family, self.loss, goal, atlas.home.key, self.constants_for(self.loss))
        self.plain, self.natural = self._descend("plain"), self._descend("natural")
        self.flow = f.flow(x, self.rate * self.steps)
        if isinstance(f, KLLoss):
            self.target, self.L = goal, atlas.divergence(*(("x^*", "x") if f.kind == "m" else ("x", "x^*")))
        else:
            goal, self.L = self.flow(self.flow.duration), f.latex(*atlas.coordinates[-2:])
        vectors = -np.array([*(f.plain_gradient(x, c) for c in self.charts.values()), f.natural_gradient(x)])
        if not (lengths := family.norm(x, vectors))[-1] > 1e-7:
            raise BadInput("start: the loss is level there, so nothing would move; start elsewhere")
        self.units, self.slope = vectors / lengths[:, None], lengths[-1]
        self.radius = atlas.clearance(x, min(0.25, 0.2 * float(family.jeffreys(x, goal)) ** 0.5), 1)
        self.still = self._still()

    def _descend(self, method: str, stride: float = 1) -> dict[str, Descent]:
        rate, steps = stride * self.rate, min(self.steps, int(np.ceil(self.steps / stride)))
        return {name: self.f.descend(self.start, rate, steps, method, c) for name, c in self.charts.items()}

    def _still(self) -> Plot:
        plot, flow, span = Plot(self.atlas, [*self.charts.values()]), self.flow, np.log1p(self.flow.duration)
        if "ordinary" in self.charts:
            plot.limits("ordinary", stretch=True)
        plot.contours(self.f, name="contours", role="grid")
        plot.point(self.start, "$x_0$", name="ends.start")
        if self.target is not None:
            plot.point(self.target, "$x^*$", name="ends.target", shape="square")
        plot.curve(lambda u: flow(np.expm1(u * span)), "natural", name="flow", **NATURAL)
        for method, runs in ("plain", self.plain), ("natural", self.natural):
            for name, run in runs.items():
                words = f"{method} descent in {self.symbols[name]}"
                plot.value(f"{method}_{name}", run.points, "", meaning=f"the iterates of {words}")
                plot.value(f"{method}_{name}_loss", run.losses[-1], "", meaning=f"the last loss of {words}")
                if run.trouble:
                    plot.note(f"{words} {run.trouble}")
        plot.value("mirror", self.natural[self.dual].points, "", meaning="the iterates of mirror descent")
        plot.value("mirror_loss", self.natural[self.dual].losses[-1], "", meaning="its last loss")
        if flow.ending != "finished":
            plot.note("the flow " + ("leaves the domain" if flow.ending == "left" else "stalls"))
        losses = np.concatenate([run.losses for run in (*self.plain.values(), *self.natural.values())])
        first, least = losses[0], losses.min()
        plot.axes("the loss", "step", "$L$", log=(log := bool(first > 0 and -1e-9 < least / first < 0.1)))
        if log:  # a run that diverges, or falls to rounding error, goes off the panel
            plot.limits("graph", x=(0, self.steps), y=(max(least / 3, first / 1e7), 3 * first))
        return plot

    def animate(
        self, done: float = 3, end: float = 1, size: float = 1, turn: float = 0, pace: float = 0
    ) -> Plot:
        """So many plain runs are `done`. All stop at the share `end`. Natural steps grow by exp(`pace`)."""
        plot, x, radius = self.still.copy(), self.start, size * self.radius
        natural = self._descend("natural", np.exp(pace)) if pace else self.natural
        plot.ellipse(x, radius, name="ellipse")
        for index, (name, run) in enumerate(self.plain.items()):
            (role, dash), share = LOOKS[name], min(max(done - index, 0), end)
            label = f"plain in {self.symbols[name]}" * (share == 1)
            look: Any = {"until": self.steps * share**2, "role": role, "dash": dash}
            plot.path(run.points, label, name=f"plain.{name}", dots=self.steps <= 30, **look)
            plot.graph(run.losses, None, label, name=f"plain.{name}.loss", **look)
            vector = (1 - turn) * self.units[index] + turn * self.units[-1]
            plot.arrow(x, vector, length=radius, name=f"gradient.{name}", role=role, dash="solid")
            label, look = "natural" * (index == 0 and end == 1), NATURAL | {"until": self.steps * end**2}
            plot.graph(natural[name].losses, None, label, name=f"natural.{name}.loss", **look)
            label, dots = "mirror" * (name == self.dual and turn == 1 and pace != 0), None if pace else False
            plot.path(natural[name].points, label, name=f"natural.{name}", dots=dots, weight="thin", **look)
            for method, each, gone in ("plain", run, share), ("natural", natural[name], end):
                if each.trouble and gone == 1:
                    plot.point(each.points[-1], name=f"{method}.{name}.end", shape="ring", crop=True)
        plot.arrow(x, self.units[-1], length=radius, name="steepest", **NATURAL)
        return plot

    def _result(self) -> str:
        home, best = next(iter(self.charts)), min(self.plain, key=lambda name: self.plain[name].losses[-1])
        return rf"last loss: natural $\val{{natural_{home}_loss}}$, best plain $\val{{plain_{best}_loss}}$"

    def draw(self) -> Plot:
        flat = "natural" if self.loss == "reverse" else "expectation"  # it straightens the flow
        plot = self.animate().copy(self.atlas.charts("ordinary", flat, "natural", "expectation")[:2])
        plot.label_curves(next(iter(plot.charts)))
        points = stated(**{"x_0": self.start} | ({} if self.target is None else {"x^*": self.target}))
        constants = topics.stated_constants(self.constants_for(self.loss))
        plot.notes[:0] = f"$L = {self.L}$", *constants, points, f"rate ${self.rate:g}$", self._result()
        return plot

    def caption(self) -> str:
        return (
            "Each broken line is plain descent on the loss $L$ (contours) in one chart. The Fisher ellipse "
            "turns their directions (arrows) into one, that of the natural gradient. As its steps shrink, in "
            r"any chart (thin lines), they tend to one flow (solid). Those in $\theta$ are mirror descent."
        )

    def script(self) -> Script:
        eta, dual = map([*self.charts].index, ("eta", self.dual))
        long = np.log(min(0.5, 0.6 / self.slope) / self.rate)  # the pace at which single steps stand out
        yield beat(
            "We start at $x_0$, and want to lower a loss.",
            [jump(done=0), *arrange("chart"), show("contours", "ends.target")],
            [*formula(f"$L = {self.L}$"), sentence(2), show("ends")],
            say="Here are the contours of a loss. We start at $x_0$, and go downhill.",
        )
        for index, (name, run) in enumerate(self.plain.items()):
            way = "the same" if np.allclose(self.units[index], self.units[0], 1e-3, 0) else "another"
            told = run.trouble or (f"sets off {way} way" if index else "steps against the gradient")
            role, own = LOOKS[name][0], (f"gradient.{name}", f"plain.{name}")
            x = rf"\{role}{{{self.symbols[name].strip('$')}}}"
            yield beat(
                rf"In {self.symbols[name]}, \{role}{{plain descent}} {told}.",
                formula(rf"${x} \leftarrow {x} - r\,\partial L/\partial {x}$"),
                arrange("chart", "graph", widths=(3, 2)),
                [sweep(1.6, chart=index), moves.focus(*own, "contours", "ends")] if index else [],
                [show(*own), sweep(2.5, linear=True, done=index + 1)],
                say=f"In {'the next' if index else 'this'} chart, plain descent {told}.",
            )
        yield beat(
            r"The \fisher{Fisher ellipse} turns every gradient into one direction.",
            moves.morph(show("plain", opacity=0.2), arrange("chart"), seconds=1.2),
            [sweep(2, chart=0, size=1.5), draw("ellipse"), sentence(2)],
            [*formula(r"$\fisher{\tilde\nabla L} = G^{-1}\nabla L$"), sweep(2.5, turn=1), show("steepest")],
            say="All steps to this ellipse have one Fisher length. The natural gradient finds the steepest.",
        )
        yield beat(
            r"In any chart, shorter \fisher{natural steps} approach one curve.",
            formula(r"$x \leftarrow x - r\,\fisher{\tilde\nabla L}$"),
            [hide("gradient"), sweep(0.6, size=1), jump(turn=0, pace=long), draw("natural", seconds=1.5)],
            [moves.hold(0.5), sentence(2), sweep(3, pace=min(0, long - 2)), draw("flow")],
            say="Take natural steps in each chart. As they shrink, the routes merge into one flow.",
        )
        yield beat(
            r"Mirror descent takes the gradient in \m{$\eta$}, and steps in \e{$\theta$}.",
            formula(r"$\e{\theta} \leftarrow \e{\theta} - r\,\partial L/\partial\m{\eta}$"),
            [hide("natural", "steepest"), sweep(2, chart=eta), jump(pace=long), draw("gradient.eta")],
            [sweep(2, chart=dual, turn=1), sentence(2), draw(f"natural.{self.dual}", seconds=1.5)],
            say="Mirror descent carries the gradient to the dual chart. There it is a natural step.",
        )
        yield beat(
            r"Plain descent needs a chart. The \fisher{natural flow} does not.",
            [hide("natural", "gradient"), sweep(1.5, chart=0, end=0)],
            moves.morph(jump(pace=0), arrange("chart", "graph", widths=(3, 2)), show("plain", "natural")),
            [sentence(2), sweep(3.5, end=1), *formula([self._result(), *self.still.notes][-1])],
            say="Plain descent needs coordinates. The natural flow needs only the loss and the metric.",
        )
