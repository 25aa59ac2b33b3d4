"""The ends of a scene's beats as the pages of a PDF, or one as an SVG."""

from collections.abc import Collection, Iterable
from typing import Any

import numpy as np

from duallyflat.diagrams.core.diagram import aliases
from duallyflat.diagrams.core.themes import Look
from duallyflat.errors import BadInput, blame, unknown
from duallyflat.figures.captions import Caption
from duallyflat.figures.frames import frame_page
from duallyflat.figures.saving import file_bytes, pdf_bytes
from duallyflat.figures.settings import PNG_DPI, required_settings
from duallyflat.figures.venues import FigureOptions
from duallyflat.layout.plain import unicode
from duallyflat.layout.shapes import Box, Fill, Layer, Markers, PageShape, Stroke, Words
from duallyflat.layout.typeset import stock_settings
from duallyflat.pipeline.spec.video_options import VideoOptions
from duallyflat.scenes.engine.film import Film

# The layers that these words leave out. A figure's words work too, so one default can serve both.
_TEXT = {
    "caption": {"caption"},
    "formula": {"formula"},
    "footer": {"caption", "formula"},
    "title": {"title"},
    "titles": {"title", "titles"},
}
_MARGIN = 20  # pixels of the frame, above and below a page that is cropped


def of_scene(scene: Any, options: VideoOptions, format: str) -> bytes:
    """`scene` is the class of one that is its film."""
    film: Film = scene.film()
    beats = options.chosen(film.beats)
    beats = beats if options.beats else beats[-1:]
    frames = [film.ending(beat) for beat in beats]
    if options.without:
        with blame("without"):
            _check_names(film, options.without)
            frames = [_without(layers, options.without) for layers in frames]
            if not any(frames):
                raise BadInput("that leaves nothing to show")
    # All pages are cropped alike, so that nothing jumps between the overlays of a slide.
    box = film.page.whole if _TEXT.keys().isdisjoint(options.without) else _cropped(film.page.whole, frames)
    paper = FigureOptions("beamer", options.width or "full", font=scene.font, outlines=options.outlines)
    colours = Look(scene.theme, tuple(scene.colours.items())).palette()
    caption = Caption(unicode(film.title), " ".join(unicode(film.caption(beat)) for beat in beats), "")
    with stock_settings(required_settings(paper) | PNG_DPI | {"path.simplify": False}):
        pages = (
            frame_page(each, box, paper.points, colours, opaque=not options.transparent) for each in frames
        )
        return pdf_bytes(pages, caption) if format == "pdf" else file_bytes(next(pages), format, caption)


def _without(layers: list[Layer], unwanted: Collection[str]) -> list[Layer]:
    names = {name for each in unwanted for name in _TEXT.get(each, {each})}
    return [layer for layer in layers if names.isdisjoint(_names(layer))]


def _names(layer: Layer) -> set[str]:
    """A mark's layer is named after its panel, and then the mark."""
    panel, _, mark = layer.name.partition(".")
    return aliases(mark or panel)


def _check_names(film: Film, unwanted: Iterable[str]) -> None:
    if marks := [name for name in unwanted if name not in _TEXT]:
        known = {name for beat in range(film.beats) for layer in film.ending(beat) for name in _names(layer)}
        for name in marks:
            if name not in known:
                raise unknown("mark", name, sorted({*_TEXT, *known}))


def _cropped(page: Box, frames: list[list[Layer]]) -> Box:
    heights = np.concatenate([_heights(layer.shape) for layers in frames for layer in layers])
    return page._replace(bottom=heights.min() - _MARGIN, top=heights.max() + _MARGIN)


def _heights(shape: PageShape) -> np.ndarray:
    match shape:
        case Stroke(lines=parts) | Fill(polygons=parts):
            return np.concatenate([[], *(part[:, 1] for part in parts)])
        case Markers():
            return shape.points[:, 1]
        case Words():
            return np.array([shape.box.bottom, shape.box.top])
