"""math-core's MathML as PowerPoint's own equations (OMML), element by element."""

import re
import unicodedata
from collections.abc import Iterable, Mapping
from typing import NamedTuple
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

from duallyflat.diagrams.core.themes import Role
from duallyflat.pipeline.lectures.pptx.elements import MATH_NAMESPACES, fill, tag, text_runs
from duallyflat.pipeline.markdown.formulas import ROLES, rows_of
from duallyflat.pipeline.typesetting.mathematics import (
    ACCENTS,
    BARS,
    SCRIPTS,
    STRETCHED,
    has_no_bar,
    is_fence,
    length,
    style_of,
)

_UNSEEN = re.compile("[\u2061-\u2064\ufe00-\ufe0f]")
_SIDES = {"b": "sub", "t": "sup"}


def symbols(element: Element) -> str:
    """Those of a token, or the spaces that are about as wide as it."""
    if element.tag == "mspace" or element.text == "\u2061":
        quads, rest = divmod(max(length(element.get("width") or element.get("lspace")), 0), 1)
        return "\u2003" * min(int(quads), 40) + "\u2009" * round(5 * rest)
    return _UNSEEN.sub("", "".join(element.itertext()))


def is_italic(element: Element) -> bool:
    """A lone letter, unless Unicode gives it a style, as it does 𝔼."""
    text = symbols(element)
    is_letter = len(text) == 1 and text.isalpha() and "<font>" not in unicodedata.decomposition(text)
    return element.tag == "mi" and is_letter and element.get("mathvariant") != "normal"


def accent_of(element: Element) -> str:
    """The mark that an element puts over or under its base, if that is what it does."""
    is_accent = "true" in (element.get("accent"), element.get("accentunder"))
    return mark if is_accent and len(mark := element[1].text or "") == 1 else ""


class Equation(NamedTuple):
    """How a formula is set."""

    size: int  # in hundredths of a point
    colour: str
    roles: Mapping[Role, str]
    shown: Element | None = None  # the one row of a derivation that is seen; the others keep their room
    is_inline: bool = False

    def of(self, mathml: str, row: int | None = None) -> str:
        math = ElementTree.fromstring(mathml)
        shown, is_inline = None if row is None else rows_of(math)[row], math.get("display") != "block"
        body = self._replace(shown=shown, is_inline=is_inline)._row(math)
        if is_inline:
            return tag("a14:m", tag("m:oMath", body, **MATH_NAMESPACES))
        centred = tag("m:oMathParaPr", _values({"jc": "centerGroup"}))
        return tag("a14:m", tag("m:oMathPara", centred, tag("m:oMath", body), **MATH_NAMESPACES))

    def _row(self, elements: Iterable[Element]) -> str:
        """A sum or an integral takes what follows it as its operand."""
        parts: list[str] = []
        for element in reversed([*elements]):
            sign = element[0] if element.tag in SCRIPTS and not accent_of(element) else element
            if sign.tag == "mo" and re.search("N-ARY|INTEGRAL", unicodedata.name((sign.text or " ")[0], "")):
                parts.append(self._coloured(element)._nary(element, sign, parts.pop() if parts else ""))
            elif part := self._coloured(element)._set(element):
                parts.append(part)
        return "".join(reversed(parts))

    def _coloured(self, element: Element) -> "Equation":
        typed = style_of(element).get("color", self.colour)
        return self._replace(colour=self.roles[ROLES[typed]] if typed in ROLES else typed)

    def _set(self, element: Element) -> str:
        children = [*element]
        match element.tag:
            case "mi" | "mn" | "mo" | "mspace":
                is_name = element.get("mathvariant") == "normal" or len(symbols(element)) > 1
                style = tag("m:lit") if element.text == "&" else ""  # or it would mark an alignment
                style += _values({"sty": "p"}) if style or (element.tag == "mi" and is_name) else ""
                return self._run(symbols(element), style, italic=is_italic(element))
            case "mtext":
                bold, italic = (element.find(f".//{name}") is not None for name in "bi")
                return self._run(symbols(element), tag("m:nor"), bold=bold, italic=italic)
            case "mrow" if len(children) > 1 and is_fence(children[0]) and is_fence(children[-1]):
                ends = {"begChr": symbols(children[0]), "endChr": symbols(children[-1])}
                return self._object("d", ends, e=self._row(children[1:-1]))
            case "mphantom":
                return self._object("phant", {"show": "off"}, e=self._row(children))
            case "mfrac":
                bar = {"type": "noBar"} if has_no_bar(element) else {}
                return self._object("f", bar, num=self._row(children[:1]), den=self._row(children[1:]))
            case "msqrt":
                return self._object("rad", {"degHide": "on"}, deg=None, e=self._row(children))
            case "mroot":
                return self._object("rad", {}, deg=self._row(children[1:]), e=self._row(children[:1]))
            case "menclose":
                strikes = {"strikeBLTR": "updiagonal", "strikeTLBR": "downdiagonal"}
                lines = [key for key, name in strikes.items() if name in element.get("notation", "")]
                hidden = ["hideTop", "hideBot", "hideLeft", "hideRight"] if lines else []
                return self._object("borderBox", dict.fromkeys(hidden + lines, "on"), e=self._row(children))
            case "mtable":
                return self._table(element)
            case "mmultiscripts":
                base, *scripts = (self._row([each]) for each in children if each.tag != "mprescripts")
                if children[1].tag != "mprescripts":
                    base, scripts = (
                        self._object("sSubSup", {}, e=base, sub=scripts[0], sup=scripts[1]),
                        scripts[2:],
                    )
                return self._object("sPre", {}, sub=scripts[0], sup=scripts[1], e=base) if scripts else base
            case name if name in SCRIPTS:
                return self._scripted(element)
        return self._row(children)

    def _scripted(self, element: Element) -> str:
        base, side = self._row(element[:1]), "top" if element.tag == "mover" else "bot"
        if (mark := accent_of(element)) in STRETCHED:
            level = {"chr": mark, "pos": side, "vertJc": "bot" if side == "top" else "top"}
            return self._object("groupChr", level, e=base)
        if mark and mark in BARS:
            return self._object("bar", {"pos": side}, e=base)
        if mark and side == "top":
            return self._object("acc", {"chr": ACCENTS.get(mark, mark).replace("\u0304", "\u0305")}, e=base)
        scripts = self._scripts(element)
        if element.tag.startswith("msu"):
            return self._object("s" + "".join(map(str.title, scripts)), {}, e=base, **scripts)
        for name, script in scripts.items():
            base = self._object("limLow" if name == "sub" else "limUpp", {}, e=base, lim=script)
        return base

    def _scripts(self, element: Element) -> dict[str, str]:
        sides = zip(SCRIPTS.get(element.tag, ""), element[1:], strict=True)
        return {_SIDES[side]: self._row([script]) for side, script in sides}

    def _nary(self, element: Element, sign: Element, operand: str) -> str:
        scripts = self._scripts(element)
        is_beside = element.tag.startswith("msu") or (self.is_inline and sign.get("movablelimits") != "false")
        options = {"chr": symbols(sign), "limLoc": "subSup" if is_beside else "undOvr"}
        options |= {f"{name}Hide": "on" for name in _SIDES.values() if name not in scripts}
        return self._object("nary", options, sub=scripts.get("sub"), sup=scripts.get("sup"), e=operand)

    def _table(self, table: Element) -> str:
        """A derivation is an equation array, in which & marks where rows line up. Any other is a matrix."""
        rows = [[cell for cell in row if len(cell) or "width" not in style_of(cell)] for row in table]
        if not (width := max(map(len, rows), default=0)):
            return ""

        def content(row: Element, cell: Element) -> str:
            body = self._run("\u2003" * ("width" in style_of(cell))) + self._row(cell)  # before a \tag
            if not body or self.shown not in [*table]:
                return body
            return self._object(
                "phant", {"show": "on" if row is self.shown else "off", "transp": "on"}, e=body
            )

        cells = [[content(row, cell) for cell in own] for row, own in zip(table, rows, strict=True)]
        if any(style_of(cell).get("padding-left") == "0" for row in rows for cell in row):
            lines = (self._argument("e", self._run("&").join(row)) for row in cells)
            return tag("m:eqArr", self._properties("eqArr"), *lines)
        sides = (style_of(cell).get("text-align", "center") for cell in max(rows, key=len))
        columns = (tag("m:mc", tag("m:mcPr", _values({"count": "1", "mcJc": side}))) for side in sides)
        padded = (row + [""] * (width - len(row)) for row in cells)
        return tag(
            "m:m",
            self._properties("m", tag("m:mcs", *columns)),
            *(tag("m:mr", *(self._argument("e", cell) for cell in row)) for row in padded),
        )

    def _object(self, name: str, options: Mapping[str, str], **arguments: str | None) -> str:
        """The schema fixes the order of the options, and of the arguments."""
        parts = (self._argument(key, body) for key, body in arguments.items())
        return tag(f"m:{name}", self._properties(name, _values(options)), *parts)

    def _argument(self, name: str, body: str | None) -> str:
        """An empty one would show as a dotted box, unless it is hidden (None)."""
        return tag(f"m:{name}", "" if body is None else body or self._run("\u200b"))

    def _properties(self, name: str, options: str = "") -> str:
        return tag(f"m:{name}Pr", options, tag("m:ctrlPr", self._font(bold=False, italic=True)))

    def _run(self, text: str, style: str = "", *, bold: bool = False, italic: bool = False) -> str:
        before = (style and tag("m:rPr", style)) + self._font(bold=bold, italic=italic)
        return "".join(tag("m:r", before, tag("m:t", part)) for part in text_runs(text) if part)

    def _font(self, *, bold: bool, italic: bool) -> str:
        face = tag("a:latin", typeface="Cambria Math")
        return tag("a:rPr", fill(self.colour), face, sz=self.size, b=int(bold), i=int(italic))


def _values(options: Mapping[str, str]) -> str:
    return "".join(tag(f"m:{name}", **{"m:val": value}) for name, value in options.items())
