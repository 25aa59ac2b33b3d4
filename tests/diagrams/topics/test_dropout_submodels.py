import numpy as np
import pytest

from duallyflat.diagrams.core.catalog import load_topic
from duallyflat.errors import BadInput
from tests.support.reading import line, report
from tests.support.signs import SIGNS, affine_view, coordinates, distribution
from tests.support.topic_cases.dropout_submodels import random_params


@pytest.mark.parametrize(
    ("kappa", "geometric", "arithmetic"), [(-0.5, 0.1509, -0.1045), (0, 0, -0.2554), (1, -0.3017, -0.5572)]
)
def test_the_worked_gaps(kappa, geometric, arithmetic):
    gaps = [load_topic("dropout-submodels", {"kappa": kappa, "alpha": a}).values["gap"] for a in (1, -1)]
    assert gaps == pytest.approx([geometric, arithmetic], abs=5e-5)


@pytest.mark.parametrize("seed", range(8))
def test_the_marks_are_the_fits_their_mean_and_its_foot(seed):
    params = random_params(seed, np.random.default_rng(seed), None)
    kappa, q = params["kappa"], np.array(params["target"])
    values, panels = report("dropout-submodels", params)
    fits = np.eye(3)[:2] * np.arctanh(SIGNS @ q)
    members = np.array([distribution(fit) for fit in fits])
    assert values["fits"] == pytest.approx(members)

    def mean(alpha):
        power = (1 - alpha) / 2 or 1e-8
        return coordinates(np.mean(members**power, axis=0) ** (1 / power))

    def gap(theta):
        return theta[2] - kappa * theta[0] * theta[1]

    at = mean(params["alpha"])
    assert values["gap"] == pytest.approx(gap(at))
    alphas, gaps = line(panels["gaps"]["gaps"]).T
    assert gaps == pytest.approx([gap(mean(alpha)) for alpha in alphas], abs=1e-6)

    seen = {name: mark["points"][0] for name, mark in panels["model"].items() if "points" in mark}
    anchors = [seen[name] for name in ("origin", "fits.1", "fits.2", "target")]
    view = affine_view([np.zeros(3), *fits, coordinates(q)], anchors)
    assert seen["mean"] == pytest.approx(view(at), abs=1e-6)
    assert seen["gap.foot"] == pytest.approx(view(at - (0, 0, gap(at))), abs=1e-6)


@pytest.mark.parametrize("seed", range(10))
def test_a_flat_surface_holds_every_geometric_mean(seed):
    rng = np.random.default_rng(seed)
    topic = load_topic("dropout-submodels", random_params(seed, rng, None))
    assert topic.diagram(kappa=0, alpha=1, share=rng.uniform()).readouts["gap"] == r"\num{0.000}"


@pytest.mark.parametrize(("kappa", "alpha"), [(1, 1), (1, -1), (0, -1), (-0.5, -1), (0.3, 1), (1, 5)])
def test_the_figure_looks_past_the_surface_at_the_mean(kappa, alpha):
    figure = load_topic("dropout-submodels", {"kappa": kappa, "alpha": alpha}).figure()
    assert not figure.panels["model"].marks["mean"].hollow


@pytest.mark.parametrize(
    ("key", "value"),
    [
        ("target", (0.5, 0.3, 0.2)),
        ("target", (0.5, 0.5, 0, 0)),
        ("target", (0.5, 0.5, 0.5, 0.5)),
        ("target", (-0.5, 0.5, 0.5, 0.5)),
        ("kappa", 4),
        ("alpha", 11),
    ],
)
def test_errors(key, value):
    with pytest.raises(BadInput, match=f"^{key}: "):
        load_topic("dropout-submodels", {key: value})


def test_all_four_bars_are_inside_their_panel():
    panel = load_topic("dropout-submodels", {}).diagram(1, 1).panels["probe"]
    sides = panel.marks["bars"].outline.points[..., 0]
    assert panel.x.limits[0] < sides.min() < sides.max() < panel.x.limits[1]


def test_an_axis_that_runs_backwards_says_so():
    marks = load_topic("dropout-submodels", {"target": (0.05, 0.7, 0.05, 0.2)}).figure().panels["model"].marks
    assert [marks[f"axes.{letter}"].text for letter in "xy"] == [r"$\theta_1$", r"$-\theta_2$"]
