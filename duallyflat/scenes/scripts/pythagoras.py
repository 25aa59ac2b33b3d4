"""The second leg swings both ways, the leftover changes sign, and the bars match at the right angle."""

from duallyflat.diagrams.topics import pythagoras
from duallyflat.diagrams.topics.pythagoras import SCHOOL_SWING, SWING
from duallyflat.scenes.engine.diagram_scene import DiagramScene
from duallyflat.scenes.moves import (
    Script,
    arrange,
    beat,
    but,
    focus,
    formula,
    hide,
    hold,
    jump,
    morph,
    sentence,
    show,
    sweep,
)

_FROM_SCHOOL = {f"school.{name}": name for name in "PQR"} | {
    "school.sides.m": "first",
    "school.sides.e": "second",
    "school.sides.gap": "direct",
    "school.sides.corner": "corner",
}


def _conclusion(topic: pythagoras.Pythagoras) -> tuple[str, str]:
    """A caption and a speech."""
    if not topic.has_corner:
        return "When a leg has no length, the divergences add with no corner at all.", (
            "Here a leg has no length. There is no angle to measure, and nothing is left over."
        )
    if topic.has_leftover:
        return "Away from the right angle, it is a law of cosines.", (
            "With a tilted corner we keep the leftover, just as the law of cosines does in the plane."
        )
    return r"An \m{m-leg}, an \e{e-leg} and a right angle: divergences add.", (
        "So Pythagoras survives, provided that each leg is straight in its own chart."
    )


class Pythagoras(DiagramScene[pythagoras.Pythagoras]):
    topic_name = "pythagoras"

    @classmethod
    def pose(cls, topic: pythagoras.Pythagoras) -> dict[str, float]:
        return {"leg": topic.sweeps.leg, "tilt": 0, "walked": 0, "dual": 0}

    @classmethod
    def script(cls, topic: pythagoras.Pythagoras) -> Script:
        atlas, leg, apart = topic.atlas, topic.sweeps.leg, topic.has_first_leg
        kl, name = atlas.divergence, atlas.divergence_name
        theorem = rf"\gap{{{kl('P', 'R')}}} = \m{{{kl('P', 'Q')}}} + \e{{{kl('Q', 'R')}}}"
        pairing = r"(\m{\eta_P - \eta_Q})\cdot(\e{\theta_Q - \theta_R})"
        school = r"\gap{\frac{1}{2}PR^2} = \m{\frac{1}{2}PQ^2} + \e{\frac{1}{2}QR^2}"
        leftover = r"\cross{\mathrm{leftover}}"
        tilted = f"{theorem} + {leftover}"
        triangle = ("P", "Q", "R", "first", "second", "direct", "corner", "bar")
        first_leg = ("P", "Q", "first", "bar.first", "walker", "backdrop")

        yield beat(
            "In the plane, the squares add up only at a right angle.",
            arrange("plane", "areas", widths=(4, 3)),
            show("school", "bar"),
            sentence(2),
            formula(f"${school}$"),
            hold(1),
            sentence(3),
            formula(f"${school} + {leftover}$"),
            sweep(1.5, school_tilt=SCHOOL_SWING),
            sentence(4),
            sweep(1.5, school_tilt=0),
            formula(f"${school}$"),
            say="Start with the theorem from school. The two small squares together match the large one. "
            "Tilt one side, and the match fails. Restore the right angle, and it returns.",
        )
        yield beat(
            f"Now each point is {atlas.noun}. Go straight in the {atlas.expectation.title}."
            if apart
            else f"Now each point is {atlas.noun}. Here $P$ is $Q$.",
            morph(
                but(show(*triangle), "first.label", "second.label", "direct.label"),
                arrange("chart", "bars", widths=(7, 6)),
                seconds=2.5,
                becoming=_FROM_SCHOOL,
            ),
            focus(*first_leg),
            show("walker", "first.label"),
            formula(atlas.expectation.definition),
            sweep(2.5 * apart, walked=1),
            sentence(2),
            formula(
                rf"the divergence $\m{{{kl('P', 'Q')}}}$ says how unlike they are,"
                r" as $\m{\frac{1}{2}PQ^2}$ did"
            ),
            hold(1.5),
            say=f"Now let $P$ be {atlas.spoken_noun}, and walk to $Q$ along an m-geodesic, "
            f"which is straight in $η$. In place of half a square, we use {name} from $P$ to $Q$."
            if apart
            else f"Now let $P$ be {atlas.spoken_noun}. In place of half a square, "
            f"we use {name} from $P$ to $Q$, which is zero because they are one point.",
        )
        yield beat(
            ("Turn by a right angle, and go" if apart else "From there, go")
            + f" straight in the {atlas.natural.title}.",
            focus(*first_leg, "R", "second", "corner", "bar.second"),
            formula(atlas.natural.definition),
            show("second.label"),
            sentence(2) if apart else [],
            sweep(2.5, walked=2),
            hide("walker"),
            formula(f"{'a right angle in the metric' if apart else 'with no first leg'}: ${pairing} = 0$"),
            hold(0.8),
            say=(
                "At $Q$, turn through a right angle, as the metric sees it. Then " if apart else "From $Q$, "
            )
            + "head for $R$ along an e-geodesic, which is straight in $θ$.",
        )
        yield beat(
            "The divergences add exactly, however far you go.",
            show("direct.label"),
            formula(f"${theorem}$"),
            sentence(2),
            sweep(2, leg=0.4 * leg),
            sweep(2, leg=leg),
            say=f"Stack the two legs, and they equal {name} from $P$ to $R$. "
            "This is no approximation: it holds at any size.",
        )
        yield beat(
            r"Tilt the leg, and a \cross{leftover} can appear, of either sign."
            if apart
            else r"Tilt the leg: with no first leg, the \cross{leftover} stays zero.",
            formula(f"${tilted}$"),
            sentence(2),
            sweep(2, tilt=SWING),
            hold(1),
            sweep(3, tilt=-SWING),
            say="The angle is what matters. Lean the second leg one way, and then the other. "
            "The direct divergence can now be too large, or too small."
            if apart
            else "With no first leg, the bars always match. Lean the second leg one way, and then the other.",
        )
        yield beat(
            r"The \cross{leftover} is the cosine term, and a right angle removes it."
            if apart
            else r"The \cross{leftover} is the cosine term, and a leg of no length removes it.",
            formula(
                rf"${leftover} = {pairing} = \cross{{\val{{leftover}}}}$"
                + (r" at $\val{angle}$" if apart else "")
            ),
            hold(1),
            sentence(2),
            sweep(2.5, tilt=0),
            say="The difference is the first leg in $η$, dotted with the second in $θ$. "
            + ("Square the corner, and it vanishes." if apart else "Here the first is zero, so it vanishes."),
        )
        yield beat(
            "Swap the kinds of leg and reverse each divergence: it holds again.",
            morph(jump(dual=1, leg=topic.sweeps.dual_leg), seconds=2.2),
            sentence(2),
            formula(rf"$\gap{{{kl('R', 'P')}}} = \e{{{kl('Q', 'P')}}} + \m{{{kl('R', 'Q')}}}$"),
            sweep(1.5, leg=0.4 * topic.sweeps.dual_leg),
            sweep(1.5, leg=topic.sweeps.dual_leg),
            say="There is a mirror image, too. "
            "Take the e-geodesic first, and the divergences add up from $R$ back to $P$.",
        )
        caption, speech = _conclusion(topic)
        yield beat(
            caption,
            morph(jump(dual=0, leg=topic.leg, tilt=topic.tilt, settled=1), seconds=2),
            formula(f"${tilted if topic.has_leftover else theorem}$"),
            say=speech,
        )
