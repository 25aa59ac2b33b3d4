"""P and R take turns to slide to their feet, and the divergence steps down beside them."""

from collections.abc import Iterator

from duallyflat.diagrams.topics import em_algorithm
from duallyflat.diagrams.topics.em_algorithm import CROSSING, MISSING, STARTS
from duallyflat.diagrams.tosses import MODEL, OUTCOMES
from duallyflat.scenes.diagram_scene import DiagramScene
from duallyflat.scenes.moves import Beat, arrange, beat, draw, formula, hide, hold, show, sweep

_ONE_BY_ONE = 6  # half-steps that are each given a move of their own


class EmAlgorithm(DiagramScene[em_algorithm.EmAlgorithm]):
    topic_name = "em-algorithm"
    title = "The em algorithm"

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
            arrange("chart"),
            formula(OUTCOMES),
            draw("model"),
            show("R"),
            hold(1),
            formula(rf"$R = {MODEL}$ with $u = \val{{u}}$"),
            sweep(2.5, start=topic.start),
        )
        yield beat(
            "We see only how often the tosses differ, so many $P$ fit the data.",
            draw("data"),
            show("P"),
            formula(r"every $P$ with $p_1 = \val{observed}$"),
            sweep(2, wander=0.6),
            sweep(2, wander=0),
        )
        yield beat(
            r"The \e{e-step} holds $R$, and slides $P$ to its \e{e-projection}.",
            arrange("chart", "fall", widths=(3, 2)),
            sweep(1.2, zoom=1),
            draw("tether", "fall", "trail", seconds=0.7),
            formula(live),
            sweep(2.5, time=1),
        )
        yield beat(
            r"The \m{m-step} holds $P$, and slides $R$ to its \m{m-projection}.",
            formula(live),
            sweep(2.5, time=2),
        )
        yield beat(
            "Each slide ends at a minimum, so the divergence never rises.",
            formula(live),
            [sweep(1, time=time) for time in range(3, min(end, _ONE_BY_ONE) + 1)],
            sweep(3, linear=True, time=end),
        )
        yield beat(
            "The divergence can reach 0 only where the data meet the model.",
            hide("trail.names"),
            sweep(1, zoom=0),
            formula(r"$\mathrm{KL}[P:R] = \val{kl}$ with data $p_1 = \val{observed}$"),
            sweep(1, observed=MISSING),
            sweep(3, observed=CROSSING),
        )
        yield beat(
            "They meet twice here, and the start decides which answer it nears.",
            formula(live),
            sweep(2, start=STARTS[topic.start > 0.5]),
            sweep(3, start=STARTS[topic.start <= 0.5]),
        )
        yield beat(
            r"Alternate \e{e-} and \m{m-projections}: no step raises the divergence.",
            formula(live),
            sweep(2, start=topic.start, observed=topic.observed),
            sweep(1.2, zoom=1),
            show("trail.names"),
        )
