"""Paints the layout's shapes as SVG. Colours are CSS variables named after roles, so any theme applies."""

from collections.abc import Iterable
from functools import lru_cache
from typing import Any

from matplotlib.path import Path

from duallyflat.geometry import Array
from duallyflat.layout.shapes import Fill, Markers, PageShape, Stroke, Words

_COMMANDS = {Path.MOVETO: "M", Path.LINETO: "L", Path.CURVE3: "Q", Path.CURVE4: "C"}
_EM = 1000


def svg(shapes: Iterable[PageShape], height: float) -> dict[str, Any]:
    """One element for each shape, with y upward, so that the page can keep those that have not changed."""
    ordered = sorted(shapes, key=lambda shape: shape.depth)
    return {"height": height, "elements": [_element(shape) for shape in ordered]}


@lru_cache(maxsize=512)
def _element(shape: PageShape) -> str:
    colour = f"var(--{shape.role})"
    match shape:
        case Stroke():
            dashes = ' stroke-dasharray="{:.3f} {:.3f}"'.format(*shape.dashes) if shape.dashes else ""
            pen = f'fill="none" stroke="{colour}" stroke-width="{shape.width:g}"{dashes}'
            return f'<path d="{_lines(shape.lines)}" {pen} stroke-opacity="{shape.alpha:g}"/>'
        case Fill():
            return f'<path d="{_lines(shape.polygons)}" fill="{colour}" fill-opacity="{shape.alpha:g}"/>'
        case Markers():
            outline = f'scale({shape.size / _EM:g})" d="{_outline(shape.marker.outline)}"'
            paths = (f'<path transform="translate({x:.2f} {y:.2f}) {outline}/>' for x, y in shape.points)
            return f'<g fill="{colour}">{"".join(paths)}</g>'
        case Words():
            runs = "".join(
                f'<path transform="translate({_EM * run.x:.0f} {_EM * run.y:.0f})" '
                f'fill="var(--{run.span.role or shape.role})" d="{_outline(run.glyphs.path)}"/>'
                for run in shape.block.runs
            )
            place = f"translate({shape.x:.2f} {shape.y:.2f}) rotate({90 * shape.turned})"
            return f'<g transform="{place} scale({shape.size / _EM:g})">{runs}</g>'


def _lines(lines: Iterable[Array]) -> str:
    return "".join(
        ("M" + "%.2f %.2f " * len(line)) % tuple(line.ravel().tolist()) for line in lines if len(line)
    )


@lru_cache(maxsize=2048)
def _outline(path: Path) -> str:
    return "".join(
        "Z" if code == Path.CLOSEPOLY else _COMMANDS[code] + " ".join(f"{_EM * v:.0f}" for v in vertices)
        for vertices, code in path.iter_segments(simplify=False)
    )
