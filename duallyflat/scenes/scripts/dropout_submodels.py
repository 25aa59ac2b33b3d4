"""Two sub-models fit a target; their mean is followed as α changes and the surface flattens."""

from duallyflat.diagrams.components.saddles import DISTRIBUTION
from duallyflat.diagrams.topics import dropout_submodels
from duallyflat.diagrams.topics.dropout_submodels import SWING
from duallyflat.scenes.engine.diagram_scene import DiagramScene
from duallyflat.scenes.moves import (
    Script,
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
    trailing,
)

_WIDTHS = (9, 5)
_STATE = r"$\kappa = \val{kappa}\qquad\alpha = \val{alpha}\qquad\gap{\mathrm{gap} = \val{gap}}$"


class DropoutSubmodels(DiagramScene[dropout_submodels.DropoutSubmodels]):
    topic_name = "dropout-submodels"

    @classmethod
    def pose(cls, topic: dropout_submodels.DropoutSubmodels) -> dict[str, float]:
        return {"kappa": topic.bent, "alpha": 1, "share": 0, "turn": SWING}

    @classmethod
    def script(cls, topic: dropout_submodels.DropoutSubmodels) -> Script:
        first, second = 0.42 * topic.corner
        held = "that point still" if topic.fits_agree else "the whole line"

        yield beat(
            r"Two units, with weights $\theta_1$ and $\theta_2$, reach a \e{surface} of distributions.",
            morph(show("surface", "axes", "probe", "bars"), arrange("model", "probe", widths=_WIDTHS)),
            formula(rf"${DISTRIBUTION},\qquad\kappa = \val{{kappa}}$"),
            sweep(2, turn=0),
            sentence(2),
            trailing(sweep(2.5, first=first, second=second), "probe"),
            say="A distribution on two signs has three coordinates. Our model has only two weights, so it "
            "is a surface, with a bend set by $κ$.",
        )
        yield beat(
            "Drop one unit, and a line is left. Drop both: a point.",
            formula(
                r"a dropped unit has weight 0:$\qquad\theta_1 = \val{first}\qquad\theta_2 = \val{second}$"
            ),
            sweep(1.2, first=2 * first, second=0),
            draw("sub.1", seconds=0.7),
            sentence(2),
            trailing(sweep(2, first=0, second=2 * second), "probe"),
            draw("sub.2", seconds=0.7),
            sweep(1, second=0),
            show("origin"),
            say="Dropping a unit sets its weight to zero, which leaves a line, called a sub-model. "
            "The other unit gives another, and dropping both leaves one point.",
        )
        yield beat(
            r"Each of the two sub-models fits the \m{target $q$} as well as it can.",
            morph(hide("probe"), show("target", "goal"), arrange("model", "members", widths=_WIDTHS)),
            focus("sub", "target", "projections", "fits", "members"),
            formula(r"$p_i$ has the least $\mathrm{KL}[\m{q} : p]$ on the $\theta_i$ axis"),
            sentence(2),
            draw("projections", seconds=1.6),
            show("fits"),
            say="Give both sub-models the same target, $q$. "
            "Each picks the point on its own line with the least KL from $q$ to that point.",
        )
        yield beat(
            r"Here the two fits are one point, and so are all their \gap{means $M$}."
            if topic.fits_agree
            else r"Weighted geometric \gap{means $M$} of the fits lie on a straight line.",
            show("projections", opacity=0.4),
            draw("chord"),
            hide("goal", seconds=0.25),
            but(show("mean", "gap"), "gap.label"),
            formula(
                r"height above the surface:$\quad"
                r"\gap{\mathrm{gap} = \theta_{12} - \kappa\,\theta_1\theta_2 = \val{gap}}$"
            ),
            sentence(2),
            sweep(2.4, share=1),
            sweep(1.6, share=0.5),
            sentence(3),
            focus("surface", "chord", "mean", "gap"),
            show("gap.label"),
            sweep(2, turn=SWING),
            say="Now average the two fits. For this target they are the same, "
            "so their mean is on the surface. The gap, its height above the surface, is zero."
            if topic.fits_agree
            else "Now average the two fits. "
            "Their geometric means lie on a straight line, which need not follow the surface. "
            "The gap says how far above or below it we land.",
        )
        yield beat(
            r"Try other $\alpha$-means: $\alpha = -1$ is arithmetic, and $1$ geometric.",
            formula(_STATE),
            morph(
                hide("gap.label", "target", "projections"),
                show("gaps"),
                arrange("model", "gaps", widths=_WIDTHS),
            ),
            sentence(2),
            sweep(1.8, alpha=-1),
            hold(0.6),
            sweep(2.6, alpha=topic.alphas[1], turn=0),
            sentence(3),
            sweep(1.4, alpha=1),
            say="There is a mean for every $α$. "
            "Slide to minus one, the arithmetic mean, and then up past the geometric. "
            "The graph tracks the gap.",
        )
        yield beat(
            "Flatten the surface, and the geometric mean lies on it.",
            formula(_STATE),
            sweep(3.5, kappa=0),
            sentence(2),
            focus("surface", "chord", "mean", "gap", "gaps"),
            say=f"Flatten the surface into a plane, and it holds {held}. The geometric mean has no gap.",
        )
        yield beat(
            "The arithmetic mean leaves even this flat surface."
            if topic.leaves(0, -1)
            else "Here the arithmetic mean has no gap to see.",
            formula(_STATE),
            sweep(3, alpha=-1, dip=topic.dip(0, -1)),
            say="But the arithmetic mean follows a curve in these coordinates, and leaves even the plane."
            if topic.leaves(0, -1)
            else "For this target, the arithmetic mean is on the plane too, or too near it to tell.",
        )
        yield beat(
            r"To keep all its $\alpha$-means, a model must contain their $\alpha$-geodesics.",
            formula(_STATE),
            sentence(2),
            sweep(3, kappa=topic.kappa, alpha=topic.alpha, dip=topic.dip(topic.kappa, topic.alpha)),
            show("target", "projections"),
            show("gap.label", opacity=topic.leaves(topic.kappa, topic.alpha)),
            say=("So" if topic.leaves(0, -1) else "For other targets, though,")
            + " having no curvature is not enough. "
            "To keep every mean of one kind, a model must contain the geodesics of that kind.",
        )
