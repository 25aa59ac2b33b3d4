"""Textbook metrics and flat coordinates in each family's home chart, for checking drawn vectors."""

import numpy as np
from scipy.special import digamma, softmax

from tests.support.samples import LOG_SUM_EXP


def _in_triangle(x, y):
    return np.array([1 - x - y / np.sqrt(3), x - y / np.sqrt(3), 2 * y / np.sqrt(3)])


# θ and η at a place in the chart.
_FLAT = {
    "gaussian": lambda m, s: ([m / s**2, -0.5 / s**2], [m, m**2 + s**2]),
    "categorical": lambda x, y: (np.log((p := _in_triangle(x, y))[1:] / p[0]), p[1:]),
    "gamma": lambda k, b: ([k - 1, -b], [digamma(k) - np.log(b), k / b]),
    "beta": lambda a, b: ([a - 1, b - 1], digamma([a, b]) - digamma(a + b)),
    LOG_SUM_EXP: lambda x, y: ([x, y], softmax([0, x, y])[1:]),
    "positive-measures": lambda v, w: (np.log([v, w]), [v, w]),
}


def components(family, place, arrow):
    """The θ and η components of an arrow drawn at a place, by central differences."""
    flat, h = _FLAT[family], 1e-6 / np.hypot(*arrow)
    return np.subtract(flat(*(place + h * arrow)), flat(*(place - h * arrow))) / (2 * h)


def inner(family, place, u, v):
    return components(family, place, u)[0] @ components(family, place, v)[1]
