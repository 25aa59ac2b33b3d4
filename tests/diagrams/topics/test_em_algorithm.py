import numpy as np
import pytest
from numpy.testing import assert_allclose

from duallyflat.diagrams.core.catalog import load_topic
from duallyflat.errors import BadInput
from duallyflat.geometry import Categorical
from tests.support.reading import kl, report
from tests.support.topic_cases.em_algorithm import random_params


@pytest.mark.parametrize("seed", range(10))
def test_it_is_the_textbook_em_and_never_rises(seed):
    params = random_params(seed, np.random.default_rng(seed), None)
    values, panels = report("em-algorithm", params)
    u, differ, estimates, divergences = params["start"], params["observed"], [], []
    for _ in range(params["steps"]):
        both_heads = (1 - differ) * u**2 / (u**2 + (1 - u) ** 2)
        completed = (1 - differ - both_heads, differ, both_heads)
        estimates.append(new := differ / 2 + both_heads)
        divergences += [kl(completed, ((1 - v) ** 2, 2 * v * (1 - v), v**2)) for v in (u, new)]
        u = new
    assert_allclose(values["estimates"][1:], estimates)
    assert_allclose(values["divergences"], divergences, atol=1e-12)
    assert_allclose(np.array(panels["fall"]["fall"]["points"])[:, 1], divergences, atol=1e-12)

    graph = np.vstack(
        [part for kind in "em" for part in panels["fall"].get(f"fall.{kind}", {"lines": []})["lines"]]
    )
    assert (np.diff(graph[graph[:, 0].argsort(), 1]) <= 1e-14).all()


@pytest.mark.parametrize("seed", range(4))
def test_the_straight_legs_are_the_geodesics(seed):
    values, panels = report("em-algorithm", random_params(seed, np.random.default_rng(seed), None))
    data, model = np.array(values["on_data"]), np.array(values["on_model"])
    for kind, starts, ends in (("e", model[:-1], data), ("m", data, model[1:])):
        legs = np.array(panels["chart"][f"trail.{kind}"]["lines"])
        middles = Categorical(3).geodesic(starts, ends, 0.4, kind) @ [(0, 0), (0.5, 1), (1, 0)]
        assert_allclose(np.linalg.det(legs - middles[:, None]), 0, atol=1e-13)


def test_each_point_slides_on_its_own_subfamily_while_the_other_holds():
    topic = load_topic("em-algorithm", {})
    charts = [topic.diagram(time, 0.2, 0.6, 0, 0).panels["chart"].marks for time in np.linspace(0, 12, 49)]
    p, r = (np.array([marks[name].at for marks in charts]) for name in "PR")
    assert_allclose(p[:, 1], 0.6)
    assert_allclose(r[:, 1], 2 * r[:, 0] * (1 - r[:, 0]))
    moves = np.abs(np.diff([p[:, 0], r[:, 0]])) > 1e-12
    assert moves.tolist() == [[index // 4 % 2 == turn for index in range(48)] for turn in (0, 1)]


def test_where_the_sets_cross_twice_the_start_picks_the_answer():
    ends = [report("em-algorithm", {"start": u, "observed": 0.32, "steps": 50})[0] for u in (0.4, 0.6)]
    assert_allclose([end["estimates"][-1] for end in ends], [0.2, 0.8])
    assert max(end["divergences"][-1] for end in ends) < 1e-20


@pytest.mark.parametrize(
    ("params", "message"),
    [
        ({"start": 1}, "start: cannot use 1; give one from 1e-06 to 0.999999"),
        ({"observed": -0.1}, "observed: cannot use -0.1"),
        ({"steps": 0}, "steps: .*from 1 to 50"),
        ({"steps": 10**9}, "steps: .*from 1 to 50"),
        ({"steps": "2.5"}, "steps: cannot use 2.5; give a whole number"),
    ],
)
def test_refusals(params, message):
    with pytest.raises(BadInput, match=message):
        load_topic("em-algorithm", params)
