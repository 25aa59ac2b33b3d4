"""One step tours the chart, swings round its ellipse, grows, and shrinks until it costs ½ds²."""

from collections.abc import Iterator

from duallyflat.diagrams.topics import fisher_ellipses
from duallyflat.diagrams.topics.fisher_ellipses import QUADRATIC
from duallyflat.scenes.engine.diagram_scene import DiagramScene
from duallyflat.scenes.moves import (
    Beat,
    arrange,
    beat,
    draw,
    focus,
    formula,
    hide,
    hold,
    morph,
    sentence,
    show,
    sweep,
)

# A caption and a speech for the whole field of ellipses: for any family, and for particular ones.
_USUAL_FIELD = (
    r"Every point has its \fisher{ellipse}. Where it is thin, steps are costly.",
    "Do the same at every point. "
    "Where an ellipse is narrow, a small change of coordinates already counts as a full step.",
)
_FIELDS = {
    "gaussian": (
        r"Narrow bells are easy to tell apart, so the \fisher{ellipses} shrink with $\sigma$.",
        "Do the same at every point. A shift that a wide bell barely notices is obvious for a narrow one, "
        "so the ellipses shrink toward the axis.",
    ),
    "categorical": (
        r"Rare outcomes are costly to change, so \fisher{ellipses} flatten near an edge.",
        "Do the same at every point. A small change is easy to notice in a rare outcome, "
        "so the ellipses are squashed against the edges.",
    ),
}


class FisherEllipses(DiagramScene[fisher_ellipses.FisherEllipses]):
    topic_name = "fisher-ellipses"

    @classmethod
    def pose(cls, topic: fisher_ellipses.FisherEllipses) -> dict[str, float]:
        return {"close": 1, "tour": 0, "turn": 0, "own": 0, "shrink": 0}

    @classmethod
    def script(cls, topic: fisher_ellipses.FisherEllipses) -> Iterator[Beat]:
        atlas = topic.atlas
        divergence = atlas.divergence("P", "Q")
        cost = rf"\gap{{{divergence} = \val{{kl}}}}"
        length = rf"$\mathit{{d}}s^2 = {atlas.line_element} \qquad \fisher{{\mathit{{d}}s = \val{{length}}}}$"
        costs = rf"${cost} \qquad \fisher{{{QUADRATIC} = \val{{quadratic}}}}$"
        ratio = rf"$\gap{{{divergence}}}\ /\ \fisher{{({QUADRATIC})}} = \val{{ratio}}$"

        yield beat(
            f"Each point is {atlas.noun}. What does the same step cost elsewhere?",
            show("P", "Q", "step", seconds=0),
            arrange("chart", "distribution", widths=(3, 2)) if topic.portrait else arrange("chart"),
            formula(atlas.definition),
            hold(1.2),
            sentence(2),
            formula(f"the cost is the divergence ${cost}$"),
            show("stops.home", "cost.home"),
            sentence(3),
            sweep(1.8, tour=-1),
            show("stops.cheap", "cost.cheap"),
            sweep(3, tour=1),
            show("stops.costly", "cost.costly"),
            say=f"Start at {atlas.spoken_noun}, $P$, and step to a neighbour, $Q$. "
            f"Call {atlas.divergence_name} from $P$ to $Q$ the cost of that step. "
            "Now carry the same arrow around, and watch the cost.",
        )
        yield beat(
            rf"The \fisher{{Fisher metric}} measures a step by {atlas.yardstick}.",
            morph(hide("cost"), show("length"), seconds=1),
            sentence(2),
            formula(length),
            focus("chart"),
            hold(0.8),
            sweep(2.5, tour=0),
            say="We want a ruler that follows the cost. "
            r"This formula is that ruler: it gives each small step a length, $\mathit{d}\,s$.",
        )
        yield beat(
            r"Turn the step and keep its length: it traces an \fisher{ellipse}.",
            formula(length),
            hide("stops", "length"),
            sweep(1.2, close=2),
            show("trace", seconds=0),
            sweep(4.5, turn=1),
            sentence(2),
            show("ellipse"),
            hide("trace", seconds=0),
            say="Swing the arrow around, "
            "letting it stretch or shrink so that its length by this ruler never changes. "
            "Its tip draws the metric's own idea of a circle.",
        )
        caption, speech = _FIELDS.get(atlas.key, _USUAL_FIELD)
        yield beat(
            caption,
            show("field"),
            formula(r"\fisher{each ellipse: the steps of length $\val{radius}$}"),
            sweep(3, close=0),
            hold(1),
            say=speech,
        )
        yield beat(
            r"Compare the \gap{cost} of a step with \fisher{half its squared length}.",
            morph(show("field", opacity=0.3), arrange("chart", "costs", widths=(3, 2))),
            draw("costs", seconds=1.5),
            formula(costs),
            sentence(2),
            sweep(3, own=1, shrink=-topic.overshoot),
            say="How well does the ruler predict the cost? "
            "Walk out along the step, and plot the true divergence beside half the squared length.",
        )
        yield beat(
            "Along this step the two curves are already one, however we zoom in."
            if topic.is_quadratic
            else "Shrink the step and zoom in: the two curves become one.",
            formula(ratio),
            sentence(2),
            hide("Q"),
            sweep(5.5, shrink=topic.decades),
            hold(0.6),
            say="Here they agree along the whole step. "
            "Make it shorter and shorter, and their ratio stays at one."
            if topic.is_quadratic
            else "For a long step they can differ. "
            "But make it shorter and shorter, and the ratio of the two closes in on one.",
        )
        yield beat(
            r"To second order, the \gap{divergence} is \fisher{half the squared length}.",
            formula(ratio),
            sweep(2.5, shrink=0),
            show("Q", "field"),
            formula(costs),
            say="So the Fisher metric is what the divergence looks like from very close up, "
            "with one ellipse at every point.",
        )
