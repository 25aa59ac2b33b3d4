"""The same figures in plain matplotlib: `python by_hand.py descent out.pdf`.

Limits and levels are typed in, and a legend stands for the labels. Both are less work than a Plot does.
"""

import sys

import matplotlib.pyplot as plt
import numpy as np
from data import CLASSES, OPTIMISERS, START, iterates, kl, softmax_outputs

PAPER = {
    "font.family": "STIXGeneral",
    "mathtext.fontset": "stix",
    "font.size": 8,
    "pdf.fonttype": 42,
    "savefig.dpi": 300,
    "axes.spines.top": False,
    "axes.spines.right": False,
}


def two_panels():
    return plt.subplots(1, 2, figsize=(6.75, 2.4), layout="constrained")


def natural(mean, width):
    return mean / width**2, -0.5 / width**2


def descent(rate=0.05, mean=2.0):
    target, levels = (mean, 1.5), [0.02, 0.08, 0.2, 0.4, 0.7, 1.2, 2.5, 6]
    figure, (left, right) = two_panels()
    x, y = np.meshgrid(np.linspace(-1.5, 2.5, 200), np.linspace(0.4, 3.6, 200))
    left.contour(x, y, kl(target, x, y), levels, colors="grey", linewidths=0.4)
    x, y = np.meshgrid(np.linspace(-2.5, 1.3, 200), np.linspace(-1.15, -1e-3, 200))
    right.contour(x, y, kl(target, -0.5 * x / y, np.sqrt(-0.5 / y)), levels, colors="grey", linewidths=0.4)
    right.axhspan(0, 0.15, color="0.9")
    right.text(-0.6, 0.04, "no Gaussians", ha="center", color="grey")
    paths = {name: iterates(name, target, rate) for name in OPTIMISERS}
    for axes, chart in ((left, lambda *point: point), (right, natural)):
        for (name, path), dash in zip(paths.items(), ("-", "--", "-."), strict=True):
            axes.plot(*chart(*path.T), dash, label=name)
        for point, name in ((START, "$p_0$"), (target, "$p^*$")):
            axes.plot(*chart(*point), "ko", markersize=4)
            axes.annotate(name, chart(*point), (4, -8), textcoords="offset points")
    left.set(title="mean and width", xlabel=r"$\mu$", ylabel=r"$\sigma$")
    right.set(title=r"natural parameters $\theta$", xlabel=r"$\theta_1 = \mu/\sigma^2$")
    right.set(ylabel=r"$\theta_2 = -1/(2\sigma^2)$", ylim=(-1.15, 0.15))
    right.legend(loc="lower right")
    return figure


def cloud(sharpness=1.8):
    points, classes = softmax_outputs(100_000, sharpness)
    corners = np.array([(0, 0), (1, 0), (0.5, 0.75**0.5)])
    centring = np.array([(-1, 1, 0) / np.sqrt(2), (-1, -1, 2) / np.sqrt(6)]).T
    figure, (left, right) = two_panels()
    for axes, spots in ((left, points @ corners), (right, np.log(points) @ centring)):
        for name in CLASSES:
            axes.plot(*spots[classes == name].T, ".", markersize=0.6, alpha=0.4, label=name, rasterized=True)
        axes.set_aspect("equal")
    left.fill(*corners.T, fill=False, color="grey")
    for index, corner in enumerate(corners):
        left.text(*corner, f"$p_{index} = 1$")
    left.set_title(r"probabilities $\eta$")
    left.set_axis_off()
    right.set(
        title="centred logits", xlabel=r"$(\bar z_1 - \bar z_0)/\sqrt{2}$", ylabel=r"$\bar z_2\sqrt{3/2}$"
    )
    right.legend(loc="upper right", markerscale=10)
    return figure


def save(name, file, **params):
    with plt.rc_context(PAPER):
        figure = {"descent": descent, "cloud": cloud}[name](**params)
        figure.savefig(file)
    plt.close(figure)


if __name__ == "__main__":
    save(*sys.argv[1:])
