"""Circles of one Fisher size measure the chord; it bends into a semicircle, and every wiggle is longer."""

from duallyflat.diagrams.topics import half_plane
from duallyflat.diagrams.topics.half_plane import ROOTS, WIGGLES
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
    morph,
    sentence,
    show,
    sweep,
)

_METRIC = (
    r"a step has length $\mathit{d}s$, where "
    r"$\mathit{d}s^2 = 2\,(\mathit{d}u^2 + \mathit{d}\sigma^2)/\sigma^2$"
)
_DISTANCE = r"\fisher{d = \val{distance}}"


class HalfPlane(DiagramScene[half_plane.HalfPlane]):
    topic_name = "half-plane"

    @classmethod
    def pose(cls, topic: half_plane.HalfPlane) -> dict[str, float]:
        waves = {"first": 0, "second": 0, "third": 0}
        return {"rise": 0, "walked": 0, "bend": 0, "level": 0, "reach": 1, **waves}

    @classmethod
    def script(cls, topic: half_plane.HalfPlane) -> Script:
        shape = "vertical line" if topic.upright else "semicircle"
        three = (
            rf"${_DISTANCE} \qquad \gap{{{ROOTS[0]} = \val{{pq}}}}"
            rf" \qquad \gap{{{ROOTS[1]} = \val{{qp}}}}$"
        )

        yield beat(
            r"Each point is a Gaussian. In Fisher length, these \fisher{circles} are all equal.",
            show("P", "Q", "probe", seconds=0),
            show("field", opacity=0.7, seconds=0),
            arrange("plane", "distribution", widths=(2, 1)),
            sweep(2.2, rise=1),
            sentence(2),
            formula(_METRIC),
            sweep(2.5, rise=-1),
            sweep(0.8, rise=0),
            say="Plot each Gaussian by its width, and its mean over root two. "
            "Narrow bells are easier to tell apart, "
            "so circles of one true size look smaller lower down.",
        )
        yield beat(
            r"Measure the straight chord in \fisher{circles}, each $\val{diameter}$ across.",
            formula(_METRIC),
            morph(hide("probe", "field"), show("chord", "path", "circles"), arrange("plane")),
            sentence(2),
            formula(r"length $\val{walked}$"),
            sweep(3, linear=True, walked=1),
            say="That gives us a way to measure a path. "
            "Lay these circles end to end along the straight line from $P$ to $Q$, and count them.",
        )
        yield beat(
            "With equal means, no bending can shorten it."
            if topic.upright
            else "Bend it upward, where circles are larger, and it gets shorter.",
            formula(r"length $\val{walked}$"),
            sweep(0 if topic.upright else 3.5, bend=1),
            say="These two bells share a mean, so any sideways detour would only add length."
            if topic.upright
            else "Higher up, each circle covers more ground, so a detour through wider bells saves length.",
        )
        yield beat(
            rf"The shortest path is part of a \fisher{{{shape}}} that stands on $\sigma = 0$.",
            draw("semicircle", seconds=1.5),
            sentence(2),
            morph(hide("path", "circles"), show("geodesic"), seconds=0.8),
            formula(rf"chord length $\val{{chord}} \geq {_DISTANCE}$, the Fisher–Rao distance"),
            [sentence(3), sweep(2.8, sunk=1), hold(0.8), sweep(1.5, sunk=0)] if topic.can_sink else [],
            say=f"The best path follows this {shape}, which meets the axis squarely. "
            "Its length is the Fisher–Rao distance."
            + (" Narrow both bells, and the chord falls far behind." if topic.can_sink else ""),
        )
        yield beat(
            "Keep the ends fixed, and every wiggle makes it longer.",
            morph(hide("chord", "geodesic.label", "semicircle.spokes"), show("wiggle"), seconds=0.7),
            formula(rf"length $\val{{wiggle}} \geq {_DISTANCE}$"),
            sentence(2),
            [sweep(1.3, first=first, second=second, third=third) for first, second, third in WIGGLES],
            sentence(3),
            sweep(1.3, first=0, second=0, third=0),
            say="Let's test that. Push the path to one side, then the other, or put a ripple in it. "
            "The length never drops below the distance.",
        )
        yield beat(
            r"Compare $d$ with \gap{both orders of KL}: near $P$, all three agree.",
            morph(hide("wiggle"), arrange("plane", "roots", widths=(3, 2))),
            sentence(2),
            draw("graph", seconds=0.8),
            formula(three),
            sentence(3),
            sweep(2.5, reach=0.05),
            hold(0.5),
            sweep(1.8, reach=1),
            say="How does KL compare? Take the square root of twice the divergence, in each order. "
            "As $Q$ slides toward $P$, both hug the true distance.",
        )
        yield beat(
            "At equal widths, both square roots overshoot the distance.",
            formula(three),
            focus("roots", "P", "Q"),
            sentence(3),
            sweep(2.5, level=1),
            hold(0.5),
            say="Do the two always bracket the distance? No. Make the widths equal, and both lie above it.",
        )
        yield beat(
            r"Unlike KL, the \fisher{distance} is the length of a shortest path.",
            formula(three),
            sweep(1.5, level=0, reach=topic.apart),
            sentence(2),
            show("circles", "geodesic", "chord", "semicircle"),
            say="This is the hyperbolic plane. "
            "Its distance is the same in both directions, and KL matches it only up close.",
        )
