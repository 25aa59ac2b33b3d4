import numpy as np
import pytest

from duallyflat.diagrams.core.catalog import load_topic
from duallyflat.diagrams.topics.second_fundamental_form.flattening import TARGET
from duallyflat.errors import BadInput
from duallyflat.geometry.curved import bending, flatten
from duallyflat.geometry.curved.bending import Bend, Flattening
from tests.support.reading import line, report
from tests.support.signs import SIGNS, distribution

TOPIC = "second-fundamental-form"


def lifted(kappa, w):
    return np.array([*w, kappa * w[0] * w[1]])


def fisher(theta):
    return np.cov(SIGNS, aweights=distribution(theta), bias=True)


@pytest.mark.parametrize(
    ("params", "norm", "curvature"), [({}, 1, -2), ({"kappa": 0}, 0, 0), ({"kappa": -0.5}, 0.5, 0.25)]
)
def test_the_worked_values(params, norm, curvature):
    values = load_topic(TOPIC, params).values
    assert [values["norm"], values["gauss_curvature"]] == pytest.approx([norm, curvature])


def test_the_curvature_belongs_to_its_point():
    assert load_topic(TOPIC, {"point": (0.4, 0.3)}).values["gauss_curvature"] == pytest.approx(
        -0.45317, abs=5e-6
    )


@pytest.mark.parametrize("seed", range(10))
def test_the_parts_are_orthogonal_and_only_the_tangent_one_feels_the_steering(seed):
    rng = np.random.default_rng(seed)
    kappa, (w, v, steering) = rng.uniform(-3, 3), rng.uniform(-1, 1, (3, 2))
    bend, metric = Bend(kappa, w), fisher(lifted(kappa, w))
    before, at, after = (lifted(kappa, w + t * v + t * t / 2 * steering) for t in (-1e-4, 0, 1e-4))
    tangent, normal = bend.acceleration(v, steering)
    plane = np.column_stack([np.eye(2), kappa * w[::-1]])
    assert tangent + normal == pytest.approx((before - 2 * at + after) / 1e-8, abs=1e-6)
    assert tangent == pytest.approx(tangent[:2] @ plane)
    assert plane @ metric @ normal == pytest.approx([0, 0], abs=1e-12)
    assert normal == pytest.approx(bend.acceleration(v, (0, 0)).normal)
    assert bend.along(v) == pytest.approx(
        np.sqrt(normal @ metric @ normal) / (v @ plane @ metric @ plane.T @ v)
    )


@pytest.mark.parametrize("seed", range(5))
def test_the_arrows_add_up_and_the_norm_is_the_top_of_the_bends(seed):
    rng = np.random.default_rng(seed)
    kappa, angle = rng.uniform(-2, 2), rng.uniform(0, 180)
    topic = load_topic(TOPIC, {"kappa": kappa, "point": tuple(rng.uniform(-0.6, 0.6, 2))})
    left, right = (topic.diagram(kappa, angle, 0, steer).panels for steer in (1, -0.5))
    names = "acceleration", "parts.tangent", "parts.normal"
    whole, tangent, normal = (np.diff(left["split"].marks[name].head, axis=0) for name in names)
    assert whole == pytest.approx(tangent + normal)
    assert right["split"].marks["parts.normal"].head == pytest.approx(
        left["split"].marks["parts.normal"].head
    )
    bends = left["bends"].marks["bends"].trace(np.linspace(0, 180, 20001))[:, 1]
    assert bends.max() == pytest.approx(topic.values["norm"], rel=1e-6)


def test_the_path_is_the_best_fit_at_every_penalty():
    path, penalties = Flattening(TARGET), np.append(np.random.default_rng(0).uniform(0, 0.13, 12), [0, 1e-5])
    for found, solved in zip(path(penalties), flatten(TARGET, penalties), strict=True):
        assert found == pytest.approx(solved, abs=1e-8)
    assert path.flat_from == pytest.approx(0.1153, abs=5e-5)
    assert flatten(TARGET, path.flat_from * np.array([0.999, 1.001])).kappa.astype(bool).tolist() == [
        True,
        False,
    ]
    fits = path(np.linspace(0, path.flat_from, 200))
    assert (np.diff(fits.kappa) < 0).all()
    assert (np.diff(fits.kl) > 0).all()


def test_the_figure_marks_the_fit_on_its_path():
    values, panels = report(TOPIC, {"penalty": 0.02})
    assert [values["fitted_kappa"], values["fitted_kl"]] == pytest.approx([0.990, 0.0077], abs=5e-4)
    assert panels["path"]["path.now"]["points"][0] == pytest.approx([0.02, values["fitted_kappa"]])
    penalties, kappas = line(panels["path"]["path"]).T
    assert np.array_equal(kappas == 0, penalties >= values["flat_from"])


def vertices(curve):
    """Without the ends of its parts, which lie on chords where it goes behind the surface."""
    return np.vstack([part[1:-1] for part in curve.seen])


@pytest.mark.parametrize("penalty", [0, 0.03, 0.2])
def test_the_fit_is_on_the_skyline_and_the_target_on_the_one_with_no_penalty(penalty):
    marks = load_topic(TOPIC, {"penalty": penalty}).figure().panels["fit"].marks
    for point, curve in (("fit", "fit.skyline"), ("fit.target", "exact")):
        (x, y), cut = marks[point].at, vertices(marks[curve])
        assert np.polyval(np.polyfit(*cut.T, 2), x) == pytest.approx(y, abs=1e-8)


def test_the_penalty_presses_the_surface_down_and_parts_the_fit_from_the_target():
    free, pressed = (load_topic(TOPIC, {"penalty": each}).figure().panels["fit"].marks for each in (0, 0.05))
    assert not {"exact.push", "exact.miss"} & free.keys()
    for (x, y), curve in zip(pressed["exact.push"].head, ("exact", "fit.skyline"), strict=True):
        assert np.polyval(np.polyfit(*vertices(pressed[curve]).T, 2), x) == pytest.approx(y, abs=1e-8)
    (miss,) = pressed["exact.miss"].seen
    assert miss[[0, -1]] == pytest.approx(np.array([pressed["fit.target"].at, pressed["fit"].at]))


def test_another_point_does_not_fit_the_target_again(monkeypatch):
    load_topic(TOPIC, {}).figure()
    monkeypatch.setattr(bending, "flatten", lambda *given: pytest.fail("fitted again"))
    load_topic(TOPIC, {"point": (0.3, 0.1), "penalty": 0.07}).figure()


@pytest.mark.parametrize(
    ("key", "value"),
    [("kappa", -4), ("penalty", -0.1), ("penalty", 2), ("point", (0, 0, 0)), ("point", (2, 0))],
)
def test_errors(key, value):
    with pytest.raises(BadInput, match=f"^{key}: "):
        load_topic(TOPIC, {key: value})
