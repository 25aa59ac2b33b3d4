"""R runs along a curve and stops at each right angle, where its divergence is at a top or a bottom."""

from duallyflat.diagrams.components.tosses import MODEL, OUTCOMES
from duallyflat.diagrams.topics import critical_points
from duallyflat.diagrams.topics.critical_points import Profile
from duallyflat.scenes.engine.diagram_scene import DiagramScene
from duallyflat.scenes.moves import (
    Move,
    Script,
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

_WIDTHS = (6, 5)


def _measured(name: str, profile: Profile) -> list[Move]:
    return formula(
        rf"$\gap{{{profile.measure}}} = \val{{{name}_height}}$,   angle at $R$"
        rf"{'' if name == 'circle' else ' in the metric'}: $\val{{{name}_angle}}$"
    )


def _visit(name: str, profile: Profile, index: int, seconds: float) -> list[Move]:
    place = profile.critical[index].parameter
    return [sweep(seconds, linear=False, **{name: place}), show(f"{name}.feet.{index}")]


def _findings(arch: Profile) -> tuple[str, str]:
    """A caption and a speech."""
    if arch.holds_p:
        return "This $P$ is on $S$, so the single minimum is $P$ itself.", (
            "This $P$ is already on the arch, so we find just one valley, where the divergence is zero."
        )
    if arch.with_nature("maximum"):
        return "Three right angles: two minima, with a maximum between them.", (
            "Stop wherever the corner is square. "
            "First comes a valley, then a peak, and then a second valley. All three pass the same test."
        )
    return "From this $P$ the divergence has a single minimum.", (
        "Stop where the corner is square. From this $P$, we find just one valley. But that is luck."
    )


class CriticalPoints(DiagramScene[critical_points.CriticalPoints]):
    topic_name = "critical-points"

    @classmethod
    def pose(cls, topic: critical_points.CriticalPoints) -> dict[str, float]:
        foot = topic.reverse.critical[0].parameter
        far_end = max(topic.reverse.slide, key=lambda end: abs(end - foot))
        return {"circle": topic.circle.slide[0], "arch": topic.arch.slide[1], "reverse": far_end}

    @classmethod
    def script(cls, topic: critical_points.CriticalPoints) -> Script:
        circle, arch = topic.circle, topic.arch
        chart, chosen = ("plane", "circle") if topic.chosen is circle else ("triangle", "arch")
        approach, landing = _visit("circle", circle, 0, 2.5)
        level = formula(r"the \gap{divergence} is level at each right angle in the metric")

        yield beat(
            "Here $P$ is on the circle, so it is its own nearest point."
            if circle.holds_p
            else "On a circle, the nearest point to $P$ is the foot of a perpendicular.",
            morph(show("model", "circle.P", "circle.R"), arrange("plane", "circle", widths=_WIDTHS)),
            draw("circle.graph"),
            _measured("circle", circle),
            approach,
            sentence(2),
            landing,
            say="Slide $R$ around a circle, and plot half its squared distance from $P$. "
            "At the bottom of the graph, "
            + ("$R$ is $P$ itself." if circle.holds_p else "the segment meets the circle squarely."),
        )
        yield beat(
            "The farthest point has a right angle, which only says the graph is level."
            if circle.holds_p
            else "But so is the farthest: a right angle only says the graph is level.",
            _measured("circle", circle),
            focus("model", "circle.P", "circle.R", "circle.graph", "circle.feet.1"),
            _visit("circle", circle, 1, 3.5),
            sentence(2),
            focus(),
            say=f"Keep going, and we find {'a' if circle.holds_p else 'a second'} right angle, "
            "at the very worst point. "
            "The angle cannot tell a valley from a peak.",
        )
        yield beat(
            r"Now $S$ is the binomials, and \e{e-geodesics} run from $P$ to $R$.",
            morph(
                show("arch.P", "arch.R", "arch.graph"),
                arrange("triangle", "arch", widths=_WIDTHS),
                seconds=2.2,
                becoming={"circle": "arch"},
            ),
            sentence(2),
            formula(f"{OUTCOMES}; $S$ is ${MODEL}$"),
            sentence(3),
            sweep(3.5, arch=arch.slide[0]),
            say="Distributions do this too. "
            "This arch holds every coin, tossed twice, with chance $u$ of heads. "
            "Slide $R$ along it, and plot KL from $R$ to $P$.",
        )
        caption, speech = _findings(arch)
        yield beat(
            caption,
            _measured("arch", arch),
            [] if arch.holds_p else sentence(2),
            *(_visit("arch", arch, index, 2) for index in range(len(arch.critical))),
            say=speech,
        )
        yield beat(
            "As $P$ moves, a minimum and a maximum appear or vanish together.",
            level,
            hide("arch.R"),
            show("arch.feet", seconds=0),
            sweep(0.8, room=1),
            sentence(2),
            sweep(3, moved=1),
            hold(0.5),
            sweep(3, moved=0),
            sweep(0.8, room=0),
            say="Now move $P$, and watch the graph change shape. A valley and a peak can merge "
            "and disappear, or be born as a pair, and their right angles go with them.",
        )
        yield beat(
            r"Reverse the order: on an e-flat $S$, the \m{m-projection} is always unique.",
            level,
            morph(
                hide("arch.feet"),
                show("reverse.graph", "reverse.R"),
                arrange("triangle", "reverse", widths=_WIDTHS),
                becoming={"arch.graph": "reverse.graph"},
            ),
            _measured("reverse", topic.reverse),
            sentence(2),
            _visit("reverse", topic.reverse, 0, 3),
            say="Now use KL from $P$ to $R$. The arch is straight in $θ$, "
            "which is just the flatness that this order needs, so there is only one valley.",
        )
        yield beat(
            "Without the matching flatness, a right angle only marks a critical point.",
            formula(r"a right angle in the metric $\Leftrightarrow$ the divergence is level along $S$"),
            morph(
                hide("reverse", "circle.R", "circle.feet"),
                arrange(chart, chosen, widths=_WIDTHS),
                becoming={"reverse.graph": f"{chosen}.graph", "arch.P": f"{chosen}.P"},
            ),
            draw(f"{chosen}.feet"),
            say="So a perpendicular finds the level points. "
            "To be sure of the closest, we need the right kind of flatness too.",
        )
