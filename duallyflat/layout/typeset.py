r"""Sets our markup as glyph outlines. Needs no TeX, and no font of the system.

`\num{...}` is set from single glyphs, so a live readout costs no parsing. Numbers and colours work
only outside other braces. A newline starts a new, centred line.
"""

import re
import unicodedata
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import lru_cache
from itertools import groupby
from typing import Any, NamedTuple, cast

import matplotlib
import numpy as np
from matplotlib.path import Path
from matplotlib.textpath import text_to_path
from matplotlib.transforms import Affine2D

from duallyflat.diagrams.core.diagram import QUOTED
from duallyflat.diagrams.core.edits import Edits
from duallyflat.diagrams.core.markup import atoms, from_user, tokens
from duallyflat.diagrams.core.notation.spelling import as_typed
from duallyflat.diagrams.core.themes import Role
from duallyflat.errors import BadInput, blame
from duallyflat.layout import fonts, modern
from duallyflat.layout.fonts import FALLBACKS, MODERN, TIMES, Typeface, characters, has_glyph

_UNSEEN = ("Cc", "Cf", "Zs", "Zl", "Zp")  # controls, joiners and spaces need no glyph
ASCENT, DESCENT, LEADING = 0.78, 0.26, 1.2  # in ems

_ALIASES = {r"\le": r"\leq", r"\ge": r"\geq", r"\ne": r"\neq", r"\tfrac": r"\frac", r"\big": "", r"\Big": ""}
_SIGNS = {"-": "{-}", "+": "{+}"}  # digits are set as text, where a full stop gets no space after it

_DEFAULTS = {key: value for key, value in dict.items(matplotlib.rcParamsDefault) if key != "backend"}
_DEFAULTS["axes.formatter.use_mathtext"] = True  # or matplotlib warns about cmr10's minus sign


class Span(NamedTuple):
    """Text that matplotlib can set in one go: plain, or all between one pair of dollars."""

    source: str
    role: Role | None
    is_math: bool


class Piece(NamedTuple):
    """Text in one face and where it starts, for a painter that sets type and does not fill outlines."""

    source: str
    is_math: bool
    face: Typeface
    x: float = 0
    y: float = 0


@dataclass(frozen=True, eq=False)
class Glyphs:
    """An outline at size 1 with its baseline on y = 0, and the distance to the next one."""

    path: Path
    advance: float
    bottom: float
    top: float
    pieces: tuple[Piece, ...]


class Run(NamedTuple):
    """A span, and where its outline starts."""

    span: Span
    glyphs: Glyphs
    x: float
    y: float


@dataclass(frozen=True, eq=False)
class Block:
    """Typeset text, in ems from the left end of its first baseline."""

    runs: tuple[Run, ...]
    width: float
    bottom: float
    top: float


@contextmanager
def stock_settings(changes: dict[str, Any] | None = None) -> Iterator[None]:
    """matplotlib's defaults, whatever a matplotlibrc says."""
    with matplotlib.rc_context():
        cast(Any, matplotlib.rcParams)._update_raw(_DEFAULTS)  # checking them would take a millisecond
        matplotlib.rcParams.update(cast(Any, changes or {}))
        yield


@lru_cache(maxsize=1024)
def typeset(text: str, face: Typeface) -> Block:
    lines = [[(span, _glyphs(span, face)) for span in _spans(line, face)] for line in text.split("\n")]
    widths = [sum(glyphs.advance for _, glyphs in line) for line in lines]
    runs = []
    for row, (line, width) in enumerate(zip(lines, widths, strict=True)):
        x = (max(widths) - width) / 2
        for span, glyphs in line:
            runs.append(Run(span, glyphs, x, -row * LEADING))
            x += glyphs.advance
    bottom = min([-DESCENT - (len(lines) - 1) * LEADING, *(run.y + run.glyphs.bottom for run in runs)])
    top = max([ASCENT, *(run.y + run.glyphs.top for run in runs)])
    return Block(tuple(runs), max(widths), bottom, top)


def check_formulas(text: str) -> None:
    """Refuses mathematics that cannot be set. Words are left alone, since the font is not yet known."""
    for atom in atoms(QUOTED.sub("0", text)):
        if atom.kind == "formula":
            typeset(atom.source, TIMES)


def check_labels(edits: Edits) -> None:
    for name, new in edits.notation:
        with blame(f"notation: {as_typed(name)}"):
            check_formulas(f"${re.sub('#[12]', '{x}', new.latex)}$")
    for key, text in edits.labels:
        with blame(f"labels: {key.rpartition('.')[0]}"):
            check_formulas(from_user(str(text)))


def for_matplotlib(text: str, face: Typeface) -> str:
    """The text without its colours, as one string for matplotlib."""
    spans = list(_spans(text, face))
    # Beside mathematics matplotlib tries no fallback fonts, so the mathematics font must stand in.
    beside_math = any(span.is_math for span in spans)

    def spelled(char: str) -> str:
        if beside_math and not has_glyph(face, char):
            return r"$\mathrm{" + ("\\" if char in "#$%_{}" else "") + char + "}$"
        return char.replace("$", r"\$")

    sources = (f"${p.source}$" if p.is_math else "".join(map(spelled, p.source)) for p in spans)
    return re.sub(r"(?<!\\)\$\$", "", "".join(sources))


def _spans(line: str, face: Typeface) -> Iterator[Span]:
    """Cut a line wherever the colour, the mode or the font changes, and around each digit of a number."""
    previous = None
    for (kind, is_math, roles), alike in groupby(tokens(line), lambda t: (t.kind, t.is_math, t.roles)):
        role = roles[-1] if roles else None
        if kind == "number":
            digits = "".join(token.text for token in alike)
            yield from (Span(_SIGNS.get(char, char), role, char in _SIGNS) for char in digits)
        elif kind == "symbol" and is_math:
            # After an operand, an empty group makes a following minus a binary one.
            source = "{}" if previous in ("number", "colour end") else ""
            source += "".join(_ALIASES.get(token.source, token.source) for token in alike)
            if source.removeprefix("{}").strip():
                yield Span(_mended(source, face), role, True)
        elif kind == "symbol":
            source = "".join(token.text for token in alike)
            parts = modern.split(source) if face == MODERN else [source]
            yield from (Span(part, role, False) for part in parts)
        previous = kind


def _mended(math: str, face: Typeface) -> str:
    """mathtext spaces a raised star as an operator, and raises STIX's primes, which are raised already."""
    math = math.replace("^*", r"^{\ast}").replace(":", "{:}")
    if face.math == "cm":
        math = math.replace("P]", r"P\,]")  # it also lets Computer Modern's P lean into a bracket
    return math.replace("''", r"'\!'").replace("'", r"\prime ") if face.math == "stix" else math


def _glyphs(span: Span, face: Typeface) -> Glyphs:
    lacking = face == MODERN and not span.is_math and not has_glyph(face, span.source[0])
    if lacking and (parts := modern.parts_of(span.source)):
        return _accented(*parts)
    return _outline(span.source, span.is_math, TIMES if lacking else face)


@lru_cache(maxsize=256)
def _accented(base: str, accent: str, is_above: bool) -> Glyphs:
    letter = _outline(base, False, MODERN)
    if not accent:
        return letter
    mark = _outline(accent, False, MODERN)
    lift = max(0, letter.top - modern.X_HEIGHT) * is_above
    over = Piece(accent, False, MODERN, (letter.advance - mark.advance) / 2, lift)
    path = Path.make_compound_path(letter.path, mark.path.transformed(Affine2D().translate(over.x, over.y)))
    bottom, top = min(letter.bottom, mark.bottom), max(letter.top, mark.top + lift)
    return Glyphs(path, letter.advance, bottom, top, (*letter.pieces, over))


def _check_characters(source: str, is_math: bool, face: Typeface) -> None:
    families = FALLBACKS[:1] if is_math else (face.family, *FALLBACKS)
    for char in (char for char in source if not char.isascii() and unicodedata.category(char) not in _UNSEEN):
        if not any(char in characters(family) for family in families):
            in_formula = f"a formula cannot hold {fonts.named(char)}; put it outside the dollars"
            raise BadInput(in_formula if is_math else fonts.lacking(char))


@lru_cache(maxsize=2048)
def _outline(source: str, is_math: bool, face: Typeface) -> Glyphs:
    size = text_to_path.FONT_SCALE
    font = face.font(size)
    with stock_settings():
        _check_characters(source, is_math, face)
        if is_math:
            try:
                vertices, codes = text_to_path.get_text_path(font, f"${source}$", ismath=True)
            except ValueError as error:
                cause = re.sub(r"^\w+: |\s*\(at char.*", "", str(error).strip().splitlines()[-1])
                raise BadInput(f"cannot set ${source}$: {cause}") from None
            advance = text_to_path.get_text_width_height_descent(f"${source}$", font, True)[0]
        else:
            vertices, codes = text_to_path.get_text_path(font, source)
            # matplotlib measures ink; a full stop at each end makes it count spaces and bearings.
            fenced, fence = (
                text_to_path.get_text_width_height_descent(s, font, False)[0] for s in (f".{source}.", "..")
            )
            advance = fenced - fence
    path = Path(np.reshape(vertices, (-1, 2)) / size, np.asarray(codes, dtype=Path.code_type))
    heights = np.asarray(path.vertices)[np.asarray(path.codes) != Path.CLOSEPOLY, 1]
    bottom, top = float(heights.min(initial=0)), float(heights.max(initial=0))
    return Glyphs(path, advance / size, bottom, top, (Piece(source, is_math, face),))
