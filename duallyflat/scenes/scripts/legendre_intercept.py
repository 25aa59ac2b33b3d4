"""The tangent rolls along ψ while its intercept, with the sign flipped, traces ψ*."""

from duallyflat.diagrams.core.formatting import agree
from duallyflat.diagrams.core.marks import even_knots
from duallyflat.diagrams.topics import legendre_intercept
from duallyflat.scenes.engine.diagram_scene import DiagramScene
from duallyflat.scenes.moves import (
    Script,
    arrange,
    beat,
    but,
    draw,
    focus,
    formula,
    hide,
    jump,
    morph,
    sentence,
    show,
    sweep,
)


class LegendreIntercept(DiagramScene[legendre_intercept.LegendreIntercept]):
    topic_name = "legendre-intercept"

    @classmethod
    def pose(cls, topic: legendre_intercept.LegendreIntercept) -> dict[str, float]:
        return {"theta": topic.sweep[0], "trial": topic.trials[0]}

    @classmethod
    def script(cls, topic: legendre_intercept.LegendreIntercept) -> Script:
        theta, (low, high) = topic.theta, topic.sweep
        is_parabola = agree(topic.psi.curvature(even_knots(low, high)))
        extremes = topic.sweep if topic.sharpest == topic.gentlest else (topic.gentlest, topic.sharpest)
        nearer, farther = sorted(extremes, key=lambda each: abs(each - theta))
        across = theta + 0.65 * max(low - theta, high - theta, key=abs)
        dual = formula(r"$\m{\psi^*(\eta)} = \m{\eta}\,\e{\theta} - \e{\psi(\theta)} = \m{\val{dual}}$")

        yield beat(
            rf"For {distributions} distributions, the \m{{slope}} of $\psi$ is the mean."
            if (distributions := topic.psi.distributions)
            else r"On a \e{strictly convex curve}, every point has its own \m{slope}.",
            arrange("primal"),
            show("graph", "tangent"),
            formula(r"$\m{\eta} = \psi'(\e{\theta}) = \m{\val{slope}}$"),
            sweep(3, theta=theta),
            say="Roll a tangent along the convex function $ψ$. "
            "Its slope, $η$, only ever rises, so the slope alone tells us where we are."
            + (f" For {distributions} distributions, it is the mean." if distributions else ""),
        )
        yield beat(
            r"Each tangent cuts the vertical axis at some height: its \m{intercept}.",
            hide("tangent.slope"),
            but(draw("intercept", seconds=0.6), "intercept.label"),
            formula(r"\m{intercept}$ = \e{\psi(\theta)} - \m{\eta}\,\e{\theta} = \m{\val{intercept}}$"),
            sweep(2.5, theta=low),
            say="To pin down the line, we need one more number: "
            "the height at which it crosses the vertical axis.",
        )
        yield beat(
            r"Plot minus the intercept against the slope: the \m{dual} appears.",
            morph(
                hide("intercept.word"),
                but(show("intercept.label", "height", "image", "dual"), "dual.label"),
                arrange("primal", "dual"),
                seconds=2.2,
                becoming={"intercept": "height", "intercept.point": "image"},
            ),
            dual,
            sentence(2),
            sweep(4.5, theta=high, traced=1),
            sentence(3),
            sweep(1.2, theta=theta, traced=2),
            show("dual.label", seconds=0.3),
            say="Flip the sign of that height, and plot it against the slope. "
            "As the tangent rolls, a new curve is traced out. This is the Legendre transform, $ψ^*$.",
        )
        yield beat(
            r"Slide the tangent to the origin: the dual is its \gap{greatest rise} above $\psi$."
            if topic.psi.dual_at(theta) >= 0
            else r"Slide the tangent to the origin: the dual is minus the \gap{smallest gap}.",
            dual,
            focus("primal", "height", "image"),
            hide("intercept.label", "graph.label"),
            sentence(2),
            show("lifted", seconds=0.2),
            sweep(1, lift=1),
            show("rise", seconds=0.3),
            formula(r"$\m{\psi^*(\eta)} = \m{\val{dual}} \ \geq\ \gap{\eta x - \psi(x) = \val{rise}}$"),
            sweep(2.5, trial=topic.trials[1]),
            sentence(3),
            sweep(1.2, trial=theta),
            say="Here is another view. "
            "Move the line to the origin, and find where it stands highest against the curve. "
            "That height is $ψ^*$."
            if topic.psi.dual_at(theta) >= 0
            else "Here is another view. "
            "Move the line to the origin, and find where it comes closest to the curve. "
            "$ψ^*$ is minus that gap.",
        )
        yield beat(
            r"The dual's slope is \e{$\theta$}: point and slope trade places.",
            hide("lifted", "rise", "intercept", "height"),
            show("tangent.slope", "dual_tangent", "graph.label"),
            formula(
                r"$\psi'(\e{\theta}) = \m{\eta = \val{slope}} \qquad$"
                r"${\psi^*}'(\m{\eta}) = \e{\theta = \val{theta}}$"
            ),
            sentence(2),
            sweep(2, theta=across),
            sweep(2, theta=theta),
            say="Now draw a tangent to the new curve. Its slope is $θ$, the very point that we started from.",
        )
        yield beat(
            r"A parabola \fisher{bends} evenly, and its dual by the reciprocal."
            if is_parabola
            else r"Where one slope \fisher{changes} fast, the other changes slowly.",
            hide("tangent.slope", "dual_tangent.slope"),
            show("bend"),
            formula(
                r"$\psi''(\e{\theta}) = \fisher{\val{bend}} \qquad$"
                r"${\psi^*}''(\m{\eta}) = 1/\psi''(\e{\theta}) = \fisher{\val{dual_bend}}$"
            ),
            sweep(2, theta=farther),
            sentence(2),
            sweep(2.2, theta=nearer),
            say="The two slopes undo each other, so the second derivatives multiply to one. "
            + (
                "For a parabola, both are constant."
                if is_parabola
                else "As one curve sharpens, the other flattens."
            ),
        )
        yield beat(
            r"Transform the dual in the same way, and \e{$\psi$} comes back.",
            hide("bend"),
            show("graph", opacity=0.35, seconds=0.3),
            formula(
                r"$\psi^{**}(\e{\theta}) = \m{\eta}\,\e{\theta} - \m{\psi^*(\eta)}"
                r" = \e{\psi(\theta) = \val{psi}}$"
            ),
            sweep(1.2, theta=low, room=1),
            show("dual_intercept", "returned", "again"),
            sentence(2),
            sweep(3.5, theta=high, back=1),
            say="So play the same game on the dual. Roll its tangent, flip the intercept, "
            "and we trace out exactly the function that we began with.",
        )
        yield beat(
            r"Two convex functions, each the record of the other's tangents.",
            formula(r"$\e{\psi(\theta)} + \m{\psi^*(\eta)} = \e{\theta}\,\m{\eta} = \val{pairing}$"),
            show("graph", seconds=0.2),
            hide("dual_intercept", "returned", "again"),
            sentence(2),
            jump(back=0),
            sweep(1.2, theta=theta, room=0),
            but(show("tangent.slope", "dual_tangent.slope", "intercept", "height"), "intercept.word"),
            say="Nothing was lost. At matching points, $ψ$ and $ψ^*$ always add up to $θ$ times $η$.",
        )
