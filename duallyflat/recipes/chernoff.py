"""The Chernoff point of two distributions, and the error exponent of the best test between them."""

import numpy as np

from duallyflat.geometry import Array
from duallyflat.scenes import moves
from duallyflat.scenes.moves import Script, arrange, beat, draw, focus, formula, jump, sentence, show, sweep
from duallyflat.topics import BadInput, FamilyTopic, Plot, PlotTopic, family_point, stated


class Chernoff(PlotTopic, FamilyTopic):
    """Two growing balls first touch on the e-geodesic, and their radius is the best test's error exponent."""

    video_title = "Chernoff information"

    p: Array = family_point("one hypothesis")
    q: Array = family_point("the other")

    def setup(self) -> None:
        atlas, family = self.atlas, self.atlas.family
        self.p, self.q = p, q = atlas.point("p", self.p), atlas.point("q", self.q)
        if not family.kl(p, q) > 1e-12:
            raise BadInput("p and q are too nearly the same to tell apart; move one of them")
        self.found = family.chernoff(p, q)
        self.charts = atlas.charts("ordinary", "expectation", "natural")
        self.to_p, self.to_q = (atlas.divergence("x", name) for name in "PQ")
        self.still = self._still()

    def _still(self) -> Plot:
        """All that never moves."""
        family, found, p, q = self.atlas.family, self.found, self.p, self.q
        plot = Plot(self.atlas, self.charts)
        plot.point(p, "$P$", name="P")
        plot.point(q, "$Q$", name="Q", shape="square")
        plot.point(found.point, "$C$", name="C", shape="diamond")
        plot.geodesic(p, q, "e", name="geodesic")
        plot.bisector(p, q, "m", "bisector", name="bisector")
        plot.right_angle(found.point, "geodesic", "bisector", name="corner")

        plot.axes("along the e-geodesic", "$t$", "divergence", ticks={0: "$P$", 0.5: "$0.5$", 1: "$Q$"})
        plot.limits("graph", x=(0, 1), y=(0, 2.6 * float(found.information)))
        plot.graph_curve(lambda t: family.kl(self._at(t), p), f"${self.to_p}$", name="from.P", role="ink")
        plot.graph_curve(
            lambda t: family.kl(self._at(t), q), f"${self.to_q}$", name="from.Q", role="ink", dash="dash-dot"
        )
        plot.graph_curve(lambda t: family.bhattacharyya(p, q, t), "$B_t$", name="bhattacharyya", role="gap")
        plot.graph_point(found.t, found.information, "$C$", name="crossing", shape="diamond", side="above")

        plot.value("information", found.information, "", meaning="the divergence from C to P, and to Q")
        plot.value("t", found.t, "", meaning="the time of C on the e-geodesic from P to Q")
        plot.value("point", found.point, meaning="C, the Chernoff point")
        return plot

    def _at(self, t: Array | float) -> Array:
        return self.atlas.family.geodesic(self.p, self.q, t, "e")

    def _add_balls(self, plot: Plot, radius: float) -> None:
        for name, centre in ("P", self.p), ("Q", self.q):
            plot.ball(centre, radius, "m", name=f"ball.{name}", role="gap", crop=True)

    def draw(self) -> Plot:
        plot = self.still.copy(self.charts[:2])
        self._add_balls(plot, float(self.found.information))
        to_p, to_q = (self.atlas.divergence("C", name) for name in "PQ")
        plot.note(stated(P=self.p, Q=self.q))
        plot.note(rf"${to_p} = {to_q} = \gap{{\val{{information}}}}$ at $t = \val{{t}}$")
        return plot

    def animate(self, size: float = 1, walk: float = 0.5, reach: float = 1) -> Plot:
        """The balls touch at `size` 1. On the e-geodesic, x is at the time `walk`, and Q at `reach`."""
        if reach != 1:
            return self.changed(q=self._at(reach).tolist()).animate(size, walk)
        family, x = self.atlas.family, self._at(walk)
        plot, radius = self.still.copy(), size**2 * float(self.found.information)
        self._add_balls(plot, radius)
        plot.point(x, name="x", shape="ring", role="e")
        heights = family.kl(x, np.array([self.p, self.q]))
        plot.graph_point([walk, walk], heights, name="x.heights", role="e")
        if self.atlas.has_distributions:
            plot.portrait(self.p, "$P$", name="P.portrait", role="ink")
            plot.portrait(self.q, "$Q$", name="Q.portrait", role="ink")
        for name, value in ("radius", radius), ("to_p", heights[0]), ("to_q", heights[1]):
            plot.value(name, value, "")
        return plot

    def caption(self) -> str:
        meaning = (
            r" It is the peak of the Bhattacharyya divergence $B_t = -\log\int P^{1-t}Q^t$, and the error of "
            "the best test between $P$ and $Q$ falls exponentially at that rate with the number of samples."
            if self.atlas.has_distributions
            else r" It is the peak of the Jensen gap $B_t$ of $\psi$."
        )
        return (
            f"The shaded balls hold the points $x$ with ${self.to_p}$, or ${self.to_q}$, up to one radius. "
            "They touch at $C$, where the e-geodesic (solid) crosses the bisector (dashed) at a right angle. "
            f"That radius is the Chernoff information.{meaning}"
        )

    def script(self) -> Script:
        atlas, is_test = self.atlas, self.atlas.has_distributions
        radius = rf"${self.to_p} \leq r, \qquad {self.to_q} \leq r, \qquad r = \gap{{\val{{radius}}}}$"
        yield beat(
            "Did the data come from $P$ or from $Q$?" if is_test else "What is halfway from $P$ to $Q$?",
            jump(size=0.02, walk=0),
            arrange("chart", "portrait", widths=(6, 5)) if is_test else arrange("chart"),
            show("P", "Q"),
            say="We must decide between $P$ and $Q$. How quickly can samples tell them apart?"
            if is_test
            else "A divergence is not a distance, so we must say what halfway from $P$ to $Q$ means.",
        )
        yield beat(
            r"Grow a \gap{ball} about each, until the two first touch.",
            [show("ball", seconds=0.2), sweep(1.8, size=0.6), *formula(radius)],
            [sentence(2), sweep(2.5, size=1), show("C")],
            say="Take all the points within some divergence of $P$, and the same for $Q$. "
            "Let that divergence grow, until the two balls touch at one point, $C$.",
        )
        equal = formula(rf"$\m{{{self.to_p} = {self.to_q}}}$")
        yield beat(
            r"Larger balls cross on the \m{bisector}, equally far from both.",
            [*equal, draw("bisector"), sweep(2.5, size=1.5)],
            [sentence(2), sweep(2, size=1)],
            say="Larger balls always cross on one curve, the bisector."
            + " The best test asks on which side of it the data fall." * is_test,
        )
        yield beat(
            r"Along the \e{e-geodesic}, one divergence rises as the other falls.",
            [*equal, *arrange("chart", "graph", widths=(6, 5)), draw("geodesic", "from"), show("x")],
            formula(rf"${self.to_p} = \val{{to_p}} \qquad {self.to_q} = \val{{to_q}}$"),
            [sentence(2), sweep(3, walk=1)],
            [sentence(3), sweep(2, walk=float(self.found.t)), show("crossing"), moves.hide("x")],
            say="Join $P$ to $Q$ by the e-geodesic. Now walk along it. The two divergences are equal at $C$.",
        )
        yield beat(
            r"It meets the \m{bisector} at a right angle, where $\gap{B_t}$ peaks.",
            [focus("geodesic", "bisector", "corner", "C", "bhattacharyya", "crossing"), draw("corner")],
            sentence(2),
            formula(
                r"$\gap{B_t} = -\log\int\,P^{1-t}\,Q^t$"
                if is_test
                else r"$\gap{B_t} = (1-t)\,\psi(\theta_P) + t\,\psi(\theta_Q) - \psi(\theta_t)$"
            ),
            draw("bhattacharyya", seconds=2),
            say="There the geodesic crosses the bisector at a right angle, as the metric sees it. "
            f"And there the {'Bhattacharyya divergence' if is_test else 'Jensen gap'} is largest.",
        )
        flat = {"expectation": ("m", "bisector", "bisector"), "natural": ("e", "geodesic", "e-geodesic")}
        for place, chart in list(enumerate(self.charts))[1:]:
            display, (role, line, said) = atlas.display(chart), flat[chart]
            yield beat(
                rf"In the {display.title}, the \{role}{{{line}}} is straight.",
                formula(display.definition),
                [sweep(3, chart=place), focus(line, "P", "Q", "C")],
                say=f"Bend the picture into the {chart} parameters, and the {said} becomes a straight line.",
            )
        information, nearer = r"\gap{\val{information}}", 0.55 if self.found.information > 1e-9 else 1
        yield beat(
            r"The best test's error falls exponentially, at the \gap{radius} of the balls."
            if is_test
            else r"The \gap{radius} of the balls is the Chernoff information.",
            formula(
                rf"$\mathrm{{error}} \approx \exp(-{information}\,N)$ after $N$ samples"
                if is_test
                else f"${atlas.divergence('C', 'P')} = {atlas.divergence('C', 'Q')} = {information}$"
            ),
            [sweep(2.5, chart=0), sentence(2), moves.hide("corner"), sweep(2.5, reach=nearer)],
            [sentence(3), sweep(2.5, reach=1), show("corner")],
            say="That common divergence is the Chernoff information. It shrinks fast as $Q$ nears $P$."
            + " Each new sample lowers the logarithm of the best test's error by that much." * is_test,
        )
