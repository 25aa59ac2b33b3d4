import numpy as np
import pytest

import duallyflat
from duallyflat.diagrams.core.catalog import load_topic
from duallyflat.errors import BadInput
from duallyflat.geometry.level_curves import level_curves
from tests.support.reading import kl, report
from tests.support.samples import random_point


def theta(point):
    return np.array([point[0], -0.5]) / point[1] ** 2


def slope(theta):
    mean, variance = -theta[..., 0] / (2 * theta[..., 1]), -0.5 / theta[..., 1]
    return np.stack([mean, mean**2 + variance], axis=-1)


def inverse_slope(eta):
    return np.stack([eta[..., 0], np.full(len(eta), -0.5)], axis=-1) / (eta[:, 1:] - eta[:, :1] ** 2)


def psi(theta):
    return -(theta[0] ** 2) / (4 * theta[1]) + np.log(-np.pi / theta[1]) / 2


def one_is_held(points):
    return (np.ptp(points, axis=0) <= 1e-6 * (1 + np.abs(points).max(axis=0))).any()


@pytest.mark.parametrize("family", ["gaussian", "categorical"])
@pytest.mark.parametrize("seed", range(4))
def test_the_three_terms_add_up_to_the_divergence(family, seed):
    rng = np.random.default_rng(seed)
    p, q = random_point(family, rng), random_point(family, rng)
    values = load_topic("dual-charts", {"family": family, "p": p, "q": q}).values
    assert values["divergence"] == pytest.approx(kl(p, q))
    assert values["potential"] + values["dual_potential"] - values["pairing"] == pytest.approx(kl(p, q))
    assert values["potential"] == pytest.approx(psi(theta(q)) if family == "gaussian" else -np.log(q[0]))


@pytest.mark.parametrize("seed", range(4))
def test_the_slope_joins_the_points_and_the_grids_of_the_two_charts(seed):
    p, q = np.random.default_rng(seed).uniform((-2, 0.6), (2, 2), (2, 2))
    _, panels = report("dual-charts", {"p": p, "q": q})
    natural, expectation = panels["natural"], panels["expectation"]
    for name, point in (("P", p), ("Q", q)):
        assert natural[name]["points"][0] == pytest.approx(theta(point))
        assert expectation[name]["points"][0] == pytest.approx(slope(theta(point)))

    # The ends of a line may have been cut at the panel's edge, along a chord.
    grids = {
        slope: [np.array(line)[1:-1] for line in natural["eta_grid"]["lines"] if len(line) > 3],
        inverse_slope: expectation["theta_grid"]["lines"],
        np.array: natural["theta_grid"]["lines"] + expectation["eta_grid"]["lines"],
    }
    for to_own_chart, lines in grids.items():
        assert len(lines) > 4
        assert all(one_is_held(to_own_chart(np.array(line))) for line in lines)


@pytest.mark.parametrize("family", ["gaussian", "gamma", "log(1 + exp(x) + exp(y))"])
def test_each_grid_crosses_at_p_in_its_own_chart(family):
    _, panels = report("dual-charts", {"family": family})
    for panel, grid in ((panels["natural"], "theta_grid"), (panels["expectation"], "eta_grid")):
        offsets = [
            np.abs(np.subtract(line, panel["P"]["points"][0])).max(axis=0) for line in panel[grid]["lines"]
        ]
        assert np.min(offsets, axis=0) == pytest.approx([0, 0], abs=1e-8)


def test_the_same_cells_are_dark_in_both_charts():
    panels = load_topic("dual-charts", {}).figure().panels
    (natural,), (expectation,) = (
        panels[key].marks["theta_grid.cells"].layers for key in ("natural", "expectation")
    )
    assert slope(np.array(natural)) == pytest.approx(np.array(expectation))
    corners = np.min(natural, axis=1)
    places = np.round((corners - corners.min(axis=0)) / np.ptp(natural[0], axis=0))
    assert sorted(places.tolist()) == [[0, 0], [0, 2], [1, 1], [2, 0], [2, 2]]


@pytest.mark.parametrize(("p", "q"), [((0, 1), (1.5, 1.5)), ((1, 2), (-1, 0.8)), ((10, 1), (11, 1.2))])
def test_the_bar_stands_on_the_plane_and_is_as_tall_as_the_divergence(p, q):
    topic, heights = load_topic("dual-charts", {"p": p, "q": q}), []
    for apart in (0.2, 0.5, 1):
        marks = topic.diagram(turn=7, apart=apart).panels["surface"].marks
        foot, top = marks["gap"].points
        assert top == pytest.approx(marks["Q"].at)
        assert foot[0] == pytest.approx(top[0])
        first, second = (1 - apart) * theta(p) + apart * theta(q)
        heights.append((top[1] - foot[1]) / kl(p, (-first / (2 * second), np.sqrt(-0.5 / second))))
    assert heights[0] > 0
    assert heights == pytest.approx([heights[0]] * 3)


@pytest.mark.parametrize("family", ["gaussian", "beta", "log(1 + exp(x) + exp(y))"])
@pytest.mark.parametrize(("kind", "chart"), [("e", "natural"), ("m", "expectation")])
def test_a_walk_changes_one_coordinate_and_stays_in_view(family, kind, chart):
    topic = load_topic("dual-charts", {"family": family})
    ends = [topic.diagram(**{kind: share}).panels for share in (-1, 1)]
    start, stop = (panels[chart].marks["P"].at for panels in ends)
    assert stop[0] > start[0]
    assert stop[1] == pytest.approx(start[1])
    for panel in (panels[key] for panels in ends for key in ("natural", "expectation")):
        x, y = panel.marks["P"].at
        assert panel.x.limits[0] < x < panel.x.limits[1]
        assert panel.y.limits[0] < y < panel.y.limits[1]


def test_level_curves_are_exact_on_a_coarse_grid():
    nodes = np.linspace(-2, 2, 8)
    circles = level_curves(lambda points: (points**2).sum(axis=-1), nodes, nodes, np.array([1, 2.25, 99]))
    assert len(circles) == 2
    for circle, radius in zip(circles, (1, 1.5), strict=True):
        assert np.hypot(*circle.T) == pytest.approx(radius, abs=1e-9)


@pytest.mark.parametrize(("width", "linked"), [("full", True), ("column", True), ("5cm", False)])
def test_the_arrows_are_printed_only_between_the_charts(width, linked):
    boxes = {axes.get_label(): axes.bbox for axes in duallyflat.figure("dual-charts", width=width).axes}
    assert ("link" in boxes) == linked
    assert not linked or boxes["natural"].x1 < boxes["link"].x0 < boxes["link"].x1 < boxes["expectation"].x0


@pytest.mark.parametrize(
    ("params", "message"),
    [
        ({"p": (0, -1)}, "^p: "),
        ({"family": "poisson"}, "^family: poisson has dimension 1"),
        ({"family": "x^4 - x^2 + y^2", "p": (1, 0), "q": (-1, 0)}, "^family: .* not convex"),
        ({"p": (0, 1e-6), "q": (1, 1e6)}, "^p and q: θ has too few digits"),
    ],
)
def test_errors(params, message):
    with pytest.raises(BadInput, match=message):
        load_topic("dual-charts", params)


def test_the_grid_is_carried_from_the_shape_that_it_has_in_its_own_chart():
    def cells(panel):
        low, high = np.transpose([panel.x.limits, panel.y.limits])
        return (np.array(panel.marks["theta_grid.cells"].layers[0]) - low) / (high - low)

    start, end = (load_topic("dual-charts", {}).diagram(carried=share).panels for share in (0, 1))
    assert cells(start["expectation"]) == pytest.approx(cells(end["natural"]))
    assert cells(end["expectation"]) != pytest.approx(cells(end["natural"]), abs=0.05)
