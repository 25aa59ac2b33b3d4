"""Brings all that a user's figure draws onto its page. Lengths are in inches.

The page keeps its width and the type its size. Instead the *frame*, the rectangle in which
matplotlib places things by fractions, is made smaller than the page and moved about on it.
"""

import warnings
from collections.abc import Callable
from contextlib import suppress
from itertools import combinations, permutations
from typing import Any

import numpy as np
from matplotlib.figure import Figure
from matplotlib.layout_engine import (
    ConstrainedLayoutEngine,
    LayoutEngine,
    PlaceHolderLayoutEngine,
    TightLayoutEngine,
)
from matplotlib.transforms import Bbox, TransformedBbox

from duallyflat.errors import BadInput
from duallyflat.figures.own.extents import Extent, measuring
from duallyflat.geometry.numerics.arrays import Array

_PADDING = 2 / 72
_SLACK = 0.5 / 72  # the box of a text is a little larger than its ink
_SMALLEST_FRAME = 0.25  # as a fraction of the page
_SQUEEZED, _ROOMY = 0.4, 0.7  # fractions of a plot's height before the layout engine ran
_INK = 0.8  # of the height of a number's box
_TRIES = 30
_SHIFT, _SHRINK = 0.01, 0.97  # of a 3-D plot at each try, to uncover its labels
_GAVE_UP = "(Tight layout|constrained_layout) not applied"
_MARGINS = ("left", "right", "wspace"), ("bottom", "top", "hspace")


def fitted(figure: Figure, save: Callable[[Bbox | None], bytes], tallest: float) -> bytes:
    """Calls `save` with a page that holds everything. The page may grow until it is `tallest`."""
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", _GAVE_UP)
        if figure.bbox_inches.padded(1e-6).count_contains(figure.get_tightbbox().corners()) < 4:
            _tighten(figure, tallest)
        with measuring(figure) as extents:
            content = save(None)
        if _all_inside(figure.get_size_inches(), extents, -_SLACK) and not _hides_labels(figure):
            return content
        if (engine := figure.get_layout_engine()) and not isinstance(engine, PlaceHolderLayoutEngine):
            _lay_out(figure, engine, tallest)
        if _hides_labels(figure):
            _uncover_labels(figure)
        return save(_page(figure, save, tallest))


def is_squashed(figure: Figure) -> bool:
    """Whether the numbers on a y axis overlap, or a plot's labels run into those of one above it."""
    plots = [axes for axes in figure.axes if axes.get_visible() and axes.name == "rectilinear"]
    for axes in (axes for axes in plots if axes.axison):
        low, high = sorted(axes.get_ylim())
        labels = [text for text in axes.get_yticklabels() if low <= text.get_position()[1] <= high]
        boxes = [text.get_window_extent().shrunk(1, _INK) for text in labels if text.get_text()]
        if any(one.fully_overlaps(other) for one, other in combinations(boxes, 2)):
            return True
    whole = [(axes.bbox, box.padded(-1)) for axes in plots if (box := axes.get_tightbbox())]
    return any(
        upper.ymin > lower.ymax and one.fully_overlaps(other)
        for (upper, one), (lower, other) in permutations(whole, 2)
    )


def _tighten(figure: Figure, tallest: float) -> None:
    """Stock margins are made for a larger page, and would cut off the axis labels."""
    if figure.get_layout_engine() or not all(axes.get_subplotspec() for axes in figure.axes):
        return
    engine = ConstrainedLayoutEngine() if figure.subfigs else TightLayoutEngine(pad=0.3)
    margins, size, covered = figure.subplotpars.to_dict(), figure.get_size_inches(), _covered(figure)
    places = [axes.get_position(original=True) for axes in figure.axes]
    if not _lay_out(figure, engine, tallest) or _covered(figure) > covered:
        figure.set_size_inches(*size)
        figure.subplots_adjust(**margins)
        for axes, place in zip(figure.axes, places, strict=True):
            if not np.allclose(axes.get_position(original=True), place):
                axes.set_position(place)


def _covered(figure: Figure) -> int:
    """How many of the figure's own legends and texts lie on a plot. `tight_layout` does not see them."""
    plots = [box for axes in figure.axes if (box := axes.get_tightbbox())]
    own = [artist.get_tightbbox() for artist in (*figure.legends, *figure.texts)]
    return sum(any(map(box.fully_overlaps, plots)) for box in own if box)


def _lay_out(figure: Figure, engine: LayoutEngine, tallest: float) -> bool:
    """Runs an engine, on a taller page if the labels leave the plots no room. Says whether it worked."""

    def heights() -> Array:
        shares = [axes.get_position(original=True).height for axes in figure.axes]
        return figure.get_figheight() * np.array(shares)

    first, before = figure.get_figheight(), heights()
    for height in (first, *np.arange(first + 0.5, tallest, 0.5)):
        figure.set_figheight(height)
        with warnings.catch_warnings(), suppress(UserWarning):
            warnings.filterwarnings("error", _GAVE_UP)
            engine.execute(figure)
            # Once the page has to grow, it grows until the plots are roomy.
            if (heights() >= (_SQUEEZED if height == first else _ROOMY) * before).all():
                return True
    figure.set_figheight(first)
    # An engine makes room for a legend beside its own plot, though it may be meant to span several.
    legends = [legend for axes in figure.axes if (legend := axes.get_legend()) and legend.get_in_layout()]
    for legend in legends:
        legend.set_in_layout(False)
    return bool(legends) and _lay_out(figure, engine, tallest)


def _page(figure: Figure, save: Callable[[Bbox | None], bytes], tallest: float) -> Bbox:
    """Shrinks the frame until all fits, and gives the page as seen from the frame's corner."""
    whole = figure.get_size_inches()
    least, largest = _SMALLEST_FRAME * whole, np.array([whole[0], max(whole[1], tallest)])
    for legend in figure.legends:
        if legend.get_bbox_to_anchor() is figure.bbox:  # it would stay with the page, and plots run into it
            frame = TransformedBbox(Bbox.unit(), figure.transFigure)
            legend.get_bbox_to_anchor = lambda frame=frame: frame  # type: ignore[method-assign, misc]
    page, last, stride = Bbox.from_bounds(0, 0, *whole), np.full(2, np.inf), np.ones(2)
    for tried in range(_TRIES):
        with measuring(figure, dry=True) as extents:
            save(page)
        # What is tied to the page's edge, as wrapped text is, may never come clear of it.
        if _all_inside(np.array(page.size), extents, _PADDING / 2 if tried < _TRIES / 2 else -_SLACK):
            return page
        drawn = Bbox.union([extent.box for extent in extents]).padded(_PADDING)
        needed = np.array(drawn.size)
        size = np.clip(needed, whole, largest)
        excess = np.where(needed - size > _PADDING / 2, needed - size, 0)
        page = Bbox.from_bounds(*(page.p0 + drawn.p0 + (needed - size) / 2), *size)
        # A plot of a fixed shape does not shrink until the frame meets it.
        stride, last = np.where((excess > 0.7 * last) & (last > 0), 2 * stride, 1), excess
        now = figure.get_size_inches()
        # What lies at a fraction far outside the frame moves by more than the frame does.
        step = stride * excess * np.minimum(1, now / needed)
        if ((excess > 0) & (now <= least)).any() or not _resize(figure, np.maximum(now - step, least)):
            break
    raise BadInput(_no_room(extents, largest))


def _resize(figure: Figure, size: Array) -> bool:
    """Resizes the frame, and says whether there is room. A grid's margins and gaps keep their size."""
    scales, engine = size / figure.get_size_inches(), figure.get_layout_engine()
    figure.set_size_inches(*size)
    cells = [axes.get_subplotspec() if axes.get_in_layout() else None for axes in figure.axes]
    if not (cells and cells[0] and all(cells)) or figure.subfigs or (engine and not engine.adjust_compatible):
        return True
    margins, grid = figure.subplotpars.to_dict(), cells[0].get_topmost_subplotspec().get_gridspec()
    for (low, high, space), scale, count in zip(_MARGINS, scales, (grid.ncols, grid.nrows), strict=True):
        cell = (margins[high] - margins[low]) / (count + margins[space] * (count - 1))
        if (smaller := cell - (1 - scale) / count) <= 0:
            return False
        margins[low], margins[high] = margins[low] / scale, 1 - (1 - margins[high]) / scale
        margins[space] *= cell / smaller
    figure.subplots_adjust(**margins)
    return True


def _all_inside(size: Array, extents: list[Extent], margin: float) -> bool:
    return all(min(*box.min, *(size - box.max)) >= margin for _, box in extents)


def _no_room(extents: list[Extent], size: Array) -> str:
    """The error message, which names the outermost text or legend rather than the plot that holds it."""
    middle = np.median([box.get_points().mean(axis=0) for _, box in extents], axis=0)

    def rank(extent: Extent) -> tuple[bool, float]:
        reach = np.maximum(extent.box.max - middle, middle - extent.box.min)
        return extent.is_text, float((reach / size).max())

    return (
        f"{max(extents, key=rank).name} cannot fit beside the rest on a page of {size[0]:.3g} by "
        f"{size[1]:.3g} inches; shorten or move it, or give a larger `width` or figsize"
    )


def _hides_labels(figure: Any) -> bool:
    """Layout engines ignore the labels of a 3-D plot, so a neighbouring plot may hide them."""
    for axes in figure.axes:
        if axes.name != "3d" or not axes._axis3don:
            continue
        renderer = figure._get_renderer()
        axes.get_tightbbox(renderer)  # places the labels
        labels = [axis.label.get_tightbbox(renderer) for axis in (axes.xaxis, axes.yaxis)]
        labels.append(axes.zaxis.get_tightbbox(renderer))
        # An inset lies on the plot by design.
        others = [o.bbox for o in figure.axes if o.get_visible() and not o.bbox.fully_overlaps(axes.bbox)]
        if any(box.count_overlaps(others) for box in labels if box and box.width > 0):
            return True
    return False


def _uncover_labels(figure: Any) -> None:
    """Each plot moves away from its z axis as far as its cell allows, and then shrinks."""
    figure.set_layout_engine("none")
    cells = {axes: axes.get_position(original=True) for axes in figure.axes if axes.name == "3d"}
    for _ in range(_TRIES):
        is_last = not _hides_labels(figure)  # one more step leaves a gap
        for axes, cell in cells.items():
            box, z_axis = axes.get_position(), axes.zaxis.get_tightbbox(figure._get_renderer())
            is_left = z_axis and z_axis.intervalx.mean() < axes.bbox.intervalx.mean()
            moved = box.translated(_SHIFT if is_left else -_SHIFT, 0)
            if moved.x0 < cell.x0 or moved.x1 > cell.x1:
                moved = box.shrunk(_SHRINK, _SHRINK).anchored("E" if is_left else "W", box)
            axes.set_position(moved)
        if is_last:
            return
