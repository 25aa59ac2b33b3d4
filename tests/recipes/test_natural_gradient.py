import json

import numpy as np
import pytest
from numpy.testing import assert_allclose

from duallyflat import BadInput
from duallyflat.diagrams.core.catalog import load_topic
from duallyflat.pipeline.writers.data import as_json
from tests.support.plots import bow, gaussian_kl, gaussians
from tests.support.samples import FAMILIES

START, TARGET = (-0.8, 1.1), (0.6, 0.9)
CHARTS = {"ordinary": "ordinary", "theta": "natural", "eta": "expectation"}


def topic(**params):
    return load_topic("natural-gradient", params)


def in_chart(chart, p):
    mu, sigma = np.transpose(p)
    flat = {"natural": (mu / sigma**2, -0.5 / sigma**2), "expectation": (mu, mu**2 + sigma**2)}
    return np.transpose(flat.get(chart, (mu, sigma)))


def gradient(loss, chart, p):
    at, steps = in_chart(chart, p), 1e-6 * np.eye(2)
    return (loss(gaussians(chart, at + steps)) - loss(gaussians(chart, at - steps))) / 2e-6


@pytest.mark.parametrize(
    "typed, loss",
    [
        ("forward", lambda p: gaussian_kl(TARGET, p)),
        ("reverse", lambda p: gaussian_kl(p, TARGET)),
        ("(x - y)^2 + 1/y", lambda p: (p[..., 0] - p[..., 1]) ** 2 + 1 / p[..., 1]),
    ],
)
def test_the_iterates_are_those_of_finite_differences(typed, loss):
    values = topic(start=START, target=TARGET, loss=typed, rate=0.03, steps=5).values
    runs = [(f"plain_{name}", chart, chart) for name, chart in CHARTS.items()]
    # A natural step in either flat chart is mirror descent, with the gradient of the other.
    runs += [("mirror", "natural", "expectation"), ("natural_eta", "expectation", "natural")]
    for name, chart, measured in runs:
        points = [np.array(START)]
        for _ in range(5):
            step = -0.03 * gradient(loss, measured, points[-1])
            points += [*gaussians(chart, [in_chart(chart, points[-1]) + step])]
        assert_allclose(values[name], points, atol=1e-7)
        assert values[f"{name}_loss"] == pytest.approx(loss(points[-1]))


@pytest.mark.parametrize("loss, flat", [("forward", "expectation"), ("reverse", "natural")])
def test_the_drawn_flow_is_straight_in_its_flat_chart_and_plain_routes_are_not(loss, flat):
    marks = json.loads(as_json(topic(loss=loss)))["panels"][flat]["marks"]
    assert bow(np.array(marks["flow"]["lines"][0])) < 1e-9
    assert min(bow(np.array(marks[f"plain.{name}"]["lines"][0])) for name in CHARTS) > 0.01


def test_the_natural_arrow_ends_where_the_loss_falls_most_on_the_ellipse():
    marks = json.loads(as_json(topic(start=START, target=TARGET)))["panels"]["ordinary"]["marks"]
    slope = gradient(lambda p: gaussian_kl(TARGET, p), "ordinary", START)
    rim = np.vstack(marks["ellipse"]["lines"]) - START
    tips = np.array([marks[name]["lines"][0][-1] for name in ("steepest", "gradient.ordinary")]) - START
    lengths = np.vstack([rim, tips]) ** 2 @ (1, 2)
    assert_allclose(lengths, lengths[0], rtol=1e-6)
    assert tips[0] @ slope == pytest.approx((rim @ slope).min(), rel=1e-2)
    assert tips[0] @ slope < tips[1] @ slope
    assert_allclose(tips[1] / np.hypot(*tips[1]), -slope / np.hypot(*slope), atol=1e-6)


def test_shorter_steps_bring_the_natural_routes_together_but_not_the_plain_ones():
    def spread(method, steps):
        values = topic(rate=0.5 / steps, steps=steps).values
        return np.ptp([values[f"{method}_{name}"][-1] for name in CHARTS], axis=0).max()

    assert spread("natural", 100) == pytest.approx(spread("natural", 25) / 4, rel=0.2)
    assert spread("plain", 100) > 30 * spread("natural", 100)


@pytest.mark.parametrize("loss", ["forward", "reverse"])
@pytest.mark.parametrize("family", FAMILIES)
def test_every_default_run_descends(family, loss):
    made = topic(family=family, loss=loss)
    for run in *made.plain.values(), *made.natural.values():
        assert run.ending == "finished"
        assert np.diff(run.losses).max() < 1e-12


def test_a_run_that_leaves_is_marked_and_told():
    made, words = topic(start=(-1, 0.6), target=(0.6, 0.8), rate=0.1), "leaves the domain at step 1"
    figure = made.figure()
    assert any("plain descent" in line and words in line for line in figure.footer)
    assert any(words in beat.caption and words in beat.speech for beat in made.script())
    assert "plain.eta.end" in figure.panels["ordinary"].marks


def test_a_flat_plane_is_not_said_to_have_other_routes():
    captions = " ".join(beat.caption for beat in topic(family="euclidean").script())
    assert "the same way" in captions
    assert "another" not in captions


def test_the_loss_and_the_potential_each_have_their_own_constants():
    made = topic(family="a x^2/2 + y^2/2", loss="b x", a=4, b=3, start=(0, 0), rate=0.1, steps=1)
    assert_allclose(made.values["plain_theta"][1], (-0.3, 0))
    assert_allclose(made.values["natural_theta"][1], (-0.3 / 4, 0))


@pytest.mark.parametrize(
    "params, message",
    [
        ({"start": TARGET, "target": TARGET}, "start: the loss is level"),
        ({"loss": "kl"}, "loss: .*forward, reverse"),
        ({"loss": "log(x)"}, "start: the loss or its gradient is not finite"),
        ({"target": (0, -1)}, "target: "),
        ({"rate": 0}, "rate: "),
    ],
)
def test_bad_parameters_are_named(params, message):
    with pytest.raises(BadInput, match=message):
        topic(**params)
