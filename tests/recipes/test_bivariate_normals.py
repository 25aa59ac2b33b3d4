import json

import numpy as np
import pytest
from numpy.linalg import inv
from scipy.linalg import sqrtm

from duallyflat import BadInput
from duallyflat.diagrams.core.catalog import load_topic
from duallyflat.pipeline.writers.data import as_json

A, B = np.array([[1, 0.3], [0.3, 0.5]]), np.array([[0.4, -0.2], [-0.2, 2]])
U, V = np.array([0.0, 1]), np.array([3.0, -1])
PARAMS = {"mean_p": U, "cov_p": (1, 0.3, 0.5), "mean_q": V, "cov_q": (0.4, -0.2, 2)}
CROSS = sqrtm(sqrtm(A) @ B @ sqrtm(A))


def moments(name, t):
    if name == "e":
        covariance = inv((1 - t) * inv(A) + t * inv(B))
        return covariance @ ((1 - t) * inv(A) @ U + t * inv(B) @ V), covariance
    if name == "m":
        return U + t * (V - U), (1 - t) * A + t * B + t * (1 - t) * np.outer(V - U, V - U)
    carry = (1 - t) * np.eye(2) + t * inv(sqrtm(A)) @ CROSS @ inv(sqrtm(A))
    return U + t * (V - U), carry @ A @ carry


def values_of(**changes):
    return load_topic("bivariate-normals", PARAMS | changes).values


@pytest.mark.parametrize("name", ["e", "m", "wasserstein"])
def test_the_drawn_ellipses_are_those_of_the_textbook_formulas(name):
    data = json.loads(as_json(load_topic("bivariate-normals", PARAMS)))
    marks = data["panels"][name]["marks"]
    rims = marks[f"steps.{name}"]["lines"] + marks[f"ellipse.{name}"]["lines"]
    for rim, sixths in zip(rims, (1, 2, 3, 4, 5, 3), strict=True):
        mean, covariance = moments(name, sixths / 6)
        assert ((rim - mean) @ inv(covariance) * (rim - mean)).sum(axis=1) == pytest.approx(1)
    assert data["values"][f"midpoint_{name}"] == pytest.approx([*mean, *covariance.ravel()])


def test_the_distances_have_their_closed_forms():
    assert values_of()["wasserstein"] ** 2 == pytest.approx((V - U) @ (V - U) + np.trace(A + B - 2 * CROSS))
    logs = np.log(np.linalg.eigvals(inv(A) @ B))
    assert values_of(mean_q=U)["distance"] ** 2 == pytest.approx(logs @ logs / 2)


def test_the_fisher_rao_midpoint_halves_the_distance():
    whole = values_of()
    mean, entries = whole["midpoint_fisher_rao"][:2], whole["midpoint_fisher_rao"][[2, 3, 5]]
    halves = [values_of(**{f"mean_{end}": mean, f"cov_{end}": entries})["distance"] for end in "pq"]
    assert halves == pytest.approx([whole["distance"] / 2] * 2)


@pytest.mark.parametrize("changes", [{}, {"mean_q": U, "cov_q": PARAMS["cov_p"]}])
def test_in_the_pushed_example_m_swells_and_e_shrinks_in_view(changes):
    pose = dict.fromkeys(("e", "m", "fr", "w"), 0.5)
    plane = load_topic("bivariate-normals", PARAMS | changes).diagram(push=1, **pose).panels["plane"]
    turn, areas = np.linspace(0, 1, 100), []
    for name in "ellipse.e", "P.plane", "ellipse.fisher_rao", "ellipse.m":
        rim = plane.marks[name].trace(turn, 0 * turn)
        areas.append(np.linalg.det(np.cov(rim.T)))
        low, high = np.transpose([plane.x.limits, plane.y.limits])
        assert ((low < rim) & (rim < high)).all()
    assert (np.diff(np.log(areas)) > 1).all()


@pytest.mark.parametrize(
    "key, value",
    [
        ("cov_p", (1, 1, 1)),
        ("cov_q", (-1, 0, -1)),
        ("cov_q", (1, 2)),
        ("cov_p", (1, 0, 1e-9)),
        ("mean_q", (1e5, 0)),
        ("mean_p", (1,)),
    ],
)
def test_bad_parameters_are_named(key, value):
    with pytest.raises(BadInput, match=f"^{key}"):
        values_of(**{key: value})
