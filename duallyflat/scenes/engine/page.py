"""A scene's page, in the frame's shape, and where its panels, title, message, formula and caption go.

Lengths are in pixels at 1080p. Other shapes have the same area, so a picture's own type and lines need no
other sizes. The words round it grow as the page narrows, and take more lines.
"""

import math
from collections.abc import Callable, Iterable
from functools import lru_cache

from duallyflat.errors import BadInput
from duallyflat.layout.fonts import Typeface
from duallyflat.layout.formula_lines import Form, broken, form_of, stacked
from duallyflat.layout.plain import unicode
from duallyflat.layout.shapes import Box, Words, words
from duallyflat.layout.style import Style
from duallyflat.layout.typeset import LEADING, typeset
from duallyflat.layout.wrapping import balanced, wrapped

WIDE = Box(0, 0, 1920, 1080)

_USUAL, _MOST_OBLONG = 16 / 9, 3  # a frame that is longer than that has margins at its ends
_MARGIN, _GROWTH = 54, 0.25  # above and below; and how much larger words are on a square or an upright page
_CAPTION_SIZE, _FORMULA_SIZE, _TITLE_SIZE, _MESSAGE_SIZE, _SMALLEST_MESSAGE = 44, 48, 54, 36, 30
_SMALLEST_LINE, _WRAPPED_SIZE, _CAPTION_BAND = 34, 32, 70
_CAPTION_LENGTH, _FORMULA_LENGTH = 38, 32  # ems that their bands hold at full size
_FORMULA_LEADING, _PARAGRAPH, _OVERHANG = 1.35, 20, 6
# Up from the margin at the bottom, and down from that at the top, if each band has one line.
_CAPTION_BASELINE, _FORMULA_BASELINE, _PANELS_BOTTOM = 14, 88, 158
_PANELS_TOP, _TITLE_BASELINE, _MESSAGE_TOP, _UNDER_THE_TITLE, _UNDER_THE_MESSAGE = 8, 42, 69, 76, 24


def page_box(size: tuple[int, int]) -> Box:
    """For a frame of so many pixels. One that is nearly 16:9, as 854x480 is, counts as that."""
    ratio = min(max(size[0] / size[1], 1 / _MOST_OBLONG), _MOST_OBLONG)
    if math.isclose(ratio, _USUAL, rel_tol=0.02):
        return WIDE
    oblong = max(ratio, 1 / ratio)
    shorter = WIDE.height * math.sqrt(max(_USUAL / oblong, 1))
    sides = round(shorter * oblong), round(shorter)
    return Box(0, 0, *(sides if ratio > 1 else sides[::-1]))


class Page:
    """The bands for the caption and the formula follow from the shape alone, so no words move the picture."""

    def __init__(self, size: tuple[int, int], style: Style) -> None:
        self.whole, self.style = page_box(size), style
        _, _, width, height = self.whole
        self.is_wide = width >= WIDE.width
        narrowness = min(max((_USUAL - width / height) / (_USUAL - 1), 0), 1)
        side = width / 20 * (1 - 0.4 * narrowness)
        self.safe = Box(side, _MARGIN, width - side, height - _MARGIN)
        inset = _OVERHANG * narrowness  # lines often fill a narrow page, and their ink may stick out
        self._room = self.safe._replace(left=side + inset, right=width - side - inset)
        self._scale = 1 + _GROWTH * narrowness
        self._caption_size = _CAPTION_SIZE * self._scale
        self._formula_size = _FORMULA_SIZE * math.sqrt(self._scale)
        self._lines = math.ceil(_CAPTION_LENGTH * self._caption_size / self._room.width)
        formula_lines = math.ceil(_FORMULA_LENGTH * self._formula_size / self._room.width)
        # The heights of their lines after the first.
        self._more_caption = (self._lines - 1) * LEADING * self._caption_size
        self._more_formula = (formula_lines - 1) * _FORMULA_LEADING * self._formula_size
        # Two paragraphs need more space between them than two lines do.
        self._lift = self._more_caption + _PARAGRAPH * bool(self._more_formula)
        self.formula = lru_cache(8)(self._formula)

    def panels(self, title: str | None = None, message: str = "") -> Box:
        """The room for panels, which reaches the top of the page or whatever stands there."""
        top = self.safe.top - _PANELS_TOP if title is None else self._under(title, _UNDER_THE_TITLE)
        top = self.message(message, title or "").box.bottom - _UNDER_THE_MESSAGE if message else top
        bottom = self._up(_PANELS_BOTTOM) + self._lift + self._more_formula
        return self._room._replace(bottom=bottom, top=top)

    def title(self, text: str) -> Words:
        size = _TITLE_SIZE * self._scale
        at = self.whole.centre[0], self.safe.top - self._scale * _TITLE_BASELINE
        lines = self.wrapped(text, 0.85 * size)  # a little smaller is better than another line
        return words(lines, at, self.style, self.fitted(lines, size), align=(0.5, None))

    def message(self, text: str, title: str) -> Words:
        """Under the title."""
        face, smallest = self.style.face, _SMALLEST_MESSAGE * self._scale**2
        count = math.ceil(typeset(text, face).width * smallest / self._room.width)
        lines = balanced(text, face, count) if count > 1 else text
        size = self.fitted(lines, max(_MESSAGE_SIZE * self._scale * (count < 2), smallest))
        at = self.whole.centre[0], self._under(title, _MESSAGE_TOP)
        return words(lines, at, self.style, size, "muted", align=(0.5, 1))

    def caption(self, text: str) -> Words:
        """In the lines of its band if that leaves it large enough to read, and otherwise in one more."""
        face, size = self.style.face, self._caption_size
        if typeset(text, face).width * _SMALLEST_LINE > self._lines * self._room.width:
            text, size = balanced(text, face, self._lines + 1), _WRAPPED_SIZE * self._scale
        else:
            text = self.wrapped(text, size)
        block, band = typeset(text, face), self._scale * _CAPTION_BAND + self._more_caption
        size = min(self.fitted(text, size), band / (block.top - block.bottom))
        usual = self._up(_CAPTION_BASELINE) + self._more_caption
        at = self.whole.centre[0], max(usual, self.safe.bottom - size * block.bottom)
        return words(text, at, self.style, size, align=(0.5, None))

    def formula_lines(self, text: str, quote: Callable[[str], str]) -> str:
        """The formula with any line breaks that it needs. Its readouts are left for `quote` to fill in."""
        if not self._more_formula:
            return text
        face = self.style.face
        return broken(text, lambda part: typeset(quote(part), face).width, self._size_of, _FORMULA_LEADING)

    def formula_form(self, texts: Iterable[str]) -> Form:
        """The room that a formula takes, given all its texts as its numbers change."""
        return form_of(texts, self.style.face, _FORMULA_LEADING)

    def _formula(self, text: str, form: Form) -> Words:
        """Each line is anchored where its widest form starts, so that changing numbers do not shake it."""
        width, drop = max(form.widths), form.drops[-1]
        size = self._size_of(width, drop)
        baseline = self._up(_FORMULA_BASELINE) + self._lift + max(self._more_formula, size * drop)
        left = self.whole.centre[0] - size * width / 2
        return Words(text, stacked(text, form, self.style.face), left, baseline, size, "ink")

    def _size_of(self, width: float, drop: float) -> float:
        """Of a formula that is so many ems wide, and whose last baseline is so far below its first."""
        band = self._formula_size + self._more_formula
        return min(self._formula_size, self._room.width / width, band / (1 + drop))

    def wrapped(self, text: str, size: float) -> str:
        """In as few lines as it needs at that size, and no more than a caption has."""
        face = self.style.face
        if self._lines == 1 or typeset(text, face).width * size <= self._room.width:
            return text
        return balanced(text, face, min(_line_count(text, face, self._room.width / size), self._lines))

    def fitted(self, text: str, size: float) -> float:
        """That size, or the largest at which the text fits across."""
        width = typeset(text, self.style.face).width
        if width * self.style.smallest > self._room.width:
            raise BadInput(f"{unicode(text)[:30]!r}… is too long to be read on screen; shorten it")
        return min(size, self._room.width / max(width, 1))

    def _up(self, height: float) -> float:
        return self.safe.bottom + self._scale * height

    def _under(self, title: str, depth: float) -> float:
        """A title of several lines pushes down what is under it."""
        lines = self.title(title)
        return self.safe.top - self._scale * depth - lines.text.count("\n") * LEADING * lines.size


@lru_cache(maxsize=64)
def _line_count(text: str, face: Typeface, room: float) -> int:
    return len(wrapped(text, face, room))
