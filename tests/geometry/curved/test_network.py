"""The network's own derivatives and gradients, against the general curved model."""

import numpy as np
import pytest
from scipy.special import log_softmax

from duallyflat.errors import BadInput
from duallyflat.geometry.curved import CurvedModel, SubModel, dropout_loss, fisher_penalty
from duallyflat.geometry.curved.network import Network
from duallyflat.geometry.curved.training import (
    DAMPING,
    TEST_POINTS,
    TRAINING_POINTS,
    TRAININGS,
    Experiment,
    pinwheel,
)

EXPERIMENT = Experiment(hidden=3, keep=0.6, penalty=0.02, seed=7)


def objective(experiment, training, run, w):
    model, q = Network(experiment.points[run], experiment.hidden), experiment.targets[run].T
    if training == "dropout":
        return dropout_loss(model, q, w, experiment.keep)
    if training == "fisher":
        return model.kl(q, w) + fisher_penalty(model, w, experiment.keep)
    bend = model.at(w, DAMPING).frobenius() if training == "bend" else 0
    return model.kl(q, w) + experiment.penalty * bend


def test_exact_derivatives_agree_with_numerical_ones():
    model, w = Network(EXPERIMENT.points[0, :4], 3), np.random.default_rng(0).normal(size=(2, 21))
    for exact, numerical in zip(model.jet(w), CurvedModel.jet(model, w), strict=True):
        assert exact == pytest.approx(numerical, abs=1e-8)


@pytest.mark.parametrize("training", TRAININGS)
def test_gradients_are_those_of_the_general_objectives(training):
    w, steps = np.random.default_rng(1).normal(size=(5, 21)), 1e-5 * np.eye(21)
    for run in (0, 4):
        above, below = objective(EXPERIMENT, training, run, w[run] + np.array([steps, -steps]))
        slopes = (above - below) / 2e-5
        assert EXPERIMENT.gradient(training, w)[run] == pytest.approx(slopes, abs=1e-7)


@pytest.mark.slow
def test_by_default_each_training_ends_best_by_its_own_objective_at_every_seed():
    experiment = Experiment()
    ends = np.array([experiment.history(name)[-1] for name in TRAININGS])
    for run in range(5):
        best = [objective(experiment, name, run, ends[:, run]).argmin() for name in TRAININGS]
        assert best == [0, 1, 2, 3]


def test_the_test_loss_is_on_points_that_were_not_trained_on():
    rng, w = np.random.default_rng(7), EXPERIMENT.history("plain")[-1]
    trained_on, (points, targets) = pinwheel(rng, TRAINING_POINTS, 0.6)[0], pinwheel(rng, TEST_POINTS, 0.6)
    log_p = log_softmax(Network(points, 3).logits(w[0]), axis=-1)
    assert np.array_equal(trained_on, EXPERIMENT.points[0])
    assert EXPERIMENT.test_loss(w)[0] == pytest.approx(-log_p[targets.T > 0].mean())


def test_a_run_depends_only_on_its_own_seed():
    later = Experiment(hidden=3, keep=0.6, penalty=0.02, seed=8)
    assert later.history("dropout")[-1, 0] == pytest.approx(EXPERIMENT.history("dropout")[-1, 1])


def test_at_one_input_the_network_fills_the_triangle_and_has_no_bend():
    w = np.random.default_rng(2).normal(size=21)
    alone, together = (Network(points, 3).at(w, 1e-8).form() for points in ((0.3, 0.1), EXPERIMENT.points[0]))
    assert np.abs(alone).max() < 1e-6 < 0.01 < np.abs(together).max()


def test_a_dropped_unit_leaves_a_smaller_network():
    points, w = EXPERIMENT.points[0], np.random.default_rng(3).normal(size=12)
    part = SubModel(Network(points, 2), (1, 0))
    assert part.distribution(w) == pytest.approx(Network(points, 1).distribution(np.delete(w, [6, 7, 8])))


@pytest.mark.parametrize(
    "attempt",
    [
        lambda: Network((0, 0), 13),
        lambda: Network((0, 0, 0), 2),
        lambda: Experiment(penalty=-1),
        lambda: EXPERIMENT.history("sgd"),
    ],
)
def test_bad_input_is_refused(attempt):
    with pytest.raises(BadInput, match=r"give|choose"):
        attempt()
