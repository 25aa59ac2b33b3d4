import numpy as np
import pytest

from duallyflat.layout.cutouts import without_backings
from duallyflat.layout.lines import clipped, distances, outside
from duallyflat.layout.shapes import Box, Depth, Fill, Layer, Stroke

BOX = Box(-0.5, -0.3, 0.7, 0.6)


def length(lines):
    return sum(distances(line)[-1] for line in lines)


@pytest.mark.parametrize("seed", range(5))
def test_the_parts_inside_and_outside_a_box_make_up_the_line(seed):
    line = np.random.default_rng(seed).normal(size=(40, 2)) * 0.7
    parts = outside(line, BOX)
    assert length(parts) + length(clipped(line, BOX)) == pytest.approx(length([line]))
    assert not any(clipped(part, BOX.grown(-1e-9)) for part in parts)


def test_a_backing_cuts_hairlines_only():
    line = np.array([(-2.0, 0), (2, 0)])
    shapes = [Stroke([line], "ink", 1, Depth.HAIR), Stroke([line], "ink", 1, Depth.MAIN)]
    shapes.append(Fill([BOX.corners()], "background", Depth.BACKING))
    layers = without_backings([Layer("", shape) for shape in shapes])
    assert [length(layer.shape.lines) for layer in layers] == pytest.approx([4 - BOX.width, 4])
