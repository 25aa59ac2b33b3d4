"""The layout check, on pictures that an author has edited at random."""

import re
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
def test_figures_at_a_random_height_or_else_at_the_one_that_the_error_gives(topic, params, width):
    options = {"width": width, "params": params, **edits_for(topic, params, width)}
    height = 3 + zlib.crc32(f"{topic} {width}".encode()) % 70 / 10
    try:
        figure = duallyflat.figure(topic, height=f"{height}cm", **options)
    except duallyflat.BadInput as error:
        figure = duallyflat.figure(
            topic, height=re.fullmatch(r"height: .*; give ([\d.]+cm).*", str(error))[1], **options
        )
    assert figure_faults(figure) == []


@pytest.mark.slow
@pytest.mark.parametrize("topic", ["three-geodesics", "tangent-gap", "em-algorithm"])
def test_scenes(topic):
    scene = type("Edited", (getattr(scenes, entry(topic).class_name),), edits_for(topic, {}, "scene"))
    assert scene_faults(scene.film()) == {}
