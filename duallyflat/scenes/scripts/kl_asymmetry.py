"""One bell shifts, narrows and widens, while the areas under both orders of KL part company."""

from duallyflat.diagrams.topics import kl_asymmetry
from duallyflat.diagrams.topics.kl_asymmetry import BOTH_ORDERS, NARROW, WIDE
from duallyflat.scenes.engine.diagram_scene import DiagramScene
from duallyflat.scenes.moves import (
    Script,
    arrange,
    beat,
    draw,
    focus,
    formula,
    hold,
    jump,
    morph,
    sentence,
    show,
    sweep,
)

_PARTS = r"$\mathrm{KL}[p:q] = \gap{\val{above}} - \cross{\val{below}} = \gap{\val{pq}}$"
_SQUEEZED = 0.3  # of p's width, at which one order is about eight times the other


class KlAsymmetry(DiagramScene[kl_asymmetry.KlAsymmetry]):
    topic_name = "kl-asymmetry"

    @classmethod
    def pose(cls, topic: kl_asymmetry.KlAsymmetry) -> dict[str, float]:
        return {"shift": 0.5 * topic.side, "swapped": 0}

    @classmethod
    def script(cls, topic: kl_asymmetry.KlAsymmetry) -> Script:
        side, both = topic.side, r"$\qquad$".join(BOTH_ORDERS)

        yield beat(
            "Move $q$ away from $p$, and weight their log ratio by $p$.",
            show("p", "q", "integrand", seconds=0),
            arrange("pq"),
            sweep(3, shift=1.5 * side),
            sentence(2),
            focus("integrand"),
            formula(r"the divergence $\mathrm{KL}[p:q]$ is the signed area, $\gap{\val{pq}}$"),
            hold(1.2),
            say="Slide the bell $q$ away from $p$. "
            "The lower curve is $p$ times the log of $p$ over $q$, "
            "and its signed area is KL from $p$ to $q$.",
        )
        yield beat(
            r"The curve is \cross{negative} where $p < q$, but the total never is.",
            formula(_PARTS),
            sentence(2),
            sweep(2.5, shift=0),
            hold(0.6),
            sweep(1.8, shift=-side),
            say="Where $q$ is the taller, the curve dips below zero. "
            "But the gain always outweighs the loss, unless the two bells match and both vanish.",
        )
        yield beat(
            r"Now swap the roles. With equal widths, the two orders agree.",
            formula(_PARTS),
            arrange("pq", "qp"),
            morph(jump(swapped=1), seconds=1.3),
            formula(both),
            sentence(2),
            sweep(3.5, shift=side),
            say="Weight by $q$ instead, and we get KL from $q$ to $p$. "
            "So far the two pictures are mirror images, so their areas are equal.",
        )
        yield beat(
            r"A narrow $q$ misses much of $p$, and $\mathrm{KL}[p:q]$ soars.",
            formula(both),
            sweep(2, width=NARROW),
            sentence(2),
            focus("pq"),
            sweep(3, width=_SQUEEZED),
            hold(0.6),
            focus(),
            say="Now squeeze $q$. It calls some outcomes almost impossible that $p$ often produces, "
            "and the first order charges heavily for that.",
        )
        yield beat(
            "Once $q$ is wider than $p$, the other order is the larger.",
            formula(both),
            sweep(3, width=1),
            sentence(2),
            focus("qp"),
            sweep(2.5, width=WIDE),
            hold(0.6),
            focus(),
            say="Spread $q$ out, and the tables turn. "
            "Now it is $q$ that reaches places where $p$ is tiny, so the second order pays more.",
        )
        yield beat(
            "The larger order always has the narrower bell in second place.",
            formula(both),
            arrange("pq", "widths"),
            draw("profile"),
            sentence(2),
            sweep(2, width=1),
            hold(0.6),
            sentence(3),
            sweep(2.5, width=NARROW),
            say="Here are both orders, plotted against the width of $q$. "
            "They cross just once, at equal widths. "
            "For Gaussians, going from wide to narrow always costs more.",
        )
        yield beat(
            "KL is a divergence, not a distance: always say the order.",
            morph(jump(own=1, swapped=0), arrange("pq", "qp")),
            formula(both),
            morph(jump(swapped=1), seconds=1.3),
            say="A distance would be the same both ways, and KL need not be. "
            "So always say which distribution comes first.",
        )
