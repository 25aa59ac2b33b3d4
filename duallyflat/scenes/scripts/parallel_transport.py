"""Two arrows ride from P to Q by different rules and keep their inner product; by one rule they do not."""

from collections.abc import Iterator

from duallyflat.diagrams.components.paths import Kind
from duallyflat.diagrams.topics import parallel_transport
from duallyflat.diagrams.topics.parallel_transport import PRODUCT
from duallyflat.diagrams.topics.parallel_transport.journeys import PAIRS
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
    jump,
    morph,
    sentence,
    show,
    sweep,
)

_REWIND = sweep(1, time=0)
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
            sentence(2),
            sweep(2, angle=topic.angle + 90),
            sweep(1.6, angle=topic.angle),
            sentence(3),
            sweep(1.5, close=0.5),
            draw("Q", "route", seconds=0.7),
            formula(atlas.definition),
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
                morph(
                    hide("unit", "u", "v"),
                    show(name),
                    jump(close=0, time=0),
                    arrange(*topic.panels_for(display)),
                ),
                formula(display.definition),
                sentence(2),
                sweep(3, time=1),
                say=_RULE_SPEECHES[rule],
            )
        yield beat(
            "Carry them together: their lengths may change, their inner product cannot.",
            _REWIND,
            morph(
                but(show("u", "dot", "graph.mixed"), "graph.mixed.label"),
                arrange("home", "products", widths=(4, 3)),
            ),
            formula(lengths + product),
            sentence(2),
            sweep(4, time=1),
            jump(graphed=1),
            sentence(3),
            show("graph.mixed.label"),
            focus("products"),
            hold(0.6),
            say="Now move both at once, each by its own rule. Either arrow may stretch or turn. "
            "Yet look at their inner product: the graph is perfectly level.",
        )
        for count, rules in enumerate(PAIRS[1:], start=2):
            rule = rules[0]
            yield beat(
                rf"Carry both by the \{rule}{{{rule}-rule}}, and "
                + ("the product drifts." if topic.drifts(rules) else "here the product stays put."),
                formula(product),
                _REWIND,
                morph(jump(pair=count - 1), seconds=0.8),
                but(show(f"graph.{rule}", seconds=0), f"graph.{rule}.label"),
                sentence(2),
                sweep(3, time=1),
                jump(graphed=count),
                show(f"graph.{rule}.label"),
                say=_one_rule(rule, topic.drifts(rules)),
            )
        yield beat(
            "Both rules are flat: by any route, the same vectors arrive.",
            formula(product),
            _REWIND,
            morph(jump(pair=0), seconds=0.6),
            sweep(1, time=1),
            sentence(2),
            formula(product + " at $Q$"),
            focus("home"),
            sweep(2.5, detour=1),
            say="Now go back to one rule for each arrow. Bend the route. "
            "The arrows at $Q$ don't move, since their components never changed.",
        )
        yield beat(
            r"The product pairs \e{$\theta$ components} with \m{$\eta$ components}. Each rule fixes one.",
            formula(rf"${PRODUCT} = \e{{u_\theta}}\cdot\m{{v_\eta}} = \val{{product}}$"),
            sweep(1.2, time=0, detour=0),
            arrange(*(topic.panels_for(display)[-1] for display in (atlas.natural, atlas.expectation))),
            sentence(2),
            sweep(2.5, time=1),
            say="The inner product is $u$ in $θ$, dotted with $v$ in $η$. "
            "Each rule freezes one, so we call them dual.",
        )
