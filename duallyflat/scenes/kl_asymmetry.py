"""One bell shifts, narrows and widens, while the areas under both orders of KL part company."""

from collections.abc import Iterator

from duallyflat.diagrams.topics import kl_asymmetry
from duallyflat.diagrams.topics.kl_asymmetry import BOTH_ORDERS, NARROW, WIDE
from duallyflat.scenes.diagram_scene import DiagramScene
from duallyflat.scenes.moves import Beat, arrange, beat, draw, formula, hold, jump, show, sweep


class KlAsymmetry(DiagramScene[kl_asymmetry.KlAsymmetry]):
    topic_name = "kl-asymmetry"
    title = "KL is not symmetric"

    @classmethod
    def pose(cls, topic: kl_asymmetry.KlAsymmetry) -> dict[str, float]:
        return {"shift": 0, "width": 1, "own": 0}

    @classmethod
    def script(cls, topic: kl_asymmetry.KlAsymmetry) -> Iterator[Beat]:
        side, both = topic.side, r"$\qquad$".join(BOTH_ORDERS)

        yield beat(
            "Move $q$ away from $p$, and weight their log ratio by $p$.",
            show("p", "q", "integrand", seconds=0),
            arrange("pq"),
            sweep(3, shift=1.5 * side),
            formula(r"the divergence $\mathrm{KL}[p:q]$ is the signed area, $\gap{\val{pq}}$"),
            hold(1.2),
        )
        yield beat(
            r"The curve is \cross{negative} where $p < q$, but the total never is.",
            formula(r"$\mathrm{KL}[p:q] = \gap{\val{above}} - \cross{\val{below}} = \gap{\val{pq}}$"),
            sweep(2.5, shift=0),
            hold(0.6),
            sweep(1.8, shift=-side),
        )
        yield beat(
            r"Now swap the roles. With equal widths, the two orders agree.",
            arrange("pq", "qp"),
            formula(both),
            hold(0.6),
            sweep(3.5, shift=side),
        )
        yield beat(
            r"Narrow $q$: it misses mass of $p$, and $\mathrm{KL}[p:q]$ soars.",
            formula(both),
            sweep(3.5, width=NARROW),
            hold(1),
        )
        yield beat(
            "Once $q$ is wider than $p$, the other order is the larger.",
            formula(both),
            sweep(4, width=WIDE),
            hold(1),
        )
        yield beat(
            "The larger order always has the narrower bell in second place.",
            arrange("pq", "widths"),
            draw("profile"),
            formula(both),
            sweep(3.5, width=NARROW),
            sweep(1.5, width=1),
        )
        yield beat(
            "KL is a divergence, not a distance: always say the order.",
            arrange(),
            jump(own=1),
            arrange("pq", "qp"),
            formula(both),
        )
