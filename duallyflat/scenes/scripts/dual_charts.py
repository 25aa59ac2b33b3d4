"""A tangent plane rolls under ψ and its slopes draw a second chart; the height above it uses both."""

from duallyflat.diagrams.topics import dual_charts
from duallyflat.diagrams.topics.dual_charts import SUM
from duallyflat.diagrams.topics.dual_charts.landscapes import SWING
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
    jump,
    morph,
    sentence,
    show,
    sweep,
    trailing,
)

_NORMALISER = r"for statistics $T$, it makes $p(x) = \exp(\e{\theta} \cdot T(x) - \e{\psi(\theta)})$ total 1"
_DUAL = r"$\m{\psi^*(\eta)} = \e{\theta} \cdot \m{\eta} - \e{\psi(\theta)}$"
_PLANE = r"$\e{\theta} \cdot \m{\eta_P} - \m{\psi^*(\eta_P)}$"
_CHARTS = arrange("natural", "link", "expectation", widths=(5, 1, 5))


def _there_and_back(kind: str, seconds: float, back: float = -1, forth: float = 1) -> list[Move]:
    legs = ((0.3, forth), (0.45, back), (0.25, 0))
    return [sweep(share * seconds, linear=False, **{kind: to}) for share, to in legs]


class DualCharts(DiagramScene[dual_charts.DualCharts]):
    topic_name = "dual-charts"

    @classmethod
    def pose(cls, topic: dual_charts.DualCharts) -> dict[str, float]:
        return {"turn": -SWING, "apart": 0, "bar": 0}

    @classmethod
    def script(cls, topic: dual_charts.DualCharts) -> Script:
        atlas = topic.atlas
        name, potential = (
            ("log-normaliser", _NORMALISER) if atlas.has_distributions else ("potential", atlas.definition)
        )
        height = (
            rf"$\gap{{{atlas.divergence('P', 'Q')}}} = \e{{\psi(\theta_Q)}}"
            r" - (\e{\theta_Q} \cdot \m{\eta_P} - \m{\psi^*(\eta_P)})$"
        )

        yield beat(
            rf"Each point of the \e{{$\theta$ chart}} is {atlas.noun}.",
            show("P", "theta_grid", seconds=0),
            arrange("natural"),
            formula(rf"{atlas.natural.definition}$\qquad \e{{\theta_P = \val{{theta}}}}$"),
            trailing(sweep(1.6, e=0.8), "P"),
            trailing(sweep(1.4, e=0), "P"),
            say=f"We begin in the $θ$ chart, where two numbers pick out {atlas.spoken_noun}.",
        )
        yield beat(
            rf"Over it stands the {name} $\e{{\psi}}$, a convex surface.",
            morph(show("surface", "floor"), arrange("natural", "surface")),
            formula(potential),
            sentence(2),
            sweep(3, turn=0),
            say="Above each point, plot $ψ$, "
            "the amount we subtract in the exponent to make the probabilities total one. "
            "The surface is always convex."
            if atlas.has_distributions
            else "Above each point, plot the value of $ψ$. "
            "We get a convex surface, and all of the geometry will come from it.",
        )
        yield beat(
            r"The \m{slopes} of its tangent plane name the point too.",
            show("plane", "slopes"),
            formula(r"$\m{\eta} = \nabla\psi(\e{\theta})\qquad\m{\eta_P = \val{eta}}$"),
            morph(hide("theta_grid", "floor"), arrange("surface", "expectation")),
            sentence(2),
            [trailing(leg, "P") for leg in _there_and_back("e", 5.5, *topic.roll)],
            say="Lay a plane against the surface at $P$, and call its two slopes $η$. "
            "As $P$ moves, the plane tilts, and no tilt occurs twice. So $η$ is a second chart.",
        )
        yield beat(
            r"So $\e{\nabla\psi}$ carries the \e{$\theta$ grid} over to the \m{$\eta$ chart}.",
            formula(r"$\e{\theta_P = \val{theta}} \quad\mapsto\quad \m{\eta_P = \val{eta}}$"),
            morph(jump(carried=0), show("forth", "theta_grid"), _CHARTS),
            sweep(2.2, carried=1),
            sentence(2),
            draw("walk.e", seconds=0.7),
            _there_and_back("e", 4),
            say="The gradient of $ψ$ takes us from one chart to the other. "
            "Walk along a straight line in $θ$, "
            "and watch the path that the same point follows in $η$.",
        )
        yield beat(
            r"The slopes of the dual potential $\m{\psi^*}$ carry the \m{$\eta$ grid} back.",
            morph(hide("walk"), show("theta_grid", opacity=0.45), seconds=0.6),
            draw("back", "eta_grid", seconds=1.5),
            formula(_DUAL + r"$\qquad \e{\theta} = \nabla\psi^*(\m{\eta})$"),
            sentence(2),
            draw("walk.m", seconds=0.7),
            _there_and_back("m", 4),
            say="The way back is a gradient too, of the Legendre dual, $ψ^*$. "
            "This time the walk is straight in $η$.",
        )
        yield beat(
            r"The \gap{divergence} is the height of $Q$ above the \m{tangent plane} at $P$.",
            formula(r"the plane that touches $\e{\psi}$ at $P$ has height " + _PLANE),
            morph(hide("walk", "slopes"), jump(bar=1), show("Q", "gap"), arrange("surface")),
            sweep(4, apart=1, turn=SWING / 2),
            sentence(2),
            focus("gap", "plane", "P", "Q"),
            formula(height),
            say="Return to the surface, and let a second point, $Q$, move away from $P$. "
            f"Its height above the tangent plane is {atlas.divergence_name} from $P$ to $Q$."
            if topic.apart
            else f"Return to the surface. The height of $Q$ above the tangent plane is "
            f"{atlas.divergence_name} from $P$ to $Q$. Here $Q$ is $P$ itself, so that is zero.",
        )
        yield beat(
            r"So it takes $\e{\theta}$ from one point and $\m{\eta}$ from the other.",
            formula(topic.statement + SUM),
            morph(hide("P.label", "Q.label"), show("theta_grid", "taken"), _CHARTS),
            sentence(2),
            focus("taken", "P", "Q"),
            trailing(sweep(1.8, apart=0.3), "Q"),
            trailing(sweep(2.2, apart=1), "Q"),
            focus(),
            say="Write that height out, and both charts appear. "
            "It is $ψ$ at $Q$, plus $ψ^*$ at $P$, minus $θ$ of $Q$ dotted with $η$ of $P$.",
        )
