"""Clears the grid from under labels, for a picture whose background is not ours to paint."""

from dataclasses import replace

from duallyflat.layout.lines import outside
from duallyflat.layout.shapes import Box, Depth, Fill, Layer, PageShape, Stroke


def without_backings(layers: list[Layer]) -> list[Layer]:
    """The hairlines that a label's backing would hide are cut away instead."""
    backings = [shape for _, shape, _ in layers if isinstance(shape, Fill) and shape.depth == Depth.BACKING]
    boxes = [Box(*each.min(axis=0), *each.max(axis=0)) for backing in backings for each in backing.polygons]
    return [
        layer._replace(shape=cut(layer.shape, boxes)) if layer.shape.depth == Depth.HAIR else layer
        for layer in layers
        if layer.shape not in backings
    ]


def cut(shape: PageShape, boxes: list[Box]) -> PageShape:
    for box in boxes:
        if isinstance(shape, Stroke):
            shape = replace(shape, lines=[part for line in shape.lines for part in outside(line, box)])
        elif isinstance(shape, Fill):  # the heads of a field's arrows
            shape = replace(shape, polygons=[each for each in shape.polygons if not box.holds(each).any()])
    return shape
