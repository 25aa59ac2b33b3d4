"""Blocks of text that follow one another, as the paragraphs of one text box, where they cannot collide."""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from duallyflat.pipeline.lectures.pptx.elements import SCHEME, colour, tag
from duallyflat.pipeline.lectures.pptx.text import Runs
from duallyflat.pipeline.lectures.pptx.theme import LINES, Box, Page, bullet, spacing
from duallyflat.pipeline.spec.slides import Block, Span, Text

_GAPS = {"heading": 0.88, "footnote": 0.0}  # above a paragraph, in ems, as in slides.typ
_GAP, _DEEPEST, _HIGHEST = 0.48, 8, 32767  # the last two are the format's limits on levels and numbers


class Paragraph(NamedTuple):
    text: Text
    box: Box
    step: int
    gap: float = _GAP
    level: int = 0
    marker: str = ""
    hang: float = 0  # from the marker to the text
    side: str = "l"


def box_of(block: Block) -> Box:
    assert block.box
    return block.box


def styled(text: Text, style: Span) -> Text:
    return tuple(
        span._replace(
            bold=span.bold or style.bold, italic=span.italic != style.italic, role=span.role or style.role
        )
        for span in text
    )


def flow(blocks: Iterable[Block], style: Span, level: int = 0) -> Iterator[Paragraph | Block | None]:
    """Paragraphs, and the blocks that are not text. None ends a text box."""
    first = ""  # the first marker of a list that comes just before
    for block in blocks:
        if block.kind in ("paragraph", "heading", "footnote"):
            own = style._replace(
                bold=block.kind == "heading", role="muted" if block.kind == "footnote" else None
            )
            yield Paragraph(
                styled(block.text, own), box_of(block), block.step, _GAPS.get(block.kind, _GAP), level
            )
        elif block.kind == "list":
            if first.endswith(".") and first == block.children[0].name:
                yield None  # or it would go on counting
            for item in block.children:
                yield from _item(item, style, level)
        else:
            yield block
        first = block.children[0].name if block.kind == "list" else ""


def _item(item: Block, style: Span, level: int) -> Iterator[Paragraph | Block | None]:
    """What follows its first paragraph is a level deeper, which keeps the count of the list going."""
    parts, (left, top, width, height) = [*flow(item.children, style, level + 1)], box_of(item)
    if parts and item.children[0].kind in ("paragraph", "heading") and isinstance(parts[0], Paragraph):
        yield parts[0]._replace(level=level, marker=item.name, hang=parts[0].box[0] - left)
        yield from parts[1:]
    else:  # an empty paragraph would have no marker
        hang = width / 10
        box = (left + hang, top, width - hang, min(height, 32))
        yield from (Paragraph((Span("\xa0"),), box, item.step, _GAP, level, item.name, hang), None, *parts)


def bounds(paragraphs: Sequence[Paragraph]) -> Box:
    left, top = min(each.box[0] - each.hang for each in paragraphs), paragraphs[0].box[1]
    right, (_, last, _, height) = max(each.box[0] + each.box[2] for each in paragraphs), paragraphs[-1].box
    return left, top, right - left, last + height - top


def written(paragraphs: Sequence[Paragraph], size: float, page: Page, runs: Runs, lines: int = LINES) -> str:
    left, points, found = bounds(paragraphs)[0], page.type_size(size), []
    counts: dict[int, tuple[int, int]] = {}  # by level, the number that a list starts at, and its next
    for text, box, _, gap, depth, marker, hang, side in paragraphs:
        level, sign = min(depth, _DEEPEST), tag("a:buNone")
        count, counts = counts.get(level), {key: each for key, each in counts.items() if key < level}
        if marker.endswith(".") and 1 <= (number := int(marker[:-1])) <= _HIGHEST:
            start = count[0] if count and count[1] == number else number
            counts[level] = start, number + 1
            sign = tag("a:buClr", colour(SCHEME["muted"])) + tag("a:buFont", typeface="+mj-lt")
            sign += tag("a:buAutoNum", type="arabicPeriod", startAt=start)
        elif marker.endswith("."):
            text = (Span(f"{marker}\t", role="muted"), *text)
        elif marker:
            sign = bullet(marker)
        margins = {"marL": page.emu(box[0] - left), "indent": -page.emu(hang) if marker else 0}
        properties = tag("a:pPr", spacing(page, gap * size, lines), sign, **margins, lvl=level, algn=side)
        end = tag("a:endParaRPr", lang=runs.language, sz=points)
        found.append(tag("a:p", properties, runs.of(text, points), end))
    return "".join(found)
