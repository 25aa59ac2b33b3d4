"""math-core's MathML as Typst, element by element. Typst spaces the operators, by TeX's rules."""

import re
import unicodedata
from collections.abc import Callable
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

from duallyflat.errors import BadInput
from duallyflat.pipeline.markdown.formulas import ROLES, rows_of
from duallyflat.pipeline.typesetting.code import Code, call, joined

_APPLY, _NO_FENCE = "\u2061", "\u2063"
_FENCES = frozenset(f"()[]{{}}|‖⟨⟩⌊⌋⌈⌉⟦⟧/\\{_NO_FENCE}")
_CLASSES = {"0.2778em": "relation", "0.2222em": "binary"}  # by the space on both sides
ACCENTS = dict(
    zip(
        "ˆˇ˜¯˙¨˘´`˚→←↔",
        "\u0302\u030c\u0303\u0304\u0307\u0308\u0306\u0301\u0300\u030a\u20d7\u20d6\u20e1",
        strict=True,
    )
)
STRETCHED = {"⏟": "underbrace", "⏞": "overbrace", "⎵": "underbracket", "⎴": "overbracket"}
STRETCHED |= {"⏝": "underparen", "⏜": "overparen"}
SCRIPTS = {"msub": "b", "msup": "t", "msubsup": "bt", "munder": "b", "mover": "t", "munderover": "bt"}
BARS = "\u0332\u0305‾_"
_WORDS = {"b": "strong", "i": "emph", "code": "mono"}

Reveal = Callable[[int, Code], Code]  # wraps a part of the derivation's row with this index


def equation(mathml: str, reveal: Reveal | None = None) -> Code:
    math = ElementTree.fromstring(mathml)
    rows = rows_of(math)
    parts = (_table(each, reveal) if reveal and [*each] == rows and rows else _set(each) for each in math)
    return call("math.equation", joined(parts), block=math.get("display") == "block")


def _set(element: Element) -> Code:
    body, style = _unstyled(element), style_of(element)
    if element.tag != "mtable" and (size := _size(element)):
        body = call(size, body)
    if colour := style.get("color"):
        body = call(
            "text", body, fill=call("colours.at", ROLES[colour]) if colour in ROLES else call("rgb", colour)
        )
    before, after = style.get("margin-left"), style.get("padding-right")
    return joined([_space(before), body, _space(after)]) if before or after else body


def _unstyled(element: Element) -> Code:
    text, children = element.text or "", [*element]
    match element.tag:
        case "mi":
            return (
                call("math.upright", _symbol(text))
                if element.get("mathvariant") == "normal"
                else _symbol(text)
            )
        case "mn":
            return joined([text])
        case "mo":
            return _operator(element)
        case "mtext" if text == "\xa0" and not children:  # it is no operand, so a sign after it stays a sign
            return _space("0.3333em")
        case "mtext":
            return call("words", _words(element))
        case "mspace":
            return _space(element.get("width"))
        case "mrow" if len(children) > 1 and is_fence(children[0]) and is_fence(children[-1]):
            before, after = _space(children[0].get("lspace")), _space(children[-1].get("rspace"))
            return joined([before, call("math.lr", joined(map(_set, children))), after])
        case "mrow" if not children:  # {} is an operand, so a sign beside it is spaced
            return call("box")
        case "mrow" | "mpadded" | "mstyle":
            return joined(map(_set, children))
        case "mphantom":
            return call("hide", joined(map(_set, children)))
        case "mfrac" if has_no_bar(element):
            return call("math.vec", *map(_set, children), delim=None)
        case "mfrac":
            return call("math.frac", *map(_set, children))
        case "msqrt":
            return call("math.sqrt", joined(map(_set, children)))
        case "mroot":
            return call("math.root", *map(_set, children[::-1]))
        case "menclose" if element.get("notation") == "box":
            return call("boxed", joined(map(_set, children)))
        case "menclose" if "diagonalstrike" in (notation := element.get("notation", "")):
            down = "down" in notation
            return call(
                "math.cancel", joined(map(_set, children)), inverted=down, cross=down and "up" in notation
            )
        case "mtable":
            return _table(element, None)
        case "mmultiscripts":
            scripts = [each for each in children[1:] if each.tag != "mprescripts"]
            places = ("bl", "tl") if children[1].tag == "mprescripts" else ("br", "tr", "bl", "tl")
            return call(
                "math.attach", _set(children[0]), **dict(zip(places, map(_set, scripts), strict=False))
            )
        case tag if tag in SCRIPTS:
            return _scripted(element)
    raise BadInput(f"cannot set a formula that has MathML's {element.tag}")


def _symbol(text: str) -> Code:
    """Typst sets a symbol in italics if it is a letter, and a name upright."""
    is_one = text and all(unicodedata.category(char) == "Mn" for char in text[1:])
    return joined([call("symbol", text) if is_one else text])


def _operator(element: Element) -> Code:
    text, left, right = element.text or "", element.get("lspace"), element.get("rspace")
    if text in (_APPLY, _NO_FENCE):
        return _space(left if text == _APPLY else None)
    symbol = _symbol(text)
    if size := length(element.get("minsize")):
        return call("math.lr", symbol, size=Code(f"{size}em"))
    if element.get("stretchy") == "true" and text in _FENCES:
        return call("math.class", "normal", call("math.mid", symbol))
    if left == right and left in _CLASSES:
        return call("math.class", _CLASSES[left], symbol)
    return call("math.class", "normal", symbol) if text == "," and right == "0" else symbol


def has_no_bar(fraction: Element) -> bool:
    return (thickness := fraction.get("linethickness", "")).startswith("0") and not length(thickness)


def is_fence(element: Element) -> bool:
    is_fixed = element.get("stretchy") == "false" or element.get("minsize")
    return element.tag == "mo" and element.text in _FENCES and not is_fixed


def _scripted(element: Element) -> Code:
    first, *scripts = element
    base, mark, is_over = _set(first), scripts[0].text or "", element.tag == "mover"
    if "true" in (element.get("accent"), element.get("accentunder")) and len(mark) == 1:
        if mark in STRETCHED:
            return call(f"math.{STRETCHED[mark]}", base)
        if mark in BARS:
            return call("math.overline" if is_over else "math.underline", base)
        if is_over:
            return call("math.accent", base, ACCENTS.get(mark, mark))
    operator = unicodedata.name(first.text[0], "") if first.tag == "mo" and first.text else ""
    if element.tag.startswith("msu"):
        base = call("math.scripts", base)
    elif "N-ARY" in operator:
        base = call("math.limits", base, inline=first.get("movablelimits") == "false")
    elif "ARROW" in operator and first.get("stretchy") != "false":
        base = call("math.limits", call("math.stretch", base))
    else:
        base = call("math.limits", base)
    return call("math.attach", base, **dict(zip(SCRIPTS[element.tag], map(_set, scripts), strict=True)))


def _table(table: Element, reveal: Reveal | None) -> Code:
    """The two sides of an `&` in a derivation share a cell, so that a relation keeps its space."""
    size, rows, across, down = _size(table) or "math.inline", [], set(), set()
    for index, row in enumerate(table):
        cells: list[list[Code]] = []
        for cell in row:
            style = style_of(cell)
            if "width" in style and not len(cell):  # it only centres the row
                continue
            body = call(size, joined(map(_set, cell)), cramped=False)
            body = reveal(index, body) if reveal else body
            side, point = style.get("text-align"), Code("align-point")
            if cells and style.get("padding-left") == "0":
                cells[-1].append(body)
            else:
                cells.append(
                    [point, body] if side == "left" else [body, point] if side == "right" else [body]
                )
            across |= {index} if "border-top" in style else {index + 1} if "border-bottom" in style else set()
            down |= {len(cells)} if "border-right" in style else set()
        rows.append([*map(joined, cells)])
    if not (width := max(map(len, rows), default=0)):
        return joined([])
    lines = {"hline": sorted(across), "vline": sorted(down)}
    gap = {"math.display": "0.55em", "math.inline": "0.3em"}.get(size, "0.1em")
    return call(
        "math.mat",
        *(row + [joined([])] * (width - len(row)) for row in rows),
        delim=None,
        augment=lines,
        row_gap=Code(gap),
        column_gap=Code("1em"),
    )


def _words(element: Element) -> Code:
    parts: list[object] = [element.text or ""]
    for child in element:
        parts += [
            call(_WORDS[child.tag], _words(child)) if child.tag in _WORDS else _words(child),
            child.tail or "",
        ]
    return joined(parts)


def _size(element: Element) -> str | None:
    by_level = {"1": "math.script", "2": "math.sscript"}.get(element.get("scriptlevel", ""))
    return by_level or {"true": "math.display", "false": "math.inline"}.get(element.get("displaystyle", ""))


def style_of(element: Element) -> dict[str, str]:
    return dict(re.findall(r"([\w-]+):\s*([^;]+)", element.get("style", "")))


def length(typed: str | None) -> float:
    """In ems, for type of 10 points."""
    found = re.fullmatch(r"(-?[\d.]+)([a-z]*)", typed or "")
    return float(found[1]) * {"em": 1, "ex": 0.43, "rem": 1}.get(found[2], 0.075) if found else 0


def _space(typed: str | None) -> Code:
    return call("h", Code(f"{length(typed):.4f}em")) if length(typed) else joined([])
