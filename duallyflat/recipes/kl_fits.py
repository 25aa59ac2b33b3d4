"""One Gaussian fitted to a mixture of Gaussians, by each order of KL."""

from functools import cached_property, partial
from typing import Any

import numpy as np

from duallyflat.geometry import Array, Gaussian, GaussianMixture
from duallyflat.scenes import moves
from duallyflat.scenes.moves import Script, arrange, beat, formula, hold, sentence, show, sweep, trailing
from duallyflat.topics import Plot, PlotTopic, framing, numbers, stated

KL = {"forward": r"\mathrm{KL}[p:q]", "reverse": r"\mathrm{KL}[q:p]"}
LEAST = rf"least ${KL['forward']} = \m{{\val{{pq}}}}$", rf"least ${KL['reverse']} = \e{{\val{{qp}}}}$"
LEVELS = 0.04 * 2.0 ** np.arange(20)  # of the contours, above the least loss


class KlFits(PlotTopic):
    """Forward KL fits a Gaussian to all of a mixture, but reverse KL may settle on one mode."""

    video_title = "Forward and reverse KL"

    weights: Array = numbers((0.4, 0.6), "the components' weights, which are divided by their sum")
    means: Array = numbers((-2.5, 2.5), "their means")
    widths: Array = numbers((0.7, 0.7), "their standard deviations")

    def setup(self) -> None:
        self.p = GaussianMixture(self.weights, self.means, self.widths)
        self.slow_parameters = (*self.parameters,) if len(self.means) > 5 else ()

    def draw(self) -> Plot:
        plot, count = _fitted(_axes(self.p), self.p), len(self.means)
        parts = stated(**{"w": self.p.weights, r"\mu": self.means, r"\sigma": self.widths})
        for note in f"$p$: {parts}" if count <= 3 else f"$p$ has ${count}$ components", *LEAST:
            plot.note(note)
        return plot

    def caption(self) -> str:
        count, ties = len(self.p.reverse_all), self.p.reverse_ties
        return (
            "The mixture $p$ (shaded), and the Gaussian $q$ with the least forward KL (dashed) and "
            f"{'one' if ties > 1 else 'that'} with the least reverse KL (solid). From each contour to the "
            "next, the excess over the least loss doubles. The forward loss has one minimum, at the mean and "
            f"variance of $p$. The reverse loss has {_minima(count)}."
            + " Rings mark those that are not the best."
            * (count > ties)
        )

    def _moved(self, gather: float = 0, part: float = 0) -> GaussianMixture:
        """`gather` takes the means to their centre, and `part` opens their widest gap. The centre stays."""
        parts = self.p.components
        weights, means, widths = np.repeat(parts, 2 if len(parts) == 1 else 1, axis=0).T
        gap, cut = np.diff(means).max(), 1 + np.diff(means).argmax()
        push = max(0.3 * gap, 4 * (widths[cut - 1] + widths[cut]) - gap)
        shifts = part * push * (np.arange(len(means)) >= cut) - gather * (means - means[0])
        return GaussianMixture(weights, means + shifts - np.average(shifts, weights=weights), widths)

    @cached_property
    def _stills(self) -> tuple[Plot, Plot]:
        """The video's panels: empty, and with the given mixture."""
        axes = _axes(self.p, self._moved(gather=1), self._moved(part=1))
        return axes, _fitted(axes, self.p)

    @cached_property
    def _stops(self) -> Array:
        """Where the trial rests: two guesses, the forward fit, a third guess, and some reverse fits."""
        (mean, width), (best, *others) = self.p.forward, self.p.reverse_all
        left = mean - 0.9 * width, max(0.45 * width, 0.9 * best[1])
        first, wide = (mean + 0.7 * width, 0.9 * width), (mean + 0.6 * width, 1.4 * width)
        return np.array([first, left, (mean, width), wide, best, *(others[:2] or [left, best])])

    def animate(self, walk: float = 0, gather: float = 0, part: float = 0) -> Plot:
        """The trial q has passed `walk` of its stops, and the mixture is moved by `gather` and `part`."""
        (axes, still), p = self._stills, self._moved(gather, part) if gather or part else self.p
        plot = still.copy() if p is self.p else _fitted(axes, p)
        q = np.array([np.interp(walk, range(len(each)), each) for each in self._stops.T])
        plot.point(q, "$q$", name="q", role="gap", shape="diamond", side="above")
        _add_density(plot, partial(Gaussian().density, q), q[None], "$q$", name="q.density", role="gap")
        plot.value("forward_q", p.forward_loss(q).round(9), "")
        plot.value("reverse_q", p.reverse_loss(q).round(9), "")
        return plot

    def script(self) -> Script:
        near, count, far = (len(p.reverse_all) for p in (self._moved(gather=1), self.p, self._moved(part=1)))
        forward, reverse = (formula(rf"${kl} = \gap{{\val{{{name}_q}}}}$") for name, kl in KL.items())
        least, (mean, width) = formula(r"$\qquad$".join(LEAST)), self.p.reverse
        covers = (np.abs(self.p.components[:, 1] - mean) < 2.5 * width).all()
        habit = "covers every mode" if covers else "leaves part of $p$ out"
        yield beat(
            r"Which single Gaussian $\gap{q}$ is closest to the mixture $p$?",
            [*arrange("graph"), show("p", "q"), sweep(4, walk=1)],
            say="We want one Gaussian, $q$, to stand in for the mixture $p$. Which one is closest?",
        )
        yield beat(
            r"\m{Forward} KL punishes $\gap{q}$ for missing any part of $p$.",
            [*arrange("graph", "forward"), show("loss"), *forward],
            [sentence(2), trailing(sweep(4, walk=2), "q"), show("forward")],
            say="The forward divergence is large if $q$ misses any part of $p$. "
            "Its one minimum has the mean and the variance of the mixture.",
        )
        yield beat(
            r"\e{Reverse} KL punishes $\gap{q}$ for going where $p$ is small.",
            [*reverse, *arrange("graph", "reverse"), sentence(2), trailing(sweep(2, walk=3), "q")],
            [sentence(3), trailing(sweep(3, walk=4), "q"), show("reverse.density", "reverse.minima.1")],
            say="Now swap the order. The reverse divergence is large if $q$ goes where $p$ is small. "
            f"Here its best fit {habit}.",
        )
        yield beat(
            f"This loss has {_minima(count)}" + (", and a search may end in any." if count > 1 else " here."),
            [*reverse, show("reverse"), moves.focus("reverse", "p", "q")],
            *([trailing(sweep(2, walk=stop), "q"), hold(0.8)] for stop in range(5, len(self._stops))),
            say="This loss has more than one valley, so the answer depends on where a search starts."
            if count > 1
            else "For this mixture it has only one valley. Move $q$ away, and it comes back to the same fit.",
        )
        yield beat(
            rf"With all the means together, the \e{{reverse}} loss has {_minima(near)}.",
            [*least, *moves.morph(moves.hide("q"), arrange("graph", "forward", "reverse"))],
            sweep(4 if np.ptp(self.means) else 0.5, gather=1),
            say="When the components share one mean, there is one mode, and both fits are centred on it.",
        )
        change = "minimum splits" if near == 1 < far else f"loss has {_minima(far)}"
        yield beat(
            rf"Pull $p$ apart: the \m{{forward}} fit only widens, and the \e{{reverse}} {change}.",
            [*least, sweep(7, gather=0, part=1)],
            say="Now pull the mixture apart. The forward fit keeps its mean, and only grows wider."
            + " But the reverse loss ends with more valleys than it had." * (far > near),
        )
        yield beat(
            rf"The \m{{forward}} fit matches moments, and here the \e{{reverse}} fit {habit}.",
            [*least, sweep(2.5, part=0)],
            say="The forward fit always matches the mean and the variance. "
            "Whether the reverse fit picks one mode depends on the mixture.",
        )


def _axes(*mixtures: GaussianMixture) -> Plot:
    """Empty panels, with room for each of the mixtures and its fits."""
    plot = Plot("gaussian", {"forward": "ordinary", "reverse": "ordinary"})
    means, widths = np.vstack([bell for p in mixtures for bell in (p.forward, p.components[:, 1:])]).T
    near, far = (framing(means - k * widths, means + k * widths, margin=0.04) for k in (1.4, 2.3))
    for name, kl in KL.items():
        plot.title(f"{name} ${kl}$", name)
        plot.limits(name, x=near, y=(0, 1.6 * widths.max()), stretch=True)
    fits = np.vstack([(p.forward, p.reverse) for p in mixtures])
    tallest = Gaussian().density(fits, fits[:, 0]).max()
    peak = np.clip(max(p.density(p.means).max() for p in mixtures), tallest, 4 * tallest)  # a spike is cut
    plot.axes("densities", "$x$")
    plot.limits("graph", x=far, y=(0, 1.2 * peak))
    plot.order("graph")
    return plot


def _fitted(axes: Plot, p: GaussianMixture) -> Plot:
    plot = axes.copy()
    _add_density(plot, p.density, p.components[:, 1:], "$p$", name="p", role="muted", fill=True)
    for name, key, loss, fit, role, levels in (
        ("forward", "pq", p.forward_loss, p.forward, "m", LEVELS[:9]),  # more would crowd the axis
        ("reverse", "qp", p.reverse_loss, p.reverse, "e", LEVELS),
    ):
        plot.contours(loss, levels=loss(fit) + levels, name=f"loss.{name}", only=name)
        bell = partial(Gaussian().density, fit)
        _add_density(plot, bell, fit[None], name, name=f"{name}.density", role=role)
        plot.value(name, fit, meaning=f"the mean and width of the Gaussian with the least {name} KL")
        plot.value(key, loss(fit).round(9), "", meaning=f"the least {name} KL")
    plot.value("reverse_all", p.reverse_all, meaning="every local minimum of the reverse KL, best first")
    plot.point(p.forward, name="forward.minimum", role="m", only="forward")
    for rank, fit in enumerate(p.reverse_all, 1):
        look: Any = {} if rank <= p.reverse_ties else {"shape": "ring", "small": True}
        plot.point(fit, name=f"reverse.minima.{rank}", role="e", only="reverse", **look)
    return plot


def _add_density(plot: Plot, density: Any, bells: Array, label: str, **options: Any) -> None:
    """Over four widths on each side of its `bells`, however narrow some of them are."""
    x = bells[:, :1] + bells[:, 1:] * np.arange(-4, 5)
    plot.graph_curve(density, label, over=(x.min(), x.max()), through=x, **options)


def _minima(count: int) -> str:
    return "one minimum" if count == 1 else f"${count}$ local minima"
