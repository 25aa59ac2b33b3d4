"""Printed widths and type for the places where figures are published."""

from typing import NamedTuple

from duallyflat.errors import unknown


class Venue(NamedTuple):
    full: float  # inches
    column: float
    caption_size: float  # points
    times: bool  # set in Times, or else in Computer Modern


VENUES = {
    "icml": Venue(6.75, 3.25, 9, times=True),
    "neurips": Venue(5.5, 5.5, 10, times=True),
    "iclr": Venue(5.5, 5.5, 10, times=True),
    "aistats": Venue(6.75, 3.25, 10, times=False),
    "jmlr": Venue(6, 6, 10.95, times=False),
    "ieee": Venue(7.16, 3.5, 8, times=True),
    "lncs": Venue(122 / 25.4, 122 / 25.4, 9, times=False),
    "beamer": Venue(140 / 25.4, 140 / 25.4, 10, times=False),
}
WIDTHS = ("column", "full")


def venue_named(name: str) -> Venue:
    if name.lower() not in VENUES:
        raise unknown("venue", name, VENUES)
    return VENUES[name.lower()]


def width_in_points(venue: Venue, width: str) -> float:
    if width.lower() not in WIDTHS:
        raise unknown("width", width, WIDTHS)
    return 72 * getattr(venue, width.lower())
