"""Paints the layout's shapes as SVG. Colours are CSS variables named after roles, so any theme applies."""

from collections.abc import Iterable
from functools import lru_cache
from typing import Any

import numpy as np
from matplotlib.path import Path

from duallyflat.figures.painter import MARKERS, RING_WIDTH
from duallyflat.geometry import Array
from duallyflat.layout.shapes import Fill, Markers, PageShape, Stroke, Words
from duallyflat.layout.style import Style
from duallyflat.layout.typeset import Glyphs

_COMMANDS = {Path.MOVETO: "M", Path.LINETO: "L", Path.CURVE3: "Q", Path.CURVE4: "C"}
_EM = 1000
_CORNERS = {"square": [[-1, -1], [1, -1], [1, 1], [-1, 1]], "triangle": [[-1, -1], [1, -1], [0, 1]]}


def svg(shapes: Iterable[PageShape], height: float, style: Style) -> dict[str, Any]:
    """One element for each shape, with y upward, so that the page can keep those that have not changed."""
    ordered = sorted(shapes, key=lambda shape: shape.depth)
    return {"height": height, "elements": [_element(shape, style) for shape in ordered]}


@lru_cache(maxsize=512)
def _element(shape: PageShape, style: Style) -> str:
    colour = f"var(--{shape.role})"
    match shape:
        case Stroke():
            dashes = ' stroke-dasharray="{:.3f} {:.3f}"'.format(*shape.dashes) if shape.dashes else ""
            pen = f'fill="none" stroke="{colour}" stroke-width="{shape.width:g}"{dashes}'
            return f'<path d="{_lines(shape.lines)}" {pen} stroke-opacity="{shape.alpha:g}"/>'
        case Fill():
            return f'<path d="{_lines(shape.polygons)}" fill="{colour}" fill-opacity="{shape.alpha:g}"/>'
        case Markers():
            return _markers(shape, colour, style)
        case Words():
            runs = "".join(
                f'<path transform="translate({_EM * run.x:.0f} {_EM * run.y:.0f})" '
                f'fill="var(--{run.span.role or shape.role})" d="{_outline(run.glyphs)}"/>'
                for run in shape.block.runs
            )
            place = f"translate({shape.x:.2f} {shape.y:.2f}) rotate({90 * shape.turned})"
            return f'<g transform="{place} scale({shape.size / _EM:g})">{runs}</g>'


def _lines(lines: Iterable[Array]) -> str:
    return "".join(
        ("M" + "%.2f %.2f " * len(line)) % tuple(line.ravel().tolist()) for line in lines if len(line)
    )


def _markers(markers: Markers, colour: str, style: Style) -> str:
    radius = MARKERS[markers.shape][1] * markers.size / 2
    if markers.shape in _CORNERS:
        outlines = markers.points[:, None] + radius * np.array(_CORNERS[markers.shape])
        return f'<path d="{_lines(outlines)}" fill="{colour}"/>'
    ring = f'fill="none" stroke="{colour}" stroke-width="{RING_WIDTH * style.lines["thin"]:g}"'
    paint = ring if markers.shape == "ring" else f'fill="{colour}"'
    circles = "".join(f'<circle cx="{x:.2f}" cy="{y:.2f}" r="{radius:g}"/>' for x, y in markers.points)
    return f"<g {paint}>{circles}</g>"


@lru_cache(maxsize=2048)
def _outline(glyphs: Glyphs) -> str:
    return "".join(
        "Z" if code == Path.CLOSEPOLY else _COMMANDS[code] + " ".join(f"{_EM * v:.0f}" for v in vertices)
        for vertices, code in glyphs.path.iter_segments(simplify=False)
    )
