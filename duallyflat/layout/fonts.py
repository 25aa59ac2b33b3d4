"""Typefaces and font files: checks them, names them for matplotlib, and says which characters they have."""

import unicodedata
from functools import cache
from pathlib import Path
from typing import NamedTuple

from matplotlib.font_manager import FontEntry, FontProperties, findfont, fontManager, get_font

from duallyflat.diagrams.core.themes import FONTS
from duallyflat.errors import BadInput, unknown
from duallyflat.layout import modern

FALLBACKS = ("STIXGeneral", "DejaVu Sans")  # both come with matplotlib

_TRUETYPE, _POSTSCRIPT = (b"\0\1\0\0", b"true"), b"OTTO"  # how an OpenType file starts, by kind of outline


class Typeface(NamedTuple):
    family: str
    math: str
    file: Path | None = None

    def font(self, size: float) -> FontProperties:
        fallbacks = FALLBACKS[::-1] if self.math == "dejavusans" else FALLBACKS  # the more similar one first
        return FontProperties(
            family=[self.family, *fallbacks],
            style="normal",
            variant="normal",
            weight="normal",
            stretch="normal",
            size=size,
            math_fontfamily=self.math,
        )


TIMES = Typeface("STIXGeneral", "stix")
MODERN = Typeface("cmr10", "cm")
_NAMED = {"times": TIMES, "modern": MODERN, "sans": Typeface("DejaVu Sans", "dejavusans")}


def typeface(font: str | None, usual: Typeface) -> Typeface:
    """The face for a look's font. A font file sets the words; mathematics keeps the usual face."""
    if font is None:
        return usual
    if named := _NAMED.get(str(font).lower()):
        return named
    file = _checked_file(font)
    return Typeface(family_of(file), usual.math, file)


def _checked_file(font: str) -> Path:
    file = Path(font)
    if file.suffix.lower() not in (".ttf", ".otf"):
        raise unknown("font", font, FONTS, ", or give the path of a .ttf or .otf file")
    try:
        if _signature(file) not in (*_TRUETYPE, _POSTSCRIPT) or not get_font(file).scalable:
            raise RuntimeError
    except OSError as error:
        raise BadInput(f"cannot read the font {font}: {error.strerror}; check the path") from None
    except RuntimeError:
        raise BadInput(f"{font} is not a font; give a TrueType or OpenType file") from None
    return file.resolve()


def has_postscript_outlines(file: Path) -> bool:
    return _signature(file) == _POSTSCRIPT


@cache
def family_of(regular: Path, bold: Path | None = None, italic: Path | None = None) -> str:
    """A family name that means these files alone. Text set by file name would have no fallback fonts."""
    name = f"duallyflat {len(fontManager.ttflist)}"
    cuts = ((regular, "normal", 400), (bold or regular, "normal", 700), (italic or regular, "italic", 400))
    for file, style, weight in cuts:
        fontManager.ttflist.append(
            FontEntry(str(file), name=name, style=style, weight=weight, size="scalable")
        )
    return name


def file_of(family: str) -> str:
    return findfont(FontProperties(family=[family], style="normal", weight="normal", stretch="normal"))


@cache
def characters(family: str) -> frozenset[str]:
    return frozenset(map(chr, get_font(file_of(family)).get_charmap()))


def has_glyph(face: Typeface, char: str) -> bool:
    """Whether the face itself can set a character, without a fallback."""
    if face == MODERN:
        return char == "\n" or bool(modern.OWN.match(char))
    return char.isspace() or char in characters(face.family)


def named(char: str) -> str:
    return f"{char!r} (U+{ord(char):04X} {unicodedata.name(char, 'unnamed')})"


def lacking(char: str) -> str:
    """The error message for a character that would print as a box."""
    if unicodedata.category(char) == "Cc":
        return f"no `font` has the control character {char!r}; remove it, or write a raw string"
    return f"no font has {named(char)}; set `font` to a .ttf or .otf file that has it"


def _signature(file: Path) -> bytes:
    with file.open("rb") as stream:
        return stream.read(4)
