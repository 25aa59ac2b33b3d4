"""Reads a Plot's picture back as numbers, and has formulas to check them by that use none of our geometry."""

import json

import numpy as np

from duallyflat.diagrams.plot.functions import function_topic
from duallyflat.pipeline.writers.data import as_json


def topic_of(plot):
    return function_topic(lambda: plot.copy())()


def marks_of(plot, panel=None):
    panels = topic_of(plot).figure().panels
    return panels[panel or next(iter(panels))].marks


def reported(plot):
    """What `duallyflat data` prints."""
    return json.loads(as_json(topic_of(plot)))


def drawn(plot, name, panel=None):
    """A mark's lines, or its points as one line, in a panel's coordinates."""
    panels = reported(plot)["panels"]
    mark = panels[panel or next(iter(panels))]["marks"][name]
    return [np.array(line, float).reshape(-1, 2) for line in mark.get("lines", [mark.get("points")])]


def gaussian_kl(p, q):
    (m, s), (n, t) = np.transpose(p), np.transpose(q)
    return np.log(t / s) + (s**2 + (m - n) ** 2) / (2 * t**2) - 0.5


def gaussians(chart, coordinates):
    """(μ, σ) from a chart's coordinates."""
    x, y = np.transpose(coordinates)
    if chart == "natural":
        return np.column_stack([-x / (2 * y), np.sqrt(-1 / (2 * y))])
    return np.column_stack([x, np.sqrt(y - x**2) if chart == "expectation" else y])


def probabilities(coordinates):
    """From coordinates in the triangle."""
    x, y = np.transpose(coordinates)
    top = 2 * y / np.sqrt(3)
    return np.column_stack([1 - x - top / 2, x - top / 2, top])


def bow(line):
    """How far a line strays from its chord, as a share of the chord."""
    chord, offsets = line[-1] - line[0], line - line[0]
    return np.abs(offsets[:, 0] * chord[1] - offsets[:, 1] * chord[0]).max() / (chord @ chord)
