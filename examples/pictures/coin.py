import numpy as np

from duallyflat import Plot


def posterior(tosses: int = 30, bias=0.7):
    """Each toss moves a Beta posterior one step: right for heads, and up for tails."""
    plot, rng = Plot("beta"), np.random.default_rng(1)
    beliefs = np.cumsum([(4, 4), *rng.multinomial(1, (bias, 1 - bias), tosses)], axis=0)
    plot.point(beliefs[0], "prior", role="muted")
    plot.path(beliefs, role="e", weight="thin", dots=True)
    plot.point(beliefs[-1], "posterior", role="e")
    plot.limits(x=(0, beliefs[-1, 0] + 4), y=(0, beliefs[-1, 1] + 3))
    plot.portrait()
    plot.value("mean", beliefs[-1, 0] / beliefs[-1].sum(), "posterior mean")
    return plot
