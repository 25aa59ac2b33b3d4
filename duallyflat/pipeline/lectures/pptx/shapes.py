"""One of the user's slides as editable shapes, each where its block was typeset."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from itertools import count, groupby
from typing import NamedTuple

from duallyflat.diagrams.core.themes import Role
from duallyflat.pipeline.lectures.pptx.elements import PANEL, SCHEME, fill, tag, with_fallback
from duallyflat.pipeline.lectures.pptx.equations import Equation
from duallyflat.pipeline.lectures.pptx.linear import pieces
from duallyflat.pipeline.lectures.pptx.paragraphs import Paragraph, bounds, box_of, flow, styled, written
from duallyflat.pipeline.lectures.pptx.text import Runs, highlighted
from duallyflat.pipeline.lectures.pptx.theme import HEAD, LAYOUTS, RECTANGLE, SMALLER, TITLE, Box, Page
from duallyflat.pipeline.spec.slides import Block, Slide, Span, Text, walk

_PLAIN, _FOOTNOTE, _BACKING = Span(""), 32, 20
_ABOVE, _BELOW = 0.36, 0.5  # ems of a line that lie outside its box, which runs from capitals to baseline
_INSETS = dict.fromkeys(("lIns", "tIns", "rIns", "bIns"), 0)
_NO_STYLE = "{2D5ABB26-0587-4C30-8999-92F81FD0307C}"  # PowerPoint's table with no fill and no lines


class Picture(NamedTuple):
    relationship: str
    width: float  # for a formula, in ems
    height: float
    backing: str | None


class Effect(NamedTuple):
    """Something that appears on a click."""

    shape: int
    paragraph: int | None = None
    is_frame: bool = False  # a picture or a table, which has no text of its own to build


class Shapes:
    """`picture` gives that of a block, or of a row of a formula, and `phrase` translates a theorem's name."""

    def __init__(
        self,
        slide: Slide,
        page: Page,
        runs: Runs,
        picture: Callable[[Block, int], Picture],
        phrase: Callable[[str], str],
    ) -> None:
        assert slide.size
        self._page, self._runs, self._picture_of, self._phrase = page, runs, picture, phrase
        self._size, self._numbers, self._placeholders = slide.size, count(2), 0
        self.xml: list[str] = []
        self.clicks: dict[int, list[Effect]] = defaultdict(list)  # by step
        self.has_usual_rule = abs(slide.head - HEAD) < 12
        if not slide.blocks:
            self._title(slide.title, "ctrTitle", page.inner, slide.size)
        elif slide.title:
            self._title(slide.title, "title", None if self.has_usual_rule else page.title(slide.head), TITLE)
            if not self.has_usual_rule:
                self._rectangle(page.rule(slide.head), SCHEME["grid"], 1)
        self._blocks(flow((each for each in slide.blocks if each.kind != "footnote"), _PLAIN), _PLAIN)
        footnotes = flow((each for each in slide.blocks if each.kind == "footnote"), _PLAIN)
        if notes := [each for each in footnotes if isinstance(each, Paragraph)]:
            self._text(notes, _FOOTNOTE)
        self.layout = LAYOUTS[self._placeholders] if slide.blocks else "Title Slide"

    def _blocks(self, parts: Iterable[Paragraph | Block | None], style: Span) -> None:
        for _, alike in groupby(parts, type):
            run = [*alike]
            if paragraphs := [each for each in run if isinstance(each, Paragraph)]:
                self._text(paragraphs, self._size, is_body=True)
            for block in (each for each in run if isinstance(each, Block)):
                self._block(block, style)

    def _block(self, block: Block, style: Span) -> None:
        (left, top, width, height), em = box_of(block), self._size
        match block.kind:
            case "formula":
                self._formula(block)
            case "image" | "figure":
                self._picture(block)
            case "table":
                self._table(block)
            case "theorem":
                self._theorem(block, style)
            case "code":
                self._rectangle(box_of(block), PANEL, block.step)
                box = (left + 0.7 * em, top + 0.55 * em, width - 0.9 * em, height - 1.4 * em)
                lines = highlighted(block.text[0].text, block.name)
                self._text([Paragraph(line, box, block.step, 0) for line in lines], 0.8 * em, is_code=True)
            case "quote":
                self._rectangle((left, top, 3, height), SCHEME["grid"], block.step)
                style = style._replace(italic=not style.italic)
                self._blocks(flow(block.children, style), style)
            case _:
                self._blocks(flow(block.children, style), style)

    def _theorem(self, block: Block, style: Span) -> None:
        (left, top, width, height), em, is_proof = box_of(block), self._size, block.name == "Proof"
        if not is_proof:
            self._rectangle(box_of(block), PANEL, block.step)
            self._rectangle((left - 3, top, 6, height), SCHEME["muted"], block.step)
        name = Span(self._phrase(block.name) if block.name else "", bold=not is_proof, italic=is_proof)
        title = (name, Span(" ("), *block.text, Span(")")) if block.text else (name,)
        title = title if block.name else styled(block.text, Span("", bold=True))
        parts = [*flow(block.children, style)]
        if title:
            box = (left + 0.8 * em, top + (0 if is_proof else 0.7 * em), width - 1.6 * em, 0.7 * em)
            if parts and isinstance(parts[0], Paragraph):
                parts[0] = parts[0]._replace(gap=0.2)
            parts.insert(
                0, Paragraph(styled(title, Span("", role="muted" if is_proof else None)), box, block.step)
            )
        self._blocks(parts, style)
        if is_proof:
            last = max(each.step + each.pauses for each in walk([block]))
            box = (left + width - 1.5 * em, top + height - 0.7 * em, 0.9 * em, 0.7 * em)
            self._text([Paragraph((Span("□", role="muted"),), box, last, side="r")], em)

    def _number(self, step: int, *, is_frame: bool = False) -> int:
        """For a new shape, which appears at this step."""
        number = next(self._numbers)
        self.clicks[step].append(Effect(number, is_frame=is_frame))
        return number

    def _add(self, shape: Callable[[Runs], str]) -> None:
        xml = shape(self._runs)
        has_equations = "<a14:m>" in xml
        self.xml.append(
            with_fallback(xml, shape(self._runs._replace(has_equations=False))) if has_equations else xml
        )

    def _rectangle(self, box: Box, shade: str, step: int) -> None:
        self.xml.append(self._page.rectangle(self._number(step), box, shade))

    def _title(self, text: Text, kind: str, box: Box | None, size: float) -> None:
        number, frame = next(self._numbers), self._page.frame(box) if box else ""
        body = tag("a:bodyPr", tag("a:normAutofit"))
        points = self._page.type_size(size)
        place = tag("p:ph", type=kind)
        self._add(lambda runs: _shape(number, "Title", place, frame, body, tag("a:p", runs.of(text, points))))

    def _text(
        self, paragraphs: Sequence[Paragraph], size: float, *, is_body: bool = False, is_code: bool = False
    ) -> None:
        """The first two of a slide's bodies are placeholders, which the outline shows."""
        if len({each.step for each in paragraphs}) == 1:
            number = self._number(paragraphs[0].step)
        else:
            number = next(self._numbers)
            for index, paragraph in enumerate(paragraphs):
                self.clicks[paragraph.step].append(Effect(number, index))
        place = ""
        if is_body and self._placeholders < 2:
            self._placeholders += 1
            place = tag("p:ph", idx=self._placeholders)
        left, top, width, height = bounds(paragraphs)
        frame = self._page.frame((left, top - _ABOVE * size, width, height + (_ABOVE + _BELOW) * size))
        fit = tag("a:noAutofit" if is_code else "a:normAutofit")
        body = tag("a:bodyPr", fit, wrap="square", **_INSETS, anchor="ctr" if is_code else "t")
        self._add(
            lambda runs: _shape(
                number,
                "Code" if is_code else "Text",
                place,
                frame,
                body,
                written(paragraphs, size, self._page, runs._replace(code_scale=1) if is_code else runs),
            )
        )

    def _formula(self, block: Block) -> None:
        """Each line of a derivation is a shape, with room for the other lines so that they stay aligned."""
        (left, top, width, height), (span,) = box_of(block), block.text
        equation = Equation(self._page.type_size(self._size), SCHEME["ink"], self._runs.roles)
        body = tag("a:bodyPr", tag("a:noAutofit"), wrap="square", **_INSETS, anchor="ctr")
        for row in range(block.pauses + 1):
            number, picture = self._number(block.step + row), self._picture_of(block, row)
            across, down = (SMALLER * self._size * side for side in (picture.width, picture.height))
            box = (left + (width - across) / 2, top + (height - down) / 2, across, down)
            native = equation.of(span.mathml, row if block.pauses else None)
            end = tag("a:endParaRPr", lang=self._runs.language, sz=equation.size)
            # As in PowerPoint's own files, the fallback is a shape too, so that one animation fits both.
            drawn = self._page.frame(box) + RECTANGLE + _filled("a:blipFill", picture)
            self.xml.append(
                with_fallback(
                    _shape(
                        number, "Equation", "", self._page.frame(box_of(block)), body, tag("a:p", native, end)
                    ),
                    _shape(number, "Equation", "", drawn, body, tag("a:p"), _described(block.text)),
                )
            )

    def _picture(self, block: Block) -> None:
        (left, top, width, height), picture = box_of(block), self._picture_of(block, 0)
        edge = _BACKING if picture.backing else 0
        if picture.backing:
            self._rectangle(box_of(block), picture.backing, block.step)
        number = self._number(block.step, is_frame=True)
        name = block.name.rpartition("/")[2].rpartition(".")[0]
        names = tag("p:cNvPr", id=number, name=f"Picture {number}", descr=_described(block.text) or name)
        locks = tag("p:cNvPicPr", tag("a:picLocks", noChangeAspect=1))
        frame = self._page.frame((left + edge, top + edge, width - 2 * edge, height - 2 * edge))
        parts = tag("p:nvPicPr", names, locks, tag("p:nvPr")), _filled("p:blipFill", picture)
        self.xml.append(tag("p:pic", *parts, tag("p:spPr", frame, RECTANGLE)))
        if block.caption:
            text = styled(block.text, Span("", role="muted"))
            self._text([Paragraph(text, block.caption, block.step, side="ctr")], 0.75 * self._size)

    def _table(self, block: Block) -> None:
        """A cell's box is inside its padding, of which it gives some up here to wider type."""
        page, em, rows = self._page, self._size, [row.children for row in block.children]
        widths = [box_of(cell)[2] + 1.2 * em for cell in rows[0]]
        heights = [box_of(row[0])[3] + em for row in rows]
        left, top, width, _ = box_of(block)
        box = (left + (width - sum(widths)) / 2, top, sum(widths), sum(heights))
        number = self._number(block.step, is_frame=True)
        rules: Mapping[int | None, tuple[int, Role]] = {
            1: (2, "grid"),
            0: (3, "muted"),
            len(rows): (3, "muted"),
        }

        def border(name: str, index: int | None) -> str:
            if index not in rules:
                return tag(name, tag("a:noFill"), w=0)
            return tag(name, fill(self._runs.roles[rules[index][1]]), w=page.emu(rules[index][0]))

        def cell(own: Block, index: int, runs: Runs) -> str:
            text, side = (
                styled(own.text, Span("", bold=not index)),
                {"center": "ctr"}.get(own.name, own.name[0]),
            )
            body = written([Paragraph(text, box_of(own), 1, 0, side=side)], em, page, runs, lines=100)
            edges = (
                border("a:lnL", None),
                border("a:lnR", None),
                border("a:lnT", index),
                border("a:lnB", index + 1),
            )
            across, down = page.emu(0.5 * em), page.emu(0.1 * em)
            look = tag(
                "a:tcPr",
                *edges,
                tag("a:noFill"),
                marL=across,
                marR=across,
                marT=down,
                marB=down,
                anchor="ctr",
            )
            return tag("a:tc", tag("a:txBody", tag("a:bodyPr"), tag("a:lstStyle"), body), look)

        def table(runs: Runs) -> str:
            content = tag(
                "a:tbl",
                tag("a:tblPr", tag("a:tableStyleId", _NO_STYLE), firstRow=1),
                tag("a:tblGrid", *(tag("a:gridCol", w=page.emu(each)) for each in widths)),
                *(
                    tag("a:tr", *(cell(each, index, runs) for each in row), h=page.emu(heights[index]))
                    for index, row in enumerate(rows)
                ),
            )
            names = (
                tag("p:cNvPr", id=number, name=f"Table {number}"),
                tag("p:cNvGraphicFramePr"),
                tag("p:nvPr"),
            )
            data = tag("a:graphicData", content, uri="http://schemas.openxmlformats.org/drawingml/2006/table")
            parts = tag("p:nvGraphicFramePr", *names), page.frame(box, "p:xfrm"), tag("a:graphic", data)
            return tag("p:graphicFrame", *parts)

        self._add(table)


def _shape(
    number: int, name: str, place: str, look: str, body: str, paragraphs: str, description: str | None = None
) -> str:
    kind = tag("p:cNvSpPr", tag("a:spLocks", noGrp=1)) if place else tag("p:cNvSpPr", txBox=1)
    names = tag("p:cNvPr", id=number, name=f"{name} {number}", descr=description)
    return tag(
        "p:sp",
        tag("p:nvSpPr", names, kind, tag("p:nvPr", place)),
        tag("p:spPr", look, "" if place or RECTANGLE in look else RECTANGLE),
        tag("p:txBody", body, tag("a:lstStyle"), paragraphs),
    )


def _filled(name: str, picture: Picture) -> str:
    return tag(name, tag("a:blip", **{"r:embed": picture.relationship}), tag("a:stretch", tag("a:fillRect")))


def _described(text: Text) -> str:
    return "".join(
        "".join(each.text for each in pieces(span.mathml)) if span.mathml else span.text for span in text
    )
