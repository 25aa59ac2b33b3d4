"""A slice turns round a quadratic surface; then one eigenvalue falls, from bowl to trough to saddle."""

import math

from duallyflat.diagrams.core.formatting import agree
from duallyflat.diagrams.topics import hessian
from duallyflat.diagrams.topics.hessian import CURVATURE, EIGENVALUES, ENDWISE, FORM
from duallyflat.scenes.engine.diagram_scene import DiagramScene
from duallyflat.scenes.moves import (
    Script,
    arrange,
    beat,
    draw,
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

_ENTRIES = r"$(a,\,b,\,c) = (\val{a},\ \val{b},\ \val{c})$"
_SLICE = rf"$\gap{{{CURVATURE} = \val{{curvature}}}}$"
_SPECTRUM = rf"{_ENTRIES}$\qquad${EIGENVALUES}"
_WIDTHS = (6, 5)
_STEEPER = 3  # times


class Hessian(DiagramScene[hessian.Hessian]):
    topic_name = "hessian"

    @classmethod
    def pose(cls, topic: hessian.Hessian) -> dict[str, float]:
        first, second = topic.form.eigenvalues
        return {"first": first, "second": second, "traced": 0, "turn": -10, "plane": 0.55}

    @classmethod
    def script(cls, topic: hessian.Hessian) -> Script:
        (first, second), bowl = topic.form.eigenvalues, topic.bowl
        flattened = "one" if agree(bowl) else "the gentler" if bowl[0] < bowl[1] else "the steeper"
        least = math.degrees(topic.form.angle)

        yield beat(
            "The Hessian $H$ says how a function leaves its tangent plane.",
            show("surface", "tangent", seconds=0),
            arrange("surface"),
            sweep(2, turn=10),
            sentence(2),
            formula(rf"step $d$:$\quad {FORM} = a\,d_1^2 + 2b\,d_1 d_2 + c\,d_2^2,\quad${_ENTRIES}"),
            sweep(2, turn=25),
            say="Up close, a smooth function is its tangent plane plus a quadratic. "
            "The Hessian, its matrix of second derivatives, gives that quadratic.",
        )
        yield beat(
            r"Here every \gap{slice} through the centre has the same curvature."
            if topic.is_round
            else r"Each \gap{slice} through the centre has its own curvature.",
            morph(jump(plane=0), show("slice", "profile"), arrange("surface", "curvature", widths=_WIDTHS)),
            focus("slice", "curvature"),
            formula(r"along a unit vector $\gap{u}$, it is " + _SLICE),
            sentence(2),
            sweep(5, angle=180, traced=180, turn=0),
            say="Cut the surface along a direction $u$, and ask how sharply the cut curves upward. "
            "Now turn the cut through half a circle, and plot the answer as we go.",
        )
        yield beat(
            "The least and the greatest are the eigenvalues, so here they are equal."
            if topic.is_round
            else "The least and the greatest, a right angle apart, are the eigenvalues.",
            formula(rf"{_SLICE}$\qquad${EIGENVALUES}"),
            sweep(1.8, angle=least),
            show("eigen.0"),
            hold(0.6),
            sentence(2),
            sweep(1.8, angle=(least + 90) % 180),
            show("eigen.1"),
            say="The lowest value is called $λ_1$, and the highest $λ_2$. "
            "These are the eigenvalues, and here every direction gives them both."
            if topic.is_round
            else "Stop at the lowest value, and call it $λ_1$. "
            "A quarter turn away is the highest, $λ_2$. These are the eigenvalues.",
        )
        yield beat(
            r"When both are positive, the \fisher{steps of length 1} form an ellipse.",
            formula(rf"squared length ${FORM}\qquad${EIGENVALUES}"),
            morph(hide("slice"), arrange("surface", "steps", widths=_WIDTHS)),
            sweep(2, first=bowl[0], second=bowl[1], turn=0),
            sentence(2),
            draw("unit", seconds=1.6),
            sentence(3),
            formula(r"its half-axes are $1/\sqrt{\lambda}$: steeper means thinner$\qquad$" + EIGENVALUES),
            sweep(1.8, second=_STEEPER * bowl[1]),
            hold(0.6),
            sweep(1.2, second=bowl[1]),
            say="Suppose both are positive, and read the quadratic form as a squared length. "
            "The unit steps then make an ellipse, which is "
            + (
                "a circle, since this bowl is round."
                if agree(bowl)
                else "narrowest where the bowl is steepest."
            )
            + " Steepen one direction, and it is pinched that way.",
        )
        yield beat(
            r"Lower $\lambda_1$ to zero, and steps along the trough have no length.",
            formula(_SPECTRUM),
            sweep(4.5, first=0, turn=ENDWISE),
            hold(0.6),
            say=f"Now flatten {flattened} direction. The ellipse stretches until it opens into two lines, "
            "and we can walk along the trough without covering any length at all.",
        )
        yield beat(
            r"Below zero it is a saddle, and some squared lengths are \cross{negative}.",
            formula(_SPECTRUM),
            show("falling", seconds=0),
            sweep(4, first=-bowl[0], turn=ENDWISE - 10),
            sentence(2),
            focus("falling", "eigen.0"),
            hold(1),
            say="Keep going, and that direction curves downward. "
            "In the shaded wedges a step's squared length is negative, "
            "which no ruler could ever report.",
        )
        yield beat(
            "Only a bowl gives every step a positive length, as a metric must.",
            formula(_SPECTRUM),
            morph(jump(room=1), arrange("surface", "curvature", widths=_WIDTHS)),
            sweep(4, first=first, second=second, turn=topic.turn),
            sentence(2),
            sweep(0.8, room=0),
            say="So to measure lengths, a Hessian must curve upward in every direction. "
            "That is what positive definite means, and it is why we want convex functions.",
        )
