"""Two arrows ride from P to Q by different rules and keep their inner product; by one rule they do not."""

from collections.abc import Iterator

from duallyflat.diagrams.components.paths import Kind
from duallyflat.diagrams.topics import parallel_transport
from duallyflat.diagrams.topics.parallel_transport import PRODUCT
from duallyflat.diagrams.topics.parallel_transport.journeys import PAIRS, Rules
from duallyflat.scenes.engine.diagram_scene import DiagramScene
from duallyflat.scenes.moves import Beat, Move, arrange, beat, but, formula, hide, jump, show, sweep

_RULE_SPEECHES = {
    "e": "One way is to use the $θ$ chart. "
    "Slide $u$ across it without turning or stretching it there, "
    "whatever it does in other charts.",
    "m": "The $η$ chart has just as good a claim. "
    "So slide $v$ across that one, keeping it parallel to itself all the way.",
}


def _one_rule(rule: Kind, drifts: bool) -> str:
    """The speech for carrying both vectors by one rule."""
    opening = "What if both arrows follow the $θ$ chart?" if rule == "e" else "Or both follow the $η$ chart?"
    if drifts:
        return (
            f"{opening} The inner product wanders off, so the {rule}-rule alone does not respect the metric."
        )
    return f"{opening} This time the inner product holds steady, but in general one rule is not enough."


def _back_at_p(rules: Rules = PAIRS[0]) -> list[Move]:
    return [hide("u", "v", "dot", seconds=0.3), jump(time=0, pair=PAIRS.index(rules))]


class ParallelTransport(DiagramScene[parallel_transport.ParallelTransport]):
    topic_name = "parallel-transport"

    @classmethod
    def pose(cls, topic: parallel_transport.ParallelTransport) -> dict[str, float]:
        return {"close": 1, "angle": topic.angle, "time": 0, "pair": 0, "detour": 0, "graphed": 0}

    @classmethod
    def script(cls, topic: parallel_transport.ParallelTransport) -> Iterator[Beat]:
        atlas = topic.atlas
        product = rf"${PRODUCT} = \val{{product}}$"
        lengths = r"$\e{|u| = \val{u}} \qquad \m{|v| = \val{v}} \qquad$"

        yield beat(
            r"The \fisher{metric} at $P$ gives two unit vectors an inner product.",
            show("P", "u", "v", "unit", seconds=0),
            arrange("home"),
            formula(product),
            sweep(2, angle=topic.angle + 90),
            sweep(1.6, angle=topic.angle),
            formula(atlas.definition),
            hide("unit"),
            sweep(1.5, close=0),
            show("Q", "route"),
            say="Here are two arrows at $P$, called $u$ and $v$. "
            "Their inner product is the cosine of the angle that the metric sees. "
            + (
                "How should we carry them to $Q$?"
                if topic.apart
                else "Here $Q$ is $P$, so they have nowhere to go."
            ),
        )
        for rule, name, symbol, display in (
            ("e", "u", "theta", atlas.natural),
            ("m", "v", "eta", atlas.expectation),
        ):
            yield beat(
                rf"The \{rule}{{{rule}-rule}} carries ${name}$ "
                rf"with its \{rule}{{$\{symbol}$ components}} held fixed.",
                _back_at_p(),
                arrange(*topic.panels_for(display)),
                show(name, seconds=0.3),
                formula(display.definition),
                sweep(3, time=1),
                say=_RULE_SPEECHES[rule],
            )
        yield beat(
            "Carry them together: their lengths may change, their inner product cannot.",
            _back_at_p(),
            arrange("home", "products", widths=(4, 3)),
            but(show("u", "v", "dot", "graph.mixed", seconds=0.3), "graph.mixed.label"),
            formula(lengths + product),
            sweep(4, time=1),
            jump(graphed=1),
            show("graph.mixed.label"),
            say="Now move both at once, each by its own rule. Either arrow may stretch or turn. "
            "Yet look at their inner product: the graph is perfectly level.",
        )
        for count, rules in enumerate(PAIRS[1:], start=2):
            rule = rules[0]
            yield beat(
                rf"Carry both by the \{rule}{{{rule}-rule}}, and "
                + ("the product drifts." if topic.drifts(rules) else "here the product stays put."),
                _back_at_p(rules),
                but(show("u", "v", "dot", f"graph.{rule}", seconds=0.3), f"graph.{rule}.label"),
                formula(product),
                sweep(3, time=1),
                jump(graphed=count),
                show(f"graph.{rule}.label"),
                say=_one_rule(rule, topic.drifts(rules)),
            )
        yield beat(
            "Both rules are flat: by any route, the same vectors arrive.",
            _back_at_p(),
            jump(time=1),
            show("u", "v", seconds=0.3),
            formula(product + " at $Q$"),
            sweep(2.5, detour=1),
            say="Go back to one rule each, and bend the route. "
            "The arrows at $Q$ don't move, since their components never changed.",
        )
        yield beat(
            r"The product pairs \e{$\theta$ components} with \m{$\eta$ components}. Each rule fixes one.",
            _back_at_p(),
            arrange(),
            jump(detour=0),
            arrange(*(topic.panels_for(display)[-1] for display in (atlas.natural, atlas.expectation))),
            show("u", "v", seconds=0.3),
            formula(rf"${PRODUCT} = \e{{u_\theta}}\cdot\m{{v_\eta}} = \val{{product}}$"),
            sweep(2.5, time=1),
            say="The inner product is $u$ in $θ$, dotted with $v$ in $η$. "
            "Each rule freezes one, so we call them dual.",
        )
