"""Figures as people draw them, each with something that matplotlib leaves off the page."""

import matplotlib.pyplot as plt
import numpy as np
from mpl_toolkits.axes_grid1 import make_axes_locatable

import duallyflat

RED = "#ff0000"  # marks what would be lost
LONG = [f"a rather long name for method number {number}" for number in range(5)]


def lines(*shape, count=2, **options):
    figure, grid = plt.subplots(*shape, **options)
    for axes in figure.axes:
        for number in range(count):
            axes.plot([3000, 1000 * number], color="C0", label=f"gradient {number}")
        axes.set(xlabel="step", ylabel="loss")
    return figure, grid


def figure_legend(loc, anchor, *shape, **options):
    figure, _ = lines(*shape, **options)
    figure.legend(handles=figure.axes[0].lines, loc=loc, bbox_to_anchor=anchor, labelcolor=RED)
    return figure


def axes_legend(loc, anchor, in_layout=True, ncols=1, **options):
    figure, axes = lines(**options)
    axes.legend(loc=loc, bbox_to_anchor=anchor, labelcolor=RED, ncols=ncols).set_in_layout(in_layout)
    return figure


def surface(**options):
    x, y = np.meshgrid(*[np.linspace(-3, 3, 6)] * 2)
    figure, _ = plt.subplots(subplot_kw={"projection": "3d"}, **options)
    for axes in figure.axes:
        axes.plot_wireframe(x, y, x * x + y * y)
        axes.set_xlabel("first logit", color=RED)
        axes.set_ylabel("second logit", color=RED)
        axes.set_zlabel("log partition", color=RED)
    return figure


def surface_and_colorbar():
    figure = surface()
    figure.colorbar(plt.cm.ScalarMappable(), ax=figure.axes[0], label="height")
    return figure


def legend_across_a_row():
    figure, row = lines(1, 3, count=3)
    row[0].legend(loc="lower left", bbox_to_anchor=(0, 1.05), ncols=3, labelcolor=RED)
    return figure


def text_in_space():
    figure = surface()
    figure.axes[0].text(3, 3, 45, "far above", color=RED)
    return figure


def headings(**options):
    figure, _ = lines(**options)
    figure.suptitle("Above the page", y=1.1, color=RED)
    figure.text(-0.05, -0.1, "A note below", color=RED, bbox={"pad": 6, "facecolor": "w"})
    return figure


def annotated():
    figure, axes = lines(layout="constrained")
    note = axes.annotate("the end", (1, 1000), (1.4, 4500), arrowprops={}, color=RED)
    note.set_in_layout(False)
    return figure


def colorbar_by_hand():
    figure, grid = plt.subplots(1, 2)
    images = [axes.imshow(np.eye(3)) for axes in grid]
    figure.colorbar(images[0], figure.add_axes((1, 0.1, 0.03, 0.8))).set_label("weight", color=RED)
    return figure


def divided():
    figure, axes = plt.subplots()
    figure.colorbar(axes.imshow(np.ones((3, 6))), make_axes_locatable(axes).append_axes("right", "5%", 0.1))
    figure.text(1.05, 0.5, "beside", color=RED)
    return figure


def inset():
    figure, axes = lines()
    axes.inset_axes((1.1, 0.8, 0.4, 0.5)).set_title("zoomed", color=RED)
    return figure


def twins():
    figure = plt.figure()
    axes = figure.add_axes((0, 0, 1, 1))
    for place in (1, 1.2):
        twin = axes.twinx()
        twin.spines.right.set_position(("axes", place))
        twin.set_ylabel("accuracy", color=RED)
    return figure


def polar():
    figure, axes = plt.subplots(subplot_kw={"projection": "polar"})
    axes.set_xticks(np.arange(4) * np.pi / 2, ["calibration error", "speed", "robustness", "size"], color=RED)
    axes.plot([0, 2, 4], [1, 2, 1], label="ours")
    figure.legend(loc="upper left", bbox_to_anchor=(1, 1))
    return figure


def subfigures(**options):
    figure = plt.figure(**options)
    for part in figure.subfigures(1, 2):
        part.subplots().plot([1, 2], label="gradient")
        part.axes[0].set(xlabel="step", ylabel="loss")
        part.legend(loc="upper center", bbox_to_anchor=(0.5, 0), labelcolor=RED)
    return figure


def rotated_ticks(*shape, **options):
    figure, _ = plt.subplots(*shape, **options)
    for axes in figure.axes:
        axes.bar([f"{name} of ours" for name in LONG], range(5))
        axes.tick_params("x", rotation=90, labelcolor=RED)
    return figure


def facets():
    """As seaborn makes them: a size of its own, a band for the legend, and `tight_layout`."""
    figure, grid = lines(2, 3, figsize=(6, 3))
    figure.legend(handles=grid[0, 0].lines, loc="center right", labelcolor=RED)
    figure.tight_layout(rect=(0, 0, 0.85, 1))
    figure.text(-0.1, 0.5, "rows", color=RED)
    return figure


def room_left_by_hand():
    figure, _ = lines()
    figure.subplots_adjust(right=0.7)
    figure.legend(loc="center right", labelcolor=RED)
    return figure


def table():
    figure, axes = lines()
    cells = axes.table([["1", "2"]] * 6, rowLabels=list("abcdef"), bbox=(0, -1, 1, 0.7))
    cells[5, 1].get_text().set_color(RED)
    return figure


def wrapped_title():
    figure = figure_legend("center left", (1, 0.5))
    figure.suptitle(" and ".join(LONG[:3]), wrap=True, y=0.99, va="bottom")
    return figure


def topic_with_a_heading():
    figure = duallyflat.figure("tangent-gap", panels=1)
    figure.suptitle("Our own heading", y=1.08, color=RED)
    return figure


SPILLING = {
    "below": lambda: figure_legend("upper center", (0.5, 0)),
    "above": lambda: figure_legend("lower center", (0.5, 1), layout="tight"),
    "left": lambda: figure_legend("center right", (0, 0.5), layout="constrained"),
    "right of a grid": lambda: figure_legend("center left", (1, 0.5), 2, 2),
    "compressed": lambda: figure_legend("upper left", (1, 1), layout="compressed"),
    "out of the layout": lambda: axes_legend("upper left", (1, 1), False, layout="constrained"),
    "tall legend": lambda: axes_legend("upper left", (1, 1), count=25),
    "wide legend": lambda: axes_legend("upper center", (0.5, -0.3), ncols=3, count=6),
    "surface": surface,
    "surfaces": lambda: surface(ncols=2, layout="constrained"),
    "stock surfaces": lambda: surface(ncols=2),
    "headings": headings,
    "subfigures": subfigures,
    "constrained subfigures": lambda: subfigures(layout="constrained"),
    "rotated ticks": rotated_ticks,
    "rows of rotated ticks": lambda: rotated_ticks(2, 1, layout="constrained"),
} | {
    function.__name__: function
    for function in (
        *(text_in_space, annotated, colorbar_by_hand, divided, inset, twins, polar, facets),
        *(surface_and_colorbar, legend_across_a_row),
        *(room_left_by_hand, table, wrapped_title, topic_with_a_heading),
    )
}
