"""A network is trained, its sub-networks fill the triangle and are averaged; then four trainings compete."""

from duallyflat.diagrams.core.formatting import written
from duallyflat.diagrams.topics import dropout_network
from duallyflat.diagrams.topics.dropout_network.networks import SURE
from duallyflat.diagrams.topics.dropout_network.trainings import NAMES, ROLES
from duallyflat.geometry.curved.training import STEPS, TRAININGS
from duallyflat.scenes.engine.diagram_scene import DiagramScene
from duallyflat.scenes.moves import (
    Move,
    Script,
    arrange,
    beat,
    but,
    focus,
    formula,
    hide,
    hold,
    jump,
    morph,
    sentence,
    show,
    sweep,
    trailing,
)

_OUTPUTS = r"\e{mean $\val{mean}$}$\qquad$weight-scaled $\val{scaled}$"


def _restart(name: str) -> list[Move]:
    """Go back to the first weights, for one training."""
    start = jump(training=TRAININGS.index(name), **{name: 0})
    return morph(start, but(show(name), f"{name}.label"), seconds=0.9)


def _train(name: str, seconds: float) -> list[Move]:
    """Replay it, tracing its test loss."""
    return [sweep(seconds, linear=False, **{name: STEPS}), show(f"{name}.label", seconds=0.3)]


class DropoutNetwork(DiagramScene[dropout_network.DropoutNetwork]):
    topic_name = "dropout-network"

    @classmethod
    def pose(cls, topic: dropout_network.DropoutNetwork) -> dict[str, float]:
        return {"listed": 0, "alpha": -1} | dict.fromkeys(TRAININGS, 0)

    @classmethod
    def script(cls, topic: dropout_network.DropoutNetwork) -> Script:
        means = r"$\qquad$".join(rf"\{ROLES[name]}{{{NAMES[name]} $\val{{{name}}}$}}" for name in TRAININGS)
        drops = topic.keep < 1
        sizes = {0.5: "every mask is as likely as any other", 1: "nothing is dropped"}.get(
            topic.keep, "a likelier mask has a larger disc"
        )

        yield beat(
            r"Train a small network on three classes, with \e{dropout}.",
            morph(show("data", "wiring", "border"), arrange("data", "network")),
            formula(rf"tinted: no class reaches probability ${SURE}\qquad$step $\val{{step}}$"),
            sweep(3, dropout=STEPS),
            sentence(2),
            show("input"),
            say="A small network learns to sort points into three classes. "
            "Once it is trained, we pick one input, $x$, to study.",
        )
        yield beat(
            rf"Keep each hidden unit with probability $\rho = {written(topic.keep)}$: "
            + ("every mask gives an output." if drops else "there is only one mask."),
            morph(show("cloud", "latest"), arrange("network", "triangle", widths=(4, 5))),
            formula(rf"{sizes}$\qquad\val{{count}}$ of ${len(topic.masks)}$"),
            sentence(2),
            sweep(5, linear=True, listed=1),
            say="Dropout keeps each hidden unit with probability $ρ$. "
            "Every pattern of kept units is a sub-network, "
            "and each puts its own prediction in the triangle."
            if drops
            else "Dropout keeps each hidden unit with probability $ρ$. "
            "Here $ρ$ is one, so only the whole network puts a prediction in the triangle.",
        )
        yield beat(
            r"Their $\alpha$-mean is \m{arithmetic} at $\alpha = -1$, and \e{geometric} at $\alpha = 1$.",
            hide("latest", seconds=0.2),
            show("scaled"),
            formula(r"weight-scaled: one network that keeps every unit, times $\rho$"),
            sentence(2),
            focus("scaled", "arithmetic", "mean", "path"),
            hold(1.2),
            sentence(3),
            but(show("arithmetic", "mean", "path"), "mean.label"),
            formula(rf"$\alpha = \val{{alpha}}\qquad${_OUTPUTS}"),
            sweep(3.5, alpha=1),
            show("mean.label"),
            say="In practice we run just one network, with its weights scaled by $ρ$. That is the ring. "
            + (
                "Now slide from the arithmetic mean to the geometric, and we land exactly on it."
                if drops
                else "With a single output to average, every mean is already on it."
            ),
        )
        yield beat(
            r"At any input, the \e{geometric mean} is the weight-scaled output.",
            formula(_OUTPUTS),
            morph(hide("input.label"), arrange("data", "triangle")),
            sentence(2),
            focus("input", "triangle"),
            trailing(sweep(5, tour=1), "input"),
            say="That is no accident. With one hidden layer, the logits are linear in the mask, "
            "and a geometric mean just averages logits. So it works at every input.",
        )
        yield beat(
            r"Does it help? Compare \m{plain training} and \e{dropout} on new data.",
            morph(hide("input"), _restart("plain"), arrange("data", "learning")),
            formula(r"test loss $= \mathrm{E}\,[-\log p(\mathrm{true\ class})]$"),
            sentence(2),
            _train("plain", 2.3),
            _restart("dropout"),
            _train("dropout", 2.3),
            say="But does dropout help? Train once without it and once with it, "
            "and follow the loss on points that the network has never seen. Lower is better.",
        )
        yield beat(
            r"The \fisher{Fisher penalty} stands in for dropout, to second order.",
            formula(
                r"loss $+\ \frac{1 - \rho}{2\rho}\,\mathrm{\Sigma}_u\ \fisher{\Vert w_u\Vert^2}$,$\quad$"
                r"the squared Fisher length of the weights out of unit $u$"
            ),
            _restart("fisher"),
            focus("data", "dropout", "fisher"),
            sentence(2),
            _train("fisher", 2.8),
            say="To second order, "
            "the noise of dropout acts like a penalty on the Fisher length of the weights. "
            + ("So try that instead." if drops else "Here nothing is dropped, so that penalty is zero."),
        )
        yield beat(
            r"Or penalise the model's \gap{bend}, its second fundamental form $L$.",
            formula(
                rf"loss $+\ {written(topic.penalty)}\,\gap{{\Vert L\Vert}}$,$\quad$"
                "damped, in the Frobenius norm"
            ),
            _restart("bend"),
            _train("bend", 2.8),
            say="Or try a different idea, and penalise how much the model bends. "
            + (
                "That is not the same thing as dropout."
                if topic.penalty
                else "Here its strength is zero, so this is plain training again."
            ),
        )
        yield beat(
            "Weight scaling is the geometric mean. The losses are from one toy problem.",
            morph(show("seeds"), arrange("triangle", "losses")),
            sentence(2),
            formula(rf"mean test loss:$\quad${means}"),
            say="So weight scaling is exact. "
            "The losses are only one small experiment, with a dot for each seed.",
        )
