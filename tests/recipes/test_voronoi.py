import json

import numpy as np
import pytest
from numpy.testing import assert_allclose

from duallyflat import BadInput
from duallyflat.diagrams.core.catalog import load_topic
from duallyflat.pipeline.writers.data import as_json
from tests.support.plots import bow, gaussian_kl, gaussians

SITES = [(-0.5, 1), (0.5, 2), (1, 0.8)]


def divergences(points, centres, kind):
    return np.transpose([gaussian_kl(points, c) if kind == "m" else gaussian_kl(c, points) for c in centres])


@pytest.mark.parametrize(("kind", "chart"), [("m", "expectation"), ("e", "natural")])
def test_the_marks_are_a_fixed_point_with_straight_edges_and_a_falling_loss(kind, chart):
    topic = load_topic("voronoi", {"kind": kind})
    data = json.loads(as_json(topic))
    values, marks = data["values"], data["panels"][chart]["marks"]
    losses = divergences(topic.data.points, values["centres"], kind)
    assert values["labels"] == losses.argmin(axis=1).tolist() and type(values["labels"][0]) is int
    assert values["loss"] == pytest.approx(losses.min(axis=1).mean())
    for index in range(4):
        mean = np.mean(marks[f"points.{index}"]["points"], axis=0)
        assert_allclose(marks[f"centres.{index}"]["points"][0], mean)
    edges = [np.array(mark["lines"][0]) for name, mark in marks.items() if "cells" in name and mark["lines"]]
    assert len(edges) >= 3
    for edge in edges:
        points = gaussians(chart, edge[1:-1])
        least = np.sort(
            divergences(points[(points[:, 1] > 0.05) & (points[:, 1] < 20)], values["centres"], kind)
        )
        assert_allclose(least[:, 0], least[:, 1], rtol=1e-6)
        assert bow(edge) < 1e-9
    (graph,) = np.array(data["panels"]["graph"]["marks"]["loss"]["lines"])
    assert (np.diff(graph[:, 1]) <= 0).all() and graph[-1, 1] == pytest.approx(values["loss"])


def test_sites_stay_unless_steps_are_given():
    still, moved = (load_topic("voronoi", {"sites": SITES, "steps": steps}).values for steps in (None, 5))
    assert_allclose(still["centres"], SITES)
    assert moved["loss"] < still["loss"]


def test_a_cluster_with_no_e_centroid_is_still_drawn():
    points = [(0.5, 0.5, 0), (0, 0.3, 0.7), (0.6, 0, 0.4)]
    topic = load_topic("voronoi", {"family": "categorical", "points": points, "clusters": 1, "kind": "e"})
    assert "no e-centroid" in topic.plot.notes[-1] and topic.figure().panels


def test_merged_outcomes_are_clustered_whole_and_have_no_cells():
    points = [(0.4, 0.4, 0.19, 0.01), (0.4, 0.4, 0.01, 0.19)] * 2
    topic = load_topic("voronoi", {"family": "categorical", "points": points})
    first, second, *others = topic.values["labels"]
    assert first != second and others == [first, second]
    assert "cells" not in topic.plot.items and "cells" not in topic.caption()


@pytest.mark.parametrize(
    ("params", "key"),
    [
        ({"sites": SITES, "clusters": 2}, "sites"),
        ({"sites": [(0, -1)]}, "sites"),
        ({"sites": [(0, 1), (1, 2, 3)]}, "sites"),
        ({"points": SITES, "clusters": 4}, "clusters"),
    ],
)
def test_errors_name_their_key(params, key):
    with pytest.raises(BadInput, match=f"^{key}: "):
        load_topic("voronoi", params)
