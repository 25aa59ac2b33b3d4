"""Cells, clusters and dense clouds."""

import numpy as np
import pytest
from matplotlib.backends.backend_agg import FigureCanvasAgg
from numpy.testing import assert_allclose

from duallyflat import BadInput, Plot
from tests.support.plots import drawn, marks_of, probabilities, topic_of


def test_the_edges_of_cells_run_from_their_vertex_to_the_edge_of_the_triangle():
    plot = Plot("categorical")
    plot.cells(0.1 + 0.7 * np.eye(3), "m", "cells")
    (edge,) = drawn(plot, "cells.0-1")
    ends = probabilities(edge[[0, -1]])
    assert_allclose(ends[ends[:, 2].argsort()], [(0.5, 0.5, 0), np.ones(3) / 3], atol=1e-6)
    assert "Each cell holds" in topic_of(plot).caption()


def test_a_cluster_keeps_its_look_when_another_is_empty():
    def look(labels):
        plot = Plot("gaussian")
        plot.clusters([(0, 1), (1, 1), (2, 2)], labels)
        mark = marks_of(plot)["clusters.2"]
        return mark.role, mark.shape

    assert look([0, 1, 2]) == look([2, 0, 2])
    with pytest.raises(BadInput, match="a number from 0 to 29"):
        look([0, 1, 0.5])


def test_a_dense_cloud_never_becomes_solid():
    plot = Plot("euclidean")
    plot.points(np.random.default_rng(0).normal(size=(50_000, 2)), role="ink")
    plot.limits(x=(-20, 20), y=(-20, 20))
    figure = plot.figure()
    (canvas := FigureCanvasAgg(figure)).draw()
    pixels = np.asarray(canvas.buffer_rgba())[::-1, :, 0]
    x, y = figure.axes[0].transData.transform((0, 0)).astype(int)
    assert 80 < pixels[y - 2 : y + 2, x - 2 : x + 2].mean() < 200
