"""The layout check, on pictures that an author has edited at random."""

import zlib

import numpy as np
import pytest

import duallyflat
from duallyflat import scenes
from duallyflat.diagrams.core.catalog import entry, load_topic
from duallyflat.figures.venues import WIDTHS
from tests.layout.test_layout import scene_faults
from tests.support.cases import PLAIN
from tests.support.layout_check import figure_faults
from tests.support.random_edits import random_edits
from tests.support.sweeps import sweep


def edits_for(topic, params, seed):
    rng = np.random.default_rng(zlib.crc32(f"{topic} {seed}".encode()))
    return random_edits(rng, load_topic(topic, params))


@sweep(PLAIN, seed=5, covering=(), width=WIDTHS)
def test_figures(topic, params, width):
    assert (
        figure_faults(duallyflat.figure(topic, width=width, **params, **edits_for(topic, params, width)))
        == []
    )


@pytest.mark.slow
@pytest.mark.parametrize("topic", ["three-geodesics", "tangent-gap", "em-algorithm"])
def test_scenes(topic):
    scene = type("Edited", (getattr(scenes, entry(topic).class_name),), edits_for(topic, {}, "scene"))
    assert scene_faults(scene.film()) == {}
