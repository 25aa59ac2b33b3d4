"""Slides as Typst pages, one for each step. `slides.typ` has their look, and fits each to its page."""

import re
from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from itertools import count
from pathlib import Path
from typing import NamedTuple

from duallyflat.diagrams.core.themes import Look
from duallyflat.errors import blame
from duallyflat.pipeline import templates
from duallyflat.pipeline.spec.slides import (
    CUTOUT_EM,
    FIGURE_SCALE,
    GUTTER,
    MARGIN,
    UNIT,
    Block,
    Slide,
    SlideOptions,
    Span,
    Text,
    cutout_key,
    page_of,
    walk,
)
from duallyflat.pipeline.typesetting import pictures
from duallyflat.pipeline.typesetting.code import Code, call, code, joined
from duallyflat.pipeline.typesetting.mathematics import equation
from duallyflat.pipeline.typesetting.text import content
from duallyflat.pipeline.typesetting.typesetter import Typesetter

_VIEW = Code("view")  # in slides.typ, the step that is shown and the room for pictures
_WORD = re.compile(r"[^\s/\u2e80-\uffff-]+")  # lines break at slashes, hyphens and in East Asian scripts


class Cutout(NamedTuple):
    key: str
    content: bytes
    suffix: str
    backing: str | None


class Pages:
    """`files` are those of the images and figures, by name. Errors call the chapter's file `shown`."""

    def __init__(self, options: SlideOptions, files: Mapping[str, Path], shown: str, scratch: Path) -> None:
        self._options, self._files, self._shown = options, files, shown
        self._colours = Look(options.theme, options.colours).palette()
        self._typesetter = Typesetter(scratch, self._colours, options.font, options.language)
        self._pictures: dict[str, tuple[str, str | None]] = {}
        self._numbers = count()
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
        for key, (name, backing) in self._pictures.items():
            if pictures.is_portable(file := self._typesetter.folder / name):
                yield Cutout(key, file.read_bytes(), file.suffix, backing)
            else:
                pages[key] = call("cutout", Code("0pt"), call("large", name)), backing
        source = self._source([page for page, _ in pages.values()])
        pngs = self._typesetter.pngs(source, 72 / UNIT * CUTOUT_EM / 48) if pages else []
        for (key, (_, backing)), png in zip(pages.items(), pngs, strict=True):
            is_formula = key not in self._pictures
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
        names = "".join(f"#let {name} = {code(value)}\n" for name, value in values.items())
        return (
            names + templates.read("slides.typ") + "".join(f"#{slide}\n" for slide in pages or self._slides)
        )

    def _slide(self, slide: Slide) -> Code:
        for line, text in [
            (slide.line, slide.title),
            *((each.line, each.text) for each in walk(slide.blocks)),
        ]:
            with blame(f"{self._shown}:{line}"):
                self._typesetter.check("".join(span.mathml or span.text for span in text))
        title = None
        if slide.title:
            title = Code(
                f"view => {call('within', _VIEW, slide.line, _unbroken(slide.title), content(slide.title))}"
            )
        footnotes = [block for block in slide.blocks if block.kind == "footnote"]  # they come last
        body, foot = (
            Code(f"view => {self._blocks(blocks)}") if blocks else None
            for blocks in (slide.blocks[: len(slide.blocks) - len(footnotes)], footnotes)
        )
        has_pictures = any(block.kind in ("image", "figure") for block in walk(slide.blocks))
        return call("slide", slide.line, title, body, foot, len(slide.notes), has_pictures)

    def _blocks(self, blocks: Sequence[Block]) -> Code:
        return joined(map(self._block, blocks))

    def _block(self, block: Block) -> Code:
        number = next(self._numbers)
        if block.kind == "row":
            return code([*map(self._block, block.children)])
        if block.kind == "cell":
            return call("cell", number, content(block.text))
        if block.kind in ("image", "figure"):
            return call("step", _VIEW, block.step, self._picture(block, number))
        body = self._body(block)
        if block.kind in ("paragraph", "heading") and (unbroken := _unbroken(block.text)):
            body = call("within", _VIEW, block.line, unbroken, body)
        return call("step", _VIEW, block.step, call("placed", number, body, kind=block.kind))

    def _body(self, block: Block) -> Code:
        match block.kind:
            case "paragraph":
                return content(block.text)
            case "heading" | "footnote":
                return call(f"own-{block.kind}", content(block.text))
            case "formula":
                with blame(f"{self._shown}:{block.line}"):
                    formula = equation(
                        block.text[0].mathml,
                        lambda row, part: call("step", _VIEW, block.step + min(row, block.pauses), part),
                    )
                return call("whole", _VIEW, block.line, formula)
            case "code":
                return call("listing", _VIEW, block.line, block.text[0].text, block.name or None)
            case "item":
                return call("item", block.name, self._blocks(block.children))
            case "quote":
                return call("quotation", self._blocks(block.children))
            case "theorem":
                name = dict(self._options.phrases).get(block.name)
                with blame(f"{self._shown}:{block.line}"):
                    self._typesetter.check(name or "")
                title, inside = content(block.text) if block.text else None, self._blocks(block.children)
                if block.name == "Proof":
                    last = max(each.step + each.pauses for each in walk([block]))
                    return call("proof", name, title, inside, call("step", _VIEW, last, Code("qed")))
                return call("theorem", name, title, inside)
            case "columns":
                widths = [column.width for column in block.children]
                has_pictures = any(each.kind in ("image", "figure") for each in walk([block]))
                return call("beside", widths, [*map(self._block, block.children)], has_pictures)
            case "table":
                cells = tuple(span for each in walk(block.children) for span in each.text)
                sides = [cell.name for cell in block.children[0].children]
                return call(
                    "ruled",
                    _VIEW,
                    block.line,
                    sides,
                    _unbroken(cells, 1),
                    [*map(self._block, block.children)],
                )
        return self._blocks(block.children)

    def _picture(self, block: Block, number: int) -> Code:
        is_figure = block.kind == "figure"
        if block.name not in self._pictures:
            with blame(f"{self._shown}:{block.line}: {block.name}"):
                name = pictures.placed(self._files[block.name], str(number), self._typesetter)
                behind = (
                    None
                    if is_figure
                    else pictures.backing(name, self._colours["background"], self._typesetter)
                )
            self._pictures[block.name] = name, behind
        caption = content(block.text) if block.text else None
        return call(
            "picture",
            _VIEW,
            number,
            *self._pictures[block.name],
            is_figure,
            block.width,
            block.height,
            caption,
        )


def _only(shown: int, row: int, part: Code) -> Code:
    return part if row == shown else call("hide", part)


def _unbroken(text: Text, shortest: int = 10) -> list[Code]:
    """What no line break can narrow: each formula, and the longest word if it has so many letters."""
    words = (
        span._replace(text=word) for span in text if not span.mathml for word in _WORD.findall(span.text)
    )
    longest = max(words, key=lambda word: len(word.text), default=Span(""))
    parts = [span for span in text if span.mathml] + [longest] * (len(longest.text) >= shortest)
    return [content((part,)) for part in parts]
