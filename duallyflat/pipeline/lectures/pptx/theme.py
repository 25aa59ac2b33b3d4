"""An empty presentation in the lecture's look, so that a slide which is added by hand matches ours."""

from typing import Any, NamedTuple

from lxml import etree
from matplotlib.font_manager import get_font
from PIL import ImageColor
from pptx import Presentation
from pptx.opc.constants import RELATIONSHIP_TYPE
from pptx.oxml import parse_xml
from pptx.oxml.ns import qn

from duallyflat.diagrams.core.themes import Theme, theme_on
from duallyflat.layout.fonts import MODERN, TIMES, typeface
from duallyflat.pipeline.lectures.pptx.elements import NAMESPACES, SCHEME, colour, fill, tag
from duallyflat.pipeline.spec.lecture_options import LectureSpec
from duallyflat.pipeline.spec.slides import GUTTER, MARGIN, page_of
from duallyflat.pipeline.spec.video_options import Size

Box = tuple[float, float, float, float]  # left, top, width and height, in the units of `page_of`

# These follow slides.typ: sizes of type, the height of a title of one line, and a list's indent in ems.
TITLE, BODY, LARGE, HEAD, INDENT = 62, 48, 104, 82, 1.15
SMALLER = 0.92  # than our own type, so that lines break no sooner in a font that is a little wider
LINES = 115  # per cent of single spacing, which makes lines as far apart as ours
LAYOUTS = ("Title Only", "Title and Content", "Two Content", "Title Slide", "Blank")

_WIDTH, _SHORTEST, _LONGEST = 12_192_000, 914_400, 51_206_400  # a slide's usual width, and its limits, in EMU
_SERIF, _SANS = {"panose": "02020603050405020304", "pitchFamily": 18}, {"pitchFamily": 34}
_INSTALLED = {MODERN: "Latin Modern Roman", TIMES: "Times New Roman"}  # what systems call our faces


class Page(NamedTuple):
    width: float
    height: float
    unit: float  # in EMU

    @property
    def inner(self) -> Box:
        return MARGIN * self.width, MARGIN * self.height, *(side * (1 - 2 * MARGIN) for side in self[:2])  # type: ignore[return-value]

    def emu(self, length: float) -> int:
        return round(length * self.unit)

    def points(self, length: float) -> int:
        """In hundredths."""
        return round(length * self.unit / 127)

    def type_size(self, size: float) -> int:
        return max(50 * round(self.points(SMALLER * size) / 50), 100)

    def frame(self, box: Box, name: str = "a:xfrm") -> str:
        x, y, cx, cy = map(self.emu, box)
        return tag(name, tag("a:off", x=x, y=y), tag("a:ext", cx=max(cx, 0), cy=max(cy, 0)))

    def title(self, head: float = HEAD) -> Box:
        left, top, width, _ = self.inner
        return left, top - 24, width, head + 14

    def rule(self, head: float = HEAD) -> Box:
        left, top, width, _ = self.inner
        return left, top + head - 1, width, 2

    def rectangle(self, number: int, box: Box, shade: str) -> str:
        names = tag(
            "p:nvSpPr", tag("p:cNvPr", id=number, name=f"Shape {number}"), tag("p:cNvSpPr"), tag("p:nvPr")
        )
        outline = tag("a:ln", tag("a:noFill"))
        look = tag("p:spPr", self.frame(box), RECTANGLE, fill(shade), outline)
        return tag("p:sp", names, look, tag("p:txBody", tag("a:bodyPr"), tag("a:p")))


RECTANGLE = tag("a:prstGeom", tag("a:avLst"), prst="rect")


def parsed(xml: str) -> list[Any]:
    return [*parse_xml(tag("p:root", xml, **NAMESPACES))]


def blank(lecture: LectureSpec, colours: Theme, size: Size) -> tuple[Any, Page]:
    deck: Any = Presentation()
    scale = max(_WIDTH / max(size), _SHORTEST / min(size))
    width, height = (min(round(side * scale), _LONGEST) for side in size)
    page = Page(*page_of(size), min(width / page_of(size)[0], height / page_of(size)[1]))
    for layout in [each for each in deck.slide_layouts if each.name not in LAYOUTS]:
        deck.slide_layouts.remove(layout)
    across, down = width / deck.slide_width, height / deck.slide_height
    for box in deck.slide_master.element.xpath(".//p:sp//a:xfrm"):
        box.x, box.cx = round(box.x * across), round(box.cx * across)
        box.y, box.cy = round(box.y * down), round(box.cy * down)
    deck.slide_width, deck.slide_height = width, height
    del deck.element.sldSz.attrib["type"]  # it says 4:3
    _set_theme(deck.slide_master, colours, lecture.font)
    _set_styles(deck.slide_master.element, page, lecture.language)
    _place(deck, page)
    deck.element.xpath(".//a:defPPr/a:defRPr")[0].set("lang", lecture.language)
    return deck, page


def _set_theme(master: Any, colours: Theme, font: str | None) -> None:
    ink, background = (ImageColor.getrgb(colours[role]) for role in ("ink", "background"))
    panel = "#" + bytes(round(0.06 * a + 0.94 * b) for a, b in zip(ink, background, strict=True)).hex()
    text, ground = ("lt", "dk") if theme_on([each / 255 for each in background]) == "dark" else ("dk", "lt")
    mapped = {"tx1": f"{text}1", "tx2": f"{text}2", "bg1": f"{ground}1", "bg2": f"{ground}2"}
    master.element.find(qn("p:clrMap")).attrib.update(mapped)
    slots = {mapped.get(name, name): colours[role] for role, name in SCHEME.items()}
    slots |= {f"{ground}2": panel, "hlink": colours["ink"], "folHlink": colours["muted"]}

    part = master.part.part_related_by(RELATIONSHIP_TYPE.THEME)
    theme = parse_xml(part.blob)
    for slot in theme.find(f".//{qn('a:clrScheme')}"):
        slot[:] = parsed(colour(slots[etree.QName(slot).localname]))
    face = typeface(font, MODERN)
    family = get_font(face.file).family_name if face.file else _INSTALLED.get(face, face.family)
    for latin in theme.findall(f".//{qn('a:fontScheme')}/*/{qn('a:latin')}"):
        # By the rest, a viewer that lacks the font chooses one like it.
        (own,) = parsed(tag("a:latin", typeface=family, **_SERIF if face in _INSTALLED else _SANS))
        latin.getparent().replace(latin, own)
    part.blob = etree.tostring(theme, encoding="UTF-8", standalone=True)


def bullet(marker: str) -> str:
    shade = tag("a:buClr", colour(SCHEME["muted"]))
    return shade + tag("a:buFont", typeface="Arial") + tag("a:buChar", char=marker)


def spacing(page: Page, before: float, lines: int = LINES) -> str:
    above = tag("a:spcBef", tag("a:spcPts", val=page.points(before)))
    return tag("a:lnSpc", tag("a:spcPct", val=1000 * lines)) + above


def _set_styles(master: Any, page: Page, language: str) -> None:
    def font(size: float, name: str) -> str:
        faces = (
            tag(f"a:{kind}", typeface=f"+{name}-{kind.replace('latin', 'lt')}")
            for kind in ("latin", "ea", "cs")
        )
        return tag("a:defRPr", fill(SCHEME["ink"]), *faces, lang=language, sz=page.type_size(size), kern=1200)

    title, body, _ = master.find(qn("p:txStyles"))
    title[:] = parsed(tag("a:lvl1pPr", spacing(page, 0, 100), tag("a:buNone"), font(TITLE, "mj"), algn="l"))
    indent = page.emu(INDENT * BODY)
    levels = (
        tag(
            f"a:lvl{level}pPr",
            spacing(page, 0.48 * BODY) + bullet("•" if level == 1 else "–") + font(BODY, "mn"),
            marL=level * indent,
            indent=-indent,
            algn="l",
        )
        for level in range(1, 10)
    )
    body[:] = parsed("".join(levels))


def _place(deck: Any, page: Page) -> None:
    """Puts the placeholders where our slides have their titles and text."""
    left, top, width, height = page.inner
    below, rest, half = top + HEAD + 40, height - HEAD - 80, (width - GUTTER) / 2
    master, (two, large, empty) = deck.slide_master, map(deck.slide_layouts.get_by_name, LAYOUTS[2:])
    boxes = [
        (master, 0, page.title()),
        (master, 1, (left, below, width, rest)),
        (two, 1, (left, below, half, rest)),
        (two, 2, (left + half + GUTTER, below, half, rest)),
        (large, 0, (left, top + 0.2 * height, width, 0.5 * height)),
        (large, 1, (left, top + 0.7 * height, width, 0.25 * height)),
    ]
    for owner, index, box in boxes:
        shape = owner.placeholders[index]
        shape.left, shape.top, shape.width, shape.height = map(page.emu, box)
        shape.element.txBody.bodyPr.attrib.update(dict.fromkeys(("lIns", "tIns", "rIns", "bIns"), "0"))
        if owner is two:
            del shape.element.txBody.find(qn("a:lstStyle"))[:]
    large.placeholders[0].element.txBody.find(qn("a:lstStyle"))[:] = parsed(
        tag("a:lvl1pPr", tag("a:defRPr", sz=page.type_size(LARGE)), algn="ctr")
    )
    master.shapes.element.extend(parsed(page.rectangle(7, page.rule(), SCHEME["grid"])))
    for layout in (large, empty):
        layout.element.set("showMasterSp", "0")
