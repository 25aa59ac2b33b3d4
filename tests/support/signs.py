"""Distributions on two signs by textbook formulas, and points of space read back from a panel."""

import numpy as np

SIGNS = np.array([[1, 1, -1, -1], [1, -1, 1, -1], [1, -1, -1, 1]])


def coordinates(p):
    return SIGNS @ np.log(p) / 4


def distribution(theta):
    odds = np.exp(np.asarray(theta) @ SIGNS)
    return odds / odds.sum()


def affine_view(points, seen):
    """The parallel projection that shows four independent points of space where they are seen."""
    matrix = np.linalg.solve(np.column_stack([points, np.ones(4)]), np.array(seen))
    return lambda point: np.append(point, 1) @ matrix
