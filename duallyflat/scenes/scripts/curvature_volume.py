"""Three balls grow, take their true shapes and are laid flat; then their areas meet the series."""

from duallyflat.diagrams.topics import curvature_volume
from duallyflat.diagrams.topics.curvature_volume import FAR
from duallyflat.diagrams.topics.curvature_volume.balls import LARGEST, SWING, WORLDS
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

_SMALL = 0.15
_WHILE_SMALL = ("exact.simplex", "series.simplex", "series.label", "now.simplex")
_RADIUS = r"$r = \val{radius}$"
_RATIOS = (
    rf"{_RADIUS}$\qquad$area over $\pi r^2$:$\quad\val{{gaussian}},\quad\val{{plane}},\quad\val{{simplex}}$"
)
_SERIES = r"in $n$ dimensions the ratio starts as \cross{$1 - Rr^2\,/\,(6(n + 2))$}; here $n = 2$"
_OUTGROWING = (
    rf"{_RADIUS}$\qquad$\fisher{{exact $\val{{gaussian}}$}}$\qquad$"
    r"\cross{series $\val{gaussian_series}$}"
)
_EXTREMES = rf"{_RADIUS}$\qquad$Gaussians $\val{{gaussian}}\qquad$three outcomes $\val{{simplex}}$"


class CurvatureVolume(DiagramScene[curvature_volume.CurvatureVolume]):
    topic_name = "curvature-volume"

    @classmethod
    def pose(cls, topic: curvature_volume.CurvatureVolume) -> dict[str, float]:
        return {"radius": LARGEST, "reach": LARGEST, "span": LARGEST, "charted": 0.45, "turn": -SWING}

    @classmethod
    def script(cls, topic: curvature_volume.CurvatureVolume) -> Script:
        yield beat(
            r"A \fisher{ball} holds every point within a distance $r$ of its centre.",
            show("ball", seconds=0),
            arrange(*(f"{key}-chart" for key in WORLDS)),
            formula(r"between distributions, distance is Fisher–Rao distance$\qquad r = \val{charted}$"),
            sweep(4, charted=LARGEST),
            say="Stand at one point, and walk the same distance in every direction. "
            "Here is the ball you cover among Gaussians, in the plane, and on three outcomes.",
        )
        yield beat(
            "Drawn with true lengths, they lie on a saddle, a plane and a sphere.",
            sentence(2),
            morph(
                jump(cut=1),
                show("surface", "net.centre"),
                arrange(*WORLDS),
                seconds=2.6,
                becoming={"ball.centre": "net.centre"},
            ),
            morph(jump(cut=0), show("net"), seconds=0.6),
            sweep(3, turn=SWING),
            sentence(3),
            formula("the scalar curvature $R$ is negative, zero and positive"),
            sweep(1.8, turn=0),
            say="The outer two charts distort lengths. "
            "Undo that, and we find a saddle and part of a sphere. "
            "The scalar curvature, $R$, tells these shapes apart.",
        )
        yield beat(
            "Cut each ball, and lay every circle flat at its true length.",
            morph(jump(cut=1), hide("surface", "net"), seconds=0.8),
            sentence(2),
            sweep(3.5, laid=1),
            show("wedge"),
            say="Which ball has the most room? "
            "To compare them, press each one flat, ring by ring, without any stretching.",
        )
        yield beat(
            r"Negative curvature has \gap{area to spare}, and positive falls short.",
            formula(_RATIOS),
            focus("gaussian"),
            hold(1),
            sentence(2),
            focus("simplex"),
            hold(1),
            sentence(3),
            focus(),
            sweep(2.5, radius=0.45),
            sweep(2, radius=LARGEST),
            say="The saddle's circles are too long, so they overlap. "
            "The sphere's are too short, and leave a gap. The smaller the ball, the less it shows.",
        )
        yield beat(
            "For a small ball, the difference is nearly proportional to $Rr^2$.",
            formula(_RATIOS),
            hide("wedge"),
            sweep(1.2, laid=0),
            morph(jump(cut=0), show("surface", "net", "exact", "now"), arrange("gaussian", "ratios")),
            sweep(1.8, radius=_SMALL),
            sentence(2),
            draw("series"),
            formula(_SERIES),
            sweep(3.5, radius=LARGEST),
            say="Divide each area by that of a flat disc. For a small ball, the ratio departs from one in "
            "proportion to the curvature, and to the radius squared.",
        )
        yield beat(
            r"Large balls of Gaussians outgrow the \cross{series}.",
            formula(_OUTGROWING),
            morph(hide(*_WHILE_SMALL), arrange("ratios")),
            sentence(2),
            sweep(3.5, radius=FAR, span=FAR),
            show("outgrown"),
            say="That is only the start of a series. "
            "Large balls of Gaussians grow exponentially, and leave it behind.",
        )
        yield beat(
            "A small ball holds more where $R < 0$, and less where $R > 0$.",
            formula(_OUTGROWING),
            hide("outgrown", seconds=0.2),
            sweep(2, radius=topic.radius, span=topic.reach),
            morph(
                jump(reach=topic.reach, turn=-SWING),
                show(*_WHILE_SMALL),
                arrange("gaussian", "ratios", "simplex"),
            ),
            sentence(2),
            formula(_EXTREMES),
            sweep(2.5, turn=0),
            say="So we could discover curvature without ever leaving the surface. "
            "Just measure the area of a small ball, and compare it with a flat one.",
        )
