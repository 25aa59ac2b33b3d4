"""What every atlas says about its family."""

import numpy as np
import pytest

from duallyflat.diagrams.atlases import atlas_of
from duallyflat.diagrams.core.catalog import load_topic
from duallyflat.errors import BadInput

NAMED = ["gaussian", "categorical", "gamma", "beta", "positive-measures"]


@pytest.fixture(scope="module", params=[*NAMED, "euclidean", "exp(x) + exp(y) + x^2"])
def atlas(request):
    return atlas_of(request.param)


def test_a_built_in_family_has_its_own_key():
    assert [atlas_of(name).key for name in [*NAMED, "euclidean"]] == [*NAMED, "general"]


def test_typical_points_can_be_drawn_in_every_chart(atlas):
    points = np.array([atlas.point(key, None) for key in ("point", "p", "q")])
    assert points.shape == (3, len(atlas.coordinates))
    assert {atlas.home, atlas.natural, atlas.expectation} <= set(atlas.displays)
    assert all(np.isfinite(display.at(points)).all() for display in atlas.displays)


def test_a_change_of_coordinates_survives_the_round_trip(atlas):
    point = atlas.point("point", None)
    vectors = atlas.directions(point)
    assert atlas.family.norm(point, vectors) == pytest.approx(1)
    assert atlas.tangent(point, atlas.change(point, vectors)) == pytest.approx(vectors)


def test_an_axis_is_named_by_its_symbol_and_its_formula():
    gaussian = atlas_of("gaussian")
    assert gaussian.expectation.axis_names == [r"\eta_1 = \mu", r"\eta_2 = \mu^2 + \sigma^2"]
    assert gaussian.home.axis_names == [r"\mu", r"\sigma"]


def test_a_pair_asks_for_its_usual_points_only_if_one_is_missing():
    gaussian = atlas_of("gaussian")
    assert np.array(gaussian.pair((0, 1), (1, 2), pytest.fail)).tolist() == [[0, 1], [1, 2]]
    assert np.array(gaussian.pair(None, (1, 2), lambda _: [(3, 4), (5, 6)])).tolist() == [[3, 4], [1, 2]]
    with pytest.raises(BadInput, match=r"^q: "):
        gaussian.pair(None, (1, -2), lambda _: [(3, 4), (5, 6)])


def test_a_function_is_not_mistaken_for_the_family_of_its_name():
    def gaussian(x, y):
        return x**2 + y**2 + x**4

    assert atlas_of(gaussian).key == "general"
    assert load_topic("projection", {"family": gaussian}).params["subfamily"] == "e-line"
