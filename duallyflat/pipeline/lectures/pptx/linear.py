"""A formula as plain runs on one line, so that its sentence stays text in a program with no equations."""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

from duallyflat.diagrams.core.themes import Role
from duallyflat.layout.plain import FRACTIONS, grouped, scripted
from duallyflat.pipeline.lectures.pptx.equations import accent_of, is_italic, symbols
from duallyflat.pipeline.markdown.formulas import ROLES
from duallyflat.pipeline.typesetting.mathematics import ACCENTS, BARS, SCRIPTS, has_no_bar, style_of

_INFIX = re.compile("[-+−±∓×·⋅∘=<>:∈∉∝∣∧-∪∼-≽⊂-⊙⟂←-⇿⟵-⟿]")


class Piece(NamedTuple):
    text: str
    italic: bool = False
    role: Role | None = None
    shift: int = 0  # 1 in a superscript, and -1 in a subscript


def pieces(mathml: str, role: Role | None = None) -> list[Piece]:
    return [each for each in _row(ElementTree.fromstring(mathml), Piece("", role=role)) if each.text]


def _row(elements: Iterable[Element], style: Piece, *, follows_term: bool = False) -> Iterator[Piece]:
    for element in elements:
        sign = symbols(element) if element.tag == "mo" else ""
        is_roomy = follows_term and not style.shift
        is_infix = is_roomy and _INFIX.fullmatch(sign) and element.get("lspace") != "0"
        yield style._replace(text="\xa0" if is_infix else "")
        yield from _pieces(element, style)
        is_comma = is_roomy and sign in (",", ";") and element.get("rspace") != "0"
        yield style._replace(text="\xa0" if is_infix or is_comma else "")
        follows_term = not sign or sign in ")]}⟩|‖!′…"


def _pieces(element: Element, style: Piece) -> Iterator[Piece]:
    style = style._replace(role=ROLES.get(style_of(element).get("color", ""), style.role))
    children = [*element]

    def sign(text: str) -> Piece:
        return style._replace(text=text)

    def text_of(part: Iterable[Element]) -> str:
        return "".join(each.text for each in _row(part, style._replace(shift=1)))

    def term(part: list[Element]) -> list[Piece]:
        inside = [*_row(part, style)]
        text = "".join(each.text for each in inside if not each.shift).strip()
        return inside if grouped(text) == text else [sign("("), *inside, sign(")")]

    match element.tag:
        case "mi" | "mn" | "mo" | "mtext" | "mspace":
            yield style._replace(text=symbols(element).replace("∗", "*"), italic=is_italic(element))
        case "mphantom":
            pass
        case "mfrac" if has_no_bar(element):
            yield from (*_row(children[:1], style), sign(";\xa0"), *_row(children[1:], style))
        case "mfrac" if glyph := FRACTIONS.get((children[0].text or "", children[1].text or "")):
            yield sign(glyph)
        case "mfrac":
            yield from (*term(children[:1]), sign("/"), *term(children[1:]))
        case "msqrt":
            yield from (sign("√"), *term(children))
        case "mroot":
            yield from (*_row(children[1:], style._replace(shift=1)), sign("√"), *term(children[:1]))
        case "mtable" | "mtr":
            for index, child in enumerate(children):
                is_joined = style_of(child).get("padding-left") == "0"
                yield sign("" if is_joined or not index else "; " if element.tag == "mtable" else ",\xa0")
                yield from _row(child, style, follows_term=True) if is_joined else _pieces(child, style)
        case "menclose" if "strike" in element.get("notation", ""):
            yield from (
                each._replace(text=re.sub(".", "\\g<0>\u0338", each.text)) for each in _row(children, style)
            )
        case "mmultiscripts":
            names = [each.tag for each in children] + ["mprescripts"]
            middle = names.index("mprescripts")
            for part in (children[middle + 1 :], None, children[1:middle]):
                yield from _row(children[:1], style) if part is None else ()
                for shift, script in zip((-1, 1), part or (), strict=False):
                    yield from _row([script], style._replace(shift=shift))
        case name if name in SCRIPTS and (mark := accent_of(element)):
            line = "\u0305" if name == "mover" else "\u0332"
            mark = line if mark in BARS else ACCENTS.get(mark, mark if "\u0300" <= mark <= "\u20ff" else "")
            yield from (
                each._replace(text=each.text and each.text + mark) for each in _row(children[:1], style)
            )
        case name if name in SCRIPTS:
            yield from _row(children[:1], style)
            for side, script in zip(SCRIPTS[name], children[1:], strict=True):
                if style.shift or script.text == "′":  # a run has only one level of scripts
                    yield sign(scripted(text_of([script]).strip(), "^" if side == "t" else "_"))
                else:
                    yield from _row([script], style._replace(shift=1 if side == "t" else -1))
        case _:
            yield from _row(children, style)
