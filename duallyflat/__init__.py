"""Exact information geometry as Manim lecture videos and matplotlib paper figures."""

from collections.abc import Mapping
from typing import TYPE_CHECKING

from duallyflat.errors import BadInput

if TYPE_CHECKING:
    from matplotlib.figure import Figure

__all__ = ["BadInput", "figure"]


def figure(
    topic: str,
    /,
    *,
    venue: str = "icml",
    width: str = "column",
    theme: str = "light",
    colours: Mapping[str, str] | None = None,
    font: str | None = None,
    outlines: bool = False,
    usetex: bool = False,
    **params: object,
) -> "Figure":
    """A topic's figure at a venue's printed size, for the given parameters.

    `width` is "column", "full" or a length such as "8.5cm". `colours` replaces some of the theme's, as in
    {"e": "#004488"}. `font` is "modern", "times", "sans" or the path of a font file.

    Raises BadInput, a ValueError, if the topic, an option or a parameter cannot be used.
    """
    from duallyflat.diagrams.catalog import load_topic
    from duallyflat.diagrams.themes import Look
    from duallyflat.figures.painter import paint
    from duallyflat.figures.venues import Paper

    look = Look(theme, tuple((colours or {}).items()), font)
    return paint(load_topic(topic, params).figure(), Paper(venue, width, look, outlines, usetex))
