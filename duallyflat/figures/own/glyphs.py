"""Gives all text in a user's figure the same fallback fonts, and refuses a character that none has."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, cast

from matplotlib import _mathtext, _text_helpers
from matplotlib.figure import Figure
from matplotlib.font_manager import fontManager, get_font
from matplotlib.ft2font import FT2Font
from matplotlib.mathtext import MathTextParser
from matplotlib.text import Text

from duallyflat.errors import BadInput
from duallyflat.figures.patching import patched
from duallyflat.layout.fonts import FALLBACKS, Typeface, file_of, lacking

_DUMMY = ord("¤")  # what mathtext prints for a character that it lacks


class Missing:
    """The characters that matplotlib has found in no font."""

    def __init__(self) -> None:
        self.characters: list[str] = []

    def forget_texts(self, figure: Figure) -> None:
        """A text may have been hidden or given another font since it was measured. Only drawing it counts."""
        words = "".join(text.get_text() for text in figure.findobj(Text))
        self.characters = [char for char in self.characters if char not in words]
        _clear_formula_cache()

    def check(self) -> None:
        if self.characters:
            raise BadInput(lacking(self.characters[0]))


@contextmanager
def fallbacks(face: Typeface) -> Iterator[Missing]:
    """matplotlib has fallbacks only for text that names them, and none for a line with a formula in it."""
    files = [file_of(family) for family in ([face.family] if face.file else []) + list(FALLBACKS)]
    missing = Missing()
    find_fonts, find_glyph = cast(Any, fontManager)._find_fonts_by_props, _mathtext.UnicodeFonts._get_glyph
    set_line = cast(Any, FT2Font)._layout

    def fonts(*args: Any, **kwargs: Any) -> list[str]:
        own = find_fonts(*args, **kwargs)
        return [*own, *(file for file in files if file not in own)]

    def glyph(fontset: Any, name: str, kind: str, symbol: str) -> Any:
        found = find_glyph(fontset, name, kind, symbol)
        if found[1] != _DUMMY or (code := _mathtext.get_unicode_index(symbol)) == _DUMMY:
            return found
        for font in map(get_font, files):
            if font.get_char_index(code):
                return font, code, False
        missing.characters.append(chr(code))
        return found

    def line(*args: Any, **kwargs: Any) -> Any:
        items = set_line(*args, **kwargs)
        for item in items:
            if not item.glyph_index or item.ft_object.family_name.startswith("Last Resort"):
                missing.characters += item.char
        return items

    def is_wanted(record: logging.LogRecord) -> bool:
        return "dummy symbol" not in str(record.msg)

    _clear_formula_cache()
    with (
        patched(fontManager, "_find_fonts_by_props", fonts),
        patched(_mathtext.UnicodeFonts, "_get_glyph", glyph),
        patched(logging.getLogger("matplotlib.mathtext"), "filters", [is_wanted]),
        patched(FT2Font, "_layout", line),
        patched(_text_helpers, "warn_on_missing_glyph", lambda *_: None),
    ):
        try:
            yield missing
        finally:
            _clear_formula_cache()


def _clear_formula_cache() -> None:
    cast(Any, MathTextParser)._parse_cached.cache_clear()
