"""Printed widths and type for the places where figures are published. Imports nothing heavy."""

import re
from dataclasses import dataclass
from typing import NamedTuple

from duallyflat.diagrams.core.themes import Look
from duallyflat.errors import BadInput, unknown


class Venue(NamedTuple):
    full: float  # inches
    column: float
    type_size: float  # points, for the largest type: about that of the venue's captions
    font: str
    tallest: float = 7  # inches, leaving room on the page for a caption
    overhang: float = 0  # points by which the published widths exceed those of the venue's LaTeX class
    slides: bool = False
    smallest: float = 6  # points, for any type
    outlines: bool = False  # whether it forbids the kind of font that our PDFs embed
    margin: bool = False  # whether the full width is not two columns, but one and the margin on its left


_PT = 1 / 72.27  # TeX's point, in inches
VENUES = {
    "icml": Venue(6.75, 3.25, 9, "times"),
    "neurips": Venue(5.5, 5.5, 9, "times"),
    "iclr": Venue(5.5, 5.5, 9, "times"),
    "aistats": Venue(6.75, 3.25, 9, "modern"),
    "jmlr": Venue(6, 6, 10, "modern"),
    "ieee": Venue(7.16, 3.5, 8, "times", overhang=1.5),
    "lncs": Venue(122 / 25.4, 122 / 25.4, 9, "modern", tallest=6),
    "cvpr": Venue(6.875, 3.28125, 9, "times"),
    "iccv": Venue(6.875, 3.28125, 9, "times"),
    "aaai": Venue(7, 3.3125, 10, "times", smallest=9, outlines=True),
    "acl": Venue(16 / 2.54, 7.7 / 2.54, 9, "times"),
    "acm": Venue(506.295 * _PT, 241.147 * _PT, 9, "times"),
    "springer": Venue(372 * _PT, 372 * _PT, 8, "modern", tallest=6),
    "springer-twocolumn": Venue(160 / 25.4, 76 / 25.4, 8, "modern"),
    "elsevier": Venue(468 * _PT, 222 * _PT, 8, "modern"),
    "mdpi": Venue(18.47 / 2.54, 13.86 / 2.54, 9, "times", margin=True),
    "aps": Venue(510 * _PT, 246 * _PT, 9, "modern"),
    "siam": Venue(5.125, 5.125, 9, "modern", tallest=6),
    "article": Venue(345 * _PT, 345 * _PT, 9, "modern", tallest=6),
    "beamer": Venue(140 / 25.4, 140 / 25.4, 9, "sans", tallest=2.45, slides=True),
}
WIDTHS = ("column", "full")
OPTIONAL_TEXT = ("footer", "titles")  # what `without` can leave out, besides marks
NARROWEST, WIDEST = "5cm", "50cm"
LOWEST, HIGHEST = "1cm", "50cm"

# In PostScript points, which PDF uses and TeX calls bp. TeX's own pt is 0.4 % shorter.
_UNITS = {"cm": 72 / 2.54, "mm": 72 / 25.4, "in": 72, "pt": 72 / 72.27, "pc": 12 * 72 / 72.27, "bp": 1}
_LENGTH = re.compile(r"([-+]?[0-9]{0,9}[.,]?[0-9]{1,20})\.?\s*([a-z]*)")


@dataclass(frozen=True)
class FigureOptions:
    """How a figure is printed. A length given as the `venue` is its width, with ICML's type."""

    venue: str = "icml"
    width: str = "column"
    theme: str = "light"
    colours: tuple[tuple[str, str], ...] = ()
    font: str | None = None  # a name from FONTS or the path of a file; by default, the venue's
    outlines: bool = False
    usetex: bool = False
    panels: tuple[str, ...] = ()  # by name or number; all, if none are given
    without: tuple[str, ...] = ()
    letters: bool = False
    height: str = ""  # a length; by default, as much as the figure needs

    @property
    def is_whole(self) -> bool:
        """Whether all that a topic's caption describes is there."""
        return not self.panels and set(self.without) <= set(OPTIONAL_TEXT)

    @property
    def preset(self) -> Venue:
        """The venue whose type and columns apply."""
        return VENUES.get(checked_venue(self.venue), VENUES["icml"])

    @property
    def look(self) -> Look:
        return Look(self.theme, self.colours)

    @property
    def length(self) -> str | None:
        """The width, if it was given as a length and not by name."""
        width, venue = checked_width(self.width), checked_venue(self.venue)
        return width if width not in WIDTHS else venue if venue not in VENUES else None

    @property
    def points(self) -> float:
        """The width of the page, in PostScript points."""
        return points_of(self.length) if self.length else 72 * getattr(self.preset, checked_width(self.width))

    def exceeds_column(self, points: float) -> bool:
        """Whether the venue has room beside a column, and a figure so many points wide needs it."""
        has_room = checked_venue(self.venue) in VENUES and self.preset.column < self.preset.full
        return has_room and points > 72 * self.preset.column + 0.01


# The last item is the running figure function's options, which `duallyflat.figure` takes as its defaults.
IN_FORCE = [FigureOptions()]


def checked_venue(text: str) -> str:
    """The normal spelling of a venue's name, or of a length given in its place."""
    return _name_or_length("venue", text, tuple(VENUES))


def checked_width(text: str) -> str:
    """The normal spelling of "column", "full" or a length."""
    return _name_or_length("width", text, WIDTHS)


def checked_height(value: object) -> str:
    """The normal spelling of a length, or nothing for "auto" and false."""
    spelled = _name_or_length("height", "auto" if value is False else str(value), ("auto",))
    return "" if spelled == "auto" else spelled


def checked_names(value: object) -> tuple[str, ...]:
    """Names or numbers, from a list or from text with commas."""
    items = value if isinstance(value, list | tuple) else [value]
    return tuple(name for item in items for name in re.findall(r"""[^,\s\[\]()"']+""", str(item)))


def _name_or_length(kind: str, text: str, names: tuple[str, ...]) -> str:
    spelled = str(text).strip().lower()
    if spelled in names:
        return spelled
    match = _LENGTH.fullmatch(spelled)
    if not match:
        raise unknown(kind, text, names, ", or give a length such as 8.5cm")
    number, unit = f"{float(match[1].replace(',', '.')):.10g}", match[2]
    if not unit:
        raise BadInput(f"the {kind} {spelled} has no unit; add one of {', '.join(_UNITS)}, as in 8.5cm")
    if unit not in _UNITS:
        raise unknown("unit", unit, _UNITS)
    size, least, most = (
        ("high; give a height", LOWEST, HIGHEST)
        if kind == "height"
        else ("wide; give a width", NARROWEST, WIDEST)
    )
    if not points_of(least) - 1e-9 <= points_of(number + unit) <= points_of(most) + 1e-9:
        raise BadInput(f"a figure cannot be {number}{unit} {size} from {least} to {most}")
    return number + unit


def points_of(length: str) -> float:
    return float(length[:-2]) * _UNITS[length[-2:]]
