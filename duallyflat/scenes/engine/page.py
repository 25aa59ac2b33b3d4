"""The page of a scene, 1920 by 1080, and where its panels, title, message, formula and caption go."""

import math

from duallyflat.errors import BadInput
from duallyflat.layout.plain import unicode
from duallyflat.layout.shapes import Box, Words, words
from duallyflat.layout.style import Style
from duallyflat.layout.typeset import LEADING, typeset
from duallyflat.layout.wrapping import balanced

PAGE = Box(0, 0, 1920, 1080)
SAFE = Box(96, 54, 1824, 1026)

_MIDDLE = PAGE.centre[0]
_PANELS_BOTTOM, _PANELS_TOP, _UNDER_THE_TITLE = 212, 1018, 950
_CAPTION_BASELINE, _FORMULA_BASELINE, _TITLE_BASELINE, _OPENING_BASELINE = 68, 142, 984, 600
_CAPTION_SIZE, _FORMULA_SIZE, _TITLE_SIZE, _OPENING_TITLE_SIZE = 44, 48, 54, 104
_SMALLEST_LINE, _WRAPPED_SIZE, _CAPTION_BAND = 34, 32, 70
_SUBTITLE_TOP, _UNDER_THE_SUBTITLE, _SUBTITLE_SIZE, _SMALLEST_SUBTITLE = 957, 24, 36, 30
_MESSAGE_LINE, _MOST_MESSAGE_LINES = 27, 7  # ems


def panels(has_title: bool, message: str, style: Style) -> Box:
    """The room for panels, which reaches the top of the page or whatever stands there."""
    top: float = _UNDER_THE_TITLE if has_title else _PANELS_TOP
    top = subtitle(message, style).box.bottom - _UNDER_THE_SUBTITLE if message else top
    return SAFE._replace(bottom=_PANELS_BOTTOM, top=top)


def title(text: str, style: Style, *, opening: bool) -> Words:
    """Large and in the middle on a title card, or else at the top."""
    size, baseline = (_OPENING_TITLE_SIZE, _OPENING_BASELINE) if opening else (_TITLE_SIZE, _TITLE_BASELINE)
    fitted = _fitted(text, size, style)
    first_line = baseline + text.count("\n") * LEADING * fitted
    return words(text, (_MIDDLE, first_line), style, fitted, align=(0.5, None))


def subtitle(text: str, style: Style) -> Words:
    """A scene's message, under its title."""
    count = math.ceil(typeset(text, style.face).width * _SMALLEST_SUBTITLE / SAFE.width)
    lines = balanced(text, style.face, count) if count > 1 else text
    size = _fitted(lines, _SUBTITLE_SIZE if count < 2 else _SMALLEST_SUBTITLE, style)
    return words(lines, (_MIDDLE, _SUBTITLE_TOP), style, size, "muted", align=(0.5, 1))


def message(text: str, style: Style) -> Words:
    count = min(math.ceil(typeset(text, style.face).width / _MESSAGE_LINE), _MOST_MESSAGE_LINES)
    lines = balanced(text, style.face, count) if count > 1 else text
    return words(lines, (_MIDDLE, 520), style, _fitted(lines, style.name, style), "muted", align=(0.5, 1))


def caption(text: str, style: Style) -> Words:
    """On one line if that leaves it large enough to read, and otherwise on two."""
    size = float(_CAPTION_SIZE)
    if typeset(text, style.face).width * _SMALLEST_LINE > SAFE.width:
        text, size = balanced(text, style.face, 2), _WRAPPED_SIZE
    block = typeset(text, style.face)
    size = min(_fitted(text, size, style), _CAPTION_BAND / (block.top - block.bottom))
    baseline = max(_CAPTION_BASELINE, SAFE.bottom - size * block.bottom)
    return words(text, (_MIDDLE, baseline), style, size, align=(0.5, None))


def formula(text: str, widest: float, style: Style) -> Words:
    """Anchored where its widest form starts, so that changing numbers do not shake it."""
    size = min(_FORMULA_SIZE, SAFE.width / widest)
    return words(text, (_MIDDLE - size * widest / 2, _FORMULA_BASELINE), style, size, align=(0, None))


def _fitted(text: str, size: float, style: Style) -> float:
    width = typeset(text, style.face).width
    if width * style.smallest > SAFE.width:
        raise BadInput(f"{unicode(text)[:30]!r}… is too long to be read on screen; shorten it")
    return min(size, SAFE.width / max(width, 1))
