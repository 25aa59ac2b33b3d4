import numpy as np

from duallyflat import Plot


def abstaining(margin=2.0, radius=0.15):
    """A classifier abstains on the outputs that lie in a KL ball around the uniform distribution."""
    rng, plot = np.random.default_rng(0), Plot("categorical", charts=["triangle", "centred"])
    truth = rng.integers(3, size=500)
    scores = np.exp(rng.normal(margin * np.eye(3)[truth], 0.7))
    softmax, uniform = scores / scores.sum(axis=1, keepdims=True), np.ones(3) / 3
    plot.points(softmax, "class", by=truth)
    plot.ball(uniform, radius, "m", "abstain")
    plot.value("inside", np.sum(plot.family.kl(softmax, uniform) < radius), "outputs in the ball")
    return plot
