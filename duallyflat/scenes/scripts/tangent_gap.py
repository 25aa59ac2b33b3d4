"""The probe slides and the gap grows; base and probe swap; near the base the gap is a parabola."""

from duallyflat.diagrams.core.formatting import agree
from duallyflat.diagrams.core.marks import even_knots
from duallyflat.diagrams.topics import tangent_gap
from duallyflat.diagrams.topics.tangent_gap import GAP, KL, PARABOLA, REVERSE_GAP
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
    hold,
    jump,
    sentence,
    show,
    sweep,
)


def _close_up(topic: tangent_gap.TangentGap) -> tuple[str, str]:
    """A caption and a speech."""
    magnify = "Bring the probe in close, and magnify. "
    if not topic.has_parabola:
        return r"Zoom in: with $\psi'' = 0$ at the base, \fisher{no parabola} appears.", (
            f"{magnify}At this base the second derivative is zero, so the gap is flatter than any parabola."
        )
    if agree(topic.psi.curvature(even_knots(*topic.sweep))):
        return r"Here the gap is a \fisher{parabola} at every scale.", (
            f"{magnify}Near or far, this gap is half the second derivative, times the square of the step."
        )
    afar = "From far away, the gap is no parabola. " if topic.needs_wider_view else ""
    return r"Zoom in on the base, and the gap becomes a \fisher{parabola}.", (
        f"{afar}{magnify}The gap approaches half the second derivative, times the square of the step."
    )


class TangentGap(DiagramScene[tangent_gap.TangentGap]):
    topic_name = "tangent-gap"

    @classmethod
    def pose(cls, topic: tangent_gap.TangentGap) -> dict[str, float]:
        return {"base": topic.base, "probe": topic.base, "swap": 0}

    @classmethod
    def script(cls, topic: tangent_gap.TangentGap) -> Script:
        psi, base, far = topic.psi, topic.base, topic.far
        near_end, far_end = topic.sweep if far > base else topic.sweep[::-1]
        symmetric = agree([psi.bregman(base, far), psi.bregman(far, base)])
        named = psi.distributions
        gap = formula(rf"$\gap{{{f'{GAP} = {KL}' if named else GAP} = \val{{gap}}}}$")
        metric = formula(r"$\fisher{g(\theta_0) = \psi''(\theta_0) = \val{metric}}$")

        yield beat(
            r"A \e{convex curve} never dips below any of its tangents.",
            arrange("graph"),
            show("graph"),
            sentence(2),
            show("base"),
            draw("tangent"),
            sentence(3),
            sweep(2, base=far),
            sweep(2, base=base),
            say="Here is a convex function, $ψ$. Pick a base point and draw the tangent there. "
            "Wherever we roll it, the line stays underneath the curve.",
        )
        yield beat(
            r"Its \gap{height above the tangent} is the Bregman divergence.",
            hide("tangent.label"),
            show("probe", "gap"),
            sweep(2.5, probe=far),
            sentence(2),
            formula(
                rf"$\gap{{{GAP}}} = \e{{\psi(\theta)}}"
                r" - [\,\psi(\theta_0) + \psi'(\theta_0)(\theta - \theta_0)\,]"
                r" = \gap{\val{gap}}$"
            ),
            hold(1.5),
            say="Now slide a probe away from the base. "
            "The tangent predicts a value for $ψ$, and its shortfall is called the Bregman divergence.",
        )
        yield beat(
            rf"For {named} distributions, this \gap{{gap}} is the KL divergence."
            if named
            else "It is zero at the base and positive everywhere else.",
            arrange("graph", "heights"),
            gap,
            draw("profile"),
            sentence(2),
            sweep(3, probe=near_end),
            sweep(2.5, probe=far),
            say="Plot that gap on its own, and move the probe back and forth. "
            "It closes only at the base, and opens on either side, much as a squared distance would."
            + (f" For {named} distributions, it is the KL divergence from base to probe." if named else ""),
        )
        yield beat(
            "Swap the two points. Here the gaps agree, but that is rare."
            if symmetric
            else "Swap the two points and the gap changes: it is not a distance.",
            gap,
            focus("graph"),
            but(show("swapped"), "swapped.label"),
            sweep(2.5, swap=1),
            show("swapped.label", seconds=0.3),
            formula(rf"$\gap{{{GAP} = \val{{gap}}}} \qquad \gap{{{REVERSE_GAP} = \val{{reverse_gap}}}}$"),
            sentence(2),
            show("copy", seconds=0.2),
            sweep(1.5, compare=1),
            hold(0.6),
            say="Now put the tangent at the probe, and measure at the base. "
            "Here the two gaps happen to match, but in general the order matters."
            if symmetric
            else "Now put the tangent at the probe, and measure at the base. "
            "Side by side, the two gaps are different, so the order matters.",
        )
        caption, speech = _close_up(topic)
        yield beat(
            caption,
            hide("swapped", "copy"),
            focus("heights"),
            draw("parabola"),
            jump(compare=0),
            formula(
                rf"$\gap{{{GAP}}}\ /\ \fisher{{[\,{PARABOLA}\,]}} = \val{{ratio}}$"
                if topic.has_parabola
                else r"$\fisher{\psi''(\theta_0) = \val{metric}}$"
            ),
            [sweep(2, back=1), hold(0.8), sentence(2)] if topic.needs_wider_view else [],
            sweep(4, zoom=1, back=0),
            say=speech,
        )
        yield beat(
            r"The \fisher{curvature} prices a small step at each place: it is the metric $g$.",
            hide("gap", "probe"),
            metric,
            sweep(1.5, zoom=0),
            sweep(2.5, base=far_end),
            sentence(2),
            sweep(2.5, base=base),
            say="Now move the base, and the parabola follows. "
            "The more sharply $ψ$ curves, the more a small step costs. "
            "That second derivative is our metric, $g$.",
        )
        yield beat(
            r"One convex function gives both a \gap{divergence} and a \fisher{metric}.",
            metric,
            jump(probe=base),
            show("probe", "gap"),
            sweep(1.5, probe=topic.probe),
            sentence(2),
            formula(rf"$\gap{{{GAP} = \val{{gap}}}} \qquad \fisher{{\psi''(\theta_0) = \val{{metric}}}}$"),
            show("tangent.label"),
            say="So a single function does two jobs. "
            "Its tangents compare points that are far apart, and its curvature measures small steps.",
        )
