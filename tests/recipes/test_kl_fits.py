import json

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.special import logsumexp
from scipy.stats import norm

from duallyflat import BadInput
from duallyflat.diagrams.core.catalog import load_topic
from duallyflat.pipeline.writers.data import as_json
from tests.support import reference

PARTS = {"weights": (0.375, 0.625), "means": (-2.6, 1.8), "widths": (0.8, 0.6)}
Z = np.linspace(-9, 9, 1201)


def log_p(x):
    return logsumexp(norm.logpdf(x[..., None], PARTS["means"], PARTS["widths"]), -1, PARTS["weights"])


def reverse_kl(q):
    mu, sigma = np.transpose(q)[..., None]
    x = mu + sigma * Z
    return (norm.logpdf(x, mu, sigma) - log_p(x)) @ norm.pdf(Z) * (Z[1] - Z[0])


def forward_kl(q):
    mu, sigma = np.transpose(q)[..., None]
    return (log_p(Z) - norm.logpdf(Z, mu, sigma)) @ np.exp(log_p(Z)) * (Z[1] - Z[0])


@pytest.fixture(scope="module")
def data():
    return json.loads(as_json(load_topic("kl-fits", PARTS)))


def minima(diagram):
    marks = diagram.panels["reverse"].marks
    return [mark for name, mark in marks.items() if name.startswith("reverse.minima.")]


def test_the_fits_are_those_of_the_reference():
    cases = reference.of("kl-fits")
    assert cases
    for case in cases:
        values = load_topic("kl-fits", case["args"]).values
        assert_allclose([*values["forward"], *values["reverse"]], case["expected"], 1e-10)
        assert_allclose(values["reverse_all"][0], values["reverse"])


@pytest.mark.parametrize(
    ("name", "kl", "key", "count"), [("forward", forward_kl, "pq", 1), ("reverse", reverse_kl, "qp", 3)]
)
def test_each_panel_marks_the_minima_of_its_loss_among_its_contours(data, name, kl, key, count):
    marks, least = data["panels"][name]["marks"], data["values"][key]
    spots = np.vstack([mark["points"] for each, mark in marks.items() if each.startswith(f"{name}.minim")])
    assert (len(spots), kl(spots).argmin()) == (count, 0)
    assert kl(spots[0]) == pytest.approx(least)
    for step in (1, 0), (0, 1), (1, 1), (1, -1):
        assert (
            np.minimum(kl(spots + 0.01 * np.array(step)), kl(spots - 0.01 * np.array(step))) > kl(spots)
        ).all()
    doublings = np.log2((kl(np.vstack(marks[f"loss.{name}"]["lines"])[::11]) - least) / 0.04)
    assert_allclose(doublings, doublings.round(), atol=0.02)


def test_the_curves_are_the_densities(data):
    marks = data["panels"]["graph"]["marks"]
    x, y = np.vstack(marks["p"]["lines"]).T
    assert_allclose(y, np.exp(log_p(x)))
    for name in "forward", "reverse":
        x, y = np.vstack(marks[f"{name}.density"]["lines"]).T
        assert_allclose(y, norm.pdf(x, *data["values"][name]))


@pytest.mark.parametrize("parts", [{}, {"weights": [1], "means": [3], "widths": [2]}])
def test_as_the_modes_part_the_reverse_minimum_splits_and_the_forward_fit_only_widens(parts):
    topic = load_topic("kl-fits", parts)
    first, *_, last = frames = [topic.diagram(gather=1 - t, part=t) for t in (0, 0.5, 1)]
    means, widths = np.transpose([each.panels["forward"].marks["forward.minimum"].at for each in frames])
    assert_allclose(means, topic.values["forward"][0])
    assert (np.diff(widths) > 0).all()
    assert (len(minima(first)), len(minima(last))) == (1, 3)
    assert first.panels["reverse"].y.limits == last.panels["reverse"].y.limits


@pytest.mark.parametrize(
    ("parts", "shapes", "words"),
    [
        ({}, ["circle", "ring", "ring"], "leaves part of"),
        ({"weights": (1, 1)}, ["circle", "circle", "ring"], "leaves part of"),
        ({"means": (-1, 1)}, ["circle"], "covers every mode"),
    ],
)
def test_the_marks_and_the_words_follow_what_was_found(parts, shapes, words):
    topic = load_topic("kl-fits", parts)
    assert [mark.shape for mark in minima(topic.figure())] == shapes
    assert ("Rings" in topic.caption()) == ("ring" in shapes)
    assert words in list(topic.script())[-1].caption


@pytest.mark.parametrize(
    ("parts", "message"),
    [
        ({"means": (0, 1, 2)}, "3 means"),
        ({"widths": (1, 0)}, "widths above 0"),
        ({"weights": (0, 0)}, "weights"),
    ],
)
def test_a_bad_mixture_is_refused(parts, message):
    with pytest.raises(BadInput, match=message):
        load_topic("kl-fits", parts)
