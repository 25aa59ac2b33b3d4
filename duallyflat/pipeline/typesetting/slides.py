"""Slides as Typst pages, one for each step. `slides.typ` has their look, and fits each to its page."""

from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from itertools import count
from pathlib import Path
from typing import NamedTuple

from duallyflat.diagrams.core.themes import Look
from duallyflat.pipeline.spec.slides import (
    CUTOUT_EM,
    FIGURE_SCALE,
    GUTTER,
    MARGIN,
    UNIT,
    Block,
    Slide,
    SlideOptions,
    cutout_key,
    page_of,
    walk,
)
from duallyflat.pipeline.typesetting import pictures
from duallyflat.pipeline.typesetting.blocks import VIEW, Blocks, unbroken
from duallyflat.pipeline.typesetting.code import Code, call
from duallyflat.pipeline.typesetting.mathematics import equation
from duallyflat.pipeline.typesetting.text import content
from duallyflat.pipeline.typesetting.typesetter import Typesetter, source


class Cutout(NamedTuple):
    key: str
    content: bytes
    suffix: str
    backing: str | None


class Pages:
    """`files` are those of the images and figures, by name. Errors call the chapter's file `shown`."""

    def __init__(self, options: SlideOptions, files: Mapping[str, Path], shown: str, scratch: Path) -> None:
        self._options, self._shown = options, shown
        self._colours = Look(options.theme, options.colours).palette()
        self._typesetter = Typesetter(scratch, self._colours, options.font, options.language)
        self._blocks = Blocks(self._typesetter, files, shown, dict(options.phrases).__getitem__)
        self._slides = [*map(self._slide, options.slides)]

    def pdf(self) -> bytes:
        return self._typesetter.pdf(self._source())

    def pngs(self) -> list[bytes]:
        size = self._options.size
        return self._typesetter.pngs(self._source(), 72 / UNIT * size[0] / page_of(size)[0])

    def measured(self) -> list[Slide]:
        """The slides, with the size of their type and the box of each block."""
        marks = self._typesetter.metadata(self._source(measuring=True))
        sizes = [mark for mark in marks if "size" in mark]
        corners = {(mark["block"], mark["corner"]): mark["at"] for mark in marks if "block" in mark}
        numbers = count()

        def box(number: int) -> tuple[float, float, float, float] | None:
            if (number, 0) not in corners:
                return None
            (left, top), (right, bottom) = corners[number, 0], corners[number, 1]
            return left, top, round(right - left, 1), round(bottom - top, 1)

        def boxed(block: Block) -> Block:
            block = block._replace(box=box(number := next(numbers)), caption=box(-1 - number))
            return block._replace(children=tuple(map(boxed, block.children)))

        return [
            slide._replace(blocks=tuple(map(boxed, slide.blocks)), **size)
            for slide, size in zip(self._options.slides, sizes, strict=True)
        ]

    def cutouts(self) -> Iterator[Cutout]:
        """Each displayed formula, or line of a derivation, and each picture, as an image."""
        pages: dict[str, tuple[Code, str | None]] = {}
        for block in walk(block for slide in self._options.slides for block in slide.blocks):
            for row in range(block.pauses + 1) if block.kind == "formula" else ():
                formula = equation(block.text[0].mathml, partial(_only, row) if block.pauses else None)
                pages[cutout_key(block, row)] = call("cutout", Code("12pt"), formula), None
        for key, (name, backing) in self._blocks.pictures.items():
            if pictures.is_portable(file := self._typesetter.folder / name):
                yield Cutout(key, file.read_bytes(), file.suffix, backing)
            else:
                pages[key] = call("cutout", Code("0pt"), call("large", name)), backing
        body = self._source([page for page, _ in pages.values()])
        pngs = self._typesetter.pngs(body, 72 / UNIT * CUTOUT_EM / 48) if pages else []
        for (key, (_, backing)), png in zip(pages.items(), pngs, strict=True):
            is_formula = key not in self._blocks.pictures
            yield Cutout(
                key, pictures.bled(png, self._colours["ink"]) if is_formula else png, ".png", backing
            )

    def _source(self, pages: Sequence[Code] | None = None, *, measuring: bool = False) -> str:
        values = {"px": Code(f"{UNIT}pt"), "sides": page_of(self._options.size), "margin": MARGIN}
        values |= {
            "gutter": GUTTER,
            "figure-scale": FIGURE_SCALE,
            "measuring": measuring,
            "file": self._shown,
        }
        return source(values, ("slides.typ", "blocks.typ"), pages or self._slides)

    def _slide(self, slide: Slide) -> Code:
        self._blocks.check(slide)
        fitted = call("within", VIEW, slide.line, unbroken(slide.title), content(slide.title))
        title = Code(f"view => {fitted}") if slide.title else None
        footnotes = [block for block in slide.blocks if block.kind == "footnote"]  # they come last
        body, foot = (
            Code(f"view => {self._blocks.content(blocks)}") if blocks else None
            for blocks in (slide.blocks[: len(slide.blocks) - len(footnotes)], footnotes)
        )
        has_pictures = any(block.kind in ("image", "figure") for block in walk(slide.blocks))
        return call("slide", slide.line, title, body, foot, len(slide.notes), has_pictures)


def _only(shown: int, row: int, part: Code) -> Code:
    return part if row == shown else call("hide", part)
