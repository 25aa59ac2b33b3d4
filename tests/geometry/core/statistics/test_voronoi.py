"""Voronoi cells."""

from itertools import product

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.spatial import Delaunay

from duallyflat.errors import BadInput
from duallyflat.geometry import Categorical, Euclidean, Gaussian, Poisson
from duallyflat.geometry.core.projection import divergence
from tests.support.families import FAMILIES, several

pytestmark = pytest.mark.filterwarnings("error")

DIE, PLANE = Categorical(3), Euclidean(2)
ALONG = np.linspace(0.05, 0.95, 7)


def neighbours(cells):
    return {edge.sites for edge in cells.edges}


def assert_edges_part_the_cells(cells, samples):
    family, kind, chart = cells.family, cells.kind, cells.family.flat_chart(cells.kind)
    for edge in cells.edges:
        points = edge(ALONG)
        found = divergence(family, points[:, None], cells.sites, kind)
        assert_allclose(found[:, edge.sites], found.min(axis=1, keepdims=True) * [1, 1], 1e-6)
        assert np.linalg.matrix_rank(chart(points) - chart(points[0]), rtol=1e-6) == 1
        for end, bounded in zip(edge([0, 1]), edge.bounded, strict=True):
            if bounded:
                assert_allclose(*np.sort(divergence(family, end, cells.sites, kind))[[0, 2]], 1e-6)
    # Every change of cell along a walk crosses an edge.
    walk = cells.nearest(family.geodesic(samples[:-1], samples[1:], np.linspace(0, 1, 200)[:, None], "e"))
    changes = {tuple(sorted(pair)) for pair in zip(walk[:-1].flat, walk[1:].flat, strict=True)}
    assert {(a, b) for a, b in changes if a != b} <= neighbours(cells)


@pytest.mark.parametrize("kind", ["m", "e"])
@pytest.mark.parametrize(
    "name",
    [
        pytest.param(name, marks=[pytest.mark.slow] * (name == "function"))
        for name, family in FAMILIES.items()
        if family.dim == 2
    ],
)
def test_edges_are_straight_and_between_the_two_nearest_sites(name, kind):
    family = FAMILIES[name]
    sites = several(family, np.random.default_rng(0), 5)
    assert_edges_part_the_cells(family.voronoi(sites, kind), sites)


def test_in_the_plane_neighbours_are_those_of_the_delaunay_triangulation():
    sites = np.random.default_rng(1).normal(size=(40, 2))
    corners = np.sort(Delaunay(sites).simplices)
    assert neighbours(PLANE.voronoi(sites)) == {
        (a, b) for i, j, k in corners for a, b in ((i, j), (j, k), (i, k))
    }


@pytest.mark.parametrize("scale", [1, 1e-9, 1e9])
def test_sites_in_a_grid_a_row_or_one_place(scale):
    turn = scale * np.array([[0.6, 0.8], [-0.8, 0.6]])
    assert len(PLANE.voronoi(list(product(range(3), repeat=2)) @ turn).edges) == 12
    row = PLANE.voronoi([(0, 0), (0.1, 0), (0.3, 0), (0.1, 0), (0.7, 0)] @ turn)
    assert neighbours(row) == {(0, 1), (1, 2), (2, 4)}
    assert all(list(edge.span) == [-np.inf, np.inf] for edge in row.edges)
    assert PLANE.voronoi([(1, 2), (1, 2)]).edges == []


def test_the_triangle_cuts_the_edges():
    edges = DIE.voronoi(0.2 + 0.4 * np.eye(3)).edges
    for edge in edges:
        ends = edge([1e-12, 1 - 1e-12])[:: 1 if edge.bounded[0] else -1]
        assert_allclose(ends, [[1 / 3] * 3, np.eye(3)[list(edge.sites)].mean(axis=0)], atol=1e-11)
    assert [sum(edge.bounded) for edge in edges] == [1, 1, 1]


def test_sites_with_zeros():
    sites = [(0.3, 0.7, 0), (0.8, 0.2, 0), (0, 0, 1), (0.3, 0.3, 0.4), (0.1, 0.5, 0.4)]
    samples = several(DIE, np.random.default_rng(2), 8)
    assert_edges_part_the_cells(DIE.voronoi(sites, "e"), samples)
    assert (0, 1) in neighbours(DIE.voronoi(sites, "e"))
    assert neighbours(DIE.voronoi(sites, "m")) == {(3, 4)}
    assert_array_equal(DIE.voronoi(sites, "m").nearest(sites), range(5))


def test_cells_do_not_depend_on_where_gaussians_are():
    sites = several(Gaussian(), np.random.default_rng(3), 6)
    far, near = (Gaussian().voronoi(sites + np.array([mu, 0])).edges for mu in (1e8, 0))
    assert_allclose([edge(ALONG) - (1e8, 0) for edge in far], [edge(ALONG) for edge in near], atol=1e-5)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: Poisson().voronoi([1, 2]).edges, "only in two dimensions"),
        (lambda: PLANE.voronoi([(0, 0)], "fisher-rao"), "choose from e, m"),
        (lambda: PLANE.voronoi(np.zeros((201, 2))).edges, "at most 200"),
        (lambda: PLANE.voronoi(np.zeros((2, 2, 2))), "one list"),
    ],
)
def test_refusals(call, message):
    with pytest.raises(BadInput, match=message):
        call()
