import mpmath
import numpy as np
import pytest

from duallyflat.diagrams.core.catalog import load_topic
from duallyflat.errors import BadInput
from duallyflat.geometry.quadratic import QuadraticForm
from tests.support.reading import line, report


def form(matrix, steps):
    return np.einsum("ni,ij,nj->n", steps, matrix, steps)


def units(angles):
    return np.column_stack([np.cos(angles), np.sin(angles)])


@pytest.mark.parametrize("seed", range(12))
def test_the_marks_are_the_unit_steps_and_the_curvatures_of_the_matrix(seed):
    a, b, c = np.random.default_rng(seed).uniform((0.2, -2, -1), (4, 2, 4))
    matrix = np.array([[a, b], [b, c]])
    values, panels = report("hessian", {"matrix": (a, b, c)})
    eigenvalues, directions = np.array(values["eigenvalues"]), np.array(values["eigenvectors"])
    assert eigenvalues == pytest.approx(np.linalg.eigvalsh(matrix), rel=1e-12)
    assert directions @ matrix == pytest.approx(eigenvalues[:, None] * directions)

    steps = panels["steps"]
    assert form(matrix, np.vstack(steps["unit"]["lines"])) == pytest.approx(1)
    tips = np.array(steps["eigen.1"]["points"])
    assert np.hypot(*tips.T) == pytest.approx(eigenvalues[1] ** -0.5)
    assert tips @ matrix == pytest.approx(eigenvalues[1] * tips)
    assert ("falling" in steps) == (a * c < b * b)

    angles, curvatures = line(panels["curvature"]["profile"]).T
    assert curvatures == pytest.approx(form(matrix, units(np.radians(angles))))
    for index, eigenvalue in enumerate(eigenvalues):
        ((angle, height),) = panels["curvature"][f"eigen.{index}"]["points"]
        assert [height, *form(matrix, units(np.radians([angle])))] == pytest.approx([eigenvalue] * 2)


@pytest.mark.parametrize("seed", range(20))
def test_the_shaded_directions_are_the_negative_ones(seed):
    rng = np.random.default_rng(seed)
    quadratic, angles = QuadraticForm(tuple(rng.normal(size=2)), rng.uniform(0, 3)), rng.uniform(0, 7, 200)
    start, stop = quadratic.falling or (0, 0)
    assert np.array_equal((angles - start) % np.pi < stop - start, form(quadratic.matrix, units(angles)) < 0)


@pytest.mark.parametrize(
    ("matrix", "shape"),
    [
        ((2, 1, 1), "bowl"),
        ((1, 0, 1e-30), "bowl"),
        ((1, 1, 1), "trough"),
        ((0.1, 0.3, 0.9), "trough"),
        ((1, 2, 1), "saddle"),
        ((0, 0, -1), "ridge"),
        ((-2, 1, -1), "hill"),
        ((0, 0, 0), "plane"),
    ],
)
def test_the_title_names_the_shape(matrix, shape):
    assert load_topic("hessian", {"matrix": matrix}).figure().panels["surface"].title.endswith(shape)


def test_a_small_eigenvalue_keeps_its_digits():
    a, b, c = 1e8, 1e4, 1 + 1e-9
    with mpmath.workdps(60):
        exact = [float(value) for value in mpmath.eigsy(mpmath.matrix([[a, b], [b, c]]), eigvals_only=True)]
    assert QuadraticForm.of(a, b, c).eigenvalues == pytest.approx(exact, rel=1e-15, abs=0)


def test_the_entries_on_screen_follow_the_eigenvalues():
    readouts = load_topic("hessian", {"matrix": (2, 1, 2)}).diagram(first=-1, second=3, angle=45).readouts
    shown = [readouts[name] for name in ("a", "b", "c", "curvature")]
    assert shown == [rf"\num{{{value}.000}}" for value in (1, 2, 1, 3)]


@pytest.mark.parametrize("matrix", [(1, 2), (1, 0, 0, 1), (1e-13, 0, 0), (1, "x", 1), (1e13, 0, 1)])
def test_errors(matrix):
    with pytest.raises(BadInput, match=r"^matrix: "):
        load_topic("hessian", {"matrix": matrix})
