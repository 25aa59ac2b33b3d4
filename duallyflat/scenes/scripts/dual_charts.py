"""A tangent plane rolls under ψ and its slopes draw a second chart; the height above it uses both."""

from duallyflat.diagrams.topics import dual_charts
from duallyflat.diagrams.topics.dual_charts import SUM
from duallyflat.diagrams.topics.dual_charts.landscapes import SWING
from duallyflat.scenes.engine.diagram_scene import DiagramScene
from duallyflat.scenes.moves import Move, Script, arrange, beat, draw, formula, hide, jump, show, sweep

_NORMALISER = r"for statistics $T$, it makes $p(x) = \exp(\e{\theta} \cdot T(x) - \e{\psi(\theta)})$ total 1"
_DUAL = r"$\m{\psi^*(\eta)} = \e{\theta} \cdot \m{\eta} - \e{\psi(\theta)}$"
_PLANE = r"$\e{\theta} \cdot \m{\eta_P} - \m{\psi^*(\eta_P)}$"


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

        yield beat(
            rf"Each point of the \e{{$\theta$ chart}} is {atlas.noun}.",
            show("P", seconds=0),
            arrange("natural"),
            formula(rf"{atlas.natural.definition}$\qquad \e{{\theta_P = \val{{theta}}}}$"),
            draw("theta_grid", seconds=1.5),
            say=f"We begin in the $θ$ chart, where two numbers pick out {atlas.spoken_noun}.",
        )
        yield beat(
            rf"Over it stands the {name} $\e{{\psi}}$, a convex surface.",
            show("surface", "floor", seconds=0),
            arrange("natural", "surface"),
            formula(potential),
            sweep(3.5, turn=0),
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
            hide("theta_grid", "floor"),
            arrange("surface", "expectation"),
            formula(r"$\m{\eta} = \nabla\psi(\e{\theta})\qquad\m{\eta_P = \val{eta}}$"),
            _there_and_back("e", 5.5, *topic.roll),
            say="Lay a plane against the surface at $P$, and call its two slopes $η$. "
            "As $P$ moves, the plane tilts, and no tilt occurs twice. So $η$ is a second chart.",
        )
        yield beat(
            r"So $\e{\nabla\psi}$ carries the \e{$\theta$ grid} over to the \m{$\eta$ chart}.",
            arrange("natural", "link", "expectation", widths=(5, 1, 5)),
            formula(r"$\e{\theta_P = \val{theta}} \quad\mapsto\quad \m{\eta_P = \val{eta}}$"),
            draw("forth", "theta_grid", "walk.e", seconds=1.5),
            _there_and_back("e", 4),
            say="The gradient of $ψ$ takes us from one chart to the other. "
            "Walk along a straight line in $θ$, "
            "and watch the path that the same point follows in $η$.",
        )
        yield beat(
            r"The slopes of the dual potential $\m{\psi^*}$ carry the \m{$\eta$ grid} back.",
            hide("walk"),
            show("theta_grid", opacity=0.45),
            formula(_DUAL + r"$\qquad \e{\theta} = \nabla\psi^*(\m{\eta})$"),
            draw("back", "eta_grid", "walk.m", seconds=1.5),
            _there_and_back("m", 4),
            say="The way back is a gradient too, of the Legendre dual, $ψ^*$. "
            "This time the walk is straight in $η$.",
        )
        yield beat(
            r"The \gap{divergence} is the height of $Q$ above the \m{tangent plane} at $P$.",
            hide("walk", "slopes"),
            jump(bar=1),
            arrange("surface"),
            formula(r"the plane that touches $\e{\psi}$ at $P$ has height " + _PLANE),
            show("Q", "gap", seconds=0.3),
            sweep(3.5, apart=1),
            sweep(2, turn=SWING / 2),
            say="Return to the surface, and let a second point, $Q$, move away from $P$. "
            f"Its height above the tangent plane is {atlas.divergence_name} from $P$ to $Q$."
            if topic.apart
            else f"Return to the surface. The height of $Q$ above the tangent plane is "
            f"{atlas.divergence_name} from $P$ to $Q$. Here $Q$ is $P$ itself, so that is zero.",
        )
        yield beat(
            r"So it takes $\e{\theta}$ from one point and $\m{\eta}$ from the other.",
            hide("P.label", "Q.label", seconds=0.2),
            show("theta_grid", seconds=0),
            arrange("natural", "link", "expectation", widths=(5, 1, 5)),
            show("taken"),
            formula(topic.statement + SUM),
            sweep(1.8, apart=0.3),
            sweep(2.2, apart=1),
            say="Write that height out, and both charts appear. "
            "It is $ψ$ at $Q$, plus $ψ^*$ at $P$, minus $θ$ of $Q$ dotted with $η$ of $P$.",
        )
