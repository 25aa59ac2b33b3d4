"""Reads a topic's numbers and marks back, and checks them by textbook formulas."""

import json

import numpy as np

from duallyflat.diagrams.core.catalog import load_topic
from duallyflat.pipeline.writers.data import as_json


def kl(p, q):
    if len(p) == 3:
        return np.sum(np.multiply(p, np.log(np.divide(p, q))))
    return np.log(q[1] / p[1]) + (p[1] ** 2 + (p[0] - q[0]) ** 2) / (2 * q[1] ** 2) - 0.5


def report(topic, params):
    found = json.loads(as_json(load_topic(topic, params)))
    return found["values"], {key: panel["marks"] for key, panel in found["panels"].items()}


def line(mark):
    return np.array(mark["lines"][0])


def bend_of(points):
    """How far a polyline strays from its chord, as a share of its extent."""
    unit = (points - points[0]) / np.maximum(np.ptp(points, axis=0), 1e-300)
    return np.abs(unit[:, 0] * unit[-1, 1] - unit[:, 1] * unit[-1, 0]).max()
