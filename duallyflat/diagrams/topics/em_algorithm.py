"""The em algorithm for a coin that is tossed twice, as projections in the triangle."""

from functools import cached_property

import numpy as np

from duallyflat.diagrams.atlases import atlas_of
from duallyflat.diagrams.components import views
from duallyflat.diagrams.components.feet import ROUNDING, coincide
from duallyflat.diagrams.components.graphs import along
from duallyflat.diagrams.components.paths import KINDS
from duallyflat.diagrams.components.tosses import BINOMIALS, DISPLAY, MODEL, OUTCOMES, arch, up_to
from duallyflat.diagrams.components.views import View
from duallyflat.diagrams.core.diagram import Diagram, Panel
from duallyflat.diagrams.core.formatting import readout, remark, written
from duallyflat.diagrams.core.marks import ABOVE, BELOW, RIGHT, Label, Marks, Point, Polyline
from duallyflat.diagrams.core.parameters import integer, number
from duallyflat.diagrams.core.topic import Report, Topic, memoize
from duallyflat.diagrams.plot import Plot
from duallyflat.geometry import Array, em
from duallyflat.geometry.coins import TOSSES, Observed, heads

# What a scene tries besides the given values: data that miss the model, data that cross it, and two starts.
MISSING, CROSSING, STARTS = 0.65, 0.25, (0.42, 0.58)

_ATLAS = atlas_of(TOSSES)
_CHANCES = (1e-6, 1 - 1e-6)
_KL = r"\mathrm{KL}[P:R]"


class EmRun:
    """The algorithm in continuous time. Half-step k, from time k to k + 1, slides one point to its foot."""

    def __init__(self, start: float, observed: float, steps: int) -> None:
        self.data = Observed(observed)
        self.history = em(self.data, BINOMIALS, BINOMIALS(start), steps)
        # P is undefined before the first e-step, so it is drawn starting beside its foot.
        share = start**2 / (start**2 + (1 - start) ** 2)
        self._points = np.vstack([self.data(share + np.copysign(0.22, 0.5 - share)), self.history.points])

    def pair(self, time: Array) -> tuple[Array, Array]:
        """P and R. The geodesics that they slide on are the data and the model themselves."""
        step, last = np.floor(time / 2).astype(int), len(self._points) - 2
        old, new = 2 * step, np.minimum(2 * step + 2, last)
        p = TOSSES.geodesic(self._points[old], self._points[new], np.clip(time - old, 0, 1), "m")
        r = TOSSES.geodesic(self._points[old + 1], self._points[new + 1], np.clip(time - old - 1, 0, 1), "e")
        return p, r

    @memoize
    def legs(self, view: View, done: int) -> Marks:
        """The half-steps that are `done`. Each keeps a ratio or a mean fixed, so it is straight here."""
        plot, points = Plot(_ATLAS), self.history.points[: done + 1]
        spots = view.at(points)
        ends = np.stack([spots[:-1], spots[1:]], axis=1)
        marks: Marks = {"trail": Point(spots, small=True)}
        for index, kind in enumerate(KINDS[:done]):
            start, foot = points[index : index + 2]
            # Each corner opens away from the legs that follow it.
            tangent = self.data.tangent(foot) if kind == "e" else BINOMIALS.tangent(foot)
            tangent *= np.copysign(1, heads(points[0]) - heads(self._points[-1]))
            toward = TOSSES.velocity(foot, start, kind)
            if not coincide(TOSSES, start, foot):
                plot.right_angle(foot, toward, tangent, name=f"trail.{kind}.corner")
            marks[f"trail.{kind}"] = Polyline(ends[index::2], role=kind)
            # Later legs crowd the first m-step, so its name goes under its foot.
            anchors = ends[index, 1] if index else along(*ends[index])[:3]
            marks[f"trail.names.{kind}"] = Label(f"{kind}-step", anchors, kind, BELOW if index else RIGHT)
        return marks | plot.marks(view)

    def divergence(self, rounds: Array) -> Array:
        return TOSSES.kl(*self.pair(2 * rounds))

    @memoize
    def fall(self, start: int, now: float, label: str = "") -> Plot:
        """The divergence between two times, with a dot after each half-step."""
        plot, done = Plot(_ATLAS), self.history.divergences[: int(now)]
        plot.graph_point(np.arange(1, len(done) + 1) / 2, done, label, name="fall", small=True, side=ABOVE)
        for index, kind in enumerate(KINDS):
            if spans := [(k / 2, (k + 1) / 2) for k in np.arange(index, now, 2) if k >= start]:
                plot.graph_curve(self.divergence, over=spans, until=now / 2, name=f"fall.{kind}", role=kind)
        return plot


def _ringed(p: Array, r: Array) -> Plot:
    plot = Plot(_ATLAS)
    plot.point(p, "$P$", name="P", shape="ring", side=ABOVE)
    plot.point(r, "$R$", name="R", shape="ring", side=BELOW)
    return plot


class EmAlgorithm(Topic):
    video_title = "The em algorithm"
    start: float = number(0.2, "the first guess at u, the coin's chance of heads", limits=_CHANCES)
    steps: int = integer(6, "rounds of an e-step and an m-step", limits=(1, 50))
    observed: float = number(
        0.6, "the data: the share of pairs of tosses that came out different", limits=_CHANCES, symbol="p_1"
    )

    def setup(self) -> None:
        history = self._run(self.start, self.observed).history
        self.rests = coincide(TOSSES, history.points[0], history.points[2])
        """Whether the first round leaves R where it was, as every later one then does."""
        self._fits = coincide(TOSSES, *history.points[:2])

    def report(self) -> Report:
        history = self._run(self.start, self.observed).history
        return {
            "divergences": (history.divergences, "KL[P:R] after each e-step and each m-step"),
            "estimates": (heads(history.points[::2]), "u at the start and after each round"),
            "on_data": (history.points[1::2], "P after each e-step"),
            "on_model": (history.points[::2], "R at the start and after each m-step"),
        }

    @memoize
    def _run(self, start: float, observed: float) -> EmRun:
        return EmRun(start, observed, self.steps)

    @cached_property
    def _views(self) -> tuple[View, View]:
        run = self._run(self.start, self.observed)
        near = Plot(_ATLAS).view(DISPLAY, run.history.points, *run.pair(np.zeros(())), margin=0.22)
        return up_to(max(self.observed, MISSING)), near

    @memoize
    def _sets(self, view: View, observed: float) -> Marks:
        plot = Plot(_ATLAS)
        plot.path(Observed(observed)([0, 1]), "data", name="data", role="muted", dots=False, side=ABOVE)
        return arch(view, "model", view.x) | plot.marks(view)

    @cached_property
    def _tallest(self) -> float:
        tried = [(self.start, each) for each in (self.observed, MISSING, CROSSING)] + [(STARTS[0], CROSSING)]
        return max(float(self._run(*each).divergence(np.zeros(()))) for each in tried)

    def _fall(self, tallest: float, *plots: Plot) -> Panel:
        axes = Plot(_ATLAS)
        axes.axes(f"the divergence ${_KL}$", "steps", counts=True)
        axes.limits("graph", x=(0, 1.06 * self.steps), y=(-0.04 * tallest, 1.12 * tallest))
        return axes.graph_panel(*plots)

    def diagram(self, time: float, start: float, observed: float, zoom: float, wander: float) -> Diagram:
        """`time` counts half-steps. Before the first, P can `wander` along the data."""
        run, view = self._run(start, observed), views.zoom(self._views, zoom)
        p, r = run.pair(np.asarray(time))
        if wander:
            p = TOSSES.geodesic(p, run.data(float(start < 0.5)), wander, "m")
        height = TOSSES.kl(p, r)
        plot = _ringed(p, r)
        plot.point(p, name="P.dot", small=True)
        plot.point(r, name="R.dot", small=True)
        if time % 1 or not time:
            plot.geodesic(r, p, KINDS[int(time) % 2], name="tether")
        plot.graph_point(time / 2, height, name="fall.now", shape="ring")
        chart = view.panel(run.legs(view, int(time)) | plot.marks(view) | self._sets(view, observed))
        panels = {"chart": chart, "fall": self._fall(self._tallest, run.fall(0, time), plot)}
        shares = {"u": readout(heads(r), 1), "observed": readout(observed, 1)}
        return Diagram(panels, shares | {"kl": readout(height, self._tallest)})

    def figure(self) -> Diagram:
        run, end = self._run(self.start, self.observed), 2 * self.steps
        points, divergences = run.history.points, run.history.divergences
        view, plot = Plot(_ATLAS).view(DISPLAY, points, margin=0.22), _ringed(*points[-2:])
        plot.point(points[0], "start", name="start", shape="square")
        first, last = np.where(divergences > ROUNDING, divergences, 0)[[0, -1]]
        panels = {
            "chart": view.panel(plot.marks(view) | run.legs(view, end) | self._sets(view, self.observed)),
            "fall": self._fall(first or 1, run.fall(1, end, f"${readout(last)}$")),
        }
        footer = [OUTCOMES, f"model: ${MODEL}$", f"data: $p_1 = {written(self.observed)}$"]
        return Diagram(panels).for_print("chart", "fall", footer=footer)

    def caption(self) -> str:
        return (
            "A coin is tossed twice, and the data say only how often the tosses differ. In the first panel, "
            "each e-step (solid) projects $R$ onto the data to give $P$, and each m-step (dashed) projects "
            f"$P$ back onto the model; rings mark the last pair. The second shows ${_KL}$ as each point "
            "slides to its foot, with a dot after every half-step."
        ) + remark(
            (self._fits, "Here the start already fits the data, so nothing moves."),
            (self.rests, "Here each point is already the other's foot, so the divergence stays level."),
        )
