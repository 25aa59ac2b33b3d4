"""Uncovers the labels of a 3-D plot, which layout engines ignore and a neighbouring plot may hide."""

from typing import Any

_SHIFT, _SHRINK, _STEPS = 0.01, 0.97, 30


def hides_labels(figure: Any) -> bool:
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


def uncover_labels(figure: Any) -> None:
    """Each plot moves away from its z axis as far as its cell allows, and then shrinks."""
    figure.set_layout_engine("none")
    cells = {axes: axes.get_position(original=True) for axes in figure.axes if axes.name == "3d"}
    for _ in range(_STEPS):
        is_last = not hides_labels(figure)  # one more step leaves a gap
        for axes, cell in cells.items():
            box, z_axis = axes.get_position(), axes.zaxis.get_tightbbox(figure._get_renderer())
            is_left = z_axis and z_axis.intervalx.mean() < axes.bbox.intervalx.mean()
            moved = box.translated(_SHIFT if is_left else -_SHIFT, 0)
            if moved.x0 < cell.x0 or moved.x1 > cell.x1:
                moved = box.shrunk(_SHRINK, _SHRINK).anchored("E" if is_left else "W", box)
            axes.set_position(moved)
        if is_last:
            return
