import numpy as np
import pytest

from duallyflat.diagrams.core.catalog import load_topic
from duallyflat.errors import BadInput
from tests.support.cases import each, randoms
from tests.support.metrics import components, inner
from tests.support.reading import line, report

RANDOM = each(randoms(range(12), ["parallel-transport"]))


def drawn(transport, panel="home", **pose):
    """Where the vectors are, and their arrows."""
    pose = {"close": 0, "angle": transport.angle, "time": 0, "pair": 0, "detour": 0, "graphed": 3} | pose
    marks = transport.diagram(**pose).panels[panel].marks
    arrows = [marks[name].points for name in "uv" if name in marks]
    return arrows[0][0], *(tip - tail for tail, tip in arrows)


@RANDOM
def test_each_rule_fixes_its_components_on_any_route(topic, params):
    transport, family = load_topic(topic, params), params["family"]

    def fixed(place, u, v):
        return np.array([components(family, place, u)[0], components(family, place, v)[1]])

    for pose in ({"time": 0.4}, {"time": 0.6, "detour": 1}, {"time": 1}):
        assert fixed(*drawn(transport, **pose)) == pytest.approx(fixed(*drawn(transport)), rel=1e-4, abs=1e-7)
    for display in (transport.atlas.natural, transport.atlas.expectation):
        for panel in transport.panels_for(display)[1:]:
            assert drawn(transport, panel, time=1)[1] == pytest.approx(drawn(transport, panel)[1])


@RANDOM
def test_only_one_of_each_keeps_the_inner_product(topic, params):
    transport, family = load_topic(topic, params), params["family"]
    (values, panels), start = report(topic, params), np.cos(np.radians(params["angle"]))
    assert [values["inner_start"], values["inner_end"]] == pytest.approx([start, start])
    assert line(panels["products"]["graph.mixed"])[:, 1] == pytest.approx(start)
    place, u, _ = drawn(transport)
    unit = inner(family, place, u, u)
    for pair, name in enumerate(("inner_end", "inner_end_e", "inner_end_m")):
        measured = inner(family, *drawn(transport, time=1, pair=pair)) / unit
        assert values[name] == pytest.approx(measured, rel=1e-4)
        assert (abs(values[name] - start) > 1e-4) == (pair > 0)


def test_in_the_flat_plane_one_rule_is_enough():
    plane = load_topic("parallel-transport", {"family": "euclidean"})
    assert not plane.drifts(("e", "e"))
    assert load_topic("parallel-transport", {}).drifts(("e", "e"))


@pytest.mark.parametrize(
    ("params", "message"),
    [
        ({"angle": 400}, "angle: cannot use 400; give one from -360 to 360"),
        ({"heading": "north"}, "heading: expected one number"),
        ({"q": "1e9,1"}, "q: .*stretch"),
        ({"family": "x^4 + y^4", "p": "1,1", "q": "-0.37,2"}, "q: .*stretch"),
        ({"p": "0,0"}, "p: "),
        ({"family": "bernoulli"}, "family: .*dimension 1"),
    ],
)
def test_bad_input(params, message):
    with pytest.raises(BadInput, match=message):
        load_topic("parallel-transport", params)
