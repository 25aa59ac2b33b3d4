"""Seeded random Plots. Consecutive seeds run through the families, and `shift` moves the first point."""

import numpy as np

from duallyflat.diagrams.atlases import any_atlas
from duallyflat.diagrams.plot import Plot
from duallyflat.diagrams.plot.functions import function_topic
from duallyflat.geometry import Categorical, Euclidean

FAMILIES = [
    ("gaussian", None),
    ("categorical", None),
    ("bernoulli", None),
    ("gamma", None),
    ("beta", None),
    ("poisson", None),
    ("positive-measures", None),
    ("euclidean", None),
    ("exponential", None),
    ("log(1 + exp(x) + exp(y))", None),
    ("x*log(x) - log(y)", "x > 0, y > 0"),
    ("softplus", None),
    (Categorical(2), None),
    (Euclidean(1), None),
]
LABELS = [
    *("", "", "$P$", "$q^*$", r"$\hat\theta_{10}$", "Adam", "SGD", "start", "posterior", "costs $5 & more"),
    *("natural gradient", "mirror descent", r"rate $\eta = 0.05$", "stochastic gradient with momentum"),
]


def random_plot(seed, shift=0.0):
    """`shift` may run from 0 to 1. It changes no other choice."""
    rng = np.random.default_rng(seed)
    source, domain = FAMILIES[seed % len(FAMILIES)]
    atlas = any_atlas(source, domain)
    charts = rng.permutation([display.key for display in atlas.displays])[: rng.integers(1, 4)]
    plot, family = Plot(source, charts.tolist(), domain=domain), atlas.family
    middle, reach = np.array(atlas.typical["point"], float), rng.choice([0.3, 0.8, 1.5])
    labels = iter(rng.permutation(LABELS).tolist())

    def near(centre, size):
        (step,) = atlas.directions(centre, rng.uniform(0, 2 * np.pi, 1))
        time = min(size, 0.7 * family.reach(centre, step, "e")) * rng.uniform(0.4, 1)
        return family.follow(centre, step, time, "e")

    def pick(*choices):
        return choices[rng.integers(len(choices))]

    p, q, r, aside = (near(middle, reach) for _ in range(4))
    p = family.geodesic(p, aside, 0.5 * shift, "e")

    def loss(x):
        return family.kl(q, x)

    def path(label):
        times = 1 - rng.uniform(0.6, 0.95) ** np.arange(pick(4, 25, 120))
        detour = family.geodesic(p, near(middle, reach), times, pick("e", "m"))
        iterates = family.geodesic(detour, q, times, "e")
        plot.path(iterates, label)
        if rng.random() < 0.4:
            plot.graph(loss(iterates), label=label, log=pick(False, True), xlabel="step", ylabel="loss")

    def cloud(label):
        classes = rng.integers(3, size=pick(12, 300))
        corners = np.array([p, q, r])
        others = family.geodesic(r, aside, rng.random(len(classes)), "m")
        points = family.geodesic(corners[classes], others, 0.6 * rng.random(len(classes)), "e")
        plot.points(points, by=np.array(["cat", "dog", "bird"])[classes])

    def corner(label):
        plot.geodesic(p, r, "m", label, name="first")
        plot.geodesic(r, q, "e", name="second")
        if family.dim == 2:
            plot.right_angle(r, "first", "second")

    def portrait(label):
        if atlas.portrait(middle[None]):
            plot.portrait()

    kinds = ("e", "m", "fisher-rao") if domain is None and atlas.key != "general" else ("e", "m")
    marks = [
        path,
        path,
        path,
        cloud,
        corner,
        portrait,
        lambda label: plot.point(r, label, shape=pick("square", "triangle")),
        lambda label: plot.text(aside, label or "here"),
        lambda label: plot.geodesic(p, q, pick(*kinds), label),
        lambda label: plot.line(q, r, pick("e", "m"), label),
        lambda label: plot.bisector(q, r, pick("e", "m"), label),
        lambda label: plot.curve(lambda t: family.geodesic(family.geodesic(p, r, t), q, t, "m"), label),
        lambda label: plot.ball(q, 0.08 * reach**2, pick("e", "m"), label),
        lambda label: plot.arrow(p, 0.5 * family.velocity(p, r, "e"), label),
        lambda label: plot.ellipse(p, 0.2 * reach, label),
        lambda label: plot.contours(loss, pick("", "loss", "$L$")),
        lambda label: plot.field(lambda x: family.velocity(x, q, "m"), label),
        lambda label: plot.region(lambda x: family.kl(x, r) < 0.15 * reach**2, label),
        lambda label: plot.grid(pick("natural", "expectation")),
        lambda label: plot.note(
            "The steps stop when the loss has not fallen for ten of them in a row, or at 120."
        ),
    ]
    plot.point(p, next(labels), name="start")
    plot.point(q, next(labels), name="target")
    for index in rng.permutation(len(marks))[: rng.integers(2, 8)]:
        marks[index](next(labels))
    plot.value("loss", loss(p))
    return plot


def random_topic(seed):
    """The class of a topic whose one parameter is `shift`."""

    def picture(shift=0.0):
        """A random picture."""
        return random_plot(seed, shift)

    return function_topic(picture)
