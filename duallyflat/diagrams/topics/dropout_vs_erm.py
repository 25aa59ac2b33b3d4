"""The exact risks of dropout and of plain fitting (ERM) on the two-unit model."""

from dataclasses import replace
from functools import cached_property
from itertools import pairwise

import numpy as np
from numpy.typing import ArrayLike, NDArray

from duallyflat.diagrams.components.discs import discs, spread
from duallyflat.diagrams.components.graphs import graph
from duallyflat.diagrams.components.saddles import KEEP, distribution_panel
from duallyflat.diagrams.core.diagram import Axis, Diagram, Interval, Panel, framing
from duallyflat.diagrams.core.formatting import brief, readout, remark, written
from duallyflat.diagrams.core.marks import ABOVE, BELOW, Label, Marks, Point, Polyline, Region, xy
from duallyflat.diagrams.core.parameters import integer, number
from duallyflat.diagrams.core.themes import Role
from duallyflat.diagrams.core.topic import Report, Topic, memoize
from duallyflat.geometry import Array
from duallyflat.geometry.curved import TwoUnits
from duallyflat.geometry.curved.risks import MOST_SAMPLES, Estimator, crossings
from duallyflat.geometry.numerics.arrays import floats

# A value of κ for each sign of the Gauss curvature at w = 0.
_KAPPAS = {"positive": -0.5, "zero": 0.0, "negative": 1.0}
_ROLES: dict[str, Role] = {"erm": "m", "dropout": "e"}
_NAMES = {"erm": "ERM", "dropout": "dropout"}


def _curvature(kappa: ArrayLike, signal: ArrayLike) -> Array:
    """The Gauss curvature at the truth, less its rounding error, so that a flat model's is 0."""
    return (TwoUnits(kappa).at(xy(signal, signal)).scalar_curvature / 2).round(12) + 0.0


@memoize
def _estimator(kappa: float, samples: int, keep: float) -> Estimator:
    return Estimator(TwoUnits(kappa), samples, keep)


class Comparison:
    """Both estimators on one model, and their risks for true weights (t, t) up to t = `strongest`."""

    def __init__(self, kappa: float, samples: int, keep: float, strongest: float) -> None:
        self.kappa, self.curvature = kappa, float(_curvature(kappa, 0))
        self.estimators = {"erm": _estimator(kappa, samples, 1), "dropout": _estimator(kappa, samples, keep)}
        self.risks = {name: each.risk_curve(strongest) for name, each in self.estimators.items()}
        self.crossings = crossings(*self.risks.values())
        self.stretches = list(pairwise([0, *self.crossings, strongest]))
        self.dropout_leads = [bool(self.lead(np.mean(each)) > 1e-12) for each in self.stretches]
        """Whether dropout has the lower risk, on each stretch between crossings."""

    def lead(self, signal: ArrayLike) -> Array:
        return floats(self.risks["erm"](floats(signal)) - self.risks["dropout"](floats(signal)))

    @property
    def wins_then_loses(self) -> bool:
        """Whether dropout wins up to some signal, and loses from there on."""
        return self.dropout_leads == [True, False]


_comparison = memoize(Comparison)


class DropoutVsErm(Topic):
    video_title = "When does dropout help?"
    kappa: float = number(
        1.0, "κ, the bend of the model; two more give the other signs of curvature", limits=(-3, 3)
    )
    samples: int = integer(10, "N, the size of the sample", limits=(1, MOST_SAMPLES), symbol="N")
    keep: float = KEEP
    signal: float = number(0.2, "t, where the true weights are (t, t)", limits=(0, 1.5), symbol="t")

    def setup(self) -> None:
        self.strongest = max(0.7, 1.1 * self.signal)
        self._signal_axis = Axis((0, 1.03 * self.strongest), r"\mathrm{signal}\ t")
        self.own = list(_KAPPAS)[1 - int(np.sign(_curvature(self.kappa, 0)))]
        """The panel of the given κ."""

    def report(self) -> Report:
        comparison, truth = self.comparisons[self.own], (self.signal, self.signal)
        return {
            "risk_erm": (comparison.estimators["erm"].risk(truth), "the expected KL[truth:fit] of ERM"),
            "risk_dropout": (comparison.estimators["dropout"].risk(truth), "the same with dropout"),
            "gauss_curvature": (_curvature(self.kappa, self.signal), "the Gauss curvature at the truth"),
            "crossings": (comparison.crossings, "the signals at which the two risks cross"),
        }

    @cached_property
    def comparisons(self) -> dict[str, Comparison]:
        shared = self.samples, self.keep, self.strongest
        kappas = _KAPPAS | {self.own: self.kappa}
        return {key: _comparison(kappa, *shared) for key, kappa in kappas.items()}

    def diagram(self, signal: float, listed: float = 1, shrunk: float = 1, **traced: float) -> Diagram:
        """`listed` is the share of the samples shown, and `shrunk` how far their fits have gone from ERM's
        to dropout's. `erm` and `dropout` are the signals up to which each risk is drawn."""
        reached = tuple(traced.get(name, self.strongest) for name in _ROLES)
        panels = {"truth": self._truth_panel(signal), "fits": self._fits_panel(signal, listed, shrunk)}
        panels |= {key: self._risk_panel(key, signal, reached) for key in self.comparisons}
        panels["risk"] = replace(panels[self.own], title="the risk", y=Axis(self._risks))
        return Diagram(panels, self._readouts(signal))

    @memoize
    def _readouts(self, signal: float) -> dict[str, str]:
        readouts = {name: readout(risk(signal), 1) for name, risk in self.comparisons[self.own].risks.items()}
        curvatures = _curvature([comparison.kappa for comparison in self.comparisons.values()], signal)
        for key, curvature in zip(self.comparisons, curvatures, strict=True):
            readouts[key] = readout(curvature, 1, signed=True)
        return readouts | {"t": readout(signal, 1)}

    @memoize
    def _truth_panel(self, signal: float) -> Panel:
        truth = TwoUnits(self.kappa).distribution((signal, signal))
        return distribution_panel("the true distribution of $(s_1, s_2)$", truth)

    @cached_property
    def _fits(self) -> tuple[Array, Array, NDArray[np.intp]]:
        """The distinct pairs of ERM's fit and dropout's, and which pair each sample gets."""
        both = np.hstack([each.weights for each in self.comparisons[self.own].estimators.values()])
        pairs, which = np.unique(both.round(7) + 0.0, axis=0, return_inverse=True)
        return pairs[:, :2], pairs[:, 2:], which

    def _chances(self, signal: float) -> Array:
        chances = self.comparisons[self.own].estimators["erm"].chances((signal, signal))
        return floats(np.bincount(self._fits[2], chances))

    @cached_property
    def _frame(self) -> tuple[Interval, float]:
        """Limits that hold the likely fits at any signal, and the radius of a disc of probability 1."""
        chances = np.array([self._chances(signal) for signal in np.linspace(0, self.strongest, 15)])
        likely = chances.max(axis=0) > 0.03 * chances.max()
        held = [spread(fits, each) for fits in self._fits[:2] for each in chances]
        limits = framing(*held, self._fits[0][likely], self.strongest, margin=0.06)
        return limits, (limits[1] - limits[0]) * min(0.1, 0.04 / np.sqrt(chances.max()))

    @memoize
    def _cloud(self, name: str, signal: float, listed: float, shrunk: float) -> Marks:
        (plain, dropped, _), (limits, certain) = self._fits, self._frame
        fits, chances, role = plain + shrunk * (dropped - plain), self._chances(signal), _ROLES[name]
        ellipse = spread(fits, chances)
        order = np.argsort(-chances, kind="stable")
        shown = order[np.cumsum(chances[order]) - chances[order] < listed]
        # Dropout's fits are closer together by about its `keep`, so its discs shrink with them.
        certain *= 1 + shrunk * (max(self.keep, 0.4) - 1)
        far = 45 if name == "erm" else 225
        return discs(f"discs.{name}", fits[shown], chances[shown], certain, 0.002 * np.ptp(limits), role) | {
            f"spread.{name}": Polyline(ellipse, role=role),
            f"spread.{name}.label": Label(_NAMES[name], ellipse[far // 3], role, far),
        }

    @memoize
    def _fits_panel(self, signal: float, listed: float, shrunk: float) -> Panel:
        marks = self._cloud("erm", signal, listed, 0) | self._cloud("dropout", signal, listed, shrunk)
        marks["truth"] = Point((signal, signal), "square")
        marks["truth.label"] = Label("truth", (signal, signal), side=135)
        limits, title = self._frame[0], rf"the weights, $\kappa = {written(self.kappa)}$"
        return Panel(title, Axis(limits, "w_1"), Axis(limits, "w_2"), marks, aspect=1)

    @cached_property
    def _risks(self) -> Interval:
        t = np.linspace(0, self.strongest, 60)
        risks = [risk(t) for each in self.comparisons.values() for risk in each.risks.values()]
        return 0, 1.06 * np.max(risks)

    @memoize
    def _risk_panel(self, key: str, signal: float, reached: tuple[float, ...]) -> Panel:
        comparison = self.comparisons[key]
        marks: Marks = {}
        for name, until in zip(_ROLES, reached, strict=True):
            marks |= self._risk_curve(key, name, until)
            marks[f"{name}.now"] = Point(xy(signal, comparison.risks[name](signal)), role=_ROLES[name])
        title = rf"curvature $K_0 = {brief(comparison.curvature, 3)}$"
        kappa = rf"$\kappa = {written(comparison.kappa)}$"
        marks["backdrop.kappa"] = Label(kappa, (0, self._risks[1]), side=330, backdrop=True)
        y = Axis(self._risks, r"\mathrm{risk}" if key == "positive" else "")
        return Panel(title, self._signal_axis, y, self._verdict(key) | marks)

    @memoize
    def _risk_curve(self, key: str, name: str, until: float) -> Marks:
        curve = graph(self.comparisons[key].risks[name], (0, until), _ROLES[name])
        signals = self.strongest * np.array([0.15, 0.25, 0.35] if name == "erm" else [0.92, 0.85, 0.75])
        # On the side away from the other curve.
        is_lower = (self.comparisons[key].lead(signals[0]) >= 0) == (name == "dropout")
        anchors, side = curve.trace(signals), BELOW if is_lower else ABOVE
        return {name: curve, f"{name}.label": Label(_NAMES[name], anchors, curve.role, side)}

    @memoize
    def _verdict(self, key: str) -> Marks:
        """The gap between the risks in the winner's colour, and the curvature where they cross."""
        comparison = self.comparisons[key]
        erm, dropout = comparison.risks.values()
        marks: Marks = {}
        for index, stretch in enumerate(comparison.stretches):
            t = np.linspace(*stretch, 60)
            outline = np.vstack([xy(t, erm(t)), xy(t, dropout(t))[::-1]])
            role = _ROLES["dropout" if comparison.dropout_leads[index] else "erm"]
            marks[f"lead.{index}"] = Region(Polyline(outline, role=role), edged=False)
        if len(comparison.crossings):
            at = xy(comparison.crossings, erm(comparison.crossings))
            curvature = brief(float(_curvature(comparison.kappa, at[0, 0])), 2)
            marks["crossing"] = Point(at)
            marks["crossing.label"] = Label(f"$K_t = {curvature}$", at[0], side=290, size="tick")
        return marks

    def figure(self) -> Diagram:
        reached = (self.strongest, self.strongest)
        panels = {key: self._risk_panel(key, self.signal, reached) for key in self.comparisons}
        footer = [
            rf"$N = {self.samples},\ \rho = {written(self.keep)}$",
            rf"risks at $\kappa = {written(self.kappa)},\ t = {written(self.signal)}$:"
            r" ERM $\val{erm}$, dropout $\val{dropout}$",
        ]
        diagram = Diagram(panels, self._readouts(self.signal))
        return diagram.for_print(*panels, without=["erm.now", "dropout.now"], footer=footer)

    def caption(self) -> str:
        counts = [len(comparison.crossings) for comparison in self.comparisons.values()]
        dots = {0: "", 1: ", and each dot where the risks cross"}.get(
            max(counts), ". Dots mark where the risks cross, and a panel's first dot gives it there"
        )
        return (
            r"The model has logits $w_1 s_1 + w_2 s_2 + \kappa w_1 w_2 s_1 s_2$ on pairs of signs, and the "
            "true weights are $(t, t)$. The risk is the KL divergence from the truth to the fit, averaged "
            "exactly over all samples of size $N$, for ERM (dashed) and for dropout that keeps a weight "
            r"with probability $\rho$ (solid). $K_t$ is the Gauss curvature at the truth: each title "
            f"gives it at $t = 0${dots}."
        ) + remark(
            (self.keep == 1, r"With $\rho = 1$ nothing is dropped, so the two risks are equal."),
            (not any(counts), "Here the risks do not cross at any signal shown."),
            (not all(counts), "Where a panel has no dot, they do not cross at any signal shown."),
        )
