"""α sweeps: the mean crosses the triangle, the geodesics bend, and a model keeps the mean at one α alone."""

from duallyflat.diagrams.components.tosses import MODEL
from duallyflat.diagrams.topics import alpha_mean
from duallyflat.diagrams.topics.alpha_mean import POWER, POWER_MEAN
from duallyflat.diagrams.topics.alpha_mean.ensembles import ARITHMETIC, GEOMETRIC, HARMONIC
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
    trailing,
)

_DEFINITION = (
    rf"$\gap{{M}} \propto {POWER_MEAN}$ with ${POWER}$ (a limit if $s = 0$);" r" here $\alpha = \val{alpha}$"
)
_LIMITS = {ARITHMETIC: r"\mathrm{KL}[P:Q]", GEOMETRIC: r"\mathrm{KL}[Q:P]"}


class AlphaMean(DiagramScene[alpha_mean.AlphaMean]):
    topic_name = "alpha-mean"

    @classmethod
    def script(cls, topic: alpha_mean.AlphaMean) -> Script:
        divergence = _LIMITS.get(topic.alpha, r"(1 - \mathrm{\Sigma}\,P^{\,s} Q^{1 - s})/(s - s^2)")
        landmarks = [name for name, *_ in topic.landmarks.values()]
        count, filmed = len(topic.ensemble.points), len(topic.filmed.points)
        sample = f", over all {count:,} members; {filmed:,} are drawn" * (filmed < count)
        upward = [sweep(2, alpha=GEOMETRIC), show("geometric"), sweep(2, alpha=HARMONIC), show("harmonic")]

        yield beat(
            r"Average some predictions $P_k$, with weights $w_k$, and you get \gap{$M$}.",
            morph(show("members", "mean", "bars"), arrange("triangle", "bars", widths=(3, 2))),
            sentence(2),
            trailing(sweep(2, pooled=1), "mean"),
            sentence(3),
            show("arithmetic"),
            formula(r"$\gap{M} = \mathrm{\Sigma}_k\,w_k P_k$" + sample),
            say="How should we combine several predictions? "
            "The obvious way is to average their probabilities. That is the arithmetic mean.",
        )
        yield beat(
            r"Average their powers instead. Here every $\alpha$ gives the same mean."
            if topic.means_agree
            else r"Average their powers instead, and each $\alpha$ gives its own mean.",
            formula(_DEFINITION),
            show("trail", seconds=0),
            sentence(2),
            *([sweep(4, alpha=topic.highest)] if topic.has_zeros else upward),
            say="Or average their powers, then undo the power. "
            + (
                "Some of these probabilities are zero, so we keep $α$ below one."
                if topic.has_zeros
                else "$α$ equal to one gives the geometric mean, and three the harmonic."
            ),
        )
        yield beat(
            r"All the means of two points form an $\alpha$-geodesic, straight in the $\alpha$-chart.",
            formula(_DEFINITION),
            hide(*landmarks, "trail"),
            draw("sides", seconds=1.4),
            sentence(2),
            morph(show("grid"), arrange("triangle", "chart"), seconds=2.2),
            formula(
                r"the $\alpha$-chart plots $P^{\,s}$ rescaled, or $\log\,P$ if $s = 0$;"
                r" here $\alpha = \val{alpha}$"
            ),
            sweep(4, alpha=ARITHMETIC),
            sweep(1.5, alpha=topic.alpha if topic.has_chart else topic.highest),
            say="Shift the weight from one prediction to another, and their mean traces a path, "
            "the $α$ geodesic. "
            + (
                "Here every $α$ gives the same track, and each has a chart that makes it straight."
                if topic.geodesics_agree
                else "As $α$ changes, so does the path, but there is always a chart that makes it straight."
            ),
        )
        yield beat(
            r"No rival $Q$ has a smaller weighted $\alpha$-divergence than \gap{$M$}.",
            morph(hide("sides", "grid"), arrange("triangle", "costs", widths=(6, 5))),
            *([] if topic.has_chart else [sweep(1, alpha=topic.alpha)]),
            draw("Q", seconds=0.6),
            formula(
                rf"$D_\alpha[P:Q] = {divergence}$,   "
                r"$\mathrm{\Sigma}_k\,w_k D_\alpha[P_k:Q] = \val{cost}$"
            ),
            sentence(2),
            sweep(2, step=0.8),
            trailing(sweep(2.5, heading=-45), "Q"),
            sentence(3),
            focus("Q", "mean"),
            sweep(1.5, step=0),
            say="Each mean is also the best at something. "
            "Let a rival, $Q$, wander, and average the $α$ divergence from each prediction to it. "
            "Whichever way it goes, the cost is least at $M$.",
        )
        yield beat(
            r"This model is an \e{e-geodesic}, so \gap{geometric means} stay on it.",
            morph(show("model", "pair"), arrange("model"), becoming={"members": "pair", "Q.line": "model"}),
            formula(rf"the binomials ${MODEL}$ are $\alpha$-autoparallel at $\alpha = 1$"),
            sentence(2),
            draw("means", seconds=0.6),
            sweep(1.5, model_weight=0.9),
            sweep(1.2, model_weight=0.5),
            say="Now take two members of a model: a coin, tossed twice. "
            "Whatever the weights, their geometric mean is just another coin.",
        )
        yield beat(
            r"At any other $\alpha$ the geodesic leaves the model, and takes \gap{$M$} along.",
            formula(
                r"at $\alpha = \val{model_alpha}$, \gap{$M$} has $p_1 = \val{differ}$; the model has $0.5$"
            ),
            sentence(2),
            sweep(1.5, model_alpha=ARITHMETIC),
            hold(0.4),
            sentence(3),
            sweep(2.5, model_alpha=HARMONIC),
            say="Only $α$ equal to one stays on. "
            "The arithmetic mean sags below the model. The harmonic mean rises above it.",
        )
        yield beat(
            r"In general, each $\alpha$ has its own geodesics and its own best average."
            if topic.means_agree or topic.geodesics_agree
            else r"Each $\alpha$ has its own geodesics, and its own best average.",
            morph(
                hide("Q"),
                show(*landmarks, "fan", *["sides"] * topic.has_chart),
                arrange("triangle", "chart" if topic.has_chart else "bars"),
                becoming={"pair": "members", "means": "sides"},
            ),
            formula(_DEFINITION),
            say="So if a model contains the $α$ geodesics between its points, "
            "it contains their $α$ means as well.",
        )
