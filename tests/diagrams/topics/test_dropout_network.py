import subprocess
import sys

import numpy as np
import pytest
from scipy.special import softmax

from duallyflat.diagrams.core.catalog import load_topic
from duallyflat.errors import BadInput
from duallyflat.geometry.curved import training
from duallyflat.pipeline.writers.data import as_json
from tests.support.cases import each, randoms
from tests.support.reading import line, report

TOPIC = "dropout-network"
CORNERS = np.array([(0, 0), (1, 0), (0.5, np.sqrt(3) / 2)])


def output(weights, x, factors=1):
    units = np.reshape(weights[:-3], (-1, 6))
    return softmax(np.tanh(x @ units[:, :2].T + units[:, 2]) * factors @ units[:, 3:] + weights[-3:], axis=-1)


@each([(TOPIC, {}), *randoms(range(2), [TOPIC])])
def test_the_geometric_mean_of_the_cloud_is_the_weight_scaled_network(topic, params):
    values, panels = report(topic, params)
    masks, keep, x = np.array(values["masks"]), params.get("keep", 0.5), np.array(values["input"])
    assert len(np.unique(masks, axis=0)) == 2 ** params.get("hidden", 8)
    cloud, scaled = output(values["weights"], x, masks / keep), output(values["weights"], x)
    chances = keep ** masks.sum(axis=1) * (1 - keep) ** (1 - masks).sum(axis=1)
    assert np.array(values["outputs"]) == pytest.approx(cloud)
    assert softmax(chances @ np.log(cloud)) == pytest.approx(scaled, rel=1e-12)
    assert values["geometric_mean"] == pytest.approx(scaled, rel=1e-12)
    assert values["scaled_output"] == pytest.approx(scaled, rel=1e-12)
    for name, p in (("mean", scaled), ("scaled", scaled), ("arithmetic", chances @ cloud)):
        assert panels["triangle"][name]["points"][0] == pytest.approx(p @ CORNERS)


@each([(TOPIC, {}), *randoms(range(2), [TOPIC])])
def test_borders_are_ties_and_dots_are_test_losses(topic, params):
    values, panels = report(topic, params)
    borders = np.vstack([line(mark) for name, mark in panels["data"].items() if name.startswith("border")])
    ranked = np.sort(output(values["weights"], borders))
    assert ranked[:, 2] == pytest.approx(ranked[:, 1], abs=0.02)
    for name in training.TRAININGS:
        losses = values[f"test_loss_{name}"]
        assert [x for x, _ in panels["losses"][f"seeds.{name}"]["points"]] == losses
        assert line(panels["losses"][f"seeds.{name}.mean"])[:, 0].max() == pytest.approx(np.mean(losses))


def test_the_two_agree_all_round_the_tour():
    topic = load_topic(TOPIC, {})
    for tour in np.linspace(0, 1, 9):
        panels = topic.diagram(tour=tour).panels
        expected = output(topic.values["weights"], panels["data"].marks["input"].at) @ CORNERS
        assert panels["triangle"].marks["mean"].at == pytest.approx(expected, abs=1e-12)


def test_each_network_is_trained_once_and_not_to_check_parameters(monkeypatch):
    calls, adam = [], training.adam
    monkeypatch.setattr(training, "adam", lambda *given: calls.append(1) or adam(*given))
    topic = load_topic(TOPIC, {"hidden": 1, "seed": 4321})
    assert not calls
    for step in (0, 50, 100):
        topic.diagram(plain=step, training=0)
    assert len(calls) == 4


def test_another_process_gives_the_same_bytes():
    command = [sys.executable, "-m", "duallyflat", "data", TOPIC, "-s", "hidden=2"]
    assert subprocess.run(command, capture_output=True, text=True, check=True).stdout == as_json(
        load_topic(TOPIC, {"hidden": 2})
    )


@pytest.mark.parametrize(
    ("key", "value"),
    [("hidden", 13), ("keep", 1.5), ("seed", -1), ("input", (1, 2, 3)), ("input", (9, 0)), ("noise", -1)],
)
def test_a_value_out_of_range_is_refused(key, value):
    with pytest.raises(BadInput, match=rf"^{key}: .*give .* from"):
        load_topic(TOPIC, {key: value})
