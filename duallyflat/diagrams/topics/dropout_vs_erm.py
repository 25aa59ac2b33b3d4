"""Whether dropout beats plain fitting turns on the strength of the signal, for either sign of curvature."""

from dataclasses import replace
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike, NDArray

from duallyflat.diagrams.diagram import Axis, Diagram, Panel, framing
from duallyflat.diagrams.discs import discs
from duallyflat.diagrams.marks import ABOVE, Curve, Label, Marks, Point, Polyline, Shade, between, xy
from duallyflat.diagrams.numbers import brief, readout, written
from duallyflat.diagrams.portraits import Bars, Member
from duallyflat.diagrams.ranges import KEEP, ranged
from duallyflat.diagrams.themes import Role
from duallyflat.diagrams.topic import Topic, reused
from duallyflat.geometry import Array
from duallyflat.geometry.arrays import floats
from duallyflat.geometry.curved import TwoUnits
from duallyflat.geometry.curved.risks import MOST_SAMPLES, Estimator, crossings

ORDER = 80

# A value of κ for each sign of the Gauss curvature at w = 0.
_KAPPAS = {"positive": -0.5, "zero": 0.0, "negative": 1.0}
_ROLES: dict[str, Role] = {"erm": "m", "dropout": "e"}
_NAMES = {"erm": "ERM", "dropout": "dropout"}


def _curvature(kappa: ArrayLike, signal: ArrayLike) -> Array:
    """The Gauss curvature at the truth, less its rounding error, so that a flat model's is 0."""
    return (TwoUnits(kappa).at(xy(signal, signal)).scalar_curvature / 2).round(12) + 0.0


class Contest:
    """Both estimators on one model, and their risks for true weights (t, t) up to t = `strongest`."""

    def __init__(self, kappa: float, samples: int, keep: float, strongest: float) -> None:
        self.kappa, self.model = kappa, TwoUnits(kappa)
        self.estimators = {
            "erm": Estimator(self.model, samples),
            "dropout": Estimator(self.model, samples, keep),
        }
        self.risks = {name: each.risk_curve(strongest) for name, each in self.estimators.items()}
        self.crossings = crossings(*self.risks.values())
        ends = np.array([0, strongest])
        self.dropout_leads = list(self.risks["dropout"](ends) < self.risks["erm"](ends) - 1e-12)
        """With no signal, and with the strongest."""

    @property
    def trades(self) -> bool:
        """Whether dropout wins up to some signal, and loses from there on."""
        return self.dropout_leads == [True, False] and len(self.crossings) == 1


class DropoutVsErm(Topic):
    parameters = {
        "kappa": ranged(-3.0, 3.0, "κ, the bend of the model; two more give the other signs of curvature"),
        "samples": ranged(1, MOST_SAMPLES, "N, the size of the sample"),
        "keep": KEEP,
        "signal": ranged(0.0, 1.5, "t, where the true weights are (t, t)"),
    }

    def __init__(self, kappa: float = 1.0, samples: int = 10, keep: float = 0.5, signal: float = 0.2) -> None:
        self.params = {"kappa": kappa, "samples": samples, "keep": keep, "signal": signal}
        self.kappa, self.samples, self.keep, self.signal = kappa, samples, keep, signal
        self.strongest = max(0.7, 1.1 * signal)
        self._signal_axis = Axis((0, 1.03 * self.strongest), r"\mathrm{signal}\ t")
        self.own = list(_KAPPAS)[1 - int(np.sign(_curvature(kappa, 0)))]
        """The panel of the given κ."""

    @cached_property
    def contests(self) -> dict[str, Contest]:
        kappas = _KAPPAS | {self.own: self.kappa}
        return {key: Contest(kappa, self.samples, self.keep, self.strongest) for key, kappa in kappas.items()}

    @cached_property
    def values(self) -> dict[str, ArrayLike]:  # type: ignore[override]
        contest, truth = self.contests[self.own], (self.signal, self.signal)
        return {f"risk_{name}": each.risk(truth) for name, each in contest.estimators.items()} | {
            "gauss_curvature": _curvature(self.kappa, self.signal),
            "crossings": contest.crossings,
        }

    def diagram(self, signal: float, listed: float = 1, shrunk: float = 1, **traced: float) -> Diagram:
        """`listed` is the share of the samples shown, and `shrunk` how far their links to dropout's fits
        are drawn. `erm` and `dropout` are the signals up to which those risks are."""
        reached = tuple(traced.get(name, self.strongest) for name in _ROLES)
        panels = {"truth": self._truth_panel(signal), "fits": self._fits_panel(signal, listed, shrunk)}
        panels |= {key: self._risk_panel(key, signal, reached) for key in self.contests}
        panels["risk"] = replace(panels[self.own], title="the risk")
        readouts = {name: readout(risk(signal), 1) for name, risk in self.contests[self.own].risks.items()}
        return Diagram(panels, readouts | self._curvatures(signal) | {"t": readout(signal, 1)})

    @reused
    def _curvatures(self, signal: float) -> dict[str, str]:
        curvatures = _curvature([contest.kappa for contest in self.contests.values()], signal)
        pairs = zip(self.contests, curvatures, strict=True)
        return {key: readout(curvature, 1, signed=True) for key, curvature in pairs}

    @reused
    def _truth_panel(self, signal: float) -> Panel:
        truth = self.contests[self.own].model.distribution((signal, signal))
        bars = Bars(("{+}{+}", "{+}{-}", "{-}{+}", "{-}{-}"), 1)
        return bars.panel("the true distribution of $(s_1, s_2)$", {"truth": Member(truth, "ink", "", 0)})

    @cached_property
    def _places(self) -> dict[str, tuple[Array, NDArray[np.intp]]]:
        """Each estimator's distinct fits, and which of them each sample gets."""
        return {
            name: np.unique(each.weights.round(7) + 0.0, axis=0, return_inverse=True)
            for name, each in self.contests[self.own].estimators.items()
        }

    @cached_property
    def _frame(self) -> tuple[tuple[float, float], float]:
        """Limits that hold every fit with a disc at any signal, and the radius of a disc of probability 1."""
        signals = np.linspace(0, self.strongest, 15)
        chances = self.contests[self.own].estimators["erm"].chances(xy(signals, signals)).max(axis=0)
        merged = [(places, np.bincount(which, chances)) for places, which in self._places.values()]
        held = [places[shares > 0.02 * shares.max()] for places, shares in merged]
        limits = framing(*held, 0, self.strongest, margin=0.1)
        return limits, (limits[1] - limits[0]) * min(0.14, 0.06 / np.sqrt(merged[0][1].max()))

    @reused
    def _fits_panel(self, signal: float, listed: float, shrunk: float) -> Panel:
        estimators, (limits, certain) = self.contests[self.own].estimators, self._frame
        chances, size = estimators["erm"].chances((signal, signal)), limits[1] - limits[0]
        if listed < 1:
            order = np.argsort(-chances, kind="stable")
            before = np.cumsum(chances[order]) - chances[order]
            chances[order[before >= listed]] = 0
        rings, dots = (
            discs(places, floats(np.bincount(which, chances)), certain, 0.0025 * size)
            for places, which in self._places.values()
        )
        likely = chances > 0.1 * chances.max()
        starts, ends = (each.weights[likely] for each in estimators.values())
        marks: Marks = {
            "links": Polyline(
                np.stack([starts, starts + shrunk * (ends - starts)], 1), role="e", weight="hair"
            ),
            "erm": Shade([list(rings)], "m", 0.22),
            "erm.rings": Polyline(rings, role="m", weight="hair"),
            "dropout": Shade([list(dots)], "e", 0.85),
            "truth": Point((signal, signal), "square"),
            "truth.label": Label("truth", (signal, signal), side=45, pointed=True),
        }
        marks = {name: mark for name, mark in marks.items() if len(rings) or name.startswith("truth")}
        title = rf"the weights, $\kappa = {written(self.kappa)}$"
        return Panel(title, Axis(limits, "w_1"), Axis(limits, "w_2"), marks, aspect=1)

    @cached_property
    def _risk_axis(self) -> Axis:
        t = np.linspace(0, self.strongest, 60)
        highest = max(risk(t).max() for contest in self.contests.values() for risk in contest.risks.values())
        return Axis((0, 1.15 * highest), r"\mathrm{risk}")

    @reused
    def _risk_panel(self, key: str, signal: float, reached: tuple[float, ...]) -> Panel:
        contest = self.contests[key]
        marks: Marks = {}
        for name, until in zip(_ROLES, reached, strict=True):
            marks |= self._risk_curve(key, name, until)
            marks[f"{name}.now"] = Point(xy(signal, contest.risks[name](signal)), role=_ROLES[name])
        if len(contest.crossings):
            at = xy(contest.crossings, contest.risks["erm"](contest.crossings))
            marks["crossing"] = Point(at, small=True)
            marks["crossing.drop"] = Polyline(
                np.stack([at, at * (1, 0)], 1), role="muted", weight="thin", dash="dashed"
            )
        title = (
            rf"$\kappa = {written(contest.kappa)},\ K_0 = {brief(float(_curvature(contest.kappa, 0)), 3)}$"
        )
        return Panel(title, self._signal_axis, self._risk_axis, marks)

    @reused
    def _risk_curve(self, key: str, name: str, until: float) -> Marks:
        risk = self.contests[key].risks[name]
        curve = Curve(lambda t: xy(t, risk(t)), between(0, until), role=_ROLES[name])
        shares = [0.15, 0.3, 0.85] if name == "erm" else [0.85, 0.7, 0.55, 0.15]
        anchors = curve.trace(self.strongest * np.array(shares))
        return {name: curve, f"{name}.label": Label(_NAMES[name], anchors, curve.role, ABOVE)}

    def _curvature_panel(self) -> Panel:
        """How the curvature at the truth changes with the signal, and where on it the risks cross."""
        marks: Marks = {}
        for key, contest in self.contests.items():

            def trace(t: Array, kappa: float = contest.kappa) -> Array:
                return xy(t, _curvature(kappa, t))

            anchors = trace(self.strongest * np.array([0.2, 0.35, 0.8, 0.5]))
            marks[key] = Curve(trace, between(0, self.strongest), role="fisher", dash="solid")
            marks[f"{key}.label"] = Label(
                rf"$\kappa = {written(contest.kappa)}$", anchors, "fisher", 90 if key == "positive" else 270
            )
            if len(contest.crossings):
                marks[f"{key}.crossing"] = Point(trace(contest.crossings), small=True)
        heights = _curvature([[each.kappa] for each in self.contests.values()], between(0, self.strongest))
        y = Axis(framing(heights, heights.max() + 0.2 * np.ptp(heights), margin=0.06), "K_t")
        return Panel("curvature at the truth", self._signal_axis, y, marks)

    def figure(self) -> Diagram:
        diagram = self.diagram(self.signal)
        diagram.panels["curvature"] = self._curvature_panel()
        footer = [
            rf"$N = {self.samples},\ \rho = {written(self.keep)}$",
            rf"risks at $\kappa = {written(self.kappa)},\ t = {written(self.signal)}$:"
            r" ERM $\val{erm}$, dropout $\val{dropout}$",
        ]
        return diagram.for_print(
            *self.contests, "curvature", without=["erm.now", "dropout.now"], footer=footer
        )

    def caption(self) -> str:
        return (
            r"The model has logits $w_1 s_1 + w_2 s_2 + \kappa w_1 w_2 s_1 s_2$ on pairs of signs, and the "
            "true weights are $(t, t)$. The risk is the KL divergence from the truth to the fit, averaged "
            "exactly over all samples of size $N$, for ERM (dashed) and for dropout that keeps a weight "
            r"with probability $\rho$ (solid). The last panel shows each model's Gauss curvature $K_t$ at "
            "the truth. Dots mark where the risks cross."
        )
