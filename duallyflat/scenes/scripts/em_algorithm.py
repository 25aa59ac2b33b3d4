"""P and R take turns to slide to their feet, and the divergence steps down beside them."""

from collections.abc import Iterator

from duallyflat.diagrams.components.tosses import MODEL, OUTCOMES
from duallyflat.diagrams.topics import em_algorithm
from duallyflat.diagrams.topics.em_algorithm import CROSSING, MISSING, STARTS
from duallyflat.scenes.engine.diagram_scene import DiagramScene
from duallyflat.scenes.moves import (
    Beat,
    arrange,
    beat,
    but,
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

_ONE_BY_ONE = 6  # half-steps that are each given a move of their own


class EmAlgorithm(DiagramScene[em_algorithm.EmAlgorithm]):
    topic_name = "em-algorithm"

    @classmethod
    def pose(cls, topic: em_algorithm.EmAlgorithm) -> dict[str, float]:
        start = 0.85 if topic.start < 0.5 else 0.15
        return {"time": 0, "start": start, "observed": topic.observed, "zoom": 0, "wander": 0}

    @classmethod
    def script(cls, topic: em_algorithm.EmAlgorithm) -> Iterator[Beat]:
        end = 2 * topic.steps
        live = r"$\mathrm{KL}[P:R] = \val{kl}$ with $u = \val{u}$"

        yield beat(
            "Toss a coin twice. Its chance $u$ of heads picks a model $R$.",
            morph(show("R"), arrange("chart")),
            formula(OUTCOMES),
            draw("model", seconds=1.5),
            sentence(2),
            formula(rf"$R = {MODEL}$ with $u = \val{{u}}$"),
            sweep(2.5, start=topic.start),
            say="Toss a coin twice, and count the heads. "
            "Each bias gives one distribution, $R$, and together they form this arch. That is our model.",
        )
        yield beat(
            "We see only how often the tosses differ, so many $P$ fit the data.",
            draw("data"),
            formula(r"every $P$ with $p_1 = \val{observed}$"),
            sentence(2),
            show("P"),
            focus("data", "P"),
            sweep(2, wander=0.6),
            sweep(2, wander=0),
            say="Suppose we are told only how often the two tosses differ. "
            "That fixes a height, but any $P$ along this line could be the truth.",
        )
        yield beat(
            r"The \e{e-step} holds $R$, and slides $P$ to the \e{e-projection} of $R$.",
            morph(
                but(show("tether", "fall", "trail"), "trail.names.m"), arrange("chart", "fall", widths=(3, 2))
            ),
            formula(live),
            sweep(1.2, zoom=1),
            sentence(2),
            sweep(2.5, time=1),
            say="We want the closest pair, so take turns. "
            "First freeze $R$, and move $P$ until KL from $P$ to $R$ is least. "
            "This fills in the missing data.",
        )
        yield beat(
            r"The \m{m-step} holds $P$. Here $R$ is already its \m{m-projection}."
            if topic.rests
            else r"The \m{m-step} holds $P$, and slides $R$ to the \m{m-projection} of $P$.",
            formula(live),
            focus("P", "R", "model", "tether", "trail.m", "fall"),
            sweep(2.5, time=2),
            say="Then freeze $P$, and fit the coin to the completed data. "
            "Here $R$ is the best fit already, so it stays."
            if topic.rests
            else "Then freeze $P$, and move $R$. This fits the coin to the completed data.",
        )
        yield beat(
            "Each slide ends at a minimum, so the divergence never rises.",
            formula(live),
            [sweep(1, time=time) for time in range(3, min(end, _ONE_BY_ONE) + 1)],
            sentence(2),
            sweep(3, linear=True, time=end),
            show("trail.names.m"),  # once R has left the foot that it names
            say=("Now repeat, back and forth. " if topic.steps > 1 else "Here we stop after one round. ")
            + "At every turn, staying put is an option, "
            "so the best move can never make the divergence any larger.",
        )
        yield beat(
            "The divergence can reach 0 only where the data meet the model.",
            formula(r"$\mathrm{KL}[P:R] = \val{kl}$ with data $p_1 = \val{observed}$"),
            hide("trail.names"),
            sweep(1, zoom=0),
            sentence(2),
            sweep(1.2, observed=MISSING, start=STARTS[topic.start > 0.5]),
            sentence(3),
            sweep(3, observed=CROSSING),
            say="Change the data. While the line passes above the arch, some divergence must remain. "
            "Once they cross, a perfect fit exists.",
        )
        yield beat(
            "Here they meet twice, and the start decides which answer we get.",
            formula(live),
            focus("data", "model", "P", "R"),
            hold(1),
            sentence(2),
            focus(),
            sweep(4, start=STARTS[topic.start <= 0.5]),
            say="In fact there are two, since the data cannot tell heads from tails. "
            "Start on the other side, and we head for the other answer.",
        )
        yield beat(
            r"Alternate \e{e-} and \m{m-projections}: no step raises the divergence.",
            formula(live),
            hide("P.label", "R.label", seconds=0.2),
            sweep(2, start=topic.start, observed=topic.observed),
            sentence(2),
            sweep(1.2, zoom=1),
            show("trail.names", "P.label", "R.label"),
            say="This is the em algorithm: two projections, taken in turn. "
            "It never goes uphill, though where it ends can depend on where it began.",
        )
