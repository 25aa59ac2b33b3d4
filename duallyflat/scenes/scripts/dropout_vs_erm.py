"""Every sample is fitted both ways; then the signal grows, and the two risks are traced."""

from duallyflat.diagrams.core.formatting import written
from duallyflat.diagrams.topics import dropout_vs_erm
from duallyflat.diagrams.topics.dropout_vs_erm import Comparison
from duallyflat.scenes.engine.diagram_scene import DiagramScene
from duallyflat.scenes.engine.telling import Extras
from duallyflat.scenes.moves import (
    Script,
    arrange,
    beat,
    but,
    draw,
    focus,
    formula,
    hide,
    morph,
    sentence,
    show,
    sweep,
    trailing,
)


def _outcome(comparison: Comparison) -> tuple[str, str]:
    """A caption and a speech."""
    if comparison.wins_then_loses:
        return r"\e{Dropout} wins while the signal is weak, and then loses.", (
            "With little signal, shrinking removes mostly noise, and dropout does better. "
            "As the truth moves away from zero, the same pull holds the fits back, "
            "and the curves cross."
        )
    if len(comparison.crossings):
        return "Which of the two wins changes with the signal.", (
            "Turn up the signal, and trace the risk of dropout too. "
            "The curves cross, so neither method is better everywhere."
        )
    if all(comparison.dropout_leads):
        return r"Here \e{dropout} wins at every signal shown.", (
            "Turn up the signal, and trace the risk of dropout too. "
            "Over this range it stays lower: the noise it removes outweighs the bias it adds."
        )
    return r"Here \e{dropout} gains nothing at any signal shown.", (
        "Turn up the signal, and trace the risk of dropout too. "
        "Over this range, it never does better than plain fitting."
    )


def _conclusion(topic: dropout_vs_erm.DropoutVsErm) -> tuple[str, str]:
    """A caption and a speech."""
    if topic.keep == 1:
        return r"Keeping every weight, \e{dropout} is just \m{ERM} in all three.", (
            "Nothing is dropped here, so in each model the two curves are one, and neither wins."
        )
    if all(comparison.wins_then_loses for comparison in topic.comparisons.values()):
        return r"In all three, \e{dropout} wins at weak signal and loses at strong.", (
            "The story is the same in all three. "
            "Here the winner turns on the signal, not on the sign of the curvature."
        )
    return r"\e{Dropout} wins wherever its curve is below \m{ERM}'s.", (
        "In each model, the lower curve wins. These risks are exact, but they belong to one small example."
    )


class DropoutVsErm(DiagramScene[dropout_vs_erm.DropoutVsErm]):
    topic_name = "dropout-vs-erm"

    @classmethod
    def pose(cls, topic: dropout_vs_erm.DropoutVsErm) -> dict[str, float]:
        return {"signal": 0, "listed": 0, "shrunk": 0, "erm": 0, "dropout": 0}

    @classmethod
    def extras(cls, topic: dropout_vs_erm.DropoutVsErm) -> Extras:
        return Extras(views={"signal": [show("erm.now", "dropout.now")]})

    @classmethod
    def script(cls, topic: dropout_vs_erm.DropoutVsErm) -> Script:
        top, comparisons = topic.strongest, topic.comparisons
        own = comparisons[topic.own]
        outcome, verdict = _outcome(own)
        turning = float(own.crossings[0]) if own.wins_then_loses else top
        curvatures = r",\quad ".join(rf"\val{{{key}}}" for key in comparisons)

        yield beat(
            "Two weights set the odds of two signs. The signal is $t$.",
            morph(show("truth", "bars"), arrange("fits", "truth")),
            formula(
                r"$p(s_1, s_2) \propto \exp(w_1 s_1 + w_2 s_2 + \kappa\,w_1 w_2 s_1 s_2),\qquad"
                r" w_1 = w_2 = t = \val{t}$"
            ),
            trailing(sweep(2.2, signal=top), "truth"),
            sentence(2),
            sweep(1.8, signal=topic.signal),
            say="Here is a tiny model, with two weights, four outcomes, and a bend set by $κ$. "
            "Both true weights equal $t$, the signal.",
        )
        yield beat(
            rf"Fit every possible sample of size {topic.samples}: empirical risk minimisation, \m{{ERM}}.",
            hide("truth.label"),
            show("discs.erm", seconds=0),
            formula(r"a likelier fit has a larger \m{disc}; each count has $\frac{1}{2}$ added"),
            sweep(4, listed=1),
            sentence(2),
            formula(r"the \m{ellipse} is two standard deviations from the mean fit"),
            draw("spread.erm"),
            say="List every sample there is, and for each, draw a disc at the weights that fit it best. "
            "The ellipse shows how widely these fits scatter.",
        )
        yield beat(
            "The risk is the average divergence from truth to fit.",
            sweep(1, signal=0),
            morph(but(show("erm"), "erm.label"), arrange("fits", "risk")),
            formula(
                r"$\mathrm{risk} = \mathrm{E}\ \mathrm{KL}[\mathrm{truth} : \mathrm{fit}] = \m{\val{erm}}$"
            ),
            sentence(2),
            sweep(4, signal=top, erm=top),
            show("erm.label"),
            say="Score each fit by KL from the truth to that fit, and average over the samples. "
            "That is the risk, and we trace it as the signal grows.",
        )
        yield beat(
            r"Now fit the same samples with \e{dropout}.",
            formula(
                rf"keep each weight with probability $\rho = {written(topic.keep)}$, and divide it by $\rho$"
            ),
            sweep(1.5, signal=0),
            sentence(2),
            but(show("discs.dropout", "spread.dropout", seconds=0.3), "spread.dropout.label"),
            show("discs.erm", opacity=0.3),
            focus("fits", "dropout"),
            sweep(2.2, shrunk=1),
            but(show("dropout", "spread.dropout.label"), "dropout.label"),
            say="Now train with dropout, which switches weights off at random. "
            "Watch the fits: it tends to pull them toward zero."
            if topic.keep < 1
            else "Now train with dropout. Here it keeps every weight, so the fits stay just where they were.",
        )
        yield beat(
            outcome,
            formula(r"risk at $t = \val{t}$:$\qquad$\m{ERM $\val{erm}$}$\qquad$\e{dropout $\val{dropout}$}"),
            show("discs.dropout", opacity=0.6),
            sweep(3.5, signal=turning, dropout=turning),
            sentence(2),
            sweep(3, signal=top, dropout=top),
            show("dropout.label", "lead", "truth.label"),
            say=verdict,
        )
        yield beat(
            "Try three models, whose curvature starts positive, zero and negative.",
            morph(hide("lead"), arrange(*comparisons, widths=(1.13, 1, 1)), seconds=2.4),
            formula(rf"Gauss curvature at the truth:$\quad K_t = {curvatures}$"),
            sentence(2),
            sweep(5, signal=0),
            say="Does curvature decide the winner? Run the same contest on three models. "
            "At zero signal, one is curved like a sphere, one is flat, and one is curved like a saddle.",
        )
        caption, speech = _conclusion(topic)
        yield beat(
            caption,
            formula(rf"exact risks for sample size $N = {topic.samples}$ and $\rho = {written(topic.keep)}$"),
            sweep(1.2, signal=topic.signal),
            morph(hide("erm.now", "dropout.now"), show("crossing", "lead"), seconds=0.9),
            say=speech,
        )
