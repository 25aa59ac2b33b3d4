import numpy as np
import pytest
from scipy.integrate import quad

from duallyflat.diagrams.core.catalog import load_topic
from duallyflat.diagrams.core.formatting import readout
from duallyflat.errors import BadInput
from duallyflat.geometry import Gaussian
from duallyflat.geometry.half_plane import CHART, Wiggle, arc
from tests.support.cases import each, randoms
from tests.support.reading import kl, line, report

UPRIGHT, LEVEL = {"p": (1, 3), "q": (1, 0.5)}, {"p": (0, 1), "q": (2, 1)}
RANDOM = each([*randoms(range(8), ["half-plane"]), ("half-plane", UPRIGHT), ("half-plane", LEVEL)])
TIMES = np.linspace(0, 1, 20001)


def apart(a, b):
    """The distance between places (μ/√2, σ)."""
    a, b = np.asarray(a), np.asarray(b)
    return 2 * np.sqrt(2) * np.arcsinh(np.linalg.norm(a - b, axis=-1) / np.sqrt(4 * a[..., 1] * b[..., 1]))


def length(places):
    return apart(places[:-1], places[1:]).sum()


def places(params):
    return (np.divide(params[name], (np.sqrt(2), 1)) for name in "pq")


@RANDOM
def test_the_geodesic_is_a_semicircle_and_beats_the_chord(topic, params):
    (values, panels), (p, q) = report(topic, params), places(params)
    chord = quad(lambda t: np.sqrt(2) * np.hypot(*(q - p)) / (p[1] + t * (q[1] - p[1])), 0, 1)[0]
    assert values["distance"] == pytest.approx(apart(p, q))
    assert values["distance"] - 1e-12 <= values["chord_length"] == pytest.approx(chord)
    path = line(panels["plane"]["geodesic"])
    assert path[[0, -1]] == pytest.approx(np.array([p, q]))
    if params == UPRIGHT:
        assert path[:, 0] == pytest.approx(p[0])
    else:
        centre = ((q @ q - p @ p) / (2 * (q[0] - p[0])), 0)
        for drawn in (path, line(panels["plane"]["semicircle"])):
            assert np.hypot(*(drawn - centre).T) == pytest.approx(np.hypot(*(p - centre)))


@RANDOM
def test_the_circles_are_equal_and_add_up_to_the_distance(topic, params):
    values, panels = report(topic, params)
    diameters = []
    for rim in map(np.array, panels["plane"]["circles"]["lines"]):
        low, high = rim[:, 1].min(), rim[:, 1].max()
        radii = apart(rim, (rim[:-1, 0].mean(), np.sqrt(low * high)))
        assert radii == pytest.approx(radii[0])
        diameters.append(2 * radii[0])
    assert diameters[:-1] == pytest.approx([diameters[0]] * (len(diameters) - 1))
    assert sum(diameters) == pytest.approx(values["distance"])


@RANDOM
def test_every_wiggle_is_longer(topic, params):
    plane, (p, q) = load_topic(topic, params), places(params)
    for a, b, c in np.random.default_rng(0).uniform(-1, 1, (4, 3)):
        diagram = plane.diagram(rise=0, walked=1, bend=1, level=0, reach=1, a=a, b=b, c=c)
        drawn = diagram.panels["plane"].marks["wiggle"].trace(TIMES)
        assert drawn[[0, -1]] == pytest.approx(np.array([p, q]))
        assert length(drawn) > apart(p, q)
        assert diagram.readouts["wiggle"] == readout(length(drawn))


@RANDOM
def test_lengths_agree_with_the_curves(topic, params):
    p, q = (np.array(params[name], dtype=float) for name in "pq")
    arcs = [arc(p, q, bend) for bend in (0, 0.3, 0.8, 1)]
    for path in arcs:
        assert length(CHART(path(0.4 * TIMES))) == pytest.approx(0.4 * path.length, rel=1e-7)
    assert (np.diff([path.length for path in arcs]) < 1e-12).all()
    assert arcs[-1](TIMES[::2000]) == pytest.approx(Gaussian().geodesic(p, q, TIMES[::2000], "fisher-rao"))
    wiggle = Wiggle(p, q, [0.2, -0.1, 0.1])
    assert length(CHART(wiggle(TIMES))) == pytest.approx(arcs[-1].length + wiggle.excess, rel=1e-7)


@RANDOM
def test_the_distance_against_both_orders(topic, params):
    values, panels = report(topic, params)
    roots = np.sqrt([2 * kl(params["p"], params["q"]), 2 * kl(params["q"], params["p"])])
    assert [values["root_kl_pq"], values["root_kl_qp"]] == pytest.approx(roots)
    assert np.array(panels["roots"]["graph.dots"]["points"])[:, 1] == pytest.approx(roots)
    level = load_topic(topic, params).diagram(rise=0, walked=1, bend=1, level=1, reach=1)
    distance, heights = level.panels["roots"].marks["graph.dots"].at.T
    assert (heights > distance).all()


def test_equal_points_are_no_distance_apart():
    values, panels = report("half-plane", {"p": (1, 2), "q": (1, 2)})
    assert set(values.values()) == {0}
    assert "geodesic" not in panels["plane"]


@pytest.mark.parametrize(
    ("params", "message"),
    [({"p": "0,-1"}, "p: .*sigma > 0"), ({"p": "0,1", "q": "1e-12,1"}, "q: .*too near")],
)
def test_bad_input(params, message):
    with pytest.raises(BadInput, match=message):
        load_topic("half-plane", params)


@each([("half-plane", {}), ("half-plane", LEVEL)])
def test_narrower_bells_part_the_chord_from_the_geodesic(topic, params):
    plane, ratios = load_topic(topic, params), []
    for sunk in (0, 1):
        diagram = plane.diagram(rise=0, walked=1, bend=1, level=0, reach=1, sunk=sunk)
        p, q = (np.ravel(diagram.panels["plane"].marks[name].at) for name in "PQ")
        chord = length(p + TIMES[:, None] * (q - p))
        assert [diagram.readouts[name] for name in ("chord", "distance")] == [
            readout(chord),
            readout(apart(p, q)),
        ]
        ratios.append(chord / apart(p, q))
    assert plane.can_sink and ratios[1] > 1.4 and ratios[0] < 1.25


def test_bells_do_not_narrow_where_the_chord_would_stay_near_the_geodesic():
    assert not load_topic("half-plane", {"p": (0, 1), "q": (0.3, 3)}).can_sink
