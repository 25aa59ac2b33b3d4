"""Chapters that are slides: a Markdown file, an image, or an asset that is a figure."""

import re
import unicodedata
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from pathlib import Path

from duallyflat.diagrams.core.markup import literal
from duallyflat.errors import BadInput
from duallyflat.pipeline.config.readers import path_in
from duallyflat.pipeline.config.settings import Settings
from duallyflat.pipeline.spec.extras import lacking
from duallyflat.pipeline.spec.outputs import Source
from duallyflat.pipeline.spec.portable import relative
from duallyflat.pipeline.spec.slides import (
    FIGURE_SCALE,
    GUTTER,
    IMAGES,
    MARGIN,
    MARKDOWN,
    Block,
    Kind,
    Slide,
    SlideOptions,
    page_of,
)

Find = Callable[[str], tuple[str, Settings]]  # an asset or a topic, and its name

_NARROWEST, _WIDEST = 143, 520  # points; a figure is made within these, and then scaled to its place


def names_slides(typed: str) -> bool:
    return typed.lower().endswith((*MARKDOWN, *IMAGES))


def of_file(typed: str, folder: Path, find: Find) -> tuple[str, Settings]:
    """The chapter has the name of the file, without its extension."""
    path, figures = path_in(folder, typed), dict[str, Settings]()
    shown, name = relative(path, folder), unicodedata.normalize("NFC", path.stem)
    if not path.is_file():
        raise BadInput(f"there is no file {typed!r}")

    def locate(address: str) -> tuple[Kind, str]:
        if re.match(r"[a-zA-Z][\w+.-]+://|//|data:", address):
            raise BadInput(
                f"{address!r:.60} is not a file, and nothing is fetched; save it beside {path.name}"
            )
        file = path_in(path.parent, address)
        if file.suffix.lower() in IMAGES and file.is_file():
            return "image", relative(file, folder)
        if file.suffix.lower() in IMAGES:
            raise BadInput(f"there is no image {address!r}; its path starts from the folder of {path.name}")
        if file.is_file():
            raise BadInput(f"{address!r} cannot be shown; an image ends in {', '.join(IMAGES)}")
        key, own = find(address)
        if own.scene:
            raise BadInput(f"{key} is a scene, and has no figure; make it a chapter")
        figures[key] = own
        return "figure", key

    if path.suffix.lower() in IMAGES:
        slides = _lone("image", shown, name)
    elif lacking("video"):  # its outputs will say so, and the manifest's others can still be built
        slides = SlideOptions((), name)
    else:
        from duallyflat.pipeline.markdown.document import read

        slides = read(path, shown, locate)
    return name, Settings(document=Source("slides", shown, path), slides=slides, figures=figures)


def of_figure(name: str, asset: Settings) -> Settings:
    return Settings(
        document=Source("slides", name), slides=_lone("figure", name, name), figures={name: asset}
    )


def for_page(options: SlideOptions) -> tuple[SlideOptions, dict[str, tuple[str, int]]]:
    """The slides for their size, and by key the name of each figure and the points that its place is wide.

    On an upright page, columns come one after another.
    """
    figures = {}

    def keyed(blocks: Iterable[Block], room: float) -> Iterator[Block]:
        for block in blocks:
            if block.kind in ("columns", "column") and options.size[0] < options.size[1]:
                yield from keyed(block.children, room)
                continue
            own = room * (block.width or 1) - GUTTER * (block.kind == "columns") * (len(block.children) - 1)
            if block.kind == "figure":
                points = min(max(round(own / FIGURE_SCALE), _NARROWEST), _WIDEST)
                figures[key := f"{block.name}.{points}pt"] = block.name, points
                block = block._replace(name=key)
            yield block._replace(children=(*keyed(block.children, own),))

    width = page_of(options.size)[0] * (1 - 2 * MARGIN)
    slides = tuple(slide._replace(blocks=(*keyed(slide.blocks, width),)) for slide in options.slides)
    return replace(options, slides=slides), figures


def _lone(kind: Kind, source: str, name: str) -> SlideOptions:
    return SlideOptions((Slide(1, (), (Block(kind, 1, name=source),), ("",)),), literal(name))
