from itertools import combinations

import numpy as np
import pytest
from matplotlib.path import Path

from duallyflat.diagrams.core.catalog import load_topic
from duallyflat.errors import BadInput
from tests.support.cases import each, randoms
from tests.support.metrics import inner
from tests.support.reading import kl, line, report
from tests.support.samples import EACH_FAMILY, FAMILIES

RANDOM = each(
    [*randoms(range(12), ["fisher-ellipses"]), *(("fisher-ellipses", each) for each in EACH_FAMILY)]
)


@RANDOM
def test_every_ellipse_has_one_fisher_radius_and_none_meet(topic, params):
    values, panels = report(topic, params)
    family, marks = params["family"], panels["chart"]
    (tail, tip), field = line(marks["step"]), [np.array(rim) for rim in marks["field"]["lines"]]
    assert len(field) >= 10
    assert inner(family, tail, tip - tail, tip - tail) / 2 == pytest.approx(values["quadratic"], rel=1e-5)
    ellipses = [(tail, line(marks["ellipse"])), *((rim[:-1].mean(axis=0), rim) for rim in field)]
    for centre, rim in ellipses:
        squares = [inner(family, centre, step, step) for step in rim[::19] - centre]
        assert np.sqrt(squares) == pytest.approx(values["radius"], rel=1e-5)
    paths = [Path(rim) for _, rim in ellipses]
    assert not any(one.contains_points(other.vertices).any() for one, other in combinations(paths, 2))


@each(randoms(range(6), ["fisher-ellipses"], FAMILIES[:2]))
def test_the_curves_end_at_the_divergence_and_its_parabola(topic, params):
    values, panels = report(topic, params)
    assert values["kl"] == pytest.approx(kl(params["point"], np.add(params["point"], params["step"])))
    for name in ("kl", "quadratic"):
        assert line(panels["costs"][f"costs.{name}"])[-1] == pytest.approx([values["length"], values[name]])


@RANDOM
def test_the_ratio_tends_to_one(topic, params):
    ellipses = load_topic(topic, params)

    def miss(shrink):
        marks = ellipses.diagram(close=0, tour=0, turn=1, own=1, shrink=shrink).panels["costs"].marks
        return abs(marks["costs.kl.end"].at[1] / marks["costs.quadratic.end"].at[1] - 1)

    assert miss(ellipses.decades) < 0.02
    assert miss(3) == pytest.approx(miss(2) / 10, rel=0.2)


@RANDOM
def test_a_turning_step_keeps_its_length(topic, params):
    ellipses = load_topic(topic, params)
    for turn in (0.2, 0.7):
        marks = ellipses.diagram(close=2, tour=0, turn=turn, own=0, shrink=0).panels["chart"].marks
        tail, tip = marks["step"].points
        assert inner(params["family"], tail, tip - tail, tip - tail) == pytest.approx(
            ellipses.radius**2, rel=1e-5
        )
        assert marks["trace"].lines[0][-1] == pytest.approx(tip)


def test_the_step_tours_even_where_its_cost_never_changes():
    flat = load_topic("fisher-ellipses", {"family": "euclidean"})
    home, away = (flat.diagram(close=1, tour=tour, turn=0, own=0, shrink=0) for tour in (0, 1))
    assert home.readouts["kl"] == away.readouts["kl"]
    assert home.panels["chart"].marks["P"].at != pytest.approx(away.panels["chart"].marks["P"].at)


@pytest.mark.parametrize(
    ("params", "message"),
    [
        ({"step": "0,0"}, "step: .*too short"),
        ({"step": "1e9,0"}, "step: .*too long"),
        ({"step": "0,-2"}, "step: it leaves the gaussian family"),
        ({"step": "0.1"}, "step: .*give 2"),
        ({"family": "categorical", "step": "0.1,0,0"}, "step: .*sum to 0"),
        ({"family": "poisson"}, "family: .*dimension 1"),
        ({"point": "0,0"}, "point: "),
    ],
)
def test_bad_input(params, message):
    with pytest.raises(BadInput, match=message):
        load_topic("fisher-ellipses", params)


@RANDOM
def test_the_lengthened_step_stays_in_view(topic, params):
    ellipses = load_topic(topic, params)
    chart = ellipses.diagram(close=0, tour=0, turn=1, own=1, shrink=-ellipses.overshoot).panels["chart"]
    tail, tip = chart.marks["step"].points
    length = np.sqrt(inner(params["family"], tail, tip - tail, tip - tail))
    assert length == pytest.approx(ellipses.length * 10**ellipses.overshoot, rel=1e-5)
    assert all(low < at < high for at, (low, high) in zip(tip, (chart.x.limits, chart.y.limits), strict=True))
    assert ellipses.overshoot > 0 or "step" in params
