"""An acceleration is split, steered and turned; then a growing penalty flattens a fitted surface."""

from duallyflat.diagrams.components.saddles import DISTRIBUTION
from duallyflat.diagrams.core.formatting import written_point
from duallyflat.diagrams.topics import second_fundamental_form
from duallyflat.diagrams.topics.second_fundamental_form import LOSS
from duallyflat.diagrams.topics.second_fundamental_form.flattening import SWING, TARGET, fits
from duallyflat.scenes.engine.diagram_scene import DiagramScene
from duallyflat.scenes.engine.telling import Extras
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

_WIDTHS = (3, 2)
_FIT = (
    r"$\mathrm{KL}[\m{q} : p] = \val{kl}\qquad\|L\| = \val{fitted_norm}\qquad"
    r"\e{\kappa = \val{fitted_kappa}}\qquad\mu = \val{penalty}$"
)
_SPLIT = r"$a = \fisher{a_{\mathrm{tan}}} + \gap{L(v, v)}$"


class SecondFundamentalForm(DiagramScene[second_fundamental_form.SecondFundamentalForm]):
    topic_name = "second-fundamental-form"

    @classmethod
    def pose(cls, topic: second_fundamental_form.SecondFundamentalForm) -> dict[str, float]:
        curve = {"kappa": topic.bent, "angle": topic.angle, "steer": 1, "travel": -1, "traced": 0}
        return curve | {"penalty": 0, "wide": 0, "turn": SWING, "fit_turn": SWING}

    @classmethod
    def extras(cls, topic: second_fundamental_form.SecondFundamentalForm) -> Extras:
        bend, fit = arrange("split", "bends", widths=_WIDTHS), arrange("fit", "path", widths=_WIDTHS)
        return Extras(views={"kappa": bend, "point": bend, "penalty": fit})

    @classmethod
    def script(cls, topic: second_fundamental_form.SecondFundamentalForm) -> Script:
        yield beat(
            r"A point moves in the \e{model}, with velocity $v$ and acceleration $a$.",
            morph(show("surface", "axes", "curve", "dot"), arrange("split")),
            formula(rf"distributions of two signs, ${DISTRIBUTION}$"),
            sweep(1.5, turn=0),
            sentence(2),
            sweep(1.8, travel=0),
            draw("velocity", seconds=0.7),
            draw("acceleration", seconds=0.7),
            say="This surface is a model, and each point on it is a distribution. "
            "Travel along it, and stop to draw the velocity, $v$, and the acceleration.",
        )
        yield beat(
            r"Split $a$ into a \fisher{tangent part} and a \gap{normal part}.",
            show("plane"),
            draw("parts"),
            focus("plane", "parts", "acceleration", "dot"),
            formula(f"{_SPLIT}, at right angles in the Fisher metric"),
            sweep(3, turn=-SWING / 2),
            say="Split the acceleration into a part in the tangent plane, and a part at right angles to it "
            "in the Fisher metric.",
        )
        yield beat(
            r"Steering changes only the \fisher{tangent part}. The \gap{rest} is the surface's doing.",
            formula(f"{_SPLIT}, where $L$ is the second fundamental form"),
            sweep(3, steer=-1, turn=0),
            sentence(2),
            focus("surface", "parts", "curve", "dot"),
            sweep(2, steer=1),
            say="Steer left or right, and only the tangent part changes. "
            "The normal part is forced on us by the surface. It is the second fundamental form, $L$.",
        )
        yield beat(
            r"Turn $v$: the greatest \gap{bend} is the norm $\|L\|$.",
            hide("acceleration", "parts.tangent", "parts.box", "parts.corner", "plane.label"),
            sweep(1, angle=0, steer=0, wide=1),
            morph(show("bends"), arrange("split", "bends", widths=_WIDTHS)),
            formula(r"$\gap{\mathrm{bend} = \val{bend}}\qquad\|L\| = \val{norm}$"),
            sweep(4, angle=180, traced=180),
            sentence(2),
            show("norm"),
            sweep(1.4, angle=topic.angle),
            say="Now turn the velocity, and plot the length of the normal part, at unit speed. "
            "Its greatest value is called the norm of $L$.",
        )
        yield beat(
            r"$\|L\|$ vanishes on a plane. It is not the Gauss curvature $K$.",
            formula(
                rf"at ${written_point(topic.point)}$:"
                r"$\qquad\e{\kappa = \val{kappa}}\qquad\|L\| = \val{norm}\qquad K = \val{gauss}$"
            ),
            sweep(1.8, kappa=0),
            hold(0.6),
            sentence(2),
            sweep(1.2, kappa=topic.kappas[1]),
            hold(0.6),
            sentence(3),
            sweep(1.5, kappa=topic.kappa),
            say="Change $κ$, and watch both numbers. "
            "The norm says how the model bends in the space around it. "
            "The Gauss curvature depends only on lengths within it.",
        )
        yield beat(
            r"Now fit a \m{target $q$}, choosing both the point $p$ and $\kappa$.",
            # The two surfaces are cut differently, so the pieces of one must not travel to the other.
            morph(
                show("fit"), arrange("fit"), becoming={"curve": "fit.skyline", "dot": "fit", "surface": "old"}
            ),
            formula(rf"minimise ${LOSS},\qquad \m{{q = {written_point(TARGET)}}},\qquad\mu = 0$"),
            sentence(2),
            sweep(3, fit_turn=-SWING),
            say="Now fit a target, and let the fit choose the bend as well. With no penalty, the surface "
            "passes right through the target.",
        )
        yield beat(
            r"As the penalty $\mu$ grows, the surface flattens and the fit worsens.",
            morph(
                show("path", "exact"),
                hide("fit.label", "exact.label"),
                arrange("fit", "path", widths=_WIDTHS),
            ),
            formula(_FIT),
            sentence(2),
            sweep(5.5, penalty=1.3 * fits().flat_from, fit_turn=0),
            show("fit.label", "exact.label"),
            say="Now charge a price, $μ$, for the norm of $L$. "
            "As the price rises, the best surface gives up some of its fit in order to bend less.",
        )
        yield beat(
            "A penalty flattens the model, and a large enough one makes it a plane.",
            show("flat"),
            formula(_FIT),
            focus("surface", "fit.skyline", "path"),
            hold(1),
            sentence(2),
            focus(),
            sweep(2, penalty=topic.penalty),
            say="Beyond a certain penalty no bend is worth its price, "
            "and the best surface is exactly a plane. Now return to our own penalty.",
        )
