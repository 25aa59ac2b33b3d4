"""Flows rows of text and figures over A4 pages, and prints them. Lengths are in points."""

import io
import unicodedata
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from matplotlib.backends.backend_pdf import PdfPages
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from pypdf import PageObject, PdfReader, PdfWriter, Transformation

from duallyflat.diagrams.core.markup import atoms
from duallyflat.diagrams.core.themes import THEMES, Role
from duallyflat.errors import BadInput
from duallyflat.figures.saving import steady_pdf_fonts
from duallyflat.figures.settings import required_settings
from duallyflat.figures.venues import FigureOptions
from duallyflat.layout.fonts import MODERN, TIMES, Typeface, has_glyph, has_postscript_outlines, typeface
from duallyflat.layout.typeset import stock_settings, typeset
from duallyflat.layout.wrapping import wrapped
from duallyflat.pipeline.lectures import truetype

WIDTH, HEIGHT, COLUMN = (centimetres * 72 / 2.54 for centimetres in (21, 29.7, 16))
LEFT = (WIDTH - COLUMN) / 2
# Letter is 50 points shorter than A4, and a printer may take them from either end.
TOP, BOTTOM, FOOTER = HEIGHT - 68, 94, 71
_LEADING = 1.34
_ENLARGED = 10  # mathtext rounds to whole points, so pages are set large and then scaled down
_COLOURS = THEMES["light"]


class TextStyle(NamedTuple):
    face: Typeface
    size: float
    role: Role = "ink"


class Line(NamedTuple):
    text: str
    style: TextStyle
    x: float = 0  # from the left margin

    @property
    def width(self) -> float:
        return typeset(self.text, self.style.face).width * self.style.size


@dataclass(eq=False)
class Row:
    """Text on one baseline, a figure, or else a rule."""

    above: float  # the baseline
    below: float = 0
    lines: list[Line] = field(default_factory=list)
    figure: PageObject | None = None
    gap: float = 0  # before it, unless it opens a page
    keep_with_next: bool = False
    # Where its baseline is, once it is placed.
    page: int = 0
    y: float = FOOTER


def paragraph(
    text: str,
    style: TextStyle,
    *,
    gap: float = 0,
    indent: float = 0,
    room: float = COLUMN,
    keep_with_next: bool = False,
) -> list[Row]:
    """Neither its first line nor its last is left alone on a page."""
    rows, size, ems = [], style.size, (room - indent) / style.size
    texts = [
        part
        for line in wrapped(_printable(text, style.face), style.face, ems)
        for part in _cut(line, style.face, ems)
    ]
    for index, each in enumerate(texts):
        block = typeset(each, style.face)
        line = Line(each, style._replace(size=size * ems / max(ems, block.width)), indent)
        above, below = max(1, block.top + 0.1) * size, max(_LEADING - 1, -block.bottom) * size
        is_held = index in (0, len(texts) - 2) and len(texts) > 1
        rows.append(
            Row(above, below, [line], gap=0 if index else gap, keep_with_next=keep_with_next or is_held)
        )
    return rows


def place(rows: Sequence[Row]) -> None:
    """Sets each row's page and baseline. Rows that are kept together share a page, if they fit on one."""
    page, y = 0, TOP
    for group in _groups(rows):
        needed = sum(row.gap + row.above + row.below for row in group)
        for row in group:
            is_together = row is group[0] and needed <= TOP - BOTTOM
            if y < TOP and y - (needed if is_together else row.gap + row.above + row.below) < BOTTOM:
                page, y = page + 1, TOP
            row.page, row.y = page, y - (row.gap if y < TOP else 0) - row.above
            y = row.y - row.below


def printed(rows: Sequence[Row], scratch: Path) -> PdfWriter:
    """matplotlib prints the words of all pages, so that they share fonts, and the figures go on top."""
    pages: list[list[Row]] = [[] for _ in range(max(row.page for row in rows) + 1)]
    for row in rows:
        pages[row.page].append(row)
    words, lines = io.BytesIO(), [line for row in rows for line in row.lines]
    text = "".join(line.text for line in lines)
    faces = {face: _embeddable(face, text, scratch) for face in {line.style.face for line in lines}}
    with stock_settings(required_settings(FigureOptions())), steady_pdf_fonts(), PdfPages(words) as file:
        for page in pages:
            file.savefig(_words_of(page, faces))
    book = PdfWriter()
    for page, large in zip(pages, PdfReader(words).pages, strict=True):
        sheet = book.add_blank_page(WIDTH, HEIGHT)
        sheet.merge_transformed_page(large, Transformation().scale(1 / _ENLARGED))
        for row in page:
            if row.figure:
                sheet.merge_transformed_page(row.figure, Transformation().translate(LEFT, row.y))
        sheet.compress_content_streams()
    book.compress_identical_objects()
    return book


def _printable(text: str, face: Typeface) -> str:
    """A byte-order mark is dropped. A private or unassigned character would print as a box."""
    for char in text:
        if unicodedata.category(char) in ("Co", "Cn") and not has_glyph(face, char):
            raise BadInput(f"no font has U+{ord(char):04X}; remove it, or set `font` to a file that has it")
    return text.replace("\ufeff", "")


def _cut(line: str, face: Typeface, ems: float) -> Iterator[str]:
    """A word that is wider than the page is broken anywhere, except inside a formula."""
    if typeset(line, face).width <= 1.01 * ems:
        yield line
        return
    part, used = "", 0.0
    for run in (atom.source for atom in atoms(line)):
        width = typeset(run, face).width
        if part and width and used + width > ems:
            yield part
            part, used = "", 0
        part, used = part + run, used + width
    yield part


def _groups(rows: Sequence[Row]) -> Iterator[Sequence[Row]]:
    start = 0
    for stop, row in enumerate(rows, 1):
        if not row.keep_with_next or stop == len(rows):
            yield rows[start:stop]
            start = stop


def _embeddable(face: Typeface, text: str, scratch: Path) -> Typeface:
    if not (face.file and has_postscript_outlines(face.file)):
        return face
    truetype.convert(face.file, text, file := scratch / f"{face.file.stem}-redrawn.ttf")
    return typeface(str(file), face)


def _words_of(page: Sequence[Row], faces: Mapping[Typeface, Typeface]) -> Figure:
    figure = Figure((_ENLARGED * WIDTH / 72, _ENLARGED * HEIGHT / 72), frameon=False)
    for row in page:
        if not (row.lines or row.figure):
            ends, level = [LEFT / WIDTH, 1 - LEFT / WIDTH], [row.y / HEIGHT] * 2
            figure.add_artist(Line2D(ends, level, color=_COLOURS["grid"], linewidth=0.5 * _ENLARGED))
        for text, (face, size, role), x in row.lines:
            for (source, own_role, is_math), _, offset, _ in typeset(text, face).runs:
                is_lacking = face == MODERN and not is_math and not has_glyph(face, source[0])
                figure.text(
                    (LEFT + x + offset * size) / WIDTH,
                    row.y / HEIGHT,
                    f"${source}$" if is_math else source,
                    fontproperties=(TIMES if is_lacking else faces[face]).font(size * _ENLARGED),
                    color=_COLOURS[own_role or role],
                    parse_math=is_math,
                )
    return figure
