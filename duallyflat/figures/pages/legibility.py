"""Judges a figure that has been laid out: whether its text is clear, and whether it has room to breathe."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from duallyflat.figures.pages.arrangements import SMALLEST_EM
from duallyflat.figures.pages.page import Page
from duallyflat.geometry import Array
from duallyflat.layout.obstacles import Obstacles
from duallyflat.layout.panels import PlacedPanel
from duallyflat.layout.shapes import Box, Layer, Stroke, Words
from duallyflat.layout.style import Style

_HINTING = 0.025  # of its length: how much further each end of a text may reach when it is drawn
_CLEARANCE = 0.3  # points
_BUSIEST = 0.16  # the share of a roomy plot that labels may cover
_SLIVER = 0.15  # the share of a plot that may be shaded with no word of why
_LONGEST_LEADER = 4  # marker diameters, in a roomy plot


@dataclass(frozen=True)
class Layout:
    page: Page
    style: Style
    panels: dict[str, PlacedPanel]
    layers: dict[str, list[Layer]]  # by panel, with the labels

    @cached_property
    def is_clear(self) -> bool:
        """Whether all text is on the page, and off other text and main marks."""
        shapes = [*self.page.footer, *self.page.remarks]
        for key, placed in self.panels.items():
            shapes += [*(each for each in placed.decorations.shapes if isinstance(each, Words))]
            shapes += self._labels(key).values()
        boxes = _reaches(shapes)
        low, high = boxes[:, :2], boxes[:, 2:]
        overlaps = ((low[:, None] < high) & (high[:, None] > low)).all(axis=-1)
        page = np.array([self.page.width, self.page.height])
        is_whole = (low > -_CLEARANCE).all() and (high < page + _CLEARANCE).all()
        return bool(is_whole and not np.triu(overlaps, 1).any() and not self._struck[0])

    @cached_property
    def strain(self) -> float:
        """How many signs of crowding there are, in a layout that is clear."""
        if not self.is_clear:
            return math.inf
        return self._struck[1] + sum(sum(self._signs(key)) for key in self.panels)

    def _signs(self, key: str) -> Iterator[float]:
        placed, labels = self.panels[key], self._labels(key)
        box, parts = placed.view.box, placed.decorations
        covered = sum(text.box.width * text.box.height for text in labels.values()) / (box.width * box.height)
        yield 0 if placed.panel.connector else max(0, covered / _BUSIEST - 1)
        yield from (text.size < self.style.tick for text in (parts.title, parts.x_name, parts.y_name) if text)
        for name, label in placed.labels.items():
            is_missed = box.holds(label.anchors).mean() > _SLIVER if label.inline else label.is_optional
            yield is_missed and name not in labels
        for name, shape, _ in self.layers[key][len(placed.layers) :]:
            if isinstance(shape, Stroke) and not placed.labels[name].pointed:
                yield math.dist(*shape.lines[0]) > _LONGEST_LEADER * self.style.point

    def _labels(self, key: str) -> dict[str, Words]:
        return {name: shape for name, shape, _ in self.layers[key] if isinstance(shape, Words)}

    @cached_property
    def _struck(self) -> list[int]:
        """How many labels lie on a main mark, and how many on a thin line."""
        counts = np.zeros(2, int)
        for key, placed in self.panels.items():
            if labels := list(self._labels(key).values()):
                boxes, obstacles = (
                    _reaches(labels),
                    Obstacles(placed.layers, placed.view.box, self.style.point / 5),
                )
                counts += (obstacles.under(boxes[:, :2], boxes[:, 2:]) > 0).sum(axis=1)
        return counts.tolist()


def plot_sizes(page: Page, keys: list[str], style: Style) -> list[float]:
    """For each plot, the side in ems of a square with its area. A long shape counts for less than it has."""

    def side(box: Box) -> float:
        width, height = max(box.width, 0), max(box.height, 0)
        return math.sqrt(min(width, 2.5 * height) * min(height, 1.2 * width))

    return [side(page.plots[key].box) / max(style.label, SMALLEST_EM) for key in keys]


def _reaches(texts: list[Words]) -> Array:
    """The left, bottom, right and top that each may have when it is drawn."""
    boxes = np.array([text.box for text in texts]).reshape(-1, 4)
    along = np.array([(not text.turned, text.turned) for text in texts]).reshape(-1, 2)
    margins = _CLEARANCE + _HINTING * along * (boxes[:, 2:] - boxes[:, :2]).clip(max=60)
    return boxes + np.hstack([-margins, margins])
