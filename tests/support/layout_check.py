"""The layout check, on real text extents: text stays on the page, off other text and off main curves."""

from itertools import combinations

import numpy as np
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.lines import Line2D
from matplotlib.path import Path
from matplotlib.text import Text
from matplotlib.transforms import Bbox

from duallyflat.layout.shapes import Depth, Stroke, Words
from duallyflat.layout.style import VIDEO
from duallyflat.scenes.engine.outlines import outlines
from duallyflat.scenes.engine.page import Page

WIDE_PAGE = Page((1920, 1080), VIDEO)


def faults(texts, curves, page):
    """`texts` are (name, Bbox) and `curves` (name, Path), all in the units of the Bbox `page`."""
    found = [
        f"{name!r} leaves the page"
        for name, box in texts
        if page.padded(0.01).count_contains(box.corners()) < 4
    ]
    found += [
        f"{a!r} overlaps {b!r}"
        for (a, one), (b, other) in combinations(texts, 2)
        if one.padded(-0.01).overlaps(other)
    ]
    found += [
        f"{name!r} is struck through by {curve}"
        for name, box in texts
        for curve, path in curves
        if path.intersects_bbox(box, filled=False)
    ]
    return found


def figure_faults(figure):
    """Measured by matplotlib itself, on the artists that it draws."""
    canvas = FigureCanvasAgg(figure)
    canvas.draw()
    drawn = [*figure.texts, *figure.artists]
    for axes in figure.axes:
        drawn += [axes.title, axes.xaxis.label, axes.yaxis.label, *axes.texts]
        drawn += [*axes.get_xticklabels(), *axes.get_yticklabels()]
    texts = [
        (text.get_text(), text.get_window_extent())
        for text in drawn
        if isinstance(text, Text) and text.get_text()
    ]
    curves = [
        (line.get_gid(), Path(line.get_transform().transform(part)))
        for line in figure.findobj(Line2D)
        if line.get_gid() and line.get_linestyle() != "None" and line.get_linewidth() > 1
        for part in _between_gaps(line.get_xydata())
    ]
    return faults(texts, curves, figure.bbox)


def frame_faults(layers, page=WIDE_PAGE):
    """Measured on the glyph outlines that Manim is given."""
    texts, curves = [], []
    for name, shape, _ in layers:
        if isinstance(shape, Words):
            spots = np.concatenate([outline.points[::4] for outline in outlines(shape)])
            points = np.column_stack([spots.real, spots.imag])
            texts.append((f"{name}: {shape.text}", Bbox([points.min(axis=0), points.max(axis=0)])))
        elif isinstance(shape, Stroke) and shape.depth == Depth.MAIN:
            curves += [(name, Path(line)) for line in shape.lines]
    return faults(texts, curves, Bbox.from_extents(*page.safe))


def _between_gaps(points):
    parts = np.split(points, np.flatnonzero(np.isnan(points[:, 0])))
    return [part[~np.isnan(part[:, 0])] for part in parts]
