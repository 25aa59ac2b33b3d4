"""Slides as plain data: what a Markdown file, an image or a figure shows as a chapter, step by step.

Steps count from 1 on each slide, and each is one beat. Lengths are in the units of `page_of`.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from fractions import Fraction
from typing import Any, Literal, NamedTuple

from duallyflat.diagrams.core.themes import Role
from duallyflat.pipeline.spec.portable import short_digest
from duallyflat.pipeline.spec.video_options import Size, Wording

IMAGES = (".png", ".jpg", ".jpeg", ".gif", ".webp", ".svg", ".pdf")
MARKDOWN = (".md", ".markdown", ".qmd")
SHORTER_SIDE = 1080
UNIT = 0.5  # points, in a PDF; so a 16:9 page is as large as a slide of PowerPoint's
MARGIN, GUTTER = 0.05, 64  # a part of each side of the page, and the space between columns
FIGURE_SCALE = 4  # units to each point of a figure, which gives its labels the size of a video's
CUTOUT_EM = 96  # pixels to the em, in the image of a formula


class Span(NamedTuple):
    """A run of text in one style. A line break is "\\n"."""

    text: str  # for a formula, its LaTeX as it was typed
    mathml: str = ""  # only for a formula; the user's macros are expanded
    bold: bool = False
    italic: bool = False
    code: bool = False
    struck: bool = False
    raised: bool = False
    role: Role | None = None
    link: str = ""


Text = tuple[Span, ...]
Kind = Literal[
    "paragraph",  # `text`
    "heading",  # `text`, under the slide's title
    "footnote",  # `text`, with its number
    "formula",  # `text` is one span. Its first row appears at `step`, and its last at `step + pauses`.
    "code",  # `text` is one span, and `name` its language
    "image",  # `name` is a path from the manifest's folder, and `text` the caption
    "figure",  # `name` is the key of the part that draws it, and `text` the caption
    "list",  # `children` are items
    "item",  # `name` is its marker, and `children` its content
    "quote",  # `children`
    "theorem",  # `name` is one of `PHRASES`, or nothing; `text` is its title, and `children` its content
    "columns",  # `children` are columns
    "column",  # `children`, and `width`
    "table",  # `children` are rows, of which the first is the header
    "row",  # `children` are cells
    "cell",  # `text`, and `name` is left, center or right
]


class Block(NamedTuple):
    kind: Kind
    line: int
    step: int = 1  # when it appears
    text: Text = ()
    name: str = ""
    children: "tuple[Block, ...]" = ()
    pauses: int = 0
    width: float | None = None  # as a part of the width that it stands in
    height: float | None = None  # the most for a picture, as a part of the page's
    # Left, top, width and height, once it is typeset. A row has none, a cell's is inside its padding, and a
    # picture's is without its caption.
    box: tuple[float, float, float, float] | None = None
    caption: tuple[float, float, float, float] | None = None  # the box of that


class Slide(NamedTuple):
    line: int
    title: Text
    blocks: tuple[Block, ...]  # with none, the title stands large in the middle
    notes: tuple[str, ...]  # for each step, in our markup
    size: float | None = None  # of its type, once it is typeset
    head: float = 0  # the height of its title, down to the line under that


@dataclass(frozen=True)
class SlideOptions:
    slides: tuple[Slide, ...]
    title: str  # of the chapter, in our markup
    message: str = ""
    size: Size = (1920, 1080)
    fps: Fraction = Fraction(60)
    theme: str = "dark"
    colours: tuple[tuple[str, str], ...] = ()
    font: str | None = None
    language: str = "en"
    phrases: tuple[tuple[str, str], ...] = ()  # the names of its theorems, in that language
    wording: Wording | None = None


def page_of(size: Size) -> tuple[float, float]:
    """The page of a movie of this size. At 16:9 it is a scene's, 1920 by 1080."""
    return SHORTER_SIDE * size[0] / min(size), SHORTER_SIDE * size[1] / min(size)


def walk(blocks: Iterable[Block]) -> Iterator[Block]:
    """Each block, and then all that is inside it."""
    for block in blocks:
        yield block
        yield from walk(block.children)


def cutout_key(block: Block, row: int = 0) -> str:
    """What the image of a picture, or of a formula with one of its lines, is stored under."""
    return f"{block.text[0].mathml}{block.pauses}/{row}" if block.kind == "formula" else block.name


def printed_part(chapter: str, figure: str) -> str:
    """The key of the part that draws a slide's figure for the handout. Only the chapter may have a dot."""
    return f"{chapter}.figure-{short_digest(figure)}"


def slide_from_json(stored: list[Any]) -> Slide:
    def text(spans: list[Any]) -> Text:
        return tuple(Span(*span) for span in spans)

    def blocks(rows: list[Any]) -> tuple[Block, ...]:
        return tuple(
            each._replace(
                text=text(each.text),
                children=blocks(each.children),
                box=each.box and (*each.box,),
                caption=each.caption and (*each.caption,),
            )
            for each in list[Any](Block(*row) for row in rows)
        )

    line, title, content, notes, *measures = stored
    return Slide(line, text(title), blocks(content), tuple(notes), *measures)
