"""Three dots travel from P to Q, the ends are pulled apart, and each flat chart straightens one path."""

from collections.abc import Iterator

from duallyflat.diagrams.topics import three_geodesics
from duallyflat.scenes.engine.diagram_scene import DiagramScene
from duallyflat.scenes.engine.telling import Extras
from duallyflat.scenes.moves import (
    Beat,
    Move,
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
    trailing,
)

_LENGTHS = (
    r"\e{e-geodesic $\val{e}$}",
    r"\m{m-geodesic $\val{m}$}",
    r"\fisher{Fisher–Rao (FR) $\val{fisher}$}",
)
_BLENDS = {
    "e": r"\e{\theta(t)} = (1 - t)\,\e{\theta_P} + t\,\e{\theta_Q}",
    "m": r"\m{\eta(t)} = (1 - t)\,\m{\eta_P} + t\,\m{\eta_Q}",
}
# A caption and a speech that introduce each geodesic: for any exponential family, and for particular ones.
_USUAL_E = (
    r"Average the exponents, and you walk the \e{e-geodesic}.",
    "One answer is to blend the natural parameters, $θ$, at a steady rate. "
    "This is the e-geodesic, where e stands for exponential.",
)
_USUAL_M = (
    r"Match the moments of their mixture: that is the \m{m-geodesic}.",
    "Or mix the two distributions, and follow the member of the family that has the same moments, "
    "$η$. This is the m-geodesic, where m stands for mixture.",
)
_E_WORDS = {
    "categorical": (
        r"Average the logits, and you walk the \e{e-geodesic}.",
        "One answer is to blend the logits, $θ$, at a steady rate. "
        "This is the e-geodesic, where e stands for exponential.",
    ),
    "positive-measures": (
        r"Average the logarithms, and you walk the \e{e-geodesic}.",
        "One answer is to blend the logarithms, $θ$, so that each weight changes by equal factors. "
        "This is the e-geodesic.",
    ),
    "general": (
        r"Average the inputs $\theta$, and you walk the \e{e-geodesic}.",
        "One answer is to blend the inputs, $θ$, at a steady rate. "
        "The path that we get is called the e-geodesic.",
    ),
}
_M_WORDS = {
    "categorical": (
        r"Average the probabilities instead: that is the \m{m-geodesic}.",
        "Or blend the probabilities, $η$, as if we chose at random which die to roll. "
        "This is the m-geodesic, where m stands for mixture.",
    ),
    "positive-measures": (
        r"Average the weights instead: that is the \m{m-geodesic}.",
        "Or blend the weights themselves, $η$, so that each changes by equal amounts. "
        "This is the m-geodesic, where m stands for mixture.",
    ),
    "general": (
        r"Average the slopes $\eta = \nabla\psi$ instead: that is the \m{m-geodesic}.",
        "Or blend the slopes, $η$, and at each moment find the point that has those slopes. "
        "This path is called the m-geodesic.",
    ),
}
_STRAIGHTENING = {
    "e": "Why call the other two straight? Look at the same paths in the $θ$ chart. "
    "The e-geodesic is a line, and its traveller keeps a steady pace.",
    "m": "Now change to the $η$ chart. The paths are still the same, "
    "but this time it is the m-geodesic that runs along a ruler.",
}
_PULLING = " Pull the ends apart, and its lead grows as the paths separate. Now bring them back."


def _walk(path: str, to: float, seconds: float) -> Move:
    """Move a dot, and draw its path behind it."""
    return sweep(seconds, linear=True, **{path: to, f"drawn_{path}": to})


def _verdict(topic: three_geodesics.ThreeGeodesics) -> tuple[str, str]:
    """A caption and a speech."""
    if not topic.apart:
        return "Here $P$ is $Q$, so all three lengths are zero.", "Nobody has moved, so no path is shorter."
    if topic.coincide:
        return "Here all three follow one track, so their lengths agree.", (
            "For these two ends, all three cover the same ground, so none is shorter."
        )
    return r"By that measure, the \fisher{Fisher–Rao geodesic} is the shortest path.", (
        "No path beats the Fisher–Rao geodesic. Its length is the distance from $P$ to $Q$."
    )


class ThreeGeodesics(DiagramScene[three_geodesics.ThreeGeodesics]):
    topic_name = "three-geodesics"

    @classmethod
    def pose(cls, topic: three_geodesics.ThreeGeodesics) -> dict[str, float]:
        return {"chart": 0, "scout": 0, "pulled": 0} | {
            prefix + path: 0 for path in topic.paths for prefix in ("", "drawn_")
        }

    @classmethod
    def extras(cls, topic: three_geodesics.ThreeGeodesics) -> Extras:
        return Extras([each.key for each in (topic.atlas.home, topic.atlas.natural, topic.atlas.expectation)])

    @classmethod
    def script(cls, topic: three_geodesics.ThreeGeodesics) -> Iterator[Beat]:
        atlas = topic.atlas
        lengths = r"$\qquad$".join(_LENGTHS)
        e_caption, e_speech = _E_WORDS.get(atlas.key, _USUAL_E)
        m_caption, m_speech = _M_WORDS.get(atlas.key, _USUAL_M)
        mixing = formula(rf"{atlas.expectation.definition}$\qquad {_BLENDS['m']}, \quad t = \val{{t_m}}$")

        yield beat(
            f"Each point is {atlas.noun}. Which way is straight?",
            show("P", "Q", seconds=0),
            arrange("chart", "distribution", widths=(6, 5)) if topic.portrait else arrange("chart"),
            formula(atlas.definition),
            sentence(2),
            show("scout", seconds=0.3),
            sweep(3.5, scout=1),
            say=f"Take {atlas.spoken_noun}, $P$, and another, $Q$. "
            "There are countless ways to turn one into the other. "
            "Which of them deserves to be called straight?"
            if topic.apart
            else f"Take {atlas.spoken_noun}, $P$. Here $Q$ is the very same one, "
            "so each kind of straight path from $P$ to $Q$ will stand still.",
        )
        yield beat(
            e_caption,
            hide("scout"),
            but(show("dot.e", "e"), "e.label"),
            formula(rf"{atlas.natural.definition}$\qquad {_BLENDS['e']}, \quad t = \val{{t_e}}$"),
            _walk("e", 1, 3.5),
            sentence(2),
            show("e.label"),
            sweep(1.5, e=0.5),  # a slide rests on the end of its beat, which should show a blend
            say=e_speech,
        )
        yield beat(
            m_caption,
            hide("dot.e"),
            but(show("dot.m", "m", "mixture"), "m.label"),
            mixing,
            _walk("m", 1, 3.5),
            sentence(2),
            show("m.label"),
            sweep(1.5, m=0.5),
            say=m_speech,
        )
        yield beat(
            f"Now measure each step by {atlas.yardstick}.",
            mixing,
            sweep(0.8, e=0, m=0),
            hide("mixture"),
            but(show("dot", "fisher"), "fisher.label"),
            focus("dot", "fisher", "P", "Q", "backdrop"),
            formula(r"so far:$\quad$" + lengths),
            sentence(2),
            trailing(sweep(5, linear=True, e=1, m=1, fisher=1, drawn_fisher=1), "dot.e", "dot.m"),
            focus(),
            say="A third answer is to take the shortest route. "
            "Send three travellers off together, and add up the Fisher length of every little step.",
        )
        caption, speech = _verdict(topic)
        is_close = topic.apart and not (topic.coincide or topic.part_widely)
        yield beat(
            caption,
            formula(r"lengths:$\quad$" + lengths),
            morph(
                hide("dot"), show("fisher.label", "halfway", "midway"), seconds=1, becoming={"dot": "midway"}
            ),
            [sentence(3), sweep(3, pulled=1), hold(1.5), sentence(4), sweep(1.8, pulled=0)] * is_close,
            say=speech + _PULLING * is_close,
        )
        for position, path, symbol in ((1, "e", "theta"), (2, "m", "eta")):
            yield beat(
                rf"In the \{path}{{$\{symbol}$ chart}} the \{path}{{{path}-geodesic}}"
                + (" is straight, with even steps." if topic.apart else " is still a single point."),
                formula(f"${_BLENDS[path]}$"),
                morph(
                    hide("dot", "steps", "halfway", "midway"),
                    jump(**{path: 0}),
                    show(f"steps.{path}", f"dot.{path}"),
                    arrange("chart"),
                    seconds=1.6 if path == "e" and topic.portrait else 0.6,
                ),
                sentence(2) if path == "e" else [],
                sweep(2.5 if topic.bends(position) else 0, chart=position),
                sentence(3 if path == "e" else 2),
                focus(path, "steps", "dot", "P", "Q", "backdrop"),
                sweep(2.2, linear=True, **{path: 1}),
                say=_STRAIGHTENING[path]
                if topic.apart
                else rf"In the $\{symbol}$ chart too, a path from $P$ to itself goes nowhere.",
            )
        yield beat(
            r"\e{Straight in $\theta$}, \m{straight in $\eta$}, \fisher{shortest}: three different ideas.",
            hide("dot", "steps"),
            formula(r"lengths:$\quad$" + lengths),
            arrange(*(f"poster.{key}" for key in topic.charts)),
            say="So straight can mean three things. "
            "In Euclid's plane they agree, but in general we must say which one we mean.",
        )
