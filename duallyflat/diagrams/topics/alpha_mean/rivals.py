"""A rival Q moves about an α-mean, and its weighted α-divergence is least at the mean."""

from functools import cached_property

import numpy as np

from duallyflat.diagrams.atlases import atlas_of
from duallyflat.diagrams.components.views import View
from duallyflat.diagrams.core.diagram import Axis, Interval, Panel, framing
from duallyflat.diagrams.core.formatting import readout
from duallyflat.diagrams.core.marks import Curve, Marks, Point, even_knots, xy
from duallyflat.diagrams.core.topic import memoize
from duallyflat.diagrams.plot import Plot
from duallyflat.diagrams.topics.alpha_mean.ensembles import Members, with_mean
from duallyflat.geometry import Array, Categorical
from duallyflat.geometry.families.alpha import AlphaPool
from duallyflat.geometry.numerics.stable import softmax

_ALONG = Axis((-1.1, 1.1), r"Q\ \mathrm{along\ the\ line}", ())


class Rivals:
    def __init__(self, ensemble: Members, pool: AlphaPool, alpha: float, view: View) -> None:
        self._ensemble, self._pool, self._view = ensemble, pool, view
        points = ensemble.shown(np.vstack([pool.mean, ensemble.points]))
        apart = np.inf  # a probability of 0 is infinitely far away
        if (points > 0).all():
            centred = Categorical(3).charts["centred"](points)
            apart = np.hypot(*(centred - centred[0]).T).max()
        # How far Q goes from the mean, in centred logits: about as far as the members are.
        self._reach = float(min(1.5 / max(1, abs(alpha) / 2), 0.6 * apart if apart > 1e-9 else np.inf))

    def _line(self, heading: float, steps: Array) -> Array:
        """Points of an e-geodesic through the mean, which moves the logits of the drawn classes."""
        push = np.zeros_like(self._pool.mean)
        push[self._ensemble.drawn] = np.sqrt(2 / 3) * np.cos(np.radians(heading - np.array([210, 330, 90])))
        with np.errstate(divide="ignore"):
            return softmax(np.log(self._pool.mean) + self._reach * np.multiply.outer(steps, push))

    @cached_property
    def _costs(self) -> Interval:
        ends = [self._line(heading, np.array([-1.0, 1.0])) for heading in range(0, 180, 15)]
        return framing(self._pool.divergence(np.vstack(ends)), self._pool.least, margin=0.2)

    @memoize
    def at(self, heading: float, step: float) -> tuple[Marks, Panel, str]:
        """For Q at a `step` along a `heading`: its marks in the view, and its cost's graph and readout."""

        def spots(steps: Array) -> Array:
            return self._view.at(self._ensemble.shown(self._line(heading, steps)))

        def costs(steps: Array) -> Array:
            return xy(steps, self._pool.divergence(self._line(heading, steps)))

        here, knots = np.asarray(step), even_knots(-1, 1)
        plot, rival = Plot(atlas_of("categorical")), self._ensemble.shown(self._line(heading, here))
        plot.point(rival, "$Q$", name="Q", shape="ring", side=250)
        in_view = plot.marks(self._view) | {"Q.line": Curve(spots, knots, role="e")}
        graph: Marks = {"Q": Point(costs(here), "ring"), "Q.graph": Curve(costs, knots, role="e")}
        marks = with_mean(xy(0, self._pool.least), graph)
        panel = Panel(r"the weighted $\alpha$-divergence", _ALONG, Axis(self._costs), marks)
        return in_view, panel, readout(costs(here)[1], self._costs[1])
